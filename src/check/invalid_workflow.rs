//! A workflow or an action that may hold part of the routing cannot be read.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let definitions = subject.definitions;
    let mut problems = Vec::new();
    for (path, problem) in definitions.unreadable_workflows() {
        if subject.audited.contains(&path) {
            problems.push(problem.clone());
        }
    }
    for routed in &subject.routed {
        let jobs = routed.expansion.jobs.iter();
        let workflows = jobs.filter_map(|job| definitions.workflow(&job.called_path()?)?.err());
        let steps = routed.expansion.steps.iter();
        let actions = steps.filter_map(|step| definitions.action(&step.action_directory()?)?.err());
        problems.extend(workflows.chain(actions).cloned());
    }
    problems
}
