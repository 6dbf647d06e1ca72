//! Edits a YAML file and keeps its comments and layout.
//!
//! Each edit is made twice, to the text and to the parsed value. It stands only if the new text parses to the
//! new value, so a layout that is not understood here gives an error and never a wrong file.

mod splice;
mod spot;
mod style;
#[cfg(test)]
mod tests;

use serde_json::Value as Json;

use self::splice::{Collection, Splice};
use self::spot::{Kind, Spot};
use self::style::Style;
pub use self::style::{flow, quoted, scalar};
use crate::text::problem::{Problem, Source};
use crate::text::yaml::{self, Node};

/// Where a new entry goes in its mapping.
#[derive(Clone, Copy)]
pub enum Position<'a> {
    /// After the last of these keys, or first if the mapping has none of them.
    After(&'a [&'a str]),
    Last,
}

/// A path is a list of keys and of list indexes in digits.
#[derive(Clone)]
pub struct Editor {
    text: String,
    value: Json,
}

impl Editor {
    pub fn new(text: String) -> Result<Self, Problem> {
        let value = yaml::parse::<Node>(&Source::file("the workflow", text.clone()))?.to_json();
        Ok(Self { text, value })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn get(&self, path: &[&str]) -> Option<&Json> {
        self.value.pointer(&pointer(path))
    }

    /// Adds an entry to the mapping at `path`, or replaces its value.
    pub fn set(
        &mut self,
        path: &[&str],
        key: &str,
        value: Json,
        position: Position,
    ) -> Result<(), Problem> {
        let mut expected = self.value_at(path)?;
        let entries = expected.as_object_mut().ok_or_else(|| cannot_edit(path))?;
        if entries.insert(key.to_owned(), value.clone()).as_ref() == Some(&value) {
            return Ok(());
        }
        self.edit(path, expected, &|map| match map.spot.child(key) {
            Some(entry) => Some(vec![map.replace_value(entry, &value)]),
            None => Some(vec![map.add_entry(key, &value, position)?]),
        })
    }

    /// Adds an item to the end of the list at `path`.
    pub fn push(&mut self, path: &[&str], item: Json) -> Result<(), Problem> {
        let mut expected = self.value_at(path)?;
        let items = expected.as_array_mut().ok_or_else(|| cannot_edit(path))?;
        items.push(item.clone());
        self.edit(path, expected, &|list| Some(vec![list.add_item(&item)?]))
    }

    /// Removes an entry or an item from the collection at `path`, if it is there.
    pub fn remove(&mut self, path: &[&str], name: &str) -> Result<(), Problem> {
        if self.get(&[path, &[name]].concat()).is_none() {
            return Ok(());
        }
        let mut expected = self.value_at(path)?;
        match (&mut expected, name.parse()) {
            (Json::Array(items), Ok(index)) => drop(items.remove(index)),
            (Json::Object(entries), _) => drop(entries.shift_remove(name)),
            _ => return Err(cannot_edit(path)),
        }
        self.edit(path, expected, &|collection| {
            Some(vec![collection.remove(name)?])
        })
    }

    /// Removes the comment behind an entry of the mapping at `path`.
    pub fn remove_comment(&mut self, path: &[&str], key: &str) -> Result<(), Problem> {
        self.edit(path, self.value_at(path)?, &|map| {
            Some(vec![map.remove_comment(map.spot.child(key)?)])
        })
    }

    pub fn rename(&mut self, path: &[&str], key: &str, new_key: &str) -> Result<(), Problem> {
        let mut expected = self.value_at(path)?;
        let entries = expected.as_object_mut().ok_or_else(|| cannot_edit(path))?;
        let value = entries.shift_remove(key).ok_or_else(|| cannot_edit(path))?;
        entries.insert(new_key.to_owned(), value);
        self.edit(path, expected, &|map| {
            Some(vec![(
                map.spot.child(key)?.key.clone(),
                flow(&new_key.into()),
            )])
        })
    }

    /// Rewrites words in every string at or under `path`. `rewrite` also sees each string as it is written.
    pub fn rewrite(
        &mut self,
        path: &[&str],
        rewrite: &dyn Fn(&str) -> String,
    ) -> Result<(), Problem> {
        let mut expected = self.value_at(path)?;
        rewrite_strings(&mut expected, rewrite);
        if self.get(path) == Some(&expected) {
            return Ok(());
        }
        self.edit(path, expected, &|collection| {
            let mut splices = Vec::new();
            collection.spot.walk(&mut Vec::new(), &mut |_, spot| {
                if spot.kind == Kind::Scalar {
                    splices.push((
                        spot.bytes.clone(),
                        rewrite(&collection.text[spot.bytes.clone()]),
                    ));
                }
            });
            Some(splices)
        })
    }

    fn value_at(&self, path: &[&str]) -> Result<Json, Problem> {
        self.get(path).cloned().ok_or_else(|| cannot_edit(path))
    }

    /// Makes the splices, which must turn the value at `path` into `expected` and change nothing else.
    fn edit(
        &mut self,
        path: &[&str],
        expected: Json,
        splices: &dyn Fn(&Collection) -> Option<Vec<Splice>>,
    ) -> Result<(), Problem> {
        let attempt = |text: &str| {
            let root = Spot::of_document(text)?;
            let collection = Collection {
                text,
                style: Style::of(text, &root),
                spot: root.find(path)?,
            };
            let edited = Self::new(spliced(text, splices(&collection)?)).ok()?;
            edited
                .differs_only_at(path, &expected, self)
                .then_some(edited)
        };
        let edited = attempt(&self.text).or_else(|| attempt(&self.without_aliases_of(path)?));
        *self = edited.ok_or_else(|| cannot_edit(path))?;
        Ok(())
    }

    fn differs_only_at(&self, path: &[&str], expected: &Json, before: &Self) -> bool {
        let Some(actual) = self.get(path) else {
            return false;
        };
        // A collection without brackets leaves nothing behind when it is emptied.
        let is_emptied = actual.is_null() && ["{}", "[]"].contains(&expected.to_string().as_str());
        let mut whole = before.value.clone();
        if let Some(place) = whole.pointer_mut(&pointer(path)) {
            *place = actual.clone();
        }
        (actual == expected || is_emptied) && whole == self.value
    }

    /// The text with the value at `path` written out wherever aliases share it, or parts of it.
    fn without_aliases_of(&self, path: &[&str]) -> Option<String> {
        let root = Spot::of_document(&self.text)?;
        let overlaps = |other: &[&str]| other.starts_with(path) || path.starts_with(other);
        let mut anchors = Vec::new();
        let mut splices = Vec::new();
        root.walk(&mut Vec::new(), &mut |at, spot| {
            if overlaps(at) {
                anchors.push(spot.anchor);
            }
            if let Kind::Alias(anchor) = spot.kind
                && (overlaps(at) || anchors.contains(&anchor))
                && let Some(value) = self.get(at)
            {
                splices.push((spot.bytes.clone(), flow(value)));
            }
        });
        Some(spliced(&self.text, splices))
    }
}

/// The splices are in order and do not overlap.
fn spliced(text: &str, splices: Vec<Splice>) -> String {
    let mut text = text.to_owned();
    for (bytes, replacement) in splices.into_iter().rev() {
        text.replace_range(bytes, &replacement);
    }
    text
}

fn rewrite_strings(value: &mut Json, rewrite: &dyn Fn(&str) -> String) {
    match value {
        Json::String(text) => *text = rewrite(text),
        Json::Array(items) => items
            .iter_mut()
            .for_each(|item| rewrite_strings(item, rewrite)),
        Json::Object(entries) => entries
            .values_mut()
            .for_each(|value| rewrite_strings(value, rewrite)),
        _ => {}
    }
}

fn pointer(path: &[&str]) -> String {
    let escaped = |name: &&str| format!("/{}", name.replace('~', "~0").replace('/', "~1"));
    path.iter().map(escaped).collect()
}

fn cannot_edit(path: &[&str]) -> Problem {
    Problem::new(format!(
        "`{}` is written in a way that cannot be edited safely",
        path.join(".")
    ))
}
