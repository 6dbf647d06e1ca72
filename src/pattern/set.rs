//! Finds which of many patterns match a path, trying only those whose leading directories it has.

use bstr::ByteSlice;
use foldhash::HashMap;
use globset::{Candidate, GlobBuilder, GlobSet};

use super::Pattern;
use super::automaton::{Automaton, State};
use super::form::Part;
use super::terms::TooComplex;
use crate::text::problem::Problem;

pub struct PatternSet<'p> {
    /// A tree of the patterns' fixed leading directories. The root comes first.
    directories: Vec<Directory<'p>>,
    automaton: Automaton,
    scratch: Vec<usize>,
}

#[derive(Default)]
struct Directory<'p> {
    children: HashMap<Vec<u8>, usize>,
    /// What remains of each form after this directory, with its pattern's id.
    forms: Vec<(u32, &'p [Part])>,
    /// Built when a path first comes here, so a small change compiles little.
    compiled: Option<Compiled>,
}

struct Compiled {
    always: Vec<u32>,
    globs: GlobSet,
    glob_ids: Vec<u32>,
    others: Option<Others>,
}

struct Others {
    start: State,
    /// Paths come in order, so most are in the same directory as the one before.
    last_directory: Vec<u8>,
    after_it: State,
}

impl Others {
    fn read(&mut self, automaton: &mut Automaton, path: &[u8]) -> Result<State, TooComplex> {
        let (directory, name) = path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1));
        if directory.is_empty() {
            return automaton.read(self.start, name);
        }
        if directory != self.last_directory {
            self.after_it = automaton.read(self.start, directory)?;
            directory.clone_into(&mut self.last_directory);
        }
        automaton.read(self.after_it, name)
    }
}

impl<'p> PatternSet<'p> {
    pub fn new(patterns: impl IntoIterator<Item = (u32, &'p Pattern)>) -> Self {
        let mut set = Self {
            directories: vec![Directory::default()],
            automaton: Automaton::new(),
            scratch: Vec::new(),
        };
        for (id, pattern) in patterns {
            pattern.forms.iter().for_each(|form| set.insert(id, form));
        }
        set
    }

    fn insert(&mut self, id: u32, form: &'p [Part]) {
        let (mut directory, mut rest, mut name) = (0, form, String::new());
        for (at, part) in form.iter().enumerate() {
            match part {
                Part::Char('/') => {
                    let next = self.directories.len();
                    let children = &mut self.directories[directory].children;
                    directory = *children
                        .entry(std::mem::take(&mut name).into_bytes())
                        .or_insert(next);
                    if directory == next {
                        self.directories.push(Directory::default());
                    }
                    rest = &form[at + 1..];
                }
                Part::Char(c) => name.push(*c),
                _ => break,
            }
        }
        self.directories[directory].forms.push((id, rest));
    }

    /// Replaces `ids` with those of the patterns that match `path`, in order. Negation is not applied.
    pub fn matches(&mut self, path: &[u8], ids: &mut Vec<u32>) -> Result<(), Problem> {
        if self.automaton.is_bloated() {
            self.automaton = Automaton::new();
            self.directories
                .iter_mut()
                .for_each(|directory| directory.compiled = None);
        }
        ids.clear();
        let mut next = Some((0, path));
        while let Some((index, rest)) = next {
            self.match_in(index, rest, ids).map_err(|cause| {
                let start: String = path.chars().take(100).collect();
                Problem::new(format!(
                    "the patterns are too complex to match `{start}`: {cause}"
                ))
                .help("simplify the patterns that nest or repeat wildcards and groups")
            })?;
            let children = &self.directories[index].children;
            next = rest
                .split_once_str("/")
                .and_then(|(name, rest)| Some((*children.get(name)?, rest)));
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(())
    }

    fn match_in(
        &mut self,
        directory: usize,
        path: &[u8],
        ids: &mut Vec<u32>,
    ) -> Result<(), String> {
        let Directory {
            forms, compiled, ..
        } = &mut self.directories[directory];
        if forms.is_empty() {
            return Ok(());
        }
        let compiled = match compiled {
            Some(compiled) => compiled,
            None => compiled
                .insert(compile(forms, &mut self.automaton).map_err(|e| e.kind().to_string())?),
        };
        ids.extend(&compiled.always);
        if !compiled.globs.is_empty() {
            compiled
                .globs
                .matches_candidate_into(&Candidate::from_bytes(path), &mut self.scratch);
            ids.extend(self.scratch.iter().map(|&index| compiled.glob_ids[index]));
        }
        if let Some(others) = &mut compiled.others {
            let end = others
                .read(&mut self.automaton, path)
                .map_err(|_| "the work limit was reached")?;
            ids.extend(self.automaton.matched(end));
        }
        Ok(())
    }

    /// The patterns that look inside the submodule at `path`, in order.
    pub fn inside_submodule(&mut self, path: &[u8]) -> Result<Vec<u32>, Problem> {
        let mut ids = Vec::new();
        self.matches(&[path, b"/"].concat(), &mut ids)?;
        let reached = path.split_str("/").try_fold(0, |at, name| {
            self.directories[at].children.get(name).copied()
        });
        let mut pending = Vec::from_iter(reached);
        while let Some(index) = pending.pop() {
            ids.extend(self.directories[index].forms.iter().map(|&(id, _)| id));
            pending.extend(self.directories[index].children.values());
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }
}

fn compile(
    forms: &[(u32, &[Part])],
    automaton: &mut Automaton,
) -> Result<Compiled, globset::Error> {
    let (mut always, mut globs, mut glob_ids, mut others) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for &(id, form) in forms {
        if matches!(form, [Part::Rest] | [Part::Directories, Part::Star]) {
            always.push(id);
        } else if let Some(glob) = plain_glob(form) {
            globs.push(GlobBuilder::new(&glob).literal_separator(true).build()?);
            glob_ids.push(id);
        } else {
            others.push((id, form));
        }
    }
    let others = (!others.is_empty()).then(|| automaton.start(&others));
    let others = others.map(|start| Others {
        start,
        last_directory: Vec::new(),
        after_it: start,
    });
    Ok(Compiled {
        always,
        globs: GlobSet::new(globs)?,
        glob_ids,
        others,
    })
}

/// `name`, `**/name` or `**/*.ext`: what globset finds by hashing. For any other glob it compiles a regular
/// expression, which takes longer than the automaton needs for a whole pull request.
fn plain_glob(form: &[Part]) -> Option<String> {
    let (wildcard, rest) = match form {
        [
            Part::Directories,
            Part::Star,
            Part::Char('.'),
            extension @ ..,
        ] => {
            if extension.contains(&Part::Char('.')) {
                return None;
            }
            ("**/*.", extension)
        }
        [Part::Directories, name @ ..] => ("**/", name),
        name => ("", name),
    };
    let plain_char = |part: &Part| match part {
        Part::Char(c) if !matches!(c, '/' | '\\') => Some(*c),
        _ => None,
    };
    let name: String = rest.iter().map(plain_char).collect::<Option<_>>()?;
    (!name.is_empty() && !name.ends_with('.'))
        .then(|| format!("{wildcard}{}", globset::escape(&name)))
}
