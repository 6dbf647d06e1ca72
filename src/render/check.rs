//! The findings of `check`.

use serde_json::{Value as Json, json};

use super::Page;
use super::console::Console;
use crate::check::{Finding, Findings};
use crate::text::problem::Severity;
use crate::text::prose::{Tone, code, counted, prose};

pub fn show(console: &Console, findings: &Findings, tests: usize) -> serde_json::Result<()> {
    let (errors, warnings) = (
        findings.count(Severity::Error),
        findings.count(Severity::Warning),
    );
    if let Console::Json = console {
        let findings: Vec<Json> = findings.0.iter().map(to_json).collect();
        return console
            .json(&json!({ "errors": errors, "warnings": warnings, "tests": tests, "findings": findings }));
    }
    // Errors come last, next to the prompt.
    for finding in findings.0[errors..].iter().chain(&findings.0[..errors]) {
        console.problem(finding.severity, Some(finding.id), &finding.problem);
    }
    let mut page = Page::default();
    let tone = if errors == 0 { Tone::Good } else { Tone::Bad };
    let rest = format!(
        ", {}, {} run",
        counted(warnings, "warning"),
        counted(tests, "test")
    );
    page.heading(prose!["Check: ", tone.of(counted(errors, "error")), rest]);
    // GitHub shows only ten annotations of each level, so the summary lists them too.
    if let Console::Runner { .. } = console {
        page.list(
            findings
                .0
                .iter()
                .map(|finding| prose![code(finding.id), ": ", &finding.problem.message]),
        );
    }
    console.page(&page);
    Ok(())
}

fn to_json(
    Finding {
        id,
        severity,
        problem,
    }: &Finding,
) -> Json {
    let place = problem.place.as_ref();
    json!({
        "id": id,
        "severity": severity.name(),
        "message": problem.message,
        "help": problem.help,
        "file": place.map(|place| &place.source.name),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
    })
}
