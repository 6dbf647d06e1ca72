//! A job reads `matrix.<field>`, and no row has that field.

use super::subject::{Form, MatrixUse, Subject};
use crate::expression::Expr;
use crate::text::problem::{Problem, suggestion};
use crate::workflow::Value;

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for used in routed.matrix_uses() {
            let fields = routed.row_fields(used.rows_of);
            for (value, field) in fields_read(&used)
                .into_iter()
                .filter(|(_, field)| !fields.contains(*field))
            {
                let job = &subject.config.jobs[used.rows_of].name;
                let problem = value.problem(format!("no row of `{job}` has the field `{field}`"));
                problems.push(problem.help(suggestion(field, &fields)));
            }
        }
    }
    problems
}

/// Each field that the job reads from its row, with the value that does so.
fn fields_read<'a>(used: &MatrixUse<'a>) -> Vec<(Value<'a>, &'a str)> {
    let Some(row) = path_to_a_row(used) else {
        return Vec::new();
    };
    let mut fields = Vec::new();
    for (value, expression) in used.job.value.expressions() {
        for path in expression.walk().filter_map(Expr::path) {
            let is_in_the_row = path
                .iter()
                .zip(&row)
                .all(|(one, other)| one.eq_ignore_ascii_case(other));
            if is_in_the_row && let Some(&field) = path.get(row.len()) {
                fields.push((value, field));
            }
        }
    }
    fields
}

/// The names that lead to one of the plan's rows. None if the matrix has other sources, or the wrong shape.
fn path_to_a_row<'a>(used: &MatrixUse<'a>) -> Option<Vec<&'a str>> {
    let is_whole_matrix = used.value.is(used.matrix);
    match (used.form, used.value.name()) {
        (Form::Object, _) if is_whole_matrix => Some(vec!["matrix"]),
        (Form::Rows, "include") if used.matrix.entries().count() == 1 => Some(vec!["matrix"]),
        (Form::Rows, "include" | "exclude") => None,
        (Form::Rows, axis) if !is_whole_matrix => Some(vec!["matrix", axis]),
        _ => None,
    }
}
