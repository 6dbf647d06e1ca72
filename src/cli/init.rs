//! `init`.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::local::{ConfigArg, Local};
use crate::check::{self, Findings, Inputs, Subject};
use crate::commands::Exit;
use crate::config::{Config, DEFAULT_PATH};
use crate::files;
use crate::gather::{self, definitions};
use crate::init::{self, FileChange, Notes, Project, SetUp};
use crate::packages::Kind;

use crate::render::console::{Console, print_exactly};
use crate::render::{self, Page};
use crate::text::problem::{Problem, Severity, Source};
use crate::text::prose::{Prose, code, prose};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ci-router init                  Print the set-up as a patch
  ci-router init --apply          Write it
  ci-router init --apply --workflow .github/workflows/test.yml

An existing config is never overwritten.
Exit status: 0 fine, 1 `check` finds errors in the result, 2 nothing was written.")]
pub struct Args {
    #[command(flatten)]
    config: ConfigArg,
    /// Write the config and edit the workflows, instead of printing a patch
    #[arg(long)]
    apply: bool,
    /// Set up only these workflows [default: those with path filters, or else the main one]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    workflow: Vec<PathBuf>,
}

pub fn run(args: &Args, console: &Console) -> Result<Exit> {
    let local = Local::open()?;
    let config_name = new_config_name(&local, &args.config)?;
    let set_up = set_up(&local, args, &config_name)?;
    let changes = changes(&local, &config_name, &set_up)?;
    let patch = changes
        .iter()
        .map(FileChange::patch)
        .collect::<Result<String>>()?;

    let source = Source::file(&config_name, set_up.config.clone());
    let config = Config::read(&source)
        .context("the generated config is not valid, so nothing was written")?;
    let findings = audit(&local, &config, &config_name, &set_up)?;

    let console = match console {
        Console::Terminal if !args.apply => {
            print_exactly(&patch);
            &Console::Aside
        }
        other => other,
    };
    if args.apply {
        write_all_or_none(&local, &changes)?;
    }
    if let Console::Json = console {
        console.json(&json!({
            "config": config_name,
            "applied": args.apply,
            "workflows": Json::from_iter(set_up.workflows.iter().map(|(notes, _)| notes.path.as_str())),
            "patch": patch,
            "notes": all_notes(&set_up),
            "check": render::check::as_json(&findings, config.tests.len()),
        }))?;
    } else {
        console.page(&report(&set_up, &config_name, args.apply));
        render::check::show(console, &findings, config.tests.len())?;
    }
    Ok(Exit::green_if(findings.count(Severity::Error) == 0))
}

/// Checks the repository as it will be.
fn audit(local: &Local, config: &Config, config_name: &str, set_up: &SetUp) -> Result<Findings> {
    let edited = set_up
        .workflows
        .iter()
        .map(|(Notes { path, .. }, text)| (path.clone(), Ok(Source::file(path, text.clone()))));
    let index = local.repository.index();
    let inputs = Inputs {
        config,
        config_files: &[config_name.to_owned()],
        files: index.entries()?,
        definitions: &definitions::read_from_disk(&local.root, edited),
        workflows: &[],
    };
    Ok(check::audit(&Subject::new(&inputs)?))
}

fn new_config_name(local: &Local, arg: &ConfigArg) -> Result<String, Problem> {
    let path = local.config_path(arg);
    let other_spelling = arg.config.is_none().then(|| path.with_extension("yaml"));
    let mut spellings = [path.clone()].into_iter().chain(other_spelling);
    match spellings.find(|path| path.symlink_metadata().is_ok()) {
        Some(existing) => Err(
            Problem::new(format!("{} already exists", local.name_of(&existing)))
                .help("move it away first, or write another with `--config`"),
        ),
        None => Ok(local.name_of(&path)),
    }
}

fn set_up(local: &Local, args: &Args, config_name: &str) -> Result<SetUp> {
    local.checkout()?;
    let mut named = indexmap::IndexMap::new();
    for path in &args.workflow {
        named.insert(local.name_of(path), Ok(local.read(path)?));
    }
    let definitions = definitions::read_from_disk(&local.root, named.clone());
    let index = local.repository.index();
    let tracked: Vec<&[u8]> = index
        .entries()?
        .iter()
        .map(|entry| entry.path.as_slice())
        .collect();
    let project = Project {
        definitions: &definitions,
        tracked: &tracked,
        read_file: &|path| {
            local
                .read(&local.root.join(path))
                .map_err(|_| Problem::new(format!("{path} cannot be read")))
        },
        config: Some(config_name).filter(|&name| name != DEFAULT_PATH),
    };
    if let Some(set_up) = init::from_workflows(&project, &Vec::from_iter(named.into_keys()))? {
        return Ok(set_up);
    }
    let workspaces = gather::packages::workspaces(&index, &Kind::ALL)?;
    let github = super::stand_in::ContextArgs::default().context(local, "")?;
    let default_branch = github["event"]["repository"]["default_branch"]
        .as_str()
        .filter(|name| !name.is_empty());
    Ok(init::from_workspaces(
        &project,
        &workspaces,
        default_branch.unwrap_or("main"),
    )?)
}

/// The config comes first, as the file that is least likely to be writable.
fn changes(local: &Local, config_name: &str, set_up: &SetUp) -> Result<Vec<FileChange>> {
    let mut changes = vec![FileChange {
        path: config_name.to_owned(),
        before: None,
        after: set_up.config.clone(),
    }];
    for (Notes { path, .. }, text) in &set_up.workflows {
        let on_disk = local.root.join(path);
        let before = on_disk
            .exists()
            .then(|| fs::read_to_string(on_disk))
            .transpose();
        let before = before.map_err(|error| {
            Problem::new(format!("cannot edit {path}: {error}")).help("save it as UTF-8")
        })?;
        let has_mark = before
            .as_ref()
            .is_some_and(|before| before.starts_with(BYTE_ORDER_MARK));
        changes.push(FileChange {
            path: path.clone(),
            after: format!("{}{text}", if has_mark { BYTE_ORDER_MARK } else { "" }),
            before,
        });
    }
    Ok(changes)
}

fn write_all_or_none(local: &Local, changes: &[FileChange]) -> Result<()> {
    for (written, change) in changes.iter().enumerate() {
        let path = local.root.join(&change.path);
        let outcome = match change.before {
            None => files::create(&path, change.after.as_bytes()),
            Some(_) => files::write_atomically(&path, change.after.as_bytes()),
        };
        if let Err(error) = outcome {
            for change in &changes[..written] {
                undo(local, change).with_context(|| {
                    format!("{error:#}, and {} could not be put back", change.path)
                })?;
            }
            return Err(error.context("nothing was written"));
        }
    }
    Ok(())
}

fn undo(local: &Local, change: &FileChange) -> Result<()> {
    let path = local.root.join(&change.path);
    match &change.before {
        None => Ok(fs::remove_file(path)?),
        Some(before) => files::write_atomically(&path, before.as_bytes()),
    }
}

fn report(set_up: &SetUp, config_name: &str, is_applied: bool) -> Page {
    let mut page = Page::default();
    match is_applied {
        true => page.heading(prose!["Wrote ", code(config_name)]),
        false => page.heading(prose![
            "Nothing is written yet. ",
            code("--apply"),
            " makes this change."
        ]),
    }
    for (Notes { path, notes }, _) in &set_up.workflows {
        page.paragraph(prose![code(path), " plans from the config."]);
        page.list(notes.iter().cloned());
    }
    for Notes { path, notes } in &set_up.left {
        page.paragraph(prose![code(path), " is left as it is."]);
        page.list(notes.iter().cloned());
    }
    page
}

fn all_notes(set_up: &SetUp) -> Vec<String> {
    let all = set_up
        .workflows
        .iter()
        .map(|(notes, _)| notes)
        .chain(&set_up.left);
    all.flat_map(|Notes { path, notes }| {
        notes
            .iter()
            .map(move |note: &Prose| format!("{path}: {note}"))
    })
    .collect()
}
