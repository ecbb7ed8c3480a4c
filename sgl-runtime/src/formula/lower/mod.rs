//! Gives a formula's terms their meaning, by the types of its inputs.
//!
//! Nobody else can define an operator or an inherent method for the types known here. So a spelling
//! is understood only for the types that have it, and anything else is unknown.

mod functions;
mod methods;
mod operators;

use std::any::TypeId;
use std::rc::Rc;

pub use functions::{Function, identify};

use super::BestKey;
use super::graph::{Binary, Input, NodeId, Operation, Unary};
use super::input::{FieldRead, IS_SOME, SLOTS};
use super::method::Source;
use super::{
    Arithmetic, Field, Formula, GlamVersion, Graph, Guarded, Inputs, Method, Operator, Party,
    Safety, Term, Type,
};
use crate::id::Id;

/// Methods that call each other deeper than this are unknown, which also ends a recursion.
const MOST_DEPTH: usize = 4;
/// Past this many nodes, the remaining terms are unknown.
const MOST_NODES: usize = 500;
/// The first slot that the macro leaves free.
const FIRST_FREE_SLOT: usize = 16;

#[derive(Clone)]
enum Value {
    Unknown,
    Untyped(Rc<Untyped>),
    Bool(NodeId),
    Scalar(NodeId),
    /// The low bits of an id, or of a hash of this type. Only those of one type can be compared.
    Key(NodeId, TypeId),
    Vector(Vector),
    /// What comparing two vectors gives.
    Mask(Vec<NodeId>),
    Torus(Vector),
    Optional(NodeId, Box<Value>),
    Tuple(Vec<Value>),
    View(View),
    Function(Function),
}

#[derive(Clone)]
struct Vector {
    parts: Vec<NodeId>,
    version: GlamVersion,
}

#[derive(Clone, Copy)]
struct View {
    party: Party,
    slot: usize,
    methods: fn(&str) -> Option<Method>,
    /// Whether the method that has it may be called only for some of its entities.
    is_guarded: bool,
}

/// A number that is made of literals, and waits to learn its type.
enum Untyped {
    Literal(f64),
    Negated(Value),
    Binary(Operator, Value, Value),
    Select(NodeId, Value, Value),
}

struct Lowering {
    graph: Graph,
    element_types: [Type; SLOTS],
    asker_types: [Type; SLOTS],
}

/// What the terms at hand can refer to.
struct Frame {
    arguments: Vec<Value>,
    fields: Vec<Value>,
    depth: usize,
}

impl Graph {
    /// The two closures put the inputs of some element and of some asker.
    pub fn new(
        formula: &Formula,
        element: impl FnOnce(&mut Inputs<'_>),
        asker: impl FnOnce(&mut Inputs<'_>),
    ) -> Self {
        let mut lowering = Lowering {
            graph: Self::default(),
            element_types: Inputs::types_of(element),
            asker_types: Inputs::types_of(asker),
        };
        let frame = Frame {
            arguments: Vec::new(),
            fields: Vec::new(),
            depth: 0,
        };
        let values = lowering.terms(formula.terms, &frame);
        let condition = lowering.truth(&values[formula.condition]);
        let mut graph = lowering.graph;
        graph.condition = condition;
        graph.key = formula.key.and_then(|key| {
            let (BestKey::Least(term) | BestKey::Greatest(term)) = key;
            let Value::Scalar(node) = values[term] else {
                return None;
            };
            if let BestKey::Least(_) = key {
                return Some(node);
            }
            // A search looks for the least. In `f64`, negating an integer cannot wrap.
            let wide = graph.convert(node, Arithmetic::F64);
            Some(graph.unary(Unary::Negate, wide))
        });
        graph.drop_unused_inputs();
        graph
    }
}

impl Lowering {
    fn terms(&mut self, terms: &[Term], frame: &Frame) -> Vec<Value> {
        let mut values = Vec::with_capacity(terms.len());
        for term in terms {
            let has_room = self.graph.nodes.len() < MOST_NODES;
            let value = has_room.then(|| self.term(term, &values, frame)).flatten();
            values.push(value.unwrap_or(Value::Unknown));
        }
        values
    }

    fn term(&mut self, term: &Term, values: &[Value], frame: &Frame) -> Option<Value> {
        let all = |ids: &[usize]| Vec::from_iter(ids.iter().map(|&id| values[id].clone()));
        Some(match *term {
            Term::Element(slot) => self.input(Party::Element, slot, self.element_types[slot]),
            Term::Asker(slot) => self.input(Party::Asker, slot, self.asker_types[slot]),
            Term::Parameter(at) => frame.arguments.get(at)?.clone(),
            Term::Field(at) => frame.fields[at].clone(),
            Term::Number(value) => Value::Untyped(Rc::new(Untyped::Literal(value))),
            Term::Bool(value) => Value::Bool(self.graph.constant(value.into(), Arithmetic::BOOL)),
            Term::Unknown => Value::Unknown,
            Term::Negate(a) => self.negate(&values[a])?,
            Term::Not(a) => match values[a] {
                Value::Bool(node) => Value::Bool(self.graph.unary(Unary::Not, node)),
                _ => return None,
            },
            Term::Deref(a) => match values[a] {
                // What it points to may be equal where it is not.
                Value::Key(_, ty) if ty != TypeId::of::<Id<()>>() => return None,
                _ => values[a].clone(),
            },
            Term::Binary(operator, a, b) => self.operate(operator, &values[a], &values[b])?,
            Term::Cast(a, Type::Scalar(to)) => match values[a] {
                Value::Scalar(node) | Value::Bool(node) => Value::Scalar(self.cast(node, to)),
                _ => Value::Scalar(self.unknown(to)),
            },
            Term::Cast(..) => return None,
            Term::Member(a, name) => member(&values[a], name)?,
            Term::Method(name, operands, guarded) => match values[operands[0]] {
                Value::View(view) => self.call(view, name, all(operands), guarded, frame)?,
                _ => self.method(name, &all(operands))?,
            },
            Term::Call(operands) => match values[operands[0]] {
                Value::Function(function) => self.apply(function, &all(&operands[1..]))?,
                _ => return None,
            },
            Term::Select(test, yes, no) => {
                let test = self.truth(&values[test]);
                self.select(test, &values[yes], &values[no])?
            }
            Term::Tuple(parts) => Value::Tuple(all(parts)),
            Term::Optional(is_some, payload) => match values[is_some] {
                Value::Bool(node) => Value::Optional(node, Box::new(values[payload].clone())),
                _ => return None,
            },
            Term::IsSome(a) | Term::Payload(a) => match (term, &values[a]) {
                (Term::IsSome(_), Value::Optional(node, _)) => Value::Bool(*node),
                (_, Value::Optional(_, payload)) => (**payload).clone(),
                _ => return None,
            },
        })
    }

    fn input(&mut self, party: Party, slot: usize, ty: Type) -> Value {
        match ty {
            Type::View(methods) => Value::View(View {
                party,
                slot,
                methods,
                is_guarded: false,
            }),
            Type::Function(id) => functions::known(id).map_or(Value::Unknown, Value::Function),
            _ => typed(ty, &mut |part, arithmetic| {
                self.graph.input(Input {
                    party,
                    arithmetic,
                    slot,
                    part,
                    origin: None,
                })
            }),
        }
    }

    /// A method of `#[sgl::methods]`.
    fn call(
        &mut self,
        receiver: View,
        name: &str,
        mut arguments: Vec<Value>,
        guarded: Guarded,
        caller: &Frame,
    ) -> Option<Value> {
        let method = (receiver.methods)(name).filter(|_| caller.depth < MOST_DEPTH)?;
        for (at, argument) in arguments.iter_mut().enumerate() {
            if let Value::View(view) = argument {
                view.is_guarded |= guarded.0.get(at).copied().unwrap_or(true);
            }
        }
        let mut frame = Frame {
            arguments,
            fields: Vec::new(),
            depth: caller.depth + 1,
        };
        for field in method.fields {
            let value = self.field(field, &frame);
            frame.fields.push(value.unwrap_or(Value::Unknown));
        }
        Some(self.terms(method.terms, &frame).swap_remove(method.result))
    }

    fn field(&mut self, Field { ty, safety, source }: Field, frame: &Frame) -> Option<Value> {
        let may_panic = safety == Safety::MayPanic;
        match source {
            Source::Constant(read) => {
                let is_guarded = |it: &Value| matches!(it, Value::View(view) if view.is_guarded);
                let scalars = (!may_panic || !frame.arguments.iter().any(is_guarded)).then(read)?;
                Some(typed(ty, &mut |part, arithmetic| {
                    self.graph.constant(scalars[part], arithmetic)
                }))
            }
            Source::View { parameter, getter } => {
                let &Value::View(view) = frame.arguments.get(parameter)? else {
                    return None;
                };
                let reads = match view.party {
                    Party::Element => &mut self.graph.element_fields,
                    Party::Asker => &mut self.graph.asker_fields,
                };
                let slot = FIRST_FREE_SLOT + reads.len();
                if (may_panic && view.is_guarded) || slot == SLOTS || matches!(ty, Type::Unknown) {
                    return None;
                }
                reads.push(FieldRead {
                    view: view.slot,
                    slot,
                    getter: getter.into(),
                });
                Some(self.input(view.party, slot, ty))
            }
        }
    }

    fn unknown(&mut self, arithmetic: Arithmetic) -> NodeId {
        self.graph.add(Operation::Unknown, arithmetic)
    }

    /// For a value that Rust requires to be a `bool`.
    fn truth(&mut self, value: &Value) -> NodeId {
        match value {
            Value::Bool(node) => *node,
            _ => self.unknown(Arithmetic::BOOL),
        }
    }

    fn select(&mut self, test: NodeId, yes: &Value, no: &Value) -> Option<Value> {
        let pick = |this: &mut Self, yes, no| {
            let arithmetic = this.graph.arithmetic(yes);
            this.graph.add(Operation::Select(test, yes, no), arithmetic)
        };
        Some(match (yes, no) {
            (Value::Untyped(_), Value::Untyped(_)) => {
                Value::Untyped(Rc::new(Untyped::Select(test, yes.clone(), no.clone())))
            }
            (Value::Bool(_), _) | (_, Value::Bool(_)) => {
                let (yes, no) = (self.truth(yes), self.truth(no));
                Value::Bool(pick(self, yes, no))
            }
            (Value::Optional(a, first), Value::Optional(b, second)) => {
                // The payload of a `None` is never read.
                let payload = match (self.is_false(*a), self.is_false(*b)) {
                    (true, _) => (**second).clone(),
                    (_, true) => (**first).clone(),
                    _ => self.select(test, first, second).unwrap_or(Value::Unknown),
                };
                Value::Optional(pick(self, *a, *b), Box::new(payload))
            }
            (Value::Tuple(first), Value::Tuple(second)) => {
                let part = |(a, b)| self.select(test, a, b).unwrap_or(Value::Unknown);
                Value::Tuple(first.iter().zip(second).map(part).collect())
            }
            _ => self.zip(yes, no, pick)?,
        })
    }

    fn is_false(&self, node: NodeId) -> bool {
        matches!(self.graph.nodes[node].operation, Operation::Constant(it) if !it.can_hold())
    }

    fn all(&mut self, op: Binary, nodes: &[NodeId]) -> Option<NodeId> {
        (nodes.iter().copied()).reduce(|a, b| self.graph.binary(op, a, b))
    }
}

/// A value of type `ty`, whose scalars `part` makes.
fn typed(ty: Type, part: &mut dyn FnMut(usize, Arithmetic) -> NodeId) -> Value {
    match ty {
        Type::Bool => Value::Bool(part(0, Arithmetic::BOOL)),
        Type::Scalar(arithmetic) => Value::Scalar(part(0, arithmetic)),
        Type::Id => Value::Key(part(0, Arithmetic::Unsigned(32)), TypeId::of::<Id<()>>()),
        Type::Key(ty) => Value::Key(part(0, Arithmetic::Unsigned(32)), ty()),
        Type::Vector(arithmetic, dims, version) => Value::Vector(Vector {
            parts: (0..dims).map(|at| part(at, arithmetic)).collect(),
            version,
        }),
        Type::Torus(size) => match typed(*size, part) {
            Value::Vector(size) => Value::Torus(size),
            _ => Value::Unknown,
        },
        // The two would share one flag.
        Type::Optional(Type::Optional(_)) => Value::Unknown,
        Type::Optional(payload) => {
            let payload = Box::new(typed(*payload, part));
            Value::Optional(part(IS_SOME, Arithmetic::BOOL), payload)
        }
        Type::Unknown | Type::View(_) | Type::Function(_) => Value::Unknown,
    }
}

fn axis_named(name: &str) -> Option<usize> {
    ["x", "y", "z"].iter().position(|&axis| axis == name)
}

fn member(value: &Value, name: &str) -> Option<Value> {
    match value {
        Value::Vector(vector) => (vector.parts.get(axis_named(name)?).copied()).map(Value::Scalar),
        Value::Tuple(parts) => parts.get(name.parse::<usize>().ok()?).cloned(),
        _ => None,
    }
}
