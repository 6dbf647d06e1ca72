//! Finds where a workflow names a job or a step, to know what may be removed and to follow a new name.
//!
//! This goes by the text and not by the expression tree, because it must rewrite text, and because to find
//! too much is safe: the thing that is named then stays.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::workflow::Value;

static MENTION: LazyLock<Regex> = LazyLock::new(|| {
    let key = r"(\.[a-zA-Z0-9_*-]+|\['[^']*'\])";
    let context = r"(?-u:\b)(needs|steps|jobs)";
    let whole = r"|\( *(needs|steps) *\)|(?-u:\b)(needs|steps)\[";
    Regex::new(&format!("{context}{key}{key}?{key}?{whole}")).expect("it is a valid expression")
});

/// `needs.<owner>.<field>.<output>` or `steps.<owner>.<field>.<output>`, in lower case. A name that is left
/// out or is `*` may be any.
pub struct Mention {
    pub is_step: bool,
    pub owner: Option<String>,
    pub field: Option<String>,
    pub output: Option<String>,
}

impl Mention {
    fn of(found: &Captures) -> Self {
        let name = |group| {
            let key = found.get(group)?.as_str();
            let name = key
                .trim_start_matches(['.', '[', '\''])
                .trim_end_matches([']', '\'']);
            (name != "*").then(|| name.to_lowercase())
        };
        Self {
            is_step: found[0].trim_start_matches(['(', ' ']).starts_with("steps"),
            owner: name(2),
            field: name(3),
            output: name(4),
        }
    }

    pub fn in_text(text: &str) -> Vec<Self> {
        let text = text.to_lowercase();
        let found = MENTION.captures_iter(&text);
        found.map(|found| Self::of(&found)).collect()
    }

    /// Those in every text with an expression, at or under the value.
    pub fn in_value(value: Value) -> Vec<Self> {
        let templated = value.templated_values().into_iter();
        templated
            .flat_map(|value| Self::in_text(&value.text().unwrap_or_default()))
            .collect()
    }

    pub fn is_of_step(&self, id: &str) -> bool {
        self.is_step && may_be(&self.owner, id)
    }

    pub fn is_of_job(&self, id: &str) -> bool {
        !self.is_step && may_be(&self.owner, id)
    }

    pub fn reads_result(&self) -> bool {
        may_be(&self.field, "result")
    }

    pub fn reads_output(&self, name: &str) -> bool {
        may_be(&self.field, "outputs") && may_be(&self.output, name)
    }
}

fn may_be(written: &Option<String>, name: &str) -> bool {
    written
        .as_ref()
        .is_none_or(|written| written.eq_ignore_ascii_case(name))
}

/// The text with each mention replaced, if `replacement` gives one for it and the text that it was written as.
pub fn rewrite(text: &str, replacement: &dyn Fn(&Mention, &str) -> Option<String>) -> String {
    let replace = |found: &Captures| {
        replacement(&Mention::of(found), &found[0]).unwrap_or_else(|| found[0].to_owned())
    };
    MENTION.replace_all(text, replace).into_owned()
}
