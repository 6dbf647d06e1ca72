//! Which files do the routing, and which define each job.

use std::collections::{BTreeMap, BTreeSet};

use bstr::BStr;

use crate::config::Config;
use crate::index::JobId;
use crate::workflow::{Definitions, Footprint, Outline};

/// The files that do the routing, or define jobs. A change to one cannot be left to the routes.
#[derive(Default)]
pub struct OwnFiles {
    /// The config, and any links on the way to it.
    pub config: Vec<String>,
    /// The workflows that plan from it.
    pub workflows: Vec<String>,
    /// What the jobs of the planner and the gate use.
    pub routing: Footprint,
    /// What each other job uses.
    pub definitions: BTreeMap<JobId, Footprint>,
    /// The jobs that the running workflow lacks and another has.
    pub jobs_elsewhere: BTreeSet<JobId>,
}

impl OwnFiles {
    /// With no workflow yet.
    pub fn new(config_files: &[String]) -> Self {
        Self {
            config: config_files.to_vec(),
            ..Self::default()
        }
    }

    /// For all the workflows that plan from the config, taken together.
    pub fn of_all_workflows(
        config: &Config,
        config_files: &[String],
        definitions: &Definitions,
    ) -> Self {
        let mut own_files = Self::new(config_files);
        for path in config_files
            .first()
            .map(|file| definitions.planning_from(file))
            .unwrap_or_default()
        {
            own_files.add_workflow(config, definitions, path);
        }
        own_files
    }

    /// For a run of one workflow, which has no use for another's jobs.
    pub fn of_running_workflow(
        config: &Config,
        config_files: &[String],
        definitions: &Definitions,
        running: &str,
    ) -> Self {
        let mut own_files = Self::new(config_files);
        if let Some(outline) = own_files.add_workflow(config, definitions, running) {
            for (id, job) in config.jobs.iter_enumerated() {
                if !outline.has_job(&job.name) && definitions.has_job_elsewhere(running, &job.name)
                {
                    own_files.jobs_elsewhere.insert(id);
                }
            }
        }
        own_files
    }

    /// Whether a change to the file makes a full run by design.
    pub fn does_routing(&self, path: &BStr) -> bool {
        let mut named = self.config.iter().chain(&self.workflows);
        named.any(|own| path == own) || self.routing.contains(path)
    }

    /// Returns the workflow's outline, if it could be read.
    pub fn add_workflow(
        &mut self,
        config: &Config,
        definitions: &Definitions,
        path: &str,
    ) -> Option<Outline> {
        self.workflows.push(path.to_owned());
        if !definitions.workflow_paths().any(|known| known == path) {
            return None;
        }
        let outline = match definitions.outline(path) {
            Ok(outline) => outline,
            Err(problem) => {
                self.routing.unreadable = Some(problem);
                return None;
            }
        };
        self.routing.add(&outline.routing);
        for (id, job) in config.jobs.iter_enumerated() {
            if let Some(footprint) = outline.job(&job.name).filter(|found| !found.is_empty()) {
                self.definitions.entry(id).or_default().add(footprint);
            }
        }
        Some(outline)
    }
}
