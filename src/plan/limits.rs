//! What GitHub can run and pass on.

use super::{JobPlan, PlanObject};
use crate::config::{Config, MAX_ROWS};
use crate::index::PerJob;
use crate::text::problem::Problem;

/// The most that Linux passes to a program in one variable or argument, less room for its name.
pub const LONGEST_PASSABLE: usize = 131_000;
/// What `toJSON(needs)` writes for one job that has no outputs, besides its id.
const BYTES_PER_NEED: usize = 60;

pub fn check_rows(config: &Config, jobs: &PerJob<JobPlan>) -> Result<(), Problem> {
    for (job, plan) in config.jobs.iter().zip(jobs) {
        let rows = plan.job_runs(job);
        if rows > MAX_ROWS {
            return Err(job.too_many_rows(rows));
        }
    }
    Ok(())
}

impl PlanObject {
    /// A problem if the gate could not start. It gets the plan as a string inside `toJSON(needs)`, where
    /// every quote is escaped, beside the result of each job.
    pub fn too_large_for_the_gate(&self) -> Option<Problem> {
        let plan = serde_json::to_string(self).ok()?;
        let escaped = serde_json::to_string(&plan).ok()?.len();
        let results: usize = self.run.keys().map(|job| job.len() + BYTES_PER_NEED).sum();
        let bytes = escaped + results;
        (bytes > LONGEST_PASSABLE).then(|| {
            let message = format!(
                "the plan makes the gate's `needs` input {bytes} bytes long, and a step cannot start with more than 128 KiB"
            );
            Problem::new(message).help("give the rows fewer or shorter fields, or use `batches`")
        })
    }
}
