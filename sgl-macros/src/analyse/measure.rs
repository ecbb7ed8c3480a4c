//! The spellings of a distance between the element and the asker.

use syn::{BinOp, Lit, Member, UnOp};

use super::depends::Depends;
use super::flow::{Flow, Located};
use crate::tree::Expr;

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
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub element: Located<'a>,
    pub asker: Located<'a>,
}

#[derive(Clone)]
pub struct Measure<'a> {
    pub metric: Metric,
    pub parts: Vec<(Pair<'a>, Spelling)>,
    pub torus: Option<Located<'a>>,
}

/// There are no more axes than this, and it bounds the search through `let`s.
const MOST_PARTS: usize = 3;

/// `located` as an operand that a replay on one side can work out.
pub fn operand<'a>(flow: &Flow<'a>, located: Located<'a>, side: Depends) -> Option<Located<'a>> {
    let fits = |&located: &Located<'a>| {
        let depends = flow.depends(located);
        let is_on_side = if side == Depends::Element {
            depends == Depends::Element
        } else {
            !depends.on_element()
        };
        is_on_side && flow.is_safe(located, side)
    };
    [located.peel(), flow.see(located)].into_iter().find(fits)
}

/// `a` and `b` in either order, and whether the element's came first.
pub fn pair<'a>(flow: &Flow<'a>, a: Located<'a>, b: Located<'a>) -> Option<(Pair<'a>, bool)> {
    let ordered = |element, asker| {
        Some(Pair {
            element: operand(flow, element, Depends::Element)?,
            asker: operand(flow, asker, Depends::Asker)?,
        })
    };
    ordered(a, b)
        .map(|pair| (pair, true))
        .or_else(|| Some((ordered(b, a)?, false)))
}

fn method<'a>(seen: Located<'a>) -> Option<(String, Vec<Located<'a>>)> {
    let Expr::MethodCall(call) = seen.expr else {
        return None;
    };
    let operands = [&call.receiver]
        .into_iter()
        .chain(&call.args)
        .map(|expr| seen.part(expr));
    Some((call.method.to_string(), operands.collect()))
}

/// The `x` in `x * x`, `x.powi(2)` or `x.pow(2)`.
pub fn root_of_square<'a>(flow: &Flow<'a>, located: Located<'a>) -> Option<Located<'a>> {
    let seen = flow.see(located);
    if let Expr::Binary(product) = seen.expr
        && matches!(product.op, BinOp::Mul(_))
    {
        let [left, right] = [&product.left, &product.right].map(|side| seen.part(side));
        return (flow.fingerprint(left) == flow.fingerprint(right)).then_some(left);
    }
    let (name, operands) = method(seen)?;
    let is_two = |power: Located<'a>| matches!(power.expr, Expr::Literal(Lit::Int(two)) if two.base10_digits() == "2");
    match (name.as_str(), operands.as_slice()) {
        ("powi" | "pow", &[base, power]) if is_two(power) => Some(base),
        _ => None,
    }
}

/// `a - b`, perhaps negated, made absolute or reduced to one component.
struct Difference<'a> {
    pair: Pair<'a>,
    component: Option<usize>,
    is_absolute: bool,
    is_unsigned: bool,
}

impl<'a> Difference<'a> {
    fn of(flow: &Flow<'a>, located: Located<'a>) -> Option<Self> {
        let seen = flow.see(located);
        let plain = |a: Located<'a>, b: Located<'a>| {
            Some(Self {
                pair: pair(flow, a, b)?.0,
                component: None,
                is_absolute: false,
                is_unsigned: false,
            })
        };
        match seen.expr {
            Expr::Binary(binary) if matches!(binary.op, BinOp::Sub(_)) => {
                plain(seen.part(&binary.left), seen.part(&binary.right))
            }
            Expr::Unary(UnOp::Neg(_), operand) => Some(Self {
                is_absolute: false,
                ..Self::of(flow, seen.part(operand))?
            }),
            Expr::Field(field) => {
                let Member::Named(name) = &field.member else {
                    return None;
                };
                let component = ["x", "y", "z"].iter().position(|axis| name == axis)?;
                let whole = Self::of(flow, seen.part(&field.base))
                    .filter(|whole| whole.component.is_none() && !whole.is_unsigned)?;
                Some(Self {
                    component: Some(component),
                    ..whole
                })
            }
            _ => {
                let (name, operands) = method(seen)?;
                match (name.as_str(), operands.as_slice()) {
                    ("abs", &[inner]) => Some(Self {
                        is_absolute: true,
                        ..Self::of(flow, inner)?
                    }),
                    ("abs_diff", &[a, b]) => Some(Self {
                        is_absolute: true,
                        is_unsigned: true,
                        ..plain(a, b)?
                    }),
                    _ => None,
                }
            }
        }
    }

    fn into_scalar(self) -> (Pair<'a>, Spelling) {
        let whole = if self.is_unsigned {
            Spelling::Integers
        } else {
            Spelling::Scalars
        };
        (self.pair, self.component.map_or(whole, Spelling::Component))
    }

    fn into_vector(self, metric: Metric) -> Option<Measure<'a>> {
        (self.component.is_none() && !self.is_unsigned)
            .then(|| Measure::between(self.pair, metric, None))
    }
}

impl<'a> Measure<'a> {
    fn between(pair: Pair<'a>, metric: Metric, torus: Option<Located<'a>>) -> Self {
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

    fn of_scalar(difference: Difference<'a>, metric: Metric) -> Self {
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

pub fn recognise<'a>(flow: &Flow<'a>, located: Located<'a>) -> Option<Measure<'a>> {
    recognise_within(flow, located, MOST_PARTS + 1)
}

fn recognise_within<'a>(
    flow: &Flow<'a>,
    located: Located<'a>,
    depth: usize,
) -> Option<Measure<'a>> {
    let (seen, inner) = (flow.see(located), |part: Located<'a>| {
        recognise_within(flow, part, depth.checked_sub(1)?)
    });
    if let Some(difference) = Difference::of(flow, seen) {
        return difference
            .is_absolute
            .then(|| Measure::of_scalar(difference, Metric::Largest));
    }
    if let Some(root) = root_of_square(flow, seen) {
        return Some(Measure::of_scalar(
            Difference::of(flow, root)?,
            Metric::Square,
        ));
    }
    if let Expr::Binary(sum) = seen.expr
        && matches!(sum.op, BinOp::Add(_))
    {
        return inner(seen.part(&sum.left))?.and(inner(seen.part(&sum.right))?, Metric::Square);
    }
    let (name, operands) = method(seen)?;
    let metric = if name.ends_with("_squared") {
        Metric::Square
    } else {
        Metric::Length
    };
    let wrapped = |torus: Located<'a>, a: Located<'a>, b: Located<'a>| {
        Some(Measure::between(
            pair(flow, a, b)?.0,
            metric,
            Some(operand(flow, torus, Depends::Asker)?),
        ))
    };
    match (name.as_str(), operands.as_slice()) {
        ("distance" | "distance_squared", &[a, b]) => {
            Some(Measure::between(pair(flow, a, b)?.0, metric, None))
        }
        ("distance" | "distance_squared", &[torus, a, b]) => wrapped(torus, a, b),
        ("length" | "length_squared", &[way]) => match method(flow.see(way)) {
            Some((name, operands)) if name == "offset" && operands.len() == 3 => {
                wrapped(operands[0], operands[1], operands[2])
            }
            _ => Difference::of(flow, way)?.into_vector(metric),
        },
        ("dot", &[a, b]) if flow.fingerprint(a) == flow.fingerprint(b) => {
            Difference::of(flow, a)?.into_vector(Metric::Square)
        }
        ("max_element", &[way]) => Difference::of(flow, way)
            .filter(|way| way.is_absolute)?
            .into_vector(Metric::Largest),
        ("max", &[a, b]) => inner(a)?.and(inner(b)?, Metric::Largest),
        ("sqrt", &[square]) => inner(square)
            .filter(|square| square.metric == Metric::Square)
            .map(|square| Measure {
                metric: Metric::Length,
                ..square
            }),
        ("hypot", &[a, b]) => {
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
