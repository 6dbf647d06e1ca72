//! From a job's selected rows to the rows of GitHub's matrix.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use super::rows::Value;
use super::{Hashes, JobPlan};
use crate::config::{HASH_FIELD, Job};

/// One row of the job's `matrix`, with the values that run in it together.
struct Batch<'a> {
    row: usize,
    values: Vec<&'a Value>,
}

impl JobPlan {
    /// How many jobs GitHub makes of it.
    pub fn job_runs(&self, job: &Job) -> usize {
        self.batches(job).len() * job.shards.unwrap_or(1)
    }

    pub fn matrix(&self, job: &Job, hashes: &Hashes) -> Vec<Map<String, Json>> {
        let mut matrix = Vec::new();
        for batch in self.batches(job) {
            let mut fields = batch.fields_of_values(job);
            fields.extend(job.rows[batch.row].fields.clone());
            if let Some(filter) = job.each.filter(|_| job.has_hash) {
                fields.insert(
                    HASH_FIELD.to_owned(),
                    hashes.of_values(filter, &batch.values).into(),
                );
            }
            matrix.extend(sharded(fields, job.shards));
        }
        matrix
    }

    /// Without `batches`, each value has a batch of its own.
    fn batches(&self, job: &Job) -> Vec<Batch<'_>> {
        let Some(most) = job.batches else {
            return self
                .selected()
                .map(|plan| Batch {
                    row: plan.row,
                    values: vec![&plan.value],
                })
                .collect();
        };
        // The values are in order, and are dealt like cards, so that neighbours of like size are spread out.
        let mut dealt = vec![0; job.rows.len()];
        let mut batches = BTreeMap::new();
        for plan in self.selected() {
            let number = dealt[plan.row] % most;
            dealt[plan.row] += 1;
            let empty = Batch {
                row: plan.row,
                values: Vec::new(),
            };
            batches
                .entry((number, plan.row))
                .or_insert(empty)
                .values
                .push(&plan.value);
        }
        batches.into_values().collect()
    }
}

impl Batch<'_> {
    fn fields_of_values(&self, job: &Job) -> Map<String, Json> {
        let mut lists: IndexMap<&str, Vec<&str>> = IndexMap::new();
        for (name, part) in self.values.iter().copied().flatten() {
            lists.entry(name).or_default().push(part);
        }
        let field = |(name, list): (&str, Vec<&str>)| match job.batches {
            Some(_) => (name.to_owned(), Json::from(list)),
            None => (name.to_owned(), Json::from(list[0])),
        };
        lists.into_iter().map(field).collect()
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
