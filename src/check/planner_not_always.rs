//! The planner can be skipped, or cannot fail.

use super::Subject;
use super::subject::{Gate, Routed};
use crate::expression::{Function, Value as Evaluation};
use crate::text::problem::Problem;
use crate::workflow::{Term, Value};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, gate) in subject.gated() {
        for (holder, trace) in holders(routed, gate) {
            if let Some(condition) = holder
                .get("if")
                .filter(|&condition| can_skip(&trace(condition)))
            {
                let problem = condition
                    .place()
                    .problem("the planner can be skipped, and with no plan the gate is red");
                problems.push(problem.help("remove this `if`; to keep jobs from running, give them `only-if` in the config"));
            }
            if let Some(setting) = holder
                .get("continue-on-error")
                .filter(|&setting| trace(setting).may_be_on())
            {
                let message = "the planner cannot fail with `continue-on-error`, so a file over the size limit passes";
                problems.push(setting.place().problem(message).help("remove it"));
            }
        }
    }
    problems
}

type Trace<'r, 'a> = Box<dyn Fn(Value<'a>) -> Term<'a> + 'r>;

/// The planner's step, and the steps and jobs around it. A job that holds the gate too skips both together.
fn holders<'r, 'a>(routed: &'r Routed<'a>, gate: &Gate<'a>) -> Vec<(Value<'a>, Trace<'r, 'a>)> {
    let mut holders: Vec<(Value, Trace)> = Vec::new();
    for step in routed.planner.step.with_users() {
        holders.push((step.value, Box::new(|value| step.trace(value))));
    }
    for job in routed.planner.step.job.with_callers() {
        if !gate.job.with_callers().any(|holder| holder == job) {
            holders.push((job.value, Box::new(|value| job.trace(value))));
        }
    }
    holders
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
