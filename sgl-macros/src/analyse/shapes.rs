//! The conditions that relate the element to the asker in a way that an index can answer.

use std::ptr;

use quote::ToTokens;
use syn::{BinOp, Type};

use super::depends::{Depends, Role};
use super::flow::{Flow, Located, Step, StepKind};
use super::measure::{self, Measure, Metric, Pair, operand, pair, root_of_square};
use crate::tree::{Expr, Name};

/// Where the left operand is from the right. The runtime has the same enum.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Side {
    Below,
    AtMost,
    AtLeast,
    Above,
}

impl Side {
    fn mirrored(self) -> Self {
        match self {
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
            Self::AtLeast => Self::AtMost,
            Self::Above => Self::Below,
        }
    }

    /// True of numbers. NaN never gets into an index's geometry.
    fn negated(self) -> Self {
        match self {
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::AtLeast => Self::Below,
            Self::Above => Self::AtMost,
        }
    }
}

/// How a reach is written beside its distance.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReachForm {
    /// `d < r + reach`
    Plain,
    /// `d² < square`
    Square,
    /// `d² < (r + reach)²`
    InSquare,
}

/// The sum that a distance is compared with.
#[derive(Default)]
pub struct Limit<'a> {
    pub terms: Vec<Located<'a>>,
    pub reach: Option<(Located<'a>, ReachForm)>,
}

pub enum Shape<'a> {
    NotSelf,
    /// The same in an action, for a parameter that is a view.
    NotArgument(&'a Name),
    /// `==`
    Key(Pair<'a>),
    /// `!=`
    Label(Pair<'a>),
    Bound(Pair<'a>, Side),
    /// `range.contains(&value)`
    Within(Pair<'a>),
    Near {
        measure: Measure<'a>,
        side: Side,
        limit: Limit<'a>,
    },
}

impl Shape<'_> {
    /// Whether it only asks if two values are equal, which an index answers exactly.
    pub fn is_equality(&self) -> bool {
        matches!(
            self,
            Self::NotSelf | Self::NotArgument(_) | Self::Key(_) | Self::Label(_)
        )
    }
}

const MOST_TERMS: usize = 8;

pub fn recognise<'a>(flow: &Flow<'a>, step: &Step<'a>) -> Option<Shape<'a>> {
    let StepKind::Test { condition, holds } = step.kind else {
        return None;
    };
    let seen = flow.see(condition);
    match seen.expr {
        Expr::MethodCall(call) if call.method == "contains" && call.args.len() == 1 && holds => {
            let Expr::Reference(value) = &call.args[0] else {
                return None;
            };
            let (pair, is_in_order) =
                pair(flow, seen.part(&value.value), seen.part(&call.receiver))?;
            is_in_order.then_some(Shape::Within(pair))
        }
        Expr::Binary(comparison) => {
            let (left, right) = (seen.part(&comparison.left), seen.part(&comparison.right));
            let side = match comparison.op {
                BinOp::Eq(_) => return equality(flow, left, right, holds),
                BinOp::Ne(_) => return equality(flow, left, right, !holds),
                BinOp::Lt(_) => Side::Below,
                BinOp::Le(_) => Side::AtMost,
                BinOp::Ge(_) => Side::AtLeast,
                BinOp::Gt(_) => Side::Above,
                _ => return None,
            };
            let side = if holds { side } else { side.negated() };
            near(flow, left, side, right)
                .or_else(|| near(flow, right, side.mirrored(), left))
                .or_else(|| {
                    let (pair, is_in_order) = pair(flow, left, right)?;
                    Some(Shape::Bound(
                        pair,
                        if is_in_order { side } else { side.mirrored() },
                    ))
                })
        }
        _ => None,
    }
}

fn equality<'a>(
    flow: &Flow<'a>,
    left: Located<'a>,
    right: Located<'a>,
    are_equal: bool,
) -> Option<Shape<'a>> {
    let (mut pair, is_in_order) = pair(flow, left, right)?;
    // A function that takes two `&str`s compares the text, and not all of what it is given.
    let sides = if is_in_order {
        [left, right]
    } else {
        [right, left]
    };
    let coercion = |side: Located<'a>, operand: Located<'a>| {
        coerced_referent(side.expr).filter(|_| ptr::eq(operand.expr, side.expr.peel()))
    };
    if let Some(first) = coercion(sides[0], pair.element)
        && let Some(second) = coercion(sides[1], pair.asker)
        // One type may have two spellings. But a `String` or a `Vec` compares as the slice beside it does.
        && (first == second || ![first, second].iter().any(|it| it == "String" || it.starts_with("Vec <")))
    {
        [pair.element, pair.asker] = sides;
    }
    let owner = |located: Located<'a>| Some(located.part(located.expr.owner_of_id()?));
    let (element, asker) = owner(pair.element)
        .zip(owner(pair.asker))
        .unwrap_or((pair.element, pair.asker));
    if !are_equal && flow.is_element(element.expr) {
        let is_argument =
            |it: &&Name| flow.roles.is_view(it) && flow.roles.get(it) == Some(Role::Varying);
        if let Some(argument) = asker.expr.as_name().filter(is_argument) {
            return Some(Shape::NotArgument(argument));
        }
        if asker.expr.is_asker() {
            return Some(Shape::NotSelf);
        }
    }
    Some(if are_equal {
        Shape::Key(pair)
    } else {
        Shape::Label(pair)
    })
}

/// How `T` is spelt, if `expr` is coerced to `&T`.
fn coerced_referent(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Group(group) => coerced_referent(&group.inner),
        Expr::Coerced(ty, _) => match &**ty {
            Type::Reference(it) => Some(it.elem.to_token_stream().to_string()),
            _ => None,
        },
        _ => None,
    }
}

fn near<'a>(
    flow: &Flow<'a>,
    distance: Located<'a>,
    side: Side,
    bound: Located<'a>,
) -> Option<Shape<'a>> {
    if !matches!(side, Side::Below | Side::AtMost) {
        return None;
    }
    let measure = measure::recognise(flow, distance)?;
    let mut limit = Limit::default();
    match measure.metric {
        Metric::Length => limit.add(flow, bound, ReachForm::Plain, MOST_TERMS)?,
        _ if limit.add_asker(flow, bound) => {}
        Metric::Largest => return None,
        Metric::Square => match operand(flow, bound, Depends::Element) {
            Some(square) => limit.reach = Some((square, ReachForm::Square)),
            None => limit.add(
                flow,
                root_of_square(flow, bound)?,
                ReachForm::InSquare,
                MOST_TERMS,
            )?,
        },
    }
    Some(Shape::Near {
        measure,
        side,
        limit,
    })
}

impl<'a> Limit<'a> {
    /// Adds `term` if it is free of the element.
    fn add_asker(&mut self, flow: &Flow<'a>, term: Located<'a>) -> bool {
        operand(flow, term, Depends::Asker)
            .map(|term| self.terms.push(term))
            .is_some()
    }

    fn add(
        &mut self,
        flow: &Flow<'a>,
        term: Located<'a>,
        form: ReachForm,
        depth: usize,
    ) -> Option<()> {
        if self.add_asker(flow, term) {
            return Some(());
        }
        if let Some(reach) = operand(flow, term, Depends::Element) {
            return self.reach.replace((reach, form)).is_none().then_some(());
        }
        let seen = flow.see(term);
        let Expr::Binary(sum) = seen.expr else {
            return None;
        };
        let depth = depth
            .checked_sub(1)
            .filter(|_| matches!(sum.op, BinOp::Add(_)))?;
        self.add(flow, seen.part(&sum.left), form, depth)?;
        self.add(flow, seen.part(&sum.right), form, depth)
    }
}
