//! The verdict on test reports: for people, as counts, and as CSV.

use indexmap::IndexMap;
use serde::{Serialize, Serializer, ser::SerializeMap};
use serde_json::Value as Json;

use super::Page;
use super::console::Console;
use crate::results::{Counts, Finding, Kind, Regenerated, TestResult, Verdict};
use crate::text::problem::Severity;
use crate::text::prose::{Prose, Tone, code, counted, prose};

/// GitHub shows ten annotations of a level for each step.
const MOST_ANNOTATED: usize = 10;

/// What to do, and what happened.
fn advice(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::NewFailure => (
            "Fix these tests, or list them as known failures or as flaky",
            "newly failing",
        ),
        Kind::LostProtection => (
            "Restore the status that these tests had",
            "lost a protected status",
        ),
        Kind::NowPassing => ("Remove these tests from the known failures", "now passing"),
        Kind::ControlMissing => ("Run a control for these tests", "failed with no control"),
        Kind::ControlSkipped => (
            "Make the control run these tests",
            "failed, and skipped in the control",
        ),
        Kind::ControlMismatch => (
            "Run the control with the same parameters",
            "failed, with a control that differs",
        ),
        Kind::ControlFailed => (
            "Fix these tests or their set-up, or list them as flaky",
            "failed in the control too",
        ),
        Kind::Infrastructure => (
            "Repair the infrastructure and run again",
            "failed with an infrastructure error",
        ),
        Kind::Flaky => ("Flaky, so ignored", "flaky"),
        Kind::Improved => ("Improved", "improved"),
        Kind::Changed => ("Changed, for information", "changed"),
        Kind::Stale => (
            "Known failures that did not run; remove those that are gone",
            "absent",
        ),
        Kind::KnownFailure => ("Failing as expected", "known"),
    }
}

pub fn show(console: &Console, verdict: &Verdict, counts: Counts) {
    let mut page = Page::default();
    let groups = || {
        verdict
            .findings
            .chunk_by(|a, b| a.kind == b.kind)
            .map(|group| (group[0].kind, group))
    };
    let red = groups()
        .filter(|(kind, _)| kind.is_red())
        .map(|(kind, group)| format!("{} {}", group.len(), advice(kind).1));
    page.heading(match verdict.is_green() {
        true => prose!["Results: ", Tone::Good.of("green")],
        false if verdict.nothing_ran => {
            prose!["Results: ", Tone::Bad.of("red"), ", every test was skipped"]
        }
        false => prose![
            "Results: ",
            Tone::Bad.of("red"),
            ", ",
            red.collect::<Vec<_>>().join(", ")
        ],
    });
    if verdict.nothing_ran {
        let advice = "Find out why no test ran: a run that skips them all proves nothing.";
        console.annotate(Severity::Error, None, advice, None);
        page.paragraph(advice);
    }
    for (kind, group) in groups() {
        let title = format!("{} ({})", advice(kind).0, group.len());
        page.paragraph(if kind.is_red() {
            Tone::Bad.of(title)
        } else {
            title.into()
        });
        if kind != Kind::KnownFailure {
            page.list(group.iter().map(describe));
        }
    }
    let Counts {
        tests,
        passed,
        failed,
        skipped,
    } = counts;
    page.paragraph(format!(
        "{}: {passed} passed, {failed} failed, {skipped} skipped.",
        counted(tests, "test")
    ));
    for finding in verdict
        .findings
        .iter()
        .filter(|finding| finding.kind.is_red())
        .take(MOST_ANNOTATED)
    {
        console.annotate(
            Severity::Error,
            None,
            &format!("{}: {}", advice(finding.kind).0, describe(finding)),
            None,
        );
    }
    console.page(&page);
}

pub fn show_written(
    console: &Console,
    Regenerated { added, removed, .. }: &Regenerated,
    path: &std::path::Path,
) {
    let mut page = Page::default();
    page.heading(prose!["Wrote ", code(path.as_os_str().as_encoded_bytes())]);
    page.paragraph(format!(
        "Review and commit it: {} added, {removed} removed.",
        counted(*added, "test")
    ));
    console.page(&page);
}

fn describe(finding: &Finding) -> Prose {
    let statuses = finding.before.map(|before| {
        prose![
            " from ",
            code(&*before.status),
            " to ",
            code(status(finding.after, "MISSING"))
        ]
    });
    let failure = Some(summary(finding.after))
        .filter(|text| !text.is_empty())
        .map(|text| prose![": ", code(text)]);
    prose![
        code(finding.id.to_line()),
        statuses.unwrap_or_default(),
        failure.unwrap_or_default()
    ]
}

fn status<'a>(result: Option<&'a TestResult>, absent: &'a str) -> &'a str {
    result.map_or(absent, |result| &result.status)
}

fn summary(result: Option<&TestResult>) -> &str {
    result
        .and_then(|result| result.failure.as_ref())
        .map_or("", |failure| &failure.summary)
}

/// The action's outputs.
pub fn counts(verdict: &Verdict, counts: Counts, is_green: bool) -> IndexMap<&'static str, Json> {
    let Counts {
        tests,
        passed,
        failed,
        skipped,
    } = counts;
    let of_kind = |(kind, name)| (name, verdict.count(kind));
    let counts = [
        ("tests", tests),
        ("passed", passed),
        ("failed", failed),
        ("skipped", skipped),
    ]
    .into_iter()
    .chain(Kind::ALL.map(of_kind));
    [("green", is_green.into())]
        .into_iter()
        .chain(counts.map(|(name, count)| (name, count.into())))
        .collect()
}

/// What `--json` prints: the counts, then the findings.
pub struct Document<'a> {
    pub verdict: &'a Verdict<'a>,
    pub counts: Counts,
    pub is_green: bool,
}

impl Serialize for Document<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Entry<'a> {
            kind: &'a str,
            red: bool,
            id: String,
            before: Option<&'a str>,
            after: Option<&'a str>,
            failure: &'a str,
        }
        let entries = self.verdict.findings.iter().map(|finding| Entry {
            kind: finding.kind.name(),
            red: finding.kind.is_red(),
            id: finding.id.to_string(),
            before: finding.before.map(|result| &*result.status),
            after: finding.after.map(|result| &*result.status),
            failure: summary(finding.after),
        });
        let mut map = serializer.serialize_map(None)?;
        counts(self.verdict, self.counts, self.is_green)
            .iter()
            .try_for_each(|(name, value)| map.serialize_entry(name, value))?;
        map.serialize_entry("findings", &entries.collect::<Vec<_>>())?;
        map.end()
    }
}

pub fn csv(verdict: &Verdict, has_base: bool) -> csv::Result<Vec<u8>> {
    // A spreadsheet runs a cell that starts like a formula.
    let as_text = |cell: &str| {
        if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) {
            format!("'{cell}")
        } else {
            cell.to_owned()
        }
    };
    let mut bytes = Vec::new();
    let mut writer = csv::Writer::from_writer(&mut bytes);
    writer.write_record([
        "reason",
        "red",
        "class",
        "test",
        "before",
        "after",
        "parameters_before",
        "parameters_after",
        "failure",
    ])?;
    for Finding {
        kind,
        id,
        before,
        after,
        ..
    } in verdict.findings.iter().filter(|finding| finding.is_change)
    {
        let [parameters_before, parameters_after] =
            [before, after].map(|result| result.and_then(|r| r.parameters.as_deref()));
        let cells = [
            kind.name(),
            if kind.is_red() { "true" } else { "false" },
            &id.suite,
            &id.name,
            status(*before, if has_base { "NEW" } else { "" }),
            status(*after, "MISSING"),
            parameters_before.unwrap_or_default(),
            parameters_after.unwrap_or_default(),
            summary(*after),
        ];
        writer.write_record(cells.map(as_text))?;
    }
    writer.flush()?;
    drop(writer);
    Ok(bytes)
}
