//! `plan` on the command line.

use std::path::PathBuf;

use anyhow::Result;

use super::local::{ConfigArg, Local};
use super::path_list;
use crate::commands::Exit;
use crate::config::size::SizeCheck;
use crate::event_name;
use crate::gather::with_tracked_files;
use crate::plan::{Changes, Facts, OwnFiles, Planner};
use crate::render::console::Console;
use crate::render::{self};
use crate::repo::{self, Diff, Oid, or_reason};
use crate::text::prose::{Prose, code, prose};
use crate::workflow::is_workflow_path;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ci-router plan                              Your working tree, as a pull request
  ci-router plan --base HEAD~1 --head HEAD    The last commit
  ci-router plan --event schedule             A nightly run
  echo docs/a.md | ci-router plan --paths-from -

Exit status: 0 fine, 1 a file is over the size limit, 2 bad usage or input.")]
pub struct Args {
    #[command(flatten)]
    config: ConfigArg,
    /// Compare with the merge base with this revision; for a push, with the revision itself [default: the default branch]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Plan for this commit [default: the working tree, untracked files included]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// The event to plan for
    #[arg(long, value_name = "NAME", default_value = event_name::DEFAULT)]
    event: String,
    /// Take the changed paths from this file, one a line or NUL-separated; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["base", "head"])]
    paths_from: Option<PathBuf>,
}

/// A diff, where it starts, and what it is in words.
struct Compared {
    diff: Diff,
    base: Oid,
    description: Prose,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let local = Local::open()?;
    let (config, config_files) = local.config(&args.config)?;
    let event = event_name::known(&args.event)?;
    let head = args
        .head
        .as_deref()
        .map(|head| local.resolve(head))
        .transpose()?;
    let listed = args
        .paths_from
        .as_deref()
        .map(path_list::read)
        .transpose()?;
    let compared = match listed {
        Some(_) => Err("the paths were listed".to_owned()),
        None => compare(&local, args, event, head)?,
    };
    let diff = compared
        .as_ref()
        .map(|compared| &compared.diff)
        .map_err(String::as_str);
    let changes = listed
        .as_deref()
        .map_or(diff.map(|diff| &diff.changes[..]), Ok);

    let snapshot = match head {
        Some(head) => local.repository.snapshot(head),
        None => local.repository.working_tree(repo::Untracked::Included),
    };
    let touches_a_workflow = changes
        .unwrap_or_default()
        .iter()
        .any(|change| is_workflow_path(&change.path));
    let workflows = if touches_a_workflow {
        local.planning_workflows(&config_files[0])?
    } else {
        Vec::new()
    };
    let own_files = &OwnFiles {
        config: config_files,
        workflows,
        ..OwnFiles::default()
    };
    let github = &local.context(event);
    let facts = Facts {
        changes: changes.map_or_else(Changes::Unknown, Changes::Known),
        own_files,
        github,
    };
    let plan = with_tracked_files(&mut Planner::new(&config), &snapshot, |planner| {
        planner.plan(facts)
    })?;
    let sizes = match listed.is_none() && event_name::is_pull_request(event) {
        true => local.repository.check_sizes(diff, &config.size)?,
        false => SizeCheck::NotApplicable,
    };

    let description = compared
        .as_ref()
        .ok()
        .map(|compared| compared.description.clone());
    render::plan::show(
        console,
        &plan,
        description.or(listed.as_ref().map(|_| "as listed".into())),
        &sizes,
    );
    let base = compared
        .as_ref()
        .ok()
        .map(|compared| compared.base.to_string());
    console.json(&crate::plan::PlanObject {
        base,
        head: head.map(|head| head.to_string()),
        ..plan.to_object(&crate::gather::hashes(
            &mut Planner::new(&config),
            &snapshot,
        )?)
    })?;
    Ok(Exit::green_if(sizes.passes()))
}

/// The inner error is the reason why there is no diff.
fn compare(
    local: &Local,
    args: &Args,
    event: &str,
    head: Option<Oid>,
) -> Result<Result<Compared, String>> {
    let (repository, checkout) = (&local.repository, local.checkout()?);
    if args.base.is_none()
        && !event_name::is_pull_request(event)
        && !["push", "merge_group"].contains(&event)
    {
        return Ok(Err(format!(
            "a {event} run has nothing to be compared with"
        )));
    }
    let Some(name) = args.base.clone().or_else(|| checkout.default_branch()) else {
        return Ok(Err(
            "no default branch was found; name the base with --base".to_owned(),
        ));
    };
    let (target, tip) = (
        local.resolve(&name)?,
        head.map_or_else(|| local.resolve("HEAD"), Ok)?,
    );
    let is_direct = event == "push" && args.base.is_some();
    let compare = || -> repo::Result<Compared> {
        let base = if is_direct {
            target
        } else {
            repository.merge_base(target, tip)?
        };
        let (diff, subject) = match head {
            Some(head) => (
                repository.diff(Some(base), head)?,
                code(args.head.as_deref().unwrap_or_default()),
            ),
            None => (
                repository.diff_with_working_tree(base, repo::Untracked::Included)?,
                "the working tree".into(),
            ),
        };
        let against = if base == target {
            " against "
        } else {
            " against its merge base with "
        };
        Ok(Compared {
            diff,
            base,
            description: prose![subject, against, code(&name), format!(", as a {event}")],
        })
    };
    Ok(or_reason(compare())?)
}
