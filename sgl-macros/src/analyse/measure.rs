//! The spellings of a distance between the element and the asker.

use syn::{BinOp, Expr, Lit, Member, UnOp};

use super::facts::Depends;
use super::flow::{Flow, Located};
use crate::syntax::peel;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    Length,
    Square,
    /// The largest difference on any axis.
    Largest,
}

/// Which types give a spelling its usual meaning. The runtime has the same enum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Scalars,
    Integers,
    Vectors,
    FloatVectors,
    Component(usize),
}

/// A value of the element, and one of the asker to compare it with.
#[derive(Clone)]
pub struct Pair {
    pub element: Located,
    pub asker: Located,
}

#[derive(Clone)]
pub struct Measure {
    pub metric: Metric,
    pub parts: Vec<(Pair, Spelling)>,
    pub torus: Option<Located>,
}

/// There are no more axes than this, and it bounds the search through `let`s.
const MOST_PARTS: usize = 3;

/// `located` as an operand that a replay on one side can work out.
pub fn operand(flow: &Flow<'_>, located: &Located, side: Depends) -> Option<Located> {
    let fits = |located: &Located| {
        let depends = flow.depends(&located.expr, located.at);
        let is_on_side = if side.element {
            depends.is_of_element_alone()
        } else {
            !depends.element
        };
        is_on_side && flow.is_safe(located, side)
    };
    [located.part(peel(&located.expr)), flow.see(located)]
        .into_iter()
        .find(fits)
}

/// `a` and `b` in either order, and whether the element's came first.
pub fn pair(flow: &Flow<'_>, a: &Located, b: &Located) -> Option<(Pair, bool)> {
    let ordered = |element, asker| {
        Some(Pair {
            element: operand(flow, element, Depends::ELEMENT)?,
            asker: operand(flow, asker, Depends::ASKER)?,
        })
    };
    ordered(a, b)
        .map(|pair| (pair, true))
        .or_else(|| Some((ordered(b, a)?, false)))
}

fn method(seen: &Located) -> Option<(String, Vec<Located>)> {
    let Expr::MethodCall(call) = &seen.expr else {
        return None;
    };
    let operands = [&*call.receiver]
        .into_iter()
        .chain(&call.args)
        .map(|expr| seen.part(expr));
    Some((call.method.to_string(), operands.collect()))
}

/// The `x` in `x * x`, `x.powi(2)` or `x.pow(2)`.
pub fn root_of_square(flow: &Flow<'_>, located: &Located) -> Option<Located> {
    let seen = flow.see(located);
    if let Expr::Binary(product) = &seen.expr
        && matches!(product.op, BinOp::Mul(_))
    {
        let [left, right] = [&product.left, &product.right].map(|side| seen.part(side));
        return (flow.fingerprint(&left) == flow.fingerprint(&right)).then_some(left);
    }
    let (name, operands) = method(&seen)?;
    let is_two = |power: &Located| matches!(&power.expr, Expr::Lit(literal) if matches!(&literal.lit, Lit::Int(two) if two.base10_digits() == "2"));
    match (name.as_str(), &operands[..]) {
        ("powi" | "pow", [base, power]) if is_two(power) => Some(base.clone()),
        _ => None,
    }
}

/// `a - b`, perhaps negated, made absolute or reduced to one component.
struct Difference {
    pair: Pair,
    component: Option<usize>,
    is_absolute: bool,
    is_unsigned: bool,
}

impl Difference {
    fn of(flow: &Flow<'_>, located: &Located) -> Option<Self> {
        let seen = flow.see(located);
        let plain = |a: &Located, b: &Located| {
            Some(Self {
                pair: pair(flow, a, b)?.0,
                component: None,
                is_absolute: false,
                is_unsigned: false,
            })
        };
        match &seen.expr {
            Expr::Binary(binary) if matches!(binary.op, BinOp::Sub(_)) => {
                plain(&seen.part(&binary.left), &seen.part(&binary.right))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(Self {
                is_absolute: false,
                ..Self::of(flow, &seen.part(&unary.expr))?
            }),
            Expr::Field(field) => {
                let Member::Named(name) = &field.member else {
                    return None;
                };
                let component = ["x", "y", "z"].iter().position(|axis| name == axis)?;
                let whole = Self::of(flow, &seen.part(&field.base))
                    .filter(|whole| whole.component.is_none() && !whole.is_unsigned)?;
                Some(Self {
                    component: Some(component),
                    ..whole
                })
            }
            _ => {
                let (name, operands) = method(&seen)?;
                match (name.as_str(), &operands[..]) {
                    ("abs", [inner]) => Some(Self {
                        is_absolute: true,
                        ..Self::of(flow, inner)?
                    }),
                    ("abs_diff", [a, b]) => Some(Self {
                        is_absolute: true,
                        is_unsigned: true,
                        ..plain(a, b)?
                    }),
                    _ => None,
                }
            }
        }
    }

    fn into_scalar(self) -> (Pair, Spelling) {
        let whole = if self.is_unsigned {
            Spelling::Integers
        } else {
            Spelling::Scalars
        };
        (self.pair, self.component.map_or(whole, Spelling::Component))
    }

    fn into_vector(self, metric: Metric) -> Option<Measure> {
        (self.component.is_none() && !self.is_unsigned)
            .then(|| Measure::between(self.pair, metric, None))
    }
}

impl Measure {
    fn between(pair: Pair, metric: Metric, torus: Option<Located>) -> Self {
        let spelling = if metric == Metric::Length {
            Spelling::FloatVectors
        } else {
            Spelling::Vectors
        };
        Self {
            metric,
            parts: vec![(pair, spelling)],
            torus,
        }
    }

    fn of_scalar(difference: Difference, metric: Metric) -> Self {
        Self {
            metric,
            parts: vec![difference.into_scalar()],
            torus: None,
        }
    }

    fn and(mut self, other: Self, metric: Metric) -> Option<Self> {
        self.parts.extend(other.parts);
        let fits = [self.metric, other.metric] == [metric; 2]
            && self.torus.is_none()
            && other.torus.is_none();
        (fits && self.parts.len() <= MOST_PARTS).then_some(self)
    }
}

pub fn recognise(flow: &Flow<'_>, located: &Located) -> Option<Measure> {
    recognise_within(flow, located, MOST_PARTS + 1)
}

fn recognise_within(flow: &Flow<'_>, located: &Located, depth: usize) -> Option<Measure> {
    let (seen, inner) = (flow.see(located), |part: &Located| {
        recognise_within(flow, part, depth.checked_sub(1)?)
    });
    if let Some(difference) = Difference::of(flow, &seen) {
        return difference
            .is_absolute
            .then(|| Measure::of_scalar(difference, Metric::Largest));
    }
    if let Some(root) = root_of_square(flow, &seen) {
        return Some(Measure::of_scalar(
            Difference::of(flow, &root)?,
            Metric::Square,
        ));
    }
    if let Expr::Binary(sum) = &seen.expr
        && matches!(sum.op, BinOp::Add(_))
    {
        return inner(&seen.part(&sum.left))?.and(inner(&seen.part(&sum.right))?, Metric::Square);
    }
    let (name, operands) = method(&seen)?;
    let metric = if name.ends_with("_squared") {
        Metric::Square
    } else {
        Metric::Length
    };
    let wrapped = |torus: &Located, a: &Located, b: &Located| {
        Some(Measure::between(
            pair(flow, a, b)?.0,
            metric,
            Some(operand(flow, torus, Depends::ASKER)?),
        ))
    };
    match (name.as_str(), &operands[..]) {
        ("distance" | "distance_squared", [a, b]) => {
            Some(Measure::between(pair(flow, a, b)?.0, metric, None))
        }
        ("distance" | "distance_squared", [torus, a, b]) => wrapped(torus, a, b),
        ("length" | "length_squared", [way]) => match method(&flow.see(way)) {
            Some((name, operands)) if name == "offset" && operands.len() == 3 => {
                wrapped(&operands[0], &operands[1], &operands[2])
            }
            _ => Difference::of(flow, way)?.into_vector(metric),
        },
        ("dot", [a, b]) if flow.fingerprint(a) == flow.fingerprint(b) => {
            Difference::of(flow, a)?.into_vector(Metric::Square)
        }
        ("max_element", [way]) => Difference::of(flow, way)
            .filter(|way| way.is_absolute)?
            .into_vector(Metric::Largest),
        ("max", [a, b]) => inner(a)?.and(inner(b)?, Metric::Largest),
        ("sqrt", [square]) => inner(square)
            .filter(|square| square.metric == Metric::Square)
            .map(|square| Measure {
                metric: Metric::Length,
                ..square
            }),
        ("hypot", [a, b]) => {
            let [a, b] = [a, b].map(|side| {
                Some(Measure::of_scalar(
                    Difference::of(flow, side)?,
                    Metric::Length,
                ))
            });
            a?.and(b?, Metric::Length)
        }
        _ => None,
    }
}
