//! The `plan` object that workflows and the gate read. It holds no file names, so it stays small.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::{FullRun, JobPlan, Plan};
use crate::config::Job;

pub const FORMAT: u32 = 1;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlanObject {
    #[serde(rename = "ci-router")]
    pub format: u32,
    #[serde(default)]
    pub full: bool,
    #[serde(default)]
    pub reason: String,
    pub base: Option<String>,
    pub head: Option<String>,
    #[serde(default)]
    pub filters: IndexMap<String, bool>,
    #[serde(default)]
    pub outputs: IndexMap<String, bool>,
    pub run: IndexMap<String, bool>,
    #[serde(default)]
    pub matrix: IndexMap<String, Matrix>,
    #[serde(default)]
    pub optional: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub include: Vec<Map<String, Json>>,
}

impl Plan<'_> {
    pub fn to_object(&self, base: Option<String>, head: Option<String>) -> PlanObject {
        let (config, values) = (self.config, &self.values);
        let jobs = || config.jobs.iter().zip(&self.jobs);
        let reason = match self.full {
            None => "diff",
            Some(FullRun::NoDiff(_)) => "no-diff",
            Some(FullRun::ConfigChanged(_)) => "config-changed",
            Some(FullRun::WorkflowChanged(_)) => "workflow-changed",
            Some(FullRun::Unclaimed(_)) => "unclaimed-path",
            Some(FullRun::Condition(_)) => "full-condition",
        };
        PlanObject {
            format: FORMAT,
            full: self.full.is_some(),
            reason: reason.to_owned(),
            base,
            head,
            filters: config
                .filters
                .iter()
                .map(|filter| filter.name.clone())
                .zip(values.filters.clone())
                .collect(),
            outputs: config
                .outputs
                .iter()
                .map(|output| output.name.clone())
                .zip(values.outputs.clone())
                .collect(),
            run: jobs()
                .map(|(job, plan)| (job.name.clone(), plan.runs()))
                .collect(),
            matrix: jobs()
                .filter(|(job, _)| job.has_matrix)
                .map(|(job, plan)| (job.name.clone(), matrix(job, plan)))
                .collect(),
            optional: config
                .jobs
                .iter()
                .filter(|job| !job.required)
                .map(|job| job.name.clone())
                .collect(),
        }
    }
}

fn matrix(job: &Job, plan: &JobPlan) -> Matrix {
    let mut include = Vec::new();
    for row in plan.selected() {
        for shard in 0..job.shards.unwrap_or(1) {
            let mut fields = row.fields.clone();
            if let Some(shards) = job.shards {
                fields.extend([
                    ("shard".to_owned(), shard.into()),
                    ("shards".to_owned(), shards.into()),
                ]);
            }
            include.push(fields);
        }
    }
    Matrix { include }
}
