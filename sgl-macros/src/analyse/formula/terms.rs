//! A list of terms, in which whatever is made of an unknown part is itself unknown.

use syn::Type;

use crate::analyse::Depends;

pub type TermId = usize;

pub const UNKNOWN: TermId = 0;
pub const FALSE: TermId = 1;
pub const TRUE: TermId = 2;

/// The runtime's `Term` explains these.
#[derive(Clone)]
pub enum Term {
    Unknown,
    Bool(bool),
    Number(f64),
    /// One of the formula's inputs, by number.
    Input(usize),
    Parameter(usize),
    Apply(Operation, Vec<TermId>),
}

#[derive(Clone)]
pub enum Operation {
    Negate,
    Not,
    Deref,
    Binary(Operator),
    Cast(Box<Type>),
    Member(String),
    Method(String, Guarded),
    Call,
    Select,
    Tuple,
    Optional,
    IsSome,
    Payload,
}

/// The runtime has the same enum.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftRight,
    And,
    Or,
    BitAnd,
    BitOr,
    Less,
    AtMost,
    Equal,
}

/// For each operand of a call, whether a condition on the way may guard what is read of it.
#[derive(Clone)]
pub struct Guarded(pub Vec<bool>);

pub struct Terms {
    pub all: Vec<Term>,
    depends: Vec<Depends>,
}

impl Terms {
    pub fn new() -> Self {
        Self {
            all: vec![Term::Unknown, Term::Bool(false), Term::Bool(true)],
            depends: vec![Depends::Nothing; 3],
        }
    }

    pub fn depends(&self, term: TermId) -> Depends {
        self.depends[term]
    }

    pub fn add(&mut self, term: Term, depends: Depends) -> TermId {
        self.all.push(term);
        self.depends.push(depends);
        self.all.len() - 1
    }

    /// For an operation that says something even if some operands are unknown.
    pub fn tolerant(&mut self, operation: Operation, operands: &[TermId]) -> TermId {
        if operands.iter().all(|&it| it == UNKNOWN) {
            return UNKNOWN;
        }
        let depends = operands
            .iter()
            .fold(Depends::Nothing, |all, &it| all | self.depends[it]);
        self.add(Term::Apply(operation, operands.to_vec()), depends)
    }

    pub fn apply(&mut self, operation: Operation, operands: &[TermId]) -> TermId {
        if operands.contains(&UNKNOWN) {
            return UNKNOWN;
        }
        self.tolerant(operation, operands)
    }

    pub fn binary(&mut self, operator: Operator, a: TermId, b: TermId) -> TermId {
        self.apply(Operation::Binary(operator), &[a, b])
    }

    pub fn not(&mut self, term: TermId) -> TermId {
        self.apply(Operation::Not, &[term])
    }

    pub fn and(&mut self, a: TermId, b: TermId) -> TermId {
        match (a, b) {
            (TRUE, other) | (other, TRUE) => other,
            _ => self.tolerant(Operation::Binary(Operator::And), &[a, b]),
        }
    }

    pub fn or(&mut self, a: TermId, b: TermId) -> TermId {
        match (a, b) {
            (FALSE, other) | (other, FALSE) => other,
            _ => self.tolerant(Operation::Binary(Operator::Or), &[a, b]),
        }
    }

    pub fn select(&mut self, test: TermId, yes: TermId, no: TermId) -> TermId {
        match (test, yes, no) {
            (TRUE, ..) => yes,
            (_, UNKNOWN, UNKNOWN) => UNKNOWN,
            _ => self.tolerant(Operation::Select, &[test, yes, no]),
        }
    }

    /// An `Option` that may be `Some`, though nothing is known of when.
    pub fn optional(&mut self, is_some: TermId, payload: TermId) -> TermId {
        match is_some {
            UNKNOWN => UNKNOWN,
            _ => self.tolerant(Operation::Optional, &[is_some, payload]),
        }
    }

    /// The terms that `roots` are made of, and each old term's new number.
    pub fn used_by(self, roots: &[TermId]) -> (Vec<Term>, Vec<TermId>) {
        let mut is_used = vec![false; self.all.len()];
        roots.iter().for_each(|&root| is_used[root] = true);
        for (at, term) in self.all.iter().enumerate().rev() {
            if let (Term::Apply(_, operands), true) = (term, is_used[at]) {
                operands.iter().for_each(|&it| is_used[it] = true);
            }
        }
        let (mut used, mut numbers) = (Vec::new(), Vec::new());
        for (mut term, is_used) in self.all.into_iter().zip(is_used) {
            numbers.push(used.len());
            if let Term::Apply(_, operands) = &mut term {
                operands.iter_mut().for_each(|it| *it = numbers[*it]);
            }
            used.extend(is_used.then_some(term));
        }
        (used, numbers)
    }
}
