//! A pattern is valid, but seldom means what was meant.

use super::Subject;
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let patterns = subject.patterns();
    patterns
        .filter_map(|entry| Some(entry.pattern.trap()?.at(&entry.place)))
        .collect()
}
