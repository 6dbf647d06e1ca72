//! What the opening tag of a suite or a case says.

use std::{borrow::Cow, sync::Arc};

use quick_xml::{XmlVersion, events::BytesStart};

use crate::results::{TestId, TestName};

/// Some producers give a case's outcome in its `status` or `result`, with no child element.
const SKIPPED_WORDS: [&str; 6] = [
    "notrun", "disabled", "skip", "skipped", "ignored", "pending",
];
const FAILED_WORDS: [&str; 9] = [
    "fail", "failed", "failure", "error", "errored", "broken", "crashed", "timeout", "timedout",
];

#[derive(Default)]
pub struct Suite {
    /// Its own name, or else the nearest one above it. This is the class of a case that names none.
    name: Arc<str>,
    /// As `TestId::suite`.
    path: Arc<str>,
    pub number: u32,
    pub claims_failures: bool,
    /// A failed or flaky case in it accounts for its counters.
    pub is_explained: bool,
    pub own_failure: Option<FailureText>,
}

pub struct OpenCase {
    pub id: TestId,
    pub is_skipped: bool,
    pub failure: Option<FailureText>,
}

#[derive(Default)]
pub struct FailureText {
    pub text: String,
    pub error_type: String,
}

impl Suite {
    pub fn open(tag: &BytesStart, outer: &Self, number: u32) -> Result<Self, String> {
        let [name, file, errors, failures] =
            attributes(tag, ["name", "file", "errors", "failures"])?;
        let is_above_zero = |count: &str| count.trim().parse().is_ok_and(|count: u64| count > 0);
        let mut suite = Self {
            name: Arc::clone(&outer.name),
            path: Arc::clone(&outer.path),
            number,
            claims_failures: is_above_zero(&errors) || is_above_zero(&failures),
            ..Self::default()
        };
        // The name of <testsuites> is the run's.
        if tag.local_name().into_inner() == "testsuite" {
            suite.path = extended(&extended(&outer.path, without_timestamp(&name)), &file);
            if !name.is_empty() {
                suite.name = name.into();
            }
        }
        Ok(suite)
    }

    /// The case under which the suite's own failure is reported.
    pub fn into_abort(self) -> OpenCase {
        let name = TestName {
            class: self.name,
            name: TestName::ABORTED.into(),
        };
        OpenCase {
            id: TestId {
                name,
                suite: self.path,
            },
            is_skipped: false,
            failure: Some(self.own_failure.unwrap_or_default()),
        }
    }
}

impl OpenCase {
    pub fn open(
        tag: &BytesStart,
        suite: &Suite,
        previous: Option<&TestId>,
    ) -> Result<Self, String> {
        let [class, name, file, status, result] =
            attributes(tag, ["classname", "name", "file", "status", "result"])?;
        // Neighbouring cases mostly have the same class and file, and then share one copy of them.
        let class = match previous {
            _ if class.is_empty() => Arc::clone(&suite.name),
            Some(previous) if *previous.name.class == *class => Arc::clone(&previous.name.class),
            _ => class.into(),
        };
        let suite = match (previous, extended(&suite.path, &file)) {
            (Some(previous), path) if previous.suite == path => Arc::clone(&previous.suite),
            (_, path) => path,
        };
        let name = TestName {
            class,
            name: name.into(),
        };
        let says =
            |word: &&str| status.eq_ignore_ascii_case(word) || result.eq_ignore_ascii_case(word);
        Ok(Self {
            id: TestId { name, suite },
            is_skipped: SKIPPED_WORDS.iter().any(says),
            failure: FAILED_WORDS.iter().any(says).then(FailureText::default),
        })
    }
}

/// A suite's path with one more step, unless that adds nothing.
fn extended(path: &Arc<str>, step: &str) -> Arc<str> {
    const SEPARATOR: &str = " > ";
    // Each suite and file holds a copy of the path above it, so a long one must not grow.
    const LONGEST: usize = 4096;
    let step = &step[..step.floor_char_boundary(LONGEST)];
    if step.is_empty() || path.len() > LONGEST || path.rsplit(SEPARATOR).next() == Some(step) {
        Arc::clone(path)
    } else if path.is_empty() {
        step.into()
    } else {
        format!("{path}{SEPARATOR}{step}").into()
    }
}

/// Python's xmlrunner ends a suite's name with the time of the run, as in `TestMath-20250131235959`.
fn without_timestamp(name: &str) -> &str {
    match name.rsplit_once('-') {
        Some((rest, time)) if time.len() == 14 && time.parse::<u64>().is_ok() => rest,
        _ => name,
    }
}

/// The values of these attributes. An absent one is empty.
pub fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], String> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute
            .map_err(|error| format!("an attribute of <{}> is malformed: {error}", tag.name().0))?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
            // Producers write references that XML forbids, such as `&#0;`.
            values[index] = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .unwrap_or(attribute.value);
        }
    }
    Ok(values)
}
