//! The action's inputs. The others of `results` are its flags, and are read as such.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Deserializer};

use super::environment::variables;

/// The inputs that hold a path or a glob of files on each line.
const PATH_LISTS: [&str; 5] = [
    "reports",
    "base-reports",
    "control-reports",
    "flaky",
    "flaky-errors",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Inputs {
    pub command: Input,
    pub config: Input,
    /// Untrimmed, as the first line's indentation matters in YAML.
    pub filters: Option<String>,
    pub base: Input,
    #[serde(rename = "ref")]
    pub head: Input,
    pub token: Input,
    pub list_files: Input,
    pub predicate_quantifier: Input,
    working_directory: Input,
    pub initial_fetch_depth: Input,
    pub max_file_size: Input,
    pub allow_large_files: Input,
    pub on_no_diff: Input,
    pub files_dir: Input,
    pub hashes: Input,
    pub needs: Input,
    pub reports: Input,
}

impl Inputs {
    pub fn read() -> Result<Self> {
        Ok(envy::from_iter(Self::by_name()?)?)
    }

    /// What relative paths in the other inputs start from.
    pub fn directory(&self, workspace: &Path) -> PathBuf {
        workspace.join(self.working_directory.get().unwrap_or_default())
    }

    /// A shell cannot set `INPUT_LIST-FILES`, so `INPUT_LIST_FILES` is the same.
    pub fn by_name() -> Result<BTreeMap<String, String>> {
        let mounts = Mounts::read()?;
        let mut inputs = BTreeMap::new();
        for (name, mut value) in variables("INPUT_")? {
            let name = name.replace('_', "-");
            if PATH_LISTS.contains(&name.as_str()) {
                let lines: Vec<String> = value.lines().map(|line| mounts.translate(line)).collect();
                value = lines.join("\n");
            }
            inputs.insert(name, value);
        }
        Ok(inputs)
    }
}

/// Where the runner's directories are, for a step in a container. `${{ github.workspace }}` and
/// `${{ runner.temp }}` are paths on the host, and the runner translates one only at the start of an input.
struct Mounts {
    /// The runner's work directory, or nothing if it is not known.
    work: String,
    /// How a directory's path ends on the host, and its path here.
    directories: Vec<(String, String)>,
}

impl Mounts {
    fn read() -> Result<Self> {
        let (github, runner) = (variables("GITHUB_")?, variables("RUNNER_")?);
        // The workspace is `<work>/<name>/<name>`, and RUNNER_WORKSPACE is its parent.
        let (work, name) = match (runner.get("workspace"), github.get("repository")) {
            (Some(parent), _) => parent.rsplit_once('/').unwrap_or_default(),
            (None, Some(repository)) => ("", repository.rsplit('/').next().unwrap_or_default()),
            (None, None) => ("", ""),
        };
        let mut directories = Vec::new();
        if let Some(workspace) = github.get("workspace").filter(|_| !name.is_empty()) {
            directories.push((format!("/{name}/{name}/"), workspace.clone()));
        }
        if let Some(temporary) = runner.get("temp") {
            directories.push(("/_temp/".to_owned(), temporary.clone()));
        }
        Ok(Self {
            work: work.to_owned(),
            directories,
        })
    }

    /// A path or a glob, perhaps after a `!`, as it is spelled here.
    fn translate(&self, line: &str) -> String {
        let line = line.trim();
        let path = line.trim_start_matches('!');
        let negation = &line[..line.len() - path.len()];
        let with_slash = format!("{path}/");
        let below_work = with_slash.strip_prefix(&self.work).unwrap_or(&with_slash);
        for (ending, here) in &self.directories {
            let Some((_, rest)) = below_work.split_once(ending) else {
                continue;
            };
            let on_host = &with_slash[..with_slash.len() - rest.len()];
            let is_elsewhere = on_host.starts_with('/')
                && !on_host.contains('*')
                && !Path::new(on_host).starts_with(here)
                && !Path::new(on_host).exists();
            if is_elsewhere {
                let translated = format!("{negation}{here}/{rest}");
                return translated.trim_end_matches('/').to_owned();
            }
        }
        line.to_owned()
    }
}

#[derive(Default)]
pub struct Input(Option<String>);

impl Input {
    pub fn get(&self) -> Option<&str> {
        self.0.as_deref().map(str::trim)
    }
}

impl<'de> Deserialize<'de> for Input {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self(Some(text)))
    }
}
