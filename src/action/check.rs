//! `check` in the action, where the files may all be on the server.

use anyhow::Result;

use super::routing::{self, Routing};
use super::workspace::Workspace;
use crate::check::Inputs;
use crate::commands::{self, Exit};
use crate::gather::Graphs;
use crate::gather::definitions::{self, Which};
use crate::render::console::Console;
use crate::workflow::Definitions;

pub fn run(workspace: &Workspace, console: &Console) -> Result<Exit> {
    let Routing { config, files } = routing::load(workspace, console)?;
    let snapshot = workspace.own_snapshot();
    // The `filters` input plans no jobs, so only its patterns are audited.
    let (config_files, definitions) = match workspace.inputs.filters {
        Some(_) => (Vec::new(), Definitions::default()),
        None => (files, definitions::read(&snapshot, Which::All)?),
    };
    let graphs = Graphs::new(&config, &snapshot);
    let inputs = Inputs {
        config: &config,
        config_files: &config_files,
        files: snapshot.entries()?,
        packages: graphs.of_head()?,
        definitions: &definitions,
        workflows: &[],
    };
    commands::check::run(&inputs, console)
}
