//! What a report says about one test.

use std::{borrow::Cow, fmt, sync::Arc};

/// What lists and people call a test: `class#name`. Tests in different suites may share one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestName {
    pub class: Arc<str>,
    pub name: Box<str>,
}

impl TestName {
    /// The name under which a suite's own failure is reported.
    pub const ABORTED: &str = "<suite aborted>";

    pub fn new(class: &str, name: &str) -> Self {
        Self {
            class: class.into(),
            name: name.into(),
        }
    }

    pub fn is_abort(&self) -> bool {
        &*self.name == Self::ABORTED
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.class, self.name)
    }
}

/// One test of a run. Its report and its shard are no part of this, as tests move between those.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestId {
    pub name: TestName,
    /// The suites around the test and its source file, outermost first: `unit > math > math.test.js`.
    pub suite: Arc<str>,
}

impl TestId {
    /// For a test whose suite is simply its class.
    pub fn in_its_class(name: TestName) -> Self {
        let suite = Arc::clone(&name.class);
        Self { name, suite }
    }

    pub fn suite_says_more_than_class(&self) -> bool {
        !self.suite.is_empty() && self.suite != self.name.class
    }
}

/// From best to worst.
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

impl TestResult {
    /// None unless the test failed.
    pub fn cause(&self) -> Option<Cause> {
        self.failure.as_ref().map(|failure| failure.cause)
    }
}

/// What is kept of a failure's text, which can run to megabytes.
#[derive(Clone, Debug)]
pub struct Failure {
    pub summary: String,
    pub cause: Cause,
}

/// What a failure's text puts it down to, from the easiest to excuse to the hardest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Flakiness,
    Code,
    Infrastructure,
}
