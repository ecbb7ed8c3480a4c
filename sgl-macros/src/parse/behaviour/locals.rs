//! Which locals a wait keeps, and the error for using any other after it.
//!
//! Each kept value has a *slot*: a hidden local that holds a copy, so that the user's own variable
//! may be moved or hidden.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Pat, Type};

use super::flow::{Flow, Head, Kind, Place, Step};
use crate::errors::Errors;
use crate::names::{Runtime, local};
use crate::parse::scopes::variables_of;
use crate::tokens::{has_inferred_part, is_cfg};
use crate::tree::{self, Body, VariableId};

pub struct Binding {
    /// Without the parts that have become blocks of the flow.
    pub local: syn::Local,
    pub value: Option<usize>,
    pub otherwise: Option<usize>,
    pub variables: Vec<Ident>,
    pub fate: Fate,
}

/// What a wait does to a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Kept,
    Untyped,
    Borrowed,
}

impl Binding {
    pub fn new(mut local: syn::Local, value: Option<usize>, otherwise: Option<usize>) -> Self {
        let fate = match &mut local.pat {
            Pat::Type(typed) if borrows(&typed.ty) => Fate::Borrowed,
            Pat::Type(typed) if !has_inferred_part(&typed.ty) => Fate::Kept,
            _ => Fate::Untyped,
        };
        let is_certain = local.init.is_some() && !local.attrs.iter().any(is_cfg);
        Self {
            variables: variables_of(&mut local.pat),
            fate: if is_certain { fate } else { Fate::Untyped },
            local,
            value,
            otherwise,
        }
    }

    pub fn kept_type(&self) -> Option<&Type> {
        match &self.local.pat {
            Pat::Type(typed) if self.fate == Fate::Kept => Some(&typed.ty),
            _ => None,
        }
    }

    /// For a `let` that gets its value after a wait.
    pub fn require_type(&self, errors: &mut Errors) {
        if self.fate != Fate::Kept {
            errors.on(&self.local.pat, "this `let` may get its value after a wait, so it needs a type that borrows nothing; write the type, or wait before the `let`");
        }
    }
}

fn borrows(ty: &Type) -> bool {
    struct Finder(bool);
    impl VisitMut for Finder {
        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }

        fn visit_type_mut(&mut self, ty: &mut Type) {
            match ty {
                // Its parameters may borrow, as it does not hold them.
                Type::FnPtr(_) => return,
                Type::Reference(reference) => self.0 |= reference.lifetime.is_none(),
                Type::Path(path) => {
                    self.0 |= (path.path.segments.last()).is_some_and(|last| last.ident == "Ref");
                }
                _ => {}
            }
            visit_mut::visit_type_mut(self, ty);
        }
    }
    let mut finder = Finder(false);
    finder.visit_type_mut(&mut ty.clone());
    finder.0
}

/// Spares the `let`s that no wait follows, whose types then need no traits.
pub fn choose_kept(steps: &mut [Step]) {
    let mut wait_follows = false;
    for step in steps.iter_mut().rev() {
        if let Kind::Let(binding) = &mut step.kind
            && binding.fate == Fate::Kept
            && !step.exits.resumes()
            && (!wait_follows || binding.variables.is_empty())
        {
            binding.fate = Fate::Untyped;
        }
        wait_follows |= step.exits.has_wait;
    }
}

/// The variables of the `let`s in a condition.
pub fn bound_by(condition: &mut Expr) -> Vec<Ident> {
    match condition {
        Expr::Let(test) => variables_of(&mut test.pat),
        Expr::Binary(both) => [bound_by(&mut both.left), bound_by(&mut both.right)].concat(),
        _ => Vec::new(),
    }
}

pub fn bound_by_arm(pattern: &mut Pat) -> Vec<Ident> {
    let mut variables = variables_of(pattern);
    if let Pat::Guard(guarded) = pattern {
        variables.extend(bound_by(&mut guarded.guard));
    }
    variables
}

/// A kept `let`, or the range of a `for`.
pub struct Slot {
    pub local: Ident,
    /// Its name in a variant.
    pub field: Ident,
    pub ty: TokenStream,
}

/// The slot of the step at `place`.
pub fn slot_of(place: Place) -> Ident {
    local(&format!("__sgl_kept{}x{}", place.block, place.at))
}

pub fn slot_type(ty: &Type, runtime: &Runtime) -> TokenStream {
    runtime.checked_by(ty, "is_kept")
}

/// The `let`s before `place` in its block, but for those that later ones have hidden.
pub fn bindings_before(flow: &Flow, place: Place) -> Vec<(Place, &Binding)> {
    let mut visible: Vec<(Place, &Binding)> = Vec::new();
    for (at, step) in flow.blocks[place.block].steps[..place.at]
        .iter()
        .enumerate()
    {
        if let Kind::Let(binding) = &step.kind {
            let is_hidden = |name| binding.variables.contains(name);
            visible.retain(|(_, earlier)| !earlier.variables.iter().all(is_hidden));
            visible.push((Place { at, ..place }, binding));
        }
    }
    visible
}

/// What a wait at `place` keeps. Saves depend on the names of the fields.
pub fn slots(flow: &Flow, place: Place, runtime: &Runtime) -> Vec<Slot> {
    let ranges = (flow.loops_around(place).map(|number| &flow.loops[number]))
        .filter(|inner| matches!(inner.head, Head::For(..)));
    let mut slots: Vec<_> = (ranges.zip(1_u32..))
        .map(|(inner, depth)| Slot {
            local: slot_of(inner.place),
            field: format_ident!("_range{depth}"),
            ty: quote!(#runtime::Lap),
        })
        .collect();
    // Innermost first, so that a variable keeps its own name unless another hides it.
    for outer in flow.path_to(place).into_iter().rev() {
        for (at, binding) in bindings_before(flow, outer).into_iter().rev() {
            let Some(ty) = binding.kept_type() else {
                continue;
            };
            let mut field = match &binding.variables[..] {
                [only] => only.clone(),
                all => {
                    let names: Vec<_> = all.iter().map(|it| it.unraw().to_string()).collect();
                    format_ident!("_{}", names.join("_"))
                }
            };
            while field == tree::RUNS_LEFT || slots.iter().any(|slot| slot.field == field) {
                field = format_ident!("{field}_");
            }
            field.set_span(Span::call_site());
            slots.push(Slot {
                local: slot_of(at),
                field,
                ty: slot_type(ty, runtime),
            });
        }
    }
    slots
}

const LOST: [(Fate, &str); 2] = [
    (Fate::Untyped, "__sgl_untyped"),
    (Fate::Borrowed, "__sgl_borrowed"),
];

/// Declares `variable` as one that was lost at a wait, so that its uses can be found.
pub fn lose(variable: &Ident, fate: Fate) -> TokenStream {
    let marker = local(LOST[usize::from(fate == Fate::Borrowed)].1);
    quote!(let #variable = #marker;)
}

/// Takes out what [`lose`] has declared in `expr`.
fn remove_lost(expr: &mut tree::Expr, lost: &mut HashMap<VariableId, Fate>) {
    if let tree::Expr::Block(block) = expr {
        block.stmts.retain(|stmt| {
            if let tree::Stmt::Let(binding) = stmt
                && let Some((_, tree::Expr::Name(value))) = &binding.value
                && let Some((fate, _)) = LOST.iter().find(|(_, marker)| value.ident == marker)
            {
                lost.extend(binding.pattern.as_variable().map(|it| (it.id, *fate)));
                return false;
            }
            true
        });
    }
    (expr.children_mut().into_iter()).for_each(|child| remove_lost(child, lost));
}

/// Reports the first use of each variable that was lost at a wait.
pub fn report_lost(machine: &mut Body, errors: &mut Errors) {
    let (mut lost, mut reported) = (HashMap::new(), Vec::new());
    (machine.block.children_mut().into_iter()).for_each(|it| remove_lost(it, &mut lost));
    machine.block.for_each(&mut |expr| {
        if let tree::Expr::Name(used) = expr
            && let Some(fate) = used.variable().and_then(|it| lost.get(&it.id))
            && !reported.contains(&used.ident)
        {
            let name = &used.ident;
            reported.push(name.clone());
            errors.on(name, match fate {
                Fate::Borrowed => format!("`{name}` is used after a wait, which cannot keep what borrows from a tick; for a `Ref` keep the id, as in `let id: Id<Unit> = {name}.id();`, and otherwise a copy"),
                _ => format!("`{name}` is used after a wait, which keeps only the `let`s whose type is written; before the wait, write the type: `let {name}: Type = ..;`\nhelp: for a `Ref`, keep the id, and `world.get` it after the wait"),
            });
        }
    });
}
