//! `check`.

use std::path::PathBuf;

use anyhow::Result;

use super::local::{ConfigArg, Local};
use crate::check::Inputs;
use crate::commands::{self, Exit};
use crate::gather;
use crate::gather::Graphs;
use crate::render::console::Console;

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
    let mut named = Vec::new();
    for path in &args.workflow {
        named.push((local.name_of(path), Ok(local.read(path)?)));
    }
    let workflows: Vec<String> = named.iter().map(|(name, _)| name.clone()).collect();
    let index = local.repository.index();
    let graphs = Graphs::new(&config, &index);
    let inputs = Inputs {
        config: &config,
        config_files: &config_files,
        files: index.entries()?,
        packages: graphs.of_head()?,
        definitions: &gather::definitions::read_from_disk(&local.root, named),
        workflows: &workflows,
    };
    commands::check::run(&inputs, console)
}
