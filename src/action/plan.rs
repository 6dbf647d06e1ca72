//! `plan` in the action: event, diff, plan, outputs, summary.

use std::cell::LazyCell;

use anyhow::Result;

use super::comparison::{Comparison, NoDiff};
use super::listing::Listing;
use super::lists::ListFormat;
use super::publish::{self, Lists};
use super::routing::{self, Routing};
use super::workspace::Workspace;
use crate::commands::Exit;
use crate::config::Config;
use crate::config::size::SizeCheck;
use crate::gather::with_tracked_files;
use crate::plan::{Changes, Facts, OwnFiles, Planner};
use crate::render::console::Console;
use crate::render::outputs::Outputs;
use crate::render::{self};
use crate::repo::{Diff, or_reason};
use crate::text::problem::{Problem, Severity};
use crate::text::prose::{Prose, code, prose};

pub fn run(workspace: &Workspace, outputs: Outputs, console: &Console) -> Result<Exit> {
    let Workspace {
        inputs,
        repository,
        event,
        ..
    } = workspace;
    let format = ListFormat::from_input(inputs.list_files.get())?;
    let choices = [("full", false), ("fail", true)];
    let fails_without_diff = Problem::choose(
        "`on-no-diff`",
        inputs.on_no_diff.get().unwrap_or("full"),
        choices,
    )?;
    let Routing { config, files } = routing::load(workspace, console)?;
    workspace
        .ignored_inputs()
        .into_iter()
        .for_each(|warning| console.warning(&Problem::new(warning)));

    let compared = compare(workspace, &config, console, !fails_without_diff)?;
    let diff = compared
        .as_ref()
        .map(|(diff, _)| diff)
        .map_err(String::as_str);
    if let (Err(reason), true) = (diff, fails_without_diff) {
        console.error(
            &Problem::new(format!("there is no diff: {reason}"))
                .help("`on-no-diff: fail` makes this a failure"),
        );
        return Ok(Exit::Red);
    }

    let head = LazyCell::new(|| {
        compared
            .as_ref()
            .ok()
            .and_then(|(_, comparison)| comparison.head)
            .map_or_else(|| workspace.head(), Ok)
    });
    let snapshot = match head.clone() {
        Ok(head) => repository.snapshot(head),
        Err(cause) => repository.unavailable_snapshot(cause),
    };
    let mut planner = Planner::new(&config);
    let own_files = &OwnFiles {
        config: files,
        workflows: Vec::from_iter(workspace.environment.workflow_file()),
        ..OwnFiles::default()
    };
    let failures = with_tracked_files(&mut planner, &snapshot, |planner| {
        planner.failed_tests(own_files)
    })?;
    if !failures.is_empty() {
        failures
            .iter()
            .for_each(|failure| console.problem(Severity::Error, Some("test-failed"), failure));
        return Ok(Exit::Red);
    }
    let changes = diff.map_or_else(Changes::Unknown, |diff| Changes::Known(&diff.changes));
    let facts = Facts {
        changes,
        own_files,
        github: &event.context,
    };
    let plan = with_tracked_files(&mut planner, &snapshot, |planner| planner.plan(facts))?;

    let comparison = compared.as_ref().ok().map(|(_, comparison)| comparison);
    let mut object = plan.to_object(&crate::gather::hashes(&mut planner, &snapshot)?);
    object.base = comparison.map(|c| c.base.to_string());
    object.head = head.as_ref().ok().map(|head| head.to_string());
    let directory = inputs
        .files_dir
        .get()
        .map(|directory| workspace.directory.join(directory));
    let lists = &Lists { format, directory };
    let listing = match Listing::new(&plan, &mut planner, &snapshot) {
        Err(_) if !lists.are_wanted() => None,
        listing => Some(listing?),
    };
    publish::Publication {
        plan: &plan,
        object: &object,
        listing,
        lists,
    }
    .write(outputs, console)?;

    let sizes = match event.pull_request() {
        Some(_) => repository.check_sizes(diff, &config.size)?,
        None => SizeCheck::NotApplicable,
    };
    render::plan::show(console, &plan, comparison.map(describe), &sizes);
    Ok(Exit::green_if(sizes.passes()))
}

/// The inner error is the reason why there is no diff.
fn compare(
    workspace: &Workspace,
    config: &Config,
    console: &Console,
    warns: bool,
) -> Result<Result<(Diff, Comparison), String>> {
    let with_diff = |comparison: Comparison| {
        let diff = match comparison.head {
            Some(head) => workspace.repository.diff(Some(comparison.base), head),
            None => workspace
                .repository
                .diff_with_working_tree(comparison.base, crate::repo::Untracked::Excluded),
        };
        Ok((diff?, comparison))
    };
    let compared = match workspace.comparison(config) {
        Err(NoDiff::Expected(reason)) => return Ok(Err(reason)),
        Err(NoDiff::Failed(error)) => or_reason(Err(error))?,
        Ok(comparison) => or_reason(with_diff(comparison))?,
    };
    if let (Err(reason), true) = (&compared, warns) {
        console.warning(&Problem::new(format!(
            "There is no diff, so everything runs: {reason}"
        )));
    }
    Ok(compared)
}

fn describe(
    Comparison {
        base,
        head,
        description,
    }: &Comparison,
) -> Prose {
    let head = head.map(|head| format!("{head:.10}")).unwrap_or_default();
    prose![description, ", ", code(format!("{base:.10}..{head}"))]
}
