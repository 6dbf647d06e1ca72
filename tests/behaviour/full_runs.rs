//! A full run selects all that some change could select.

use serde_json::json;

use crate::*;

#[test]
fn rows_and_jobs_that_nothing_names_run() {
    let repo = configured(
        "routes: [{ paths: 'api/**', run: test/api }, { paths: 'web/**', run: test/web }]
jobs: { test: { matrix: [id: api, id: web, id: cli] }, unrouted: }",
    );
    assert_eq!(repo.plan("api/a", &[]).jobs(), "test/api");
    assert_eq!(
        repo.plan("cli/main.go", &[]).jobs(),
        "test/api test/web test/cli unrouted"
    );
}

#[test]
fn a_filter_counts_as_whichever_value_makes_a_condition_true() {
    for (condition, runs) in [
        ("!docs", true),
        ("docs == false", true),
        ("api && !docs", true),
        ("!(api || docs)", true),
        ("no_docs", true),
        ("!has_docs", true),
        ("format('{0}', docs) == 'false'", true),
        ("api != docs", true),
        ("!docs && github.event_name == 'schedule'", false),
        ("nightly", false),
        ("only.docs", false),
        ("!full", false),
        ("false", false),
    ] {
        let repo = configured(&format!(
            r#"filters: {{ docs: 'docs/**', api: 'api/**' }}
outputs: {{ no_docs: '!docs', has_docs: docs, nightly: "!docs && github.event_name == 'schedule'" }}
jobs: {{ job: "{condition}", rows: {{ if: true, matrix: [{{ id: own, if: "{condition}" }}] }} }}"#
        ));
        let outcome = repo.plan("unclaimed", &[]);
        assert_eq!(
            outcome.jobs(),
            if runs { "job rows/own" } else { "" },
            "{condition}"
        );
        let published = json!({ "no_docs": false, "has_docs": true, "nightly": false });
        assert_eq!(outcome.json()["outputs"], published);
    }
}

#[test]
fn a_job_that_exists_only_to_be_needed_follows_those_that_need_it() {
    let repo =
        configured("jobs: { image: , release: { if: github.event_name == 'push', needs: image } }");
    assert_eq!(repo.plan("a", &[]).jobs(), "");
    assert_eq!(repo.plan("a", &["--event", "push"]).jobs(), "image release");
}

#[test]
fn lists_and_counts_keep_the_real_changes() {
    let config = "filters: { api: 'api/**', gone: [deleted: '**'] }\njobs: { test: api }";
    let world = World::with(&[(CONFIG, config), ("api/b", ""), ("api/c", "")]);
    let step = world.pull_request(|repo| {
        repo.git(&["rm", "api/b"]);
        repo.touch(&["unclaimed", "api/c"])
    });
    let outcome = world.run(&step.input("list-files", "json")).exits(0);
    assert_eq!(outcome.output("full"), "true");
    assert_eq!(outcome.output("api_files"), r#"["api/a","api/b","api/c"]"#);
    assert_eq!(outcome.output("api_count"), "3");
    assert_eq!(outcome.output("gone_files"), r#"["api/b"]"#);
}
