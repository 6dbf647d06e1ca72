//! The `jobs` section.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};

use super::Filter;
use super::file::JobEntry;
use super::order::dependencies_first;
use super::reader::Reader;
use crate::expression::{Condition, is_name_character};
use crate::text::problem::{Place, Problem};
use crate::text::yaml::{Entries, Located, Node, Shape};

/// The most jobs that GitHub makes from one matrix.
pub const MAX_ROWS: usize = 256;
const MAX_JOBS: usize = 2000;

pub struct Job {
    pub name: String,
    pub place: Place,
    pub condition: Option<Condition>,
    pub needs: Vec<usize>,
    /// Never empty: a job without `matrix` has one row with no fields.
    pub rows: Vec<Row>,
    /// The filter whose captured values multiply the rows.
    pub each: Option<usize>,
    pub shards: Option<usize>,
    pub has_matrix: bool,
    pub required: bool,
}

#[derive(Default)]
pub struct Row {
    pub id: Option<String>,
    pub condition: Option<Condition>,
    /// Everything but `if`.
    pub fields: Map<String, Json>,
}

impl Job {
    pub fn always_runs(&self) -> bool {
        self.each.is_none()
            && self.has_a_sure_row()
            && self
                .condition
                .as_ref()
                .is_some_and(|condition| condition.is_constant(true))
    }

    /// Selecting a job whose every row has an `if` may select no row.
    pub fn has_a_sure_row(&self) -> bool {
        self.rows.iter().any(|row| row.condition.is_none())
    }

    /// Captures, shards and the rows themselves all give fields, and one would overwrite the other.
    fn refuse_clashing_fields(&self, filters: &[Filter]) -> Result<(), Problem> {
        let captured = self
            .each
            .into_iter()
            .flat_map(|filter| filters[filter].paths.includes());
        let captured: BTreeSet<&str> = captured
            .flat_map(|entry| entry.pattern.capture_names())
            .collect();
        let own: BTreeSet<&str> = self
            .rows
            .iter()
            .flat_map(|row| row.fields.keys())
            .map(String::as_str)
            .collect();
        let sharded = self.shards.iter().flat_map(|_| ["shard", "shards"]);
        let mut seen = BTreeSet::new();
        match captured
            .into_iter()
            .chain(own)
            .chain(sharded)
            .find(|name| !seen.insert(*name))
        {
            Some(name) => Err((self.place.problem(format!(
                "the rows of `{}` would get the field `{name}` twice",
                self.name
            )))
            .help("rename the capture or the row's field")),
            None => Ok(()),
        }
    }

    pub fn too_many_rows(&self, rows: usize) -> Problem {
        let problem = format!(
            "the job `{}` has {rows} rows, and GitHub allows {MAX_ROWS}",
            self.name
        );
        self.place
            .problem(problem)
            .help("split the job, or use fewer shards")
    }
}

impl Reader<'_> {
    pub fn jobs(
        &self,
        entries: &Entries<Located<Shape<JobEntry>>>,
        filters: &[Filter],
    ) -> Result<(Vec<Job>, Vec<usize>), Problem> {
        if let Some((name, _)) = entries.0.get(MAX_JOBS) {
            return Err(self
                .place(name)
                .problem(format!("there are more than {MAX_JOBS} jobs")));
        }
        let names: Vec<&str> = entries
            .0
            .iter()
            .map(|(name, _)| name.value.as_str())
            .collect();
        let mut jobs = Vec::new();
        for (name, node) in &entries.0 {
            let job = match &node.value {
                Shape::Map(entry) => self.job(name, entry, &names, filters)?,
                _ => {
                    let condition = (!node.is_null())
                        .then(|| self.condition(node))
                        .transpose()?;
                    Job {
                        condition,
                        ..self.job(name, &JobEntry::default(), &names, filters)?
                    }
                }
            };
            jobs.push(job);
        }
        let order = dependencies_first(
            "jobs",
            jobs.iter()
                .map(|job| (&job.name[..], &job.place, job.needs.clone())),
        )?;
        Ok((jobs, order))
    }

    fn job(
        &self,
        name: &Located<String>,
        entry: &JobEntry,
        jobs: &[&str],
        filters: &[Filter],
    ) -> Result<Job, Problem> {
        if name.value.is_empty() || !name.value.chars().all(is_name_character) {
            return Err(self
                .place(name)
                .problem(format!("`{}` is not a job id", name.value))
                .help("use the job's key in the workflow, not its `name`: letters, digits, `-` and `_`"));
        }
        let need = |node: &Node| {
            let choices = jobs.iter().copied().zip(0..);
            Problem::choose("job", &self.text(node, "a job")?, choices)
                .map_err(|p| p.at(&self.place(node)))
        };
        let job = Job {
            name: name.value.clone(),
            place: self.place(name),
            condition: entry
                .condition
                .as_ref()
                .map(|node| self.condition(node))
                .transpose()?,
            needs: entry
                .needs
                .items()
                .iter()
                .map(need)
                .collect::<Result<_, _>>()?,
            rows: entry
                .matrix
                .as_ref()
                .map_or(Ok(vec![Row::default()]), |matrix| self.rows(matrix))?,
            each: entry
                .each
                .as_ref()
                .map(|name| self.each(name, filters))
                .transpose()?,
            shards: entry
                .shards
                .as_ref()
                .map(|node| self.shards(node))
                .transpose()?,
            has_matrix: entry.matrix.is_some() || entry.each.is_some() || entry.shards.is_some(),
            required: entry.required.unwrap_or(true),
        };
        job.refuse_clashing_fields(filters)?;
        // Rows with an `if` may never run together; the plan counts those.
        match job
            .rows
            .iter()
            .filter(|row| row.condition.is_none())
            .count()
            .saturating_mul(job.shards.unwrap_or(1))
        {
            rows if rows > MAX_ROWS => Err(job.too_many_rows(rows)),
            _ => Ok(job),
        }
    }

    fn rows(&self, matrix: &Node) -> Result<Vec<Row>, Problem> {
        let malformed = |node: &Node| {
            self.place(node)
                .problem("expected a list of rows")
                .help("write one a line: `- { id: linux, os: ubuntu }`")
        };
        let row = |node: &Node| {
            let Json::Object(mut fields) = node.to_json() else {
                return Err(malformed(node));
            };
            fields.retain(|key, _| !key.eq_ignore_ascii_case("if"));
            Ok(Row {
                id: node
                    .get("id")
                    .map(|id| self.text(id, "an id"))
                    .transpose()?,
                condition: node
                    .get("if")
                    .map(|condition| self.condition(condition))
                    .transpose()?,
                fields,
            })
        };
        match &matrix.value {
            Shape::List(rows) if !rows.is_empty() => rows.iter().map(row).collect(),
            _ => Err(malformed(matrix)),
        }
    }

    fn each(&self, name: &Located<String>, filters: &[Filter]) -> Result<usize, Problem> {
        let place = self.place(name);
        let choices = filters.iter().map(|filter| filter.name.as_str()).zip(0..);
        let index = Problem::choose("filter", &name.value, choices)
            .map_err(|problem| problem.at(&place))?;
        let mut expected = None;
        for entry in filters[index].paths.includes() {
            let names: BTreeSet<&str> = entry.pattern.capture_names().collect();
            if !names.is_empty() && *expected.get_or_insert_with(|| names.clone()) != names {
                let problem = entry
                    .place
                    .problem("this pattern captures other names than the ones before it");
                return Err(
                    problem.help("`each` needs the same fields in every row; use the same names")
                );
            }
        }
        expected.map(|_| index).ok_or_else(|| {
            let problem = place.problem(format!("the filter `{}` captures nothing", name.value));
            problem.help("put a capture in its pattern, as in 'services/<service>/**'")
        })
    }

    fn shards(&self, node: &Node) -> Result<usize, Problem> {
        let count = node
            .text()
            .and_then(|text| text.parse().ok())
            .filter(|count| (1..=MAX_ROWS).contains(count));
        count.ok_or_else(|| {
            self.place(node)
                .problem(format!("expected a number of shards from 1 to {MAX_ROWS}"))
        })
    }
}
