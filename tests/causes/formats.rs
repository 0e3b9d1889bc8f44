//! The five formats of `why`, and what they must not show.

use serde_json::json;

use crate::project::{Project, WITH_SOURCE, ask, block, case, edited, follower, old_id, why};

const FORMATS: [&str; 5] = ["text", "markdown", "json", "mermaid", "dot"];

fn pair() -> Project {
    let source = [
        block("key", "\"2\""),
        block("disk", "local.key"),
        "locals {\n  key = terraform_data.key.id\n}\n".to_owned(),
    ];
    let changes = [
        edited("terraform_data.key"),
        follower("terraform_data.disk", old_id("terraform_data.key")),
    ];
    Project::of(changes).with("src/main.tf", source.concat())
}

fn printed(project: &Project, format: &str) -> String {
    why(project.path(), &[WITH_SOURCE, &["--format", format]].concat()).0
}

#[test]
fn text_puts_each_root_above_its_consequences() {
    insta::assert_snapshot!(printed(&pair(), "text"));
}

#[test]
fn markdown_has_the_same_lines() {
    insta::assert_snapshot!(printed(&pair(), "markdown"));
}

#[test]
fn json_gives_the_link_with_its_way_and_place() {
    let answer = pair().ask();
    let disk = answer.check("terraform_data.disk", &["terraform_data.key"], "source");
    let link = json!({
        "from": "terraform_data.key", "from_attribute": "id", "attribute": "triggers_replace",
        "via": ["local.key"], "file": "main.tf", "line": 5, "kind": "value", "unknown": true,
    });
    assert_eq!(disk.links, [link]);
}

#[test]
fn mermaid_draws_the_link() {
    insta::assert_snapshot!(printed(&pair(), "mermaid"));
}

#[test]
fn dot_draws_the_link() {
    insta::assert_snapshot!(printed(&pair(), "dot"));
}

#[test]
fn a_graph_dashes_what_is_inferred_and_escapes_keys() {
    let folder = case("secrets-and-documents");
    let graph = |format| why(&folder, &["plan.json", "--no-source", "--format", format]).0;
    let (mermaid, dot) = (graph("mermaid"), graph("dot"));
    assert!(mermaid.contains("-.->") && mermaid.contains("login[#34;a#34;]"), "{mermaid}");
    assert!(dot.contains("style=dashed") && dot.contains(r#"login[\"a\"]"#), "{dot}");
}

#[test]
fn a_filter_spells_out_every_step_of_a_chain() {
    let arguments = [WITH_SOURCE, &["--filter", "terraform_data.from_module"]].concat();
    insta::assert_snapshot!(why(&case("lookups-that-wait"), &arguments).0);
}

#[test]
fn a_long_expression_is_quoted_at_the_line_that_reads() {
    let document =
        "jsonencode({\n    Version = \"2012-10-17\"\n    Resource = terraform_data.key.id\n  })";
    let old = json!({"Resource": old_id("terraform_data.key"), "Version": "2012-10-17"});
    let project = Project::of([
        edited("terraform_data.key"),
        follower("terraform_data.policy", old.to_string()),
    ])
    .with("src/main.tf", block("key", "\"2\"") + &block("policy", document));
    let text = printed(&project, "text");
    assert!(
        text.contains("main.tf:7\n")
            && text.contains(", at Resource = terraform_data.key.id, gets"),
        "{text}"
    );
}

#[test]
fn the_literals_of_a_sensitive_attribute_stay_out_of_excerpts() {
    let folder = case("secrets-and-documents");
    assert!(ask(&folder, WITH_SOURCE).causes.contains_key("terraform_data.token"));
    for format in FORMATS {
        for filter in [&[][..], &["--filter", "action:replace"]] {
            let (out, errors) =
                why(&folder, &[WITH_SOURCE, &["--format", format], filter].concat());
            assert!(!(out + &errors).contains("CANARY-SECRET"), "{format} {filter:?}");
        }
    }
    assert!(
        why(&folder, &[WITH_SOURCE, &["--show-sensitive"]].concat())
            .0
            .contains("CANARY-SECRET-new")
    );
}

#[test]
fn a_literal_is_masked_when_only_the_provider_calls_it_sensitive() {
    let mut login = follower(
        "terraform_data.login",
        format!("CANARY-SECRET-old:{}", old_id("terraform_data.key")),
    );
    login["change"]["before_sensitive"] = json!({"triggers_replace": true});
    let source =
        block("key", "\"2\"") + &block("login", "\"CANARY-SECRET-new:${terraform_data.key.id}\"");
    let text = printed(
        &Project::of([edited("terraform_data.key"), login]).with("src/main.tf", source),
        "text",
    );
    assert!(text.contains("from terraform_data.key.id") && !text.contains("CANARY"), "{text}");
}
