//! Matches any number of forms in one pass over a path, without backtracking.
//!
//! A state is what remains of each form. States and the moves between them are made when a path first needs
//! them, so after the first paths, each character costs one table look-up.

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use super::form::Part;
use super::terms::{NOTHING, Term, Terms, TooComplex};

/// The work allowed for one path.
const MAX_STEPS: usize = 3_000_000;
/// The work after which the tables are worth dropping, to keep memory flat.
const STEPS_PER_LIFETIME: usize = 2_000_000;

/// An index into `Automaton::states`.
#[derive(Clone, Copy, PartialEq)]
pub struct State(u32);
const DEAD: State = State(0);
const UNEXPLORED: State = State(u32::MAX);

/// The patterns that can still match, each with what remains of it.
type Live = Rc<[(u32, Term)]>;

pub struct Automaton {
    terms: Terms,
    /// Each state, and the patterns that match if the path ends there.
    states: IndexMap<Live, Vec<u32>, RandomState>,
    ascii_moves: Vec<[State; 128]>,
    other_moves: HashMap<(u32, char), State>,
}

impl Automaton {
    pub fn new() -> Self {
        Self {
            terms: Terms::new(),
            states: [(Live::default(), Vec::new())].into_iter().collect(),
            ascii_moves: vec![[DEAD; 128]],
            other_moves: HashMap::default(),
        }
    }

    pub fn is_bloated(&self) -> bool {
        self.terms.steps > STEPS_PER_LIFETIME
    }

    pub fn start(&mut self, forms: &[(u32, &[Part])]) -> State {
        let steps = self.terms.steps;
        let live = forms
            .iter()
            .map(|&(id, form)| (id, self.terms.of(form)))
            .collect();
        // Dropping the tables would not save this work.
        self.terms.steps = steps;
        self.state(live)
    }

    pub fn read(&mut self, mut state: State, text: &[u8]) -> Result<State, TooComplex> {
        self.terms.step_limit = self.terms.steps + MAX_STEPS;
        for c in text.chars() {
            if state == DEAD {
                break;
            }
            let next = *self.move_from(state, c);
            state = if next == UNEXPLORED {
                self.explore(state, c)?
            } else {
                next
            };
        }
        Ok(state)
    }

    /// The ids of the forms that match if the path ends in this state.
    pub fn matched(&self, state: State) -> &[u32] {
        &self.states[state.0 as usize]
    }

    #[inline(always)]
    fn move_from(&mut self, state: State, c: char) -> &mut State {
        match self.ascii_moves[state.0 as usize].get_mut(c as usize) {
            Some(next) => next,
            None => self.other_moves.entry((state.0, c)).or_insert(UNEXPLORED),
        }
    }

    fn explore(&mut self, state: State, c: char) -> Result<State, TooComplex> {
        let live = self
            .states
            .get_index(state.0 as usize)
            .map(|(live, _)| Rc::clone(live))
            .unwrap_or_default();
        let mut next = Vec::new();
        for &(id, term) in live.iter() {
            match self.terms.derivative(term, c)? {
                NOTHING => {}
                rest => next.push((id, rest)),
            }
        }
        let next = self.state(next);
        *self.move_from(state, c) = next;
        Ok(next)
    }

    fn state(&mut self, live: Vec<(u32, Term)>) -> State {
        let matched = live
            .iter()
            .filter(|(_, term)| self.terms.matches_empty(*term))
            .map(|&(id, _)| id)
            .collect();
        let (index, known) = self.states.insert_full(live.into(), matched);
        if known.is_none() {
            self.ascii_moves.push([UNEXPLORED; 128]);
            self.terms.steps += 32;
        }
        State(index as u32)
    }
}
