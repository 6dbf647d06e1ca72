//! Patterns that are valid, but seldom mean what their author meant.

use super::Pattern;
use crate::text::problem::Problem;

impl Pattern {
    pub fn trap(&self) -> Option<Problem> {
        let (text, body) = (&self.text, self.body());
        let trap =
            |cause: &str, fix: String| Some(Problem::new(format!("`{text}` {cause}")).help(fix));
        let write = |body: String| format!("write '{}{body}'", if self.negated { "!" } else { "" });
        let escapes_a_name = |after: &str| {
            after.starts_with(|c: char| c.is_alphanumeric()) || after.starts_with("**")
        };
        if body.starts_with('/') {
            trap(
                "matches nothing: paths have no leading `/`",
                write(body.trim_start_matches('/').to_owned()),
            )
        } else if body.ends_with('/') {
            trap(
                "matches nothing: paths do not end in `/`",
                write(format!("{}**", body.trim_end_matches("**/"))),
            )
        } else if body
            .split('/')
            .any(|segment| matches!(segment, "" | "." | ".."))
        {
            trap(
                "matches nothing: paths hold no `//`, `.` or `..`",
                "start from the repository's root".into(),
            )
        } else if body.split('\\').skip(1).any(escapes_a_name) {
            trap(
                "uses `\\`, which escapes a character and separates nothing",
                write(body.replace('\\', "/")),
            )
        } else if body.contains("]+") && !body.contains("]+(")
            || body.contains('|') && !body.contains('(')
        {
            let fix = "write `+([0-9])` for `[0-9]+`, and `{a,b}` for `a|b`";
            trap(
                "looks like a regular expression; here `+` and `|` are plain text",
                fix.into(),
            )
        } else if body.contains('{') && body.contains(", ") {
            trap(
                "has a space after a comma, which becomes part of the name",
                write(body.replace(", ", ",")),
            )
        } else if body.trim() != body {
            trap(
                "starts or ends with a space, which becomes part of the name",
                write(body.trim().to_owned()),
            )
        } else if !self.is_extension_at_any_depth() {
            let fixed = with_stars_apart(body)?;
            trap(
                "stays in one directory: `**` joined to text acts as `*`",
                write(fixed) + " for every depth",
            )
        } else {
            None
        }
    }
}

/// The pattern with its first joined `**` made a segment of its own. None where that changes nothing.
fn with_stars_apart(body: &str) -> Option<String> {
    const EDGES: [char; 7] = ['/', '{', ',', '}', '(', '|', ')'];
    body.match_indices("**").find_map(|(at, _)| {
        let (before, after) = (&body[..at], &body[at + 2..]);
        let joined_before =
            !before.is_empty() && !before.ends_with(EDGES) || before.ends_with([')', '}']);
        let joined_after =
            !after.is_empty() && !after.starts_with(EDGES) || after.starts_with(['(', '{']);
        match (joined_before, joined_after) {
            _ if before.ends_with("**/") || after.starts_with("/**") => None,
            (false, false) => None,
            (true, false) => Some(format!("{before}*/**{after}")),
            (false, true) if after.starts_with("!(") => Some(format!("{before}**/{after}")),
            (false, true) => Some(format!("{before}**/*{after}")),
            (true, true) => Some(format!("{before}*/**/*{after}")),
        }
    })
}
