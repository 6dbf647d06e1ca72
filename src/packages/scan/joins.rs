//! Finds paths in strings, also when they are joined from parts: `"..", "..", "docs"`.

use bstr::ByteSlice;

use super::lexer::Token;
use super::mentions::Mention;

const LONGEST_PATH: usize = 1024;

/// Words that join two parts of a path, or that may stand between them.
const JOINING: [&str; 17] = [
    "join",
    "Join",
    "joinpath",
    "resolve",
    "push",
    "get",
    "of",
    "File",
    "Path",
    "separator",
    "os",
    "sep",
    "unwrap",
    "expect",
    "absolute",
    "canonicalize",
    "__file__",
];
const CLIMBING: [&str; 7] = [
    "parent",
    "parents",
    "getParent",
    "getParentFile",
    "dirname",
    "Dir",
    "ancestors",
];
/// Words by which code learns where it is. Without one, `parent` is likely not about directories.
const LOCATING: [&str; 10] = [
    "__file__",
    "__dirname",
    "__filename",
    "meta",
    "CARGO_MANIFEST_DIR",
    "current_dir",
    "Caller",
    "Getwd",
    "cwd",
    "user.dir",
];

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// `..` or `./`.
    Relative,
    /// A call such as `parent()`.
    Climbed,
    /// A variable, which may hold a directory that was climbed to elsewhere in the file.
    Variable,
}

#[derive(Default)]
pub struct Joiner {
    current: Option<(Start, String)>,
    finished: Vec<(Start, String)>,
    knows_location: bool,
}

impl Joiner {
    pub fn take(&mut self, token: Token, recent: &[Token; 4]) {
        match token {
            Token::Text(_) if matches!(recent, [.., Token::Word(b"expect"), _]) => {}
            Token::Text(text) if text.len() <= LONGEST_PATH && !text.contains(&b'\n') => {
                self.knows_location |= is_among(text, &LOCATING);
                self.text(text, recent);
            }
            Token::Word(word) => {
                self.knows_location |= is_among(word, &LOCATING);
                if is_among(word, &CLIMBING) {
                    self.start(Start::Climbed, String::new());
                } else if self.current.is_some()
                    && !word[0].is_ascii_digit()
                    && !is_among(word, &JOINING)
                {
                    self.end();
                }
            }
            Token::Symbol(b',' | b'/' | b'+' | b'(' | b')' | b'.' | b'[' | b']' | b'?') => {}
            _ => self.end(),
        }
    }

    fn text(&mut self, text: &[u8], recent: &[Token; 4]) {
        let is_relative = text == b".."
            || text.contains_str("./")
            || text.contains_str("..\\")
            || text.ends_with(b"/..");
        let is_plain = !text.contains(&b' ');
        if let Some((start, path)) = &mut self.current
            && is_plain
            && path.len() < LONGEST_PATH
            && (!is_relative || *start == Start::Relative && only_climbs(path))
        {
            if !path.is_empty() {
                path.push('/');
            }
            path.push_str(text.to_str_lossy().trim_start_matches('/'));
        } else if is_relative {
            self.end();
            for path in relative_paths(&text.to_str_lossy()) {
                self.start(Start::Relative, path);
            }
        } else if is_plain && follows_variable(recent) {
            self.start(
                Start::Variable,
                text.to_str_lossy().trim_start_matches('/').to_owned(),
            );
        } else {
            self.end();
        }
    }

    fn start(&mut self, start: Start, path: String) {
        self.end();
        self.current = Some((start, path));
    }

    fn end(&mut self) {
        self.finished.extend(self.current.take());
    }

    pub fn finish(mut self) -> Vec<Mention> {
        self.end();
        let holds_ancestor = self.finished.iter().any(|(start, path)| match start {
            Start::Relative => only_climbs(path) && path.contains(".."),
            Start::Climbed => self.knows_location && path.is_empty(),
            Start::Variable => false,
        });
        let mut mentions = Vec::new();
        for (start, path) in self.finished {
            match start {
                _ if only_climbs(&path) => {}
                Start::Relative => mentions.push(Mention::Path(path.into())),
                Start::Climbed if self.knows_location => mentions.push(Mention::Above(path.into())),
                Start::Variable if holds_ancestor => mentions.push(Mention::Above(path.into())),
                _ => {}
            }
        }
        mentions
    }
}

fn is_among(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| known.as_bytes() == word)
}

fn only_climbs(path: &str) -> bool {
    path.bytes().all(|byte| b"./\\".contains(&byte))
}

/// `join(root, `, `root.join(`, `root / ` or `root + `.
fn follows_variable(recent: &[Token; 4]) -> bool {
    use Token::{Symbol, Word};
    match recent {
        [Word(function), Symbol(b'('), Word(_), Symbol(b',')] => is_among(function, &JOINING),
        [
            _,
            Symbol(b'.'),
            Word(b"join" | b"joinpath" | b"resolve"),
            Symbol(b'('),
        ] => true,
        [.., Word(_), Symbol(b'/' | b'+')] => true,
        _ => false,
    }
}

/// The words of a text that start with `..` or `./`, or go on with `..` after a placeholder or variable.
pub fn relative_paths(text: &str) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || "\"'`=:;,()[]<>!".contains(c));
    let path_in = |word: &str| {
        let start = if word.starts_with("./") || word.starts_with("..") {
            0
        } else {
            word.find("/..")? + 1
        };
        let path = &word[start..];
        let first = path.split(['/', '\\']).next()?;
        (matches!(first, "." | "..") && path.len() <= LONGEST_PATH).then(|| path.to_owned())
    };
    words.filter_map(path_in).collect()
}
