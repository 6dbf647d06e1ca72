//! Ranges in braces: `1..5`, `01..10`, `a..e` and `0..20..5`.

use super::form::{self, MAX_FORMS};
use crate::text::problem::Problem;

/// No 64-bit number has more digits.
const MAX_PADDING: usize = 20;

/// None if `text` is not a range.
pub fn values(text: &str) -> Result<Option<Vec<String>>, Problem> {
    let (first, last, step) = match text.split("..").collect::<Vec<_>>()[..] {
        [first, last] => (first, last, "1"),
        [first, last, step] => (first, last, step.trim_start_matches('-')),
        _ => return Ok(None),
    };
    let Ok(step @ 1..) = step.parse::<usize>() else {
        return Ok(None);
    };
    if let (Ok(from), Ok(to)) = (first.parse::<i64>(), last.parse::<i64>()) {
        let width = padded_width(first, last);
        let numbers = count(from.into(), to.into(), step)?;
        return Ok(Some(numbers.map(|n| format!("{n:0width$}")).collect()));
    }
    match (first.as_bytes(), last.as_bytes()) {
        (&[from], &[to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            let codes = count(from.into(), to.into(), step)?;
            let letters = codes.map(|code| char::from(code as u8).to_string());
            Ok(Some(letters.collect()))
        }
        _ => Ok(None),
    }
}

/// A bound with a leading zero gives all the numbers the same width.
fn padded_width(first: &str, last: &str) -> usize {
    let is_padded = |bound: &str| bound.len() > 1 && bound.starts_with('0');
    if is_padded(first) || is_padded(last) {
        first.len().max(last.len()).min(MAX_PADDING)
    } else {
        0
    }
}

/// Counts up or down.
fn count(from: i128, to: i128, step: usize) -> Result<impl Iterator<Item = i128>, Problem> {
    let distance = (to - from).abs();
    if distance / step as i128 >= MAX_FORMS as i128 {
        return Err(form::too_many());
    }
    let direction = (to - from).signum();
    let offsets = (0..=distance).step_by(step);
    Ok(offsets.map(move |offset| from + offset * direction))
}
