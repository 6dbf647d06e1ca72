//! Regular expressions that tell, from a failure's text, that it is flaky or the infrastructure's fault.

use std::sync::Arc;

use regex::{RegexSet, RegexSetBuilder};

use super::{Cause, Failure};
use crate::text::problem::{Place, Problem, Source};

const USUAL_INFRASTRUCTURE_ERRORS: &str = "TimeoutException|OutOfMemoryError|UnsatisfiedLinkError|NoClassDefFoundError|\
    NoSuchMethodError|(?i-u:no space left on device|connection refused|connection reset)";

pub struct Signatures {
    flaky: RegexSet,
    infrastructure: RegexSet,
}

impl Signatures {
    pub fn read(flaky: &[Arc<Source>], infrastructure: &[Arc<Source>]) -> Result<Self, Problem> {
        Ok(Self {
            flaky: read(flaky)?,
            infrastructure: read(infrastructure)?,
        })
    }

    pub fn usual_infrastructure_errors() -> Arc<Source> {
        Source::input("infrastructure-errors", USUAL_INFRASTRUCTURE_ERRORS)
    }

    pub fn is_empty(&self) -> bool {
        self.flaky.is_empty() && self.infrastructure.is_empty()
    }

    /// `text` is the failure's messages and bodies. Its type counts only towards the infrastructure.
    pub fn failure(&self, text: &str, error_type: &str) -> Failure {
        const LONGEST_SUMMARY: usize = 200;
        let mut lines = text.lines().map(str::trim);
        let first_line = lines.find(|line| !line.is_empty()).unwrap_or(error_type);
        let summary = first_line[..first_line.floor_char_boundary(LONGEST_SUMMARY)].to_owned();

        let is_in = |set: &RegexSet, text| !set.is_empty() && set.is_match(text);
        let cause = if is_in(&self.infrastructure, text) || is_in(&self.infrastructure, error_type)
        {
            Cause::Infrastructure
        } else if is_in(&self.flaky, text) {
            Cause::Flakiness
        } else {
            Cause::Code
        };
        Failure { summary, cause }
    }
}

/// All the lines as one set, so that a failure's text is searched once.
fn read(lists: &[Arc<Source>]) -> Result<RegexSet, Problem> {
    let lines: Vec<Place> = lists.iter().flat_map(|list| list.entries()).collect();
    let set = compile(&lines).map_err(|error| explain(&lines, &error))?;
    if let Some(index) = set.matches("").iter().next() {
        let problem = lines[index].problem("this regular expression matches every failure");
        return Err(problem.help("make it name the error"));
    }
    Ok(set)
}

fn compile(lines: &[Place]) -> Result<RegexSet, regex::Error> {
    const MOST_BYTES: usize = 256 << 20;
    RegexSetBuilder::new(lines.iter().map(|line| from_python(line.text())))
        .size_limit(MOST_BYTES)
        .dfa_size_limit(MOST_BYTES)
        .build()
}

/// A set's error does not say which line is at fault.
fn explain(lines: &[Place], error: &regex::Error) -> Problem {
    for line in lines {
        if let Err(error) = compile(std::slice::from_ref(line)) {
            let text = error.to_string();
            let cause = text.lines().last().unwrap_or_default();
            let cause = cause.trim_start_matches("error: ");
            let help = "write one a line, without look-around or backreferences; escape a literal ( or [ with \\";
            return line
                .problem(format!("this regular expression cannot be used: {cause}"))
                .help(help);
        }
    }
    Problem::new(format!("the lists of errors cannot be used: {error}")).help("shorten them")
}

/// Lists are often written for Python, which takes `\<`, `\>` and a `{` that starts no count as plain text.
fn from_python(mut rest: &str) -> String {
    let mut regex = String::new();
    while let Some(first) = rest.chars().next() {
        let (piece, length) = match rest.as_bytes() {
            [b'\\', b'<' | b'>', ..] => (&rest[1..2], 2),
            [b'\\', b'Z', ..] => (r"\z", 2),
            [b'\\', b'p' | b'P' | b'x', b'{', ..] => (&rest[..3], 3),
            [b'\\', b'\\' | b'{', ..] => (&rest[..2], 2),
            [b'{', b',', b'0'..=b'9', ..] => ("{0", 1),
            [b'{', after @ ..] if !after.first().is_some_and(u8::is_ascii_digit) => (r"\{", 1),
            _ => (&rest[..first.len_utf8()], first.len_utf8()),
        };
        regex += piece;
        rest = &rest[length..];
    }
    regex
}
