//! A plan as the step's outputs and file lists.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::api::encoded;
use super::lists::ListFormat;
use crate::config::Output;
use crate::files;
use crate::index::PerFilter;
use crate::plan::{Plan, PlanObject, Planner};
use crate::render::console::Console;
use crate::render::outputs::Outputs;
use crate::repo::Snapshot;
use crate::text::problem::Problem;

/// The most that Linux passes to a program in one variable or argument, less room for its name.
const LONGEST_PASSABLE: usize = 130_000;

/// How the inputs ask for file lists.
pub struct Lists {
    pub format: Option<ListFormat>,
    pub directory: Option<PathBuf>,
}

pub fn plan<'a>(
    planner: &mut Planner<'a>,
    snapshot: &'a Snapshot,
    plan: &Plan,
    object: &PlanObject,
    lists: &Lists,
    mut outputs: Outputs,
    console: &Console,
) -> Result<()> {
    let listed = listed_files(
        planner,
        snapshot,
        plan,
        lists.format.is_some() || lists.directory.is_some(),
    )?;
    let listed = listed.as_ref();
    if let (Some(directory), Some(listed)) = (&lists.directory, listed) {
        write_lists(directory, plan, listed)?;
    }
    for (name, output) in plan.config.output_names() {
        let Some(value) = value_of(output, plan, object, listed, lists.format)? else {
            continue;
        };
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
    outputs.commit()
}

/// What the counts and lists hold: the changes, or in a full run the tracked files. None if those cannot be
/// read and no list is asked for.
fn listed_files<'a>(
    planner: &mut Planner<'a>,
    snapshot: &'a Snapshot,
    plan: &Plan,
    wants_lists: bool,
) -> Result<Option<PerFilter<Vec<Vec<u8>>>>> {
    let filters = plan.config.filters.keys();
    if plan.full.is_none() || plan.config.filters.is_empty() {
        return Ok(Some(
            filters
                .map(|id| {
                    plan.matches
                        .files(id)
                        .map(|file| file.path.to_vec())
                        .collect()
                })
                .collect(),
        ));
    }
    let tracked = match snapshot.entries() {
        Err(_) if !wants_lists => return Ok(None),
        entries => planner.track(
            entries.context("a full run lists every tracked file, and those cannot be read")?,
        )?,
    };
    Ok(Some(
        filters
            .map(|id| {
                tracked
                    .matches
                    .files(id)
                    .map(|file| file.path.to_vec())
                    .collect()
            })
            .collect(),
    ))
}

fn write_lists(directory: &Path, plan: &Plan, listed: &PerFilter<Vec<Vec<u8>>>) -> Result<()> {
    for (index, filter) in plan.config.filters.iter_enumerated() {
        let list: Vec<u8> = listed[index]
            .iter()
            .flat_map(|file| file.iter().copied().chain([0]))
            .collect();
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
    listed: Option<&PerFilter<Vec<Vec<u8>>>>,
    format: Option<ListFormat>,
) -> serde_json::Result<Option<Vec<u8>>> {
    use serde_json::to_vec as json;
    match output {
        Output::Filter(index) => json(&plan.variables.filters[index]),
        // With no tree to count, `_count > 0` must still agree with the filter.
        Output::Count(index) => json(&listed.map_or(1, |listed| listed[index].len())),
        Output::Files(index) => {
            return Ok(format
                .zip(listed)
                .map(|(format, listed)| format.write(listed[index].iter().map(Vec::as_slice))));
        }
        Output::Composed(index) => json(&plan.variables.outputs[index]),
        Output::Run(index) => json(&plan.jobs[index].runs()),
        Output::Matrix(index) => json(&object.matrix[&plan.config.jobs[index].name]),
        Output::Changes => json(
            &object
                .filters
                .iter()
                .filter(|&(_, &value)| value)
                .map(|(name, _)| name)
                .collect::<Vec<_>>(),
        ),
        Output::Full => json(&object.full),
        Output::Plan => json(object),
    }
    .map(Some)
}
