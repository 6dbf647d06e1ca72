//! Works out from the workflows which files do the routing, and which define each job.

use super::definitions::{self, Which};
use crate::config::Config;
use crate::plan::OwnFiles;
use crate::repo::Snapshot;
use crate::text::problem::Problem;
use crate::workflow::{Definitions, Outline};

/// For a run of one workflow, which is in `snapshot`. `config_files` is as in `OwnFiles`.
pub fn of_running_workflow(
    config: &Config,
    config_files: &[String],
    snapshot: &Snapshot,
    running: &str,
) -> OwnFiles {
    let mut own_files = OwnFiles {
        config: config_files.to_vec(),
        workflows: vec![running.to_owned()],
        ..OwnFiles::default()
    };
    let definitions = match definitions::read(snapshot, Which::Only(running)) {
        Ok(definitions) => definitions,
        Err(cause) => {
            own_files.routing.unreadable =
                Some(Problem::new(format!("cannot read {running}: {cause}")));
            return own_files;
        }
    };
    // An organisation can require a workflow that is kept in another repository.
    if definitions.workflow(running).is_none() {
        return own_files;
    }
    match definitions.outline(running) {
        Ok(outline) => {
            add(&mut own_files, config, &outline);
            for (id, job) in config.jobs.iter_enumerated() {
                if !outline.has_job(&job.name) && definitions.has_job_elsewhere(running, &job.name)
                {
                    own_files.jobs_elsewhere.insert(id);
                }
            }
        }
        Err(problem) => own_files.routing.unreadable = Some(problem),
    }
    own_files
}

/// For all the workflows that plan from the config, taken together.
pub fn of_all_workflows(
    config: &Config,
    config_files: &[String],
    definitions: &Definitions,
) -> OwnFiles {
    let mut own_files = OwnFiles {
        config: config_files.to_vec(),
        ..OwnFiles::default()
    };
    for path in config_files
        .iter()
        .take(1)
        .flat_map(|config| definitions.planning_from(config))
    {
        own_files.workflows.push(path.to_owned());
        if let Ok(outline) = definitions.outline(path) {
            add(&mut own_files, config, &outline);
        }
    }
    own_files
}

fn add(own_files: &mut OwnFiles, config: &Config, outline: &Outline) {
    own_files.routing.add(&outline.routing);
    for (id, job) in config.jobs.iter_enumerated() {
        if let Some(footprint) = outline.job(&job.name).filter(|found| !found.is_empty()) {
            own_files.definitions.entry(id).or_default().add(footprint);
        }
    }
}
