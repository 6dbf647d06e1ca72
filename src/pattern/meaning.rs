//! What each part of a form means, as an expression. Expressions are built from the right, since `!(x)` depends
//! on what follows it.

use std::rc::Rc;

use super::class::Class;
use super::form::{Form, Part, spans_segments};
use super::syntax::Operator;
use super::terms::{ANYTHING, EMPTY, Node, Term, Terms};

impl Terms {
    pub fn of(&mut self, form: &[Part]) -> Term {
        self.form(form, EMPTY, true)
    }

    fn form(&mut self, form: &[Part], mut rest: Term, mut ends_segment: bool) -> Term {
        for part in form.iter().rev() {
            rest = self.part(part, rest, ends_segment);
            ends_segment = *part == Part::Char('/');
        }
        rest
    }

    fn any_form(&mut self, forms: &[Form], rest: Term, ends_segment: bool) -> Term {
        let terms: Vec<Term> = forms
            .iter()
            .map(|form| self.form(form, rest, ends_segment))
            .collect();
        self.either(&terms)
    }

    fn part(&mut self, part: &Part, rest: Term, ends_segment: bool) -> Term {
        let term = match part {
            Part::Char(c) => self.term(Node::Char(*c)),
            Part::Class(class) => self.term(Node::Class(Rc::clone(class))),
            Part::Star | Part::TwoStars => self.star(),
            Part::Rest => ANYTHING,
            Part::Capture(_) => self.form(
                &[Part::Class(Rc::new(Class::ANY)), Part::Star],
                EMPTY,
                false,
            ),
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
                if *operator == Operator::Any {
                    repeated
                } else {
                    self.then(once, repeated)
                }
            }
            Part::Group(operator, forms) => {
                return self.negation(*operator, forms, rest, ends_segment);
            }
        };
        self.then(term, rest)
    }

    fn negation(
        &mut self,
        operator: Operator,
        forms: &[Form],
        rest: Term,
        ends_segment: bool,
    ) -> Term {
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
        let start = if operator == Operator::NotBeforeExtension {
            self.then(x, rest)
        } else {
            x
        };
        let starting_so = self.then(start, ANYTHING);
        let (starting_otherwise, any_name) = (self.not(starting_so), self.then(star, rest));
        self.both(starting_otherwise, any_name)
    }

    fn star(&mut self) -> Term {
        let any = self.term(Node::Class(Rc::new(Class::ANY)));
        self.term(Node::Repeat(any))
    }
}
