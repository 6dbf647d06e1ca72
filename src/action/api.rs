//! The one REST call: this workflow's last successful push on a branch.

use serde::Deserialize;

use super::workspace::Workspace;
use crate::http::{Request, read_small};
use crate::repo::{Error, Oid, Result, full_id};

#[derive(Deserialize)]
struct Runs {
    workflow_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    head_sha: String,
    #[serde(default)]
    created_at: String,
}

impl Workspace {
    /// Runs of `current` itself do not count: running it again should test it again.
    pub fn last_success(&self, branch: &str, current: Oid) -> Result<Oid> {
        let unset = |name: &str| Error::Unavailable(format!("{name} is not set"));
        let workflow = self
            .environment
            .workflow_file()
            .ok_or_else(|| unset("GITHUB_WORKFLOW_REF"))?;
        // Only pushes: a pull request from a branch of the same name proves nothing about this one.
        let url = format!(
            "{}/repos/{}/actions/workflows/{}/runs?branch={}&event=push&status=success&per_page=10&exclude_pull_requests=true",
            self.environment
                .get("api_url")
                .ok_or_else(|| unset("GITHUB_API_URL"))?
                .trim_end_matches('/'),
            self.environment
                .get("repository")
                .ok_or_else(|| unset("GITHUB_REPOSITORY"))?,
            encoded(workflow.rsplit('/').next().unwrap_or_default()),
            encoded(branch),
        );
        let authorization = self
            .inputs
            .token
            .get()
            .map(|token| format!("Bearer {token}"))
            .or_else(|| self.authorization.clone());
        let headers = &[
            ("Accept", "application/vnd.github+json"),
            ("X-GitHub-Api-Version", "2022-11-28"),
        ];
        let request = Request {
            url: &url,
            authorization: authorization.as_deref(),
            permission: "actions: read",
            headers,
            body: None,
        };
        let Runs { workflow_runs } = serde_json::from_slice(
            &self.http.exchange(&request, read_small)?,
        )
        .map_err(|error| {
            Error::Unavailable(format!("the list of workflow runs cannot be read: {error}"))
        })?;

        let earlier = workflow_runs
            .iter()
            .filter_map(|run| Some((&run.created_at, full_id(&run.head_sha)?)));
        let newest = earlier
            .filter(|&(_, id)| id != current)
            .rev()
            .max_by_key(|&(created_at, _)| created_at);
        newest.map(|(_, id)| id).ok_or_else(|| {
            Error::Unavailable(format!("this workflow has not yet succeeded on `{branch}`"))
        })
    }
}

/// Percent-encodes all but letters, digits and `-._`.
pub fn encoded(text: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_');
    percent_encoding::utf8_percent_encode(text, RESERVED).to_string()
}
