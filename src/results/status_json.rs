//! Status JSON: `{"tests": [{"class", "name", "status"}]}`.

use std::{io::Read, sync::LazyLock};

use regex::Regex;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Outcome, Report, Signatures, Statuses, TestId, TestResult};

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
}

pub fn read(
    input: impl Read,
    statuses: &Statuses,
    signatures: &Signatures,
) -> Result<Report, String> {
    let file: File = serde_json::from_reader(input).map_err(|error| match error.is_eof() {
        true => format!("it is cut off: {error}"),
        false => format!("it is not status JSON: {error}"),
    })?;
    if let Some(version) = file.version.filter(|version| *version != VERSION) {
        return Err(format!(
            "it has version {version}, and only version {VERSION} is known"
        ));
    }
    if file.tests.is_empty() {
        return Err("it has no test cases".to_owned());
    }
    let case = |row: Row| {
        let outcome = statuses.outcome(row.status.trim());
        let failure = (outcome == Outcome::Failed).then(|| {
            let text = row
                .failure
                .map(|failure| text_of(*failure))
                .unwrap_or_default();
            Box::new(signatures.failure(&text, &row.failure_type.unwrap_or_default()))
        });
        let parameters: Vec<String> = row
            .parameters
            .or(row.display_name)
            .into_iter()
            .chain(row.test_configuration)
            .map(|part| text_of(*part))
            .collect();
        let parameters = (!parameters.is_empty()).then(|| masked(&parameters.join(" ")));
        (
            TestId::new(&row.class, &row.name),
            TestResult {
                status: row.status.trim().to_owned().into(),
                outcome,
                parameters,
                failure,
            },
        )
    };
    Ok(Report {
        cases: file.tests.into_iter().map(case).collect(),
        has_unique_ids: true,
    })
}

fn text_of(mut value: Json) -> String {
    value.sort_all_objects();
    if let Json::String(text) = value {
        text
    } else {
        value.to_string()
    }
}

/// Hides what differs on every run: local ports and random UUIDs.
fn masked(parameters: &str) -> Box<str> {
    static VOLATILE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(
            r"(?i-u)((?:localhost|127\.0\.0\.1):)\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
        )
        .ok()
    });
    VOLATILE.as_ref().map_or(parameters.into(), |volatile| {
        volatile.replace_all(parameters, "${1}*").into()
    })
}
