//! The `filters` input, as dorny/paths-filter has it.

use crate::*;

/// A push that adds, modifies and deletes.
fn world_and_step() -> (World, Step) {
    let world = World::with(&[("filters.yml", "api: api/**")]);
    world.origin.git(&["rm", "-q", "web/a"]);
    let step = world
        .push(&["api/a", "api/new.md", "docs/new.md"])
        .input("list-files", "csv");
    (world, step)
}

#[test]
fn rules_combine_as_the_quantifier_says() {
    let (world, step) = world_and_step();
    let all = "api/a,api/new.md,docs/new.md,web/a";
    // The rules, then the files under `some`, `every` and `some-with-excludes`.
    for (rules, expected) in [
        ("'api/**'", ["api/a,api/new.md"; 3]),
        (
            "['api/**', '**/*.md']",
            [
                "api/a,api/new.md,docs/new.md",
                "api/new.md",
                "api/a,api/new.md,docs/new.md",
            ],
        ),
        (
            "['api/**', '!**/*.md']",
            ["api/a,api/new.md,web/a", "api/a", "api/a"],
        ),
        ("['!api/**', '!docs/**']", [all, "web/a", ""]),
        ("['!(**/*.md)']", ["api/a,web/a"; 3]),
        ("[]", ["", all, ""]),
        (
            "[' Added | deleted': ['web/**', ['docs/**']]]",
            ["docs/new.md,web/a"; 3],
        ),
        (
            "['**', added: '!api/**']",
            [all, "docs/new.md", "api/a,docs/new.md,web/a"],
        ),
        (
            "{ modified: '**', deleted|renamed: '**' }",
            ["api/a,web/a", "", "api/a,web/a"],
        ),
        ("'<x>/**'", [""; 3]),
    ] {
        for (quantifier, expected) in ["some", "every", "some-with-excludes"]
            .into_iter()
            .zip(expected)
        {
            let step = step
                .clone()
                .input("filters", &format!("f: {rules}"))
                .input("predicate-quantifier", quantifier);
            assert_eq!(
                step.run(&world.origin).exits(0).output("f_files"),
                expected,
                "{rules} under {quantifier}"
            );
        }
    }
}

#[test]
fn anchors_merge_keys_and_any_name() {
    let (world, step) = world_and_step();
    let filters = "  shared: &shared ['web/**']
  my filter/1.x: [*shared, 'docs/**']
  <<: { 2024: 'none', merged: [deleted: *shared] }
  shared_count: api/a
  full: api/a
";
    let outcome = step.input("filters", filters).run(&world.origin).exits(0);
    for (name, value) in [
        ("my filter/1.x_files", "docs/new.md,web/a"),
        ("merged", "true"),
        ("2024_count", "0"),
        ("shared_count", "true"),
        ("full", "true"),
    ] {
        assert_eq!(outcome.output(name), value);
    }
    let mut changes: Vec<String> = serde_json::from_str(outcome.output("changes")).unwrap();
    changes.sort();
    assert_eq!(
        changes,
        ["full", "merged", "my filter/1.x", "shared", "shared_count"]
    );
}

#[test]
fn a_filter_wins_over_our_own_names() {
    let (world, step) = world_and_step();
    let outcome = step
        .input("filters", "changes: 'api/**'\nPlan: none")
        .run(&world.origin)
        .exits(0);
    assert_eq!(
        (
            outcome.output("changes"),
            outcome.output("Plan"),
            outcome.outputs.get("plan")
        ),
        ("true", "false", None)
    );
}

#[test]
fn the_input_may_be_a_path_in_the_workspace_or_the_commit() {
    let (world, step) = world_and_step();
    assert_eq!(
        world.answer(&step.clone().input("filters", " ./filters.yml\n")),
        "api"
    );
    world
        .run(&step.input("filters", "missing.yml"))
        .exits(2)
        .says("missing.yml is not in the workspace");
}

#[test]
fn likely_mistakes_are_warned_about_with_the_fix() {
    let (world, step) = world_and_step();
    let run = |filters: &str, quantifier: &str| {
        step.clone()
            .input("filters", filters)
            .input("predicate-quantifier", quantifier)
            .run(&world.origin)
    };
    run("f:\n- 'api/**'\n- '!**/*.md'", "")
        .exits(0)
        .says("::warning::input `filters`, line 3: `!**/*.md` widens the filter `f`")
        .says("predicate-quantifier: some-with-excludes");
    run("f: ['!a']", "some-with-excludes")
        .exits(0)
        .says("only excludes, so it matches nothing");
    run("f: [removed: a]", "some")
        .exits(0)
        .says("::warning")
        .says("unknown status `removed`");
    assert!(
        !run("f: ['!**/*.md']\ng: [a, b]", "some")
            .stdout
            .contains("::warning")
    );
    run("f: [a]", "all")
        .exits(2)
        .says("some, every, some-with-excludes");
    run("- a\n- b", "some").exits(2).says("expected filters");
    run("a=b: c", "some")
        .exits(2)
        .says("cannot take `a=b` as the name of an output");
}

#[test]
fn each_format_quotes_no_more_than_it_must() {
    let world = World::new();
    let step = world.push(&["api/a,b", "api/it's a", "api/it's $x", "api/say \"hi\""]);
    for (format, expected) in [
        (
            "csv",
            r#""api/a,b","api/it's $x","api/it's a","api/say ""hi""""#,
        ),
        (
            "JSON",
            r#"["api/a,b","api/it's $x","api/it's a","api/say \"hi\""]"#,
        ),
        (
            "shell",
            r#"api/a,b api/it\''s $x' "api/it's a" 'api/say "hi"'"#,
        ),
        (
            "escape",
            r#"api/a,b api/it\'s\ \$x api/it\'s\ a api/say\ \"hi\""#,
        ),
    ] {
        let outcome = step.clone().input("list-files", format).run(&world.origin);
        assert_eq!(
            [outcome.output("api_files"), outcome.output("web_files")],
            [expected, if format == "JSON" { "[]" } else { "" }]
        );
    }
    assert!(!step.run(&world.origin).outputs.contains_key("api_files"));
}

#[test]
fn a_long_list_is_whole_and_warned_about_and_can_go_to_a_file() {
    let world = World::new();
    let names: Vec<String> = (1000..1700)
        .map(|n| format!("api/{n}{}", "x".repeat(200)))
        .collect();
    names.iter().for_each(|name| world.origin.write(name, ""));
    let step = world
        .push(&[])
        .input("filters", "api: api/**\n../up: none")
        .input("list-files", "shell")
        .input("files-dir", "lists");
    let outcome = step
        .run(&world.origin)
        .exits(0)
        .says("::warning::the output `api_files` is whole")
        .says("files-dir");
    assert_eq!(outcome.output("api_files"), names.join(" "));
    assert_eq!(world.origin.read("lists/api"), names.join("\0") + "\0");
    assert_eq!(world.origin.read("lists/%2E.%2Fup"), "");
}
