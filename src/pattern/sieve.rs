//! Runs the automaton over the forms that a path could match.
//!
//! A form that starts with `**` never fails before the path ends, so each state holds all such forms, and with
//! thousands of them the states cost too much. Then each form is filed under some text that it needs, and is tried
//! only on the paths that have that text.

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::automaton::{Automaton, State};
use super::form::Part;
use super::terms::TooComplex;

/// Up to this many forms are quickest together.
const MOST_TOGETHER: usize = 48;

pub struct Sieve<'p> {
    /// The forms that are tried on every path.
    unfiled: Batch<'p>,
    /// Finds the needed texts, in the order of `filed`.
    finder: Option<AhoCorasick>,
    filed: Vec<Batch<'p>>,
    scratch: Vec<usize>,
}

/// Forms that are matched in one pass, with their patterns' ids.
#[derive(Default)]
struct Batch<'p> {
    forms: Vec<(u32, &'p [Part])>,
    states: Option<States>,
}

struct States {
    start: State,
    /// Paths come in order, so most are in the same directory as the one before.
    last_directory: Vec<u8>,
    after_last_directory: State,
}

impl<'p> Sieve<'p> {
    pub fn new(forms: Vec<(u32, &'p [Part])>) -> Result<Self, TooComplex> {
        let mut sieve = Self {
            unfiled: Batch::default(),
            finder: None,
            filed: Vec::new(),
            scratch: Vec::new(),
        };
        if forms.len() <= MOST_TOGETHER {
            sieve.unfiled.forms = forms;
            return Ok(sieve);
        }
        let mut filed: IndexMap<String, Batch> = IndexMap::new();
        for (text, form) in rarest_texts(&forms).into_iter().zip(forms) {
            match text {
                Some(text) => filed.entry(text).or_default().forms.push(form),
                None => sieve.unfiled.forms.push(form),
            }
        }
        sieve.finder = Some(AhoCorasick::new(filed.keys()).map_err(|_| TooComplex)?);
        sieve.filed = filed.into_values().collect();
        Ok(sieve)
    }

    /// Adds the ids of the forms that match to `ids`.
    pub fn matches(
        &mut self,
        automaton: &mut Automaton,
        path: &[u8],
        ids: &mut Vec<u32>,
    ) -> Result<(), TooComplex> {
        self.unfiled.matches(automaton, path, ids)?;
        let Some(finder) = &self.finder else {
            return Ok(());
        };
        let found = finder.find_overlapping_iter(path);
        self.scratch.clear();
        self.scratch
            .extend(found.map(|text| text.pattern().as_usize()));
        self.scratch.sort_unstable();
        self.scratch.dedup();
        for &batch in &self.scratch {
            self.filed[batch].matches(automaton, path, ids)?;
        }
        Ok(())
    }

    /// For when the automaton is replaced.
    pub fn forget_states(&mut self) {
        for batch in self.filed.iter_mut().chain([&mut self.unfiled]) {
            batch.states = None;
        }
    }
}

/// For each form, the text that it needs and the fewest others do. None if it needs no text.
fn rarest_texts(forms: &[(u32, &[Part])]) -> Vec<Option<String>> {
    let needed: Vec<Vec<String>> = forms.iter().map(|(_, form)| plain_texts(form)).collect();
    let mut users: HashMap<&str, usize> = HashMap::default();
    for text in needed.iter().flatten() {
        *users.entry(text).or_default() += 1;
    }
    let rank = |text: &&String| (users[text.as_str()], std::cmp::Reverse(text.len()));
    let rarest = |texts: &Vec<String>| texts.iter().min_by_key(rank).cloned();
    needed.iter().map(rarest).collect()
}

/// The runs of plain characters between a form's wildcards.
fn plain_texts(form: &[Part]) -> Vec<String> {
    let mut texts = vec![String::new()];
    for part in form {
        match (part, texts.last_mut()) {
            // The replacement character also stands for bytes that are not UTF-8.
            (&Part::Char(c), Some(text)) if c != char::REPLACEMENT_CHARACTER => text.push(c),
            _ => texts.push(String::new()),
        }
    }
    texts.retain(|text| !text.is_empty());
    texts
}

impl Batch<'_> {
    fn matches(
        &mut self,
        automaton: &mut Automaton,
        path: &[u8],
        ids: &mut Vec<u32>,
    ) -> Result<(), TooComplex> {
        if self.forms.is_empty() {
            return Ok(());
        }
        let states = self.states.get_or_insert_with(|| {
            let start = automaton.start(&self.forms);
            States {
                start,
                last_directory: Vec::new(),
                after_last_directory: start,
            }
        });
        let name_start = path.rfind_byte(b'/').map_or(0, |slash| slash + 1);
        let (directory, name) = path.split_at(name_start);
        let before_name = if directory.is_empty() {
            states.start
        } else {
            if directory != states.last_directory {
                states.after_last_directory = automaton.read(states.start, directory)?;
                directory.clone_into(&mut states.last_directory);
            }
            states.after_last_directory
        };
        let end = automaton.read(before_name, name)?;
        ids.extend(automaton.matched(end));
        Ok(())
    }
}
