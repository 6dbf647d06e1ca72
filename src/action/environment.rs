//! The `GITHUB_*` variables.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result};
use serde_json::Value as Json;

use crate::expression::GITHUB_PROPERTIES;
use crate::text::problem::Problem;

/// The variables that start with `prefix`, by their other part in lower case. An empty one counts as absent.
pub fn variables(prefix: &str) -> Result<BTreeMap<String, String>> {
    let text = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.into_string().ok()?))
    };
    let variables = std::env::vars_os()
        .filter_map(text)
        .filter(|(_, value)| !value.trim().is_empty());
    Ok(envy::prefixed(prefix).from_iter(variables)?)
}

/// The variables by the names that the `github` context gives them: `GITHUB_REF_NAME` is `ref_name`.
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn read() -> Result<Self> {
        variables("GITHUB_").map(Self)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn require(&self, name: &str) -> Result<&str, Problem> {
        self.get(name).ok_or_else(|| {
            Problem::new(format!("GITHUB_{} is not set", name.to_uppercase()))
                .help("`ci-router action` is for the runner; in a terminal, use `ci-router plan`")
        })
    }

    pub fn workspace(&self) -> Result<PathBuf> {
        let path = self.get("workspace").unwrap_or(".");
        std::fs::canonicalize(path)
            .with_context(|| format!("cannot open {path} (GITHUB_WORKSPACE)"))
    }

    /// The workflow that is running, as a path in the repository.
    pub fn workflow_file(&self) -> Option<String> {
        let path = self.get("workflow_ref")?.splitn(3, '/').nth(2)?;
        // Both the file's name and the ref may hold an `@`.
        let end = [".yml@", ".yaml@"]
            .iter()
            .filter_map(|end| Some(path.find(end)? + end.len() - 1))
            .min();
        Some(path[..end.or(path.find('@')).unwrap_or(path.len())].to_owned())
    }

    /// The `github` context that conditions see.
    pub fn context(&self, payload: Json) -> Json {
        let mut context: Json = GITHUB_PROPERTIES
            .iter()
            .map(|&name| (name, self.get(name).unwrap_or_default()))
            .collect();
        let (kind, name) = match self
            .get("ref")
            .unwrap_or_default()
            .splitn(3, '/')
            .collect::<Vec<_>>()[..]
        {
            [_, "tags", name] => ("tag", name),
            [_, _, name] => ("branch", name),
            _ => ("", ""),
        };
        context["ref_name"] = self.get("ref_name").unwrap_or(name).into();
        context["ref_type"] = self.get("ref_type").unwrap_or(kind).into();
        context["ref_protected"] = (self.get("ref_protected") == Some("true")).into();
        context["event"] = payload;
        context
    }
}
