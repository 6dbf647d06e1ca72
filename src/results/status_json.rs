//! Status JSON: `{"tests": [{"class", "name", "status"}]}`.

use std::{io::Read, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Case, Outcome, Report, Signatures, Statuses, TestId, TestName, TestResult};

const VERSION: u64 = 2;

#[derive(Deserialize)]
struct File {
    version: Option<Json>,
    tests: Vec<Row>,
}

#[derive(Deserialize)]
struct Row {
    class: String,
    name: String,
    status: String,
    parameters: Option<Box<Json>>,
    display_name: Option<Box<Json>>,
    test_configuration: Option<Box<Json>>,
    failure: Option<Box<Json>>,
    failure_type: Option<String>,
    /// The producer doubts this row's status.
    coverage_error: Option<Box<Json>>,
}

pub fn read(
    input: impl Read,
    statuses: &Statuses,
    signatures: &Signatures,
) -> Result<Report, String> {
    let file: File = serde_json::from_reader(input).map_err(|error| {
        if error.is_eof() {
            format!("it is cut off: {error}")
        } else {
            format!("it is not status JSON: {error}")
        }
    })?;
    if let Some(version) = file.version.filter(|version| *version != VERSION) {
        return Err(format!(
            "it has version {version}, and only version {VERSION} is known"
        ));
    }
    if file.tests.is_empty() {
        return Err("it has no test cases".to_owned());
    }
    let rows = file.tests.into_iter();
    Ok(Report {
        cases: rows
            .map(|row| row.into_case(statuses, signatures))
            .collect(),
        has_unique_ids: true,
    })
}

impl Row {
    fn into_case(self, statuses: &Statuses, signatures: &Signatures) -> Case {
        let is_doubted = self
            .coverage_error
            .is_some_and(|error| *error != "" && *error != false);
        let (status, outcome) = if is_doubted {
            ("COVERAGE_ERROR", Outcome::Unknown)
        } else {
            (self.status.trim(), statuses.outcome(self.status.trim()))
        };
        let failure = (outcome == Outcome::Failed).then(|| {
            let text = self.failure.map(|failure| text_of(*failure));
            let error_type = self.failure_type.unwrap_or_default();
            Box::new(signatures.failure(&text.unwrap_or_default(), &error_type))
        });
        let parts = [
            self.parameters.or(self.display_name),
            self.test_configuration,
        ];
        let parts: Vec<String> = parts
            .into_iter()
            .flatten()
            .map(|part| text_of(*part))
            .collect();
        let result = TestResult {
            status: status.to_owned().into(),
            outcome,
            parameters: (!parts.is_empty()).then(|| masked(&parts.join(" "))),
            failure,
        };
        let name = TestName::new(&self.class, &self.name);
        Case {
            id: TestId::in_its_class(name),
            result,
            suite_number: 0,
        }
    }
}

fn text_of(mut value: Json) -> String {
    value.sort_all_objects();
    match value {
        Json::String(text) => text,
        other => other.to_string(),
    }
}

/// Hides what differs on every run: local ports and random UUIDs.
fn masked(parameters: &str) -> Box<str> {
    static VOLATILE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i-u)((?:localhost|127\.0\.0\.1):)\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        )
        .expect("it is a valid expression")
    });
    VOLATILE.replace_all(parameters, "${1}*").into()
}
