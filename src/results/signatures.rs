//! Regular expressions that tell, from a failure's text, that it is flaky or the infrastructure's fault.

use std::sync::Arc;

use regex::Regex;

use super::Failure;
use crate::text::problem::{Problem, Source};

const DEFAULT_INFRASTRUCTURE: &str = "TimeoutException|OutOfMemoryError|UnsatisfiedLinkError|NoClassDefFoundError|\
    NoSuchMethodError|(?i-u:no space left on device|connection refused|connection reset)";

#[derive(Default)]
pub struct Signatures {
    flaky: Vec<Regex>,
    infrastructure: Vec<Regex>,
}

impl Signatures {
    pub fn add_flaky(&mut self, list: &Arc<Source>) -> Result<(), Problem> {
        self.flaky.extend(read(list)?);
        Ok(())
    }

    /// With no list, the built-in one.
    pub fn set_infrastructure(&mut self, list: Option<&Arc<Source>>) -> Result<(), Problem> {
        self.infrastructure = read(list.unwrap_or(&Source::input(
            "infrastructure-errors",
            DEFAULT_INFRASTRUCTURE,
        )))?;
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.flaky.is_empty() && self.infrastructure.is_empty()
    }

    /// `text` is the failure's messages and bodies. Its type counts only towards the infrastructure.
    pub fn failure(&self, text: &str, error_type: &str) -> Failure {
        const LONGEST_SUMMARY: usize = 200;
        let first_line = text
            .lines()
            .map(str::trim)
            .find(|line| !line.is_empty())
            .unwrap_or(error_type);
        Failure {
            summary: first_line[..first_line.floor_char_boundary(LONGEST_SUMMARY)].to_owned(),
            is_flaky: self.flaky.iter().any(|regex| regex.is_match(text)),
            is_infrastructure: self
                .infrastructure
                .iter()
                .any(|regex| regex.is_match(text) || regex.is_match(error_type)),
        }
    }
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

fn read(list: &Arc<Source>) -> Result<Vec<Regex>, Problem> {
    let compile = |line: crate::text::problem::Place| {
        let regex = Regex::new(&from_python(line.text())).map_err(|error| {
            let cause =
                error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
            line.problem(format!("this regular expression cannot be used: {cause}")).help(
                "write one a line, without look-around or backreferences; escape a literal ( or [ with \\",
            )
        })?;
        if regex.is_match("") {
            return Err(line
                .problem("this regular expression matches every failure")
                .help("make it name the error"));
        }
        Ok(regex)
    };
    list.entries().map(compile).collect()
}
