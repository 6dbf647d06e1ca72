//! One of the config's `tests` selects other jobs than it lists.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    subject.failed_tests.clone()
}
