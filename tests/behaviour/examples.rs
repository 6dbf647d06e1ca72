//! The examples, and this repository's own routing.

use crate::*;

/// A repository that has adopted the example.
pub fn adopting(example: &str, files: &[&str]) -> Repo {
    let repo = Repo::new();
    files.iter().for_each(|path| repo.write(path, ""));
    packages::examples::add_manifests(&repo, example);
    repo.write(
        CONFIG,
        project_file(&format!("examples/{example}/ci-router.yml")),
    );
    repo.commit(&[(
        WORKFLOW,
        &project_file(&format!("examples/{example}/ci.yml")),
    )]);
    repo
}

#[test]
fn every_example_passes_check() {
    for example in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples")).unwrap() {
        let name = example.unwrap().file_name().into_string().unwrap();
        let files = name
            .starts_with("databox")
            .then_some("soda/contracts/ebird/a.yaml");
        let repo = adopting(&name, files.as_slice());
        let report = repo.cli(&["check", "--json"]).exits(0).json();
        // The project's real files are not here for the patterns to match.
        let findings = report["findings"].as_array().unwrap();
        assert!(
            findings
                .iter()
                .all(|finding| finding["id"] == "dead-pattern"),
            "{report:#}"
        );
        assert!(report["tests"].as_u64().unwrap() >= 4);
    }
}

#[test]
fn this_repository_is_clean() {
    let project = Repo {
        path: env!("CARGO_MANIFEST_DIR").into(),
        ..Repo::new()
    };
    project
        .cli(&["check"])
        .exits(0)
        .says("0 errors, 0 warnings");
}

#[test]
fn databox_has_its_five_outcomes() {
    let repo = adopting("databox", &[]);
    let always = "source-layout-lint schema-contract-gate";
    let checks = "lint typecheck sqlmesh-lint staging-codegen-drift soda-validate";
    let tests = "tests-core tests-ebird tests-noaa tests-usgs";
    assert_eq!(repo.plan("docs/a.md README.md", &[]).jobs(), always);
    assert_eq!(
        repo.plan("soda/contracts/ebird_staging/a.yaml", &[]).jobs(),
        format!("{always} {checks} tests-ebird")
    );
    assert_eq!(
        repo.plan("packages/databox/a.py", &[]).jobs(),
        format!("{always} {checks} {tests}")
    );
    assert_eq!(
        repo.plan(".github/workflows/docs.yml", &[]).jobs(),
        format!("{always} {checks} {tests}")
    );
    assert_eq!(
        repo.plan("README.md", &["--event", "push"]).jobs(),
        format!("source-layout-lint {checks} {tests}")
    );
}

#[test]
fn databox_with_each_needs_no_edit_for_a_new_source() {
    let repo = adopting(
        "databox-each",
        &[
            "soda/contracts/ebird_staging/a",
            "soda/contracts/analytics/a",
            "transforms/main/models/noaa/a",
        ],
    );
    let rows =
        |paths: &str| repo.plan(paths, &[]).json()["matrix"]["tests-source"]["include"].to_string();
    assert_eq!(
        rows("packages/databox-sources/tests/gbif/a.py"),
        r#"[{"source":"gbif"}]"#
    );
    assert_eq!(rows("uv.lock"), r#"[{"source":"ebird"},{"source":"noaa"}]"#);
}

#[test]
fn gluten_shards_after_its_native_build_and_keeps_one_job_manual() {
    let repo = adopting("gluten", &[]);
    let suites = "native delta delta-gate iceberg iceberg-base iceberg-gate";
    assert_eq!(
        repo.cli(&["plan", "--json", "--event", "schedule"]).jobs(),
        suites
    );
    assert_eq!(
        repo.cli(&["plan", "--json", "--event", "workflow_dispatch"])
            .jobs(),
        format!("{suites} enhanced")
    );
    assert_eq!(
        repo.plan("gluten-delta/a", &[]).json()["matrix"]["delta"]["include"]
            .as_array()
            .unwrap()
            .len(),
        5
    );
}
