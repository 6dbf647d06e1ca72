//! Where a run gives the plan's rows to GitHub, and what it reads of them.

use std::collections::BTreeSet;

use super::outputs::Meaning;
use super::routed::Routed;
use crate::config::{HASH_FIELD, Output};
use crate::expression::Expr;
use crate::index::JobId;
use crate::workflow::{RunJob, Term, Value};

/// A place in a `strategy.matrix` that is given a planned job's rows.
pub struct MatrixUse<'a> {
    pub job: RunJob<'a>,
    pub rows_of: JobId,
    pub matrix: Value<'a>,
    /// The matrix itself, or one of its entries.
    pub value: Value<'a>,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// JSON that has not been through `fromJSON`.
    Text,
    /// `{"include": [...]}`
    Object,
    /// The list under `include`.
    Rows,
}

impl<'a> MatrixUse<'a> {
    pub fn is_whole_matrix(&self) -> bool {
        self.value.is(self.matrix)
    }

    /// The field of the plan's row that an expression of the job reads, such as `jdk` for `matrix.jdk`. None also
    /// if the matrix has other sources, or the wrong shape.
    pub fn field(&self, expression: &'a Expr) -> Option<&'a str> {
        let key = self.value.name();
        let is_whole_row = match self.form {
            Form::Object => self.is_whole_matrix(),
            Form::Rows => key == "include" && self.matrix.entries().count() == 1,
            Form::Text => false,
        };
        match expression.path()?[..] {
            ["matrix", field, ..] if is_whole_row => Some(field),
            ["matrix", axis, field, ..]
                if self.form == Form::Rows && axis.eq_ignore_ascii_case(key) =>
            {
                Some(field)
            }
            _ => None,
        }
    }
}

impl<'a> Routed<'a> {
    /// The fields that a job's rows can have, in lower case.
    pub fn row_fields(&self, job: JobId) -> BTreeSet<String> {
        let job = &self.config.jobs[job];
        let written = job.rows.iter().flat_map(|row| row.fields.keys());
        let mut generated = job.generated_fields(&self.config.filters);
        if job
            .each
            .is_some_and(|filter| self.outputs.includes(Output::Hash(filter)))
        {
            generated.push(HASH_FIELD);
        }
        written
            .map(String::as_str)
            .chain(generated)
            .map(str::to_lowercase)
            .collect()
    }

    pub fn matrix_uses(&self) -> Vec<MatrixUse<'a>> {
        let mut uses = Vec::new();
        for job in &self.expansion.jobs {
            let Some(matrix) = job.value.at(&["strategy", "matrix"]) else {
                continue;
            };
            for value in std::iter::once(matrix).chain(matrix.entries()) {
                if let Some((rows_of, form)) = self.rows_in(&job.trace(value)) {
                    uses.push(MatrixUse {
                        job: job.clone(),
                        rows_of,
                        matrix,
                        value,
                        form,
                    });
                }
            }
        }
        uses
    }

    fn rows_in(&self, term: &Term<'a>) -> Option<(JobId, Form)> {
        let Term::Output(read) = term else {
            return None;
        };
        let (job, form) = match self.meaning(read)? {
            Meaning::Output(Output::Matrix(job)) => (job, Form::Object),
            Meaning::Rows(job) => (job, Form::Rows),
            _ => return None,
        };
        Some((job, if read.is_text { Form::Text } else { form }))
    }
}
