//! The steps of `plan` that follow the comparison. Between the two, the action publishes its outputs.

use anyhow::Result;
use serde_json::Value as Json;

use super::Exit;
use crate::config::size::SizeCheck;
use crate::gather::{self, Graphs};
use crate::packages::Packages;
use crate::plan::{Changes, Facts, OwnFiles, Plan, PlanObject, Planner};
use crate::render::{self, console::Console};
use crate::repo::{Compared, ListSource, Repository, Trigger};
use crate::text::prose::Prose;

pub struct Run<'a> {
    pub repository: &'a Repository,
    pub trigger: &'a Trigger<'a>,
    pub compared: &'a Compared,
    pub graphs: &'a Graphs<'a>,
    /// The graph that routes these changes.
    pub packages: Option<&'a Packages>,
    pub own_files: &'a OwnFiles,
    /// The `github` context.
    pub github: &'a Json,
}

impl<'a> Run<'a> {
    pub fn plan(&self, planner: &mut Planner<'a>) -> Result<(Plan<'a>, PlanObject)> {
        let changes = match self.compared {
            Compared::Diff(_, diff) => Changes::Known(&diff.changes),
            Compared::Listed(_, changes) => Changes::Known(changes),
            Compared::NoDiff(no_diff) => Changes::Unknown(no_diff.reason()),
        };
        let facts = Facts {
            changes,
            packages: self.packages,
            own_files: self.own_files,
            github: self.github,
        };
        let hashes = gather::hashes(planner, self.graphs)?;
        let plan = gather::with_tracked_files(planner, self.graphs, |planner| planner.plan(facts))?;

        let mut object = plan.to_object(&hashes);
        let mut head = self.trigger.head.clone().ok();
        if let Compared::Diff(comparison, _) = self.compared {
            object.base = Some(comparison.base.to_string());
            head = Some(comparison.head);
        }
        if self.trigger.working_tree.is_none() {
            object.head = head.map(|head| head.to_string());
        }
        Ok((plan, object))
    }

    /// Checks the sizes, and shows the plan. `description` says what was compared.
    pub fn report(
        &self,
        plan: &Plan,
        description: Option<Prose>,
        console: &Console,
    ) -> Result<Exit> {
        for warning in plan.package_warnings() {
            console.warning(&warning);
        }
        let size = &plan.config.size;
        let size_check = match self.compared {
            _ if size.bytes.is_none() || !self.trigger.is_before_merge() => SizeCheck::NotApplicable,
            Compared::Diff(comparison, diff) => self.repository.check_sizes(comparison, diff, size)?,
            Compared::Listed(ListSource::User, _) => SizeCheck::NotApplicable,
            Compared::Listed(ListSource::PullRequestApi, _) => SizeCheck::Skipped(
                "the token lacks `contents: read`, so the files were listed by the API, which gives no sizes".to_owned(),
            ),
            Compared::NoDiff(_) => SizeCheck::Skipped("there is no diff".to_owned()),
        };
        render::plan::show(console, plan, description, &size_check);
        Ok(Exit::green_if(size_check.passes()))
    }
}
