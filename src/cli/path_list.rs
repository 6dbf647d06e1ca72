//! Reads `--paths-from`: a plain list, or the output of `git diff --name-only`, `--name-status` or `-z`.

use std::{io::Read, path::Path};

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice, ByteVec};

use crate::change::{Change, Status};
use crate::files;

const MAX_PATHS: usize = 2_000_000;
const MAX_BYTES: usize = 256 << 20;
const CHUNK_BYTES: u64 = 1 << 20;

/// The changes in a file, or in standard input for `-`, sorted by path.
pub fn read(path: &Path) -> Result<Vec<Change>> {
    let list = read_within_limits(path)?;
    let mut changes = match Layout::of(&list) {
        Layout::Lines => parse_lines(&list),
        Layout::NulSeparated => parse_fields(&list),
    };
    ensure!(changes.len() <= MAX_PATHS, too_many_paths(path));
    for change in &mut changes {
        if change.path.starts_with(b"./") {
            change.path.drain(..2);
        }
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup();
    Ok(changes)
}

#[derive(Clone, Copy)]
enum Layout {
    Lines,
    NulSeparated,
}

impl Layout {
    /// The first path ends within the first chunk.
    fn of(list: &[u8]) -> Self {
        if list[..list.len().min(CHUNK_BYTES as usize)].contains(&0) {
            Self::NulSeparated
        } else {
            Self::Lines
        }
    }

    fn is_separator(self, byte: u8) -> bool {
        match self {
            Self::Lines => matches!(byte, b'\r' | b'\n' | 0),
            Self::NulSeparated => byte == 0,
        }
    }

    /// The lines or fields that are not empty.
    fn split(self, list: &[u8]) -> impl Iterator<Item = &[u8]> {
        list.split(move |&byte| self.is_separator(byte))
            .filter(|record| !record.is_empty())
    }

    /// A copy takes three fields: its status and two paths.
    fn most_records(self) -> usize {
        match self {
            Self::Lines => MAX_PATHS,
            Self::NulSeparated => 3 * MAX_PATHS,
        }
    }
}

/// Counts while it reads, so that a list with far too many paths is refused before most of it is in memory.
fn read_within_limits(path: &Path) -> Result<Vec<u8>> {
    let mut reader = files::decoded(files::open(path)?);
    let mut list = Vec::new();
    let mut records = 0;
    let mut in_record = false;
    loop {
        let start = list.len();
        let chunk = reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut list);
        if chunk.with_context(|| format!("cannot read {}", path.display()))? == 0 {
            return Ok(list);
        }
        let layout = Layout::of(&list);
        for &byte in &list[start..] {
            let was_in_record = in_record;
            in_record = !layout.is_separator(byte);
            records += usize::from(in_record && !was_in_record);
        }
        ensure!(records <= layout.most_records(), too_many_paths(path));
        ensure!(
            list.len() <= MAX_BYTES,
            "{} is larger than the limit of 256 MiB",
            path.display()
        );
    }
}

fn too_many_paths(path: &Path) -> String {
    format!(
        "{} lists more paths than the limit of {MAX_PATHS}",
        path.display()
    )
}

fn parse_lines(list: &[u8]) -> Vec<Change> {
    let mut changes = Vec::new();
    for line in Layout::Lines.split(list) {
        let line = line.trim();
        if line.is_empty() {
            continue;
        }
        match with_statuses(line.split(|&byte| byte == b'\t')) {
            Some(listed) => changes.extend(listed),
            None => changes.push(Change::new(line, Status::Present)),
        }
    }
    for change in &mut changes {
        if let [b'"', quoted @ .., b'"'] = change.path.as_slice() {
            change.path = unescaped(quoted);
        }
    }
    changes
}

fn parse_fields(list: &[u8]) -> Vec<Change> {
    let fields = || Layout::NulSeparated.split(list);
    with_statuses(fields()).unwrap_or_else(|| {
        // One past the limit is enough to have the list refused.
        let paths = fields().take(MAX_PATHS + 1);
        paths
            .map(|path| Change::new(path, Status::Present))
            .collect()
    })
}

/// None unless all the fields are status letters followed by their paths. It stops once it is past the limit.
fn with_statuses<'a>(mut fields: impl Iterator<Item = &'a [u8]>) -> Option<Vec<Change>> {
    let mut changes = Vec::new();
    while changes.len() <= MAX_PATHS
        && let Some(letter) = fields.next()
    {
        let status = match letter {
            b"A" => Status::Added,
            b"M" | b"T" => Status::Modified,
            b"D" => Status::Deleted,
            [b'C', b'0'..=b'9', ..] => {
                let _unchanged_source = fields.next()?;
                Status::Added
            }
            [b'R', b'0'..=b'9', ..] => {
                changes.push(Change::new(fields.next()?, Status::Deleted));
                Status::Added
            }
            _ => return None,
        };
        changes.push(Change::new(fields.next()?, status));
    }
    Some(changes)
}

/// Git writes `café` as `"caf\303\251"`.
fn unescaped(mut quoted: &[u8]) -> BString {
    let mut plain = BString::default();
    loop {
        let (byte, length) = match *quoted {
            [] => return plain,
            [b'\\', b'0'..=b'3', b'0'..=b'7', b'0'..=b'7', ..] => (octal(&quoted[1..4]), 4),
            [b'\\', letter, ..] => (escaped_by(letter), 2),
            [byte, ..] => (byte, 1),
        };
        plain.push_byte(byte);
        quoted = &quoted[length..];
    }
}

fn octal(digits: &[u8]) -> u8 {
    digits
        .iter()
        .fold(0, |value, digit| value * 8 + (digit - b'0'))
}

fn escaped_by(letter: u8) -> u8 {
    match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        itself => itself,
    }
}
