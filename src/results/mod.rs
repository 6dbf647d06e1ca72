//! `results`: judges test reports against known failures, the base revision, or a control run.

mod baseline;
mod completeness;
mod flaky;
pub mod junit;
mod signatures;
pub mod status_json;
mod statuses;
mod verdict;

use std::{borrow::Cow, collections::BTreeSet, fmt, sync::Arc};

use foldhash::fast::RandomState;
use indexmap::{IndexMap, map::Entry};
use serde::Serialize;

pub use self::{
    baseline::{Baseline, Regenerated},
    flaky::FlakyTests,
    signatures::Signatures,
    statuses::Statuses,
    verdict::{Evidence, Finding, Kind, Verdict},
};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestId {
    pub suite: Arc<str>,
    pub name: Box<str>,
}

impl TestId {
    /// The name under which a suite's own failure is reported.
    pub const ABORTED: &str = "<suite aborted>";

    pub fn new(suite: &str, name: &str) -> Self {
        Self {
            suite: suite.into(),
            name: name.into(),
        }
    }

    pub fn is_abort(&self) -> bool {
        &*self.name == Self::ABORTED
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.suite, self.name)
    }
}

/// From best to worst, for when one id appears twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Skipped,
    Passed,
    Failed,
    /// A status that is neither of these. Only a flaky test may have one.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct TestResult {
    pub status: Cow<'static, str>,
    pub outcome: Outcome,
    pub parameters: Option<Box<str>>,
    pub failure: Option<Box<Failure>>,
}

/// What is kept of a failure's text, which can run to megabytes.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub summary: String,
    pub is_flaky: bool,
    pub is_infrastructure: bool,
}

impl TestResult {
    fn has_flaky_error(&self) -> bool {
        self.failure
            .as_ref()
            .is_some_and(|failure| failure.is_flaky)
    }

    fn is_firm_failure(&self) -> bool {
        self.outcome == Outcome::Failed && !self.has_flaky_error()
    }
}

/// The cases of one report.
pub struct Report {
    pub cases: Vec<(TestId, TestResult)>,
    /// In status JSON, an id names one test. In JUnit, it can name several.
    pub has_unique_ids: bool,
}

/// Counts of cases. An id that appears twice counts twice, and a suite's own failure is not a case.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    pub tests: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

/// All the reports of one run.
#[derive(Default)]
pub struct Run {
    pub results: IndexMap<TestId, TestResult, RandomState>,
    pub counts: Counts,
    /// The shards that have a case in them.
    pub shards: BTreeSet<String>,
}

impl Run {
    /// The worst result of an id stands. With `retries`, one pass outweighs its failures.
    pub fn add(
        &mut self,
        report: Report,
        shard: Option<String>,
        retries: bool,
    ) -> Result<(), String> {
        let tests_before = self.counts.tests;
        for (id, result) in report.cases {
            if !id.is_abort() {
                self.counts.tests += 1;
                self.counts.passed += usize::from(result.outcome == Outcome::Passed);
                self.counts.failed += usize::from(result.outcome == Outcome::Failed);
                self.counts.skipped += usize::from(result.outcome == Outcome::Skipped);
            }
            let rank = |result: &TestResult| {
                (
                    retries && result.outcome == Outcome::Passed,
                    result.outcome,
                    result.is_firm_failure(),
                )
            };
            match self.results.entry(id) {
                Entry::Vacant(entry) => drop(entry.insert(result)),
                Entry::Occupied(entry) if report.has_unique_ids => {
                    return Err(format!("the test `{}` appears twice", entry.key()));
                }
                Entry::Occupied(mut entry) if rank(&result) > rank(entry.get()) => {
                    drop(entry.insert(result))
                }
                Entry::Occupied(_) => {}
            }
        }
        self.shards
            .extend(shard.filter(|_| self.counts.tests > tests_before));
        Ok(())
    }
}
