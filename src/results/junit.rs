//! JUnit XML, streamed. Cases are counted as elements, since producers' own counters are often wrong.

use std::{
    borrow::Cow,
    io::{self, BufRead},
    sync::Arc,
};

use quick_xml::{
    Reader, XmlVersion,
    escape::resolve_predefined_entity,
    events::{BytesStart, Event},
};

use super::{Outcome, Report, Signatures, TestId, TestResult};

const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Suite,
    Case,
    Failure,
    Other,
}

#[derive(Default)]
struct Suite {
    /// Its own name, or else the nearest one above it.
    name: Arc<str>,
    claims_failures: bool,
    /// A failed or flaky case in it accounts for its counters.
    is_explained: bool,
    own_failure: Option<FailureText>,
}

struct Case {
    id: TestId,
    is_skipped: bool,
    failure: Option<FailureText>,
}

#[derive(Default)]
struct FailureText {
    text: String,
    error_type: String,
}

struct Parser<'a> {
    signatures: &'a Signatures,
    trusts_counters: bool,
    open: Vec<Element>,
    suites: Vec<Suite>,
    open_cases: Vec<Case>,
    cases: Vec<(TestId, TestResult)>,
    has_root: bool,
}

/// With `trusts_counters`, a suite that counts failures but shows none has aborted.
pub fn read(
    input: impl BufRead,
    signatures: &Signatures,
    trusts_counters: bool,
) -> Result<Report, String> {
    let mut parser = Parser {
        signatures,
        trusts_counters,
        open: vec![],
        suites: vec![],
        open_cases: vec![],
        cases: vec![],
        has_root: false,
    };
    let mut reader = Reader::from_reader(input);
    reader.config_mut().allow_dangling_amp = true;
    let mut buffer = Vec::new();
    // After text, the reader has already looked at what follows, and must read that itself.
    let mut follows_text = false;
    loop {
        if !follows_text && !parser.wants_text() {
            skip_character_data(&mut reader.stream()).map_err(|error| error.to_string())?;
        }
        buffer.clear();
        let event = reader.read_event_into(&mut buffer);
        let malformed = |error| {
            format!(
                "it is cut off or malformed near byte {}: {error}",
                reader.error_position()
            )
        };
        let event = event.map_err(malformed)?;
        follows_text = matches!(event, Event::Text(_));
        match event {
            Event::Start(tag) => parser.start(&tag)?,
            Event::Empty(tag) => parser.start(&tag).map(|()| parser.end())?,
            Event::End(_) => parser.end(),
            Event::Text(text) => parser.text(&text.xml10_content()),
            Event::CData(text) => parser.text(&text.xml10_content()),
            Event::GeneralRef(entity) => match entity.resolve_char_ref() {
                Ok(Some(c)) => parser.text(c.encode_utf8(&mut [0; 4])),
                _ => parser.text(resolve_predefined_entity(&entity).unwrap_or_default()),
            },
            Event::Eof if !parser.has_root => {
                return Err("it is empty, or neither XML nor JSON".to_owned());
            }
            Event::Eof if !parser.open.is_empty() => {
                return Err("it is cut off before its elements close".to_owned());
            }
            Event::Eof => {
                return Ok(Report {
                    cases: parser.cases,
                    has_unique_ids: false,
                });
            }
            _ => {}
        }
    }
}

impl Parser<'_> {
    fn start(&mut self, tag: &BytesStart) -> Result<(), String> {
        let parent = self.open.last().copied();
        let element = match (tag.local_name().into_inner(), parent) {
            ("testsuites" | "testsuite", _) if self.open_cases.is_empty() => {
                self.start_suite(tag)?
            }
            (root, None) => {
                return Err(format!(
                    "its root is <{root}>, not <testsuites> or <testsuite>"
                ));
            }
            ("testcase", _) => self.start_case(tag)?,
            ("failure" | "error", Some(Element::Case | Element::Suite)) => {
                let [message, error_type] = attributes(tag, ["message", "type"])?;
                let own = self.suites.last_mut().map(|suite| &mut suite.own_failure);
                if let Some(failure) = self
                    .open_cases
                    .last_mut()
                    .map(|case| &mut case.failure)
                    .or(own)
                {
                    let failure = failure.get_or_insert_default();
                    failure.text.extend(["\n", &message, "\n"]);
                    failure.error_type.extend([&error_type, " "]);
                }
                Element::Failure
            }
            (name, parent) => {
                if let (Some(case), Some(suite), Some(Element::Case)) =
                    (self.open_cases.last_mut(), self.suites.last_mut(), parent)
                {
                    case.is_skipped |= name == "skipped";
                    suite.is_explained |= name.starts_with("flaky");
                }
                Element::Other
            }
        };
        self.has_root = true;
        self.open.push(element);
        if self.open.len() > MAX_DEPTH {
            Err(format!("it nests deeper than the limit of {MAX_DEPTH}"))
        } else {
            Ok(())
        }
    }

    fn start_suite(&mut self, tag: &BytesStart) -> Result<Element, String> {
        let [name, errors, failures] = attributes(tag, ["name", "errors", "failures"])?;
        let is_wrapper = tag.local_name().into_inner() == "testsuites";
        let inherited = self
            .suites
            .last()
            .map(|outer| Arc::clone(&outer.name))
            .unwrap_or_default();
        self.suites.push(Suite {
            name: if name.is_empty() || is_wrapper {
                inherited
            } else {
                name.into()
            },
            claims_failures: [errors, failures]
                .iter()
                .any(|count| count.trim().parse().is_ok_and(|count: u64| count > 0)),
            ..Suite::default()
        });
        Ok(Element::Suite)
    }

    fn start_case(&mut self, tag: &BytesStart) -> Result<Element, String> {
        let [class, name, status, result] =
            attributes(tag, ["classname", "name", "status", "result"])?;
        // Neighbouring cases share their class, and one copy of it.
        let suite = match self.cases.last() {
            _ if class.is_empty() => self
                .suites
                .last()
                .map(|suite| Arc::clone(&suite.name))
                .unwrap_or_default(),
            Some((previous, _)) if *previous.suite == *class => Arc::clone(&previous.suite),
            _ => class.into(),
        };
        // Some producers say it in an attribute, with no child.
        let says = |words: &[&str]| {
            words
                .iter()
                .any(|word| status.eq_ignore_ascii_case(word) || result.eq_ignore_ascii_case(word))
        };
        let is_skipped = says(&["notrun", "disabled", "skipped"]);
        let failure = says(&["fail", "failed", "failure", "error"]).then(FailureText::default);
        self.open_cases.push(Case {
            id: TestId {
                suite,
                name: name.into(),
            },
            is_skipped,
            failure,
        });
        Ok(Element::Case)
    }

    fn end(&mut self) {
        let (id, failure, is_skipped) = match self.open.pop() {
            Some(Element::Case) => {
                let Some(case) = self.open_cases.pop() else {
                    return;
                };
                (case.id, case.failure, case.is_skipped)
            }
            Some(Element::Suite) => {
                let Some(suite) = self.suites.pop() else {
                    return;
                };
                let has_aborted =
                    self.trusts_counters && suite.claims_failures && !suite.is_explained;
                self.explain(suite.is_explained);
                let Some(failure) = suite
                    .own_failure
                    .or_else(|| has_aborted.then(FailureText::default))
                else {
                    return;
                };
                (
                    TestId {
                        suite: suite.name,
                        name: TestId::ABORTED.into(),
                    },
                    Some(failure),
                    false,
                )
            }
            _ => return,
        };
        self.explain(failure.is_some());
        let (status, outcome) = match (&failure, is_skipped) {
            (Some(_), _) => ("FAILED", Outcome::Failed),
            (None, true) => ("SKIPPED", Outcome::Skipped),
            (None, false) => ("PASSED", Outcome::Passed),
        };
        let failure = failure.map(|failure| {
            Box::new(self.signatures.failure(
                failure.text.trim_start_matches('\n'),
                failure.error_type.trim(),
            ))
        });
        self.cases.push((
            id,
            TestResult {
                status: status.into(),
                outcome,
                parameters: None,
                failure,
            },
        ));
    }

    fn explain(&mut self, is_explained: bool) {
        if let Some(suite) = self.suites.last_mut() {
            suite.is_explained |= is_explained;
        }
    }

    fn open_failure(&mut self) -> Option<&mut FailureText> {
        let own = self.suites.last_mut().map(|suite| &mut suite.own_failure);
        let failure = self
            .open_cases
            .last_mut()
            .map(|case| &mut case.failure)
            .or(own)?;
        failure
            .as_mut()
            .filter(|_| self.open.last() == Some(&Element::Failure))
    }

    /// Only the signatures need all of a failure's body.
    fn wants_text(&mut self) -> bool {
        const ENOUGH_FOR_A_SUMMARY: usize = 500;
        let has_signatures = !self.signatures.is_empty();
        self.open_failure()
            .is_some_and(|failure| has_signatures || failure.text.len() < ENOUGH_FOR_A_SUMMARY)
    }

    fn text(&mut self, text: &str) {
        if let Some(failure) = self.open_failure() {
            failure.text += text;
        }
    }
}

/// The values of these attributes. An absent one is empty.
fn attributes<'a, const N: usize>(
    tag: &'a BytesStart,
    names: [&str; N],
) -> Result<[Cow<'a, str>; N], String> {
    let mut values = [const { Cow::Borrowed("") }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute
            .map_err(|error| format!("an attribute of <{}> is malformed: {error}", tag.name().0))?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.0) {
            // Producers write references that XML forbids, such as `&#0;`.
            values[index] = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .unwrap_or(attribute.value);
        }
    }
    Ok(values)
}

/// Passes over text and CDATA without holding them: logs are most of a report, and can be any size.
fn skip_character_data(input: &mut impl BufRead) -> io::Result<()> {
    const CDATA: &[u8] = b"<![CDATA[";
    loop {
        let buffer = input.fill_buf()?;
        let (length, in_cdata) = match memchr::memchr(b'<', buffer) {
            Some(at) if buffer[at..].starts_with(CDATA) => (at + CDATA.len(), true),
            Some(at) => (at, false),
            None => (buffer.len(), false),
        };
        if length == 0 {
            return Ok(());
        }
        input.consume(length);
        if in_cdata {
            skip_to_end_of_cdata(input)?;
        }
    }
}

fn skip_to_end_of_cdata(input: &mut impl BufRead) -> io::Result<()> {
    // The last two bytes read, for a `]]>` that straddles two buffers.
    let mut tail = [0; 2];
    loop {
        let buffer = input.fill_buf()?;
        if buffer.is_empty() {
            return Err(io::Error::other("it is cut off inside a CDATA section"));
        }
        let before = |at: usize, back: usize| {
            at.checked_sub(back)
                .map_or_else(|| tail[2 + at - back], |at| buffer[at])
        };
        let end = memchr::memchr_iter(b'>', buffer)
            .find(|&at| before(at, 1) == b']' && before(at, 2) == b']');
        let length = end.map_or(buffer.len(), |at| at + 1);
        tail = [before(length, 2), before(length, 1)];
        input.consume(length);
        if end.is_some() {
            return Ok(());
        }
    }
}
