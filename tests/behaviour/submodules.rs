//! A submodule's bump stands for a change to any file in it.

use crate::*;

/// The plan for a bump of `vendor/lib` under these routes.
fn bump(routes: &str) -> Outcome {
    bump_under(&format!(
        "routes: {routes}\njobs: {{ build: , site: , other: }}"
    ))
}

fn bump_under(config: &str) -> Outcome {
    let repo = Repo::with(&[(CONFIG, config)]);
    let point_at = |digit: &str| {
        let entry = format!("160000,{},vendor/lib", digit.repeat(40));
        repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
        repo.commit_index()
    };
    Step::push("main", &point_at("1"), &point_at("2"))
        .run(&repo)
        .exits(0)
}

#[test]
fn a_route_for_a_part_of_it_does_not_claim_it() {
    for paths in [
        "'vendor/lib/docs/**'",
        "'**/*.md'",
        "'vendor/*/docs/**'",
        "['vendor/**', '!vendor/lib/src/**']",
    ] {
        let outcome = bump(&format!("[{{ paths: {paths}, run: [] }}]"));
        assert_eq!(outcome.json()["reason"], "unclaimed-path", "{paths}");
    }
}

#[test]
fn a_route_for_its_path_or_for_all_in_it_claims_it() {
    for paths in [
        "vendor/lib",
        "vendor/*",
        "vendor/**",
        "vendor/*/**",
        "vendor/<name>/**",
    ] {
        let outcome = bump(&format!(
            "[{{ paths: '{paths}', run: build }}, {{ paths: '**', run: [] }}]"
        ));
        assert_eq!(outcome.jobs(), "build", "{paths}");
        let outcome = bump(&format!("[{{ paths: '{paths}', run: build }}]"));
        assert_eq!(outcome.jobs(), "build", "{paths}");
    }
}

#[test]
fn every_route_that_a_file_in_it_could_take_fires() {
    for paths in ["vendor/*/src/**", "vendor/**/*.c", "**/*.c"] {
        let route = format!("{{ paths: '{paths}', run: build }}");
        let first = bump(&format!("[{route}, {{ paths: 'vendor/**', run: site }}]"));
        assert_eq!(first.jobs(), "build site", "{paths}");
        // `vendor/*` matches the submodule's own path, and none of the files in it.
        let later = bump(&format!(
            "[{{ paths: 'vendor/*', run: site }}, {route}, {{ paths: '**', run: other }}]"
        ));
        assert_eq!(later.jobs(), "build site", "{paths}");
        let shadowed = bump(&format!("[{{ paths: 'vendor/**', run: site }}, {route}]"));
        assert_eq!(shadowed.jobs(), "site", "{paths}");
    }
}

#[test]
fn a_file_in_it_may_have_any_status() {
    for status in ["added", "deleted"] {
        let routes = format!(
            "[{{ paths: [{status}: 'vendor/lib/**/*.c'], run: build }}, {{ paths: 'vendor/**', run: [] }}]"
        );
        assert_eq!(bump(&routes).jobs(), "build");
    }
}

#[test]
fn a_guess_about_the_files_in_it_skips_nothing() {
    let outcome = bump_under(
        "filters: { docs: '**/*.md', vendor: 'vendor/**' }
jobs: { site: docs, build: vendor && !docs, test: { if: true, only-if: '!docs' }, other: '!vendor' }",
    );
    assert_eq!(outcome.jobs(), "site build test");
}
