//! `results`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Exit, reports};
use crate::files;
use crate::render::console::Console;
use crate::render::outputs::Outputs;
use crate::render::{self};
use crate::results::{Baseline, Evidence, FlakyTests, Run, Signatures, Statuses};
use crate::text::problem::Problem;

#[derive(clap::Parser)]
#[command(after_help = "\
Examples:
  ci-router results --reports 'target/**/TEST-*.xml' --known-failures known-failures.txt
  ci-router results --reports 'shards/**/*.xml' --shards 5 --known-failures known-failures.txt --write-baseline
  ci-router results --reports head.json --base-reports base.json --protected PASSED_NATIVE --csv changes.csv

Exit status: 0 green, 1 red, 2 bad usage or partial data.")]
pub struct Args {
    /// JUnit XML or status JSON files, or a directory of XML files. Quote globs; a leading ! excludes
    #[arg(long, value_name = "GLOB", num_args = 1.., required = true)]
    reports: Vec<String>,
    /// Tests that are expected to fail, one suite#test a line
    #[arg(long, value_name = "FILE")]
    known_failures: Option<PathBuf>,
    /// Regenerate the known failures from these reports, in place or into FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    write_baseline: Option<Option<PathBuf>>,
    /// Reports of the base revision
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    base_reports: Vec<String>,
    /// Reports of the failing tests, run again without the change
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    control_reports: Vec<String>,
    /// Tests that never gate: suite-glob#test lines, or CSV with the header class,method
    #[arg(long, value_name = "FILE", num_args = 1..)]
    flaky: Vec<PathBuf>,
    /// Failures that never gate, one regular expression a line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    flaky_errors: Vec<PathBuf>,
    /// Failures that no baseline excuses, one regular expression a line [default: with a control, a built-in list]
    #[arg(long, value_name = "FILE")]
    infrastructure_errors: Option<PathBuf>,
    /// How many directories directly under the glob's fixed part must hold results
    #[arg(long, value_name = "N")]
    shards: Option<usize>,
    /// Statuses that count as passing, besides PASSED [default: PASSED_*]
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    passing: Vec<String>,
    /// Passing statuses that a test may not lose
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    protected: Vec<String>,
    /// Write the changes to this file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Take cases with the same id for attempts at one test, which passes if any does
    #[arg(long)]
    retries: bool,
    /// Do not take a suite that counts failures but shows none for an aborted one
    #[arg(long)]
    ignore_suite_counters: bool,
    /// The test runner's exit status. If it is not 0, the reports must show a failure
    #[arg(long, value_name = "N")]
    exit_code: Option<i64>,
}

pub fn run(args: &Args, console: &Console, outputs: Option<Outputs>) -> Result<Exit> {
    let baseline_target = args.baseline_target()?;
    let known = args.known_failures(baseline_target)?;
    let (flaky, signatures) = args.flaky_lists(console)?;
    let statuses = &Statuses::new(&args.passing, &args.protected)?;
    let reader = reports::Reader {
        statuses,
        signatures: &signatures,
        retries: args.retries,
        trusts_counters: !args.ignore_suite_counters,
    };
    let (head, base, control) = args.read_runs(&reader)?;
    let evidence = Evidence {
        head: &head,
        known: known.as_ref(),
        base: base.as_ref(),
        control: control.as_ref(),
        flaky: &flaky,
        statuses,
    };
    let verdict = evidence.judge()?;

    if let Some(path) = &args.csv {
        files::write_atomically(path, &render::results::csv(&verdict, base.is_some())?)?;
    }
    let is_green = match baseline_target.zip(known.as_ref()) {
        Some((path, known)) if verdict.a_new_baseline_settles_it() => {
            let regenerated = known.regenerate(&head, &flaky);
            files::write_atomically(path, regenerated.text.as_bytes())?;
            render::results::show_written(console, &regenerated, path);
            true
        }
        unwritten => {
            if unwritten.is_some() {
                console.warning(&Problem::new(
                    "the baseline was not written, as it would not make this run green",
                ));
            }
            render::results::show(console, &verdict, head.counts);
            verdict.is_green()
        }
    };
    console.json(&render::results::Document {
        verdict: &verdict,
        counts: head.counts,
        is_green,
    })?;
    if let Some(mut outputs) = outputs {
        for (name, value) in render::results::counts(&verdict, head.counts, is_green) {
            outputs.set(name, value.to_string());
        }
        outputs.commit()?;
    }
    Ok(Exit::green_if(is_green))
}

impl Args {
    fn baseline_target(&self) -> Result<Option<&Path>, Problem> {
        let Some(target) = &self.write_baseline else {
            return Ok(None);
        };
        let problem = || {
            Problem::new("`--write-baseline` has no file to write")
                .help("name one, or pass `--known-failures`")
        };
        target
            .as_deref()
            .or(self.known_failures.as_deref())
            .map(Some)
            .ok_or_else(problem)
    }

    fn known_failures(&self, target: Option<&Path>) -> Result<Option<Baseline>> {
        let Some(path) = self.known_failures.as_deref().or(target) else {
            return Ok(None);
        };
        match (path.exists(), target) {
            (true, _) => Ok(Some(Baseline::read(&files::read_source(path)?))),
            (false, Some(_)) => Ok(Some(Baseline::new_file(&path.to_string_lossy()))),
            (false, None) => {
                let problem = Problem::new(format!(
                    "the known failures, {}, do not exist",
                    path.display()
                ));
                Err(problem
                    .help("correct the path, or write the file with `--write-baseline`")
                    .into())
            }
        }
    }

    fn flaky_lists(&self, console: &Console) -> Result<(FlakyTests, Signatures)> {
        // A missing text list excuses nothing, so it is safe to go on without it.
        let is_there = |path: &&PathBuf| {
            let is_required = path.exists() || FlakyTests::is_csv(&path.to_string_lossy());
            if !is_required {
                console.warning(&Problem::new(format!(
                    "{} does not exist, and is taken as empty",
                    path.display()
                )));
            }
            is_required
        };
        let (mut flaky, mut signatures) = (FlakyTests::default(), Signatures::default());
        for path in self.flaky.iter().filter(is_there) {
            flaky.add(&files::read_source(path)?)?;
        }
        for path in self.flaky_errors.iter().filter(is_there) {
            signatures.add_flaky(&files::read_source(path)?)?;
        }
        if self.infrastructure_errors.is_some() || !self.control_reports.is_empty() {
            signatures.set_infrastructure(
                self.infrastructure_errors
                    .as_deref()
                    .map(files::read_source)
                    .transpose()?
                    .as_ref(),
            )?;
        }
        Ok((flaky, signatures))
    }

    /// The head, the base and the control.
    fn read_runs(&self, reader: &reports::Reader) -> Result<(Run, Option<Run>, Option<Run>)> {
        let read =
            |globs: &[String], may_be_empty| reader.read(&reports::find(globs, may_be_empty)?);
        let optional = |globs: &[String], may_be_empty| {
            (!globs.is_empty())
                .then(|| read(globs, may_be_empty))
                .transpose()
        };
        let (head, base) = (
            read(&self.reports, false)?,
            optional(&self.base_reports, false)?,
        );
        head.require_cases("--reports")?;
        head.require_shards("--reports", self.shards.unwrap_or(0))?;
        head.require_agreement_with(self.exit_code.unwrap_or(0))?;
        if let Some(base) = &base {
            base.require_cases("--base-reports")?;
            // A saved base may be one merged file.
            base.require_shards(
                "--base-reports",
                self.shards.filter(|_| !base.shards.is_empty()).unwrap_or(0),
            )?;
        }
        // With no failures, there is nothing to run a control for.
        Ok((head, base, optional(&self.control_reports, true)?))
    }
}
