//! Reads the values of `<name>` out of a path that a pattern is known to match.

use regex::{Regex, escape};

use super::Pattern;
use super::form::{Form, Part, spans_segments};
use super::syntax::Operator;

/// Each capture's name and value, in the pattern's order.
pub type Captured = Vec<(String, String)>;

#[derive(Debug)]
pub struct Extractor {
    regex: Regex,
    names: Vec<String>,
}

impl Pattern {
    /// None if the pattern captures nothing from this path.
    pub fn captured(&self, path: &str) -> Option<Captured> {
        let extractors = self
            .extractors
            .get_or_init(|| self.forms.iter().filter_map(Extractor::new).collect());
        // For `<name>{,_test}`, `a_test` means `a`.
        let length =
            |captured: &Captured| captured.iter().map(|(_, value)| value.len()).sum::<usize>();
        extractors
            .iter()
            .filter_map(|extractor| extractor.extract(path))
            .min_by_key(length)
    }
}

impl Extractor {
    fn new(form: &Form) -> Option<Self> {
        let name = |part: &Part| {
            if let Part::Capture(name) = part {
                Some(name.to_string())
            } else {
                None
            }
        };
        let names: Vec<String> = form.iter().filter_map(name).collect();
        if names.is_empty() {
            return None;
        }
        Some(Self {
            regex: Regex::new(&format!("(?s)^{}$", regex_of(form))).ok()?,
            names,
        })
    }

    fn extract(&self, path: &str) -> Option<Captured> {
        let groups = self.regex.captures(path)?;
        let values = groups
            .iter()
            .skip(1)
            .flatten()
            .map(|value| value.as_str().to_owned());
        Some(self.names.iter().cloned().zip(values).collect())
    }
}

/// The match is already decided, so `!(x)` only has to take up room.
fn regex_of(form: &Form) -> String {
    let regex_of_part = |part: &Part| match part {
        Part::Char(c) => escape(c.encode_utf8(&mut [0; 4])),
        Part::Class(class) => {
            let ranges = class.ranges.iter().filter(|(first, last)| first <= last);
            let ranges: String = ranges
                .map(|&(a, b)| format!(r"\x{{{:x}}}-\x{{{:x}}}", u32::from(a), u32::from(b)))
                .collect();
            if class.negated {
                format!("[^/{ranges}]")
            } else {
                format!("[/{ranges}&&[^/]]")
            }
        }
        Part::Star | Part::TwoStars => "[^/]*".to_owned(),
        Part::Directories => "(?:[^/]*/)*?".to_owned(),
        Part::Rest => ".*".to_owned(),
        Part::Capture(_) => "([^/]+?)".to_owned(),
        Part::Group(operator, forms) => {
            let repeat = match operator {
                Operator::One => "",
                Operator::Optional => "?",
                Operator::Any => "*",
                Operator::AtLeastOne => "+",
                _ if spans_segments(forms) => return ".*?".to_owned(),
                _ => return "[^/]*".to_owned(),
            };
            format!(
                "(?:{}){repeat}",
                forms.iter().map(regex_of).collect::<Vec<_>>().join("|")
            )
        }
    };
    form.iter().map(regex_of_part).collect()
}
