//! The `github` context away from a runner.

use serde_json::Value as Json;

use super::local::Local;
use crate::config::Config;
use crate::event_name::{self, StandIn};
use crate::render::console::Console;
use crate::repo::{Checkout, trigger::Revision};
use crate::text::problem::Problem;

#[derive(clap::Args)]
pub struct ContextArgs {
    /// The event to plan for
    #[arg(long, value_name = "NAME", default_value = event_name::DEFAULT)]
    event: String,
    /// Give the pull request this label; may be repeated
    #[arg(long, value_name = "NAME")]
    label: Vec<String>,
    /// Make the pull request a draft
    #[arg(long)]
    draft: bool,
    /// The value of github.repository [default: that of the remote upstream, or else origin]
    #[arg(long, value_name = "OWNER/NAME", value_parser = parse_repository)]
    repository: Option<String>,
}

impl Default for ContextArgs {
    fn default() -> Self {
        Self {
            event: event_name::DEFAULT.to_owned(),
            label: Vec::new(),
            draft: false,
            repository: None,
        }
    }
}

impl ContextArgs {
    pub fn event(&self) -> Result<&'static str, Problem> {
        let event = event_name::known(&self.event)?;
        if (self.draft || !self.label.is_empty()) && !event_name::is_pull_request(event) {
            let problem = Problem::new(format!(
                "a {event} run has no pull request to be a draft or have labels"
            ));
            return Err(problem.help("remove `--draft` and `--label`, or `--event`"));
        }
        Ok(event)
    }

    /// The context for work on `branch`.
    pub fn context(&self, local: &Local, branch: &str) -> Result<Json, Problem> {
        let checkout = local.repository.checkout.as_ref();
        let default_branch = Revision::named(
            &checkout
                .and_then(Checkout::default_branch)
                .unwrap_or_default(),
        );
        let of_remote = || {
            ["upstream", "origin"]
                .into_iter()
                .find_map(|remote| checkout?.address(remote))
        };
        let repository = self
            .repository
            .clone()
            .or_else(|| Some(of_remote()?.repository));
        let stand_in = StandIn {
            event: self.event()?,
            branch,
            default_branch: default_branch.branch_name(),
            repository: repository.as_deref(),
            labels: &self.label,
            is_draft: self.draft,
        };
        Ok(stand_in.context())
    }
}

/// Warns of what a condition reads that the stand-in lacks, since that can turn a job off in silence.
pub fn warn_of_gaps(config: &Config, github: &Json, console: &Console) {
    let mut warned = Vec::new();
    for condition in config.conditions() {
        for path in condition.tree.walk().filter_map(|part| part.path()) {
            let ["github", property] = path[..] else {
                continue;
            };
            // These are empty on a runner too, on most events.
            let is_expected = ["head_ref", "base_ref"].contains(&property);
            if is_expected || !github[property].is_null() || warned.contains(&property) {
                continue;
            }
            warned.push(property);
            let problem = condition.place.problem(format!(
                "`github.{property}` has no value here, so a real run may plan otherwise"
            ));
            console.warning(&match property {
                "repository" | "repository_owner" => {
                    problem.help("set it with `--repository OWNER/NAME`")
                }
                _ => problem,
            });
        }
    }
}

fn parse_repository(text: &str) -> Result<String, &'static str> {
    match text.split('/').collect::<Vec<_>>()[..] {
        [owner, name] if !owner.is_empty() && !name.is_empty() => Ok(text.to_owned()),
        _ => Err("write it as OWNER/NAME"),
    }
}
