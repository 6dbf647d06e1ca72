//! `results`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Verdict;
use crate::{
    engine::{
        problem::Problem,
        prose::{code, prose},
        results::{Baseline, Evidence, FlakyTests, Kind, Outcome, Run, Signatures, Statuses},
    },
    files,
    github::outputs::Outputs,
    render::{self, Report, console::Console},
    reports,
};

#[derive(clap::Parser)]
#[command(after_help = "\
Examples:
  ci-router results --reports 'target/**/TEST-*.xml' --known-failures known-failures.txt
  ci-router results --reports 'shards/**/*.xml' --shards 5 --known-failures known-failures.txt --write-baseline
  ci-router results --reports head.json --base-reports base.json --protected PASSED_NATIVE --csv changes.csv

Exit status: 0 green, 1 red, 2 bad usage or partial data.")]
pub struct Args {
    /// JUnit XML or status JSON files. Quote globs; a leading ! excludes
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
    /// Failures that are always red, one regular expression a line [default: with a control, a built-in list]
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

pub fn run(args: &Args, console: &Console, outputs: Option<Outputs>) -> Result<Verdict> {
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
    let head = &args.read_complete(&reader, &args.reports, "--reports")?;
    let base = (!args.base_reports.is_empty())
        .then(|| args.read_complete(&reader, &args.base_reports, "--base-reports"))
        .transpose()?;
    // With no failures there is nothing to run a control for.
    let control = (!args.control_reports.is_empty())
        .then(|| reader.read(&reports::find(&args.control_reports, true)?))
        .transpose()?;
    if let Some(code) = args.exit_code.filter(|&code| code != 0) {
        let shows_a_failure = head.results.values().any(|result| result.outcome == Outcome::Failed);
        ensure!(
            shows_a_failure,
            "the test runner exited with {code}, but no report shows a failure; read its log"
        );
    }

    let control = control.as_ref().map(|(run, _)| run);
    let verdict =
        Evidence { head, known: known.as_ref(), base: base.as_ref(), control, flaky: &flaky, statuses }
            .judge()?;
    let mut is_green = verdict.is_green();
    if let Some(path) = &args.csv {
        files::write_atomically(path, &render::results::csv(&verdict, base.is_some())?)?;
    }
    // A new baseline settles new and fixed failures. Anything else that is red casts doubt on the data.
    let is_settled = |kind: Kind| !kind.is_red() || matches!(kind, Kind::NewFailure | Kind::NowPassing);
    let can_write = !verdict.nothing_ran && verdict.findings.iter().all(|finding| is_settled(finding.kind));
    match baseline_target.zip(known.as_ref()) {
        Some((path, known)) if can_write => {
            files::write_atomically(path, known.regenerate(head, &flaky).as_bytes())?;
            let count = |kinds: &[Kind]| {
                verdict.findings.iter().filter(|finding| kinds.contains(&finding.kind)).count()
            };
            let (added, removed) = (count(&[Kind::NewFailure]), count(&[Kind::NowPassing, Kind::Stale]));
            let mut report = Report::default();
            report.heading(prose!["Wrote ", code(path.as_os_str().as_encoded_bytes())]);
            report.paragraph(format!(
                "Review and commit it: {added} new failures, {removed} entries that passed or did not run."
            ));
            console.report(&report);
            is_green = true;
        }
        Some(_) => {
            console
                .warning(&Problem::new("the baseline was not written, as it would not make this run green"));
            render::results::show(console, &verdict, head.counts);
        }
        None => render::results::show(console, &verdict, head.counts),
    }
    console.json(&render::results::Document { verdict: &verdict, counts: head.counts, is_green })?;
    if let Some(mut outputs) = outputs {
        for (name, value) in render::results::counts(&verdict, head.counts, is_green) {
            outputs.set(name, value.to_string());
        }
        outputs.commit()?;
    }
    Ok(Verdict::green_if(is_green))
}

impl Args {
    fn baseline_target(&self) -> Result<Option<&Path>, Problem> {
        let Some(target) = &self.write_baseline else { return Ok(None) };
        let problem = || {
            Problem::new("`--write-baseline` has no file to write")
                .help("name one, or pass `--known-failures`")
        };
        target.as_deref().or(self.known_failures.as_deref()).map(Some).ok_or_else(problem)
    }

    fn known_failures(&self, target: Option<&Path>) -> Result<Option<Baseline>> {
        let Some(path) = self.known_failures.as_deref().or(target) else { return Ok(None) };
        match (path.exists(), target) {
            (true, _) => Ok(Some(Baseline::read(&files::read_source(path)?))),
            (false, Some(_)) => Ok(Some(Baseline::new_file(&path.to_string_lossy()))),
            (false, None) => {
                let problem = Problem::new(format!("the known failures, {}, do not exist", path.display()));
                Err(problem.help("correct the path, or write the file with `--write-baseline`").into())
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
                self.infrastructure_errors.as_deref().map(files::read_source).transpose()?.as_ref(),
            )?;
        }
        Ok((flaky, signatures))
    }

    /// Reads a run, and refuses one that is not all there.
    fn read_complete(&self, reader: &reports::Reader, globs: &[String], flag: &str) -> Result<Run> {
        let (run, shards) = reader.read(&reports::find(globs, false)?)?;
        if run.counts.tests == 0 {
            let aborted =
                run.results.keys().next().map(|id| format!(", and the suite `{}` aborted", id.suite));
            let problem = Problem::new(format!(
                "the files of `{flag}` hold no test cases{}",
                aborted.unwrap_or_default()
            ));
            return Err(problem.help("read the test runner's log to see why nothing ran").into());
        }
        // A saved base may be one merged file.
        let is_merged_base = flag == "--base-reports" && shards.is_empty();
        match self.shards.filter(|&expected| expected > 0 && expected != shards.len() && !is_merged_base) {
            None => Ok(run),
            Some(expected) => {
                let found: Vec<_> = shards.iter().map(|shard| shard.to_string_lossy()).collect();
                let problem = format!(
                    "`{flag}` has results from {} shards, not {expected}: [{}]",
                    found.len(),
                    found.join(", ")
                );
                let help = "run the missing shards again; each is a directory directly under the fixed part of a quoted glob";
                Err(Problem::new(problem).help(help).into())
            }
        }
    }
}
