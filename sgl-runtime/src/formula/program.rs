//! Runs interval arithmetic for one asker, or for several in SIMD lanes.

use std::cell::RefCell;

use super::Interval;
use super::interval::Rounding;
use crate::support::simd;

/// The first registers hold the inputs and the threshold. Each instruction then fills the next one.
pub type Register = usize;

/// One operation on [`Interval`]s. The first group bounds a result, and the rest work back from a target.
#[derive(Clone, Copy)]
pub enum Opcode {
    Constant(Interval),

    Round,
    Negate,
    Plus,
    Minus,
    Times,
    Over,
    Quotient,
    Remainder,
    Absolute,
    Square,
    Root,
    Least,
    Greatest,
    ToWhole(Interval),
    Saturate(Interval),
    Wrap(Interval),
    IsLess,
    IsAtMost,
    IsEqual,
    Invert,
    Select,

    /// The target of what is less than the operand by at least this much.
    Below(f64),
    Above(f64),
    /// The target, lifted if one of the other two operands may be NaN.
    UnlessNan,
    Widen,
    BeforeWrapping(Interval),
    /// The target, combined with the other operand.
    TargetPlus,
    TargetMinus,
    TargetTimes,
    TargetOver,
    MinusTarget,
    OverTarget,
    /// The target of the exact sum of two products, given their rounded values.
    BeforeSum,
    BeforeAbsolute,
    BeforeSquare,
    BeforeRoot,
    BeforeWhole(Interval),
    BeforeSaturating(Interval),
    BeforeProduct,
    BeforeQuotient,
    BeforeRemainder,
    /// The target's one end.
    LowEnd,
    HighEnd,
    /// The target, cut to the values that the other operand has.
    Within,
    Admits,
    Limits,
    Given,
    Meet,
    Hull,
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub opcode: Opcode,
    pub operands: [Register; 3],
    pub rounding: Rounding,
}

pub struct Program {
    pub(super) inputs: usize,
    pub(super) instructions: Vec<Instruction>,
    /// One for each thing that was asked for. `None` if nothing is known of it.
    pub(super) results: Vec<Option<Register>>,
}

impl Program {
    /// How many things were asked for.
    pub fn results(&self) -> usize {
        self.results.len()
    }

    pub fn steps(&self) -> usize {
        self.instructions.len()
    }
}

/// One interval for each lane.
#[derive(Clone, Copy)]
pub struct Lanes<const WIDTH: usize> {
    low: [f64; WIDTH],
    high: [f64; WIDTH],
    /// As wide as the ends, so that all three fill the same vectors.
    has_nan: [u64; WIDTH],
}

impl<const WIDTH: usize> Lanes<WIDTH> {
    const ZERO: Self = Self {
        low: [0.0; WIDTH],
        high: [0.0; WIDTH],
        has_nan: [0; WIDTH],
    };

    #[inline(always)]
    fn get(&self, lane: usize) -> Interval {
        Interval::new(self.low[lane], self.high[lane]).or_nan(self.has_nan[lane] != 0)
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, value: Interval) {
        (self.low[lane], self.high[lane]) = (value.low, value.high);
        self.has_nan[lane] = value.has_nan.into();
    }
}

/// The registers for one [`Program`].
pub struct Machine<'a, const WIDTH: usize> {
    program: &'a Program,
    registers: &'a mut [Lanes<WIDTH>],
}

impl<const WIDTH: usize> Machine<'_, WIDTH> {
    #[inline(always)]
    pub fn set(&mut self, input: usize, lane: usize, value: Interval) {
        self.registers[input].set(lane, value);
    }

    #[inline(always)]
    pub fn get(&self, input: usize, lane: usize) -> Interval {
        self.registers[input].get(lane)
    }

    #[inline]
    pub fn fill(&mut self, input: usize, value: Interval) {
        (0..WIDTH).for_each(|lane| self.set(input, lane, value));
    }

    /// Sets the key that a nearest search has to equal or beat.
    #[inline]
    pub fn set_threshold(&mut self, lane: usize, key: f64) {
        self.set(self.program.inputs - 1, lane, Interval::of(key));
    }

    #[inline(always)]
    pub fn result(&self, number: usize, lane: usize) -> Interval {
        self.program.results[number].map_or(Interval::ANY, |at| self.registers[at].get(lane))
    }

    pub fn registers(&self, lane: usize) -> Vec<Interval> {
        let used = &self.registers[..self.program.inputs + self.program.steps()];
        used.iter().map(|it| it.get(lane)).collect()
    }

    #[inline(always)]
    fn execute(&mut self) {
        for (at, instruction) in (self.program.inputs..).zip(&self.program.instructions) {
            let (earlier, rest) = self.registers.split_at_mut(at);
            let [a, b, c] = instruction.operands;
            apply(
                instruction,
                &earlier[a],
                &earlier[b],
                &earlier[c],
                &mut rest[0],
            );
        }
    }
}

macro_rules! machines {
    ($($width:literal: $with:ident, |$machine:ident| $run:expr;)*) => {$(
        impl Program {
            /// Lends a machine whose inputs are still to be set.
            pub fn $with<T>(&self, work: impl FnOnce(&mut Machine<'_, $width>) -> T) -> T {
                thread_local! {
                    /// One for each machine that is in use at a time.
                    static SPARE: RefCell<Vec<Vec<Lanes<$width>>>> = const { RefCell::new(Vec::new()) };
                }
                let mut registers = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
                let needed = self.inputs + self.instructions.len();
                registers.resize(registers.len().max(needed), Lanes::ZERO);
                let result = work(&mut Machine { program: self, registers: &mut registers });
                SPARE.with_borrow_mut(|spare| spare.push(registers));
                result
            }
        }

        impl Machine<'_, $width> {
            pub fn run(&mut self) {
                let $machine = self;
                $run
            }
        }
    )*};
}

machines! {
    1: with_one_lane, |machine| machine.execute();
    16: with_lanes, |machine| simd::widest(&(), &(), machine, #[inline(always)] |(), (), machine, _| machine.execute());
}

#[inline(always)]
fn apply<const WIDTH: usize>(
    instruction: &Instruction,
    first: &Lanes<WIDTH>,
    second: &Lanes<WIDTH>,
    third: &Lanes<WIDTH>,
    result: &mut Lanes<WIDTH>,
) {
    let by = instruction.rounding;
    // The choice is outside the loop over the lanes, which leaves that loop to the vectoriser.
    macro_rules! steps {
        (|$a:ident, $b:ident, $c:ident| $($opcode:pat => $value:expr,)*) => {
            match instruction.opcode {$(
                $opcode => for lane in 0..WIDTH {
                    let ($a, $b, $c) = (first.get(lane), second.get(lane), third.get(lane));
                    let _ = ($a, $b, $c);
                    result.set(lane, $value);
                },
            )*}
        };
    }
    steps! { |a, b, c|
        Opcode::Constant(value) => value,

        Opcode::Round => a.rounded(by),
        Opcode::Negate => a.negated(),
        Opcode::Plus => a.plus(b).rounded(by),
        Opcode::Minus => a.plus(b.negated()).rounded(by),
        Opcode::Times => a.times(b).rounded(by),
        Opcode::Over => a.over(b).rounded(by),
        Opcode::Quotient => a.quotient(b).rounded(by),
        Opcode::Remainder => a.as_remainder(b, c, by),
        Opcode::Absolute => a.absolute().rounded(by),
        Opcode::Square => a.squared().rounded(by),
        Opcode::Root => a.root().rounded(by),
        Opcode::Least => a.least(b),
        Opcode::Greatest => a.negated().least(b.negated()).negated(),
        Opcode::ToWhole(rest) => a.to_whole(rest).rounded(by),
        Opcode::Saturate(range) => a.saturated(range).rounded(by),
        Opcode::Wrap(range) => a.wrapped(range),
        Opcode::IsLess => a.is_less(b),
        Opcode::IsAtMost => a.is_at_most(b),
        Opcode::IsEqual => a.is_equal(b),
        Opcode::Invert => a.inverted(),
        Opcode::Select => a.select(b, c),

        Opcode::Below(gap) => Interval::new(f64::NEG_INFINITY, a.high - gap),
        Opcode::Above(gap) => Interval::new(a.low + gap, f64::INFINITY),
        Opcode::UnlessNan => a.or_nan(b.has_nan | c.has_nan),
        Opcode::Widen => a.widened(by),
        Opcode::BeforeWrapping(range) => a.widened(by).before_wrapping(b, range),
        Opcode::TargetPlus => a.leads_to(a.widened(by).plus(b)),
        Opcode::TargetMinus => a.leads_to(a.widened(by).plus(b.negated())),
        Opcode::TargetTimes => a.leads_to(a.widened(by).times(b)),
        Opcode::TargetOver => a.leads_to(a.widened(by).over(b)),
        Opcode::MinusTarget => a.leads_to(b.plus(a.widened(by).negated())),
        Opcode::OverTarget => a.leads_to(b.over(a.widened(by))),
        Opcode::BeforeSum => a.widened(by).before_sum(b, c, by),
        Opcode::BeforeAbsolute => a.widened(by).before_absolute(),
        Opcode::BeforeSquare => a.widened(by).before_square(),
        Opcode::BeforeRoot => a.widened(by).before_root(),
        Opcode::BeforeWhole(rest) => a.widened(by).before_whole(rest),
        Opcode::BeforeSaturating(range) => a.widened(by).before_saturating(range),
        Opcode::BeforeProduct => a.widened(by).before_product(b),
        Opcode::BeforeQuotient => a.before_quotient(b, by),
        Opcode::BeforeRemainder => a.before_remainder(b, c, by),
        Opcode::LowEnd => a.leads_to(Interval::new(a.low, f64::INFINITY)).or_nan(b.has_nan),
        Opcode::HighEnd => a.leads_to(Interval::new(f64::NEG_INFINITY, a.high)).or_nan(b.has_nan),
        Opcode::Within => a.leads_to(a.widened(by).meet(b)),
        Opcode::Admits => a.widened(by).admits(b),
        Opcode::Limits => a.widened(by).limits(),
        Opcode::Given => a.given(b),
        Opcode::Meet => a.meet(b),
        Opcode::Hull => a.hull(b),
    }
}
