//! Lists of flaky tests, which are reported and never gate.

use std::sync::Arc;

use foldhash::HashSet;

use super::TestName;
use super::class_globs::{ClassGlob, ClassGlobs};
use crate::text::problem::{Place, Problem, Source};

pub struct FlakyTests {
    /// From text lists.
    globs: ClassGlobs,
    /// From CSV lists: a class, and a method whose every invocation is flaky.
    methods: HashSet<TestName>,
}

impl FlakyTests {
    pub fn read(lists: &[Arc<Source>]) -> Result<Self, Problem> {
        let (mut globs, mut methods) = (Vec::new(), HashSet::default());
        for list in lists {
            let mut lines = list.entries().peekable();
            if lines.next_if(is_csv_header).is_some() {
                add_rows(lines, &mut methods)?;
            } else if Self::is_csv(&list.name) {
                let place = lines.next().unwrap_or_else(|| list.place(0..0));
                let problem = place.problem("expected the header `class,method`");
                return Err(problem.help("start the list with it, separated by a comma"));
            } else {
                for line in lines {
                    let glob = ClassGlob::new(TestName::from_line(line.text()));
                    globs.push(glob.map_err(|problem| problem.at(&line))?);
                }
            }
        }
        let globs = ClassGlobs::new(globs)?;
        Ok(Self { globs, methods })
    }

    pub fn is_csv(file_name: &str) -> bool {
        file_name.to_lowercase().ends_with(".csv")
    }

    pub fn contains(&self, test: &TestName) -> bool {
        let method = test.name.split('(').next().unwrap_or_default();
        self.globs.contains(test)
            || test
                .flattened()
                .is_some_and(|test| self.globs.contains(&test))
            || self.methods.contains(&TestName::new(&test.class, method))
    }
}

fn is_csv_header(line: &Place) -> bool {
    row(line).is_some_and(|row| row.to_string().eq_ignore_ascii_case("class#method"))
}

fn add_rows(
    lines: impl Iterator<Item = Place>,
    methods: &mut HashSet<TestName>,
) -> Result<(), Problem> {
    for line in lines {
        if line.text().trim_matches([',', ' ']).is_empty() {
            continue;
        }
        let Some(method) = row(&line) else {
            let problem = line.problem("expected a class and a method");
            return Err(problem.help("write `org.example.MyTest,testName`"));
        };
        if !methods.insert(method) {
            return Err(line.problem("this row appears twice").help("remove it"));
        }
    }
    Ok(())
}

fn row(line: &Place) -> Option<TestName> {
    let mut reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .trim(csv::Trim::All)
        .from_reader(line.text().as_bytes());
    let record = reader.records().next()?.ok()?;
    let mut cells = record.iter();
    let (class, method) = (cells.next()?, cells.next()?);
    // A spreadsheet pads rows with empty cells.
    let is_whole = !class.is_empty() && !method.is_empty() && cells.all(str::is_empty);
    is_whole.then(|| TestName::new(class, method))
}
