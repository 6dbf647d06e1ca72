//! The plan of a full run is too large to be passed to the gate.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    for plan in subject.full_runs.iter().flatten() {
        let Some(mut problem) = plan.too_large_for_the_gate() else {
            continue;
        };
        problem.message = format!("in a full run, {}", problem.message);
        let longest = plan
            .matrix
            .iter()
            .max_by_key(|(_, matrix)| matrix.include.len());
        if let Some(job) = longest.and_then(|(name, _)| subject.config.job(name)) {
            problem = problem.at(&subject.config.jobs[job].place);
        }
        return vec![problem];
    }
    Vec::new()
}
