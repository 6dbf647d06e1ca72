//! The action's inputs. The others of `results` are its flags, and are read as such.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::Result;
use serde::{Deserialize, Deserializer};

use super::environment::variables;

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
        Ok(variables("INPUT_")?
            .into_iter()
            .map(|(name, value)| (name.replace('_', "-"), value))
            .collect())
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
