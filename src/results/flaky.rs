//! Lists of flaky tests, which are reported and never gate.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::TestId;
use super::baseline::{flattened, parse_line};
use crate::pattern::wildcard::Wildcard;
use crate::text::problem::{Place, Problem, Source};

#[derive(Default)]
pub struct FlakyTests {
    /// From text lists: for each test name, globs of the suites in which it is flaky.
    by_name: HashMap<Box<str>, Vec<Wildcard>>,
    /// From CSV lists: a class, and a method whose every invocation is flaky.
    methods: HashSet<TestId>,
}

impl FlakyTests {
    pub fn add(&mut self, list: &Arc<Source>) -> Result<(), Problem> {
        let mut lines = list.entries().peekable();
        let is_header = |line: &Place| {
            row(line).is_some_and(|id| id.to_string().eq_ignore_ascii_case("class#method"))
        };
        if lines.next_if(is_header).is_some() {
            return lines
                .filter(|line| !line.text().trim_matches([',', ' ']).is_empty())
                .try_for_each(|line| self.add_row(&line));
        }
        if Self::is_csv(&list.name) {
            let place = lines.next().unwrap_or_else(|| list.place(0..0));
            return Err(place
                .problem("expected the header `class,method`")
                .help("start the list with it, separated by a comma"));
        }
        for line in lines {
            let id = parse_line(line.text());
            let suite = Wildcard::new(&id.suite).map_err(|problem| problem.at(&line))?;
            self.by_name.entry(id.name).or_default().push(suite);
        }
        Ok(())
    }

    pub fn is_csv(file_name: &str) -> bool {
        file_name.to_lowercase().ends_with(".csv")
    }

    fn add_row(&mut self, line: &Place) -> Result<(), Problem> {
        let id = row(line).ok_or_else(|| {
            line.problem("expected a class and a method")
                .help("write `org.example.MyTest,testName`")
        })?;
        if self.methods.insert(id) {
            Ok(())
        } else {
            Err(line.problem("this row appears twice").help("remove it"))
        }
    }

    pub fn contains(&self, id: &TestId) -> bool {
        let is_listed = |id: &TestId| {
            self.by_name
                .get(&id.name)
                .is_some_and(|suites| suites.iter().any(|suite| suite.matches(&id.suite)))
        };
        let method = id.name.split('(').next().unwrap_or_default();
        is_listed(id)
            || is_listed(&flattened(id))
            || self.methods.contains(&TestId::new(&id.suite, method))
    }
}

fn row(line: &Place) -> Option<TestId> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .trim(csv::Trim::All)
        .from_reader(line.text().as_bytes());
    let record = reader.records().next()?.ok()?;
    // A spreadsheet pads rows with empty cells.
    let is_whole = record.len() >= 2
        && record
            .iter()
            .enumerate()
            .all(|(column, cell)| cell.is_empty() == (column >= 2));
    is_whole.then(|| TestId::new(&record[0], &record[1]))
}
