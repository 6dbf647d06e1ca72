//! From a job's selected rows to the rows of GitHub's matrix.

use serde_json::{Map, Value as Json};

use super::JobPlan;
use crate::config::Job;

impl JobPlan {
    /// How many jobs GitHub makes of it.
    pub fn job_runs(&self, job: &Job) -> usize {
        self.selected().count() * job.shards.unwrap_or(1)
    }

    pub fn matrix(&self, job: &Job) -> Vec<Map<String, Json>> {
        let mut matrix = Vec::new();
        for row in self.selected() {
            let mut fields = Map::new();
            for (name, part) in &row.value {
                fields.insert(name.clone(), part.as_str().into());
            }
            fields.extend(job.rows[row.row].fields.clone());
            matrix.extend(sharded(fields, job.shards));
        }
        matrix
    }
}

fn sharded(fields: Map<String, Json>, shards: Option<usize>) -> Vec<Map<String, Json>> {
    let Some(shards) = shards else {
        return vec![fields];
    };
    let numbered = |shard: usize| {
        let mut fields = fields.clone();
        fields.insert("shard".to_owned(), shard.into());
        fields.insert("shards".to_owned(), shards.into());
        fields
    };
    (0..shards).map(numbered).collect()
}
