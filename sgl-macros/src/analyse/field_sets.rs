//! Which fields an index is built from, and which fields an update may write. An index is kept
//! while the two do not meet, so each errs towards more.

use std::collections::BTreeSet;

use syn::ext::IdentExt;
use syn::{Member, UnOp};

use super::facts::Facts;
use super::flow::{Flow, Located};
use crate::tree::{Block, Body, Expr, Meaning, Stmt};

/// `None` if they cannot be listed.
pub type FieldSet = Option<BTreeSet<String>>;

/// Methods of numbers, vectors and options. Any other may read a `static` or an atomic.
const PURE_METHODS: &str = "abs abs_diff as_dvec2 as_dvec3 as_ivec2 as_ivec3 as_uvec2 as_uvec3 \
    as_vec2 as_vec3 ceil clamp div_euclid extend floor is_none is_none_or is_some is_some_and \
    length length_squared max min powi rem_euclid round sqrt truncate xy xz yz";

/// The element's fields that `all` read, unless anything else can change what they give.
pub fn read_by<'a>(flow: &Flow<'a>, all: Vec<Located<'a>>) -> FieldSet {
    let mut values = flow.with_lets(all).into_iter();
    let mut fields = BTreeSet::new();
    (values.all(|value| only_reads_fields(flow, value.expr, &mut fields))).then_some(fields)
}

fn only_reads_fields(flow: &Flow<'_>, expr: &Expr, fields: &mut BTreeSet<String>) -> bool {
    use syn::Expr::{Array, Index, Path, Range, Struct};
    let is_pure = match expr {
        Expr::Field(field) if flow.is_element(&field.base) => {
            fields.extend(name_of(&field.member));
            return true;
        }
        _ if expr.owner_of_id().is_some_and(|it| flow.is_element(it)) => return true,
        Expr::Name(name) => match &name.meaning {
            Meaning::Variable(_) => flow.is_local(name),
            meaning => matches!(meaning, Meaning::Item) && !name.follows_macro,
        },
        Expr::Call(call) => match &call.inlined {
            Some(body) => return only_reads_fields(flow, body, fields),
            None => call.callee.as_name().is_some_and(|it| it.ident == "Some"),
        },
        // A `static` of the user's may have a method of the same name, which reads an atomic.
        Expr::MethodCall(call) => {
            let mut names = Facts::of(&call.receiver).free.into_iter();
            PURE_METHODS.split(' ').any(|name| call.method == name)
                && names.any(|name| name.variable().is_some())
        }
        Expr::Other(other) => matches!(
            other.syntax,
            Array(_) | Index(_) | Path(_) | Range(_) | Struct(_)
        ),
        Expr::Literal(_)
        | Expr::Field(_)
        | Expr::Unary(..)
        | Expr::Binary(_)
        | Expr::Cast(_)
        | Expr::Reference(_)
        | Expr::Group(_)
        | Expr::Tuple(..)
        | Expr::Coerced(..)
        | Expr::Block(_)
        | Expr::If(_)
        | Expr::Test(_)
        | Expr::Match(_)
        | Expr::Matches(_)
        | Expr::Closure(_) => true,
        _ => false,
    };
    is_pure && (expr.children().into_iter()).all(|child| only_reads_fields(flow, child, fields))
}

fn name_of(member: &Member) -> Option<String> {
    match member {
        Member::Named(name) => Some(name.unraw().to_string()),
        Member::Unnamed(_) => None,
    }
}

/// The fields that an update mentions anywhere but in a place where Rust only reads, and the methods
/// that it calls, as `name()`. The runtime asks those what they write.
pub fn written_by(body: &Body) -> FieldSet {
    let mut mentions = body.mentioned.clone();
    let mut strike = |value: &Expr| {
        let field = field_of_self(value);
        if let Some(at) = mentions.iter().position(|it| Some(it) == field.as_ref()) {
            mentions.swap_remove(at);
        }
    };
    copied_by_lets(&body.block).for_each(&mut strike);
    for statement in body.block.children() {
        for_each_read(statement, &mut strike);
    }
    Some(mentions.into_iter().collect())
}

/// Visits the expressions that are copied, moved or borrowed immutably.
fn for_each_read(expr: &Expr, visit: &mut impl FnMut(&Expr)) {
    let children = match expr {
        // A tuple on the left is a list of places.
        Expr::Assign(assignment) => vec![&assignment.value],
        _ => expr.children(),
    };
    let read = match expr {
        Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) | Expr::Tuple(..) => &children[..],
        Expr::Unary(UnOp::Neg(_) | UnOp::Not(_), _) => &children,
        Expr::Reference(reference) if reference.mutability.is_none() => &children,
        Expr::Other(other) if matches!(other.syntax, syn::Expr::Struct(_)) => &children,
        Expr::Call(_) | Expr::MethodCall(_) => &children[1..],
        Expr::If(_) => &children[..1],
        _ => &[],
    };
    let lets = expr.blocks().into_iter().flat_map(copied_by_lets);
    read.iter().copied().chain(lets).for_each(&mut *visit);
    for child in children {
        for_each_read(child, visit);
    }
}

/// The values of its `let`s that bind a plain variable.
fn copied_by_lets(block: &Block) -> impl Iterator<Item = &Expr> {
    block.stmts.iter().filter_map(|stmt| match stmt {
        Stmt::Let(binding) if binding.pattern.as_variable().is_some() => {
            binding.value.as_ref().map(|(_, value)| value)
        }
        _ => None,
    })
}

/// The `a` in `self.a.b.c`.
fn field_of_self(expr: &Expr) -> Option<String> {
    match expr.peel() {
        Expr::Field(field) if field.base.is_asker() => name_of(&field.member),
        Expr::Field(field) => field_of_self(&field.base),
        _ => None,
    }
}
