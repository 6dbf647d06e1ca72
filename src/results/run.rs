//! All the reports of one run, with the cases of each test brought together.

use std::{collections::BTreeSet, hash::Hash};

use foldhash::{HashMap, fast::RandomState};
use indexmap::{IndexMap, map::Entry};

use super::{Cause, Outcome, TestId, TestName, TestResult};

/// The cases of one report.
pub struct Report {
    pub cases: Vec<Case>,
    /// In status JSON, a test has one case. In JUnit, it can have several.
    pub has_unique_ids: bool,
}

pub struct Case {
    pub id: TestId,
    pub result: TestResult,
    /// Which of the report's suites holds it, counted as they open. Several may have one name.
    pub suite_number: u32,
}

/// What several cases with one id are.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeats {
    /// Tests that the reports do not tell apart. The worst result stands.
    Lookalikes,
    /// Attempts at one test, which passes if any does.
    Retries,
}

/// Counts of cases. An id that appears twice counts twice, and a suite's own failure is not a case.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub tests: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
}

pub struct Test {
    /// The result that stands for all its cases.
    pub result: TestResult,
    /// Some report holds lookalikes of it.
    is_repeated: bool,
    /// The most failed lookalikes in one report. Across reports, they are mostly one test run twice.
    pub failures_in_one_report: u32,
    /// Failed lookalikes in all reports. A failure with a flaky error is not counted.
    pub failures: u32,
    has_pass: bool,
    last_report: u32,
    failures_in_last_report: u32,
}

impl Test {
    fn new(result: TestResult, report: u32) -> Self {
        let failures = u32::from(result.cause() > Some(Cause::Flakiness));
        Self {
            is_repeated: false,
            failures_in_one_report: failures,
            failures,
            has_pass: result.outcome == Outcome::Passed,
            last_report: report,
            failures_in_last_report: failures,
            result,
        }
    }

    fn add_lookalike(&mut self, other: Self) {
        if other.last_report == self.last_report {
            self.is_repeated = true;
        } else {
            self.last_report = other.last_report;
            self.failures_in_last_report = 0;
        }
        self.failures += other.failures;
        self.failures_in_last_report += other.failures;
        self.failures_in_one_report = self
            .failures_in_last_report
            .max(self.failures_in_one_report);
        self.has_pass |= other.has_pass;
        if other.is_worse_than(self) {
            self.result = other.result;
        }
    }

    fn add_retry(&mut self, other: Self) {
        let passed = |test: &Self| test.result.outcome == Outcome::Passed;
        if !passed(self) && (passed(&other) || other.is_worse_than(self)) {
            *self = other;
        }
    }

    fn is_worse_than(&self, other: &Self) -> bool {
        (self.result.outcome, self.result.cause()) > (other.result.outcome, other.result.cause())
    }

    /// Whether its cases are evidently of several tests: they share a report, or their outcomes differ.
    pub fn has_lookalikes(&self) -> bool {
        self.is_repeated || (self.has_pass && self.result.outcome == Outcome::Failed)
    }

    /// Whether each failure of this test is one that it had `before`.
    pub fn fails_as(&self, before: &Self) -> bool {
        let fails_more = self.failures > before.failures
            && (before.has_pass || self.failures_in_one_report > before.failures_in_one_report);
        before.result.cause() == Some(Cause::Code) && !fails_more
    }
}

type Tests<K> = IndexMap<K, Test, RandomState>;

pub struct Run {
    pub tests: Tests<TestId>,
    pub counts: Counts,
    /// The shards that have a case in them.
    pub shards: BTreeSet<String>,
    pub repeats: Repeats,
    reports: u32,
}

impl Run {
    pub fn new(repeats: Repeats) -> Self {
        Self {
            tests: IndexMap::default(),
            counts: Counts::default(),
            shards: BTreeSet::new(),
            repeats,
            reports: 0,
        }
    }

    pub fn add(&mut self, report: Report, shard: Option<String>) -> Result<(), String> {
        let tests_before = self.counts.tests;
        self.reports += 1;
        self.tests.reserve(report.cases.len());
        for case in report.cases.iter().filter(|case| !case.id.name.is_abort()) {
            self.counts.add(case.result.outcome);
        }

        if report.has_unique_ids {
            for Case { id, result, .. } in report.cases {
                match self.tests.entry(id) {
                    Entry::Vacant(entry) => entry.insert(Test::new(result, self.reports)),
                    Entry::Occupied(entry) => {
                        return Err(format!("the test `{}` appears twice", entry.key().name));
                    }
                };
            }
        } else if self.repeats == Repeats::Retries {
            for (id, test) in settle_retries(report.cases, self.reports) {
                merge(&mut self.tests, id, test, Test::add_retry);
            }
        } else {
            for Case { id, result, .. } in report.cases {
                let test = Test::new(result, self.reports);
                merge(&mut self.tests, id, test, Test::add_lookalike);
            }
        }
        if self.counts.tests > tests_before {
            self.shards.extend(shard);
        }
        Ok(())
    }

    /// The tests that have each of these names, if any do.
    pub fn tests_named<'a>(
        &self,
        names: impl IntoIterator<Item = &'a TestName>,
    ) -> HashMap<&'a TestName, Vec<&TestId>> {
        let mut found: HashMap<_, _> = names.into_iter().map(|name| (name, Vec::new())).collect();
        for id in self.tests.keys() {
            if let Some((&name, _)) = found.get_key_value(&id.name) {
                found.entry(name).or_default().push(id);
            }
        }
        found
    }
}

/// Within a report, a retry stands in the same suite as its first attempt. Another suite of the same name
/// holds other tests, as when two of Jest's files describe the same thing.
fn settle_retries(cases: Vec<Case>, report: u32) -> Tests<TestId> {
    let mut by_suite = Tests::default();
    for case in cases {
        let test = Test::new(case.result, report);
        merge(
            &mut by_suite,
            (case.id, case.suite_number),
            test,
            Test::add_retry,
        );
    }
    let mut tests = Tests::default();
    for ((id, _), test) in by_suite {
        merge(&mut tests, id, test, Test::add_lookalike);
    }
    tests
}

fn merge<K: Hash + Eq>(tests: &mut Tests<K>, key: K, test: Test, add: fn(&mut Test, Test)) {
    match tests.entry(key) {
        Entry::Occupied(entry) => add(entry.into_mut(), test),
        Entry::Vacant(entry) => {
            entry.insert(test);
        }
    }
}

impl Counts {
    fn add(&mut self, outcome: Outcome) {
        self.tests += 1;
        match outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Failed => self.failed += 1,
            Outcome::Skipped => self.skipped += 1,
            Outcome::Unknown => {}
        }
    }
}
