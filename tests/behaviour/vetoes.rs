//! `only-if` blocks a job or a row, whatever selects it.

use serde_json::json;

use crate::*;

const GUARDED: &str = "
filters: { api: 'api/**', services: 'services/<name>/**' }
routes: [{ paths: 'tools/**', run: ['*', test/slow] }]
jobs:
  image:
  publish: { if: api, needs: image, only-if: github.event_name == 'push' }
  announce: { if: true, needs: publish }
  smoke: { each: services, only-if: github.event_name == 'push' }
  test:
    if: api
    matrix: [{ id: fast }, { id: slow, only-if: github.event_name == 'push' }]
";

#[test]
fn nothing_selects_what_is_blocked() {
    let repo = Repo::with(&[(CONFIG, GUARDED), ("services/a/x", "")]);
    for (paths, jobs) in [
        ("api/a", "test/fast"),
        ("services/a/x", ""),
        ("tools/a", "image test/fast"),
        ("unclaimed", "image test/fast"),
    ] {
        assert_eq!(repo.plan(paths, &[]).jobs(), jobs, "{paths}");
    }
    let outcome = repo.plan("api/a services/a/x", &["--event", "push"]);
    assert_eq!(
        outcome.jobs(),
        "image publish announce smoke test/fast test/slow"
    );
    assert_eq!(
        outcome.json()["matrix"]["test"]["include"],
        json!([{ "id": "fast" }, { "id": "slow" }])
    );
}

#[test]
fn it_never_selects() {
    let repo = configured(
        "routes: [{ paths: 'a', run: [] }, { paths: b, run: job }]\njobs: { job: { only-if: true } }",
    );
    assert_eq!(repo.plan("a", &[]).jobs(), "");
}

#[test]
fn in_a_full_run_a_filter_does_not_block() {
    let repo =
        configured("filters: { docs: 'docs/**' }\njobs: { job: { if: true, only-if: '!docs' } }");
    assert_eq!(repo.plan("docs/a", &[]).jobs(), "");
    assert_eq!(repo.plan("docs/a unclaimed", &[]).jobs(), "job");
}

#[test]
fn a_job_with_every_row_blocked_blocks_those_that_need_it() {
    let repo = configured(
        "jobs: { build: { matrix: [{ id: a, only-if: false }] }, test: { if: true, needs: build } }",
    );
    assert_eq!(repo.plan("a", &[]).jobs(), "");
}

#[test]
fn the_plan_says_what_blocked_each() {
    let repo = Repo::with(&[(CONFIG, GUARDED)]);
    insta::assert_snapshot!(
        repo.cli_with_input(&["plan", "--paths-from", "-"], "api/a")
            .stdout
    );
    let reason = "`github.event_name == 'push'` is false";
    assert_eq!(
        repo.plan("api/a", &[]).json()["blocked"],
        json!({ "publish": reason, "announce": "it needs `publish`, which is blocked", "smoke": reason })
    );
}

#[test]
fn a_job_with_may_skip_can_be_skipped_but_cannot_fail() {
    let repo = configured("jobs: { deploy: { if: true, may-skip: true } }");
    let plan = repo.plan("a", &[]).json().to_string();
    for (result, code) in [
        ("success", 0),
        ("skipped", 0),
        ("failure", 1),
        ("cancelled", 1),
    ] {
        let needs = json!({
            "plan": { "result": "success", "outputs": { "plan": plan } },
            "deploy": { "result": result, "outputs": {} },
        });
        repo.cli_with_input(&["gate", "--needs", "-"], needs.to_string())
            .exits(code);
    }
}
