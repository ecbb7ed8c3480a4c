//! Turns expressions into terms. Each branch adds steps to the flow, so that a position also says
//! which conditions guard an expression.

use syn::ext::IdentExt;
use syn::{BinOp, Lit, Member, RangeLimits, Type, UnOp};

use super::terms::{FALSE, Operation, Operator, TRUE, Term, TermId, UNKNOWN};
use super::{Builder, InputKind};
use crate::analyse::flow::{Located, Position, StepKind};
use crate::analyse::{Depends, Facts, vocabulary};
use crate::tree::{Binary, Block, Call, Expr, If, Match, MethodCall, Stmt};

/// Past this many expressions, the rest are unknown.
const MOST_EXPRESSIONS: usize = 400;

impl<'a> Builder<'_, 'a> {
    /// For an expression that Rust requires to be a `bool`. No known function gives one.
    pub(super) fn truth(&mut self, located: Located<'a>) -> TermId {
        let term = self.term(located);
        match (&self.terms.all[term], located.expr.peel()) {
            (Term::Apply(Operation::Call, _), _) => UNKNOWN,
            (Term::Apply(Operation::Method(..), _), Expr::MethodCall(call))
                if vocabulary::is_arithmetic(call)
                    && !vocabulary::is_test(call)
                    && call.method != "unwrap_or"
                    && !self.is_view(located.part(&call.receiver)) =>
            {
                UNKNOWN
            }
            _ => term,
        }
    }

    pub(super) fn term(&mut self, located: Located<'a>) -> TermId {
        let key = (std::ptr::from_ref(located.expr), located.at);
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let is_readable =
            Facts::of(located.expr).is_pure() && !self.flow.follows_opaque_macro(located.at);
        if !is_readable || self.known.len() > MOST_EXPRESSIONS {
            return UNKNOWN;
        }
        self.known.insert(key, UNKNOWN);
        let term = (self.parameter(located.expr))
            .or_else(|| self.value_input(located))
            .or_else(|| self.compound(located))
            .unwrap_or(UNKNOWN);
        self.known.insert(key, term);
        term
    }

    fn parameter(&mut self, expr: &Expr) -> Option<TermId> {
        let name = expr.as_name()?;
        let at = self
            .parameters?
            .iter()
            .position(|it| it.as_variable().is_some() && it.declares(name))?;
        Some(self.terms.add(Term::Parameter(at), Depends::Both))
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Option<TermId> {
        let digits = match literal {
            Lit::Bool(it) => return Some(if it.value { TRUE } else { FALSE }),
            Lit::Int(it) => it.base10_digits(),
            Lit::Float(it) => it.base10_digits(),
            _ => return None,
        };
        let number = digits.parse().ok().filter(|it: &f64| it.is_finite())?;
        Some(self.terms.add(Term::Number(number), Depends::Nothing))
    }

    fn compound(&mut self, located: Located<'a>) -> Option<TermId> {
        let of = |this: &mut Self, operation, operand: &'a Expr| {
            let operand = this.term(located.part(operand));
            this.terms.apply(operation, &[operand])
        };
        Some(match located.expr {
            Expr::Literal(literal) => self.literal(literal)?,
            Expr::Name(name) if name.variable().is_some() => self.variable(name, located.at)?,
            Expr::Group(group) => self.term(located.part(&group.inner)),
            Expr::Reference(reference) => self.term(located.part(&reference.value)),
            Expr::Coerced(ty, inner) if !matches!(**ty, Type::Reference(_)) => {
                self.term(located.part(inner))
            }
            Expr::Coerced(_, inner) | Expr::Unary(UnOp::Deref(_), inner) => {
                let inner = self.term(located.part(inner));
                self.terms.apply(Operation::Deref, &[inner])
            }
            Expr::Unary(UnOp::Neg(_), operand) => of(self, Operation::Negate, operand),
            Expr::Unary(UnOp::Not(_), operand) => {
                let operand = self.truth(located.part(operand));
                self.terms.not(operand)
            }
            Expr::Field(field) => {
                let name = match &field.member {
                    Member::Named(name) => name.unraw().to_string(),
                    Member::Unnamed(index) => index.index.to_string(),
                };
                of(self, Operation::Member(name), &field.base)
            }
            Expr::Cast(cast) if matches!(&cast.ty, Type::Path(it) if it.path.get_ident().is_some()) => {
                of(
                    self,
                    Operation::Cast(Box::new(cast.ty.clone())),
                    &cast.value,
                )
            }
            Expr::Tuple(_, parts) => {
                let parts = self.each(located, parts);
                self.terms.tolerant(Operation::Tuple, &parts)
            }
            Expr::Binary(binary) => self.binary(binary, located.at)?,
            Expr::MethodCall(call) => self.method(call, located)?,
            Expr::Call(call) => self.call(call, located)?,
            Expr::Block(block) => self.block(block, located.at)?,
            Expr::If(branch) => self.branch(branch, located.at)?,
            Expr::Match(choice) => self.choice(choice, located.at),
            Expr::Matches(test) if test.guard.is_none() => {
                let value = self.term(located.part(&test.value));
                self.matches(&test.pattern.syntax, value)?
            }
            Expr::Matches(test) => {
                let guard = test.lone_guard()?;
                let at = self
                    .flow
                    .binding(located.at, &test.pattern, &test.value, true);
                let (fits, holds) = (self.passes(at?), self.truth(Located { expr: guard, at }));
                self.terms.and(fits, holds)
            }
            Expr::Test(test) => {
                let step = self
                    .flow
                    .binding(located.at, &test.pattern, &test.value, true)?;
                self.passes(step)
            }
            _ => return None,
        })
    }

    fn each(
        &mut self,
        located: Located<'a>,
        parts: impl IntoIterator<Item = &'a Expr>,
    ) -> Vec<TermId> {
        parts
            .into_iter()
            .map(|it| self.term(located.part(it)))
            .collect()
    }

    fn binary(&mut self, Binary { left, op, right }: &'a Binary, at: Position) -> Option<TermId> {
        if let BinOp::And(_) | BinOp::Or(_) = op {
            let is_and = matches!(op, BinOp::And(_));
            let first = self.truth(Located { expr: left, at });
            let at = self.flow.given(at, left, is_and);
            let second = self.truth(Located { expr: right, at });
            return Some(if is_and {
                self.terms.and(first, second)
            } else {
                self.terms.or(first, second)
            });
        }
        let is_equality = matches!(op, BinOp::Eq(_) | BinOp::Ne(_));
        let outer = std::mem::replace(&mut self.is_equated, is_equality);
        let [a, b] = [left, right].map(|expr| self.term(Located { expr, at }));
        self.is_equated = outer;
        let is_bool = |expr| self.flow.is_boolean(Located { expr, at });
        if matches!(op, BinOp::BitAnd(_)) && is_bool(left) && is_bool(right) {
            // As with `&&`, one side says something even if the other is unknown.
            return Some(self.terms.and(a, b));
        }
        let (operator, a, b) = match op {
            BinOp::Add(_) => (Operator::Add, a, b),
            BinOp::Sub(_) => (Operator::Subtract, a, b),
            BinOp::Mul(_) => (Operator::Multiply, a, b),
            BinOp::Div(_) => (Operator::Divide, a, b),
            BinOp::Rem(_) => (Operator::Remainder, a, b),
            BinOp::Shr(_) => (Operator::ShiftRight, a, b),
            BinOp::BitAnd(_) => (Operator::BitAnd, a, b),
            BinOp::BitOr(_) => (Operator::BitOr, a, b),
            BinOp::Lt(_) => (Operator::Less, a, b),
            BinOp::Le(_) => (Operator::AtMost, a, b),
            BinOp::Gt(_) => (Operator::Less, b, a),
            BinOp::Ge(_) => (Operator::AtMost, b, a),
            BinOp::Eq(_) | BinOp::Ne(_)
                if [left, right]
                    .iter()
                    .any(|it| self.is_view(Located { expr: it, at })) =>
            {
                return None;
            }
            BinOp::Eq(_) | BinOp::Ne(_) => (Operator::Equal, a, b),
            _ => return None,
        };
        let term = self.terms.binary(operator, a, b);
        Some(if matches!(op, BinOp::Ne(_)) {
            self.terms.not(term)
        } else {
            term
        })
    }

    /// Whether `located` is spelt as an entity, whose methods may be those of `#[sgl::methods]`.
    fn is_view(&self, located: Located<'a>) -> bool {
        let expr = self.flow.see(located).expr;
        expr.is_asker()
            || self.flow.is_element(expr)
            || expr.as_name().is_some_and(|it| self.flow.roles.is_view(it))
    }

    fn method(&mut self, call: &'a MethodCall, located: Located<'a>) -> Option<TermId> {
        let (name, receiver) = (
            call.method.unraw().to_string(),
            located.part(&call.receiver),
        );
        let arguments: Vec<&'a Expr> = call.args.iter().collect();
        let is_on_view = self.is_view(receiver) && name != "id";
        if is_on_view || vocabulary::is_arithmetic(call) {
            let operands = Vec::from_iter([&call.receiver].into_iter().chain(arguments));
            // Only a view's method reads anything by itself.
            let guarded = self.guarded(located, if is_on_view { &operands } else { &[] });
            let mut operands = self.each(located, operands);
            if !is_on_view && vocabulary::is_swizzle(call) {
                operands.push(self.swizzle_proof(&call.method));
            }
            let is_tolerant = is_on_view || ["min", "max", "clamp"].contains(&&*name);
            let method = Operation::Method(name, guarded);
            return Some(match is_tolerant && operands[0] != UNKNOWN {
                true => self.terms.tolerant(method, &operands),
                false => self.terms.apply(method, &operands),
            });
        }
        match (&*name, &arguments[..]) {
            ("contains", &[value]) => self.contains(receiver, located.part(value)),
            ("then_some", &[value]) => {
                let (is_some, payload) = (self.term(receiver), self.term(located.part(value)));
                Some(self.terms.optional(is_some, payload))
            }
            ("then", &[Expr::Closure(closure)]) => {
                let (is_some, at) = (
                    self.term(receiver),
                    self.flow
                        .push(located.at, StepKind::OpaqueTest, Depends::Unknown),
                );
                let payload = self.term(Located {
                    expr: &closure.body,
                    at,
                });
                Some(self.terms.optional(is_some, payload))
            }
            ("is_some", []) => Some(self.is_some(receiver)),
            ("is_none", []) => {
                let is_some = self.is_some(receiver);
                Some(self.terms.not(is_some))
            }
            ("is_some_and", [_]) => self.with_payload(call, located, FALSE),
            ("is_none_or", [_]) => self.with_payload(call, located, TRUE),
            ("map_or", &[default, _]) => {
                let default = self.term(located.part(default));
                self.with_payload(call, located, default)
            }
            _ => None,
        }
    }

    fn is_some(&mut self, option: Located<'a>) -> TermId {
        let option = self.term(option);
        self.terms.apply(Operation::IsSome, &[option])
    }

    /// What the closure that ends `call` gives for the payload of an `Option`, or else `default`.
    fn with_payload(
        &mut self,
        call: &'a MethodCall,
        located: Located<'a>,
        default: TermId,
    ) -> Option<TermId> {
        let Expr::Closure(closure) = call.args.last()? else {
            return None;
        };
        let ([pattern], receiver) = (&closure.params[..], located.part(&call.receiver)) else {
            return None;
        };
        let (is_some, depends) = (self.is_some(receiver), self.flow.depends(receiver));
        let at = self
            .flow
            .push(located.at, StepKind::Payload { pattern, call }, depends);
        let value = self.term(Located {
            expr: &closure.body,
            at,
        });
        let either = self.terms.select(is_some, value, default);
        // This is only known if the receiver turns out to be an `Option`.
        let proven = self.terms.optional(is_some, either);
        Some(self.terms.apply(Operation::Payload, &[proven]))
    }

    /// `contains`, of a range that is written out. That of an array is not followed, as a user's trait would win over it.
    fn contains(&mut self, range: Located<'a>, value: Located<'a>) -> Option<TermId> {
        let range = self.flow.see(range);
        let Expr::Other(other) = range.expr else {
            return None;
        };
        let syn::Expr::Range(syntax) = &other.syntax else {
            return None;
        };
        let (value, mut ends) = (self.term(value), self.each(range, &other.parts).into_iter());
        let (start, end) = (syntax.start.as_ref().and_then(|_| ends.next()), ends.next());
        Some(self.between(value, start, end, syntax.limits))
    }

    pub(super) fn between(
        &mut self,
        value: TermId,
        start: Option<TermId>,
        end: Option<TermId>,
        limits: RangeLimits,
    ) -> TermId {
        let order = match limits {
            RangeLimits::HalfOpen(_) => Operator::Less,
            RangeLimits::Closed(_) => Operator::AtMost,
        };
        let above = start.map_or(TRUE, |start| {
            self.terms.binary(Operator::AtMost, start, value)
        });
        let below = end.map_or(TRUE, |end| self.terms.binary(order, value, end));
        self.terms.and(above, below)
    }

    fn call(&mut self, call: &'a Call, located: Located<'a>) -> Option<TermId> {
        if let Some(body) = &call.inlined {
            return Some(self.term(located.part(body)));
        }
        if vocabulary::is_variant(&call.callee, "Some") {
            let payload = self.term(located.part(call.args.first()?));
            return Some(self.terms.optional(TRUE, payload));
        }
        let callee = located.part(&call.callee);
        let function = vocabulary::is_arithmetic_function(call)
            .then(|| self.input(InputKind::Function(callee), callee))??;
        let operands = [vec![function], self.each(located, &call.args)].concat();
        Some(self.terms.apply(Operation::Call, &operands))
    }

    fn block(&mut self, block: &'a Block, mut at: Position) -> Option<TermId> {
        let (Stmt::Expr(expr, None), lets) = block.stmts.split_last()? else {
            return None;
        };
        for stmt in lets {
            let Stmt::Let(binding) = stmt else {
                return None;
            };
            let (_, value) = binding
                .value
                .as_ref()
                .filter(|_| binding.otherwise.is_none())?;
            at = self.flow.binding(at, &binding.pattern, value, false);
        }
        Some(self.result(Located { expr, at }))
    }

    /// For the value of a branch, where a `None` gets its type from the other one.
    fn result(&mut self, located: Located<'a>) -> TermId {
        if vocabulary::is_variant(located.expr, "None") {
            return self.terms.optional(FALSE, UNKNOWN);
        }
        self.term(located)
    }

    fn branch(&mut self, branch: &'a If, at: Position) -> Option<TermId> {
        let (expr, otherwise) = (&branch.condition, branch.otherwise()?);
        let test = self.truth(Located { expr, at });
        let [then_at, otherwise_at] = [true, false].map(|holds| self.flow.given(at, expr, holds));
        let yes = self.block(&branch.then, then_at).unwrap_or(UNKNOWN);
        let no = match otherwise {
            Expr::Block(block) => self.block(block, otherwise_at).unwrap_or(UNKNOWN),
            expr => self.term(Located {
                expr,
                at: otherwise_at,
            }),
        };
        Some(self.terms.select(test, yes, no))
    }

    fn choice(&mut self, choice: &'a Match, mut at: Position) -> TermId {
        let mut arms = Vec::new();
        for arm in &choice.arms {
            let mut inside = self.flow.enter_arm(at, &choice.value, arm);
            let mut test = inside
                .filter(|_| inside != at)
                .map_or(TRUE, |step| self.passes(step));
            if let Some((_, expr)) = &arm.guard {
                let guard = self.truth(Located { expr, at: inside });
                (test, inside) = (
                    self.terms.and(test, guard),
                    self.flow.given(inside, expr, true),
                );
            }
            arms.push((
                test,
                self.result(Located {
                    expr: &arm.body,
                    at: inside,
                }),
            ));
            at = self.flow.pass_arm(at, &choice.value, arm);
        }
        // A `match` is exhaustive, so the last arm needs no test.
        let last = arms.pop().map_or(UNKNOWN, |(_, value)| value);
        arms.into_iter().rfold(last, |rest, (test, value)| {
            self.terms.select(test, value, rest)
        })
    }
}
