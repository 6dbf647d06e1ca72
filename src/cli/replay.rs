//! `replay`.

use std::path::PathBuf;

use anyhow::Result;
use indicatif::ProgressBar;

use super::local::{ConfigArg, Local};
use crate::commands::Exit;
use crate::config::Config;
use crate::event_name;
use crate::plan::{Changes, Facts, OwnFiles, Planner};
use crate::render::console::Console;
use crate::render::{self};
use crate::replay::Replayer;
use crate::repo;
use crate::text::problem::Problem;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ci-router replay --commits 1000
  git show main:.github/ci-router.yml | ci-router replay --against -")]
pub struct Args {
    #[command(flatten)]
    config: ConfigArg,
    /// How many first-parent commits to route, back from HEAD
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..))]
    commits: u64,
    /// List the commits on which this older config ran something that is now skipped
    #[arg(long, value_name = "OLD.yml")]
    against: Option<PathBuf>,
    /// The event to plan each commit for
    #[arg(long, value_name = "NAME", default_value = event_name::DEFAULT)]
    event: String,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let local = Local::open()?;
    let (config, config_files) = local.config(&args.config)?;
    let old = args
        .against
        .as_ref()
        .map(|path| anyhow::Ok(Config::read(&local.read(path)?)?))
        .transpose()?;
    let (repository, head) = (&local.repository, local.resolve("HEAD")?);
    let snapshot = repository.snapshot(head);
    let planner_of = |config| -> Result<Planner> {
        let mut planner = Planner::new(config);
        if config.jobs.iter().any(|job| job.each.is_some()) {
            planner.track(snapshot.entries()?)?;
        }
        Ok(planner)
    };
    let planner = planner_of(&config)?;
    let old_planner = old.as_ref().map(planner_of).transpose()?;
    let facts = Facts {
        changes: Changes::Known(&[]),
        own_files: &OwnFiles {
            workflows: local.planning_workflows(&config_files[0])?,
            config: config_files,
            ..OwnFiles::default()
        },
        github: &local.context(event_name::known(&args.event)?),
    };

    let mut replayer = Replayer::new(planner, old_planner, facts)?;
    // Drawn only when standard error is a terminal.
    let progress = ProgressBar::new(args.commits);
    let mut next = Some(head);
    while let Some(id) = next.filter(|_| progress.position() < args.commits) {
        let commit = repository.commit(id)?;
        next = commit.parents.first().copied();
        let diff = match repo::or_reason(repository.diff(next, id))? {
            Ok(diff) => diff,
            Err(reason) => {
                let problem = Problem::new(format!("the history ends early: {reason}"))
                    .help("`git fetch --unshallow` brings the rest");
                if progress.position() == 0 {
                    return Err(problem.into());
                }
                progress.suspend(|| console.warning(&problem));
                break;
            }
        };
        replayer.add(
            &id.to_string(),
            &commit.subject,
            Facts {
                changes: Changes::Known(&diff.changes),
                ..facts
            },
        )?;
        progress.inc(1);
    }
    progress.finish_and_clear();

    let replay = replayer.finish();
    render::replay::show(
        console,
        &replay,
        if config.jobs.is_empty() {
            "Filter"
        } else {
            "Job"
        },
    );
    console.json(&replay)?;
    Ok(Exit::Green)
}
