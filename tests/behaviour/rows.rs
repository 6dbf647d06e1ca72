//! The rows of `each`: `needs` by value, and `batches`.

use serde_json::{Value, json};

use crate::*;

fn with_modules(count: usize, jobs: &str) -> Repo {
    let repo = Repo::new();
    for module in 0..count {
        repo.write(format!("modules/m{module:02}/a"), "");
    }
    let filters =
        "filters: { modules: 'modules/<module>/**', same: 'modules/<module>/**', wide: go.mod }";
    repo.commit(&[(CONFIG, &format!("{filters}\n{jobs}"))]);
    repo
}

fn rows(outcome: &Outcome, job: &str) -> Value {
    outcome.json()["matrix"][job]["include"].clone()
}

#[test]
fn a_need_on_the_same_filter_selects_the_same_values() {
    let repo = with_modules(
        3,
        "routes: [{ paths: special, run: test/m02 }]
jobs:
  lint: { each: modules, needs: format }
  format: { each: modules }
  other: { each: same }
  test: { each: modules, if: wide, needs: [lint, other] }",
    );
    let modules =
        |names: &[&str]| Value::from_iter(names.iter().map(|name| json!({ "module": name })));
    let all = modules(&["m00", "m01", "m02"]);
    for (paths, expected) in [
        ("modules/m01/a", modules(&["m01"])),
        ("special", modules(&["m02"])),
        ("special modules/m00/a", modules(&["m00", "m02"])),
        ("go.mod", all.clone()),
    ] {
        let outcome = repo.plan(paths, &[]);
        for job in ["test", "lint", "format"] {
            assert_eq!(rows(&outcome, job), expected, "{job} for {paths}");
        }
        assert_eq!(rows(&outcome, "other"), all);
    }
}
