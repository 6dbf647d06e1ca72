//! The flags of `results`, which are also inputs of the action.

use std::path::PathBuf;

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
    pub(super) reports: Vec<String>,
    /// Tests that are expected to fail, one class#name a line
    #[arg(long, value_name = "FILE")]
    pub(super) known_failures: Option<PathBuf>,
    /// Regenerate the known failures from these reports, in place or into FILE
    #[arg(long, value_name = "FILE", num_args = 0..=1)]
    pub(super) write_baseline: Option<Option<PathBuf>>,
    /// Reports of the base revision
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    pub(super) base_reports: Vec<String>,
    /// Reports of the failing tests, run again without the change
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    pub(super) control_reports: Vec<String>,
    /// Tests that never gate: class-glob#name lines, or CSV with the header class,method
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub(super) flaky: Vec<PathBuf>,
    /// Failures that never gate, one regular expression a line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub(super) flaky_errors: Vec<PathBuf>,
    /// Failures that no baseline excuses, one regular expression a line [default: with a control, a built-in list]
    #[arg(long, value_name = "FILE")]
    pub(super) infrastructure_errors: Option<PathBuf>,
    /// How many directories directly under the glob's fixed part must hold results
    #[arg(long, value_name = "N")]
    pub(super) shards: Option<usize>,
    /// How many tests must have run [default: half as many as in the base, or 1]
    #[arg(long, value_name = "N")]
    pub(super) min_tests: Option<usize>,
    /// Statuses that count as passing, besides PASSED [default: PASSED_*]
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    pub(super) passing: Vec<String>,
    /// Passing statuses that a test may not lose
    #[arg(long, value_name = "GLOB", num_args = 1..)]
    pub(super) protected: Vec<String>,
    /// Write the changes to this file
    #[arg(long, value_name = "FILE")]
    pub(super) csv: Option<PathBuf>,
    /// Take cases of the same name and suite for attempts at one test, which passes if any does
    #[arg(long)]
    pub(super) retries: bool,
    /// Do not take a suite that counts failures but shows none for an aborted one
    #[arg(long)]
    pub(super) ignore_suite_counters: bool,
    /// The test runner's exit status. If it is not 0, the reports must show a failure
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(super) exit_code: Option<i64>,
}
