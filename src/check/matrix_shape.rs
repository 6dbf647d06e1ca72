//! The plan's rows are given to `strategy.matrix` in a shape that GitHub refuses or reads otherwise.

use super::subject::{Form, MatrixUse, Routed, Subject};
use crate::text::problem::Problem;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for used in routed.matrix_uses() {
            if let Some(message) = fault(routed, &used) {
                let (plan, name) = (
                    routed.plan_in(&used.job),
                    &subject.config.jobs[used.rows_of].name,
                );
                let help = format!(
                    "write `matrix: ${{{{ {plan}.matrix.{name} }}}}`, with all the fields in the config's rows"
                );
                problems.push(used.value.problem(message).help(help));
            }
        }
    }
    problems
}

fn fault(routed: &Routed, used: &MatrixUse) -> Option<String> {
    let is_whole_matrix = used.is_whole_matrix();
    let key = used.value.name();
    match used.form {
        Form::Text => Some("these rows are still text: they need `fromJSON`".to_owned()),
        Form::Object if is_whole_matrix => None,
        Form::Object => Some(format!("`{key}` takes a list, and this is a whole matrix")),
        Form::Rows if is_whole_matrix => {
            Some("`matrix` takes a whole matrix, and this is only its `include` list".to_owned())
        }
        Form::Rows if key == "include" => {
            // GitHub adds each such row to every combination of the axes, each overwriting the one before.
            let fields = routed.row_fields(used.rows_of);
            let mut axes = used
                .matrix
                .entries()
                .filter(|entry| !["include", "exclude"].contains(&entry.name()));
            let first = axes.next()?;
            let is_joined = [first]
                .into_iter()
                .chain(axes)
                .any(|axis| fields.contains(&axis.name().to_lowercase()));
            (!is_joined).then(|| {
                format!(
                    "beside the axis `{}`, these rows overwrite each other, and only the last runs",
                    first.name()
                )
            })
        }
        Form::Rows => None,
    }
}
