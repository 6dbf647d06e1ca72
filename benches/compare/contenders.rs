//! The programs that are timed.

use std::path::{Path, PathBuf};

use crate::support::{Repo, Step, read_outputs};
use crate::timing::{self, Contender};

pub struct Bench {
    pub binary: PathBuf,
    pub other_binary: Option<PathBuf>,
    pub dorny: Option<PathBuf>,
}

/// Gives each run its workspace.
pub type Workspace<'a> = &'a dyn Fn() -> Repo;

impl Bench {
    /// Prints a row for each peer. `ours` makes the contender for a ci-router binary.
    pub fn race<'a>(
        &'a self,
        work: &str,
        rounds: usize,
        ours: impl Fn(&'a Path) -> Contender<'a>,
        peers: impl IntoIterator<Item = Contender<'a>>,
    ) {
        let mut contenders = vec![ours(&self.binary)];
        contenders.extend(peers);
        contenders.extend(self.other_binary.as_deref().map(ours));
        timing::race(work, rounds, &contenders);
    }

    /// For work that an older ci-router cannot do.
    pub fn without_other_binary(&self) -> Self {
        Self {
            binary: self.binary.clone(),
            other_binary: None,
            dorny: self.dorny.clone(),
        }
    }

    pub fn dorny<'a>(&'a self, step: &'a Step, workspace: Workspace<'a>) -> Option<Contender<'a>> {
        let bundle = self.dorny.as_deref()?;
        Some(as_step(
            "dorny/paths-filter",
            "node".as_ref(),
            bundle,
            step,
            workspace,
        ))
    }
}

pub fn name_of(binary: &Path) -> &str {
    binary.file_name().unwrap().to_str().unwrap()
}

pub fn action<'a>(binary: &'a Path, step: &'a Step, workspace: Workspace<'a>) -> Contender<'a> {
    as_step(name_of(binary), binary, "action".as_ref(), step, workspace)
}

/// A step's answer is each filter, its count, and its list if there is one.
fn as_step<'a>(
    name: &'a str,
    program: &'a Path,
    argument: &'a Path,
    step: &'a Step,
    workspace: Workspace<'a>,
) -> Contender<'a> {
    Contender::new(name, move |timer| {
        let mut command = timer.command(program);
        let files = step.prepare(command.arg(argument), &workspace());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        timer.run(command.env("GIT_CONFIG_GLOBAL", "/dev/null"));
        let mut outputs = read_outputs(&std::fs::read(files.path().join("output")).unwrap());
        outputs.retain(|name, _| name.starts_with("f_"));
        assert!(!outputs.is_empty());
        Some(format!("{outputs:?}"))
    })
}

pub fn command_line<'a>(binary: &'a Path, repo: &'a Repo, arguments: &'a str) -> Contender<'a> {
    program(name_of(binary), binary, repo, arguments)
}

pub fn git<'a>(name: &'a str, repo: &'a Repo, arguments: &'a str) -> Contender<'a> {
    program(name, "git".as_ref(), repo, arguments)
}

/// A command whose answer is not comparable.
pub fn program<'a>(
    name: &'a str,
    program: &'a Path,
    repo: &'a Repo,
    arguments: &'a str,
) -> Contender<'a> {
    Contender::new(name, move |timer| {
        let mut command = timer.command(program);
        timer.run(command.args(arguments.split(' ')).current_dir(&repo.path));
        None
    })
}
