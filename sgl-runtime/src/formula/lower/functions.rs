//! The functions that are understood when a path calls them. Each has a type of its own, which
//! proves that the path names it.

use std::any::TypeId;

use super::{Lowering, Value, Vector};
use crate::formula::{Arithmetic, GlamVersion, Type};

#[derive(Clone, Copy)]
pub enum Function {
    /// It does what the method of this name does to its first argument.
    Method(&'static str),
    /// It makes a vector of this type from its components, or from one value for all of them.
    Vector(Type),
    /// It converts without loss.
    From(Arithmetic),
}

pub fn identify<F: 'static>(_: F, meaning: Function) -> (TypeId, Function) {
    (TypeId::of::<F>(), meaning)
}

macro_rules! methods {
    ($($ty:ident),*: $names:tt) => { [$(methods!(@ $ty $names)),*].concat() };
    (@ $ty:ident [$($name:ident)*]) => {
        [$(identify($ty::$name, Function::Method(stringify!($name)))),*]
    };
}

macro_rules! orders {
    ($($ty:ty),*) => {
        [$(
            identify(std::cmp::min::<$ty>, Function::Method("min")),
            identify(std::cmp::max::<$ty>, Function::Method("max")),
        )*]
    };
}

pub(super) fn known(id: TypeId) -> Option<Function> {
    let conversions = [
        identify(<f64 as From<f32>>::from, Function::From(Arithmetic::F64)),
        identify(<f64 as From<i32>>::from, Function::From(Arithmetic::F64)),
        identify(
            <i64 as From<i32>>::from,
            Function::From(Arithmetic::Signed(64)),
        ),
    ];
    (methods!(f32, f64: [min max abs sqrt hypot]).into_iter())
        .chain(methods!(i32, i64: [min max abs abs_diff]))
        .chain(orders!(i32, u32, i64, u64, usize))
        .chain(conversions)
        .chain(crate::formula::vectors::functions())
        .find_map(|(known, function)| (known == id).then_some(function))
}

impl Lowering {
    pub(super) fn apply(&mut self, function: Function, arguments: &[Value]) -> Option<Value> {
        match (function, arguments) {
            (Function::Method(name), _) => self.method(name, arguments),
            (Function::From(to), &[Value::Scalar(node)]) => {
                Some(Value::Scalar(self.cast(node, to)))
            }
            (Function::Vector(Type::Vector(arithmetic, dims, version)), _) => {
                Some(self.vector(arguments, arithmetic, dims, version))
            }
            _ => None,
        }
    }

    fn vector(
        &mut self,
        arguments: &[Value],
        arithmetic: Arithmetic,
        dims: usize,
        version: GlamVersion,
    ) -> Value {
        let given = Vec::from_iter(arguments.iter().map(|it| self.component(it, arithmetic)));
        let parts = given.into_iter().cycle().take(dims).collect();
        Value::Vector(Vector { parts, version })
    }
}
