//! The entries of a `run` list: `job`, `job/row`, or a glob of these.

use super::Job;
use super::reader::Reader;
use crate::pattern::wildcard::Wildcard;
use crate::text::problem::Problem;
use crate::text::yaml::Node;

pub struct Target {
    pub text: String,
    pub jobs: Vec<usize>,
    /// Absent when the target names whole jobs.
    pub rows: Option<Wildcard>,
}

impl Target {
    pub fn names_whole(&self, job: usize) -> bool {
        self.rows.is_none() && self.jobs.contains(&job)
    }

    /// `ids` are the names that the row goes by.
    pub fn names_row<'a>(&self, job: usize, mut ids: impl Iterator<Item = &'a str>) -> bool {
        self.jobs.contains(&job)
            && self
                .rows
                .as_ref()
                .is_some_and(|rows| ids.any(|id| rows.matches(id)))
    }
}

impl Reader<'_> {
    pub fn targets(&self, list: &Node, jobs: &[Job]) -> Result<Vec<Target>, Problem> {
        if list.is_null() {
            return Err(self
                .place(list)
                .problem("`run` has no value")
                .help("write `run: []` to select nothing"));
        }
        let read = |node: &Node| {
            target(self.text(node, "a job or a row")?, jobs)
                .map_err(|problem| problem.at(&self.place(node)))
        };
        list.items().iter().map(read).collect()
    }
}

fn target(text: String, jobs: &[Job]) -> Result<Target, Problem> {
    let (job_glob, row_glob) = text
        .split_once('/')
        .map_or((&text[..], None), |(job, row)| (job, Some(row)));
    let job_glob = Wildcard::ignoring_case(job_glob)?;
    let rows = row_glob.map(Wildcard::ignoring_case).transpose()?;
    let ids = |job: &Job| {
        job.rows
            .iter()
            .filter_map(|row| row.id.clone())
            .collect::<indexmap::IndexSet<_>>()
    };
    // Captured values are not known until there is a tree.
    let has_rows = |job: &Job, glob: &Wildcard| {
        job.each.is_some() || ids(job).iter().any(|id| glob.matches(id))
    };
    let is_named = |job: &Job| {
        job_glob.matches(&job.name) && rows.as_ref().is_none_or(|glob| has_rows(job, glob))
    };
    let named: Vec<usize> = (0..jobs.len())
        .filter(|&index| is_named(&jobs[index]))
        .collect();
    if !named.is_empty() {
        return Ok(Target {
            text,
            jobs: named,
            rows,
        });
    }
    let spellings = |job: &Job| {
        let rows = ids(job)
            .into_iter()
            .filter(|_| rows.is_some())
            .map(|id| format!("{}/{id}", job.name));
        std::iter::once(job.name.clone())
            .chain(rows)
            .collect::<Vec<_>>()
    };
    let problem = Problem::unknown(
        if rows.is_some() { "row" } else { "job" },
        &text,
        jobs.iter().flat_map(spellings),
    );
    Err(if jobs.is_empty() {
        problem.help("declare it under `jobs`")
    } else {
        problem
    })
}
