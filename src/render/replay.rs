//! A replay, as bar charts.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Page, console::Console};
use crate::config::Config;
use crate::replay::{Replay, Skipped, job_in};
use crate::text::prose::{Prose, Tone, code, counted, prose};

/// With more lines than this, the chart shows only what runs most, so that it fits a screen.
const MOST_LINES: usize = 30;
const MOST_SKIPS_NAMED: usize = 8;

/// A job or a row, and the commits on which it ran.
type Line<'a> = (&'a str, usize);

pub fn show(console: &Console, replay: &Replay, config: &Config) {
    let unit = if config.jobs.is_empty() {
        "Filter"
    } else {
        "Job"
    };
    let mut page = Page::default();
    page.heading(format!("Replay of {}", counted(replay.commits, "commit")));
    chart(&mut page, replay, config, unit);
    page.paragraph(prose![
        Tone::Good.of(format!(
            "{}% of {} runs saved",
            replay.saved_percent,
            unit.to_lowercase()
        )),
        format!(
            ": {} instead of {}. ",
            replay.job_runs, replay.job_runs_without_routing
        ),
        format!("Everything ran on {}.", counted(replay.full_runs, "commit")),
    ]);
    let forcing = replay
        .forcing_paths
        .iter()
        .map(|(path, &count)| vec![count.to_string().into(), code(path)]);
    page.table(&["Commits", "Path that runs everything"], forcing.collect());
    if let Some(skipped) = &replay.skipped {
        against_old_config(&mut page, skipped);
    }
    console.page(&page);
}

fn chart(page: &mut Page, replay: &Replay, config: &Config, unit: &'static str) {
    let all = replay
        .runs
        .iter()
        .map(|(label, &count)| (label.as_str(), count));
    let (mut rows, mut jobs): (Vec<Line>, Vec<Line>) =
        all.partition(|(label, _)| !config.jobs.is_empty() && label.contains('/'));
    let room_for_rows = MOST_LINES.saturating_sub(jobs.len()) / jobs_with_rows(&rows).max(1);
    let is_cut = replay.runs.len() > MOST_LINES;
    if is_cut {
        rows.sort_by_key(|&(_, count)| Reverse(count));
    }
    if jobs.len() > MOST_LINES {
        jobs.sort_by_key(|&(_, count)| Reverse(count));
        jobs.truncate(MOST_LINES);
    }

    let line = |label: Prose, count: usize| {
        let share = count as f64 / replay.commits.max(1) as f64;
        vec![
            label,
            bar(share),
            format!("{:>3.0}%", share * 100.0).into(),
            count.to_string().into(),
        ]
    };
    let mut lines = Vec::new();
    for (job, count) in jobs {
        lines.push(line(code(job), count));
        let own = rows.iter().filter(|(label, _)| job_in(label) == job);
        for &(row, count) in own.take(if is_cut { room_for_rows } else { MOST_LINES }) {
            lines.push(line(prose!["  ", code(row)], count));
        }
    }
    let hidden = replay.runs.len() - lines.len();
    page.table(&[unit, "Runs on", "", "Commits"], lines);
    if hidden > 0 {
        page.paragraph(Tone::Quiet.of(format!(
            "These run most. With --json you get the other {hidden} too."
        )));
    }
}

fn jobs_with_rows(rows: &[Line]) -> usize {
    rows.iter().map(|(label, _)| job_in(label)).unique().count()
}

fn against_old_config(page: &mut Page, skipped: &[Skipped]) {
    if skipped.is_empty() {
        return page.paragraph(Tone::Good.of("This config skips nothing that the old one ran."));
    }
    let commits = counted(skipped.len(), "commit");
    page.paragraph(Tone::Bad.of(format!(
        "On {commits}, this config skips what the old one ran:"
    )));
    let mut rows = Vec::new();
    for Skipped {
        commit,
        subject,
        jobs,
    } in skipped
    {
        let mut named: Vec<Prose> = jobs.iter().take(MOST_SKIPS_NAMED).map(code).collect();
        if jobs.len() > MOST_SKIPS_NAMED {
            named.push(format!("and {} more", jobs.len() - MOST_SKIPS_NAMED).into());
        }
        rows.push(vec![
            code(&commit[..10]),
            Prose::join(named, ", "),
            subject.into(),
        ]);
    }
    page.table(&["Commit", "Skips", "Subject"], rows);
}

fn bar(share: f64) -> Prose {
    const WIDTH: usize = 30;
    let filled = (share * WIDTH as f64).ceil() as usize;
    prose![
        "█".repeat(filled),
        Tone::Quiet.of("░".repeat(WIDTH.saturating_sub(filled)))
    ]
}
