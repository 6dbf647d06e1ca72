//! With `push: before`, a concurrency group can drop a push's run, and no later run covers its changes.

use super::subject::{Routed, Subject};
use crate::text::problem::Problem;
use crate::workflow::Scope;

const HELP: &str = "give each push a group of its own, \
    with `github.event.pull_request.number || github.sha`, or use `push: last-success`";

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        if subject.branches_compared_with_before(routed).is_empty() {
            continue;
        }
        for setting in holders(routed)
            .into_iter()
            .filter_map(Scope::concurrency_that_drops_a_push)
        {
            let message = "a newer push can replace this run, and with `push: before` no run then covers its changes";
            problems.push(setting.key_place().problem(message).help(HELP));
        }
    }
    problems
}

/// The planner's and the planned jobs, and the workflows that hold the planner.
fn holders<'r, 'a>(routed: &'r Routed<'a>) -> Vec<Scope<'r, 'a>> {
    let mut holders = Vec::new();
    for job in routed.planner.step.job.with_callers() {
        holders.extend([job.run.scope(), job.scope()]);
    }
    holders.extend(routed.obeying().map(|planned| planned.job.scope()));
    holders
}
