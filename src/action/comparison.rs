//! Which two commits an event compares. `docs/events.md` has the same rules as a table.

use super::event::{Kind, PullRequest};
use super::workspace::Workspace;
use crate::config::{Config, PushMode};
use crate::repo::{self, Oid, full_id};

pub struct Comparison {
    pub base: Oid,
    /// None for the working tree.
    pub head: Option<Oid>,
    /// What the two are, in words.
    pub description: String,
}

pub enum NoDiff {
    /// Such an event has none.
    Expected(String),
    Failed(repo::Error),
}

impl From<repo::Error> for NoDiff {
    fn from(error: repo::Error) -> Self {
        Self::Failed(error)
    }
}

type Result<T> = std::result::Result<T, NoDiff>;

fn between(base: Oid, head: Oid, description: impl Into<String>) -> Result<Comparison> {
    Ok(Comparison {
        base,
        head: Some(head),
        description: description.into(),
    })
}

fn no_diff<T>(reason: impl Into<String>) -> Result<T> {
    Err(NoDiff::Expected(reason.into()))
}

fn failed<T>(reason: impl Into<String>) -> Result<T> {
    Err(repo::Error::Unavailable(reason.into()).into())
}

fn short_name(name: &str) -> &str {
    name.strip_prefix("refs/heads/").unwrap_or(name)
}

impl Workspace {
    pub fn comparison(&self, config: &Config) -> Result<Comparison> {
        let base = self.inputs.base.get();
        match (&self.event.kind, base) {
            (_, Some("HEAD")) => Ok(Comparison {
                base: self.resolve("HEAD")?,
                head: None,
                description: "uncommitted changes".into(),
            }),
            (Kind::PullRequest(pull), Some(base)) if self.uses_base_input(pull) => {
                // As dorny/paths-filter, the checkout, but only if it is of this pull request.
                let head = if self.resolve("HEAD")? == pull.head {
                    pull.head
                } else {
                    self.own_commit()
                };
                between(
                    self.resolve(base)?,
                    head,
                    format!("the pull request against {base}"),
                )
            }
            (Kind::PullRequest(pull), _) => self.pull_request(pull),
            (Kind::Push { after: None, .. }, _) => no_diff("the push deleted its ref"),
            (_, Some(base)) => self.against_input(base),
            (Kind::MergeGroup { target, .. }, _) => self.own_work_since(target),
            (Kind::Push { .. }, _) => self.push(config.push),
            (Kind::Other, _)
                if self.branch().is_some()
                    && (config.policies.manual_run
                        == crate::config::ManualRun::AgainstDefaultBranch
                        || self.other_ref().is_some()) =>
            {
                self.against_branch(self.default_branch()?)
            }
            (Kind::Other, _) => self.nothing_to_compare(),
        }
    }

    /// Inputs that this event takes no notice of.
    pub fn ignored_inputs(&self) -> Vec<&'static str> {
        let (base, pull) = (self.inputs.base.get(), self.event.pull_request());
        let ignores_base = base.is_some_and(|base| base != "HEAD")
            && pull.is_some_and(|pull| !self.uses_base_input(pull));
        let ignores_ref =
            self.inputs.head.get().is_some() && (pull.is_some() || base == Some("HEAD"));
        let warnings = [
            (
                ignores_base,
                "`base` is ignored on pull requests, unless the event is `pull_request` and `token` is ''",
            ),
            (
                ignores_ref,
                "`ref` is ignored on pull requests, and with `base: HEAD`",
            ),
        ];
        warnings
            .into_iter()
            .filter_map(|(applies, warning)| applies.then_some(warning))
            .collect()
    }

    /// The commit whose files are being tested, whether or not there is a diff.
    pub fn head(&self) -> repo::Result<Oid> {
        match (&self.event.kind, self.other_ref()) {
            (Kind::PullRequest(pull), _) => Ok(if pull.is_target {
                pull.head
            } else {
                self.own_commit()
            }),
            (_, Some(name)) => self.resolve(name),
            (Kind::MergeGroup { head, .. }, _) => Ok(*head),
            // For a tag, `after` may be the tag object.
            (
                Kind::Push {
                    after: Some(after), ..
                },
                _,
            ) if self.event.branch.is_some() => Ok(*after),
            _ => Ok(self.event.sha),
        }
    }

    fn pull_request(&self, pull: &PullRequest) -> Result<Comparison> {
        if !pull.is_target
            && let Ok(merge) = self.repository.commit_with_parents(self.event.sha)
            && let [base, head] = merge.parents[..]
            && head == pull.head
        {
            return between(
                base,
                merge.id,
                "the pull request's test merge against its base",
            );
        }
        // The payload's base can be stale, so the branch's tip is better, until the tip holds the pull request.
        let from_tip = pull
            .base_branch
            .as_ref()
            .map(|branch| self.merge_base_with(&format!("refs/heads/{branch}"), pull.head));
        let base = match (from_tip, pull.base) {
            (Some(Ok(base)), _) if base != pull.head => base,
            (_, Some(base)) => self.repository.merge_base(base, pull.head)?,
            (Some(Err(error)), None) => return Err(error.into()),
            _ => pull.head,
        };
        if base == pull.head {
            return failed("the pull request has no commits that its base lacks");
        }
        between(base, pull.head, "the pull request against its merge base")
    }

    fn push(&self, mode: PushMode) -> Result<Comparison> {
        let Some(branch) = self.branch() else {
            return no_diff("a tag has nothing to be compared with");
        };
        match mode {
            _ if self.other_ref().is_some() => self.against_branch(self.default_branch()?),
            PushMode::Branch => self.against_branch(self.default_branch()?),
            PushMode::Before => self.since_before(),
            PushMode::LastSuccess => {
                let head = self.head()?;
                let base = self.last_success(branch, head)?;
                if !self.repository.is_ancestor(base, head)? {
                    return failed(format!(
                        "the last successful run was of {base}, which is not an ancestor"
                    ));
                }
                between(base, head, "the push against the last successful run")
            }
        }
    }

    fn against_input(&self, base: &str) -> Result<Comparison> {
        let head = self.head()?;
        match full_id(base) {
            // `base: ${{ github.event.before }}` on a new branch.
            Some(id) if id.is_zero() => self.own_work_since(self.default_branch()?),
            Some(id) => between(id, head, "the commit against `base`"),
            None if matches!(self.event.kind, Kind::Push { .. })
                || self.branch() == Some(short_name(base)) =>
            {
                self.against_branch(base)
            }
            None => between(
                self.merge_base_with(base, head)?,
                head,
                format!("the commit against its merge base with {base}"),
            ),
        }
    }

    /// What this branch adds to `target`. On `target` itself, or with nothing of its own, what was pushed.
    fn against_branch(&self, target: &str) -> Result<Comparison> {
        let (head, target) = (self.head()?, short_name(target));
        if self.branch() != Some(target) {
            let base = self.merge_base_with(target, head)?;
            if base != head {
                return between(
                    base,
                    head,
                    format!("the branch against its merge base with {target}"),
                );
            }
        } else if let (Kind::Push { before: None, .. }, Ok(default)) =
            (&self.event.kind, self.default_branch())
            && default != target
        {
            return self.own_work_since(default);
        }
        self.since_before()
    }

    fn own_work_since(&self, target: &str) -> Result<Comparison> {
        let (head, name) = (self.head()?, short_name(target));
        match self.merge_base_with(target, head)? {
            base if base == head => no_diff(format!("{name} already holds this commit")),
            base => between(
                base,
                head,
                format!("the commit against its merge base with {name}"),
            ),
        }
    }

    fn since_before(&self) -> Result<Comparison> {
        match self.event.kind {
            // `before` belongs to the pushed branch, and says nothing about another.
            Kind::Push { .. } if self.other_ref().is_some() => {
                no_diff("`ref` is not the branch that was pushed, and has nothing of its own")
            }
            Kind::Push {
                before: Some(before),
                ..
            } => between(before, self.head()?, "the push, from before to after"),
            Kind::Push { before: None, .. } => no_diff("the pushed ref is new"),
            _ => self.nothing_to_compare(),
        }
    }

    fn nothing_to_compare(&self) -> Result<Comparison> {
        no_diff(format!(
            "a {} run has nothing to be compared with",
            self.event.name
        ))
    }

    fn merge_base_with(&self, target: &str, head: Oid) -> repo::Result<Oid> {
        self.repository.merge_base(self.resolve(target)?, head)
    }

    fn resolve(&self, revision: &str) -> repo::Result<Oid> {
        self.repository.resolve(revision, self.event.sha)
    }

    fn uses_base_input(&self, pull: &PullRequest) -> bool {
        self.inputs.token.get().is_none() && !pull.is_target
    }

    /// The `ref` input, unless it only spells out the event's own commit or branch, whose tip may have moved.
    fn other_ref(&self) -> Option<&str> {
        let is_own = |name: &str| {
            Some(short_name(name)) == self.event.branch.as_deref()
                || full_id(name) == Some(self.event.sha)
        };
        self.inputs.head.get().filter(|name| !is_own(name))
    }

    /// The branch under test, or whatever else `ref` names.
    fn branch(&self) -> Option<&str> {
        match self.other_ref() {
            Some(name) => Some(short_name(name)).filter(|name| !name.starts_with("refs/tags/")),
            None => self.event.branch.as_deref(),
        }
    }

    fn default_branch(&self) -> Result<&str> {
        self.event
            .default_branch
            .as_deref()
            .map_or_else(|| no_diff("the event does not name the default branch"), Ok)
    }
}
