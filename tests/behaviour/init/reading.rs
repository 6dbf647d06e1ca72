//! What `init` makes of a workflow's triggers, concurrency group, steps and patterns.

use serde_json::json;

use super::conversions::repo_with;
use super::simulator::parse_yaml;
use crate::*;

const JOBS: &str = "jobs:\n  test:\n    steps: [{ run: make }]\n";

#[test]
fn the_paths_of_push_stay_if_a_push_can_drop_another() {
    let cases = [
        ("ci", true),
        (
            "${{ github.event_name == 'pull_request' && github.sha || github.ref }}",
            true,
        ),
        ("${{ github.ref || github.run_id }}", true),
        ("not-github.sha", true),
        ("{ group: ci, queue: max, cancel-in-progress: true }", true),
        ("{ group: ci, queue: max }", false),
        (
            "${{ github.event_name == 'push' && github.sha || github.ref }}",
            false,
        ),
        ("ci-${{ github.head_ref || github.run_id }}", false),
    ];
    for (concurrency, stay) in cases {
        let on = "on:\n  push:\n    paths: [app/**]\n  pull_request:\n    paths: [app/**]\n";
        let repo = repo_with(&[(WORKFLOW, &format!("{on}concurrency: {concurrency}\n{JOBS}"))]);
        repo.cli(&["init", "--apply"]).exits(0);
        let expected = if stay { json!(["app/**"]) } else { json!(null) };
        let edited = parse_yaml(&repo.read(WORKFLOW));
        assert_eq!(edited["on"]["push"]["paths"], expected, "{concurrency}");
    }
}

#[test]
fn only_a_step_that_plans_from_a_config_stops_the_conversion() {
    let cases = [
        ("run: ci-router action", true),
        (
            "run: ci-router action, env: { INPUT_CONFIG: other.yml }",
            true,
        ),
        ("uses: org/ci-router@v1, with: { command: Plan }", true),
        (
            "uses: org/ci-router@v1, with: { command: '${{ vars.COMMAND }}' }",
            true,
        ),
        ("run: ci-router gate", false),
        (
            "run: ci-router action, env: { INPUT_COMMAND: results }",
            false,
        ),
        (
            "run: ci-router action, env: { INPUT_FILTERS: filters.yml }",
            false,
        ),
    ];
    for (step, plans) in cases {
        let on = "on:\n  pull_request:\n    paths: [app/**]\n";
        let other = format!("  other:\n    steps: [{{ {step} }}]\n");
        let repo = repo_with(&[(WORKFLOW, &format!("{on}{JOBS}{other}"))]);
        let outcome = repo.cli(&["init", "--apply", "--workflow", WORKFLOW]);
        assert_eq!(repo.path.join(CONFIG).exists(), !plans, "{step}");
        if plans {
            outcome.exits(2).says("already plans from a config");
        }
    }
}
