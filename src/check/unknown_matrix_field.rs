//! A job reads `matrix.<field>`, and no row has that field.

use super::Subject;
use crate::text::problem::{Problem, suggestion};

pub fn check(subject: &Subject) -> Vec<Problem> {
    let mut problems = Vec::new();
    for routed in &subject.routed {
        for used in routed.matrix_uses() {
            let job = &subject.config.jobs[used.rows_of].name;
            let known = routed.row_fields(used.rows_of);
            for (value, expression) in used.job.value.expressions() {
                let read = expression.walk().filter_map(|part| used.field(part));
                for field in read.filter(|field| !known.contains(*field)) {
                    let problem =
                        value.problem(format!("no row of `{job}` has the field `{field}`"));
                    problems.push(problem.help(suggestion(field, &known)));
                }
            }
        }
    }
    problems
}
