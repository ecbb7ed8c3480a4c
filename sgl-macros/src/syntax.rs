//! Recognises the new statements in a parsed body.
//!
//! | Written | Parsed as |
//! |---|---|
//! | `place <- value` | `place = __sgl_send = value` |
//! | `place <- value by key` | `place = __sgl_send = value = __sgl_by = key` |
//! | The same, once it is known to need `vetting` | `place = __sgl_send_vetting = ..` |
//! | `do call()` | `__sgl_do = call()` |
//! | `accum HEADER over p in s { A } in { B }` | `for p in s { __sgl_accum! { HEADER } { A } { B } }` |

use proc_macro2::{Ident, Span, TokenStream};
use syn::{BinOp, Block, Expr, ExprForLoop, Path, Stmt};

use crate::accumulator::Accumulator;
use crate::names;

/// `expr` without the brackets around it.
pub fn peel(mut expr: &Expr) -> &Expr {
    loop {
        match expr {
            Expr::Paren(inner) => expr = &inner.expr,
            Expr::Group(inner) => expr = &inner.expr,
            _ => return expr,
        }
    }
}

pub fn as_ident(expr: &Expr) -> Option<&Ident> {
    match peel(expr) {
        Expr::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub fn is_named(expr: &Expr, name: &str) -> bool {
    as_ident(expr).is_some_and(|ident| ident == name)
}

/// The `view` in `view.id()`.
pub fn owner_of_id(expr: &Expr) -> Option<&Expr> {
    match peel(expr) {
        Expr::MethodCall(call) if call.method == "id" && call.args.is_empty() => {
            Some(&call.receiver)
        }
        _ => None,
    }
}

pub fn is_comparison(operator: BinOp) -> bool {
    use BinOp::{Eq, Ge, Gt, Le, Lt, Ne};
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

/// The marker and what follows it in `marker = rest`.
fn after_marker<'a>(expr: &'a Expr, marker: &str) -> Option<(Span, &'a Expr)> {
    let Expr::Assign(assign) = expr else {
        return None;
    };
    as_ident(&assign.left)
        .filter(|ident| ident.to_string().starts_with(marker))
        .map(|ident| (ident.span(), &*assign.right))
}

pub fn right_of(expr: &mut Expr) -> Option<&mut Expr> {
    match expr {
        Expr::Assign(assign) => Some(&mut assign.right),
        _ => None,
    }
}

#[derive(Clone)]
pub struct Send {
    pub place: Expr,
    pub arrow: Span,
    /// Tokens that cover both characters of the arrow.
    pub whole_arrow: TokenStream,
    /// Where a type is inferred from this send: the runtime's check of the key, or else the value.
    pub vetting: Option<Ident>,
    pub value: Expr,
    pub key: Option<Key>,
}

#[derive(Clone)]
pub struct Key {
    pub by: Span,
    pub expr: Expr,
}

impl Send {
    pub fn of(expr: &Expr) -> Option<Self> {
        let Expr::Assign(assign) = expr else {
            return None;
        };
        let (arrow, mut value) = after_marker(&assign.right, names::SEND)?;
        let Expr::Assign(marked) = &*assign.right else {
            return None;
        };
        let (marker, dash, mut key) = (&marked.left, marked.eq_token, None);
        if let Expr::Assign(keyed) = value
            && let Some((by, expr)) = after_marker(&keyed.right, names::BY)
        {
            key = Some(Key {
                by,
                expr: expr.clone(),
            });
            value = match &*keyed.left {
                Expr::Group(group) => &group.expr,
                other => other,
            };
        }
        Some(Self {
            place: (*assign.left).clone(),
            arrow,
            vetting: as_ident(marker).and_then(|marker| {
                let marker = marker.to_string();
                Some(Ident::new(
                    marker.strip_prefix(names::SEND)?.strip_prefix('_')?,
                    arrow,
                ))
            }),
            whole_arrow: quote::quote!(#marker #dash),
            value: value.clone(),
            key,
        })
    }

    /// Writes its parts back into the `expr` that it came from.
    pub fn store(self, expr: &mut Expr) {
        let Expr::Assign(assign) = expr else { return };
        *assign.left = self.place;
        if let (Some(vetting), Expr::Assign(marked)) = (self.vetting, &mut *assign.right) {
            let marker = Ident::new(&format!("{}_{vetting}", names::SEND), self.arrow);
            *marked.left = syn::parse_quote!(#marker);
        }
        let Some(operands) = right_of(&mut assign.right) else {
            return;
        };
        match (self.key, operands) {
            (Some(key), Expr::Assign(keyed)) => {
                *keyed.left = self.value;
                if let Some(place) = right_of(&mut keyed.right) {
                    *place = key.expr;
                }
            }
            (_, value) => *value = self.value,
        }
    }

    /// The name before `<-`, if it is a bare one.
    pub fn accumulator(&self) -> Option<&Ident> {
        as_ident(&self.place)
    }

    pub fn operands(&mut self) -> impl Iterator<Item = &mut Expr> {
        [&mut self.value]
            .into_iter()
            .chain(self.key.as_mut().map(|key| &mut key.expr))
    }
}

pub struct Do {
    pub keyword: Span,
    pub call: Expr,
}

impl Do {
    pub fn of(expr: &Expr) -> Option<Self> {
        after_marker(expr, names::DO).map(|(keyword, call)| Self {
            keyword,
            call: call.clone(),
        })
    }
}

/// A for-each or an accum-loop, borrowed part by part.
pub struct Loop<'a> {
    pub keyword: Span,
    pub attributes: &'a mut Vec<syn::Attribute>,
    pub label: Option<&'a syn::Label>,
    pub pattern: &'a mut syn::Pat,
    pub source: &'a mut Expr,
    /// Empty for a for-each.
    pub accumulators: Vec<Accumulator>,
    pub body: &'a mut Block,
    pub second: Option<&'a mut Block>,
}

impl<'a> Loop<'a> {
    pub fn of(expr: &'a mut ExprForLoop) -> Self {
        let ExprForLoop {
            attrs: attributes,
            label,
            for_token,
            pat: pattern,
            expr: source,
            body,
            ..
        } = expr;
        let (keyword, accumulators) = (for_token.span, accumulators_of(body));
        let (body, second) = if accumulators.is_empty() {
            (body, None)
        } else {
            let mut blocks = body.stmts.iter_mut().filter_map(as_block);
            (
                blocks.next().expect("an accum-loop has a first block"),
                blocks.next(),
            )
        };
        Self {
            keyword,
            attributes,
            label: label.as_ref(),
            pattern,
            source,
            accumulators,
            body,
            second,
        }
    }

    /// The entity types that it visits, or `None` if its source is a collection.
    pub fn entities(&self) -> Option<Vec<Path>> {
        let type_path = |expr: &Expr, allow_capitals: bool| {
            let Expr::Path(path) = peel(expr) else {
                return None;
            };
            let name = path.path.segments.last()?.ident.to_string();
            let is_type = name.starts_with(char::is_uppercase)
                && (allow_capitals || name.contains(char::is_lowercase));
            (is_type && path.qself.is_none()).then(|| path.path.clone())
        };
        match peel(self.source) {
            Expr::Tuple(tuple) if !tuple.elems.is_empty() => tuple
                .elems
                .iter()
                .map(|expr| type_path(expr, true))
                .collect(),
            single => Some(vec![type_path(single, false)?]),
        }
    }
}

/// The accumulators of the loop with this body: none for a for-each.
pub fn accumulators_of(body: &Block) -> Vec<Accumulator> {
    match &body.stmts[..] {
        [Stmt::Macro(header), Stmt::Expr(Expr::Block(_), _), ..]
            if header.mac.path.is_ident(names::ACCUM) =>
        {
            Accumulator::parse_all(header.mac.tokens.clone(), Span::call_site()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn as_block(stmt: &mut Stmt) -> Option<&mut Block> {
    match stmt {
        Stmt::Expr(Expr::Block(block), _) => Some(&mut block.block),
        _ => None,
    }
}
