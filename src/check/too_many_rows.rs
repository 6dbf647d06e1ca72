//! A full run has more rows than GitHub allows in a matrix.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let refusals = subject
        .full_runs
        .iter()
        .filter_map(|plan| plan.as_ref().err());
    // Each event may give another count, and one is enough.
    refusals.take(1).cloned().collect()
}
