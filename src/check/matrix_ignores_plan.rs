//! A job has rows in the config, and the workflow does not use them.

use super::subject::{Meaning, Planned, Reading, Routed, Subject};
use crate::config::Output;
use crate::text::problem::Problem;
use crate::workflow::Term;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for planned in routed
            .obeying()
            .filter(|planned| planned.settings.has_matrix)
        {
            if reading_of_rows(routed, planned) == Reading::No {
                let (job, name) = (&planned.job, &planned.settings.name);
                let message = format!("`{name}` does not use the rows that the plan selects");
                let help = format!(
                    "under `strategy`, write `matrix: ${{{{ {}.matrix.{name} }}}}`",
                    routed.plan_in(job)
                );
                problems.push(job.value.key_place().problem(message).help(help));
            }
        }
    }
    problems
}

/// A job with no `strategy` may hand its rows to a called workflow or to a script.
fn reading_of_rows<'a>(routed: &Routed<'a>, planned: &Planned<'a>) -> Reading {
    let job = &planned.job;
    let keys: &[&str] = match job.value.at(&["strategy", "matrix"]) {
        Some(_) => &["strategy", "with"],
        None => &["strategy", "with", "env", "steps"],
    };
    let values = keys
        .iter()
        .filter_map(|key| job.value.get(key))
        .flat_map(|section| section.templated_values());
    let terms = Term::Opaque(values.map(|value| job.trace(value)).collect());
    let own_rows = [
        Meaning::Output(Output::Matrix(planned.id)),
        Meaning::Rows(planned.id),
    ];
    routed.reading(&terms, |meaning| own_rows.contains(&meaning))
}
