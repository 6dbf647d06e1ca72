//! The outcome of the file-size check, as a part of the plan's page.

use super::{MOST_LISTED, Page, console::Console};
use crate::config::SizeSetting;
use crate::config::size::{self, Oversized, SizeCheck};
use crate::text::problem::Severity;
use crate::text::prose::{Prose, Tone, code, counted, prose};

pub fn show(console: &Console, page: &mut Page, check: &SizeCheck, setting: SizeSetting) {
    match check {
        SizeCheck::NotApplicable => {}
        SizeCheck::Skipped(reason) => {
            let warning = format!("The file-size check was skipped: {reason}.");
            console.annotate(Severity::Warning, None, &warning, None);
            page.paragraph(prose![Tone::Bad.of("Warning"), ": ", warning]);
        }
        SizeCheck::Failed(cause) => {
            let message = format!("The sizes of the changed files could not be read: {cause}.");
            let fix = "Run this again once they can be fetched.";
            console.annotate(Severity::Error, None, &message, Some(fix));
            page.paragraph(prose![Tone::Bad.of("Error"), ": ", message, " ", fix]);
        }
        SizeCheck::Made { oversized, .. } if oversized.is_empty() => {}
        SizeCheck::Made { limit, oversized } => {
            show_oversized(console, page, &size::show(*limit), oversized, setting);
        }
    }
}

fn show_oversized(
    console: &Console,
    page: &mut Page,
    limit: &str,
    files: &[Oversized],
    setting: SizeSetting,
) {
    let setting = match setting {
        SizeSetting::InAnInput => prose!["the input ", code("allow-large-files")],
        SizeSetting::InTheConfig => prose![code("size.allow"), " in the config"],
    };
    let fix = prose![
        "Shrink it, move it to Git LFS, or allow it: add its path to ",
        setting,
        "."
    ];
    for file in files.iter().take(MOST_LISTED) {
        let message = format!("{}, over the limit of {limit}", describe(file));
        console.annotate(
            Severity::Error,
            Some(&file.path),
            &message,
            Some(&fix.to_string()),
        );
    }
    let count = counted(files.len(), "file");
    page.heading(Tone::Bad.of(format!("{count} over the limit of {limit}")));
    page.list(files.iter().map(describe));
    page.paragraph(fix);
    if files.iter().any(|file| file.commit.is_some()) {
        page.paragraph("A file in an earlier commit stays in the history after a merge. Squash or rewrite the commits.");
    }
}

fn describe(file: &Oversized) -> Prose {
    let size = prose![code(&file.path), format!(" has {} bytes", file.bytes)];
    match &file.commit {
        Some(commit) => prose![size, " in commit ", code(&commit[..10])],
        None => size,
    }
}
