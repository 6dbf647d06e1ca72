//! The findings of `check`.

use serde_json::{Value as Json, json};

use super::Page;
use super::console::Console;
use crate::check::{Finding, Findings};
use crate::text::problem::Severity;
use crate::text::prose::{Prose, Tone, code, counted, prose};

pub fn show(console: &Console, findings: &Findings, tests: usize) -> serde_json::Result<()> {
    let (errors, warnings) = (
        findings.count(Severity::Error),
        findings.count(Severity::Warning),
    );
    if let Console::Json = console {
        return console.json(&as_json(findings, tests));
    }
    // Errors come last, next to the prompt.
    for finding in findings
        .of(Severity::Warning)
        .chain(findings.of(Severity::Error))
    {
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
                .all()
                .iter()
                .map(|finding| prose![code(finding.id), ": ", with_code(&finding.problem.message)]),
        );
    }
    console.page(&page);
    Ok(())
}

/// A message has its names in backticks.
fn with_code(message: &str) -> Prose {
    let pieces = message
        .split('`')
        .zip([Tone::Plain, Tone::Code].iter().cycle());
    Prose::join(pieces.map(|(piece, tone)| tone.of(piece)), "")
}

pub fn as_json(findings: &Findings, tests: usize) -> Json {
    json!({
    "errors": findings.count(Severity::Error),
    "warnings": findings.count(Severity::Warning),
    "tests": tests,
    "findings": Json::from_iter(findings.all().iter().map(to_json)),
    })
}

fn to_json(finding: &Finding) -> Json {
    let problem = &finding.problem;
    let place = problem.place.as_ref();
    json!({
        "id": finding.id,
        "severity": finding.severity.name(),
        "message": problem.message,
        "help": problem.help,
        "file": place.map(|place| &place.source.name),
        "line": place.map(|place| place.line()),
        "column": place.map(|place| place.column()),
    })
}
