//! Turns a graph into interval arithmetic. The way back from a condition to its inputs is the
//! constraint solvers' HC4 revision, laid out once as straight-line code.

mod sums;

use self::sums::Sum;
use super::graph::{Binary, Node, NodeId, Operation, Unary};
use super::idioms::Triangle;
use super::program::{Instruction, Opcode, Register};
use super::{Arithmetic, Graph, Interval, Program};

/// Past this many instructions, the remaining branches go without limits.
const MOST_INSTRUCTIONS: usize = 400;

/// What an element has to achieve.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    MeetCondition,
    /// Meet the condition, and have a key of at most the threshold.
    Win,
}

/// Which ends of a target may rule something out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ends {
    Low,
    High,
    Both,
}

impl Ends {
    fn mirrored(self) -> Self {
        match self {
            Self::Low => Self::High,
            Self::High => Self::Low,
            Self::Both => Self::Both,
        }
    }
}

/// What follows from a condition.
struct Limits {
    /// For each coordinate, the range that it has to lie in, if there is one.
    ranges: Vec<Option<Register>>,
    /// These may narrow the ranges once all of them are known.
    sums: Vec<Sum>,
}

impl FromIterator<Option<Register>> for Limits {
    fn from_iter<I: IntoIterator<Item = Option<Register>>>(ranges: I) -> Self {
        Self {
            ranges: Vec::from_iter(ranges),
            sums: Vec::new(),
        }
    }
}

struct Compiler<'a> {
    graph: &'a Graph,
    coordinates: &'a [usize],
    /// For each node, whether it reads a coordinate.
    matters: Vec<bool>,
    /// For each node that has been worked out: its range before and after an integer wraps.
    values: Vec<Option<[Register; 2]>>,
    program: Program,
}

impl Graph {
    /// A program that gives a range for each of the inputs in `coordinates`. An element outside one
    /// of them does not achieve `goal`.
    pub fn limits(&self, goal: Goal, coordinates: &[usize]) -> Program {
        let mut compiler = Compiler::new(self, coordinates);
        let mut limits = compiler.decide(self.condition, true);
        if let Some(key) = self.key.filter(|_| goal != Goal::MeetCondition) {
            let target = compiler.emit(Opcode::Below(0.0), &[self.inputs.len()]);
            let by_key = compiler.confine(key, target, Ends::High);
            limits = compiler.both(limits, by_key);
        }
        let ranges = compiler.solved(limits);
        compiler.finish(ranges)
    }

    /// A program that gives the range of the condition, and then that of the key.
    pub fn outcomes(&self) -> Program {
        let mut compiler = Compiler::new(self, &[]);
        let roots = [Some(self.condition), self.key];
        let results = roots.map(|root| root.map(|root| compiler.value(root)));
        compiler.finish(results.into())
    }
}

impl<'a> Compiler<'a> {
    fn new(graph: &'a Graph, coordinates: &'a [usize]) -> Self {
        let mut matters: Vec<bool> = Vec::with_capacity(graph.nodes.len());
        for node in &graph.nodes {
            matters.push(match node.operation {
                Operation::Input(input) => coordinates.contains(&input),
                Operation::Unary(Unary::Opaque, _) => false,
                other => other.operands().any(|operand| matters[operand]),
            });
        }
        Self {
            graph,
            coordinates,
            matters,
            values: vec![None; graph.nodes.len()],
            program: Program {
                inputs: graph.inputs.len() + 1,
                instructions: Vec::with_capacity(64),
                results: Vec::new(),
            },
        }
    }

    fn finish(self, results: Vec<Option<Register>>) -> Program {
        Program {
            results,
            ..self.program
        }
        .without_unused()
    }

    fn emit_in(
        &mut self,
        arithmetic: Arithmetic,
        opcode: Opcode,
        operands: &[Register],
    ) -> Register {
        self.program.instructions.push(Instruction {
            opcode,
            operands: [0, 1, 2].map(|at| operands.get(at).copied().unwrap_or(0)),
            rounding: arithmetic.rounding(),
        });
        self.program.inputs + self.program.instructions.len() - 1
    }

    fn emit(&mut self, opcode: Opcode, operands: &[Register]) -> Register {
        self.emit_in(Arithmetic::F64, opcode, operands)
    }

    fn value(&mut self, node: NodeId) -> Register {
        self.forward(node)[1]
    }

    fn forward(&mut self, id: NodeId) -> [Register; 2] {
        if let Some(known) = self.values[id] {
            return known;
        }
        let node = self.graph.nodes[id];
        let exact = self.exact(node);
        let wrapped = if may_wrap(node) {
            self.emit(Opcode::Wrap(node.arithmetic.range()), &[exact])
        } else {
            exact
        };
        *self.values[id].insert([exact, wrapped])
    }

    fn exact(&mut self, node: Node) -> Register {
        let Node {
            operation,
            arithmetic,
        } = node;
        let opcode = match operation {
            // An `f64` holds every smaller integer exactly.
            Operation::Input(input) if arithmetic.is_float() || is_narrow(arithmetic) => {
                return input;
            }
            Operation::Input(input) => return self.emit(Opcode::Round, &[input]),
            Operation::Congruent { .. } => Opcode::Remainder,
            Operation::Constant(value) if is_narrow(arithmetic) => Opcode::Constant(value),
            Operation::Constant(value) => Opcode::Constant(value.rounded(arithmetic.rounding())),
            Operation::Unknown => Opcode::Constant(arithmetic.range()),
            Operation::Select(..) => Opcode::Select,
            Operation::Unary(op, _) => match op {
                Unary::Convert | Unary::Opaque => Opcode::Round,
                Unary::Negate => Opcode::Negate,
                Unary::Absolute => Opcode::Absolute,
                Unary::Square => Opcode::Square,
                Unary::Root => Opcode::Root,
                Unary::Whole(rest) => Opcode::ToWhole(rest),
                Unary::Saturate => Opcode::Saturate(arithmetic.range()),
                Unary::Not => Opcode::Invert,
            },
            Operation::Binary(op, ..) => match op {
                Binary::Add => Opcode::Plus,
                Binary::Subtract => Opcode::Minus,
                Binary::Multiply => Opcode::Times,
                Binary::Divide => Opcode::Over,
                Binary::Quotient => Opcode::Quotient,
                Binary::Least => Opcode::Least,
                Binary::Greatest => Opcode::Greatest,
                Binary::Less => Opcode::IsLess,
                Binary::AtMost => Opcode::IsAtMost,
                Binary::Equal => Opcode::IsEqual,
            },
        };
        let operands: Vec<_> = operation.operands().map(|it| self.value(it)).collect();
        self.emit_in(arithmetic, opcode, &operands)
    }

    fn no_limits(&self) -> Limits {
        self.coordinates.iter().map(|_| None).collect()
    }

    fn is_worth_following(&self, node: NodeId) -> bool {
        self.matters[node] && self.program.instructions.len() < MOST_INSTRUCTIONS
    }

    fn both(&mut self, first: Limits, second: Limits) -> Limits {
        let meet = |pair| match pair {
            (Some(a), Some(b)) => Some(self.emit(Opcode::Meet, &[a, b])),
            (a, b) => Option::or(a, b),
        };
        Limits {
            ranges: first
                .ranges
                .into_iter()
                .zip(second.ranges)
                .map(meet)
                .collect(),
            sums: self.all_sums(first.sums, second.sums),
        }
    }

    /// The limits of either case. `is_open` tells whether a case can come about at all.
    fn either(
        &mut self,
        cases: [Limits; 2],
        mut is_open: impl FnMut(&mut Self, usize) -> Register,
    ) -> Limits {
        let cases = cases.map(|case| self.solved(case));
        if cases.iter().flatten().all(Option::is_none) {
            return self.no_limits();
        }
        let open = [0, 1].map(|case| is_open(self, case));
        let hull = |at: usize| {
            cases[0][at].or(cases[1][at])?;
            let ranges = [0, 1].map(|case| {
                let range = (cases[case][at])
                    .unwrap_or_else(|| self.emit(Opcode::Constant(Interval::ANY), &[]));
                self.emit(Opcode::Given, &[range, open[case]])
            });
            Some(self.emit(Opcode::Hull, &ranges))
        };
        (0..cases[0].len()).map(hull).collect()
    }

    /// Whether the `bool` at `node` can be `outcome`.
    fn can_be(&mut self, node: NodeId, outcome: bool) -> Register {
        let value = self.value(node);
        if outcome {
            value
        } else {
            self.emit(Opcode::Invert, &[value])
        }
    }

    /// What follows from the `bool` at `node` being `outcome`.
    fn decide(&mut self, node: NodeId, outcome: bool) -> Limits {
        if !self.is_worth_following(node) {
            return self.no_limits();
        }
        match self.graph.nodes[node].operation {
            Operation::Unary(Unary::Not, a) => self.decide(a, !outcome),
            Operation::Binary(op @ (Binary::Least | Binary::Greatest), a, b) => {
                let [first, second] = [a, b].map(|it| self.decide(it, outcome));
                if (op == Binary::Least) == outcome {
                    return self.both(first, second);
                }
                self.either([first, second], |this, case| {
                    this.can_be([a, b][case], outcome)
                })
            }
            Operation::Select(test, yes, no) => self.branches(
                test,
                |this, case| this.decide([yes, no][case], outcome),
                |this, case| this.can_be([yes, no][case], outcome),
            ),
            Operation::Binary(Binary::Equal, a, b) if outcome => {
                let [first, second] = [(a, b), (b, a)].map(|(side, other)| {
                    self.follow(side, Ends::Both, |this| {
                        let other = this.value(other);
                        this.emit(Opcode::Meet, &[other, other])
                    })
                });
                self.both(first, second)
            }
            Operation::Binary(op @ (Binary::Less | Binary::AtMost), a, b) => {
                self.order(a, b, op, outcome)
            }
            _ => self.no_limits(),
        }
    }

    /// What follows from `a < b` or `a <= b` being `outcome`.
    fn order(&mut self, a: NodeId, b: NodeId, op: Binary, outcome: bool) -> Limits {
        let arithmetic = self.graph.arithmetic(a);
        let (is_float, is_strict) = (arithmetic.is_float(), (op == Binary::Less) == outcome);
        let (lesser, greater) = if outcome { (a, b) } else { (b, a) };
        // For floats this matters at zero: `x.max(0.0) > 0.0` rules out the constant.
        let gap = if is_strict {
            arithmetic.least_step()
        } else {
            0.0
        };
        let sides = [
            (lesser, greater, Opcode::Below(gap), Ends::High),
            (greater, lesser, Opcode::Above(gap), Ends::Low),
        ];
        let [first, second] = sides.map(|(side, other, opcode, ends)| {
            self.follow(side, ends, |this| {
                let other = this.value(other);
                let target = this.emit(opcode, &[other]);
                if outcome || !is_float {
                    return target;
                }
                // NaN fails every comparison.
                let own = this.value(side);
                this.emit(Opcode::UnlessNan, &[target, own, other])
            })
        });
        self.both(first, second)
    }

    /// The limits of an `if`, given those of its two branches and whether each can meet them.
    fn branches(
        &mut self,
        test: NodeId,
        mut limits: impl FnMut(&mut Self, usize) -> Limits,
        mut is_open: impl FnMut(&mut Self, usize) -> Register,
    ) -> Limits {
        let cases = [0, 1].map(|case| {
            let (taken, inside) = (self.decide(test, case == 0), limits(self, case));
            self.both(taken, inside)
        });
        self.either(cases, |this, case| {
            let operands = [this.can_be(test, case == 0), is_open(this, case)];
            this.emit(Opcode::Least, &operands)
        })
    }

    /// [`Self::confine`], without working out a target that would lead nowhere.
    fn follow(
        &mut self,
        node: NodeId,
        ends: Ends,
        target: impl FnOnce(&mut Self) -> Register,
    ) -> Limits {
        if !self.is_worth_following(node) {
            return self.no_limits();
        }
        let target = target(self);
        self.confine(node, target, ends)
    }

    fn admits(&mut self, target: Register, node: NodeId) -> Register {
        let value = self.value(node);
        self.emit(Opcode::Admits, &[target, value])
    }

    /// What follows from the number at `id` lying in `target`.
    fn confine(&mut self, id: NodeId, mut target: Register, ends: Ends) -> Limits {
        let node = self.graph.nodes[id];
        if !self.is_worth_following(id) || node.arithmetic == Arithmetic::BOOL {
            return self.no_limits();
        }
        if may_wrap(node) {
            let [exact, _] = self.forward(id);
            target = self.emit(
                Opcode::BeforeWrapping(node.arithmetic.range()),
                &[target, exact],
            );
        }
        match node.operation {
            Operation::Input(input) => {
                let limits = self.emit(Opcode::Limits, &[target]);
                let of = |&coordinate: &usize| (coordinate == input).then_some(limits);
                self.coordinates.iter().map(of).collect()
            }
            Operation::Constant(_) | Operation::Unknown => self.no_limits(),
            Operation::Unary(op, a) => self.confine_unary(op, a, node.arithmetic, target, ends),
            Operation::Binary(op @ (Binary::Least | Binary::Greatest), a, b) => {
                self.confine_extreme(op, [a, b], target, ends)
            }
            Operation::Binary(op, a, b) => {
                let mut by_terms = self.confine_binary(op, [a, b], node.arithmetic, target, ends);
                by_terms.sums.extend(self.sum(id, target));
                let by_triangle = self.confine_triangle(id, target);
                self.both(by_terms, by_triangle)
            }
            Operation::Select(test, yes, no) => self.branches(
                test,
                |this, case| this.confine([yes, no][case], target, ends),
                |this, case| this.admits(target, [yes, no][case]),
            ),
            Operation::Congruent { value, of, modulus } => {
                let direct = self.confine(value, target, ends);
                let by_turns = self.follow(of, Ends::Both, |this| {
                    let [value, of, modulus] = [value, of, modulus].map(|it| this.value(it));
                    let target = this.emit(Opcode::Within, &[target, value]);
                    this.emit_in(
                        node.arithmetic,
                        Opcode::BeforeRemainder,
                        &[target, of, modulus],
                    )
                });
                self.both(direct, by_turns)
            }
        }
    }

    fn confine_unary(
        &mut self,
        op: Unary,
        a: NodeId,
        arithmetic: Arithmetic,
        target: Register,
        ends: Ends,
    ) -> Limits {
        let (opcode, ends) = match op {
            Unary::Convert | Unary::Opaque => (Opcode::Widen, ends),
            Unary::Negate => (Opcode::Negate, ends.mirrored()),
            // What is far from zero may be on either side of it.
            Unary::Absolute | Unary::Square if ends == Ends::Low => return self.no_limits(),
            Unary::Absolute => (Opcode::BeforeAbsolute, Ends::Both),
            Unary::Square => (Opcode::BeforeSquare, Ends::Both),
            Unary::Root => (Opcode::BeforeRoot, ends),
            Unary::Whole(rest) => (Opcode::BeforeWhole(rest), ends),
            Unary::Saturate => (Opcode::BeforeSaturating(arithmetic.range()), ends),
            Unary::Not => return self.no_limits(),
        };
        let mut target = self.emit_in(arithmetic, opcode, &[target]);
        if op == Unary::Saturate {
            // NaN becomes zero, which may well meet the target.
            let value = self.value(a);
            target = self.emit(Opcode::UnlessNan, &[target, value, value]);
        }
        self.confine(a, target, ends)
    }

    fn confine_binary(
        &mut self,
        op: Binary,
        [a, b]: [NodeId; 2],
        arithmetic: Arithmetic,
        target: Register,
        ends: Ends,
    ) -> Limits {
        let both = Ends::Both;
        let (for_a, for_b) = match op {
            Binary::Add => (
                (Opcode::TargetMinus, ends),
                Some((Opcode::TargetMinus, ends)),
            ),
            Binary::Subtract => (
                (Opcode::TargetPlus, ends),
                Some((Opcode::MinusTarget, ends.mirrored())),
            ),
            Binary::Multiply
                if [a, b]
                    .iter()
                    .all(|&it| !self.graph.arithmetic(it).is_float()) =>
            {
                (
                    (Opcode::BeforeProduct, both),
                    Some((Opcode::BeforeProduct, both)),
                )
            }
            Binary::Multiply => ((Opcode::TargetOver, both), Some((Opcode::TargetOver, both))),
            Binary::Divide => (
                (Opcode::TargetTimes, both),
                Some((Opcode::OverTarget, both)),
            ),
            Binary::Quotient => ((Opcode::BeforeQuotient, both), None),
            _ => return self.no_limits(),
        };
        let [first, second] = [(a, b, Some(for_a)), (b, a, for_b)].map(|(side, other, way)| {
            let Some((opcode, ends)) = way else {
                return self.no_limits();
            };
            self.follow(side, ends, |this| {
                let other = this.value(other);
                this.emit_in(arithmetic, opcode, &[target, other])
            })
        });
        self.both(first, second)
    }

    /// By the triangle inequality, each term of `|a| + |b| + |a ± b|` is at most half of it. That is
    /// the usual distance on a hex grid, and term by term its box would be twice as wide.
    fn confine_triangle(&mut self, sum: NodeId, target: Register) -> Limits {
        let (mut limits, arithmetic) = (self.no_limits(), self.graph.arithmetic(sum));
        let Some(Triangle { legs, steps }) = self.graph.triangle(sum) else {
            return limits;
        };
        let widened = self.emit_in(arithmetic, Opcode::Widen, &[target]);
        let two = self.emit(Opcode::Constant(Interval::of(2.0)), &[]);
        let most = self.emit_in(arithmetic, Opcode::TargetOver, &[widened, two]);
        let mut half = self.emit(Opcode::HighEnd, &[most, two]);
        for step in steps
            .into_iter()
            .filter(|&it| may_wrap(self.graph.nodes[it]))
        {
            let [exact, _] = self.forward(step);
            half = self.emit(Opcode::BeforeWrapping(arithmetic.range()), &[half, exact]);
        }
        for leg in legs {
            let own = self.confine(leg, half, Ends::High);
            limits = self.both(limits, own);
        }
        limits
    }

    /// The least of two is one of them, and both are at least that.
    fn confine_extreme(
        &mut self,
        op: Binary,
        operands: [NodeId; 2],
        target: Register,
        ends: Ends,
    ) -> Limits {
        let (shared, opcode) = match op {
            Binary::Least => (Ends::Low, Opcode::LowEnd),
            _ => (Ends::High, Opcode::HighEnd),
        };
        let mut limits = self.no_limits();
        if ends != shared {
            let cases = operands.map(|it| self.confine(it, target, shared.mirrored()));
            limits = self.either(cases, |this, case| this.admits(target, operands[case]));
        }
        for operand in operands.into_iter().filter(|_| ends != shared.mirrored()) {
            let own = self.follow(operand, shared, |this| {
                let value = this.value(operand);
                this.emit(opcode, &[target, value])
            });
            limits = self.both(limits, own);
        }
        limits
    }
}

fn is_narrow(arithmetic: Arithmetic) -> bool {
    matches!(
        arithmetic,
        Arithmetic::Signed(..=32) | Arithmetic::Unsigned(..=32)
    )
}

/// Whether it computes an integer, which has to be made whole and may leave its type's range.
fn may_wrap(node: Node) -> bool {
    let computes = match node.operation {
        Operation::Unary(..) => true,
        Operation::Binary(op, ..) => !matches!(op, Binary::Least | Binary::Greatest),
        _ => false,
    };
    computes && !node.arithmetic.is_float() && node.arithmetic != Arithmetic::BOOL
}
