//! A second matcher, written from the manual. It shares nothing with the real one: it never parses a pattern, and
//! it simply tries every way to split a path, in the order of preference.

use proptest::prelude::*;

use super::{inside, is_match, parse};
use crate::seeded;

#[derive(Clone, Debug)]
enum Piece {
    Text(&'static str),
    AnyCharacter,
    Star,
    Directories,
    Capture,
    /// A group's sign, and its alternatives.
    Group(char, &'static [&'static str]),
    Braces(Vec<Vec<Piece>>),
}

fn spelling(pieces: &[Piece]) -> String {
    let spell = |piece: &Piece| match piece {
        Piece::Text(text) => text.to_string(),
        Piece::AnyCharacter => "?".to_owned(),
        Piece::Star => "*".to_owned(),
        Piece::Directories => "**/".to_owned(),
        Piece::Capture => "<x>".to_owned(),
        Piece::Group(sign, texts) => format!("{sign}({})", texts.join("|")),
        Piece::Braces(alternatives) => {
            let spellings: Vec<String> = alternatives.iter().map(|one| spelling(one)).collect();
            format!("{{{}}}", spellings.join(","))
        }
    };
    pieces.iter().map(spell).collect()
}

fn without_braces(pieces: &[Piece]) -> Vec<Vec<Piece>> {
    for (at, piece) in pieces.iter().enumerate() {
        if let Piece::Braces(alternatives) = piece {
            let put_in_place = |one: &Vec<Piece>| [&pieces[..at], one, &pieces[at + 1..]].concat();
            let replaced = alternatives.iter().map(put_in_place);
            return replaced.flat_map(|all| without_braces(&all)).collect();
        }
    }
    vec![pieces.to_vec()]
}

fn repeats(texts: &[&str], text: &str) -> bool {
    let goes_on = |first: &&str| {
        text.strip_prefix(first)
            .is_some_and(|rest| repeats(texts, rest))
    };
    text.is_empty() || texts.iter().any(goes_on)
}

/// How much of the start of `path` the piece may take, with what it prefers first.
fn lengths(piece: &Piece, next: Option<&Piece>, path: &str) -> Vec<usize> {
    let shortest = |allows: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..=path.len()).filter(|&n| allows(&path[..n])).collect()
    };
    let longest = |allows: &dyn Fn(&str) -> bool| shortest(allows).into_iter().rev().collect();
    let one_of = |texts: &[&str]| -> Vec<usize> {
        let present = texts.iter().filter(|text| path.starts_with(**text));
        present.map(|text| text.len()).collect()
    };
    let in_name = |text: &str| !text.contains('/');
    let ends_name = matches!(next, None | Some(Piece::Text("/")));
    match *piece {
        Piece::Text(text) => one_of(&[text]),
        Piece::AnyCharacter => shortest(&|text| text.len() == 1 && in_name(text)),
        Piece::Star => longest(&in_name),
        Piece::Directories => shortest(&|text| text.is_empty() || text.ends_with('/')),
        Piece::Capture => shortest(&|text| !text.is_empty() && in_name(text)),
        Piece::Group('@', texts) => one_of(texts),
        Piece::Group('?', texts) => [one_of(texts), vec![0]].concat(),
        Piece::Group('*', texts) => longest(&|text| repeats(texts, text)),
        Piece::Group('+', texts) => longest(&|text| !text.is_empty() && repeats(texts, text)),
        Piece::Group(_, texts) if !in_name(&texts.concat()) => {
            shortest(&|text| !texts.contains(&text) && !texts.contains(&path))
        }
        Piece::Group(_, texts) if ends_name => {
            longest(&|text| in_name(text) && !texts.contains(&text))
        }
        Piece::Group(_, texts) => longest(&|text| in_name(text) && one_of(texts).is_empty()),
        Piece::Braces(_) => unreachable!("braces are multiplied out first"),
    }
}

fn first_match(pieces: &[Piece], path: &str) -> Option<Vec<String>> {
    let [piece, others @ ..] = pieces else {
        return path.is_empty().then(Vec::new);
    };
    for length in lengths(piece, others.first(), path) {
        if let Some(mut values) = first_match(others, &path[length..]) {
            if matches!(piece, Piece::Capture) {
                values.insert(0, path[..length].to_owned());
            }
            return Some(values);
        }
    }
    None
}

/// The values for each alternative of the braces that matches.
fn matches(pieces: &[Piece], path: &str) -> Vec<Vec<String>> {
    let alternatives = without_braces(pieces);
    let matching = alternatives.iter().filter_map(|one| first_match(one, path));
    matching.collect()
}

fn name() -> impl Strategy<Value = Vec<Piece>> {
    const ALTERNATIVES: &[&[&str]] = &[&["a"], &["b"], &["a", "ab"], &["ba", "b"], &["a/b", "b"]];
    let sign = prop::sample::select(&['@', '?', '*', '+', '!', '!', '!'][..]);
    let piece = prop_oneof![
        2 => prop::sample::select(&["a", "b"][..]).prop_map(Piece::Text),
        1 => Just(Piece::AnyCharacter),
        1 => Just(Piece::Star),
        3 => Just(Piece::Capture),
        3 => (sign, prop::sample::select(ALTERNATIVES)).prop_map(|(sign, texts)| Piece::Group(sign, texts)),
    ];
    prop::collection::vec(piece, 1..3)
        .prop_filter("two stars", |pieces| !spelling(pieces).contains("**"))
}

fn joined(names: Vec<Vec<Piece>>) -> Vec<Piece> {
    names.join(&Piece::Text("/"))
}

fn pattern() -> impl Strategy<Value = Vec<Piece>> {
    let names = prop::collection::vec(name(), 1..3).prop_map(joined);
    let segment = prop_oneof![
        3 => name(),
        1 => name().prop_map(|name| [vec![Piece::Directories], name].concat()),
        1 => prop::collection::vec(names, 2).prop_map(|both| vec![Piece::Braces(both)]),
    ];
    prop::collection::vec(segment, 1..4).prop_map(joined)
}

/// Every path made of these names, to this depth.
fn paths(names: &[&str], depth: usize) -> Vec<String> {
    let mut all: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    if depth > 1 {
        for rest in paths(names, depth - 1) {
            all.extend(names.iter().map(|name| format!("{name}/{rest}")));
        }
    }
    all
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn matches_and_captured_values_are_the_oracles(pieces in pattern()) {
        let text = spelling(&pieces);
        let pattern = parse(&text);
        let mut set = super::PatternSet::new([(0, &pattern)]);
        let mut ids = Vec::new();
        for path in paths(&["a", "b", "ab", "baab"], 4) {
            let found = matches(&pieces, &path);
            set.matches(path.as_bytes(), &mut ids).unwrap();
            prop_assert_eq!(ids.is_empty(), found.is_empty(), "{} on {}", text, path);

            let with_values = found.into_iter().filter(|values| !values.is_empty());
            let expected = with_values.min_by_key(|values| values.concat().len());
            let captured = pattern.captured(&path);
            let values = captured.map(|all| all.into_iter().map(|(_, value)| value).collect());
            prop_assert_eq!(values, expected, "{} on {}", text, path);
        }
    }

    #[test]
    fn a_pattern_that_matches_a_file_looks_into_each_directory_above_it(pieces in pattern()) {
        let text = spelling(&pieces);
        for directory in paths(&["a", "ab"], 2) {
            let files = paths(&["a", "b", "ab"], 2);
            let mut files = files.iter().map(|file| format!("{directory}/{file}"));
            if let Some(file) = files.find(|file| !matches(&pieces, file).is_empty()) {
                prop_assert!(is_match(&text, &file));
                prop_assert!(inside(&text, &directory), "{} matches {}", text, file);
            }
        }
    }
}
