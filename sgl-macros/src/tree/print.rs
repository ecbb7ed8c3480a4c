//! Turns the tree back into tokens.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};

use super::{Arm, Block, Expr, Let, Loop, Matches, Other, Pattern, Source, Stmt, Target};
use crate::tokens::{group, is_group, is_punct, is_word};

fn pair<A: ToTokens, B: ToTokens>(pair: &Option<(A, B)>) -> Option<TokenStream> {
    pair.as_ref().map(|(first, second)| quote!(#first #second))
}

impl ToTokens for Pattern {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.syntax.to_tokens(tokens);
    }
}

impl Block {
    /// Its statements, without the braces.
    pub fn contents(&self) -> TokenStream {
        self.stmts.iter().map(Stmt::to_token_stream).collect()
    }
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        (self.brace).surround(tokens, |inside| inside.extend(self.contents()));
    }
}

impl ToTokens for Stmt {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Let(binding) => binding.to_tokens(tokens),
            Self::Item(item) => item.to_tokens(tokens),
            Self::Expr(expr, semicolon) => tokens.extend(quote!(#expr #semicolon)),
        }
    }
}

impl ToTokens for Let {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            keyword,
            pattern,
            semicolon,
            ..
        } = self;
        let (value, otherwise) = (pair(&self.value), pair(&self.otherwise));
        tokens.extend(quote!(#(#attributes)* #keyword #pattern #value #otherwise #semicolon));
    }
}

impl ToTokens for Arm {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            pattern,
            arrow,
            body,
            comma,
            ..
        } = self;
        let guard = pair(&self.guard);
        tokens.extend(quote!(#(#attributes)* #pattern #guard #arrow #body #comma));
    }
}

impl ToTokens for Matches {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (value, pattern, guard) = (&self.value, &self.pattern, pair(&self.guard));
        let mut call = self.call.clone();
        call.tokens = quote!(#value, #pattern #guard);
        call.to_tokens(tokens);
    }
}

/// As a plain `for`, which is what a loop in an update is.
impl ToTokens for Loop {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            label,
            pattern,
            in_token,
            body,
            second,
            ..
        } = self;
        let source = match &self.source {
            Source::Entities(types) => quote!(#(#types),*),
            Source::Collection(source) => quote!(#source),
        };
        tokens.extend(quote_spanned! {self.keyword=>
            #(#attributes)* #label for #pattern #in_token #source #body #second
        });
    }
}

impl ToTokens for Other {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut syntax = self.syntax.clone();
        visit_mut::visit_expr_mut(&mut Refill(self.parts.iter()), &mut syntax);
        syntax.to_tokens(tokens);
    }
}

/// Puts the parts of an [`Other`] back. It visits the places that the parser emptied.
struct Refill<'a>(std::slice::Iter<'a, Expr>);

impl VisitMut for Refill<'_> {
    fn visit_expr_mut(&mut self, place: &mut syn::Expr) {
        *place = syn::Expr::Verbatim(self.0.next().to_token_stream());
    }

    fn visit_block_mut(&mut self, place: &mut syn::Block) {
        let contents = match self.0.next() {
            Some(Expr::Block(block)) => block.contents(),
            other => other.to_token_stream(),
        };
        place.stmts = vec![syn::Stmt::Expr(syn::Expr::Verbatim(contents), None)];
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        // `Point { x }` needs its colon once `x` has been rewritten.
        if !matches!(self.0.as_slice(), [Expr::Name(_), ..]) {
            field.colon_token.get_or_insert_default();
        }
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
    fn visit_path_mut(&mut self, _: &mut syn::Path) {}
    fn visit_type_mut(&mut self, _: &mut syn::Type) {}
}

impl Expr {
    /// Whether its start, such as a `match`, would be read as a statement at the end of a block.
    pub fn is_split_as_tail(&self) -> bool {
        matches!(self, Self::Binary(_) | Self::Cast(_) | Self::Other(_))
            && starts_with_block(self.to_token_stream())
    }

    /// Its tokens, for the end of a block.
    pub fn as_tail(&self) -> TokenStream {
        match self.is_split_as_tail() {
            true => quote!((#self)),
            false => quote!(#self),
        }
    }
}

fn starts_with_block(tokens: TokenStream) -> bool {
    let tokens = Vec::from_iter(tokens);
    let is_path = |it: &TokenTree| matches!(it, TokenTree::Ident(_)) || is_punct(Some(it), ':');
    let (first, path) = (
        tokens.first(),
        tokens.iter().take_while(|it| is_path(it)).count(),
    );
    let is_braced_macro = path > 0
        && is_punct(tokens.get(path), '!')
        && is_group(tokens.get(path + 1), Delimiter::Brace);
    let has_label = is_punct(first, '\'');
    is_braced_macro
        || has_label
        || is_group(first, Delimiter::Brace)
        || ["match", "if", "unsafe", "const"]
            .iter()
            .any(|it| is_word(first, it))
}

impl ToTokens for Expr {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let mut print = |parts: &[&dyn ToTokens]| {
            parts.iter().for_each(|part| part.to_tokens(tokens));
        };
        let within = |delimiter, span, inside: &dyn ToTokens| {
            group(delimiter, inside.to_token_stream(), span)
        };
        let parenthesised = |paren: &syn::token::Paren, inside: &dyn ToTokens| {
            within(Delimiter::Parenthesis, paren.span.join(), inside)
        };
        match self {
            Self::Name(name) => print(&[&name.ident]),
            Self::Literal(literal) => print(&[literal]),
            Self::Field(it) => print(&[&it.base, &it.guard, &it.dot, &it.member]),
            Self::MethodCall(it) => print(&[
                &it.receiver,
                &it.dot,
                &it.method,
                &it.turbofish,
                &parenthesised(&it.paren, &it.args),
            ]),
            Self::Call(it) => print(&[&it.callee, &parenthesised(&it.paren, &it.args)]),
            Self::Unary(op, operand) => print(&[op, operand]),
            Self::Binary(it) => print(&[&it.left, &it.op, &it.right]),
            Self::Assign(it) => print(&[&it.place, &it.operator, &it.value]),
            Self::Cast(it) => print(&[&it.value, &it.keyword, &it.ty]),
            Self::Reference(it) => print(&[&it.and, &it.mutability, &it.value]),
            Self::Group(it) => print(&[&within(it.delimiter, it.span, &it.inner)]),
            Self::Tuple(paren, items) => print(&[&parenthesised(paren, items)]),
            Self::Block(block) => print(&[block]),
            Self::If(it) => print(&[&it.keyword, &it.condition, &it.then, &pair(&it.otherwise)]),
            Self::Test(it) => print(&[&it.keyword, &it.pattern, &it.eq, &it.value]),
            Self::Match(it) => {
                let arms: TokenStream = it.arms.iter().map(Arm::to_token_stream).collect();
                let arms = within(Delimiter::Brace, it.brace.span.join(), &arms);
                print(&[&it.keyword, &it.value, &arms]);
            }
            Self::Matches(it) => print(&[it]),
            Self::Closure(it) => print(&[&it.head, &it.body]),
            Self::Continue(it) => print(&[it]),
            Self::Macro(it) => print(&[&it.syntax]),
            Self::Send(it) => {
                match &it.target {
                    Target::Effect { entity, effect } => print(&[entity, &quote!(.), effect]),
                    Target::Accumulator(name) => print(&[&name.ident]),
                    Target::Invalid(place) => print(&[place]),
                }
                print(&[&it.whole_arrow, &it.value]);
            }
            Self::Do(it) => print(&[&it.call]),
            Self::Loop(it) => print(&[it]),
            Self::Attributed(attributes, inner) => print(&[&quote!(#(#attributes)*), inner]),
            // A mismatch in a `let` is the same error as in the original, which the compiler shows once.
            Self::Coerced(ty, value) if is_primitive(ty) => {
                print(&[&quote!(({ let __sgl_typed: #ty = #value; __sgl_typed }))])
            }
            Self::Coerced(ty, value) => print(&[&quote!(::core::convert::identity::<#ty>(#value))]),
            Self::Other(it) => print(&[it]),
            Self::Broken(it) if it.parts.is_empty() => print(&[&it.hole]),
            Self::Broken(it) => {
                let (parts, hole) = (&it.parts, &it.hole);
                print(&[&quote!({ #(let _ = &(#parts);)* #hole })]);
            }
            Self::Verbatim(code) => print(&[code]),
        }
    }
}

const PRIMITIVES: &str = "bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize";

/// Such a type holds no borrow of a temporary, which a block would drop too soon.
fn is_primitive(ty: &syn::Type) -> bool {
    matches!(ty, syn::Type::Path(it) if it.path.get_ident().is_some_and(|name| PRIMITIVES.split(' ').any(|it| name == it)))
}
