//! Finds paths in strings, also when they are joined from parts: `"..", "..", "docs"`.

use bstr::ByteSlice;

use super::lexer::{Recent, Token};
use super::mentions::Mention;

const LONGEST_PATH: usize = 1024;

/// Words that join two parts of a path, or that may stand between them.
fn joins(word: &[u8]) -> bool {
    matches!(
        word,
        b"join"
            | b"Join"
            | b"joinpath"
            | b"resolve"
            | b"push"
            | b"get"
            | b"of"
            | b"File"
            | b"Path"
            | b"separator"
            | b"os"
            | b"sep"
            | b"unwrap"
            | b"expect"
            | b"absolute"
            | b"canonicalize"
            | b"__file__"
    )
}

fn climbs(word: &[u8]) -> bool {
    matches!(
        word,
        b"parent"
            | b"parents"
            | b"getParent"
            | b"getParentFile"
            | b"dirname"
            | b"Dir"
            | b"ancestors"
    )
}

/// Words by which code learns where it is. Without one, `parent` is likely not about directories.
fn locates(word: &[u8]) -> bool {
    matches!(
        word,
        b"__file__"
            | b"__dirname"
            | b"__filename"
            | b"meta"
            | b"CARGO_MANIFEST_DIR"
            | b"current_dir"
            | b"Caller"
            | b"Getwd"
            | b"cwd"
            | b"user.dir"
    )
}

/// `__dirname` or `import.meta.dirname`.
fn is_own_directory(word: &[u8], recent: &[Token; 4]) -> bool {
    let is_of_module = matches!(recent, [.., Token::Word(b"meta"), Token::Symbol(b'.')]);
    word == b"__dirname" || word == b"dirname" && is_of_module
}

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// `..`, `./` or the file's own directory.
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
    pub fn take(&mut self, token: Token, recent: &Recent) {
        match token {
            Token::Text(_) if matches!(recent.in_order(), [.., Token::Word(b"expect"), _]) => {}
            Token::Text(text) if text.len() <= LONGEST_PATH && !text.contains(&b'\n') => {
                self.knows_location |= locates(text);
                self.text(text, &recent.in_order());
            }
            Token::Word(word) => {
                self.knows_location |= locates(word);
                if is_own_directory(word, &recent.in_order()) {
                    // In `dirname(__dirname)`, the climb has begun the path already.
                    if !matches!(&self.current, Some((Start::Climbed, path)) if path.is_empty()) {
                        self.start(Start::Relative, String::new());
                    }
                } else if climbs(word) {
                    self.start(Start::Climbed, String::new());
                } else if self.current.is_some() && !word[0].is_ascii_digit() && !joins(word) {
                    self.end();
                }
            }
            Token::Symbol(b',' | b'/' | b'+' | b'(' | b')' | b'.' | b'[' | b']' | b'?') => {}
            _ => self.end(),
        }
    }

    fn text(&mut self, text: &[u8], recent: &[Token; 4]) {
        let is_relative = text == b".."
            || text.ends_with(b"/..")
            || text.windows(2).any(|pair| matches!(pair, b"./" | b".\\"));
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
        if let Some(path) = self.current.take() {
            self.finished.push(path);
        }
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

fn only_climbs(path: &str) -> bool {
    path.bytes().all(|byte| b"./\\".contains(&byte))
}

/// `join(root, `, `root.join(`, `root / ` or `root + `.
fn follows_variable(recent: &[Token; 4]) -> bool {
    use Token::{Symbol, Word};
    match recent {
        [Word(function), Symbol(b'('), Word(_), Symbol(b',')] => joins(function),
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

/// Settings need no `./` before a file: `scripts/setup.js`, or the same after `<rootDir>/` or `${root}/`.
pub fn file_in_setting(text: &str) -> Option<&str> {
    let (_, name) = text.rsplit_once('/')?;
    let is_one_file = name.contains('.')
        && text.len() <= LONGEST_PATH
        && !text.contains(|c: char| c.is_whitespace() || ":*".contains(c));
    let after_placeholder = text.split_once(">/").or_else(|| text.split_once("}/"));
    is_one_file.then(|| after_placeholder.map_or(text, |(_, path)| path))
}
