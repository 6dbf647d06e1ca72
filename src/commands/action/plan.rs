//! `plan` in the action: event, diff, plan, outputs, summary.

use std::{cell::LazyCell, path::Path};

use anyhow::{Context, Result};

use super::routing::{self, Routing};
use crate::{
    commands::Exit,
    engine::{
        config::{Config, Output},
        plan::{Matches, OwnFiles, Plan, PlanObject, Planner, Situation},
        problem::Problem,
        problem::Severity,
        prose::{Prose, code, prose},
        size::SizeCheck,
    },
    files,
    git::{Diff, or_reason},
    github::{
        api::encoded,
        comparison::{Comparison, NoDiff},
        lists::ListFormat,
        outputs::Outputs,
        workspace::Workspace,
    },
    render::{self, console::Console},
};

/// The most that Linux passes to a program in one variable or argument, less room for its name.
const LONGEST_PASSABLE: usize = 130_000;

pub fn run(workspace: &Workspace, mut outputs: Outputs, console: &Console) -> Result<Exit> {
    let Workspace { inputs, repository, event, .. } = workspace;
    let format = ListFormat::from_input(inputs.list_files.get())?;
    let choices = [("full", false), ("fail", true)];
    let fails_without_diff =
        Problem::choose("`on-no-diff`", inputs.on_no_diff.get().unwrap_or("full"), choices)?;
    let Routing { config, files } = routing::load(workspace, console)?;
    workspace.ignored_inputs().into_iter().for_each(|warning| console.warning(&Problem::new(warning)));

    let compared = compare(workspace, &config, console, !fails_without_diff)?;
    let diff = compared.as_ref().map(|(diff, _)| diff).map_err(String::as_str);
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
    let list_tracked = || Ok(repository.files(head.clone()?)?);
    let planner = Planner::new(&config, &list_tracked);
    let own_files =
        &OwnFiles { config: files, workflows: Vec::from_iter(workspace.environment.workflow_file()) };
    let failures = planner.failed_tests(own_files)?;
    if !failures.is_empty() {
        failures.iter().for_each(|failure| console.problem(Severity::Error, Some("test-failed"), failure));
        return Ok(Exit::Red);
    }
    let changes = diff.map(|diff| &diff.changes[..]);
    let plan = planner.plan(Situation { changes, own_files, github: &event.context })?;

    let listed = listed_files(&planner, &plan, format.is_some() || inputs.files_dir.get().is_some())?;
    if let (Some(directory), Some(listed)) = (inputs.files_dir.get(), listed) {
        write_lists(&workspace.directory.join(directory), listed)?;
    }
    let comparison = compared.as_ref().ok().map(|(_, comparison)| comparison);
    let object = plan
        .to_object(comparison.map(|c| c.base.to_string()), head.as_ref().ok().map(|head| head.to_string()));
    for (name, output) in config.output_names() {
        let Some(value) = value_of(output, &plan, &object, listed, format)? else { continue };
        if value.len() > LONGEST_PASSABLE {
            let message = format!(
                "the output `{name}` is whole, but at {} bytes it is too long for GitHub to pass on",
                value.len()
            );
            let help = "a variable or an argument holds 128 KiB, and a job's outputs 1 MB; for file lists, use `files-dir`";
            console.warning(&Problem::new(message).help(help));
        }
        outputs.set(&name, value);
    }
    outputs.commit()?;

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
            None => workspace.repository.diff_with_working_tree(comparison.base, false),
        };
        Ok((diff?, comparison))
    };
    let compared = match workspace.comparison(config) {
        Err(NoDiff::Expected(reason)) => return Ok(Err(reason)),
        Err(NoDiff::Failed(error)) => or_reason(Err(error))?,
        Ok(comparison) => or_reason(with_diff(comparison))?,
    };
    if let (Err(reason), true) = (&compared, warns) {
        console.warning(&Problem::new(format!("There is no diff, so everything runs: {reason}")));
    }
    Ok(compared)
}

fn describe(Comparison { base, head, description }: &Comparison) -> Prose {
    let head = head.map(|head| format!("{head:.10}")).unwrap_or_default();
    prose![description, ", ", code(format!("{base:.10}..{head}"))]
}

/// What the counts and lists hold: the changes, or in a full run the tracked files. None if those cannot be
/// read and no list is asked for.
fn listed_files<'a>(
    planner: &'a Planner,
    plan: &'a Plan,
    wants_lists: bool,
) -> Result<Option<&'a Matches<'a>>> {
    if plan.full.is_none() || plan.config.filters.is_empty() {
        return Ok(Some(&plan.matches));
    }
    match planner.tracked() {
        Err(_) if !wants_lists => Ok(None),
        tracked => tracked.map(Some).context("a full run lists every tracked file, and those cannot be read"),
    }
}

fn write_lists(directory: &Path, listed: &Matches) -> Result<()> {
    for (index, filter) in listed.config.filters.iter().enumerate() {
        let list: Vec<u8> =
            listed.files(index).flat_map(|file| file.path.iter().copied().chain([0])).collect();
        let name = if filter.name.starts_with('.') {
            encoded(&filter.name).replacen('.', "%2E", 1)
        } else {
            encoded(&filter.name)
        };
        files::write_atomically(&directory.join(name), &list)?;
    }
    Ok(())
}

/// None for an output that this run does not have.
fn value_of(
    output: Output,
    plan: &Plan,
    object: &PlanObject,
    listed: Option<&Matches>,
    format: Option<ListFormat>,
) -> serde_json::Result<Option<Vec<u8>>> {
    use serde_json::to_vec as json;
    match output {
        Output::Filter(index) => json(&plan.values.filters[index]),
        // With no tree to count, `_count > 0` must still agree with the filter.
        Output::Count(index) => json(&listed.map_or(1, |listed| listed.count(index))),
        Output::Files(index) => {
            return Ok(format
                .zip(listed)
                .map(|(format, listed)| format.write(listed.files(index).map(|file| &file.path[..]))));
        }
        Output::Composed(index) => json(&plan.values.outputs[index]),
        Output::Run(index) => json(&object.run[index]),
        Output::Matrix(index) => json(&object.matrix[&plan.config.jobs[index].name]),
        Output::Changes => json(
            &object.filters.iter().filter(|&(_, &value)| value).map(|(name, _)| name).collect::<Vec<_>>(),
        ),
        Output::Full => json(&object.full),
        Output::Plan => json(object),
    }
    .map(Some)
}
