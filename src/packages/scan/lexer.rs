//! Splits source code into words, strings, symbols and comments. It knows only enough of each language to
//! tell those apart, and recovers at the next line when it is wrong.

use bstr::ByteSlice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    JavaScript,
    Go,
    Python,
    /// Java and its relatives, and C.
    Braces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'s> {
    Word(&'s [u8]),
    /// A string without its quotes. Escapes are as written.
    Text(&'s [u8]),
    Symbol(u8),
    /// A line comment, with its `//`.
    Comment(&'s [u8]),
}

/// The last four tokens. It is a ring, since one is added for every token and they are seldom looked at.
#[derive(Default)]
pub struct Recent<'s> {
    tokens: [Option<Token<'s>>; 4],
    count: usize,
}

impl<'s> Recent<'s> {
    pub fn push(&mut self, token: Token<'s>) {
        self.tokens[self.count % 4] = Some(token);
        self.count += 1;
    }

    /// The nearest comes last.
    pub fn in_order(&self) -> [Token<'s>; 4] {
        [0, 1, 2, 3]
            .map(|offset| self.tokens[(self.count + offset) % 4].unwrap_or(Token::Symbol(b';')))
    }
}

pub struct Lexer<'s> {
    language: Language,
    pub rest: &'s [u8],
    previous: Token<'s>,
    /// For each `${` of a JavaScript template that is open, the braces opened since.
    templates: Vec<usize>,
    /// No `*/` follows, so looking again would only take time.
    has_no_comment_end: bool,
    /// The same for a line on which a regular expression did not end: how many bytes follow that line.
    no_regex_until: usize,
}

impl<'s> Lexer<'s> {
    pub fn new(language: Language, source: &'s [u8]) -> Self {
        Self {
            language,
            rest: source,
            previous: Token::Symbol(b';'),
            templates: Vec::new(),
            has_no_comment_end: false,
            no_regex_until: usize::MAX,
        }
    }

    pub fn advance(&mut self, count: usize) -> &'s [u8] {
        let (taken, rest) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = rest;
        taken
    }

    pub fn take_line(&mut self) -> &'s [u8] {
        self.advance(self.rest.find_byte(b'\n').unwrap_or(self.rest.len()))
    }

    /// Up to `end`, which is dropped.
    fn take_until(&mut self, end: &[u8]) -> &'s [u8] {
        let text = self.advance(self.rest.find(end).unwrap_or(self.rest.len()));
        self.advance(end.len());
        text
    }

    /// The rest of a string with escapes, and the byte that ended it.
    fn take_escaped(&mut self, is_end: impl Fn(&[u8]) -> bool) -> (&'s [u8], Option<u8>) {
        let mut length = 0;
        while length < self.rest.len() && !is_end(&self.rest[length..]) {
            length += if self.rest[length] == b'\\' { 2 } else { 1 };
        }
        (self.advance(length), self.advance(1).first().copied())
    }

    fn string(&mut self, quote: u8) -> Token<'s> {
        let has_long_strings = matches!(self.language, Language::Python | Language::Braces);
        if has_long_strings && self.rest.starts_with(&[quote; 2]) {
            self.advance(2);
            self.take_escaped(|rest| rest[0] == quote && rest.starts_with(&[quote; 3]));
            self.advance(2);
            // Documentation or data, and no path.
            return Token::Symbol(quote);
        }
        let spans_lines = self.language == Language::Rust;
        let is_end = |rest: &[u8]| rest[0] == quote || rest[0] == b'\n' && !spans_lines;
        Token::Text(self.take_escaped(is_end).0)
    }

    fn template(&mut self) -> Token<'s> {
        let (text, end) =
            self.take_escaped(|rest| rest[0] == b'`' || matches!(rest, [b'$', b'{', ..]));
        if end == Some(b'$') {
            self.advance(1);
            self.templates.push(0);
        }
        Token::Text(text)
    }

    /// In Rust and Scala a lone `'` starts a name, so only a `'` around one character is a literal.
    fn character(&mut self) -> Token<'s> {
        match self.rest {
            [b'\\', _, b'\'', ..] => self.advance(3),
            [_, b'\'', ..] => self.advance(2),
            _ => &[],
        };
        Token::Symbol(b'\'')
    }

    fn word(&mut self) -> Token<'s> {
        let length = self.rest.iter().position(|&byte| !is_in_word(byte));
        let word = self.advance(length.unwrap_or(self.rest.len()));
        if self.language == Language::Rust && matches!(word, b"r" | b"br" | b"cr") {
            let hashes = self.rest.iter().take_while(|&&byte| byte == b'#').count();
            if self.rest.get(hashes) == Some(&b'"') {
                self.advance(hashes + 1);
                let end = format!("\"{}", "#".repeat(hashes));
                return Token::Text(self.take_until(end.as_bytes()));
            }
        }
        Token::Word(word)
    }

    /// False if the comment never ends, which makes it something else, such as a glob in markup.
    fn skip_block_comment(&mut self) -> bool {
        let (mut depth, mut at) = (1, 2);
        while depth > 0 && !self.has_no_comment_end {
            let Some(end) = self.rest[at..].find("*/") else {
                self.has_no_comment_end = true;
                break;
            };
            if self.language == Language::Rust {
                depth += self.rest[at..at + end].find_iter("/*").count();
            }
            depth -= 1;
            at += end + 2;
        }
        if depth == 0 {
            self.advance(at);
        }
        depth == 0
    }

    /// A `/` starts a regular expression where a value is due.
    fn skip_regex(&mut self) {
        let is_value_due = match self.previous {
            Token::Symbol(symbol) => b"(,=:[!&|?{;>".contains(&symbol),
            Token::Word(word) => word == b"return",
            _ => false,
        };
        if !is_value_due || self.rest.len() > self.no_regex_until {
            return;
        }
        let (mut at, mut in_class) = (0, false);
        while let Some(&byte) = self.rest.get(at).filter(|&&byte| byte != b'\n') {
            match byte {
                b'\\' => at += 1,
                b'[' | b']' => in_class = byte == b'[',
                b'/' if !in_class => {
                    self.advance(at + 1);
                    return;
                }
                _ => {}
            }
            at += 1;
        }
        self.no_regex_until = self.rest.len().saturating_sub(at);
    }

    fn symbol(&mut self, byte: u8) -> Token<'s> {
        match (byte, self.language, self.templates.last_mut()) {
            (b'"', ..) | (b'\'', Language::JavaScript | Language::Python, _) => {
                return self.string(byte);
            }
            (b'\'', ..) => return self.character(),
            (b'`', Language::Go, _) => return Token::Text(self.take_until(b"`")),
            (b'`', Language::JavaScript, _) => return self.template(),
            (b'}', _, Some(0)) => {
                self.templates.pop();
                return self.template();
            }
            (b'}', _, Some(braces)) => *braces -= 1,
            (b'{', _, Some(braces)) => *braces += 1,
            (b'/', Language::JavaScript, _) => self.skip_regex(),
            _ => {}
        }
        Token::Symbol(byte)
    }
}

impl<'s> Iterator for Lexer<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        let is_python = self.language == Language::Python;
        loop {
            self.rest = self.rest.trim_ascii_start();
            if !is_python && matches!(self.rest, [b'/', b'*', ..]) && self.skip_block_comment() {
                continue;
            }
            let token = match *self.rest {
                [] => return None,
                [b'#', ..] if is_python => return Some(Token::Comment(self.take_line())),
                [b'/', b'/', ..] if !is_python => return Some(Token::Comment(self.take_line())),
                [byte, ..] if is_in_word(byte) => self.word(),
                [byte, ..] => {
                    self.advance(1);
                    self.symbol(byte)
                }
            };
            self.previous = token;
            return Some(token);
        }
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}
