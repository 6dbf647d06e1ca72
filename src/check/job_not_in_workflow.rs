//! The config plans a job that no workflow has.

use super::Subject;
use crate::text::problem::{Problem, suggestion};
use crate::workflow::RunJob;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Problem> {
    let Some(routed) = subject
        .routed
        .iter()
        .min_by_key(|routed| routed.gate.is_none())
    else {
        return Vec::new();
    };
    let is_unplanned = |job: &&RunJob<'a>| {
        routed.planned_by_name(job.id()).is_none() && !routed.holds_a_router(job)
    };
    let unplanned = routed.expansion.jobs.iter().filter(is_unplanned);
    let unplanned: Vec<&str> = unplanned.map(|job| job.id()).collect();

    let mut problems = Vec::new();
    for job in subject.jobs_that_nothing_plans() {
        if subject.definitions.workflow_with_job(&job.name).is_none() {
            let message = format!("{} has no job `{}`", routed.path(), job.name);
            let help = match unplanned[..] {
                [] => "add it to the workflow, or remove it here".to_owned(),
                _ => format!(
                    "add it to the workflow, or rename it: {}",
                    suggestion(&job.name, &unplanned)
                ),
            };
            problems.push(job.place.problem(message).help(help));
        }
    }
    problems
}
