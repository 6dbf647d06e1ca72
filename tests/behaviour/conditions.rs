//! Conditions follow GitHub's expression language.

use serde_json::json;

use crate::*;

#[test]
fn operators_coercion_functions_and_the_event() {
    let table = [
        ("API && !Web", true),
        ("${{ only.api }}", true),
        ("only['api'] && filters['api'] && !full", true),
        ("web || docs && api", false),
        ("api == true && api == 1", true),
        ("'true' == true", false),
        ("'false'", true),
        ("'' || 0 || null", false),
        ("'ABC' == 'abc' && 'a' < 'B'", true),
        ("'10' > 9 && null == 0", true),
        ("(web || 'x') == 'x'", true),
        (
            "contains(github.event.pull_request.labels.*.name, 'CI:FULL')",
            true,
        ),
        (
            "contains(github.event.pull_request.labels.*.name, 'ci')",
            false,
        ),
        ("contains(github.event.pull_request.title, 'it''s')", true),
        (
            "github.event.pull_request.labels[1].name == 'ci:full'",
            true,
        ),
        ("github.EVENT['pull_request'].draft", false),
        ("github.event.no.such.thing", false),
        ("contains(github.event.no.labels.*.name, 'x')", false),
        (
            "startsWith(github.ref, 'refs/pull/') && endsWith(github.repository, '/REPO')",
            true,
        ),
        (
            "format('{0}-{1}', github.event.pull_request.number, api) == '1-true'",
            true,
        ),
        (
            "join(github.event.pull_request.labels.*.name, '+') == 'bug+ci:full'",
            true,
        ),
        (
            "contains(fromJSON('[\"push\", \"pull_request\"]'), github.event_name)",
            true,
        ),
        (
            "fromJSON(toJSON(github.event.pull_request)).number == 1",
            true,
        ),
        ("fromJSON(github.event.pull_request.draft)", false),
    ];
    let outputs: String = table
        .iter()
        .enumerate()
        .map(|(n, (text, _))| format!("  o{n}: {}\n", json!(text)))
        .collect();
    let world = World::with_config(&format!("outputs:\n{outputs}"));
    let mut step = world.pull_request(|repo| repo.touch(&["api/b"]));
    step.payload["pull_request"]["labels"] = json!([{ "name": "bug" }, { "name": "ci:full" }]);
    step.payload["pull_request"]["title"] = "Now it's fixed".into();
    step.payload["pull_request"]["draft"] = false.into();
    let outcome = world.run(&step).exits(0);
    for (n, (text, expected)) in table.iter().enumerate() {
        assert_eq!(
            outcome.output(&format!("o{n}")),
            expected.to_string(),
            "{text}"
        );
    }
}

#[test]
fn a_function_that_fails_is_an_error_and_not_false() {
    configured("jobs: { a: fromJSON(github.head_ref) }")
        .plan("", &[])
        .exits(2)
        .says("its argument is not JSON");
}

#[test]
fn the_command_line_and_the_configs_tests_see_the_same_stand_in_event() {
    let repo = Repo::with(&[(
        CONFIG,
        "filters: { all: '**' }
jobs:
  pull: startsWith(github.ref, 'refs/pull/') && github.base_ref == 'main' && github.event.pull_request.base.ref == 'main'
  trunk: github.ref == 'refs/heads/main' && github.ref_name == github.event.repository.default_branch
tests: [{ changed: a, run: pull }, { changed: a, event: push, run: trunk }, { changed: a, event: merge_group, run: [] }]",
    )]);
    repo.cli(&["check"]).exits(0);
    assert_eq!(
        [
            repo.plan("a", &[]).jobs(),
            repo.plan("a", &["--event", "push"]).jobs()
        ],
        ["pull", "trunk"]
    );
}
