//! `init`.

use std::{cmp::Reverse, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use super::local::{ConfigArg, Local};
use crate::commands::Exit;
use crate::config::{Config, DEFAULT_PATH};
use crate::files;
use crate::init::{self, DornyStep};
use crate::pattern::Quantifier;
use crate::render::Page;
use crate::render::console::Console;
use crate::text::problem::{Problem, Source};
use crate::text::prose::{Prose, code, prose};
use crate::workflow::{Step, Workflow};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ci-router init
  ci-router init --workflow .github/workflows/test.yml

An existing file is never overwritten.")]
pub struct Args {
    #[command(flatten)]
    config: ConfigArg,
    /// Convert the dorny/paths-filter steps of this workflow [default: the one with the most jobs]
    #[arg(long, value_name = "FILE")]
    workflow: Option<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let local = Local::open()?;
    let path = local.config_path(&args.config);
    let name = local.name_of(&path);
    if path.symlink_metadata().is_ok() {
        let problem = Problem::new(format!("{name} already exists"));
        return Err(problem
            .help("move it away first, or write another with `--config`")
            .into());
    }
    let mut workflows: Vec<Workflow> = match &args.workflow {
        Some(path) => vec![Workflow::read(&local.read(path)?)?],
        None => local
            .workflows()?
            .iter()
            .filter_map(|source| Workflow::read(source).ok())
            .collect(),
    };
    workflows.retain(|workflow| init::dorny_steps(workflow).next().is_some());
    workflows.sort_by_key(|workflow| Reverse(workflow.jobs().count()));

    let mut page = Page::default();
    let mut starter = match (workflows.first(), &args.workflow) {
        (Some(workflow), _) => {
            let file = workflow.path();
            let steps = init::dorny_steps(workflow).map(|step| read_step(&local, step, console));
            let steps = steps
                .collect::<Result<Vec<_>>>()
                .with_context(|| format!("cannot convert the filters in {file}"))?;
            page.heading(prose!["Wrote ", code(&name), " from ", code(file)]);
            for other in &workflows[1..] {
                let command = format!(
                    "ci-router init --workflow {} --config <another file>",
                    other.path()
                );
                page.paragraph(prose![
                    "Another workflow has filters too. To convert them: ",
                    code(command)
                ]);
            }
            init::from_dorny(workflow, &steps)
        }
        (None, Some(path)) => {
            return Err(
                Problem::new(format!("{} has no dorny/paths-filter step", path.display())).into(),
            );
        }
        (None, None) => {
            page.heading(prose![
                "Wrote ",
                code(&name),
                " from the repository's layout"
            ]);
            init::from_layout(&local.checkout()?.tracked()?)
        }
    };
    if name != DEFAULT_PATH {
        starter.planner_inputs.push(("config", name.clone()));
    }
    let flag = if name == DEFAULT_PATH {
        String::new()
    } else {
        format!(" --config {name}")
    };
    Config::read(&Source::file(&name, starter.config.clone()))
        .context("the generated config is not valid, so it was not written")?;
    files::create(&path, starter.config.as_bytes())?;

    page.paragraph("Put these under the workflow's jobs.");
    page.list(starter.notes.iter().map(Prose::from));
    page.verbatim(starter.workflow_jobs());
    page.paragraph(prose![
        "Then run ",
        code(format!("ci-router check{flag}")),
        ", and ",
        code(format!("ci-router replay{flag}")),
        " to see what it saves."
    ]);
    console.page(&page);
    console
        .json(&json!({ "config": name, "notes": starter.notes, "workflow_jobs": starter.workflow_jobs() }))?;
    Ok(Exit::Green)
}

fn read_step<'w>(local: &Local, step: Step<'w>, console: &Console) -> Result<DornyStep<'w>> {
    let filters = step.input("filters").unwrap_or_default();
    let source = match Config::is_filters_path(&filters) {
        true => local.read(&local.root.join(filters.trim()))?,
        false => Source::input("filters", &filters),
    };
    let (config, warnings) = Config::from_filters(
        &source,
        Quantifier::from_input(step.input("predicate-quantifier").as_deref())?,
    )?;
    for warning in warnings {
        console.warning(
            &warning.help("the config keeps this meaning; see whether it is what you want"),
        );
    }
    Ok(DornyStep { step, config })
}
