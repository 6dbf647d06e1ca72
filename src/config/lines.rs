//! A YAML string that holds one pattern or path a line.

use std::sync::Arc;

use crate::text::problem::{Place, Source};
use crate::text::yaml::Node;

/// The lines of `text`, which is the node's value, each with its place. A string on one line is kept whole.
pub fn lines_of(text: &str, node: &Node, source: &Arc<Source>) -> Vec<(String, Place)> {
    let place = source.place(node.bytes.clone());
    if !text.contains('\n') && !place.text().contains('\n') {
        return vec![(text.to_owned(), place)];
    }
    let lines = unfolded(text, place.text()).unwrap_or_else(|| text.lines().collect());

    let mut found = Vec::new();
    let mut searched_to = place.bytes.start;
    for line in lines.into_iter().filter_map(content) {
        let start = source.text[searched_to..place.bytes.end]
            .find(line)
            .map(|offset| searched_to + offset);
        searched_to = start.map_or(searched_to, |start| start + line.len());
        let own_place = start.map(|start| source.place(start..searched_to));
        found.push((line.to_owned(), own_place.unwrap_or(place.clone())));
    }
    found
}

/// Without `|`, YAML joins lines with spaces. These are the lines as written, if that is all that it did.
fn unfolded<'a>(text: &str, written: &'a str) -> Option<Vec<&'a str>> {
    let words = |text: &'a str| text.split_whitespace();
    let candidates = [written, unquoted(written)];
    let body = candidates
        .into_iter()
        .find(|body| words(body).eq(text.split_whitespace()))?;
    Some(body.lines().collect())
}

/// A line without the dash, quotes, comma and comment that it could have in a list. None if nothing is left.
pub fn content(line: &str) -> Option<&str> {
    let line = line
        .split_once(" #")
        .map_or(line, |(before, _)| before)
        .trim();
    let item = line
        .strip_prefix("- ")
        .unwrap_or(line)
        .trim_start()
        .trim_end_matches(',');
    (!line.is_empty() && !line.starts_with('#')).then(|| unquoted(item))
}

fn unquoted(text: &str) -> &str {
    let mut quotes = ['\'', '"'].into_iter();
    quotes
        .find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(text)
}
