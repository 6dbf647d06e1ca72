//! Turns a report's elements, as they open and close, into cases.

use quick_xml::events::BytesStart;

use super::SuiteCounters;
use super::tags::{FailureText, OpenCase, Suite, attributes};
use crate::results::{Case, Outcome, Report, Signatures, TestResult};

const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Suite,
    Case,
    Failure,
    Other,
}

pub struct Elements<'a> {
    signatures: &'a Signatures,
    counters: SuiteCounters,
    suites_opened: u32,
    open: Vec<Element>,
    /// The innermost open suite. Outside the root it is an empty one.
    suite: Suite,
    outer_suites: Vec<Suite>,
    open_cases: Vec<OpenCase>,
    cases: Vec<Case>,
}

impl<'a> Elements<'a> {
    pub fn new(signatures: &'a Signatures, counters: SuiteCounters) -> Self {
        Self {
            signatures,
            counters,
            suites_opened: 0,
            open: Vec::new(),
            suite: Suite::default(),
            outer_suites: Vec::new(),
            open_cases: Vec::new(),
            cases: Vec::new(),
        }
    }

    pub fn start(&mut self, tag: &BytesStart) -> Result<(), String> {
        if self.open.len() == MAX_DEPTH {
            return Err(format!("it nests deeper than the limit of {MAX_DEPTH}"));
        }
        let parent = self.open.last().copied();
        let element = match (tag.local_name().into_inner(), parent) {
            ("testsuites" | "testsuite", _) if self.open_cases.is_empty() => {
                self.suites_opened += 1;
                let inner = Suite::open(tag, &self.suite, self.suites_opened)?;
                self.outer_suites
                    .push(std::mem::replace(&mut self.suite, inner));
                Element::Suite
            }
            (root, None) => {
                return Err(format!(
                    "its root is <{root}>, not <testsuites> or <testsuite>"
                ));
            }
            ("testcase", _) => {
                let previous = self.cases.last().map(|case| &case.id);
                self.open_cases
                    .push(OpenCase::open(tag, &self.suite, previous)?);
                Element::Case
            }
            ("failure" | "error", Some(Element::Case | Element::Suite)) => {
                let [message, error_type] = attributes(tag, ["message", "type"])?;
                let failure = self.innermost_failure().get_or_insert_default();
                failure.text.extend(["\n", &message, "\n"]);
                failure.error_type.extend([&error_type, " "]);
                Element::Failure
            }
            (name, Some(Element::Case)) => {
                if let Some(case) = self.open_cases.last_mut() {
                    case.is_skipped |= name == "skipped";
                }
                self.suite.is_explained |= name.starts_with("flaky");
                Element::Other
            }
            _ => Element::Other,
        };

        self.open.push(element);
        Ok(())
    }

    pub fn end(&mut self) {
        let finished = match self.open.pop() {
            Some(Element::Case) => self.open_cases.pop(),
            Some(Element::Suite) => self.end_suite(),
            _ => None,
        };
        if let Some(case) = finished {
            self.record(case);
        }
    }

    /// The suite's abort, if it had one.
    fn end_suite(&mut self) -> Option<OpenCase> {
        let suite = std::mem::replace(&mut self.suite, self.outer_suites.pop()?);
        self.suite.is_explained |= suite.is_explained;
        let hides_failures =
            self.counters == SuiteCounters::Trusted && suite.claims_failures && !suite.is_explained;
        (hides_failures || suite.own_failure.is_some()).then(|| suite.into_abort())
    }

    fn record(&mut self, case: OpenCase) {
        let (status, outcome) = if case.failure.is_some() {
            self.suite.is_explained = true;
            ("FAILED", Outcome::Failed)
        } else if case.is_skipped {
            ("SKIPPED", Outcome::Skipped)
        } else {
            ("PASSED", Outcome::Passed)
        };
        let failure = case.failure.map(|FailureText { text, error_type }| {
            let text = text.trim_start_matches('\n');
            Box::new(self.signatures.failure(text, error_type.trim()))
        });
        let result = TestResult {
            status: status.into(),
            outcome,
            parameters: None,
            failure,
        };
        self.cases.push(Case {
            id: case.id,
            result,
            suite_number: self.suite.number,
        });
    }

    /// Only the signatures need all of a failure's body.
    pub fn wants_text(&mut self) -> bool {
        const ENOUGH_FOR_A_SUMMARY: usize = 500;
        let has_signatures = !self.signatures.is_empty();
        self.open_failure()
            .is_some_and(|failure| has_signatures || failure.text.len() < ENOUGH_FOR_A_SUMMARY)
    }

    pub fn text(&mut self, text: &str) {
        if let Some(failure) = self.open_failure() {
            failure.text += text;
        }
    }

    fn open_failure(&mut self) -> Option<&mut FailureText> {
        if self.open.last() != Some(&Element::Failure) {
            return None;
        }
        self.innermost_failure().as_mut()
    }

    /// The open case's failure, or outside a case, the suite's own.
    fn innermost_failure(&mut self) -> &mut Option<FailureText> {
        match self.open_cases.last_mut() {
            Some(case) => &mut case.failure,
            None => &mut self.suite.own_failure,
        }
    }

    pub fn finish(self) -> Result<Report, String> {
        if self.suites_opened == 0 {
            return Err("it is empty, or neither XML nor JSON".to_owned());
        }
        if !self.open.is_empty() {
            return Err("it is cut off before its elements close".to_owned());
        }
        Ok(Report {
            cases: self.cases,
            has_unique_ids: false,
        })
    }
}
