//! The gate.

use serde_json::{Value, json};

use crate::*;

fn plan_output() -> Value {
    let repo = configured(
        "jobs: { selected: true, unselected: false, optional: { if: true, required: false } }",
    );
    json!({ "plan": repo.plan("", &[]).json().to_string() })
}

fn green_needs() -> Value {
    json!({
        "plan": { "result": "success", "outputs": plan_output() },
        "selected": { "result": "success", "outputs": {} },
        "unselected": { "result": "skipped", "outputs": null },
    })
}

fn gate(needs: &Value) -> Outcome {
    Step::command("gate")
        .input("needs", &format!("{needs:#}"))
        .run(&Repo::new())
}

#[test]
fn the_whole_truth_table() {
    // None is a job that is not in `needs`.
    let results = [
        Some("success"),
        Some("failure"),
        Some("cancelled"),
        Some("skipped"),
        Some("abandoned"),
        None,
    ];
    let jobs = ["plan", "selected", "unselected", "unplanned", "optional"];
    let outputs = plan_output();
    let mut green = Vec::new();
    for combination in 0..results.len().pow(5) {
        let picked = [0, 1, 2, 3, 4]
            .map(|place| results[combination / results.len().pow(place) % results.len()]);
        let need = |job: &str, result: &str| json!({ "result": result, "outputs": if job == "plan" { outputs.clone() } else { json!({}) } });
        let needs: Value = jobs
            .iter()
            .zip(picked)
            .filter_map(|(&job, result)| Some((job, need(job, result?))))
            .collect();
        let source = ci_router::text::problem::Source::input("needs", &needs.to_string());
        if ci_router::gate::judge(&source).unwrap().green {
            green.push(picked);
        }
    }
    let expected = |optional| {
        [Some("success"), None].map(|unplanned| {
            [
                Some("success"),
                Some("success"),
                Some("skipped"),
                unplanned,
                optional,
            ]
        })
    };
    assert_eq!(
        green,
        results.into_iter().flat_map(expected).collect::<Vec<_>>()
    );
}

#[test]
fn a_red_gate_names_the_job_and_the_cause() {
    gate(&green_needs()).exits(0).says("green");
    for (job, result, message) in [
        (
            "selected",
            "skipped",
            "job `selected`: it was selected, but did not run",
        ),
        ("selected", "failure", "job `selected`: it failed"),
        (
            "unselected",
            "success",
            "job `unselected`: it ran although the plan skips it",
        ),
        ("plan", "failure", "job `plan`: it failed"),
        ("other", "cancelled", "job `other`: it was cancelled"),
    ] {
        let mut needs = green_needs();
        needs[job]["result"] = result.into();
        assert!(
            gate(&needs)
                .exits(1)
                .says(&format!("::error::{message}"))
                .summary
                .contains("**red**")
        );
    }
}

#[test]
fn no_usable_plan_is_red() {
    gate(&json!({}))
        .exits(1)
        .says("no job in `needs` has a plan");
    for outputs in [
        json!({}),
        json!({ "plan": "" }),
        json!({ "plan": "{\"ci-router\":1" }),
        json!({ "plan": "{\"ci-router\":1}" }),
    ] {
        gate(&json!({ "plan": { "result": "success", "outputs": outputs } })).exits(1);
    }
    let newer = json!({ "plan": { "result": "success", "outputs": { "plan": r#"{"ci-router":2,"run":{}}"# } } });
    gate(&newer).exits(1).says("use the same version");
}

#[test]
fn other_outputs_and_other_spellings_do_not_matter() {
    let mut needs = green_needs();
    let nested = json!({ "run": { "selected": false }, "inner": { "ci-router": 1 } }).to_string();
    needs["selected"]["outputs"] =
        json!({ "nested": nested, "large": "x".repeat(100_000), "deep": "[".repeat(9000) });
    needs["UNSELECTED"] = needs.as_object_mut().unwrap().remove("unselected").unwrap();
    gate(&needs).exits(0);
}

#[test]
fn every_plan_must_be_met() {
    let mut needs = green_needs();
    needs["second"] = json!({ "result": "success", "outputs": { "p": r#"{"ci-router":1,"run":{"unselected":true}}"# } });
    gate(&needs)
        .exits(1)
        .says("job `unselected`: it was selected");
}

#[test]
fn on_the_command_line() {
    let repo = Repo::new();
    assert_eq!(
        repo.cli_with_input(
            &["gate", "--needs", "-", "--json"],
            green_needs().to_string()
        )
        .exits(0)
        .json()["green"],
        true
    );
    repo.write("needs.json", "\u{feff}{}\r\n");
    repo.cli(&["gate", "--needs", "needs.json"]).exits(1);
    repo.cli_with_input(&["gate", "--needs", "-"], "Object")
        .exits(2)
        .says("toJSON(needs)");
    Step::command("gate")
        .run(&repo)
        .exits(2)
        .says("no `needs` input");
}
