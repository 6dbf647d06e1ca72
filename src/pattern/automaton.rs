//! Matches any number of forms in one pass over a path, without backtracking.
//!
//! A state is what remains of each form. States and the moves between them are made when a path first needs
//! them, so after the first paths, each character costs one table look-up.

use std::rc::Rc;

use foldhash::HashMap;

use super::form::Part;
use super::terms::{ANYTHING, NOTHING, Term, Terms, TooComplex};

/// The work allowed for one pass over a path.
const MAX_STEPS: usize = 3_000_000;
/// The work after which the tables are worth dropping, to keep memory flat.
const STEPS_PER_LIFETIME: usize = 2_000_000;
/// What a new state's table of moves counts for.
const STEPS_PER_STATE: usize = 32;

/// An index into `Automaton::states`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct State(u32);

impl State {
    /// Nothing can match any more.
    pub const DEAD: Self = Self(0);
    const UNEXPLORED: Self = Self(u32::MAX);
}

/// How much of a directory a form has to match.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    SomePath,
    EveryPath,
}

/// The ids of the forms that can still match, each with what remains of it.
type Live = Rc<[(u32, Term)]>;

struct StateData {
    live: Live,
    /// The ids of the forms that match if the path ends here.
    matched: Vec<u32>,
    /// No further text changes the answer.
    is_settled: bool,
    ascii_moves: [State; 128],
}

pub struct Automaton {
    pub terms: Terms,
    states: Vec<StateData>,
    known_states: HashMap<Live, State>,
    other_moves: HashMap<(u32, char), State>,
    matches_some_path: HashMap<Term, bool>,
}

impl Automaton {
    pub fn new() -> Self {
        let mut automaton = Self {
            terms: Terms::new(),
            states: Vec::new(),
            known_states: HashMap::default(),
            other_moves: HashMap::default(),
            matches_some_path: HashMap::default(),
        };
        let dead = automaton.state(Vec::new());
        debug_assert_eq!(dead, State::DEAD);
        automaton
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

    /// The start for a single expression.
    pub fn start_at(&mut self, term: Term) -> State {
        self.state(vec![(0, term)])
    }

    pub fn read(&mut self, mut state: State, mut text: &[u8]) -> Result<State, TooComplex> {
        self.terms.allow(MAX_STEPS);
        loop {
            (state, text) = self.follow_known_moves(state, text);
            if text.is_empty() || self.data(state).is_settled {
                return Ok(state);
            }
            let (c, length) = bstr::decode_utf8(text);
            let c = c.unwrap_or(char::REPLACEMENT_CHARACTER);
            state = match *self.move_from(state, c) {
                State::UNEXPLORED => self.explore(state, c)?,
                next => next,
            };
            text = &text[length..];
        }
    }

    /// Reads ASCII for as long as the moves are known, which is nearly always. A settled state has none.
    fn follow_known_moves<'t>(&self, mut state: State, text: &'t [u8]) -> (State, &'t [u8]) {
        for (at, &byte) in text.iter().enumerate() {
            match self.data(state).ascii_moves.get(usize::from(byte)) {
                Some(&next) if next != State::UNEXPLORED => state = next,
                _ => return (state, &text[at..]),
            }
        }
        (state, &[])
    }

    /// The ids of the forms that match if the path ends in this state.
    pub fn matched(&self, state: State) -> &[u32] {
        &self.data(state).matched
    }

    /// The ids of the forms that match inside the directory whose `/` led to this state.
    pub fn matched_inside(&mut self, state: State, reach: Reach) -> Vec<u32> {
        let mut ids = Vec::new();
        for &(id, term) in Rc::clone(&self.data(state).live).iter() {
            let matches = match reach {
                Reach::SomePath => self.may_match_a_path(term),
                Reach::EveryPath => {
                    let missed = self.terms.not(term);
                    !self.may_match_a_path(missed)
                }
            };
            if matches {
                ids.push(id);
            }
        }
        ids
    }

    fn may_match_a_path(&mut self, term: Term) -> bool {
        *self.matches_some_path.entry(term).or_insert_with(|| {
            self.terms.allow(MAX_STEPS);
            // A search that takes too long has not ruled a match out.
            self.terms.matches_some_path(term).unwrap_or(true)
        })
    }

    #[inline(always)]
    fn data(&self, state: State) -> &StateData {
        &self.states[state.0 as usize]
    }

    fn move_from(&mut self, state: State, c: char) -> &mut State {
        let ascii_moves = &mut self.states[state.0 as usize].ascii_moves;
        match ascii_moves.get_mut(c as usize) {
            Some(next) => next,
            None => self
                .other_moves
                .entry((state.0, c))
                .or_insert(State::UNEXPLORED),
        }
    }

    fn explore(&mut self, state: State, c: char) -> Result<State, TooComplex> {
        let mut live = Vec::new();
        for &(id, term) in Rc::clone(&self.data(state).live).iter() {
            let rest = self.terms.derivative(term, c)?;
            if rest != NOTHING {
                live.push((id, rest));
            }
        }
        let next = self.state(live);
        *self.move_from(state, c) = next;
        Ok(next)
    }

    fn state(&mut self, live: Vec<(u32, Term)>) -> State {
        if let Some(&known) = self.known_states.get(&live[..]) {
            return known;
        }
        let live = Live::from(live);
        let matched = live
            .iter()
            .filter(|&&(_, term)| self.terms.matches_empty(term))
            .map(|&(id, _)| id)
            .collect();
        let state = State(self.states.len() as u32);
        self.states.push(StateData {
            live: Rc::clone(&live),
            matched,
            is_settled: live.iter().all(|&(_, term)| term == ANYTHING),
            ascii_moves: [State::UNEXPLORED; 128],
        });
        self.known_states.insert(live, state);
        self.terms.steps += STEPS_PER_STATE;
        state
    }
}
