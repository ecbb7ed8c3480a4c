//! Passes a value on if its type has some bounds. If not, there is one error, and the compiler learns
//! nothing about the type that it could report again elsewhere.
//!
//! Where a trait has one impl, the compiler takes its associated types even if its bounds fail. So
//! each trait here has a second, which never applies: with two, the compiler checks bounds first.

use crate::combine::{Averages, Key, Multiplies, Saturates, Summable};

pub struct Given<T>(pub T);

pub struct Judge;
pub struct Soundly;
pub struct Impossibly;
/// Nothing has this trait.
pub trait Impossible {}

macro_rules! vettings {
    ($($(#[$lesson:meta])* $name:ident $(::$method:ident)?: [$($bounds:tt)*];)*) => {$(
        $(#[$lesson])*
        pub trait $name<T, Via> {
            type Same;
            fn pass(value: T) -> Self::Same;
            fn take_back(value: Self::Same) -> T;
        }

        vettings!(@impl $name<Soundly> for Judge: [T: $($bounds)*]);
        vettings!(@impl $name<Impossibly> for J: [T, J: Impossible]);

        impl<T> Given<T> {$(
            /// Takes `None`. An error that arises from an argument's type quotes none of this file.
            #[inline(always)]
            pub fn $method<Via, Same>(self, _: Option<<Judge as $name<T, Via>>::Same>) -> Same
            where
                Judge: $name<T, Via, Same = Same>,
            {
                <Judge as $name<T, Via>>::pass(self.0)
            }
        )?}
    )*};
    (@impl $name:ident<$via:ty> for $judge:ty: [$($generics:tt)*]) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> $name<T, $via> for $judge {
            type Same = T;

            #[inline(always)]
            fn pass(value: T) -> T {
                value
            }

            #[inline(always)]
            fn take_back(value: T) -> T {
                value
            }
        }
    };
}

vettings! {
    #[diagnostic::on_unimplemented(
        message = "`{T}` cannot be the parameter of a script or an update",
        label = "a parameter must be `Copy + Send + Sync`, as every entity gets it, on any thread",
        note = "take a shared reference to it; to hand results to the host, use `world.emit`"
    )]
    Parameter::parameter: [Copy + Send + Sync];

    #[diagnostic::on_unimplemented(
        message = "`{T}` cannot be summed",
        label = "unless its type is written, a `sum` takes an integer of up to 64 bits, a float or a glam vector",
        note = "for any type that is `Copy + Default + Add`, write `accum total: {T} with sum`",
        note = "to count, send `1`; for a condition, use `any` or `all`"
    )]
    Sums::summable: [Summable];

    #[diagnostic::on_unimplemented(
        message = "`{T}` has no limit to saturate at",
        label = "`saturating_sum` takes an integer of up to 64 bits or a vector of them",
        note = "use `sum` for floats"
    )]
    SumsWithLimit::saturable: [Saturates];

    #[diagnostic::on_unimplemented(
        message = "`{T}` cannot be averaged",
        label = "`avg` takes a float or a vector of floats",
        note = "convert an integer first, as in `value as f32`"
    )]
    Averaging::averageable: [Averages];

    #[diagnostic::on_unimplemented(
        message = "`{T}` cannot be multiplied",
        label = "`product` takes `f32` or `f64`"
    )]
    Multiplying::multipliable: [Multiplies];

    #[diagnostic::on_unimplemented(
        message = "`{T}` has no order to pick the best by",
        label = "this must be `PartialOrd + Copy`, such as a number or a tuple of numbers",
        note = "for a vector, use a distance or one of its components"
    )]
    Comparing::comparable: [Key];

    #[diagnostic::on_unimplemented(
        message = "this effect takes no key, and the send has one",
        label = "only `argmin`, `argmax`, `smallest` and `largest` pick values by a key",
        note = "remove `by` and the key after it"
    )]
    Keyed: [Key];
}
