//! A replay, as bar charts.

use super::Page;
use super::console::Console;
use crate::replay::Replay;
use crate::text::prose::{Prose, Tone, code, counted, prose};

/// `unit` is what the config selects: "Job", or "Filter" if it has no jobs.
pub fn show(console: &Console, replay: &Replay, unit: &'static str) {
    let mut page = Page::default();
    page.heading(format!("Replay of {}", counted(replay.commits, "commit")));
    let chart_row = |label: Prose, count: usize| {
        let share = count as f64 / replay.commits.max(1) as f64;
        vec![
            label,
            bar(share),
            format!("{:>3.0}%", share * 100.0).into(),
            count.to_string().into(),
        ]
    };
    let runs = replay.runs.iter().map(|(label, &count)| {
        let is_row = unit == "Job" && label.contains('/');
        chart_row(prose![if is_row { "  " } else { "" }, code(label)], count)
    });
    page.table(&[unit, "Runs on", "", "Commits"], runs.collect());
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
    match replay.skipped.as_deref() {
        None => {}
        Some([]) => {
            page.paragraph(Tone::Good.of("This config skips nothing that the old one ran."))
        }
        Some(skipped) => {
            page.paragraph(Tone::Bad.of(format!(
                "On {}, this config skips what the old one ran:",
                counted(skipped.len(), "commit")
            )));
            let rows = skipped.iter().map(|commit| {
                vec![
                    code(&commit.commit[..10]),
                    Prose::join(commit.jobs.iter().map(code), ", "),
                    commit.subject.as_str().into(),
                ]
            });
            page.table(&["Commit", "Skips", "Subject"], rows.collect());
        }
    }
    console.page(&page);
}

fn bar(share: f64) -> Prose {
    const WIDTH: usize = 30;
    let filled = (share * WIDTH as f64).ceil() as usize;
    prose![
        "█".repeat(filled),
        Tone::Quiet.of("░".repeat(WIDTH.saturating_sub(filled)))
    ]
}
