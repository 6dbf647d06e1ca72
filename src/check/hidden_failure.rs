//! A required job has `continue-on-error`, so the gate sees it succeed when it fails.

use super::Subject;
use crate::text::problem::Problem;
use crate::workflow::Term;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (routed, _) in subject.gated() {
        for job in routed
            .expansion
            .jobs
            .iter()
            .filter(|job| !routed.holds_planner(job))
        {
            let Some((setting, term)) = job.scope().setting("continue-on-error") else {
                continue;
            };
            let is_required = job.with_callers().any(|job| routed.is_required(job));
            if is_required && term.may_be_on() && !is_chosen_by_row(&term) {
                let message = format!("the gate sees `{}` succeed even when it fails", job.id());
                let problem = setting.problem(message);
                problems.push(problem.help("remove this, or plan the job with `required: false`"));
            }
        }
    }
    problems
}

/// Marking some rows as experimental is the only way to make them optional.
fn is_chosen_by_row(setting: &Term) -> bool {
    setting
        .walk()
        .any(|part| matches!(part, Term::Context(path) if path[0] == "matrix"))
}
