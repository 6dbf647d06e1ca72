//! The known-failures file: `suite#test` on each line, or `"suite"#"test"` for names that need quoting.

use std::{cell::LazyCell, sync::Arc};

use foldhash::{HashMap, HashSet};

use super::{FlakyTests, Outcome, Run, TestId};
use crate::text::problem::{Place, Source};

const HEADER: &str = "# Tests that are known to fail, one `suite#test` a line. `ci-router results --write-baseline` updates this.\n";

pub struct Baseline {
    source: Arc<Source>,
    entries: Vec<(TestId, Place)>,
}

pub struct Regenerated {
    pub text: String,
    pub added: usize,
    pub removed: usize,
}

impl Baseline {
    pub fn read(source: &Arc<Source>) -> Self {
        Self {
            source: Arc::clone(source),
            entries: source
                .entries()
                .map(|line| (parse_line(line.text()), line))
                .collect(),
        }
    }

    pub fn new_file(name: &str) -> Self {
        Self::read(&Source::file(name, HEADER.to_owned()))
    }

    /// Each entry's line, with the id that the run has for it. A line written by hand or by another tool
    /// stands for the name with its line breaks as spaces and its ends trimmed.
    pub fn resolve<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = (&'a TestId, &'a Place)> {
        let by_flat_name: LazyCell<HashMap<TestId, &TestId>, _> = LazyCell::new(|| {
            run.results
                .keys()
                .filter(|id| !is_plain(id))
                .map(|id| (flattened(id), id))
                .collect()
        });
        self.entries
            .iter()
            .map(move |(id, place)| match run.results.contains_key(id) {
                true => (id, place),
                false => (by_flat_name.get(id).copied().unwrap_or(id), place),
            })
    }

    /// The file for this run. Comments stay, and so do entries that failed or were skipped, in their order.
    pub fn regenerate(&self, run: &Run, flaky: &FlakyTests) -> Regenerated {
        let text = &self.source.text;
        let newline = ["\r\n", "\r"]
            .into_iter()
            .find(|ending| text.contains(ending))
            .unwrap_or("\n");
        let (mut written, mut copied_to) = (String::new(), 0);
        // After an abort, a test that did not appear may just not have been reached.
        let has_abort = run.results.keys().any(TestId::is_abort);
        let mut kept = HashSet::default();
        for (id, line) in self.resolve(run) {
            let stays = run
                .results
                .get(id)
                .map_or(has_abort, |result| result.outcome != Outcome::Passed);
            if !(stays && kept.insert(id)) {
                written += &text[copied_to..line.bytes.start];
                let rest = &text[line.bytes.end..];
                copied_to = text.len()
                    - rest
                        .strip_prefix("\r\n")
                        .or(rest.strip_prefix(['\r', '\n']))
                        .unwrap_or(rest)
                        .len();
            }
        }
        written += &text[copied_to..];
        if !written.is_empty() && !written.ends_with(['\r', '\n']) {
            written += newline;
        }
        let failing = run
            .results
            .iter()
            .filter(|(id, result)| result.is_firm_failure() && !flaky.contains(id));
        let mut added: Vec<&TestId> = failing
            .map(|(id, _)| id)
            .filter(|id| !kept.contains(id))
            .collect();
        added.sort_unstable();
        written.extend(added.iter().map(|id| id.to_line() + newline));
        Regenerated {
            text: written,
            added: added.len(),
            removed: self.entries.len() - kept.len(),
        }
    }
}

impl TestId {
    /// The line that lists this test.
    pub fn to_line(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        if is_plain(self) {
            self.to_string()
        } else {
            format!("{}#{}", quoted(&self.suite), quoted(&self.name))
        }
    }
}

pub fn parse_line(line: &str) -> TestId {
    let line = line.trim();
    let quoted = || {
        let mut strings = serde_json::Deserializer::from_str(line).into_iter::<String>();
        let suite = strings.next()?.ok()?;
        let name: String =
            serde_json::from_str(line[strings.byte_offset()..].strip_prefix('#')?).ok()?;
        Some(TestId::new(&suite, &name))
    };
    let (suite, name) = line.split_once('#').unwrap_or((line, TestId::ABORTED));
    line.starts_with('"')
        .then(quoted)
        .flatten()
        .unwrap_or_else(|| TestId::new(suite, name))
}

/// Whether `suite#test` reads back as this id.
fn is_plain(id: &TestId) -> bool {
    let is_odd = |c: char| c.is_control() || c == '\u{feff}';
    !id.suite.is_empty()
        && !id
            .suite
            .starts_with(|c: char| c.is_whitespace() || c == '"')
        && !id.suite.contains('#')
        && !id.name.ends_with(char::is_whitespace)
        && !id.suite.contains(is_odd)
        && !id.name.contains(is_odd)
}

pub fn flattened(id: &TestId) -> TestId {
    parse_line(&id.to_string().replace(['\r', '\n'], " "))
}
