//! The config plans a job that only a workflow without a planner has, so its entry does nothing.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    if subject.routed.is_empty() {
        return Vec::new();
    }
    let mut problems = Vec::new();
    for job in subject.jobs_that_nothing_plans() {
        if let Some(workflow) = subject.definitions.workflow_with_job(&job.name) {
            let message = format!(
                "`{}` is a job of {workflow}, which does not plan from this config",
                job.name
            );
            let help = "every plan leaves this job out; give that workflow a planner, or correct the job's id";
            problems.push(job.place.problem(message).help(help));
        }
    }
    problems
}
