//! The methods of numbers, of glam's vectors and of a torus.

use super::operators::{CEIL, FLOOR, ROUND, TRUNC};
use super::{Lowering, Value, Vector, axis_named};
use crate::formula::graph::{Binary, NodeId, Operation, Unary};
use crate::formula::{Arithmetic, GlamVersion};

impl Lowering {
    pub(super) fn method(&mut self, name: &str, operands: &[Value]) -> Option<Value> {
        let (receiver, arguments) = operands.split_first()?;
        match (receiver, name, arguments) {
            (Value::Mask(parts), "all", []) => self.all(Binary::Least, parts).map(Value::Bool),
            (Value::Mask(parts), "any", []) => self.all(Binary::Greatest, parts).map(Value::Bool),
            (Value::Optional(is_some, payload), "unwrap_or", [default]) => {
                self.select(*is_some, payload, default)
            }
            (Value::Torus(size), _, [from, to]) => self.on_torus(size, name, from, to),
            (Value::Untyped(_), "min", [other]) => self.pairs(Binary::Least, receiver, other),
            (Value::Untyped(_), "max", [other]) => self.pairs(Binary::Greatest, receiver, other),
            (Value::Scalar(_), ..) => (self.of_either(receiver, name, arguments))
                .or_else(|| self.of_scalar(receiver, name, arguments)),
            (Value::Vector(vector), ..) => (self.of_either(receiver, name, arguments))
                .or_else(|| self.of_vector(receiver, vector, name, arguments)),
            _ => None,
        }
    }

    /// `argument`, which has the type of `like` even if nothing else is known of it.
    fn argument(&mut self, argument: &Value, like: &Value) -> Option<Value> {
        match argument {
            Value::Unknown => {
                self.map(like, |this, part| this.unknown(this.graph.arithmetic(part)))
            }
            known => Some(known.clone()),
        }
    }

    fn extreme(&mut self, op: Binary, this: &Value, other: &Value) -> Option<Value> {
        let other = self.argument(other, this)?;
        self.pairs(op, this, &other)
    }

    /// The methods that scalars and vectors have in common.
    fn of_either(&mut self, this: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
        let arithmetic = self.arithmetic(this)?;
        let (is_float, has_sign) = (arithmetic.is_float(), arithmetic.has_sign());
        let is_scalar = matches!(this, Value::Scalar(_));
        let saturating = |lowering: &mut Self, op, other| {
            lowering.zip(this, other, |lowering, a, b| {
                let exact = lowering.graph.exact(op, a, b);
                lowering.saturate(exact, arithmetic)
            })
        };
        match (name, arguments) {
            ("min", [other]) => self.extreme(Binary::Least, this, other),
            ("max", [other]) => self.extreme(Binary::Greatest, this, other),
            ("clamp", [low, high]) => {
                let raised = self.extreme(Binary::Greatest, this, low)?;
                self.extreme(Binary::Least, &raised, high)
            }
            ("abs", []) if has_sign => self.each(Unary::Absolute, this),
            ("signum", []) if has_sign => self.map(this, |this, part| this.graph.signum(part)),
            ("floor", []) if is_float => self.each(Unary::Whole(FLOOR), this),
            ("ceil", []) if is_float => self.each(Unary::Whole(CEIL), this),
            ("round", []) if is_float => self.each(Unary::Whole(ROUND), this),
            ("trunc", []) if is_float => self.each(Unary::Whole(TRUNC), this),
            ("recip", []) if is_float => self.reciprocal(this),
            ("mul_add", [factor, term]) if is_float => {
                let product = self.pairs(Binary::Multiply, this, factor)?;
                self.pairs(Binary::Add, &product, term)
            }
            ("rem_euclid", [modulus]) if has_sign || is_scalar => {
                self.zip(this, modulus, |this, a, b| {
                    this.graph.remainder(a, b, FLOOR)
                })
            }
            ("div_euclid", [divisor]) if !is_float && (has_sign || is_scalar) => {
                self.pairs(Binary::Quotient, this, divisor)
            }
            ("wrapping_abs", []) if is_scalar && has_sign && !is_float => {
                self.each(Unary::Absolute, this)
            }
            ("wrapping_add", [other]) if !is_float => self.pairs(Binary::Add, this, other),
            ("wrapping_sub", [other]) if !is_float => self.pairs(Binary::Subtract, this, other),
            ("saturating_add", [other]) if !is_float => saturating(self, Binary::Add, other),
            ("saturating_sub", [other]) if !is_float => saturating(self, Binary::Subtract, other),
            ("saturating_mul", [other]) if !is_float => saturating(self, Binary::Multiply, other),
            _ => None,
        }
    }

    fn reciprocal(&mut self, value: &Value) -> Option<Value> {
        let one = self.graph.constant(1.0, self.arithmetic(value)?);
        self.pairs(Binary::Divide, &Value::Scalar(one), value)
    }

    fn of_scalar(&mut self, this: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
        let arithmetic = self.arithmetic(this)?;
        let is_float = arithmetic.is_float();
        match (name, arguments) {
            ("sqrt", []) if is_float => self.each(Unary::Root, this),
            ("powi" | "powf", [power]) if is_float => self.power(this, power.literal()?),
            ("pow", [power]) if !is_float => self.power(this, power.literal()?),
            ("hypot", [other]) if is_float => {
                let (a, b) = (this.parts()?[0], self.scalar(other, arithmetic)?);
                let [a, b] = [a, b].map(|it| self.graph.exact(Binary::Multiply, it, it));
                let sum = self.graph.binary(Binary::Add, a, b);
                let root = self
                    .graph
                    .add(Operation::Unary(Unary::Root, sum), arithmetic);
                // With one side infinite, it is infinite even if the other is NaN.
                let infinity = self.graph.constant(f64::INFINITY, arithmetic);
                Some(Value::Scalar(self.graph.binary(
                    Binary::Least,
                    root,
                    infinity,
                )))
            }
            ("abs_diff", [other]) if !is_float => self.gaps(this, other),
            ("unsigned_abs", []) if matches!(arithmetic, Arithmetic::Signed(_)) => {
                let absolute = Operation::Unary(Unary::Absolute, this.parts()?[0]);
                Some(Value::Scalar(
                    self.graph.add(absolute, arithmetic.unsigned()),
                ))
            }
            _ => None,
        }
    }

    fn power(&mut self, base: &Value, power: f64) -> Option<Value> {
        let half = match power {
            1.0 => return Some(base.clone()),
            -1.0 | -2.0 => {
                let positive = self.power(base, -power)?;
                return self.reciprocal(&positive);
            }
            2.0 | 4.0 => self.power(base, power / 2.0)?,
            _ => return None,
        };
        self.each(Unary::Square, &half)
    }

    /// `abs_diff`, part by part.
    fn gaps(&mut self, a: &Value, b: &Value) -> Option<Value> {
        self.zip(a, b, |this, a, b| {
            let unsigned = this.graph.arithmetic(a).unsigned();
            let difference = this.graph.exact(Binary::Subtract, a, b);
            this.graph
                .add(Operation::Unary(Unary::Absolute, difference), unsigned)
        })
    }

    fn reduced(&mut self, op: Binary, vector: &Value) -> Option<Value> {
        self.all(op, vector.parts()?).map(Value::Scalar)
    }

    fn dot(&mut self, a: &Value, b: &Value) -> Option<Value> {
        let products = self.pairs(Binary::Multiply, a, b)?;
        self.reduced(Binary::Add, &products)
    }

    fn length(&mut self, vector: &Value) -> Option<Value> {
        let square = self.dot(vector, vector)?;
        self.each(Unary::Root, &square)
    }

    fn mask(&mut self, op: Binary, a: &Value, b: &Value) -> Option<Value> {
        Some(Value::Mask(self.pairs(op, a, b)?.parts()?.to_vec()))
    }

    /// `a.x * b.y - a.y * b.x`, for any two axes.
    fn wedge(&mut self, a: &[NodeId], b: &[NodeId], [x, y]: [usize; 2]) -> NodeId {
        let first = self.graph.binary(Binary::Multiply, a[x], b[y]);
        let second = self.graph.binary(Binary::Multiply, a[y], b[x]);
        self.graph.binary(Binary::Subtract, first, second)
    }

    fn of_vector(
        &mut self,
        this: &Value,
        vector: &Vector,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let (arithmetic, parts) = (self.arithmetic(this)?, &vector.parts[..]);
        let (is_float, has_sign) = (arithmetic.is_float(), arithmetic.has_sign());
        let has_grid_distances = !is_float && vector.version == GlamVersion::Current;
        let of_parts = |parts| Some(Value::Vector(Vector { parts, ..*vector }));
        match (name, arguments) {
            ("dot", [other]) => self.dot(this, other),
            ("length_squared", []) => self.dot(this, this),
            ("length", []) if is_float => self.length(this),
            ("normalize_and_length", []) if is_float && vector.version == GlamVersion::Current => {
                // It gives zero for a length that is infinite or NaN.
                let length = self.length(this)?;
                let [zero, infinity] =
                    [0.0, f64::INFINITY].map(|it| self.graph.constant(it, arithmetic));
                let is_finite = self
                    .graph
                    .binary(Binary::Less, length.parts()?[0], infinity);
                let length = self.select(is_finite, &length, &Value::Scalar(zero))?;
                Some(Value::Tuple(vec![Value::Unknown, length]))
            }
            ("distance_squared", [other]) if has_sign => {
                let offset = self.pairs(Binary::Subtract, this, other)?;
                self.dot(&offset, &offset)
            }
            ("distance", [other]) if is_float => {
                let offset = self.pairs(Binary::Subtract, this, other)?;
                self.length(&offset)
            }
            ("manhattan_distance" | "chebyshev_distance", [other]) if has_grid_distances => {
                let gaps = self.gaps(this, other)?;
                let is_sum = name == "manhattan_distance";
                self.reduced(
                    if is_sum {
                        Binary::Add
                    } else {
                        Binary::Greatest
                    },
                    &gaps,
                )
            }
            ("element_sum", []) => self.reduced(Binary::Add, this),
            ("max_element", []) => self.reduced(Binary::Greatest, this),
            ("min_element", []) => self.reduced(Binary::Least, this),
            ("cmplt", [other]) => self.mask(Binary::Less, this, other),
            ("cmple", [other]) => self.mask(Binary::AtMost, this, other),
            ("cmpgt", [other]) => self.mask(Binary::Less, other, this),
            ("cmpge", [other]) => self.mask(Binary::AtMost, other, this),
            ("cmpeq", [other]) => self.mask(Binary::Equal, this, other),
            ("abs_diff_eq", [other, most]) if is_float => {
                let offset = self.pairs(Binary::Subtract, this, other)?;
                let gaps = self.each(Unary::Absolute, &offset)?;
                let mask = self.mask(Binary::AtMost, &gaps, most)?;
                self.method("all", &[mask])
            }
            ("perp", []) if has_sign && parts.len() == 2 => {
                of_parts(vec![self.graph.unary(Unary::Negate, parts[1]), parts[0]])
            }
            ("perp_dot", [Value::Vector(other)]) if has_sign && parts.len() == 2 => Some(
                Value::Scalar(self.wedge(parts, other.parts.get(..2)?, [0, 1])),
            ),
            ("rotate", [Value::Vector(other)]) if has_sign && parts.len() == 2 => {
                let &[x, y] = &other.parts[..] else {
                    return None;
                };
                let mirrored = self.graph.unary(Unary::Negate, y);
                let along = self.wedge(parts, &[y, x], [0, 1]);
                of_parts(vec![along, self.wedge(parts, &[x, mirrored], [1, 0])])
            }
            ("cross", [Value::Vector(other)]) if parts.len() == 3 => {
                let other = other.parts.get(..3)?;
                let part = |axes| self.wedge(parts, other, axes);
                of_parts([[1, 2], [2, 0], [0, 1]].map(part).into())
            }
            ("truncate", []) if parts.len() == 3 => of_parts(parts[..2].to_vec()),
            ("extend", [z]) if parts.len() == 2 => {
                let z = self.component(z, arithmetic);
                of_parts(vec![parts[0], parts[1], z])
            }
            ("with_x" | "with_y" | "with_z", [new]) => {
                let (mut parts, axis) = (parts.to_vec(), axis_named(name.strip_prefix("with_")?)?);
                *parts.get_mut(axis)? = self.component(new, arithmetic);
                of_parts(parts)
            }
            // The operand is the macro's proof that the swizzle is glam's.
            ("xy" | "xz" | "yx" | "yz" | "zx" | "zy", [Value::Bool(_)]) if parts.len() == 3 => {
                let (first, second) = name.split_at(1);
                of_parts(vec![parts[axis_named(first)?], parts[axis_named(second)?]])
            }
            ("lerp", [to, part]) if is_float => self.lerp(this, to, part),
            (_, []) => {
                let (to, dims) = conversion(name)?;
                // glam has no conversion of a type to itself.
                (dims == parts.len() && to != arithmetic)
                    .then(|| self.map(this, |this, part| this.cast(part, to)))?
            }
            _ => None,
        }
    }

    fn lerp(&mut self, from: &Value, to: &Value, part: &Value) -> Option<Value> {
        let part = self.scalar(part, self.arithmetic(from)?)?;
        self.zip(from, to, |this, from, to| this.graph.lerp(from, to, part))
    }

    fn on_torus(&mut self, size: &Vector, name: &str, from: &Value, to: &Value) -> Option<Value> {
        let arithmetic = self.graph.arithmetic(size.parts[0]);
        let direct = self.zip(to, from, |this, to, from| {
            // The two points are wrapped first, with an error that grows with their size.
            let [to, from] = [to, from].map(|it| this.graph.convert(it, arithmetic));
            this.graph.exact(Binary::Subtract, to, from)
        })?;
        let turns = direct.parts()?.iter().zip(&size.parts);
        let parts = turns.map(|(&way, &size)| self.graph.remainder(way, size, ROUND));
        let parts: Vec<_> = parts.collect();
        let offset = Value::Vector(Vector {
            parts: parts.clone(),
            ..*size
        });
        match name {
            "offset" => Some(offset),
            "distance" if arithmetic.is_float() => self.length(&offset),
            "distance_squared" if arithmetic.is_float() => self.dot(&offset, &offset),
            "distance_squared" => {
                let square = |&it: &NodeId| self.graph.exact(Binary::Multiply, it, it);
                let squares: Vec<_> = parts.iter().map(square).collect();
                let sum = self.all(Binary::Add, &squares)?;
                Some(Value::Scalar(self.saturate(sum, arithmetic)))
            }
            _ => None,
        }
    }
}

/// What a method such as `as_ivec2` converts to.
fn conversion(name: &str) -> Option<(Arithmetic, usize)> {
    let (prefix, dims) = name.strip_prefix("as_")?.split_once("vec")?;
    let arithmetic = match prefix {
        "" => Arithmetic::F32,
        "d" => Arithmetic::F64,
        "i" => Arithmetic::Signed(32),
        "u" => Arithmetic::Unsigned(32),
        _ => return None,
    };
    Some((arithmetic, dims.parse().ok()?))
}
