//! A route names a row of an `each` job that the tree has no value for. The config alone cannot tell.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::Subject;
use crate::config::Target;
use crate::index::JobId;
use crate::plan::RowPlan;
use crate::text::problem::{Problem, suggestion};

/// What routes may call the rows of each job, worked out when first asked.
type RowNames = HashMap<JobId, IndexSet<String>>;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut row_names = RowNames::default();
    let mut problems = Vec::new();
    for route in &subject.config.routes {
        for target in &route.targets {
            let Some((_, row)) = target.text.split_once('/') else {
                continue;
            };
            if !names_a_row(subject, target, &mut row_names) {
                let known: IndexSet<&String> =
                    target.jobs.iter().flat_map(|job| &row_names[job]).collect();
                let message = format!(
                    "this route selects `{}`, and the tree has no such value",
                    target.text
                );
                problems.push(route.place.problem(message).help(suggestion(row, known)));
            }
        }
    }
    problems
}

fn names_a_row(subject: &Subject, target: &Target, row_names: &mut RowNames) -> bool {
    target.jobs.iter().any(|&id| {
        let job = &subject.config.jobs[id];
        let Some(filter) = job.each else {
            return true;
        };
        let names = row_names.entry(id).or_insert_with(|| {
            let mut names = IndexSet::new();
            for value in subject.tracked.values(filter) {
                for position in 0..job.rows.len() {
                    names.extend(
                        RowPlan::new(value, position, job)
                            .names()
                            .map(str::to_owned),
                    );
                }
            }
            names
        });
        target.names_row(id, names.iter().map(String::as_str))
    })
}
