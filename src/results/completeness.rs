//! Refuses a run that is not all there.

use super::{Outcome, Run};
use crate::text::problem::Problem;

impl Run {
    /// `label` names the reports in messages.
    pub fn require_cases(&self, label: &str) -> Result<(), Problem> {
        if self.counts.tests > 0 {
            return Ok(());
        }
        let aborted = self
            .results
            .keys()
            .next()
            .map(|id| format!(", and the suite `{}` aborted", id.suite));
        let problem = format!(
            "the files of `{label}` hold no test cases{}",
            aborted.unwrap_or_default()
        );
        Err(Problem::new(problem).help("read the test runner's log to see why nothing ran"))
    }

    /// One too many is refused too, as a stray directory could stand in for a missing shard.
    pub fn require_shards(&self, label: &str, expected: usize) -> Result<(), Problem> {
        if expected == 0 || expected == self.shards.len() {
            return Ok(());
        }
        let found: Vec<&str> = self.shards.iter().map(String::as_str).collect();
        let problem = format!(
            "`{label}` has results from {} shards, not {expected}: [{}]",
            found.len(),
            found.join(", ")
        );
        let help = "run the missing shards again; each is a directory directly under the fixed part of a quoted glob";
        Err(Problem::new(problem).help(help))
    }

    pub fn require_agreement_with(&self, exit_code: i64) -> Result<(), Problem> {
        // A shell reports a process that a signal ended as 128 and the signal's number.
        if (129..160).contains(&exit_code) {
            let problem = format!(
                "the test runner was killed (exit status {exit_code}), so its reports are partial"
            );
            return Err(Problem::new(problem).help("run the tests again"));
        }
        if exit_code == 0
            || self
                .results
                .values()
                .any(|result| result.outcome == Outcome::Failed)
        {
            return Ok(());
        }
        let problem =
            format!("the test runner exited with {exit_code}, but no report shows a failure");
        Err(Problem::new(problem).help("read its log: some tests may never have started"))
    }
}
