//! Runs a workflow under `act`, in a workspace that holds no checkout.
#![allow(
    dead_code,
    reason = "the container's tests and the native entry's each use a part of this"
)]

use std::process::Command;

use crate::support::*;

pub struct Act {
    pub workspace: Repo,
    command: Command,
}

pub struct Run {
    pub is_green: bool,
    pub log: String,
}

impl Act {
    /// Jobs run in containers, and `org/ci-router@v1` is the directory `action`.
    pub fn in_containers(action: &Repo) -> Self {
        let mut act = Self::new(action, "localhost/job:1");
        act.command
            .env("DOCKER_HOST", std::env::var("DOCKER_HOST").unwrap());
        act.command.args(["--bind", "--network", "host"]);
        act
    }

    /// Jobs run on this machine, which has no container engine as far as `act` can tell.
    pub fn on_the_host(action: &Repo) -> Self {
        let mut act = Self::new(action, "-self-hosted");
        let no_socket = format!("unix://{}/no-engine.sock", act.workspace.path.display());
        act.command.env("DOCKER_HOST", no_socket);
        act
    }

    fn new(action: &Repo, platform: &str) -> Self {
        let workspace = action.no_checkout();
        let mut command = Command::new("act");
        command
            .current_dir(&workspace.path)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", action.no_checkout().path)
            .env("ACT_DISABLE_VERSION_CHECK", "1")
            .args(["--pull=false", "--no-cache-server", "--action-offline-mode"])
            .args(["--container-daemon-socket", "-", "--concurrent-jobs", "1"])
            .args(["--secret", "GITHUB_TOKEN=s3cret"])
            .arg(format!(
                "--local-repository=org/ci-router@v1={}",
                action.path.display()
            ));
        for label in ["ubuntu-latest", "ubuntu-24.04", "ubuntu-slim"] {
            command.arg(format!("--platform={label}={platform}"));
        }
        Self { workspace, command }
    }

    /// `step` gives the event and the server.
    pub fn run(&mut self, workflow: &str, step: &Step) -> Run {
        self.workspace
            .write(".github/workflows/ci.yml", with_sh(workflow));
        self.workspace.write("event.json", step.payload.to_string());
        self.command
            .arg(&step.variables["GITHUB_EVENT_NAME"])
            .args([
                "--workflows",
                ".github/workflows/ci.yml",
                "--eventpath",
                "event.json",
            ]);
        let step = step.clone().env("SHA_REF", &step.variables["GITHUB_SHA"]);
        for (name, value) in &step.variables {
            self.command
                .arg(format!("--env={name}={}", value.display()));
        }
        let output = self.command.output().unwrap();
        Run {
            is_green: output.status.success(),
            log: String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        }
    }
}

/// The image that jobs run in has no bash.
pub fn with_sh(workflow: &str) -> String {
    format!("defaults: {{ run: {{ shell: sh }} }}\n{workflow}")
}

impl Run {
    #[track_caller]
    pub fn is(&self, is_green: bool, present: &[&str], absent: &[&str]) {
        let log = &self.log;
        assert_eq!(self.is_green, is_green, "{log}");
        for text in present {
            assert!(log.contains(text), "no {text:?} in:\n{log}");
        }
        for text in absent {
            assert!(!log.contains(text), "{text:?} is in:\n{log}");
        }
    }
}

/// A pull request that adds `changes` to a repository that has `files`.
pub fn pull_request(files: &[(&str, &str)], changes: &[(&str, &str)]) -> (Repo, Step) {
    let origin = Repo::with(files);
    origin.branch("topic", "main");
    let head = origin.commit(changes);
    let step = Step::pull_request(&origin.test_merge(&head), &origin.id("main"), &head);
    (origin, step)
}
