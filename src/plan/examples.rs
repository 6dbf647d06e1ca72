//! Runs the config's own `tests`.

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::{OwnFiles, Plan, Planner, Situation};
use crate::config::{Target, Test};
use crate::text::problem::Problem;
use crate::text::prose::Prose;

impl Planner<'_> {
    /// A problem for each test that fails.
    pub fn failed_tests(&self, own_files: &OwnFiles) -> Result<Vec<Problem>> {
        let mut failures = Vec::new();
        for test in &self.config.tests {
            let situation = Situation {
                changes: Ok(&test.changes),
                own_files,
                github: &test.github,
            };
            failures.extend(failure(test, &self.plan(situation)?));
        }
        Ok(failures)
    }
}

fn failure(test: &Test, plan: &Plan) -> Option<Problem> {
    let mut actual = IndexSet::new();
    let mut unexpected = IndexMap::new();
    for (index, job) in plan.config.jobs.iter().enumerate() {
        for (row, cause) in plan.jobs[index]
            .rows
            .iter()
            .filter_map(|row| Some((row, row.cause.as_ref()?)))
        {
            actual.insert(row.label(job));
            if !test
                .expected
                .iter()
                .any(|target| target.names_whole(index) || row.is_named_by(target, index))
            {
                unexpected
                    .entry(row.label(job))
                    .or_insert_with(|| plan.explain(cause));
            }
        }
    }
    let missing: Vec<(&Target, Prose)> = test
        .expected
        .iter()
        .filter_map(|target| Some((target, plan.explain_skip(falls_short(target, plan)?))))
        .collect();
    if unexpected.is_empty() && missing.is_empty() {
        return None;
    }

    let expected: Vec<&str> = test
        .expected
        .iter()
        .map(|target| target.text.as_str())
        .collect();
    let actual = Vec::from_iter(actual);
    let mut lines = vec![
        format!("expected: [{}]", expected.join(", ")),
        format!("actual:   [{}]", actual.join(", ")),
    ];
    lines.extend(
        plan.full
            .iter()
            .map(|full| format!("this is a full run: {}", full.explain())),
    );
    lines.extend(
        unexpected
            .iter()
            .map(|(label, why)| format!("`{label}` runs: {why}")),
    );
    lines.extend(
        missing
            .iter()
            .map(|(target, why)| format!("`{}` does not run in full: {why}", target.text)),
    );
    if !missing.is_empty() {
        let route = |change| {
            Some(
                plan.explain_route(change, plan.matches.route_of(change)?)
                    .to_string(),
            )
        };
        lines.extend((0..test.changes.len()).filter_map(route).take(10));
    }
    Some(
        test.place
            .problem(format!("the test `{}` fails", test.name))
            .help(lines.join("\n")),
    )
}

/// A job of which the target names more than runs.
fn falls_short(target: &Target, plan: &Plan) -> Option<usize> {
    let mut any_runs = false;
    for &index in &target.jobs {
        let job = &plan.jobs[index];
        let is_whole = target.rows.is_none();
        let named = || {
            job.rows.iter().filter(|row| {
                if is_whole {
                    !row.is_excluded
                } else {
                    row.is_named_by(target, index)
                }
            })
        };
        let lacks_values =
            is_whole && plan.config.jobs[index].each.is_some() && job.whole.is_none();
        if lacks_values || named().any(|row| row.cause.is_none() && !row.is_excluded) {
            return Some(index);
        }
        any_runs |= named().any(|row| row.cause.is_some()) || is_whole && job.runs();
    }
    target.jobs.first().copied().filter(|_| !any_runs)
}
