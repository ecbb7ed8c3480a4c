//! A transaction with its arguments, and how it runs.

use std::mem::ManuallyDrop;

use super::context::Transacting;
use super::parameters::Parameters;
use crate::random::{DrawSequence, RequestDraws};
use crate::storage::{EntityKey, Tables};

/// What `request` takes.
#[diagnostic::on_unimplemented(
    message = "`request` needs a transaction, and this is not one",
    label = "run an action with `do`, and call a plain function by itself; declare a transaction with `transaction`"
)]
pub trait Transaction: Send + 'static {
    fn name(&self) -> &'static str;
    /// The entities that it names, in the order of its parameters.
    fn entities(&self) -> Vec<EntityKey>;
    /// Starts to fetch those entities into the cache.
    fn prefetch(&self, tables: &Tables);
    fn run(self, cx: &mut Transacting<'_>, draws: RequestDraws);
}

/// A transaction whose entity parameters are `P`, and whose other parameters are `V`.
pub struct Definition<P, V> {
    pub name: &'static str,
    /// Hands the body to [`transact`].
    pub run: fn(P, V, &mut Transacting<'_>, RequestDraws),
}

/// A transaction with its arguments.
#[must_use = "a transaction only runs with `request`, as in `request buy(self, shop);`"]
pub struct Call<P: 'static, V: 'static> {
    pub definition: &'static Definition<P, V>,
    pub entities: P,
    pub values: V,
}

#[diagnostic::do_not_recommend]
impl<P: Parameters, V: Send> Transaction for Call<P, V> {
    fn name(&self) -> &'static str {
        self.definition.name
    }

    fn entities(&self) -> Vec<EntityKey> {
        let mut keys = Vec::new();
        self.entities.each_key(&mut |key| keys.push(key));
        keys
    }

    #[inline(always)]
    fn prefetch(&self, tables: &Tables) {
        self.entities.prefetch(tables);
    }

    #[inline(always)]
    fn run(self, cx: &mut Transacting<'_>, draws: RequestDraws) {
        (self.definition.run)(self.entities, self.values, cx, draws);
    }
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the parameter of a transaction",
    label = "a value must be `Send`, as its request may be made on any thread",
    note = "use `Arc` in place of `Rc`"
)]
pub trait Value {}

#[diagnostic::do_not_recommend]
impl<T: Send> Value for T {}

pub const fn is_request_value<T: Value>() -> bool {
    true
}

/// Entities that are out of their columns. They go back also if the body panics.
struct Loan<'a, 'w, P: Parameters> {
    cx: &'a mut Transacting<'w>,
    seats: P::Seats,
    held: ManuallyDrop<P::Held>,
}

impl<P: Parameters> Loan<'_, '_, P> {
    /// Does what a drop would, which the compiler does not inline.
    #[inline(always)]
    fn end(self) {
        let this = &mut *ManuallyDrop::new(self);
        // SAFETY: as in `drop`, which now never runs.
        unsafe { P::put_back(&this.held, this.seats, this.cx.tables()) };
    }
}

impl<P: Parameters> Drop for Loan<'_, '_, P> {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: `held` was taken out of these seats, and is never dropped.
        unsafe { P::put_back(&self.held, self.seats, self.cx.tables()) };
    }
}

/// Runs `body`, unless an entity is missing or is named twice.
#[inline(always)]
pub fn transact<P: Parameters>(
    entities: P,
    cx: &mut Transacting<'_>,
    draws: RequestDraws,
    body: impl FnOnce(P::Lent<'_>, &Transacting<'_>, &mut DrawSequence),
) {
    if entities.names_one_twice() {
        return;
    }
    let Some(seats) = entities.seats(cx) else {
        return;
    };
    // SAFETY: the seats differ, as the keys do. The loan has the only way to the tables until it
    // puts the entities back, and a shared `Transacting` can only add rows.
    let held = ManuallyDrop::new(unsafe { P::take_out(seats, cx.tables()) });
    let mut loan = Loan::<P> { cx, seats, held };
    body(P::lend(&mut loan.held), loan.cx, &mut draws.sequence());
    loan.end();
}
