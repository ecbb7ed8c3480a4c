//! Operators and casts.

use std::rc::Rc;

use super::{Lowering, Untyped, Value, Vector};
use crate::formula::graph::{Binary, NodeId, Operation, Unary};
use crate::formula::{Arithmetic, Interval, Operator};

/// How far a number may be from the whole number that each function makes of it.
pub const FLOOR: Interval = Interval::new(0.0, 1.0);
pub const CEIL: Interval = Interval::new(-1.0, 0.0);
pub const ROUND: Interval = Interval::new(-0.5, 0.5);
pub const TRUNC: Interval = Interval::new(-1.0, 1.0);

impl Value {
    pub(super) fn literal(&self) -> Option<f64> {
        match self {
            Self::Untyped(untyped) => match &**untyped {
                Untyped::Literal(value) => Some(*value),
                Untyped::Negated(inner) => inner.literal().map(|value| -value),
                _ => None,
            },
            _ => None,
        }
    }

    /// The nodes of a scalar or a vector.
    pub(super) fn parts(&self) -> Option<&[NodeId]> {
        match self {
            Self::Scalar(node) => Some(std::slice::from_ref(node)),
            Self::Vector(vector) => Some(&vector.parts),
            _ => None,
        }
    }

    /// A value of the same form with other nodes.
    fn with(&self, parts: Vec<NodeId>) -> Self {
        match self {
            Self::Vector(vector) => Self::Vector(Vector { parts, ..*vector }),
            _ => Self::Scalar(parts[0]),
        }
    }
}

impl Lowering {
    pub(super) fn arithmetic(&self, value: &Value) -> Option<Arithmetic> {
        Some(self.graph.arithmetic(value.parts()?[0]))
    }

    /// `value`, if it is or can become a scalar of this arithmetic.
    pub(super) fn scalar(&mut self, value: &Value, arithmetic: Arithmetic) -> Option<NodeId> {
        let Value::Untyped(untyped) = value else {
            let &Value::Scalar(node) = value else {
                return None;
            };
            return (self.graph.arithmetic(node) == arithmetic).then_some(node);
        };
        Some(match &**untyped {
            Untyped::Literal(value) => self.graph.constant(*value, arithmetic),
            // In one step, since the `128` in `-128` is no `i8`.
            Untyped::Negated(inner) => match inner.literal() {
                Some(value) => self.graph.constant(-value, arithmetic),
                None => {
                    let inner = self.scalar(inner, arithmetic)?;
                    self.graph.unary(Unary::Negate, inner)
                }
            },
            Untyped::Binary(operator, a, b) => {
                let a = Value::Scalar(self.scalar(a, arithmetic)?);
                self.operate(*operator, &a, b)?.parts()?[0]
            }
            Untyped::Select(test, yes, no) => {
                let (yes, no) = (self.scalar(yes, arithmetic)?, self.scalar(no, arithmetic)?);
                self.graph
                    .add(Operation::Select(*test, yes, no), arithmetic)
            }
        })
    }

    /// The same for what Rust requires to be one, even if nothing else is known of it.
    pub(super) fn component(&mut self, value: &Value, arithmetic: Arithmetic) -> NodeId {
        (self.scalar(value, arithmetic)).unwrap_or_else(|| self.unknown(arithmetic))
    }

    pub(super) fn map(
        &mut self,
        value: &Value,
        mut change: impl FnMut(&mut Self, NodeId) -> NodeId,
    ) -> Option<Value> {
        let parts = value.parts()?.iter().map(|&part| change(self, part));
        Some(value.with(parts.collect()))
    }

    /// Combines two values part by part. A scalar goes with every part of a vector.
    pub(super) fn zip(
        &mut self,
        a: &Value,
        b: &Value,
        mut combine: impl FnMut(&mut Self, NodeId, NodeId) -> NodeId,
    ) -> Option<Value> {
        let form = match (a, b) {
            (Value::Vector(_), _) => a,
            (_, Value::Vector(_)) | (Value::Untyped(_), _) => b,
            _ => a,
        };
        let (arithmetic, dims) = (self.arithmetic(form)?, form.parts()?.len());
        let mut spread = |value: &Value| match value {
            Value::Vector(Vector { parts, .. }) => {
                let fits = parts.len() == dims && self.graph.arithmetic(parts[0]) == arithmetic;
                fits.then(|| parts.clone())
            }
            _ => Some(vec![self.scalar(value, arithmetic)?; dims]),
        };
        let (a, b) = (spread(a)?, spread(b)?);
        let parts = a.into_iter().zip(b).map(|(a, b)| combine(self, a, b));
        Some(form.with(parts.collect()))
    }

    pub(super) fn each(&mut self, op: Unary, value: &Value) -> Option<Value> {
        self.map(value, |this, part| this.graph.unary(op, part))
    }

    pub(super) fn pairs(&mut self, op: Binary, a: &Value, b: &Value) -> Option<Value> {
        self.zip(a, b, |this, a, b| this.graph.binary(op, a, b))
    }

    pub(super) fn negate(&mut self, value: &Value) -> Option<Value> {
        match value {
            Value::Untyped(_) => Some(Value::Untyped(Rc::new(Untyped::Negated(value.clone())))),
            _ => self.each(Unary::Negate, value),
        }
    }

    fn equal(&mut self, a: &Value, b: &Value) -> Value {
        match (a, b) {
            (&Value::Bool(a), &Value::Bool(b)) => {
                let not_b = self.graph.unary(Unary::Not, b);
                Value::Bool(
                    self.graph
                        .add(Operation::Select(a, b, not_b), Arithmetic::BOOL),
                )
            }
            // Keys with the same low bits may still differ.
            (&Value::Key(a, own), &Value::Key(b, other)) if own == other => {
                let low = self.graph.binary(Binary::Equal, a, b);
                let high = self.unknown(Arithmetic::BOOL);
                Value::Bool(self.graph.binary(Binary::Least, low, high))
            }
            (Value::Optional(has_a, a), Value::Optional(has_b, b)) => {
                let payloads = self.equal(a, b);
                let (payloads, lacks_b) =
                    (self.truth(&payloads), self.graph.unary(Unary::Not, *has_b));
                let alike = self.graph.binary(Binary::Least, *has_b, payloads);
                Value::Bool(
                    self.graph
                        .add(Operation::Select(*has_a, alike, lacks_b), Arithmetic::BOOL),
                )
            }
            _ => self.compare(Binary::Equal, a, b),
        }
    }

    pub(super) fn operate(&mut self, operator: Operator, a: &Value, b: &Value) -> Option<Value> {
        let are_bools = matches!((a, b), (Value::Bool(_), Value::Bool(_)));
        let logic = |this: &mut Self, op| {
            let (a, b) = (this.truth(a), this.truth(b));
            Some(Value::Bool(this.graph.binary(op, a, b)))
        };
        match operator {
            Operator::And => logic(self, Binary::Least),
            Operator::Or => logic(self, Binary::Greatest),
            Operator::BitAnd if are_bools => logic(self, Binary::Least),
            Operator::BitOr if are_bools => logic(self, Binary::Greatest),
            Operator::BitAnd => self.masks(Binary::Least, a, b),
            Operator::BitOr => self.masks(Binary::Greatest, a, b),
            Operator::Less => Some(self.compare(Binary::Less, a, b)),
            Operator::AtMost => Some(self.compare(Binary::AtMost, a, b)),
            Operator::Equal => Some(self.equal(a, b)),
            _ if matches!((a, b), (Value::Untyped(_), Value::Untyped(_))) => {
                let untyped = Untyped::Binary(operator, a.clone(), b.clone());
                Some(Value::Untyped(Rc::new(untyped)))
            }
            Operator::Add => self.pairs(Binary::Add, a, b),
            Operator::Subtract => self.pairs(Binary::Subtract, a, b),
            Operator::Multiply => self.pairs(Binary::Multiply, a, b),
            Operator::Divide => self.zip(a, b, |this, a, b| {
                let is_float = this.graph.arithmetic(a).is_float();
                let op = if is_float {
                    Binary::Divide
                } else {
                    Binary::Quotient
                };
                this.graph.binary(op, a, b)
            }),
            Operator::Remainder => self.zip(a, b, |this, a, b| {
                let has_sign = this.graph.arithmetic(a).has_sign();
                this.graph
                    .remainder(a, b, if has_sign { TRUNC } else { FLOOR })
            }),
            Operator::ShiftRight => {
                let bits = b.literal().filter(|bits| (0.0..48.0).contains(bits))?;
                self.map(a, |this, part| {
                    let divisor = this
                        .graph
                        .constant((1_u64 << bits as u32) as f64, Arithmetic::F64);
                    this.graph.binary(Binary::Quotient, part, divisor)
                })
            }
        }
    }

    fn masks(&mut self, op: Binary, a: &Value, b: &Value) -> Option<Value> {
        let (Value::Mask(a), Value::Mask(b)) = (a, b) else {
            return None;
        };
        let parts = a.iter().zip(b).map(|(&a, &b)| self.graph.binary(op, a, b));
        Some(Value::Mask(parts.collect()))
    }

    /// A comparison gives a `bool` for any types. Of vectors, only `==` is defined.
    fn compare(&mut self, op: Binary, a: &Value, b: &Value) -> Value {
        let each = self.pairs(op, a, b);
        let parts = each.as_ref().and_then(Value::parts);
        let parts = parts.filter(|parts| op == Binary::Equal || parts.len() == 1);
        let known = parts.and_then(|parts| self.all(Binary::Least, parts));
        Value::Bool(known.unwrap_or_else(|| self.unknown(Arithmetic::BOOL)))
    }

    pub(super) fn saturate(&mut self, node: NodeId, to: Arithmetic) -> NodeId {
        self.graph.add(Operation::Unary(Unary::Saturate, node), to)
    }

    pub(super) fn cast(&mut self, node: NodeId, to: Arithmetic) -> NodeId {
        if self.graph.arithmetic(node).is_float() && !to.is_float() {
            let whole = self.graph.unary(Unary::Whole(TRUNC), node);
            self.saturate(whole, to)
        } else {
            self.graph.convert(node, to)
        }
    }
}
