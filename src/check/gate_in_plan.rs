//! The config plans the job that holds the gate or the planner.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, gate) in subject.gated() {
        for planned in &routed.planned {
            let (role, reason) = if gate.holders().contains(&&planned.job) {
                ("gate", "the gate must always run, and cannot need itself")
            } else if routed.holds_planner(&planned.job) && !planned.settings.always_runs() {
                (
                    "planner",
                    "it has run before there is a plan, so the gate is red when the plan skips it",
                )
            } else {
                continue;
            };
            let message = format!("`{}` is the {role}'s own job", planned.settings.name);
            let problem = planned.settings.place.problem(message);
            problems.push(problem.help(format!("remove it from `jobs`: {reason}")));
        }
    }
    problems
}
