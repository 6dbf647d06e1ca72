//! The file-size limit.

use bstr::BString;

use crate::change::Change;
use crate::pattern::Paths;
use crate::pattern::matcher::Matcher;
use crate::text::problem::Problem;

pub struct SizeLimit {
    /// The largest size that passes. None when the check is off.
    pub bytes: Option<u64>,
    pub allow: Paths,
    /// Also check files that only an earlier commit of the pull request holds.
    pub history: bool,
}

impl Default for SizeLimit {
    fn default() -> Self {
        Self {
            bytes: Some(1 << 20),
            allow: Paths::default(),
            history: false,
        }
    }
}

/// The outcome of the check.
pub enum SizeCheck {
    NotApplicable,
    /// Git gave no diff to check. This holds the reason.
    Skipped(String),
    /// Some size in the diff could not be read, for this reason.
    Failed(String),
    Made {
        limit: u64,
        oversized: Vec<Oversized>,
    },
}

pub struct Oversized {
    pub path: BString,
    pub bytes: u64,
    /// The commit that has the file, if the end result does not.
    pub commit: Option<String>,
}

impl SizeCheck {
    pub fn passes(&self) -> bool {
        match self {
            Self::NotApplicable | Self::Skipped(_) => true,
            Self::Failed(_) => false,
            Self::Made { oversized, .. } => oversized.is_empty(),
        }
    }
}

impl SizeLimit {
    /// The indexes of the changes that `allow` does not cover.
    pub fn subjects(&self, changes: &[Change]) -> Result<Vec<usize>, Problem> {
        let groups = Matcher::new([&self.allow]).groups(changes)?;
        let others = groups
            .into_iter()
            .filter(|group| group.matched.lists.is_empty());
        Ok(others.flat_map(|group| group.positions).collect())
    }
}

const UNITS: [(&str, u64); 12] = [
    ("GiB", 1 << 30),
    ("MiB", 1 << 20),
    ("KiB", 1 << 10),
    ("bytes", 1),
    ("B", 1),
    ("", 1),
    ("GB", 1_000_000_000),
    ("MB", 1_000_000),
    ("kB", 1_000),
    ("G", 1 << 30),
    ("M", 1 << 20),
    ("K", 1 << 10),
];

/// Reads `1 MiB`, `500kB`, `1048576`, or `off` as None.
pub fn parse_limit(text: &str) -> Result<Option<u64>, Problem> {
    if ["off", "false"].contains(&text.trim().to_lowercase().as_str()) {
        return Ok(None);
    }
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    match (
        number.trim().replace('_', "").parse::<f64>(),
        Problem::choose("unit", unit, UNITS),
    ) {
        (Ok(number @ 0.0..), Ok(unit)) => Ok(Some((number * unit as f64) as u64)),
        _ => Err(Problem::new(format!("`{text}` is not a size"))
            .help("write a number of bytes, a size such as `1.5 MiB` or `500 kB`, or `off`")),
    }
}

/// The size in the largest unit that states it exactly.
pub fn show(bytes: u64) -> String {
    match UNITS
        .iter()
        .find(|(_, unit)| bytes > 0 && bytes.is_multiple_of(*unit))
    {
        Some(&(name, unit)) if unit > 1 => format!("{} {name}", bytes / unit),
        _ => format!("{bytes} bytes"),
    }
}
