//! What is wrong with an input, where, and how to fix it.

use std::{fmt, ops::Range, sync::Arc};

/// A text that the user wrote: a file, or an input of the action.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub is_file: bool,
}

impl Source {
    pub fn file(name: impl Into<String>, text: String) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text,
            is_file: true,
        })
    }

    pub fn input(name: &str, text: &str) -> Arc<Self> {
        Arc::new(Self {
            name: format!("input `{name}`"),
            text: text.to_owned(),
            is_file: false,
        })
    }

    pub fn place(self: &Arc<Self>, bytes: Range<usize>) -> Place {
        let start = self.text.floor_char_boundary(bytes.start);
        let end = self.text.ceil_char_boundary(bytes.end).max(start);
        Place {
            source: Arc::clone(self),
            bytes: start..end,
        }
    }

    /// The lines of a list file that are neither blank nor `#` comments.
    pub fn entries(self: &Arc<Self>) -> impl Iterator<Item = Place> {
        let mut start = 0;
        self.text
            .split_inclusive(['\r', '\n'])
            .filter_map(move |line| {
                let bytes = start..start + line.trim_end_matches(['\r', '\n']).len();
                start += line.len();
                let content = line.trim();
                (!content.is_empty() && !content.starts_with('#')).then(|| self.place(bytes))
            })
    }
}

#[derive(Clone, Debug)]
pub struct Place {
    pub source: Arc<Source>,
    pub bytes: Range<usize>,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.source.text[self.bytes.clone()]
    }

    pub fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', self.before().as_bytes()).count() + 1
    }

    pub fn column(&self) -> usize {
        self.before()
            .chars()
            .rev()
            .take_while(|&c| c != '\n')
            .count()
            + 1
    }

    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(message).at(self)
    }

    fn before(&self) -> &str {
        &self.source.text[..self.bytes.start]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        if self == Self::Error {
            "error"
        } else {
            "warning"
        }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    pub help: Option<String>,
    pub place: Option<Place>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            help: None,
            place: None,
        }
    }

    pub fn at(self, place: &Place) -> Self {
        Self {
            place: Some(place.clone()),
            ..self
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    /// A name that is none of the `known` ones, with the nearest of them as the fix.
    pub fn unknown<S: AsRef<str>>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        Self::new(format!("unknown {kind} `{name}`")).help(suggestion(name, known))
    }

    /// The choice called `name`, whatever its case and the space around it.
    pub fn choose<'a, T>(
        kind: &str,
        name: &str,
        choices: impl IntoIterator<Item = (&'a str, T)> + Clone,
    ) -> Result<T, Self> {
        let chosen = choices
            .clone()
            .into_iter()
            .find(|(choice, _)| choice.eq_ignore_ascii_case(name.trim()));
        let names = choices.into_iter().map(|(choice, _)| choice);
        chosen
            .map(|(_, value)| value)
            .ok_or_else(|| Self::unknown(kind, name, names))
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// Points to the known name nearest to `name`, and lists them all when they are few.
pub fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    const MOST_LISTED: usize = 12;
    let comparable = |name: &str| name.chars().take(64).collect::<String>().to_lowercase();
    let known: Vec<S> = known.into_iter().collect();
    let name = comparable(name);
    let nearest = known
        .iter()
        .min_by_key(|known| strsim::osa_distance(&name, &comparable(known.as_ref())));
    match nearest.map(AsRef::as_ref) {
        None => "none is defined".to_owned(),
        Some(nearest) if (2..=MOST_LISTED).contains(&known.len()) => {
            let all: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
            format!(
                "did you mean `{nearest}`? The choices are: {}",
                all.join(", ")
            )
        }
        Some(nearest) => format!("did you mean `{nearest}`?"),
    }
}
