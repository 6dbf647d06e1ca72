//! A plan as the step's outputs and file lists.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::api::encoded;
use super::lists::ListFormat;
use crate::config::Output;
use crate::files;
use crate::plan::{Matches, Plan, PlanObject, Planner};
use crate::render::console::Console;
use crate::render::outputs::Outputs;
use crate::text::problem::Problem;

/// The most that Linux passes to a program in one variable or argument, less room for its name.
const LONGEST_PASSABLE: usize = 130_000;

/// How the inputs ask for file lists.
pub struct Lists {
    pub format: Option<ListFormat>,
    pub directory: Option<PathBuf>,
}

pub fn plan<'a>(
    planner: &'a Planner,
    plan: &'a Plan,
    object: &PlanObject,
    lists: &Lists,
    mut outputs: Outputs,
    console: &Console,
) -> Result<()> {
    let listed = listed_files(
        planner,
        plan,
        lists.format.is_some() || lists.directory.is_some(),
    )?;
    if let (Some(directory), Some(listed)) = (&lists.directory, listed) {
        write_lists(directory, listed)?;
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
    planner: &'a Planner,
    plan: &'a Plan,
    wants_lists: bool,
) -> Result<Option<&'a Matches<'a>>> {
    if plan.full.is_none() || plan.config.filters.is_empty() {
        return Ok(Some(&plan.matches));
    }
    match planner.tracked() {
        Err(_) if !wants_lists => Ok(None),
        tracked => tracked
            .map(Some)
            .context("a full run lists every tracked file, and those cannot be read"),
    }
}

fn write_lists(directory: &Path, listed: &Matches) -> Result<()> {
    for (index, filter) in listed.config.filters.iter().enumerate() {
        let list: Vec<u8> = listed
            .files(index)
            .flat_map(|file| file.path.iter().copied().chain([0]))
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
    listed: Option<&Matches>,
    format: Option<ListFormat>,
) -> serde_json::Result<Option<Vec<u8>>> {
    use serde_json::to_vec as json;
    match output {
        Output::Filter(index) => json(&plan.values.filters[index]),
        // With no tree to count, `_count > 0` must still agree with the filter.
        Output::Count(index) => json(&listed.map_or(1, |listed| listed.count(index))),
        Output::Files(index) => {
            return Ok(format.zip(listed).map(|(format, listed)| {
                format.write(listed.files(index).map(|file| &file.path[..]))
            }));
        }
        Output::Composed(index) => json(&plan.values.outputs[index]),
        Output::Run(index) => json(&object.run[index]),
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
