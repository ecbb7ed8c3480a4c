//! A simulation, whoever implements it.

/// The numbers of one entity by which simulations are compared.
pub type Observation = [f32; 4];

pub trait Sim: Send {
    /// Advances by one step, which includes building any index.
    fn step(&mut self);

    /// Every entity, in spawn order.
    fn observe(&self) -> Vec<Observation>;
}
