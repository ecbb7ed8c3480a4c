//! Small questions about tokens and syntax.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::visit_mut::VisitMut;

pub fn is_punct(token: Option<&TokenTree>, character: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == character)
}

/// Whether `tokens` start with the two characters of one operator.
pub fn starts_with_operator(tokens: &[TokenTree], [first, second]: [char; 2]) -> bool {
    matches!(tokens.first(), Some(TokenTree::Punct(punct)) if punct.as_char() == first && punct.spacing() == proc_macro2::Spacing::Joint)
        && is_punct(tokens.get(1), second)
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

pub fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// Whether what comes after `before` is a field, a method or a later part of a path.
pub fn continues_a_name(before: &[TokenTree]) -> bool {
    let ends_with =
        |operator| before.len() >= 2 && starts_with_operator(&before[before.len() - 2..], operator);
    (is_punct(before.last(), '.') && !ends_with(['.', '.'])) || ends_with([':', ':'])
}

/// Whether the name before `after` is called.
pub fn starts_a_call(after: &[TokenTree]) -> bool {
    is_group(after.first(), Delimiter::Parenthesis) || starts_with_operator(after, [':', ':'])
}

/// The name of the macro whose arguments come after `before`, if they are a macro's.
pub fn macro_before(before: &[TokenTree]) -> Option<&Ident> {
    match before {
        [.., TokenTree::Ident(name), bang]
            if is_punct(Some(bang), '!') && !expects_operand(name) && name != "by" =>
        {
            Some(name)
        }
        _ => None,
    }
}

pub fn group(
    delimiter: Delimiter,
    tokens: impl IntoIterator<Item = TokenTree>,
    span: Span,
) -> TokenTree {
    let mut group = Group::new(delimiter, tokens.into_iter().collect());
    group.set_span(span);
    group.into()
}

/// Whether `word` is a keyword that an expression follows.
pub fn expects_operand(word: &Ident) -> bool {
    [
        "if", "else", "match", "in", "return", "while", "break", "as", "let", "mut",
    ]
    .iter()
    .any(|keyword| word == keyword)
}

/// The braces that `token` is, also when a `macro_rules!` has wrapped them.
pub fn body_of(token: &TokenTree) -> Option<Group> {
    let TokenTree::Group(group) = token else {
        return None;
    };
    match (
        group.delimiter(),
        &group.stream().into_iter().take(2).collect::<Vec<_>>()[..],
    ) {
        (Delimiter::Brace, _) => Some(group.clone()),
        (Delimiter::None, [only]) => body_of(only),
        _ => None,
    }
}

pub fn is_cfg(attribute: &syn::Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

/// Whether `ty` has a `_` in it.
pub fn has_inferred_part(ty: &syn::Type) -> bool {
    struct Finder(bool);
    impl VisitMut for Finder {
        fn visit_type_infer_mut(&mut self, _: &mut syn::TypeInfer) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_type_mut(&mut ty.clone());
    finder.0
}

/// Every word in `tokens`, at any depth.
pub fn words_in(tokens: TokenStream) -> Vec<Ident> {
    let words = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => words_in(group.stream()),
        _ => Vec::new(),
    });
    words.collect()
}

pub fn has_attributes(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_attributes(group.stream()),
        other => is_punct(Some(&other), '#'),
    })
}
