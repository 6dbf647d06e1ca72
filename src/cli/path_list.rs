//! Reads `--paths-from`: a plain list, or the output of `git diff --name-only`, `--name-status` or `-z`.

use bstr::{BString, ByteSlice, ByteVec};

use crate::change::{Change, Status};

pub fn parse(list: &[u8]) -> Vec<Change> {
    let mut changes = Vec::new();
    if list.contains(&0) {
        let fields: Vec<&[u8]> = list
            .split_str("\0")
            .filter(|field| !field.is_empty())
            .collect();
        changes = with_statuses(&fields).unwrap_or_else(|| {
            fields
                .iter()
                .map(|&path| Change::new(path, Status::Present))
                .collect()
        });
    } else {
        for line in list
            .split(|byte| b"\r\n".contains(byte))
            .map(<[u8]>::trim)
            .filter(|line| !line.is_empty())
        {
            let fields: Vec<&[u8]> = line.split_str("\t").collect();
            changes.extend(
                with_statuses(&fields).unwrap_or_else(|| vec![Change::new(line, Status::Present)]),
            );
        }
        changes
            .iter_mut()
            .for_each(|change| change.path = unquoted(&change.path));
    }
    for change in changes
        .iter_mut()
        .filter(|change| change.path.starts_with(b"./"))
    {
        change.path.drain(..2);
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    changes.dedup();
    changes
}

/// None unless all the fields are status letters followed by their paths.
fn with_statuses(mut fields: &[&[u8]]) -> Option<Vec<Change>> {
    let mut changes = Vec::new();
    loop {
        let (path, status, rest) = match *fields {
            [] => return Some(changes),
            [b"A", path, ref rest @ ..] | [[b'C', b'0'..=b'9', ..], _, path, ref rest @ ..] => {
                (path, Status::Added, rest)
            }
            [b"M" | b"T", path, ref rest @ ..] => (path, Status::Modified, rest),
            [b"D", path, ref rest @ ..] => (path, Status::Deleted, rest),
            [[b'R', b'0'..=b'9', ..], old, new, ref rest @ ..] => {
                changes.push(Change::new(old, Status::Deleted));
                (new, Status::Added, rest)
            }
            _ => return None,
        };
        changes.push(Change::new(path, status));
        fields = rest;
    }
}

/// Git writes `café` as `"caf\303\251"`.
fn unquoted(path: &[u8]) -> BString {
    let Some(mut rest) = path
        .strip_prefix(b"\"")
        .and_then(|inner| inner.strip_suffix(b"\""))
    else {
        return path.into();
    };
    let mut plain = BString::default();
    loop {
        let (byte, length) = match *rest {
            [] => return plain,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', letter, ..] => (
                b"abtnvfr"
                    .find_byte(letter)
                    .map_or(letter, |index| 7 + index as u8),
                2,
            ),
            [byte, ..] => (byte, 1),
        };
        plain.push_byte(byte);
        rest = &rest[length..];
    }
}
