//! `check`.

use std::path::PathBuf;

use anyhow::Result;

use super::local::{ConfigArg, Local};
use crate::check;
use crate::commands::Exit;
use crate::plan::Planner;
use crate::render::console::Console;
use crate::render::{self};
use crate::text::problem::Severity;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ci-router check
  ci-router check --json | jq -r '.findings[].id'

Exit status: 0 no errors (there may be warnings), 1 errors, 2 the config is not valid.")]
pub struct Args {
    #[command(flatten)]
    config: ConfigArg,
    /// Audit these workflow files [default: those in .github/workflows]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    workflow: Vec<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let local = Local::open()?;
    let (config, config_files) = local.config(&args.config)?;
    let workflows = match &args.workflow[..] {
        [] => local.workflows()?,
        paths => paths
            .iter()
            .map(|path| local.read(path))
            .collect::<Result<_>>()?,
    };
    let index = local.repository.index();
    let findings = check::audit(
        &mut Planner::new(&config),
        index.entries()?,
        &config_files,
        &workflows,
    )?;
    render::check::show(console, &findings, config.tests.len())?;
    Ok(Exit::green_if(findings.count(Severity::Error) == 0))
}
