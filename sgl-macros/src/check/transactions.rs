//! Where a request may stand, and what a transaction may take and change.

use syn::visit_mut::{self, VisitMut};
use syn::{PatType, Type};

use super::{Checker, is_output};
use crate::errors::{Errors, Hole, quoted};
use crate::names::{self, Runtime};
use crate::tokens::is_cfg;
use crate::tree::{Access, Expr, Item, Kind, MethodCall, Parties, Party};

pub(super) fn is_request(call: &MethodCall) -> bool {
    is_output(call) && call.method == names::REQUEST
}

impl Checker<'_> {
    pub(super) fn check_request(&mut self, request: &MethodCall) -> Result<(), Hole> {
        if self.kind == Kind::Transaction {
            return Err(self.errors.on(&request.method, "a transaction cannot make a request, as the order of all requests is fixed before the first one runs; put the shared code in a plain function, and call that"));
        }
        if self.kind != Kind::Update {
            self.needs_script(&request.method, "a request", "")?;
        }
        match request.args.first() {
            // Its name may be half typed.
            _ if crate::editor::is_asking() => Ok(()),
            Some(call) if !matches!(call.peel(), Expr::Call(_)) => Err(self.errors.on(call, "`request` needs a call of a transaction; write its arguments, as in `request buy(self, shop);`")),
            _ => Ok(()),
        }
    }
}

/// Reports what is wrong with a transaction's parameters, and with their use.
pub(super) fn parameters(item: &mut Item, runtime: &Runtime, errors: &mut Errors) {
    for param in &mut item.params {
        if let Err(hole) = parameter(param, errors) {
            *param.ty = Type::Verbatim(hole.ty(runtime));
        }
    }
    let Some(mut body) = item.body.take() else {
        return;
    };
    let parties = Parties::of(item, &body);
    for expr in body.block.children_mut() {
        refuse_writes(expr, &parties, errors);
    }
    item.body = Some(body);
}

fn parameter(param: &PatType, errors: &mut Errors) -> Result<(), Hole> {
    let is_unsized = |ty: &Type| match ty {
        Type::Path(path) => path.path.is_ident("str"),
        _ => matches!(ty, Type::Slice(_) | Type::TraitObject(_)),
    };
    let mut borrows = FindBorrow(false);
    borrows.visit_type_mut(&mut (*param.ty).clone());
    let message = match Party::of(&param.ty) {
        Some(party) if is_unsized(party.entity) => {
            "this is not an entity, and a request cannot borrow anything else, as it outlives its script; pass an owned value such as a `String` or a `Vec`, or write `&'static`"
        }
        _ if param.attrs.iter().any(is_cfg) => {
            "a transaction's parameter cannot have `cfg`; put the `cfg` on the whole transaction"
        }
        None if borrows.0 => {
            "a request cannot hold a view or any other borrow, as it outlives its script; take an entity as `&Unit` or `&mut Unit`, and anything else by value"
        }
        _ => return Ok(()),
    };
    Err(errors.on(&param.ty, message))
}

/// Looks for a lifetime that is left out or written `'_`.
struct FindBorrow(bool);

impl VisitMut for FindBorrow {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        self.0 |= reference.lifetime.is_none();
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        self.0 |= lifetime.ident == "_";
    }

    // A function's signature has lifetimes of its own.
    fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
    fn visit_parenthesized_generic_arguments_mut(
        &mut self,
        _: &mut syn::ParenthesizedGenericArguments,
    ) {
    }
    fn visit_expr_mut(&mut self, _: &mut syn::Expr) {}
}

fn refuse_writes(expr: &mut Expr, parties: &Parties, errors: &mut Errors) {
    for child in expr.children_mut() {
        refuse_writes(child, parties, errors);
    }
    if let Expr::Assign(assign) = expr
        && let Expr::Field(field) = assign.place.peel()
        && let Some(root) = field.base.root()
        && parties.access(&Expr::Name(root.clone())) == Some(Access::Read)
    {
        let name = quoted(&root.ident, "entity");
        let message = format!(
            "`{name}` is read-only here, as its parameter is a shared reference; write `&mut` in the parameter's type"
        );
        let hole = errors.on(&assign.place, message);
        *expr = Expr::broken(vec![assign.value.take()], hole);
    }
}
