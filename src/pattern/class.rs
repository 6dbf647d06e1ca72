//! Character classes: `[a-c]`, `[!.]`, `[[:digit:]]`.

/// A set of characters. `/` is never a member.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub negated: bool,
    pub ranges: Vec<(char, char)>,
}

/// Each name with the first and last characters of its ranges.
const POSIX_CLASSES: [(&str, &str); 14] = [
    ("[:alnum:]", "09AZaz"),
    ("[:alpha:]", "AZaz"),
    ("[:ascii:]", "\0\x7f"),
    ("[:blank:]", "\t\t  "),
    ("[:cntrl:]", "\0\x1f\x7f\x7f"),
    ("[:digit:]", "09"),
    ("[:graph:]", "!~"),
    ("[:lower:]", "az"),
    ("[:print:]", " ~"),
    ("[:punct:]", "!/:@[`{~"),
    ("[:space:]", "\t\r  "),
    ("[:upper:]", "AZ"),
    ("[:word:]", "09AZ__az"),
    ("[:xdigit:]", "09AFaf"),
];

impl Class {
    pub const ANY: Self = Self {
        negated: true,
        ranges: Vec::new(),
    };

    /// Reads the class that `text` starts with, and returns the text after it. None if it is never closed.
    pub fn parse(text: &str) -> Option<(Self, &str)> {
        let text = text.strip_prefix('[').filter(|text| text.contains(']'))?;
        let negated = text.starts_with(['!', '^']);
        let mut rest = if negated { &text[1..] } else { text };
        let mut ranges = Vec::new();
        loop {
            // A `]` in first place is a member.
            if let Some(after) = rest.strip_prefix(']').filter(|_| !ranges.is_empty()) {
                return Some((Self { negated, ranges }, after));
            }
            let posix_class = POSIX_CLASSES
                .iter()
                .find(|(name, _)| rest.starts_with(name));
            if let Some((name, bounds)) = posix_class {
                for pair in bounds.as_bytes().chunks(2) {
                    ranges.push((pair[0].into(), pair[1].into()));
                }
                rest = &rest[name.len()..];
                continue;
            }
            let (first, after_first) = unescape_one(rest)?;
            let (last, after_last) = match after_first.strip_prefix('-') {
                Some(end) if !end.starts_with(']') => unescape_one(end)?,
                _ => (first, after_first),
            };
            ranges.push((first, last));
            rest = after_last;
        }
    }

    pub fn contains(&self, c: char) -> bool {
        let mut ranges = self.ranges.iter();
        let is_listed = ranges.any(|&(first, last)| (first..=last).contains(&c));
        c != '/' && is_listed != self.negated
    }

    /// `[(]` is one way to write a literal `(`.
    pub fn is_one_character(&self) -> bool {
        !self.negated && matches!(self.ranges[..], [(first, last)] if first == last)
    }
}

/// The first character of `text`, with a backslash before it dropped, and the text after it.
pub fn unescape_one(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    let c = match chars.next()? {
        '\\' => chars.next().unwrap_or('\\'),
        c => c,
    };
    Some((c, chars.as_str()))
}
