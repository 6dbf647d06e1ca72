//! What each status in a report means.

use super::{Outcome, TestResult};
use crate::pattern::wildcard::Wildcard;
use crate::text::problem::Problem;

pub struct Statuses {
    passing: Vec<Wildcard>,
    protected: Vec<Wildcard>,
}

impl Statuses {
    pub fn new(passing: &[String], protected: &[String]) -> Result<Self, Problem> {
        Ok(Self {
            passing: compile(passing)?,
            protected: compile(protected)?,
        })
    }

    pub fn outcome(&self, status: &str) -> Outcome {
        match status.to_uppercase().as_str() {
            "FAILED" | "ERROR" => Outcome::Failed,
            "SKIPPED" => Outcome::Skipped,
            "PASSED" => Outcome::Passed,
            other if self.passing.is_empty() && other.starts_with("PASSED_") => Outcome::Passed,
            other if is_in(&self.passing, other) || is_in(&self.protected, other) => {
                Outcome::Passed
            }
            _ => Outcome::Unknown,
        }
    }

    pub fn is_protected(&self, result: &TestResult) -> bool {
        result.outcome == Outcome::Passed && is_in(&self.protected, &result.status)
    }
}

/// A value may hold several globs, with commas or spaces between them.
fn compile(values: &[String]) -> Result<Vec<Wildcard>, Problem> {
    values
        .iter()
        .flat_map(|value| value.split([',', ' ']))
        .filter(|glob| !glob.is_empty())
        .map(Wildcard::ignoring_case)
        .collect()
}

fn is_in(globs: &[Wildcard], status: &str) -> bool {
    globs.iter().any(|glob| glob.matches(status))
}
