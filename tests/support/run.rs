use std::{collections::BTreeMap, ffi::OsString, fs, process::Command};

use bstr::{BString, ByteSlice};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Repo, Server};

/// Cargo's build, unless `.ci/container` names the one from the image.
pub const BINARY: &str = match option_env!("CI_ROUTER_BINARY") {
    Some(released) => released,
    None => env!("CARGO_BIN_EXE_ci-router"),
};

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    pub outputs: BTreeMap<String, BString>,
    pub summary: String,
}

impl Outcome {
    fn of(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let (stdout, stderr) = (text(&output.stdout), text(&output.stderr));
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout,
            stderr,
            outputs: BTreeMap::new(),
            summary: String::new(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn output(&self, name: &str) -> &str {
        self.outputs
            .get(name)
            .unwrap_or_else(|| panic!("no output {name}: {self:#?}"))
            .to_str()
            .unwrap()
    }

    /// What `--json` printed, or the action's `plan`.
    #[track_caller]
    pub fn json(&self) -> Value {
        let text = self
            .outputs
            .get("plan")
            .map_or(self.stdout.as_bytes(), |plan| plan.as_slice());
        serde_json::from_slice(text).unwrap_or_else(|_| panic!("no JSON: {self:#?}"))
    }

    /// The true filters, or `all` for a full run.
    #[track_caller]
    pub fn filters(&self) -> String {
        let plan = self.json();
        let filters = plan["filters"].as_object().unwrap();
        let names: Vec<&str> = filters
            .iter()
            .filter(|(_, value)| **value == true)
            .map(|(name, _)| &name[..])
            .collect();
        if plan["full"] == true && names.len() == filters.len() {
            "all".to_owned()
        } else {
            names.join(" ")
        }
    }

    /// The jobs that run, with `job/id` for each row that has an id.
    #[track_caller]
    pub fn jobs(&self) -> String {
        let (plan, mut labels) = (self.json(), Vec::new());
        for (job, _) in plan["run"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, runs)| **runs == true)
        {
            let rows = plan["matrix"][job]["include"]
                .as_array()
                .cloned()
                .unwrap_or(vec![json!({})]);
            labels.extend(rows.iter().map(|row| {
                row["id"]
                    .as_str()
                    .map_or(job.clone(), |id| format!("{job}/{id}"))
            }));
        }
        labels.dedup();
        labels.join(" ")
    }
}

impl Repo {
    /// Runs the command line here, with no `git` to be found.
    pub fn cli(&self, arguments: &[&str]) -> Outcome {
        self.cli_with_input(arguments, "")
    }

    pub fn cli_with_input(&self, arguments: &[&str], input: impl Into<Vec<u8>>) -> Outcome {
        let mut command = assert_cmd::Command::new(BINARY);
        Outcome::of(
            command
                .env_clear()
                .current_dir(&self.path)
                .args(arguments)
                .write_stdin(input)
                .output()
                .unwrap(),
        )
    }

    /// The plan for these paths.
    pub fn plan(&self, paths: &str, more: &[&str]) -> Outcome {
        self.cli_with_input(
            &[&["plan", "--json", "--paths-from", "-"], more].concat(),
            paths.replace(' ', "\n"),
        )
    }
}

/// One step of a workflow.
#[derive(Clone)]
pub struct Step {
    pub payload: Value,
    pub variables: BTreeMap<String, OsString>,
}

impl Step {
    pub fn new(event: &str, reference: &str, sha: &str, mut payload: Value) -> Self {
        payload["repository"] = json!({ "default_branch": "main" });
        Self {
            payload,
            variables: BTreeMap::new(),
        }
        .env("GITHUB_EVENT_NAME", event)
        .env("GITHUB_REF", reference)
        .env("GITHUB_SHA", sha)
        .env("GITHUB_REPOSITORY", "org/repo")
        .env(
            "GITHUB_WORKFLOW_REF",
            format!("org/repo/.github/workflows/ci.yml@{reference}"),
        )
    }

    pub fn push(branch: &str, before: &str, after: &str) -> Self {
        Self::new(
            "push",
            &format!("refs/heads/{branch}"),
            after,
            json!({ "before": before, "after": after }),
        )
    }

    pub fn pull_request(merge: &str, base: &str, head: &str) -> Self {
        let pull = json!({ "number": 1, "base": { "sha": base, "ref": "main" }, "head": { "sha": head, "ref": "topic" } });
        Self::new(
            "pull_request",
            "refs/pull/1/merge",
            merge,
            json!({ "pull_request": pull }),
        )
    }

    pub fn manual(branch: &str, sha: &str) -> Self {
        Self::new(
            "workflow_dispatch",
            &format!("refs/heads/{branch}"),
            sha,
            json!({}),
        )
    }

    /// For commands that do not look at the event.
    pub fn command(name: &str) -> Self {
        Self {
            payload: json!({}),
            variables: BTreeMap::new(),
        }
        .input("command", name)
    }

    pub fn env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.to_owned(), value.into());
        self
    }

    pub fn input(self, name: &str, value: &str) -> Self {
        self.env(&format!("INPUT_{}", name.to_uppercase()), value)
    }

    pub fn server(self, server: &Server) -> Self {
        self.env("GITHUB_SERVER_URL", &server.url)
            .env("GITHUB_API_URL", format!("{}/api/v3", server.url))
    }

    pub fn run(&self, workspace: &Repo) -> Outcome {
        let mut command = Command::new(BINARY);
        let files = self.prepare(command.arg("action"), workspace);
        let outcome = Self::finish(&mut command, &files);
        assert_eq!(
            fs::read_dir(files.path().join("tmp")).unwrap().count(),
            0,
            "the temporary store was left behind"
        );
        outcome
    }

    /// Gives a command the runner's environment. The directory holds the runner's files.
    pub fn prepare(&self, command: &mut Command, workspace: &Repo) -> TempDir {
        let files = TempDir::new().unwrap();
        let file = |name: &str| files.path().join(name);
        fs::write(file("event"), self.payload.to_string()).unwrap();
        fs::write(file("output"), "").unwrap();
        fs::create_dir(file("tmp")).unwrap();
        command
            .env_clear()
            .current_dir(&workspace.path)
            .env("GITHUB_WORKSPACE", &workspace.path)
            .env("TMPDIR", file("tmp"));
        command
            .env("GITHUB_EVENT_PATH", file("event"))
            .env("GITHUB_OUTPUT", file("output"));
        command
            .env("GITHUB_STEP_SUMMARY", file("summary"))
            .envs(&self.variables);
        files
    }

    pub fn finish(command: &mut Command, files: &TempDir) -> Outcome {
        let outcome = Outcome::of(command.output().unwrap());
        let summary = fs::read_to_string(files.path().join("summary")).unwrap_or_default();
        Outcome {
            outputs: read_outputs(&fs::read(files.path().join("output")).unwrap()),
            summary,
            ..outcome
        }
    }
}

/// Reads `GITHUB_OUTPUT` by the runner's rules.
pub fn read_outputs(file: &[u8]) -> BTreeMap<String, BString> {
    let mut outputs = BTreeMap::new();
    let mut lines = file.split_str("\n");
    while let Some(line) = lines.find(|line| !line.is_empty()) {
        let (name, value) = match (line.split_once_str("="), line.split_once_str("<<")) {
            (Some((name, value)), heredoc)
                if heredoc.is_none_or(|(other, _)| name.len() < other.len()) =>
            {
                (name, value.to_vec())
            }
            (_, Some((name, end))) => (
                name,
                bstr::join("\n", lines.by_ref().take_while(|line| *line != end)),
            ),
            _ => panic!("the runner would refuse {:?}", line.as_bstr()),
        };
        outputs.insert(name.to_str().unwrap().to_owned(), value.into());
    }
    outputs
}
