//! A formula as operations on scalars.

use super::input::{FieldRead, Inputs};
use super::{Arithmetic, Interval, Offsets, Party};

/// The position of a node in its graph. A node only refers to earlier ones.
pub type NodeId = usize;

#[derive(Clone, Copy, PartialEq)]
pub enum Unary {
    /// Changes only the arithmetic.
    Convert,
    /// The same value, from which nothing is worked back. That keeps a program short.
    Opaque,
    Negate,
    Absolute,
    Square,
    Root,
    /// Rounds to a whole number, from which the operand differs by one of these.
    Whole(Interval),
    /// Clamps to the arithmetic's range, as `as` does with a float.
    Saturate,
    Not,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Integer division, however it rounds.
    Quotient,
    /// For `bool`s these two are `&&` and `||`.
    Least,
    Greatest,
    Less,
    AtMost,
    Equal,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Input(usize),
    Constant(Interval),
    /// Any value. Two of them are never taken to be equal.
    Unknown,
    Unary(Unary, NodeId),
    Binary(Binary, NodeId, NodeId),
    Select(NodeId, NodeId, NodeId),
    /// `value`, which differs from `of` by a multiple of `modulus`.
    Congruent {
        value: NodeId,
        of: NodeId,
        modulus: NodeId,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Node {
    pub operation: Operation,
    pub arithmetic: Arithmetic,
}

/// One scalar that is read of the element or of the asker.
#[derive(Clone, Copy, PartialEq)]
pub struct Input {
    pub party: Party,
    pub arithmetic: Arithmetic,
    pub(super) slot: usize,
    pub(super) part: usize,
    /// The input that it is an offset from, if it is one.
    pub(super) origin: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Graph {
    pub(super) nodes: Vec<Node>,
    pub inputs: Vec<Input>,
    pub offsets: Offsets,
    pub(super) element_fields: Vec<FieldRead>,
    pub(super) asker_fields: Vec<FieldRead>,
    pub(super) condition: NodeId,
    pub(super) key: Option<NodeId>,
}

impl Input {
    /// The offset from `start`, a value of this input, to `end`. It is NaN if one of them is NaN or
    /// too large to index.
    #[inline(always)]
    pub(super) fn offset_between(&self, start: f64, end: f64) -> f64 {
        let largest = self.arithmetic.largest_coordinate();
        if (end.abs() < largest) & (start.abs() < largest) {
            end - start
        } else {
            f64::NAN
        }
    }
}

impl Operation {
    pub(super) fn operands(self) -> impl Iterator<Item = NodeId> {
        let (operands, count) = match self {
            Self::Input(_) | Self::Constant(_) | Self::Unknown => ([0; 3], 0),
            Self::Unary(_, a) => ([a; 3], 1),
            Self::Binary(_, a, b) => ([a, b, b], 2),
            Self::Select(a, b, c) => ([a, b, c], 3),
            Self::Congruent { value, of, modulus } => ([value, of, modulus], 3),
        };
        operands.into_iter().take(count)
    }

    pub(super) fn with_operands(self, new: impl Fn(NodeId) -> NodeId) -> Self {
        match self {
            Self::Input(_) | Self::Constant(_) | Self::Unknown => self,
            Self::Unary(op, a) => Self::Unary(op, new(a)),
            Self::Binary(op, a, b) => Self::Binary(op, new(a), new(b)),
            Self::Select(a, b, c) => Self::Select(new(a), new(b), new(c)),
            Self::Congruent { value, of, modulus } => Self::Congruent {
                value: new(value),
                of: new(of),
                modulus: new(modulus),
            },
        }
    }
}

impl Graph {
    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// The numbers of the inputs of one party.
    pub fn inputs_of(&self, party: Party) -> Vec<usize> {
        let numbers = 0..self.inputs.len();
        numbers
            .filter(|&at| self.inputs[at].party == party)
            .collect()
    }

    /// Room for generated code to put the inputs of one party.
    #[inline]
    pub fn slots(&self, party: Party) -> Inputs<'_> {
        Inputs::new(match party {
            Party::Element => &self.element_fields,
            Party::Asker => &self.asker_fields,
        })
    }

    #[inline(always)]
    pub fn value(&self, input: usize, slots: &Inputs<'_>) -> f64 {
        let read = |input: &Input| slots.slots[input.slot][input.part];
        let value = read(&self.inputs[input]);
        let Some(origin) = self.inputs[input].origin else {
            return value;
        };
        self.inputs[origin].offset_between(read(&self.inputs[origin]), value)
    }

    /// The value of each input by its number, with zero for those of the other party.
    pub fn values(&self, party: Party, slots: &Inputs<'_>) -> Vec<f64> {
        let value = |(at, input): (usize, &Input)| match input.party == party {
            true => self.value(at, slots),
            false => 0.0,
        };
        self.inputs.iter().enumerate().map(value).collect()
    }

    /// Equal operations become one node, which is how `x * x` is found to be a square.
    pub(super) fn add(&mut self, operation: Operation, arithmetic: Arithmetic) -> NodeId {
        let node = Node {
            operation: self.simplified(operation, arithmetic),
            arithmetic,
        };
        let known = self.nodes.iter().position(|known| *known == node);
        known
            .filter(|_| operation != Operation::Unknown)
            .unwrap_or_else(|| {
                self.nodes.push(node);
                self.nodes.len() - 1
            })
    }

    fn simplified(&mut self, operation: Operation, arithmetic: Arithmetic) -> Operation {
        match operation {
            Operation::Binary(Binary::Multiply, a, b) if a == b => {
                self.simplified(Operation::Unary(Unary::Square, a), arithmetic)
            }
            // The range of a choice between a number and its negative would hold zero.
            Operation::Unary(op @ (Unary::Absolute | Unary::Square), of) => {
                let Operation::Select(test, yes, no) = self.nodes[of].operation else {
                    return operation;
                };
                let [yes, no] = [yes, no].map(|it| self.add(Operation::Unary(op, it), arithmetic));
                Operation::Select(test, yes, no)
            }
            other => other,
        }
    }

    pub(super) fn input(&mut self, input: Input) -> NodeId {
        let known = self.inputs.iter().position(|known| *known == input);
        let number = known.unwrap_or_else(|| {
            self.inputs.push(input);
            self.inputs.len() - 1
        });
        self.add(Operation::Input(number), input.arithmetic)
    }

    pub(super) fn arithmetic(&self, node: NodeId) -> Arithmetic {
        self.nodes[node].arithmetic
    }

    pub(super) fn constant(&mut self, value: f64, arithmetic: Arithmetic) -> NodeId {
        self.add(Operation::Constant(Interval::of(value)), arithmetic)
    }

    pub(super) fn unary(&mut self, op: Unary, a: NodeId) -> NodeId {
        self.add(Operation::Unary(op, a), self.arithmetic(a))
    }

    pub(super) fn convert(&mut self, a: NodeId, to: Arithmetic) -> NodeId {
        self.add(Operation::Unary(Unary::Convert, a), to)
    }

    pub(super) fn binary(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        let arithmetic = match op {
            Binary::Less | Binary::AtMost | Binary::Equal => Arithmetic::BOOL,
            _ => self.arithmetic(a),
        };
        let value = self.add(Operation::Binary(op, a, b), arithmetic);
        match self.modulus_of(b).filter(|_| op == Binary::Subtract) {
            Some(modulus) => {
                let of = a;
                self.add(Operation::Congruent { value, of, modulus }, arithmetic)
            }
            None => value,
        }
    }

    /// The same with no overflow, for integers.
    pub(super) fn exact(&mut self, op: Binary, a: NodeId, b: NodeId) -> NodeId {
        self.add(Operation::Binary(op, a, b), Arithmetic::F64)
    }

    /// What is left of `of` after whole turns of `modulus`: some part of a turn among `turns`.
    pub(super) fn remainder(&mut self, of: NodeId, modulus: NodeId, turns: Interval) -> NodeId {
        let arithmetic = self.arithmetic(modulus);
        let turns = self.add(Operation::Constant(turns), Arithmetic::F64);
        let size = self.add(Operation::Unary(Unary::Absolute, modulus), Arithmetic::F64);
        let value = self.add(Operation::Binary(Binary::Multiply, size, turns), arithmetic);
        self.add(Operation::Congruent { value, of, modulus }, arithmetic)
    }

    /// Zero gives either sign if it is a float, and nothing is worked back from the result.
    pub(super) fn signum(&mut self, of: NodeId) -> NodeId {
        let arithmetic = self.arithmetic(of);
        let [minus, zero, plus] = [-1.0, 0.0, 1.0].map(|it| self.constant(it, arithmetic));
        let any = self.add(Operation::Constant(Interval::new(-1.0, 1.0)), arithmetic);
        let [is_negative, is_positive] =
            [(of, zero), (zero, of)].map(|(a, b)| self.binary(Binary::Less, a, b));
        let rest = self.add(Operation::Select(is_positive, plus, any), arithmetic);
        let sign = self.add(Operation::Select(is_negative, minus, rest), arithmetic);
        if !arithmetic.is_float() {
            return self.unary(Unary::Opaque, sign);
        }
        // This passes on a NaN.
        let nothing = self.binary(Binary::Multiply, of, zero);
        let sign = self.binary(Binary::Add, sign, nothing);
        let sign = self.unary(Unary::Opaque, sign);
        // As a whole number, `d - size * d.signum()` is known to wrap `d`.
        self.unary(Unary::Whole(Interval::of(0.0)), sign)
    }

    /// Versions of glam use two formulas. Intervals bound `from + (to - from) * part` well, and
    /// unless one overflows, the other is within a few roundings of it.
    pub(super) fn lerp(&mut self, from: NodeId, to: NodeId, part: NodeId) -> NodeId {
        let (arithmetic, wide) = (self.arithmetic(from), Arithmetic::F64);
        let way = self.binary(Binary::Subtract, to, from);
        let step = self.binary(Binary::Multiply, way, part);
        let stepped = self.binary(Binary::Add, from, step);

        let rounding = arithmetic.rounding();
        let [from, to, part] =
            [from, to, part].map(|it| self.add(Operation::Unary(Unary::Absolute, it), wide));
        let [one, tiny, huge] =
            [1.0, rounding.absolute, rounding.greatest / 16.0].map(|it| self.constant(it, wide));
        let [ends, factor] = [(from, to), (one, part)].map(|(a, b)| self.exact(Binary::Add, a, b));
        let size = self.exact(Binary::Multiply, ends, factor);
        let size = self.exact(Binary::Add, size, tiny);
        let size = self.unary(Unary::Opaque, size);
        let share = Interval::new(-2.0 * rounding.relative, 2.0 * rounding.relative);
        let share = self.add(Operation::Constant(share), wide);
        let error = self.exact(Binary::Multiply, size, share);
        let value = self.add(Operation::Binary(Binary::Add, stepped, error), arithmetic);

        let may_overflow = self.binary(Binary::Less, huge, size);
        let any = self.add(Operation::Unknown, arithmetic);
        self.add(Operation::Select(may_overflow, any, value), arithmetic)
    }

    /// Drops the inputs that neither the condition nor the key reads.
    pub(super) fn drop_unused_inputs(&mut self) {
        let mut is_used = vec![false; self.nodes.len()];
        (self.key.iter().chain([&self.condition])).for_each(|&root| is_used[root] = true);
        for at in (0..self.nodes.len()).rev() {
            if is_used[at] {
                (self.nodes[at].operation.operands()).for_each(|it| is_used[it] = true);
            }
        }
        let all = std::mem::take(&mut self.inputs);
        for (node, is_used) in self.nodes.iter_mut().zip(is_used) {
            if let Operation::Input(number) = node.operation {
                node.operation = if is_used {
                    self.inputs.push(all[number]);
                    Operation::Input(self.inputs.len() - 1)
                } else {
                    Operation::Unknown
                };
            }
        }
    }
}
