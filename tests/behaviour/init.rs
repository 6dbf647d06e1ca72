//! `init`.

use serde_json::json;

use crate::*;

/// Runs `init`, pastes the jobs that it prints into the workflow, and expects `check` to find no error.
fn adopt(repo: &Repo) {
    let jobs = repo.cli(&["init", "--json"]).exits(0).json()["workflow_jobs"]
        .as_str()
        .unwrap()
        .to_owned();
    repo.write(WORKFLOW, format!("on: pull_request\njobs:\n{jobs}"));
    assert!(!repo.cli(&["check"]).exits(0).stderr.contains("no-workflow"));
}

#[test]
fn from_the_layout() {
    let files = [
        "README.md",
        "docs/a.md",
        "web/package.json",
        "tools/a",
        "apps/a/go.mod",
        "apps/b/go.mod",
        "apps/common/go.mod",
        "my app/pom.xml",
    ];
    let repo = Repo::with(&files.map(|path| (path, "")));
    adopt(&repo);
    for (path, jobs) in [
        ("README.md", ""),
        ("docs/b.md", "docs"),
        ("web/a", "web"),
        ("my\\040app/a", "my-app"),
        ("apps/a/b", "apps"),
    ] {
        assert_eq!(repo.plan(&format!("\"{path}\""), &[]).jobs(), jobs);
    }
    for path in ["tools/a", "apps/common/a", "Makefile", "new/a"] {
        assert_eq!(repo.plan(path, &[]).jobs(), "apps docs my-app web");
    }
}

#[test]
fn a_single_package_gets_one_job() {
    let repo = Repo::with(&[("Cargo.toml", ""), ("src/lib.rs", ""), ("benches/a.rs", "")]);
    adopt(&repo);
    assert_eq!(repo.plan("benches/a.rs", &[]).jobs(), "test");
    adopt(&Repo::new());
}

#[test]
fn it_never_overwrites() {
    let repo = configured("# mine");
    repo.cli(&["init"]).exits(2).says("already exists");
    assert_eq!(repo.read(CONFIG), "# mine");
    repo.cli(&["init", "--config", "ci/other.yml"])
        .exits(0)
        .says("config: 'ci/other.yml'");
}

#[test]
fn job_conditions_are_carried_over() {
    let workflow = "
jobs:
  changes:
    outputs:
      back: ${{ steps.f.outputs.api }}
      front: ${{ github.ref == 'refs/heads/x' || steps.f.outputs['web ui'] == 'true' }}
      always: ${{ steps.f.outputs.api || 'true' }}
      list: ${{ steps.f.outputs.changes }}
    steps: [{ id: f, if: github.event_name != 'push', uses: dorny/paths-filter@v3, with: { filters: .github/filters.yml } }]
  api: { needs: changes, if: \"${{ needs.changes.outputs.back == 'true' }}\" }
  package: { needs: api }
  web: { needs: changes, if: \"needs.changes.outputs.front != 'false' && !(github.event_name == 'push')\" }
  either: { needs: changes, if: \"contains(fromJSON(needs.changes.outputs.list), 'api') || fromJSON(needs.changes.outputs.front)\" }
  deploy: { needs: changes, if: \"vars.DEPLOY && needs.changes.outputs.back == 'false'\" }
  main: { needs: changes, if: \"needs.changes.outputs.always == 'true'\" }
  careful: { needs: [changes, api], if: \"!cancelled() && (!failure() || vars.X) && needs.changes.outputs.back == 'true'\" }
  report: { needs: [api, web], if: always() }
";
    let repo = Repo::with(&[
        (WORKFLOW, workflow),
        (".github/filters.yml", "api: api/**\nweb ui: web/**"),
    ]);
    adopt(&repo);
    assert!(repo.read(WORKFLOW).contains("if: ${{ !cancelled() && (!failure() || vars.X) && fromJSON(needs.changes.outputs.plan).run.careful }}"));
    assert!(
        repo.read(WORKFLOW)
            .contains("  report:\n    needs: [changes, api, web]\n    if: ${{ always() }}")
    );
    assert!(
        repo.read(CONFIG)
            .contains("one that it waits for: api.\n  package: api\n")
    );
    assert!(
        repo.read(CONFIG)
            .contains("# Review: the workflow also asks `vars.DEPLOY`")
    );
    assert_eq!(
        repo.plan("api/a", &[]).jobs(),
        "api package either main careful report"
    );
    assert_eq!(repo.plan("web/a", &[]).jobs(), "web either deploy report");
    assert_eq!(
        repo.plan("web/a", &["--event", "push"]).jobs(),
        "either deploy main report"
    );
    assert!(repo.plan(CONFIG, &[]).jobs().contains("deploy"));
    assert_eq!(repo.plan("other", &[]).jobs(), "deploy report");
}

#[test]
fn random_filters_keep_their_meaning_under_every_quantifier() {
    let patterns = [
        "a/**", "*.md", "**.md", "**/*.md", "**/x", "{a,b}/*", "b/!(x)", "./b/**", "<c>/**", "it's",
    ];
    let paths = [
        "x", "y.md", "a/x", "a/y.md", "a/z/y.md", "b/x", "b/y", "<c>/x", "it's", "d/e",
    ];
    let repo = Repo::new();
    let before = repo.commit(
        &paths
            .iter()
            .skip(1)
            .step_by(2)
            .map(|&path| (path, "old"))
            .collect::<Vec<_>>(),
    );
    repo.git(&["rm", "-q", "y.md", "b/x"]);
    let after = repo.touch(
        &paths
            .into_iter()
            .filter(|path| !["y.md", "b/x"].contains(path))
            .collect::<Vec<_>>(),
    );

    let mut random = fastrand::Rng::with_seed(1);
    let rule = |random: &mut fastrand::Rng| {
        let mut pattern = || {
            format!(
                "{}{}",
                ["", "", "!"][random.usize(..3)],
                patterns[random.usize(..patterns.len())]
            )
        };
        let (first, second) = (pattern(), pattern());
        match random
            .choice(["", "", "", "added", "modified|deleted"])
            .unwrap()
        {
            "" => json!(first),
            status => json!({ status: &[first, second][..random.usize(1..3)] }),
        }
    };
    for quantifier in ["some", "every", "some-with-excludes"] {
        let filters: serde_json::Value = (0..300)
            .map(|n| {
                (
                    format!("f{n}"),
                    (0..n % 4).map(|_| rule(&mut random)).collect::<Vec<_>>(),
                )
            })
            .collect();
        let step = json!({ "uses": "dorny/paths-filter@v4", "with": { "filters": filters.to_string(), "predicate-quantifier": quantifier } });
        repo.write(
            WORKFLOW,
            json!({ "jobs": { "changes": { "steps": [step] } } }).to_string(),
        );
        repo.cli(&["init", "--config", quantifier]).exits(0);

        let push = Step::push("main", &before, &after).input("list-files", "json");
        let original = push
            .clone()
            .input("filters", &filters.to_string())
            .input("predicate-quantifier", quantifier)
            .run(&repo);
        let converted = push.input("config", quantifier).run(&repo).exits(0);
        for (name, rules) in filters.as_object().unwrap() {
            let list = format!("{name}_files");
            assert_eq!(
                converted.output(&list),
                original.output(&list),
                "{rules} under {quantifier}"
            );
        }
    }
}
