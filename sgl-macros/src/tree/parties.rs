//! A transaction's entity parameters, and the variables that are known to hold one.

use std::collections::HashMap;

use syn::{GenericArgument, Pat, PathArguments, Type};

use super::{Block, Body, Expr, Item, Pattern, Stmt, VariableId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
}

/// A parameter written `&E` or `&mut E`, or an `Option` of either.
#[derive(Clone, Copy)]
pub struct Party<'a> {
    pub entity: &'a Type,
    pub access: Access,
    pub presence: Presence,
}

impl<'a> Party<'a> {
    pub fn of(ty: &'a Type) -> Option<Self> {
        match ty {
            Type::Group(inner) => Self::of(&inner.elem),
            Type::Paren(inner) => Self::of(&inner.elem),
            Type::Reference(reference)
                if reference.lifetime.as_ref().is_none_or(|it| it.ident == "_") =>
            {
                Some(Self {
                    entity: &reference.elem,
                    access: (reference.mutability).map_or(Access::Read, |_| Access::Write),
                    presence: Presence::Required,
                })
            }
            Type::Path(path) => {
                let last = path
                    .path
                    .segments
                    .last()
                    .filter(|it| it.ident == "Option")?;
                let PathArguments::AngleBracketed(generics) = &last.arguments else {
                    return None;
                };
                let GenericArgument::Type(inner) = generics.args.first()? else {
                    return None;
                };
                let party = Self::of(inner).filter(|it| it.presence == Presence::Required)?;
                Some(Self {
                    presence: Presence::Optional,
                    ..party
                })
            }
            _ => None,
        }
    }
}

/// The entity parameters, and the `name` in each `Some(name)` that is matched against one.
#[derive(Default)]
pub struct Parties(HashMap<VariableId, (Access, Presence)>);

impl Parties {
    pub fn of(item: &Item, body: &Body) -> Self {
        let mut this = Self::default();
        for (param, pattern) in item.params.iter().zip(&body.params) {
            if let (Some(party), Some(variable)) = (Party::of(&param.ty), pattern.as_variable()) {
                this.0.insert(variable.id, (party.access, party.presence));
            }
        }
        this.add_lets(&body.block);
        body.block.for_each(&mut |expr| {
            match expr {
                Expr::Test(test) => this.add(&test.pattern, &test.pattern.syntax, &test.value),
                Expr::Match(choice) => (choice.arms.iter())
                    .for_each(|arm| this.add(&arm.pattern, &arm.pattern.syntax, &choice.value)),
                _ => {}
            }
            expr.blocks().into_iter().for_each(|it| this.add_lets(it));
        });
        this
    }

    /// How `expr` may be used, if it is a variable that holds an entity.
    pub fn access(&self, expr: &Expr) -> Option<Access> {
        self.get(expr, Presence::Required)
    }

    fn get(&self, expr: &Expr, wanted: Presence) -> Option<Access> {
        let name = expr.as_name().filter(|name| !name.follows_macro)?;
        let &(access, presence) = self.0.get(&name.variable()?.id)?;
        (presence == wanted).then_some(access)
    }

    fn add_lets(&mut self, block: &Block) {
        for stmt in &block.stmts {
            if let Stmt::Let(binding) = stmt
                && let Some((_, value)) = &binding.value
            {
                self.add(&binding.pattern, &binding.pattern.syntax, value);
            }
        }
    }

    /// `part` of the pattern `whole` is matched against `value`.
    fn add(&mut self, whole: &Pattern, part: &Pat, value: &Expr) {
        match (part, value.peel()) {
            (Pat::TupleStruct(some), _) => {
                if let Some(access) = self.get(value, Presence::Optional)
                    && let Some(Pat::Ident(name)) = some.elems.first()
                    && name.by_ref.is_none()
                    && let Some(bound) = whole.variables.iter().find(|it| it.ident == name.ident)
                {
                    self.0.insert(bound.id, (access, Presence::Required));
                }
            }
            (Pat::Tuple(parts), Expr::Tuple(_, values))
                if !parts.elems.iter().any(|it| matches!(it, Pat::Rest(_))) =>
            {
                (parts.elems.iter().zip(values)).for_each(|(it, value)| self.add(whole, it, value));
            }
            _ => {}
        }
    }
}
