//! Refuses a run that is not all there.

use super::{Outcome, Repeats, Run};
use crate::text::problem::Problem;
use crate::text::prose::counted;

impl Run {
    /// `label` names the reports in messages.
    pub fn require_cases(&self, label: &str) -> Result<(), Problem> {
        if self.counts.tests > 0 {
            return Ok(());
        }
        let mut message = format!("the files of `{label}` hold no test cases");
        if let Some(abort) = self.tests.keys().next() {
            message += &format!(", and the suite `{}` aborted", abort.name.class);
        }
        Err(Problem::new(message).help("read the test runner's log to see why nothing ran"))
    }

    /// One too many is refused too, as a stray directory could stand in for a missing shard.
    pub fn require_shards(&self, label: &str, expected: usize) -> Result<(), Problem> {
        if expected == 0 || expected == self.shards.len() {
            return Ok(());
        }
        let found: Vec<&str> = self.shards.iter().map(String::as_str).collect();
        let message = format!(
            "`{label}` has results from {} shards, not {expected}: [{}]",
            found.len(),
            found.join(", ")
        );
        let help = "run the missing shards again; each is a directory directly under the fixed part of a quoted glob";
        Err(Problem::new(message).help(help))
    }

    /// A skipped test proves nothing, and a retry nothing more, so neither counts.
    pub fn require_tests(&self, least: usize) -> Result<(), Problem> {
        let ran = match self.repeats {
            Repeats::Lookalikes => self.counts.tests - self.counts.skipped,
            Repeats::Retries => self.tests_that_ran(),
        };
        if ran >= least {
            return Ok(());
        }
        let message = format!(
            "only {} ran, and `--min-tests` is {least}",
            counted(ran, "test")
        );
        Err(Problem::new(message).help("find out why the others did not run, or lower the number"))
    }

    pub fn require_half_of(&self, base: &Self) -> Result<(), Problem> {
        let (ran, ran_before) = (self.tests_that_ran(), base.tests_that_ran());
        let (found, found_before) = (self.outcomes().count(), base.outcomes().count());
        let message = if found * 2 < found_before {
            let found = counted(found, "test");
            format!("the reports hold {found}, under half of the base's {found_before}")
        } else if 0 < ran && ran * 2 < ran_before {
            // A run that skips every test is whole, and red.
            let ran = counted(ran, "test");
            format!("only {ran} ran, under half of the base's {ran_before}")
        } else {
            return Ok(());
        };
        let help = "find out why the others did not run; if that is intended, set `--min-tests`";
        Err(Problem::new(message).help(help))
    }

    pub fn require_agreement_with(&self, exit_code: i64) -> Result<(), Problem> {
        // Some runners, such as Mocha, exit with the number of failures.
        let counts_failures = exit_code == self.counts.failed.min(255) as i64;
        let ending = match exit_code {
            0 => return Ok(()),
            1..=123 => None,
            160..=255 if counts_failures => None,
            124 => Some("timed out"),
            125..=127 => Some("could not be started"),
            // A shell reports a signal as 128 and its number, Python as its negative, and Windows has
            // large codes for a crash.
            _ => Some("was killed or crashed"),
        };
        if let Some(ending) = ending {
            let message = format!(
                "the test runner {ending} (exit status {exit_code}), so its reports are partial"
            );
            return Err(Problem::new(message).help("run the tests again"));
        }
        let mut tests = self.tests.values();
        if tests.any(|test| test.result.outcome == Outcome::Failed) {
            return Ok(());
        }
        let message =
            format!("the test runner exited with {exit_code}, but no report shows a failure");
        Err(Problem::new(message).help("read its log: some tests may never have started"))
    }

    fn tests_that_ran(&self) -> usize {
        let outcomes = self.outcomes();
        outcomes
            .filter(|&outcome| outcome != Outcome::Skipped)
            .count()
    }

    /// One for each test, however many cases it has.
    fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        self.tests
            .iter()
            .filter(|(id, _)| !id.name.is_abort())
            .map(|(_, test)| test.result.outcome)
    }
}
