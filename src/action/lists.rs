//! The formats of `list-files`. Ordinary names are written exactly as dorny/paths-filter writes them.

use bstr::{ByteSlice, ByteVec};

use crate::text::problem::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListFormat {
    Csv,
    Json,
    Shell,
    Escape,
}

impl ListFormat {
    pub fn from_input(input: Option<&str>) -> Result<Option<Self>, Problem> {
        let formats = [
            ("csv", Self::Csv),
            ("json", Self::Json),
            ("shell", Self::Shell),
            ("escape", Self::Escape),
        ];
        let choices = formats.map(|(name, format)| (name, Some(format)));
        Problem::choose(
            "`list-files`",
            input.unwrap_or("none"),
            [("none", None)].into_iter().chain(choices),
        )
    }

    pub fn write<'a>(self, names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        let mut list = Vec::new();
        for name in names {
            if !list.is_empty() {
                list.push(if matches!(self, Self::Csv | Self::Json) {
                    b','
                } else {
                    b' '
                });
            }
            match self {
                Self::Json => {
                    list.push_str(serde_json::Value::from(name.to_str_lossy()).to_string())
                }
                Self::Csv if name.iter().all(|&byte| is_plain(byte) && byte != b',') => {
                    list.push_str(name)
                }
                Self::Csv => enclose(&mut list, b'"', &name.replace("\"", "\"\"")),
                Self::Shell if name.is_utf8() => quote(&mut list, name),
                Self::Shell | Self::Escape => escape(&mut list, name),
            }
        }
        if self == Self::Json {
            [b"[", &list[..], b"]"].concat()
        } else {
            list
        }
    }
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b",._+:@%/-".contains(&byte)
}

fn enclose(list: &mut Vec<u8>, quote: u8, text: &[u8]) {
    list.push(quote);
    list.push_str(text);
    list.push(quote);
}

/// The lightest quoting that is safe.
fn quote(list: &mut Vec<u8>, name: &[u8]) {
    let is_harmless = |&byte: &u8| is_plain(byte) || byte.is_ascii_whitespace() || byte == b'\'';
    if name.contains(&b'\'') && name.iter().all(is_harmless) {
        return enclose(list, b'"', name);
    }
    for (index, piece) in name.split_str("'").enumerate() {
        if index > 0 {
            list.push_str("\\'");
        }
        if piece.iter().copied().all(is_plain) {
            list.push_str(piece)
        } else {
            enclose(list, b'\'', piece)
        }
    }
}

fn escape(list: &mut Vec<u8>, name: &[u8]) {
    for chunk in name.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                // A shell drops a backslash and the line break after it.
                '\n' => list.push_str("'\n'"),
                _ if u8::try_from(c).is_ok_and(is_plain) => list.push_char(c),
                _ => list.push_str(format!("\\{c}")),
            }
        }
        // The runner reads outputs as UTF-8, so other bytes travel as bash escapes.
        chunk
            .invalid()
            .iter()
            .for_each(|byte| list.push_str(format!("$'\\x{byte:02x}'")));
    }
}
