//! Finding and reading the source, and what happens when it is not what was planned.

use serde_json::json;

use crate::project::{Answer, Project, ask, block, edited, follower, old_id};

const A: &str = "terraform_data.a";
const B: &str = "terraform_data.b";
const READER: &str = "terraform_data.reader";

/// `a` and `b` are both replaced. The reader's old value is a hash, so only the source says which it reads.
fn two_roots() -> Project {
    Project::of([edited(A), edited(B), follower(READER, "0".repeat(40))])
        .with("src/roots.tf", block("a", "\"2\"") + &block("b", "\"2\""))
}

fn reader_of(name: &str) -> String {
    block("reader", &format!("uuidv5(\"dns\", terraform_data.{name}.id)"))
}

#[track_caller]
fn check_unsure(answer: &Answer, address: &str, warning: &str) {
    assert!(!answer.causes[address].is_confident(), "{:#?}", answer.causes[address]);
    assert!(answer.warnings.contains(warning), "{}", answer.warnings);
}

#[test]
fn json_syntax_is_read_with_its_lines() {
    let source = json!({
        "locals": {"both": {"first": "${terraform_data.a.id}", "second": "${terraform_data.b.id}"}},
        "resource": {"terraform_data": {"reader": {"triggers_replace": "${uuidv5(\"dns\", local.both.second)}"}}},
    });
    let answer = two_roots().with("src/main.tf.json", format!("{source:#}")).ask();
    let link = &answer.check(READER, &[B], "source").links[0];
    assert_eq!((&link["file"], &link["line"]), (&json!("main.tf.json"), &json!(11)));
}

#[test]
fn each_tool_reads_its_own_of_two_files_with_one_stem() {
    let project =
        two_roots().with("src/main.tf", reader_of("a")).with("src/main.tofu", reader_of("b"));
    project.ask().check(READER, &[A], "source");
    let provider = r#""provider_name":"registry.opentofu.org/hashicorp/null","mode""#;
    project.replacing("plan.json", r#""mode""#, provider).ask().check(READER, &[B], "source");
}

#[test]
fn an_override_file_wins_whatever_its_place_in_the_alphabet() {
    let project =
        two_roots().with("src/main.tf", reader_of("a")).with("src/a_override.tf", reader_of("b"));
    assert_eq!(project.ask().check(READER, &[B], "source").links[0]["file"], "a_override.tf");
}

#[test]
fn a_byte_order_mark_and_carriage_returns_are_read() {
    let source = format!("\u{feff}{}", reader_of("b").replace('\n', "\r\n"));
    two_roots().with("src/main.tf", source).ask().check(READER, &[B], "source");
}

#[test]
fn line_breaks_in_a_loop_are_read_beside_strings_that_look_like_syntax() {
    let locals = r#"locals {
      decoy = ["(", "${"{"}", "$${", /* [ */ <<-END
        { for ${lower("(")} "
      END
      ]
      ids = { # "(
        for key in ["a", "b"] : key => key == "a" ? // }
        terraform_data.a.id :
        terraform_data.b.id
      }
      next = 1
    }
    "#;
    let source = locals.to_owned() + &block("reader", "uuidv5(\"dns\", local.ids.b)");
    two_roots().with("src/main.tf", source).ask().check(READER, &[B], "source");
}

#[test]
fn a_long_file_keeps_its_lines_wherever_a_brace_stands_alone() {
    let filler: String = (0..2000).map(|at| block(&format!("filler{at}"), "1")).collect();
    let heredoc = format!("locals {{\n  text = <<END\n{filler}END\n}}\n");
    for (start, lines) in
        [(filler.clone(), 6000), (format!("/*\n{filler}*/\n"), 6002), (heredoc, 6004)]
    {
        let answer = two_roots().with("src/main.tf", start + &reader_of("b")).ask();
        assert_eq!(answer.check(READER, &[B], "source").links[0]["line"], lines + 2);
    }
}

fn through_module(source: &str) -> Project {
    let call = format!(
        "module \"pick\" {{\n  source = \"{source}\"\n  one = {A}.id\n  two = {B}.id\n}}\n"
    );
    two_roots().with("src/main.tf", call + &block("reader", "uuidv5(\"dns\", module.pick.chosen)"))
}

const PICK: &str =
    "variable \"one\" {}\nvariable \"two\" {}\noutput \"chosen\" { value = var.two }\n";

#[test]
fn an_installed_module_is_found_through_the_manifest() {
    let project =
        through_module("acme/pick/null").with("src/.terraform/modules/pick/main.tf", PICK);
    check_unsure(&project.ask(), READER, "No files were found for module.pick");
    let manifest = json!({"Modules": [{"Key": "", "Dir": "."}, {"Key": "pick", "Dir": ".terraform/modules/pick"}]});
    let answer = project.with("src/.terraform/modules/modules.json", manifest.to_string()).ask();
    assert_eq!(
        answer.check(READER, &[B], "source").links[0]["via"],
        json!(["var.two", "module.pick.chosen"])
    );
}

#[test]
fn a_module_outside_the_root_folder_is_followed_if_it_is_there() {
    let project = through_module("../shared/pick");
    check_unsure(&project.ask(), READER, "No files were found for module.pick");
    project.with("shared/pick/main.tf", PICK).ask().check(READER, &[B], "source");
}

#[test]
fn a_data_file_outside_every_module_is_not_read() {
    let reading = |path: &str| {
        let expression = format!("uuidv5(\"dns\", {{ a = {A}.id, b = {B}.id }}[file(\"{path}\")])");
        let project = two_roots().with("src/main.tf", block("reader", &expression));
        project.with("src/choice", "b").with("choice", "b").ask()
    };
    reading("choice").check(READER, &[B], "source");
    reading("../choice").check(READER, &[A, B], "inferred");
}

#[test]
fn a_template_that_calls_itself_ends() {
    let call = |id: &str| format!("templatefile(\"again.tftpl\", {{ id = {id} }})");
    let project = two_roots().with("src/main.tf", block("reader", &call("terraform_data.b.id")));
    project.with("src/again.tftpl", format!("${{{}}}", call("id"))).ask().check(
        READER,
        &[B],
        "source",
    );
}

#[test]
fn a_module_that_calls_itself_or_nests_without_end_is_cut_off() {
    let calling = |source: &str| format!("module \"deeper\" {{\n  source = \"{source}\"\n}}\n");
    let start = |source: &str| two_roots().with("src/main.tf", reader_of("b") + &calling(source));
    let deep = (0..100).fold(start("./0"), |project, level| {
        project.with(&format!("src/{level}/main.tf"), calling(&format!("../{}", level + 1)))
    });
    for answer in [start("./").ask(), deep.ask()] {
        answer.check(READER, &[B], "source");
        assert!(
            answer.warnings.contains("60 levels or 200000 calls: module.deeper"),
            "{}",
            answer.warnings
        );
    }
}

#[test]
fn nesting_beyond_the_limit_is_a_file_that_does_not_parse() {
    let nested =
        |open: &str, close: &str| format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
    for (file, text) in [
        ("main.tf", block("reader", &nested("[", "]"))),
        ("main.tf", block("reader", &nested("\"${", "}\""))),
        ("main.tf", block("reader", &nested("1 + ", ""))),
        ("main.tf", nested("a {\n", "}\n")),
        ("main.tf.json", format!("{{\"locals\": {{\"a\": {}}}}}", nested("[", "]"))),
    ] {
        let answer = two_roots().with(&format!("src/{file}"), text).ask();
        check_unsure(&answer, READER, &format!("{file} does not parse"));
        answer.check(A, &[A], "source");
    }
}

const TYPED: &str = "typed-objects-in-nested-modules";
const EAST: &str = r#"random_id.network["east"]"#;
const EAST_WEB: &str = r#"module.region["east"].module.service["web"].null_resource.this"#;

#[test]
fn a_file_that_does_not_parse_is_named_and_only_its_part_falls_back() {
    let answer =
        Project::copy_of(TYPED).with("src/service/main.tf", "secret = CANARY-SECRET {").ask();
    assert!(answer.warnings.contains("service/main.tf does not parse"), "{}", answer.warnings);
    assert!(!answer.warnings.contains("CANARY"));
    answer.check(EAST, &[EAST], "source");
    assert_eq!(answer.causes[EAST_WEB].roots, [EAST]);
    assert_ne!(answer.causes[EAST_WEB].evidence, "source");
}

#[test]
fn a_block_edited_since_the_plan_gives_way_to_the_plan() {
    let project = Project::copy_of(TYPED).replacing(
        "src/main.tf",
        "= each.value.hex",
        "= random_pet.fallback.id",
    );
    let answer = project.ask();
    assert!(answer.warnings.contains("not what was planned"), "{}", answer.warnings);
    assert_eq!(answer.causes[EAST_WEB].roots, [EAST]);
}

#[test]
fn a_local_edited_since_the_plan_gives_no_confident_answer() {
    let stale = format!("locals {{\n  id = {A}.id\n}}\n") + &block("reader", "local.id");
    let project = Project::of([edited(A), edited(B), follower(READER, old_id(B))]);
    let answer =
        project.with("src/main.tf", stale + &block("a", "\"2\"") + &block("b", "\"2\"")).ask();
    assert!(!answer.causes[READER].is_confident(), "{:#?}", answer.causes[READER]);
}

#[test]
fn the_current_folder_is_used_only_if_it_is_the_source_of_the_plan() {
    let own = Project::copy_of(TYPED);
    ask(&own.path().join("src"), &["../plan.json"]).check(EAST_WEB, &[EAST], "source");
    let (other, plan) = (two_roots(), own.path().join("plan.json"));
    let answer = ask(&other.path().join("src"), &[plan.to_str().unwrap()]);
    assert!(answer.causes.values().all(|cause| cause.evidence != "source"));
}
