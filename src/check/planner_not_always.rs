//! The planner can be skipped, or cannot fail.

use super::subject::{Gate, Routed, Subject};
use crate::expression::{Function, Value as Evaluation};
use crate::text::problem::Problem;
use crate::workflow::{RunJob, RunStep, Scope, Term};

const SKIPPED: &str = "the planner can be skipped, and with no plan the gate is red";
const LENIENT: &str =
    "the planner cannot fail with `continue-on-error`, so a file over the size limit passes";

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, gate) in subject.gated() {
        for holder in holders(routed, gate) {
            if let Some((value, condition)) = holder.setting("if")
                && can_skip(&condition)
            {
                let help = "remove this `if`; to keep jobs from running, give them `only-if` in the config";
                problems.push(value.problem(SKIPPED).help(help));
            }
            if let Some((value, setting)) = holder.setting("continue-on-error")
                && setting.may_be_on()
            {
                problems.push(value.problem(LENIENT).help("remove it"));
            }
        }
    }
    problems
}

/// The planner's step, and the steps and jobs around it. A job that holds the gate too skips both together.
fn holders<'r, 'a>(routed: &'r Routed<'a>, gate: &Gate<'a>) -> Vec<Scope<'r, 'a>> {
    let step = &routed.planner.step;
    let holds_the_gate = |job: &RunJob<'a>| gate.job.with_callers().any(|holder| holder == job);
    let jobs = step.job.with_callers().filter(|job| !holds_the_gate(job));
    let steps = step.with_users().map(RunStep::scope);
    steps.chain(jobs.map(RunJob::scope)).collect()
}

/// Whether an `if` can be false in a run where nothing has gone wrong.
fn can_skip(condition: &Term) -> bool {
    let in_a_healthy_run = |part: &Term| match part {
        Term::Status(function) => Some(Evaluation::Boolean(matches!(
            function,
            Function::Always | Function::Success
        ))),
        _ => None,
    };
    condition.truth(&in_a_healthy_run) != Some(true)
}
