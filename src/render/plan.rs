//! A plan: what runs, and why.

use indexmap::IndexMap;

use super::Page;
use super::console::Console;
use crate::change::Change;
use crate::config::size::{self, SizeCheck};
use crate::plan::Plan;
use crate::text::problem::Severity;
use crate::text::prose::{Prose, Tone, code, counted, prose};

/// `compared` says what the changes are the difference of.
pub fn show(console: &Console, plan: &Plan, compared: Option<Prose>, sizes: &SizeCheck) {
    let mut page = Page::default();
    page.heading(headline(plan));
    if let Some(compared) = compared {
        page.paragraph(prose![
            counted(plan.matches.changes.len(), "changed file"),
            ": ",
            compared,
            "."
        ]);
    }
    if let Some(full) = &plan.full {
        page.paragraph(prose![
            Tone::Bad.of("Full run"),
            ", because ",
            full.explain(),
            "."
        ]);
    }
    page.table(
        &["Job", "Plan", "Why"],
        (0..plan.jobs.len())
            .flat_map(|index| job_rows(plan, index))
            .collect(),
    );
    page.table(&["Filter", "Value", "Changed files"], filter_rows(plan));
    let outputs = plan.config.outputs.iter().zip(&plan.values.outputs);
    let output_rows = outputs.map(|(output, &value)| {
        vec![
            code(&output.name),
            truth(value),
            code(output.condition.text()),
        ]
    });
    page.table(&["Output", "Value", "Condition"], output_rows.collect());
    if !plan.jobs.is_empty() && plan.matches.unclaimed().next().is_some() {
        page.heading("Unclaimed paths");
        page.paragraph(prose![
            "No filter or route matches these. Give them a route, with ",
            code("run: []"),
            " if they need no job."
        ]);
        page.list(plan.matches.unclaimed().map(|change| code(&change.path)));
    }
    size_section(console, &mut page, sizes, plan.config.is_filters_input);
    console.page(&page);
}

fn headline(plan: &Plan) -> String {
    let running = plan.jobs.iter().filter(|job| job.runs()).count();
    let matching = plan.values.filters.iter().filter(|&&value| value).count();
    match plan.jobs.len() {
        0 => format!(
            "Plan: {matching} of {} true",
            counted(plan.values.filters.len(), "filter")
        ),
        jobs => format!("Plan: run {running} of {}", counted(jobs, "job")),
    }
}

fn job_rows(plan: &Plan, index: usize) -> Vec<Vec<Prose>> {
    let (job, planned) = (&plan.config.jobs[index], &plan.jobs[index]);
    let skip = |label: &str| {
        vec![
            code(label),
            Tone::Quiet.of("skip"),
            plan.explain_skip(index),
        ]
    };
    if !planned.runs() {
        return vec![skip(&job.name)];
    }
    // Rows that share an id are shown once, with the number of jobs that they make.
    let mut labels = IndexMap::new();
    for row in &planned.rows {
        let (count, cause) = labels.entry(row.label(job)).or_insert((0, None));
        *count += usize::from(row.cause.is_some()) * job.shards.unwrap_or(1);
        *cause = cause.or(row.cause.as_ref());
    }
    let row = |(label, (count, cause)): (String, (usize, Option<_>))| match cause {
        None => skip(&label),
        Some(cause) => {
            let times = if count > 1 {
                format!(" ×{count}")
            } else {
                String::new()
            };
            let optional = if job.required { "" } else { " (optional)" };
            vec![
                code(label),
                prose![Tone::Good.of("run"), times, optional],
                plan.explain(cause),
            ]
        }
    };
    labels.into_iter().map(row).collect()
}

fn filter_rows(plan: &Plan) -> Vec<Vec<Prose>> {
    const MOST_SHOWN: usize = 3;
    let row = |(index, &value): (usize, &bool)| {
        let count = plan.matches.count(index);
        let shown = plan
            .matches
            .files(index)
            .take(count.min(MOST_SHOWN))
            .map(|change| code(&change.path));
        let more = (count > MOST_SHOWN).then(|| prose![format!("and {} more", count - MOST_SHOWN)]);
        vec![
            code(&plan.config.filters[index].name),
            truth(value),
            Prose::join(shown.chain(more), ", "),
        ]
    };
    plan.values.filters.iter().enumerate().map(row).collect()
}

fn truth(value: bool) -> Prose {
    if value {
        Tone::Good.of("true")
    } else {
        Tone::Quiet.of("false")
    }
}

fn size_section(console: &Console, page: &mut Page, sizes: &SizeCheck, is_filters_input: bool) {
    match sizes {
        SizeCheck::Skipped(reason) => {
            let warning = format!("The file-size check was skipped: {reason}.");
            console.annotate(Severity::Warning, None, &warning, None);
            page.paragraph(prose![Tone::Bad.of("Warning"), ": ", warning]);
        }
        SizeCheck::Made { limit, oversized } if !oversized.is_empty() => {
            let limit = size::show(*limit);
            let setting = if is_filters_input {
                prose!["the input ", code("allow-large-files")]
            } else {
                prose![code("size.allow"), " in the config"]
            };
            let fix = prose![
                "Shrink it, move it to Git LFS, or allow it: add its path to ",
                setting,
                "."
            ];
            let describe = |&(change, size): &(&Change, u64)| {
                prose![code(&change.path), format!(" has {size} bytes")]
            };
            for file in oversized.iter().take(super::MOST_LISTED) {
                let message = format!("{}, over the limit of {limit}", describe(file));
                console.annotate(
                    Severity::Error,
                    Some(&file.0.path),
                    &message,
                    Some(&fix.to_string()),
                );
            }
            page.heading(Tone::Bad.of(format!(
                "{} over the limit of {limit}",
                counted(oversized.len(), "file")
            )));
            page.list(oversized.iter().map(describe));
            page.paragraph(fix);
        }
        _ => {}
    }
}
