//! The lines of a list of tests.

use std::sync::Arc;

use crate::results::TestName;

/// A comment that says which suite the entries below it are in, up to the next blank line or heading.
/// Being a comment, it leaves the file readable by tools that know only `class#name`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Heading {
    pub suite: Arc<str>,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// An entry follows its test to another suite.
    FollowsMoves,
    /// Other tests have these names too, so an entry stands for one failure in exactly this suite.
    ThisSuiteOnly,
}

impl Reach {
    fn prefix(self) -> &'static str {
        match self {
            Self::FollowsMoves => "# in suite ",
            Self::ThisSuiteOnly => "# only in suite ",
        }
    }
}

impl Heading {
    pub fn parse(line: &str) -> Option<Self> {
        for reach in [Reach::FollowsMoves, Reach::ThisSuiteOnly] {
            if let Some(quoted) = line.trim().strip_prefix(reach.prefix()) {
                let suite = serde_json::from_str::<String>(quoted).ok()?.into();
                return Some(Self { suite, reach });
            }
        }
        None
    }

    pub fn to_line(&self) -> String {
        format!("{}{}", self.reach.prefix(), quoted(&self.suite))
    }
}

impl TestName {
    /// Reads `class#name`, or `"class"#"name"` as JSON strings. A bare class is its abort.
    pub fn from_line(line: &str) -> Self {
        let line = line.trim();
        if line.starts_with('"')
            && let Some(name) = Self::from_quoted(line)
        {
            return name;
        }
        let (class, name) = line.split_once('#').unwrap_or((line, Self::ABORTED));
        Self::new(class, name)
    }

    fn from_quoted(line: &str) -> Option<Self> {
        let mut strings = serde_json::Deserializer::from_str(line).into_iter::<String>();
        let class = strings.next()?.ok()?;
        let rest = line[strings.byte_offset()..].strip_prefix('#')?;
        let name: String = serde_json::from_str(rest).ok()?;
        Some(Self::new(&class, &name))
    }

    pub fn to_line(&self) -> String {
        if self.needs_quotes() {
            format!("{}#{}", quoted(&self.class), quoted(&self.name))
        } else {
            self.to_string()
        }
    }

    /// How a line written by hand or by another tool reads, if that is not this name: with line breaks as
    /// spaces, and its ends trimmed.
    pub fn flattened(&self) -> Option<Self> {
        self.needs_quotes()
            .then(|| Self::from_line(&self.to_string().replace(['\r', '\n'], " ")))
    }

    /// Whether `class#name` would read back as another name.
    fn needs_quotes(&self) -> bool {
        let is_odd = |c: char| c.is_control() || c == '\u{feff}';
        self.class.is_empty()
            || self
                .class
                .starts_with(|c: char| c.is_whitespace() || c == '"')
            || self.class.contains('#')
            || self.name.ends_with(char::is_whitespace)
            || self.class.contains(is_odd)
            || self.name.contains(is_odd)
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
