//! `check` in the action, where the files may all be on the server.

use anyhow::Result;
use bstr::ByteSlice;

use super::routing::{self, Routing};
use super::workspace::Workspace;
use crate::check;
use crate::commands::Exit;
use crate::files;
use crate::plan::Planner;
use crate::render::console::Console;
use crate::render::{self};
use crate::text::problem::Severity;
use crate::workflow::is_workflow_path;

pub fn run(workspace: &Workspace, console: &Console) -> Result<Exit> {
    let Routing {
        config,
        files: config_files,
    } = routing::load(workspace, console)?;
    let (repository, commit) = (&workspace.repository, workspace.own_commit());
    let snapshot = repository.snapshot(commit);
    let tracked = snapshot.entries()?.iter();
    let paths: Vec<&str> = tracked
        .filter(|file| is_workflow_path(&file.path))
        .filter_map(|file| file.path.to_str().ok())
        .collect();
    let contents = repository
        .read_files(commit, &paths)?
        .into_iter()
        .map(Option::unwrap_or_default);
    let workflows: Vec<_> = paths
        .iter()
        .zip(contents)
        .map(|(path, bytes)| files::source_from(path, &bytes[..]))
        .collect::<Result<_>>()?;

    let findings = check::audit(
        &mut Planner::new(&config),
        snapshot.entries()?,
        if workspace.inputs.filters.is_some() {
            &[]
        } else {
            &config_files
        },
        &workflows,
    )?;
    render::check::show(console, &findings, config.tests.len())?;
    Ok(Exit::green_if(findings.count(Severity::Error) == 0))
}
