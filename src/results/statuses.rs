//! What each status in a report means.

use super::Outcome;
use crate::pattern::wildcard::Wildcard;
use crate::text::problem::Problem;

pub struct Statuses {
    passing: Vec<Wildcard>,
    protected: Vec<Wildcard>,
}

impl Statuses {
    pub fn new(passing: &[String], protected: &[String]) -> Result<Self, Problem> {
        let compile = |globs: &[String]| -> Result<Vec<Wildcard>, Problem> {
            globs
                .iter()
                .flat_map(|globs| globs.split([',', ' ']))
                .filter(|glob| !glob.is_empty())
                .map(Wildcard::ignoring_case)
                .collect()
        };
        Ok(Self {
            passing: compile(passing)?,
            protected: compile(protected)?,
        })
    }

    pub fn outcome(&self, status: &str) -> Outcome {
        let status = status.to_uppercase();
        match status.as_str() {
            "FAILED" | "ERROR" => Outcome::Failed,
            "SKIPPED" => Outcome::Skipped,
            "PASSED" => Outcome::Passed,
            _ if self.passing.is_empty() && status.starts_with("PASSED_") => Outcome::Passed,
            _ if self
                .passing
                .iter()
                .chain(&self.protected)
                .any(|glob| glob.matches(&status)) =>
            {
                Outcome::Passed
            }
            _ => Outcome::Unknown,
        }
    }

    pub fn is_protected(&self, result: &super::TestResult) -> bool {
        result.outcome == Outcome::Passed
            && self
                .protected
                .iter()
                .any(|glob| glob.matches(&result.status))
    }
}
