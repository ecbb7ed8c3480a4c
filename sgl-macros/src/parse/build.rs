//! Builds the tree from syn's, and resolves names on the way.

use std::mem;

use proc_macro2::{Delimiter, TokenStream};
use quote::ToTokens;
use syn::punctuated::{Pair, Punctuated};
use syn::visit_mut::{self, VisitMut};
use syn::{AttrStyle, Attribute, BinOp, Pat, ReturnType, Token};

use super::behaviour::REPEATS;
use super::scopes::Scopes;
use crate::errors::Errors;
use crate::tree::{
    Arm, Assign, Binary, Block, Call, Cast, Closure, Expr, Field, Group, If, Let, Match, Meaning,
    MethodCall, Origin, Other, Pattern, Reference, Stmt, Test,
};

pub struct Builder<'a> {
    pub(super) scopes: &'a mut Scopes,
    pub(super) errors: &'a mut Errors,
    /// Whether the body has defined a macro so far, which may have the name of a standard one.
    pub(super) defines_macros: bool,
    /// How many requests the body has had so far.
    pub(super) requests: u64,
}

impl<'a> Builder<'a> {
    pub fn new(scopes: &'a mut Scopes, errors: &'a mut Errors) -> Self {
        Self {
            scopes,
            errors,
            defines_macros: false,
            requests: 0,
        }
    }

    /// The parameters and the body of an item.
    pub fn body(&mut self, params: Vec<Pat>, block: syn::Block) -> (Vec<Pattern>, Block) {
        self.scoped(|this| {
            let declare = |param| this.scopes.declare_pattern(param, || Origin::Parameter);
            let params = params.into_iter().map(declare).collect();
            (params, this.block(block))
        })
    }

    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scopes.mark();
        let result = inside(self);
        self.scopes.leave_to(mark);
        result
    }

    pub(super) fn pattern(&mut self, pattern: Pat) -> Pattern {
        self.scopes.declare_pattern(pattern, || Origin::Local)
    }

    pub(super) fn block(&mut self, block: syn::Block) -> Block {
        self.scoped(|this| {
            // An item is in scope in its whole block.
            for stmt in &block.stmts {
                let name = match stmt {
                    syn::Stmt::Item(syn::Item::Const(item)) => &item.ident,
                    syn::Stmt::Item(syn::Item::Static(item)) => &item.ident,
                    syn::Stmt::Item(syn::Item::Fn(item)) => &item.sig.ident,
                    _ => continue,
                };
                this.scopes.declare_as(name, Meaning::Item);
            }
            Block {
                brace: block.brace_token,
                stmts: block.stmts.into_iter().map(|it| this.stmt(it)).collect(),
            }
        })
    }

    fn stmt(&mut self, stmt: syn::Stmt) -> Stmt {
        match stmt {
            syn::Stmt::Local(local) => Stmt::Let(Box::new(self.local(local))),
            syn::Stmt::Item(item) => {
                self.defines_macros |= matches!(item, syn::Item::Macro(_));
                Stmt::Item(Box::new(item))
            }
            syn::Stmt::Macro(statement) => self.macro_statement(statement),
            syn::Stmt::Expr(mut expr, semicolon) => {
                while let syn::Expr::Group(group) = &mut expr
                    && matches!(*group.expr, syn::Expr::ForLoop(_) | syn::Expr::Group(_))
                {
                    expr = take(&mut group.expr);
                }
                let expr = match expr {
                    // As a statement, an accum-loop leaves its results in scope.
                    syn::Expr::ForLoop(inner) => self.any_loop(inner),
                    other => self.expr(other),
                };
                Stmt::Expr(expr, semicolon)
            }
        }
    }

    fn local(&mut self, local: syn::Local) -> Let {
        let (mut value, mut otherwise) = (None, None);
        if let Some(init) = local.init {
            value = Some((init.eq_token, self.expr(*init.expr)));
            otherwise = (init.diverge).map(|(keyword, block)| (keyword, self.expr(*block)));
        }
        let pattern = match (value.as_ref().map(|(_, it)| it.peel()), &local.pat) {
            (Some(Expr::Closure(closure)), Pat::Ident(name))
                if name.by_ref.is_none() && name.subpat.is_none() =>
            {
                let parameters = closure.params.len();
                (self.scopes).declare_pattern(local.pat, || Origin::Closure { parameters })
            }
            _ => self.pattern(local.pat),
        };
        // If `cfg` turns it off, its names mean the earlier ones.
        if local.attrs.iter().any(crate::tokens::is_cfg) {
            for ident in pattern.idents() {
                self.scopes.declare_as(ident, Meaning::Unknown);
            }
        }
        Let {
            attributes: local.attrs,
            keyword: local.let_token,
            pattern,
            value,
            otherwise,
            semicolon: local.semi_token,
        }
    }

    pub(super) fn attributed(attributes: Vec<Attribute>, expr: Expr) -> Expr {
        if attributes.is_empty() {
            expr
        } else {
            Expr::Attributed(attributes, Box::new(expr))
        }
    }

    // Each arm is a call, which keeps this function's stack frame small as it recurses.
    pub(super) fn expr(&mut self, mut expr: syn::Expr) -> Expr {
        let attributes = outer_attributes(&mut expr);
        let built = match &mut expr {
            syn::Expr::Path(it) if it.qself.is_none() && it.path.get_ident().is_some() => {
                Expr::Name(self.scopes.resolve(it.path.segments[0].ident.clone()))
            }
            syn::Expr::Lit(it) => Expr::Literal(it.lit.clone()),
            syn::Expr::Field(it) => self.field(it),
            syn::Expr::MethodCall(it) => self.method_call(it),
            syn::Expr::Call(it) => self.call(it),
            syn::Expr::Unary(it) => Expr::Unary(it.op, Box::new(self.part(&mut it.expr))),
            syn::Expr::Binary(it) => self.binary(it),
            syn::Expr::Assign(it) => self.assignment(it),
            syn::Expr::Cast(it) => self.cast(it),
            syn::Expr::Reference(it) => self.reference(it),
            syn::Expr::Paren(it) => self.group(
                Delimiter::Parenthesis,
                it.paren_token.span.join(),
                &mut it.expr,
            ),
            syn::Expr::Group(it) => self.group(Delimiter::None, it.group_token.span, &mut it.expr),
            syn::Expr::Tuple(it) => Expr::Tuple(it.paren_token, self.arguments(&mut it.elems)),
            syn::Expr::Block(it) if it.label.is_none() && it.attrs.is_empty() => {
                Expr::Block(self.block(take_block(&mut it.block)))
            }
            syn::Expr::If(it) => self.branch(it),
            syn::Expr::Let(it) => self.test(it),
            syn::Expr::Match(it) => self.choice(it),
            syn::Expr::Closure(it) => self.closure(it),
            syn::Expr::Continue(it) => Expr::Continue(Box::new(it.clone())),
            syn::Expr::Macro(it) => self.macro_call(it.mac.clone()),
            _ => self.other(&mut expr),
        };
        hoist_attributes(attributes, built)
    }

    pub(super) fn part(&mut self, expr: &mut syn::Expr) -> Expr {
        self.expr(take(expr))
    }

    fn arguments(
        &mut self,
        list: &mut Punctuated<syn::Expr, Token![,]>,
    ) -> Punctuated<Expr, Token![,]> {
        let built = |pair: Pair<syn::Expr, _>| {
            let (argument, comma) = pair.into_tuple();
            Pair::new(self.expr(argument), comma)
        };
        mem::take(list).into_pairs().map(built).collect()
    }

    fn field(&mut self, field: &mut syn::ExprField) -> Expr {
        Expr::Field(Box::new(Field {
            base: self.part(&mut field.base),
            guard: TokenStream::new(),
            dot: field.dot_token,
            member: field.member.clone(),
        }))
    }

    fn method_call(&mut self, call: &mut syn::ExprMethodCall) -> Expr {
        Expr::MethodCall(Box::new(MethodCall {
            receiver: self.part(&mut call.receiver),
            dot: call.dot_token,
            method: call.method.clone(),
            turbofish: call.turbofish.take(),
            paren: call.paren_token,
            args: self.arguments(&mut call.args),
        }))
    }

    fn call(&mut self, call: &mut syn::ExprCall) -> Expr {
        Expr::Call(Box::new(Call {
            callee: self.part(&mut call.func),
            paren: call.paren_token,
            args: self.arguments(&mut call.args),
            inlined: None,
            is_exact: false,
        }))
    }

    fn binary(&mut self, binary: &mut syn::ExprBinary) -> Expr {
        let (left, op) = (self.part(&mut binary.left), binary.op);
        let right = self.part(&mut binary.right);
        if !is_compound_assignment(op) {
            return Expr::Binary(Box::new(Binary { left, op, right }));
        }
        Expr::Assign(Box::new(Assign {
            place: left,
            operator: op.to_token_stream(),
            is_compound: true,
            value: right,
        }))
    }

    fn assignment(&mut self, assign: &mut syn::ExprAssign) -> Expr {
        let statement = self.send_or_do(assign).or_else(|| self.request(assign));
        statement.unwrap_or_else(|| {
            Expr::Assign(Box::new(Assign {
                place: self.part(&mut assign.left),
                operator: assign.eq_token.to_token_stream(),
                is_compound: false,
                value: self.part(&mut assign.right),
            }))
        })
    }

    fn cast(&mut self, cast: &mut syn::ExprCast) -> Expr {
        Expr::Cast(Box::new(Cast {
            value: self.part(&mut cast.expr),
            keyword: cast.as_token,
            ty: (*cast.ty).clone(),
        }))
    }

    fn reference(&mut self, reference: &mut syn::ExprReference) -> Expr {
        Expr::Reference(Box::new(Reference {
            and: reference.and_token,
            mutability: reference.mutability,
            value: self.part(&mut reference.expr),
        }))
    }

    fn group(
        &mut self,
        delimiter: Delimiter,
        span: proc_macro2::Span,
        inner: &mut syn::Expr,
    ) -> Expr {
        Expr::Group(Box::new(Group {
            delimiter,
            span,
            inner: self.part(inner),
        }))
    }

    fn branch(&mut self, branch: &mut syn::ExprIf) -> Expr {
        let (condition, then) = self.scoped(|this| {
            let condition = this.part(&mut branch.cond);
            (condition, this.block(take_block(&mut branch.then_branch)))
        });
        let otherwise = branch.else_branch.as_mut();
        Expr::If(Box::new(If {
            keyword: branch.if_token,
            condition,
            then,
            otherwise: otherwise.map(|(keyword, otherwise)| (*keyword, self.part(otherwise))),
        }))
    }

    fn test(&mut self, test: &mut syn::ExprLet) -> Expr {
        let value = self.part(&mut test.expr);
        Expr::Test(Box::new(Test {
            keyword: test.let_token,
            pattern: self.pattern((*test.pat).clone()),
            eq: test.eq_token,
            value,
        }))
    }

    fn choice(&mut self, choice: &mut syn::ExprMatch) -> Expr {
        let value = self.part(&mut choice.expr);
        let arms = mem::take(&mut choice.arms).into_iter();
        Expr::Match(Box::new(Match {
            keyword: choice.match_token,
            value,
            brace: choice.brace_token,
            arms: arms.map(|arm| self.scoped(|this| this.arm(arm))).collect(),
        }))
    }

    fn arm(&mut self, arm: syn::Arm) -> Arm {
        let (pattern, guard) = match arm.pat {
            Pat::Guard(guarded) => (*guarded.pat, Some((guarded.if_token, *guarded.guard))),
            plain => (plain, None),
        };
        Arm {
            attributes: arm.attrs,
            pattern: self.pattern(pattern),
            guard: guard.map(|(keyword, guard)| (keyword, self.expr(guard))),
            arrow: arm.fat_arrow_token,
            body: self.expr(*arm.body),
            comma: arm.comma,
        }
    }

    fn closure(&mut self, closure: &mut syn::ExprClosure) -> Expr {
        let syn::ExprClosure {
            lifetimes,
            constness,
            asyncness,
            capture,
            inputs_begin,
            inputs,
            inputs_end,
            output,
            body,
            ..
        } = closure;
        let head = quote::quote! {
            #lifetimes #constness #asyncness #capture #inputs_begin #inputs #inputs_end #output
        };
        self.scoped(|this| {
            Expr::Closure(Box::new(Closure {
                head,
                moves: capture.is_some(),
                result: match output {
                    ReturnType::Type(_, ty) => Some((**ty).clone()),
                    ReturnType::Default => None,
                },
                params: inputs.iter().map(|it| this.pattern(it.clone())).collect(),
                body: this.part(body),
            }))
        })
    }

    fn other(&mut self, expr: &mut syn::Expr) -> Expr {
        self.scoped(|this| match take(expr) {
            syn::Expr::ForLoop(inner) => this.any_loop(inner),
            mut syntax => {
                let depth = this.scopes.depth;
                if let syn::Expr::Block(block) = &syntax
                    && (block.label.iter()).any(|label| label.name.ident == REPEATS)
                {
                    this.scopes.depth = depth.saturating_add(1);
                }
                let mut parts = Parts(this, Vec::new());
                visit_mut::visit_expr_mut(&mut parts, &mut syntax);
                let parts = parts.1;
                this.scopes.depth = depth;
                Expr::Other(Box::new(Other { syntax, parts }))
            }
        })
    }
}

/// Moves the direct subexpressions and blocks out of an expression.
struct Parts<'a, 'b>(&'a mut Builder<'b>, Vec<Expr>);

impl VisitMut for Parts<'_, '_> {
    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        self.1.push(self.0.part(expr));
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.1.push(Expr::Block(self.0.block(take_block(block))));
    }

    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

pub(super) fn take(expr: &mut syn::Expr) -> syn::Expr {
    mem::replace(expr, syn::Expr::Verbatim(TokenStream::new()))
}

fn take_block(block: &mut syn::Block) -> syn::Block {
    syn::Block {
        brace_token: block.brace_token,
        stmts: mem::take(&mut block.stmts),
    }
}

/// Takes the attributes that stand before `expr`. A loop keeps its own.
pub(super) fn outer_attributes(expr: &mut syn::Expr) -> Vec<Attribute> {
    macro_rules! attributes_of {
        ($($kind:ident)*) => {
            match expr {
                $(syn::Expr::$kind(it) => &mut it.attrs,)*
                _ => return Vec::new(),
            }
        };
    }
    let is_match = matches!(expr, syn::Expr::Match(_));
    let attributes = attributes_of! {
        Array Assign Async Await Binary Block Break Call Cast Closure Const Continue Field Group If
        Index Let Lit Loop Macro Match MethodCall Paren Path Range RawAddr Reference Repeat Return
        Struct Try Tuple Unary Unsafe While
    };
    if is_match {
        move_outside(attributes);
    }
    let is_outer = |attribute: &mut Attribute| matches!(attribute.style, AttrStyle::Outer);
    attributes.extract_if(.., is_outer).collect()
}

/// Makes inner attributes outer ones, which mean the same.
pub(super) fn move_outside(attributes: &mut [Attribute]) {
    for attribute in attributes {
        attribute.style = AttrStyle::Outer;
    }
}

/// syn gives the attributes of a statement such as `#[cfg(..)] a = b;` to its leftmost operand.
fn hoist_attributes(mut attributes: Vec<Attribute>, mut expr: Expr) -> Expr {
    if let Expr::Assign(assign) = &mut expr
        && let Expr::Attributed(own, place) = &mut assign.place
    {
        attributes.append(own);
        assign.place = place.take();
    }
    Builder::attributed(attributes, expr)
}

fn is_compound_assignment(operator: BinOp) -> bool {
    matches!(
        operator,
        BinOp::AddAssign(_)
            | BinOp::SubAssign(_)
            | BinOp::MulAssign(_)
            | BinOp::DivAssign(_)
            | BinOp::RemAssign(_)
            | BinOp::BitXorAssign(_)
            | BinOp::BitAndAssign(_)
            | BinOp::BitOrAssign(_)
            | BinOp::ShlAssign(_)
            | BinOp::ShrAssign(_)
    )
}
