//! Shapes that would overflow the stack or take quadratic room if they were traced naively.

use serde_json::json;

use crate::project::{Project, WITH_SOURCE, block, edited, follower, old_id, replaced, why};

const LONG: usize = 10_000;
const WIDE: usize = 5_000;
const FIRST: &str = "terraform_data.n0";

fn name(at: usize) -> String {
    format!("terraform_data.n{at}")
}

#[test]
fn a_long_chain_of_resources_leads_to_its_first() {
    let changes = (1..LONG).map(|at| follower(&name(at), old_id(&name(at - 1))));
    let blocks = (1..LONG).map(|at| block(&format!("n{at}"), &format!("{}.id", name(at - 1))));
    let project = Project::of(changes.chain([edited(FIRST)]))
        .with("src/main.tf", block("n0", "\"2\"") + &blocks.collect::<String>());
    project.ask().check(&name(LONG - 1), &[FIRST], "source");
    let (text, _) = why(project.path(), &[WITH_SOURCE, &["--filter", &name(LONG - 1)]].concat());
    assert!(text.contains(FIRST) && text.contains("more steps than are shown"), "{text}");
}

#[test]
fn a_long_chain_of_locals_leads_to_its_first() {
    for wrap in ["@", "[@][0]", "{ a = @ }.a", "\"${@}${\"\"}\""] {
        let each = (1..LONG)
            .map(|at| format!("l{at} = {}\n", wrap.replace('@', &format!("local.l{}", at - 1))));
        let locals = format!("locals {{\nl0 = {FIRST}.id\n{}}}\n", each.collect::<String>());
        let source = locals + &block("n0", "\"2\"") + &block("n1", &format!("local.l{}", LONG - 1));
        let project = Project::of([edited(FIRST), follower(&name(1), old_id(FIRST))]);
        project.with("src/main.tf", source).ask().check(&name(1), &[FIRST], "source");
    }
}

#[test]
fn locals_that_nest_or_double_at_each_step_end() {
    for (wrap, length) in
        [("[@]", LONG), ("[@, @]", 200), ("\"${@}${@}\"", 200), ("concat([@], [@])", 200)]
    {
        let each = (1..length)
            .map(|at| format!("l{at} = {}\n", wrap.replace('@', &format!("local.l{}", at - 1))));
        let locals = format!("locals {{\nl0 = {FIRST}.id\n{}}}\n", each.collect::<String>());
        let reader = block("n1", &format!("sha1(jsonencode(local.l{}))", length - 1));
        let project = Project::of([edited(FIRST), follower(&name(1), "0".repeat(40))]);
        let answer = project.with("src/main.tf", locals + &block("n0", "\"2\"") + &reader).ask();
        assert!(answer.causes[&name(1)].roots.iter().any(|root| root == FIRST), "{wrap}");
    }
}

#[test]
fn each_of_many_readers_of_a_wide_splat_has_all_its_roots_and_lists_a_hundred() {
    let counted = |name, value| block(name, &format!("{value}\n  count = {WIDE}"));
    let nodes = (0..WIDE).map(|at| edited(&format!("terraform_data.node[{at}]")));
    let readers =
        (0..WIDE).map(|at| follower(&format!("terraform_data.all[{at}]"), "0".repeat(40)));
    let picks = (0..WIDE).map(|at| {
        follower(
            &format!("terraform_data.one[{at}]"),
            old_id(&format!("terraform_data.node[{at}]")),
        )
    });
    let source = counted("node", "\"2\"")
        + &counted(
            "all",
            "uuidv5(\"dns\", \"${count.index}${join(\",\", terraform_data.node[*].id)}\")",
        )
        + &counted("one", "element(terraform_data.node[*].id, count.index)");
    let project = Project::of(nodes.chain(readers).chain(picks)).with("src/main.tf", source);
    let ask = |address| {
        crate::project::ask(project.path(), &[WITH_SOURCE, &["--filter", address]].concat())
    };
    let all = &ask("terraform_data.all[4999]").causes["terraform_data.all[4999]"];
    assert_eq!((all.roots.len(), all.roots_total), (100, WIDE));
    assert_eq!((all.links.len(), all.links_total), (100, WIDE));
    ask("terraform_data.one[4321]").check(
        "terraform_data.one[4321]",
        &["terraform_data.node[4321]"],
        "source",
    );
    let (text, _) = why(project.path(), WITH_SOURCE);
    assert!(text.contains("… and 4,980 more changes and 4,997 more instances."), "{text}");
}

#[test]
fn a_change_with_many_roots_counts_under_each_of_them() {
    let names: Vec<_> = (0..150).map(name).collect();
    let reader =
        block("all", &format!("uuidv5(\"dns\", join(\"\", [{}.id]))", names.join(".id, ")));
    let blocks: String = (0..150).map(|at| block(&format!("n{at}"), "\"2\"")).collect();
    let changes =
        names.iter().map(|name| edited(name)).chain([follower("terraform_data.all", "0")]);
    let project = Project::of(changes).with("src/main.tf", blocks + &reader);
    let (text, _) = why(project.path(), WITH_SOURCE);
    assert_eq!(text.matches(": 2 replacements").count(), 150, "{text}");
    assert_eq!(text.matches("terraform_data.all ").count(), 3, "{text}");
}

#[test]
fn a_wide_map_is_traced_key_by_key() {
    let map = |value: &str| (0..WIDE).map(|at| (format!("k{at}"), json!(value))).collect();
    let mut wide = replaced(FIRST, map("1"), Some(map("2")));
    wide["change"]["replace_paths"] =
        (0..WIDE).map(|at| json!(["triggers_replace", format!("k{at}")])).collect();
    let source = block(
        "n0",
        "{ for pair in setproduct(range(50), range(100)) : \"k${pair[0] * 100 + pair[1]}\" => \"2\" }",
    );
    Project::of([wide]).with("src/main.tf", source).ask().check(FIRST, &[FIRST], "source");
}

#[test]
fn cycles_end_and_are_never_certain() {
    let (a, b) = (name(0), name(1));
    let ring = || Project::of([follower(&a, old_id(&b)), follower(&b, old_id(&a))]);
    let of_resources = block("n0", &format!("{b}.id")) + &block("n1", &format!("{a}.id"));
    let of_locals = "locals {\n  x = local.y\n  y = [local.x][0]\n}\n".to_owned()
        + &block("n0", "local.x")
        + &block("n1", "local.y");
    for source in [of_resources, of_locals] {
        let project = ring().with("src/main.tf", source);
        assert!(project.ask().causes.values().all(|cause| !cause.is_confident()));
        assert!(why(project.path(), WITH_SOURCE).0.contains(&a));
    }
}
