//! The lists that `results` is given: known failures, flaky tests and errors.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::Args;
use crate::files;
use crate::render::console::Console;
use crate::results::{Baseline, FlakyTests, Signatures};
use crate::text::problem::{Problem, Source};

/// Where `--write-baseline` writes.
pub fn baseline_target(args: &Args) -> Result<Option<&Path>, Problem> {
    match (&args.write_baseline, &args.known_failures) {
        (None, _) => Ok(None),
        (Some(Some(path)), _) | (Some(None), Some(path)) => Ok(Some(path)),
        (Some(None), None) => {
            let problem = Problem::new("`--write-baseline` has no file to write");
            Err(problem.help("name one, or pass `--known-failures`"))
        }
    }
}

pub fn known_failures(args: &Args, target: Option<&Path>) -> Result<Option<Baseline>> {
    let Some(path) = args.known_failures.as_deref().or(target) else {
        return Ok(None);
    };
    if path.exists() {
        return Ok(Some(Baseline::read(files::read_source(path)?)));
    }
    if target.is_some() {
        return Ok(Some(Baseline::new_file(&path.to_string_lossy())));
    }
    let message = format!("the known failures, {}, do not exist", path.display());
    let help = "correct the path, or write the file with `--write-baseline`";
    Err(Problem::new(message).help(help).into())
}

pub fn flaky_tests(args: &Args, console: &Console) -> Result<FlakyTests> {
    Ok(FlakyTests::read(&read_excuses(&args.flaky, console)?)?)
}

pub fn signatures(args: &Args, console: &Console) -> Result<Signatures> {
    let flaky = read_excuses(&args.flaky_errors, console)?;
    let infrastructure = match &args.infrastructure_errors {
        Some(path) => vec![files::read_source(path)?],
        None if args.control_reports.is_empty() => Vec::new(),
        None => vec![Signatures::usual_infrastructure_errors()],
    };
    Ok(Signatures::read(&flaky, &infrastructure)?)
}

/// A missing text list excuses nothing, so it is safe to go on without it.
fn read_excuses(paths: &[PathBuf], console: &Console) -> Result<Vec<Arc<Source>>> {
    let mut lists = Vec::new();
    for path in paths {
        if path.exists() || FlakyTests::is_csv(&path.to_string_lossy()) {
            lists.push(files::read_source(path)?);
        } else {
            let message = format!("{} does not exist, and is taken as empty", path.display());
            console.warning(&Problem::new(message));
        }
    }
    Ok(lists)
}
