//! Random draws as a pure function of where they are made.

use std::ops::{Range, RangeInclusive};

use crate::id::Id;
use crate::storage::{Entity, Members, Ref, Viewable, WithMember};
use crate::support::hash::{mix, of_name};

/// A hash of everything that a draw may depend on. The last word is only mixed in when it is
/// needed, so that a script without draws pays nothing.
#[derive(Clone, Copy)]
pub struct Draws {
    state: u64,
    last: u64,
}

/// What is mixed in next, so that a position, a `do` and a draw with one number differ.
enum Turn {
    Position = 1,
    Do,
    Draw,
    Request,
}

impl Draws {
    pub(crate) fn for_step(seed: u64, tick: u64, name: u64, namesakes_before: usize) -> Self {
        Self {
            state: [seed, tick, name].into_iter().fold(0, mix),
            last: namesakes_before as u64,
        }
    }

    #[inline]
    fn hash(self) -> u64 {
        mix(self.state, self.last)
    }

    #[inline]
    fn turn(self, turn: Turn, number: u64) -> Self {
        Self {
            state: self.hash().wrapping_add(turn as u64),
            last: number,
        }
    }

    #[inline]
    pub(crate) fn for_type<E: Entity>(self) -> TypeDraws {
        TypeDraws(mix(self.hash(), const { of_name(E::NAME) }))
    }

    #[inline]
    pub fn for_entity<E: Viewable>(self, entity: &Ref<'_, E>) -> Self {
        /// An entity has the same draws in a group as by itself.
        struct OwnType;
        impl<E: Viewable> WithMember<E> for OwnType {
            type Output = (u64, u64);
            #[inline(always)]
            fn visit<M: Entity>(self, id: Id<M>) -> (u64, u64) {
                (const { of_name(M::NAME) }, id.to_bits())
            }
        }
        let (name, serial) = E::__members()
            .with(entity.id(), OwnType)
            .unwrap_or_default();
        TypeDraws(mix(self.hash(), name)).for_serial(serial)
    }

    #[inline]
    pub fn for_position(self, position: usize) -> Self {
        self.turn(Turn::Position, position as u64)
    }

    #[inline]
    pub(crate) fn for_do(self, number: u32) -> Self {
        self.turn(Turn::Do, number.into())
    }

    /// For the transaction of the body's request with this number.
    #[inline]
    pub fn for_request(self, number: u64) -> RequestDraws {
        RequestDraws(self.turn(Turn::Request, 0).state ^ number << 32)
    }

    /// The body's draw with this number.
    #[inline]
    pub fn at(self, number: u64) -> Draw {
        Draw(self.turn(Turn::Draw, number).hash())
    }
}

/// The part of an entity's draws that its whole type shares.
#[derive(Clone, Copy)]
pub(crate) struct TypeDraws(u64);

impl TypeDraws {
    #[inline(always)]
    pub fn for_serial(self, serial: u64) -> Draws {
        Draws {
            state: self.0,
            last: serial,
        }
    }
}

/// Where a request was made.
#[derive(Clone, Copy)]
pub struct RequestDraws(u64);

impl RequestDraws {
    #[inline(always)]
    pub(crate) fn sequence(self) -> DrawSequence {
        DrawSequence::new(Draws {
            state: self.0,
            last: 0,
        })
    }
}

/// The draws of an update or a transaction, which are numbered as they are made.
pub struct DrawSequence {
    draws: Draws,
    made: u64,
    requests: u64,
}

impl DrawSequence {
    #[inline(always)]
    pub(crate) fn new(draws: Draws) -> Self {
        Self {
            draws,
            made: 0,
            requests: 0,
        }
    }

    #[inline]
    pub fn draw(&mut self) -> Draw {
        self.made += 1;
        self.draws.at(self.made - 1)
    }

    /// Requests are numbered as they are made too, whatever their place in the body.
    #[inline]
    pub fn for_request(&mut self, _place: u64) -> RequestDraws {
        self.requests += 1;
        self.draws.for_request(self.requests - 1)
    }
}

/// One draw's bits.
#[derive(Clone, Copy)]
pub struct Draw(u64);

impl Draw {
    #[inline]
    pub fn random<T: Random>(self) -> T {
        T::from_draw(self)
    }

    #[inline]
    #[track_caller]
    pub fn random_range<T, R: RandomRange<T>>(self, range: R) -> T {
        range.pick(self)
    }

    #[inline]
    fn wide(self) -> u128 {
        u128::from(mix(self.0, 0)) << 64 | u128::from(self.0)
    }

    /// A number in `0..=most`, with a bias below 2⁻³² for types of up to 64 bits.
    #[inline]
    fn up_to(self, most: u128) -> u128 {
        match most.checked_add(1) {
            Some(count) if count <= 1 << 32 => (u128::from(self.0) * count) >> 64,
            Some(count) => self.wide() % count,
            None => self.wide(),
        }
    }
}

#[diagnostic::on_unimplemented(
    message = "`world.random` cannot make a `{Self}`",
    label = "it makes `f32`, `f64`, integers and `bool`; build other values from those"
)]
pub trait Random {
    fn from_draw(draw: Draw) -> Self;
}

#[diagnostic::on_unimplemented(
    message = "`world.random_range` cannot draw from `{Self}`",
    label = "it takes `a..b` or `a..=b` of integers, and `a..b` of floats"
)]
pub trait RandomRange<T> {
    #[track_caller]
    fn pick(self, draw: Draw) -> T;
}

pub trait Uniform: Copy + PartialOrd + std::fmt::Debug {
    fn below(start: Self, end: Self, draw: Draw) -> Self;
}

pub trait Discrete: Uniform {
    fn through(first: Self, last: Self, draw: Draw) -> Self;
}

impl<T: Uniform> RandomRange<T> for Range<T> {
    #[inline]
    fn pick(self, draw: Draw) -> T {
        assert!(
            self.start < self.end,
            "`world.random_range` was given the empty range {self:?}"
        );
        T::below(self.start, self.end, draw)
    }
}

#[diagnostic::do_not_recommend]
impl<T: Discrete> RandomRange<T> for RangeInclusive<T> {
    #[inline]
    fn pick(self, draw: Draw) -> T {
        assert!(
            !self.is_empty(),
            "`world.random_range` was given the empty range {self:?}"
        );
        T::through(*self.start(), *self.end(), draw)
    }
}

impl Random for bool {
    #[inline]
    fn from_draw(draw: Draw) -> Self {
        draw.0 >> 63 == 1
    }
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Random for $ty {
            #[inline]
            fn from_draw(draw: Draw) -> Self {
                draw.wide() as Self
            }
        }

        impl Uniform for $ty {
            #[inline]
            fn below(start: Self, end: Self, draw: Draw) -> Self {
                Self::through(start, end - 1, draw)
            }
        }

        impl Discrete for $ty {
            #[inline]
            fn through(first: Self, last: Self, draw: Draw) -> Self {
                first.wrapping_add(draw.up_to(last.abs_diff(first) as u128) as Self)
            }
        }
    )*};
}
integers!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Random for $ty {
            #[inline]
            fn from_draw(draw: Draw) -> Self {
                (draw.0 >> (64 - Self::MANTISSA_DIGITS)) as Self / (1_u64 << Self::MANTISSA_DIGITS) as Self
            }
        }

        impl Uniform for $ty {
            #[inline]
            #[track_caller]
            fn below(start: Self, end: Self, draw: Draw) -> Self {
                assert!(start.is_finite() && end.is_finite(), "`world.random_range` was given the endless range {start}..{end}");
                // Weighted, since `end - start` may overflow. Rounding may still reach the end.
                let share = Self::from_draw(draw);
                let value = start * (1.0 - share) + end * share;
                if value < end { value.max(start) } else { end.next_down() }
            }
        }
    )*};
}
floats!(f32, f64);
