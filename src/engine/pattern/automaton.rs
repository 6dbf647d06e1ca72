//! Matches any number of forms in one pass over a path, without backtracking.
//!
//! A form is a regular expression with intersection and complement, which is what `!(x)` needs. Reading a
//! character turns an expression into the one for the rest of the path: its derivative. Derivatives are
//! remembered, so once the first paths have been read, each character costs one table look-up.

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use super::{
    class::Class,
    form::{Form, Part},
    syntax::Operator,
};

/// The work allowed for one path. Real patterns use a thousandth of it.
const MAX_STEPS: usize = 3_000_000;
/// The work after which the tables are worth dropping, to keep memory flat.
const STEPS_PER_LIFETIME: usize = 2_000_000;

pub struct TooComplex;

/// An index into `Automaton::terms`.
type Term = u32;
const NOTHING: Term = 0;
const EMPTY: Term = 1;
const ANYTHING: Term = 2;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Nothing,
    Empty,
    Char(char),
    Class(Rc<Class>),
    Then(Term, Term),
    Repeat(Term),
    Either(Rc<[Term]>),
    Both(Term, Term),
    Not(Term),
}

/// An index into `Automaton::states`.
#[derive(Clone, Copy, PartialEq)]
pub struct State(u32);
const DEAD: State = State(0);
const UNEXPLORED: State = State(u32::MAX);

/// The patterns that can still match, each with what remains of it.
type Live = Rc<[(u32, Term)]>;

pub struct Automaton {
    /// Each distinct expression, and whether it matches the empty text.
    terms: IndexMap<Node, bool, RandomState>,
    derivatives: HashMap<(Term, char), Term>,
    /// Each state, and the patterns that match if the path ends there.
    states: IndexMap<Live, Vec<u32>, RandomState>,
    ascii_moves: Vec<[State; 128]>,
    other_moves: HashMap<(u32, char), State>,
    steps: usize,
    step_limit: usize,
}

impl Automaton {
    pub fn new() -> Self {
        Self {
            terms: [(Node::Nothing, false), (Node::Empty, true), (Node::Not(NOTHING), true)]
                .into_iter()
                .collect(),
            derivatives: HashMap::default(),
            states: [(Live::default(), Vec::new())].into_iter().collect(),
            ascii_moves: vec![[DEAD; 128]],
            other_moves: HashMap::default(),
            steps: 0,
            step_limit: 0,
        }
    }

    pub fn is_bloated(&self) -> bool {
        self.steps > STEPS_PER_LIFETIME
    }

    pub fn start(&mut self, forms: &[(u32, &[Part])]) -> State {
        let steps = self.steps;
        let live = forms.iter().map(|&(id, form)| (id, self.form(form, EMPTY, true))).collect();
        // Dropping the tables would not save this work.
        self.steps = steps;
        self.state(live)
    }

    pub fn read(&mut self, mut state: State, text: &[u8]) -> Result<State, TooComplex> {
        self.step_limit = self.steps + MAX_STEPS;
        for c in text.chars() {
            if state == DEAD {
                break;
            }
            let next = *self.move_from(state, c);
            state = if next == UNEXPLORED { self.explore(state, c)? } else { next };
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
        let live =
            self.states.get_index(state.0 as usize).map(|(live, _)| Rc::clone(live)).unwrap_or_default();
        let mut next = Vec::new();
        for &(id, term) in live.iter() {
            match self.derivative(term, c)? {
                NOTHING => {}
                rest => next.push((id, rest)),
            }
        }
        let next = self.state(next);
        *self.move_from(state, c) = next;
        Ok(next)
    }

    fn state(&mut self, live: Vec<(u32, Term)>) -> State {
        let matched = live.iter().filter(|(_, term)| self.matches_empty(*term)).map(|&(id, _)| id).collect();
        let (index, known) = self.states.insert_full(live.into(), matched);
        if known.is_none() {
            self.ascii_moves.push([UNEXPLORED; 128]);
            self.steps += 32;
        }
        State(index as u32)
    }

    fn derivative(&mut self, term: Term, c: char) -> Result<Term, TooComplex> {
        self.steps += 1;
        if self.steps > self.step_limit {
            return Err(TooComplex);
        }
        if let Some(&known) = self.derivatives.get(&(term, c)) {
            return Ok(known);
        }
        let derivative = match self.node(term).clone() {
            Node::Char(expected) if expected == c => EMPTY,
            Node::Class(class) if class.contains(c) => EMPTY,
            Node::Nothing | Node::Empty | Node::Char(_) | Node::Class(_) => NOTHING,
            Node::Then(first, second) => {
                let within_first = self.derivative(first, c)?;
                let within_first = self.then(within_first, second);
                let past_first =
                    if self.matches_empty(first) { self.derivative(second, c)? } else { NOTHING };
                self.either(&[within_first, past_first])
            }
            Node::Repeat(body) => {
                let within_body = self.derivative(body, c)?;
                self.then(within_body, term)
            }
            Node::Either(terms) => {
                let terms =
                    terms.iter().map(|&term| self.derivative(term, c)).collect::<Result<Vec<_>, _>>()?;
                self.either(&terms)
            }
            Node::Both(left, right) => {
                let (left, right) = (self.derivative(left, c)?, self.derivative(right, c)?);
                self.both(left, right)
            }
            Node::Not(inner) => {
                let inner = self.derivative(inner, c)?;
                self.not(inner)
            }
        };
        self.derivatives.insert((term, c), derivative);
        Ok(derivative)
    }
}

/// The meaning of each part. Expressions are built from the right, as `!(x)` depends on what follows it.
impl Automaton {
    fn form(&mut self, form: &[Part], mut rest: Term, mut ends_segment: bool) -> Term {
        for part in form.iter().rev() {
            rest = self.part(part, rest, ends_segment);
            ends_segment = *part == Part::Char('/');
        }
        rest
    }

    fn any_form(&mut self, forms: &[Form], rest: Term, ends_segment: bool) -> Term {
        let terms: Vec<Term> = forms.iter().map(|form| self.form(form, rest, ends_segment)).collect();
        self.either(&terms)
    }

    fn part(&mut self, part: &Part, rest: Term, ends_segment: bool) -> Term {
        let term = match part {
            Part::Char(c) => self.term(Node::Char(*c)),
            Part::Class(class) => self.term(Node::Class(Rc::clone(class))),
            Part::Star | Part::TwoStars => self.star(),
            Part::Rest => ANYTHING,
            Part::Capture(_) => self.form(&[Part::Class(Rc::new(Class::ANY)), Part::Star], EMPTY, false),
            Part::Directories => {
                let directory = self.form(&[Part::Star, Part::Char('/')], EMPTY, false);
                self.term(Node::Repeat(directory))
            }
            Part::Group(Operator::One, forms) => return self.any_form(forms, rest, ends_segment),
            Part::Group(Operator::Optional, forms) => {
                let present = self.any_form(forms, rest, ends_segment);
                return self.either(&[present, rest]);
            }
            Part::Group(operator @ (Operator::Any | Operator::AtLeastOne), forms) => {
                let once = self.any_form(forms, EMPTY, true);
                let repeated = self.term(Node::Repeat(once));
                if *operator == Operator::Any { repeated } else { self.then(once, repeated) }
            }
            Part::Group(operator, forms) => return self.negation(*operator, forms, rest, ends_segment),
        };
        self.then(term, rest)
    }

    fn negation(&mut self, operator: Operator, forms: &[Form], rest: Term, ends_segment: bool) -> Term {
        let x = self.any_form(forms, EMPTY, true);
        let not_x = self.not(x);
        if spans_segments(forms) {
            // In `!(a/**)/**` the negation could settle for `a` alone, so all that remains must differ too.
            let then_rest = self.then(not_x, rest);
            return self.both(not_x, then_rest);
        }
        let star = self.star();
        if ends_segment {
            let other_name = self.both(not_x, star);
            return self.then(other_name, rest);
        }
        let start = if operator == Operator::NotBeforeExtension { self.then(x, rest) } else { x };
        let starting_so = self.then(start, ANYTHING);
        let (starting_otherwise, any_name) = (self.not(starting_so), self.then(star, rest));
        self.both(starting_otherwise, any_name)
    }

    fn star(&mut self) -> Term {
        let any = self.term(Node::Class(Rc::new(Class::ANY)));
        self.term(Node::Repeat(any))
    }
}

pub fn spans_segments(forms: &[Form]) -> bool {
    forms.iter().flatten().any(|part| match part {
        Part::Group(_, forms) => spans_segments(forms),
        _ => matches!(part, Part::Char('/') | Part::Directories),
    })
}

/// Constructors that give equal expressions one id, which keeps the number of derivatives finite.
impl Automaton {
    fn node(&self, term: Term) -> &Node {
        self.terms.get_index(term as usize).map_or(&Node::Nothing, |(node, _)| node)
    }

    fn matches_empty(&self, term: Term) -> bool {
        self.terms[term as usize]
    }

    fn term(&mut self, node: Node) -> Term {
        self.steps += 1;
        let matches_empty = match &node {
            Node::Nothing | Node::Char(_) | Node::Class(_) => false,
            Node::Empty | Node::Repeat(_) => true,
            Node::Then(a, b) | Node::Both(a, b) => self.matches_empty(*a) && self.matches_empty(*b),
            Node::Either(terms) => terms.iter().any(|&term| self.matches_empty(term)),
            Node::Not(inner) => !self.matches_empty(*inner),
        };
        self.terms.insert_full(node, matches_empty).0 as Term
    }

    fn then(&mut self, first: Term, second: Term) -> Term {
        match (first, second) {
            (NOTHING, _) | (_, NOTHING) => NOTHING,
            (EMPTY, only) | (only, EMPTY) => only,
            _ => match self.node(first).clone() {
                Node::Either(terms) => {
                    let terms: Vec<Term> = terms.iter().map(|&term| self.then(term, second)).collect();
                    self.either(&terms)
                }
                _ => self.term(Node::Then(first, second)),
            },
        }
    }

    fn either(&mut self, terms: &[Term]) -> Term {
        let mut flat = Vec::new();
        for &term in terms {
            match self.node(term) {
                Node::Nothing => {}
                Node::Either(inner) => flat.extend_from_slice(inner),
                _ => flat.push(term),
            }
        }
        self.steps += flat.len() / 4;
        flat.sort_unstable();
        flat.dedup();
        match flat[..] {
            [] => NOTHING,
            [only] => only,
            _ if flat.contains(&ANYTHING) => ANYTHING,
            _ => self.term(Node::Either(flat.into())),
        }
    }

    fn both(&mut self, left: Term, right: Term) -> Term {
        match (left, right) {
            (NOTHING, _) | (_, NOTHING) => NOTHING,
            (ANYTHING, only) | (only, ANYTHING) => only,
            _ if left == right => left,
            _ => self.term(Node::Both(left.min(right), left.max(right))),
        }
    }

    fn not(&mut self, term: Term) -> Term {
        match self.node(term) {
            Node::Not(inner) => *inner,
            _ => self.term(Node::Not(term)),
        }
    }
}
