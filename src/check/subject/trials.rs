//! Plans that `check` makes to see what would happen.

use std::cell::RefCell;

use bstr::BStr;
use serde_json::Value as Json;

use crate::change::{Change, Status};
use crate::event_name;
use crate::index::PerJob;
use crate::plan::{Changes, Facts, Hashes, OwnFiles, PlanError, PlanObject, Planner, Tracked};
use crate::text::problem::Problem;
use crate::tree::TreeEntry;

pub struct Trials<'a> {
    planner: RefCell<Planner<'a>>,
    files: &'a [TreeEntry],
    hashes: Hashes,
    own_files: OwnFiles,
}

impl<'a> Trials<'a> {
    pub fn new(tracked: &Tracked<'a>, own_files: OwnFiles) -> Self {
        Self {
            planner: RefCell::new(Planner::new(tracked.matches.config)),
            files: tracked.matches.subjects,
            hashes: Hashes::new(tracked),
            own_files,
        }
    }

    /// Whether a change to the file makes a full run by design.
    pub fn is_own_file(&self, path: &BStr) -> bool {
        let mut own = self
            .own_files
            .config
            .iter()
            .chain(&self.own_files.workflows);
        own.any(|own| path == own)
    }

    pub fn failed_tests(&self) -> Result<Vec<Problem>, PlanError> {
        self.attempt(|planner| planner.failed_tests(&self.own_files))
    }

    /// The plan of a full run, or the refusal of a matrix with too many rows. None if a condition fails on
    /// the stand-in event.
    pub fn full_run(&self, github: &Json) -> Option<Result<PlanObject, Problem>> {
        let facts = Facts {
            changes: Changes::Unknown("a trial"),
            own_files: &self.own_files,
            github,
        };
        match self.attempt(|planner| Ok(planner.plan(facts)?.to_object(&self.hashes))) {
            Ok(plan) => Some(Ok(plan)),
            Err(PlanError::TooManyRows(problem)) => Some(Err(problem)),
            Err(_) => None,
        }
    }

    /// Which jobs a pull request runs that changes only this file. None if no plan can be made.
    pub fn jobs_for(&self, path: &BStr) -> Option<PerJob<bool>> {
        let facts = Facts {
            changes: Changes::Known(&[Change::new(path, Status::Modified)]),
            own_files: &self.own_files,
            github: &event_name::sample_context(event_name::DEFAULT, "topic", "main"),
        };
        let runs = |planner: &mut Planner| {
            Ok(planner
                .plan(facts)?
                .jobs
                .iter()
                .map(|job| job.runs())
                .collect())
        };
        self.attempt(runs).ok()
    }

    fn attempt<T>(
        &self,
        plan: impl Fn(&mut Planner<'a>) -> Result<T, PlanError>,
    ) -> Result<T, PlanError> {
        let planner = &mut *self.planner.borrow_mut();
        match plan(planner) {
            Err(PlanError::NeedsTrackedFiles { .. }) => {
                planner.track(self.files)?;
                plan(planner)
            }
            outcome => outcome,
        }
    }
}
