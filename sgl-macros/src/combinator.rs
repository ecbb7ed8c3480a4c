//! Combinators as written, on an effect or an accumulator.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Type, token};

use crate::errors::suggestion;
use crate::names::{Runtime, generated_at};
use crate::tokens::has_inferred_part;

/// Combinators that the macros treat alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Its state is plain numbers.
    Total,
    /// It keeps one of the values, by who sent it.
    Pick,
    PickByValue(Keeps),
    PickByKey(Keeps),
    Ranking(Keeps),
    Gather,
    Reduce,
}

/// Which keys win. For `min` and `max`, a value is its own key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeps {
    Least,
    Greatest,
}

/// What a combinator's result is wrapped in.
#[derive(Clone, Copy)]
enum Wrapper {
    Plain,
    Option,
    Vec,
    Set,
}

/// All that the macros know of one combinator.
struct Definition {
    name: &'static str,
    /// Its type in the runtime.
    runtime_name: &'static str,
    family: Family,
    /// The runtime's check of an inferred key, or of an inferred value if it takes no key.
    vetting: Option<&'static str>,
    wrapper: Wrapper,
}

macro_rules! definitions {
    ($($name:literal, $runtime_name:literal, $family:expr, $vetting:expr, $wrapper:ident;)*) => {
        const KNOWN: &[Definition] = &[$(Definition {
            name: $name,
            runtime_name: $runtime_name,
            family: $family,
            vetting: $vetting,
            wrapper: Wrapper::$wrapper,
        }),*];
    };
}

definitions! {
    "sum", "Sum", Family::Total, Some("summable"), Plain;
    "saturating_sum", "SaturatingSum", Family::Total, Some("saturable"), Plain;
    "product", "Product", Family::Total, Some("multipliable"), Plain;
    "avg", "Avg", Family::Total, Some("averageable"), Option;
    "any", "Any", Family::Total, None, Plain;
    "all", "All", Family::Total, None, Plain;
    "min", "Min", Family::PickByValue(Keeps::Least), Some("comparable"), Option;
    "max", "Max", Family::PickByValue(Keeps::Greatest), Some("comparable"), Option;
    "priority", "Priority", Family::Pick, None, Option;
    "first", "First", Family::Pick, None, Option;
    "argmin", "ArgMin", Family::PickByKey(Keeps::Least), Some("comparable"), Option;
    "argmax", "ArgMax", Family::PickByKey(Keeps::Greatest), Some("comparable"), Option;
    "smallest", "Smallest", Family::Ranking(Keeps::Least), Some("comparable"), Vec;
    "largest", "Largest", Family::Ranking(Keeps::Greatest), Some("comparable"), Vec;
    "union", "Union", Family::Gather, None, Set;
    "collect", "Collect", Family::Gather, None, Vec;
    "reduce", "Reduce", Family::Reduce, None, Option;
}

#[derive(Clone)]
pub struct Combinator {
    pub name: Ident,
    pub family: Family,
    definition: &'static Definition,
    /// The `k` of a ranking, or the `f` of `reduce`.
    argument: Option<Expr>,
    pub key: Option<Type>,
}

impl Parse for Combinator {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let name: Ident = input.parse().map_err(|error| {
            syn::Error::new(
                error.span(),
                "expected a combinator, such as `sum`, `avg` or `argmin`",
            )
        })?;
        let Some(definition) = KNOWN.iter().find(|known| name == known.name) else {
            let hint = match name.to_string().as_str() {
                "count" => "use `sum`, and send `1` for each".to_owned(),
                "mean" | "average" => "did you mean `avg`?".to_owned(),
                "add" | "total" => "did you mean `sum`?".to_owned(),
                "minimum" => "did you mean `min`?".to_owned(),
                "maximum" => "did you mean `max`?".to_owned(),
                written => suggestion(
                    written,
                    &Vec::from_iter(KNOWN.iter().map(|known| known.name)),
                ),
            };
            return Err(syn::Error::new(
                name.span(),
                format!("there is no combinator `{name}`; {hint}"),
            ));
        };
        let (family, mut argument) = (definition.family, None);
        if input.peek(token::Paren) {
            let inside;
            syn::parenthesized!(inside in input);
            argument = Some(inside.parse()?);
        }
        let problem = match (family, &argument) {
            (Family::Ranking(_), None) => Some(format!(
                "`{name}` needs to know how many values to keep; write `{name}(3)`"
            )),
            (Family::Reduce, None) => Some(
                "`reduce` needs a function that makes one value of two; write `reduce(f)`"
                    .to_owned(),
            ),
            (Family::Ranking(_) | Family::Reduce, _) | (_, None) => None,
            (_, Some(_)) => Some(format!(
                "`{name}` takes no argument; remove the parentheses"
            )),
        };
        if let Some(problem) = problem {
            return Err(syn::Error::new(name.span(), problem));
        }
        let mut combinator = Self {
            name,
            family,
            definition,
            argument,
            key: None,
        };
        if let Some((by, _)) = input.cursor().ident().filter(|(word, _)| word == "by") {
            if !combinator.takes_key() {
                let message = format!(
                    "`{}` takes no key; remove `by`, or use `argmin` or `argmax` to pick a value by one",
                    combinator.name
                );
                return Err(syn::Error::new(by.span(), message));
            }
            input.parse::<Ident>()?;
            combinator.key = Some(input.parse()?);
        }
        Ok(combinator)
    }
}

impl Combinator {
    pub fn takes_key(&self) -> bool {
        matches!(self.family, Family::PickByKey(_) | Family::Ranking(_))
    }

    /// For `any` and `all`, the only value whose sending changes anything.
    pub fn decisive_value(&self) -> Option<bool> {
        [("any", true), ("all", false)]
            .into_iter()
            .find_map(|(name, value)| (self.name == name).then_some(value))
    }

    /// The `k` of a ranking.
    pub fn count(&self) -> Option<&Expr> {
        (self.argument.as_ref()).filter(|_| matches!(self.family, Family::Ranking(_)))
    }

    /// The same with a constant `k`, which leaves the type of an accumulator as it is.
    fn without_count(&self) -> Self {
        let mut this = self.clone();
        if self.count().is_some() {
            this.argument = Some(syn::parse_quote!(0));
        }
        this
    }

    pub fn fits_lanes(&self) -> bool {
        matches!(
            self.family,
            Family::Total | Family::Pick | Family::PickByValue(_) | Family::PickByKey(_)
        )
    }

    /// Whether it compares what is sent: the key if it takes one, and otherwise the value.
    pub fn compares(&self) -> bool {
        self.keeps().is_some()
    }

    /// Which end wins, if it [compares](Self::compares).
    pub fn keeps(&self) -> Option<Keeps> {
        match self.family {
            Family::PickByValue(end) | Family::PickByKey(end) | Family::Ranking(end) => Some(end),
            Family::Total | Family::Pick | Family::Gather | Family::Reduce => None,
        }
    }

    /// Catches the commonest misfit by its spelling, to show the fix. Types catch the rest.
    pub fn check_declared(&self, name: &Ident, declared: &Type) -> syn::Result<()> {
        const BARE: &str = "bool f32 f64 i8 i16 i32 i64 isize u8 u16 u32 u64 usize Vec2 Vec3 Id";
        let Type::Path(path) = declared else {
            return Ok(());
        };
        let outer = path.path.segments.last().map(|last| &last.ident);
        if !outer.is_some_and(|outer| BARE.split(' ').any(|bare| outer == bare)) {
            return Ok(());
        }
        let (wrapper, reason) = match self.definition.wrapper {
            Wrapper::Plain => return Ok(()),
            Wrapper::Set => ("BTreeSet", "keeps each distinct value"),
            Wrapper::Vec => ("Vec", "keeps several values"),
            Wrapper::Option => ("Option", "has no result when nothing is sent"),
        };
        let (combinator, inner) = (
            &self.name,
            declared.to_token_stream().to_string().replace(' ', ""),
        );
        let message = format!(
            "`{name}` cannot be a plain `{inner}`, as `{combinator}` {reason}; declare it as `{wrapper}<{inner}>`"
        );
        Err(syn::Error::new_spanned(declared, message))
    }

    /// The runtime's check for a key or a value whose type is left to be inferred.
    pub fn vetting(&self, declared: Option<&Type>) -> Option<&'static str> {
        let is_inferred = if self.takes_key() {
            self.key.is_none()
        } else {
            declared.is_none()
        };
        self.definition.vetting.filter(|_| is_inferred)
    }

    fn span(&self) -> Span {
        generated_at(self.name.span())
    }

    /// Its type in the runtime, for a result of type `declared`.
    pub fn runtime_type(&self, declared: Option<&Type>, runtime: &Runtime) -> TokenStream {
        let (name, runtime) = (
            Ident::new(self.definition.runtime_name, self.span()),
            runtime.at(self.span()),
        );
        if let Some(declared) = declared.filter(|it| self.name == "sum" && !has_inferred_part(it)) {
            return sum_of(declared, &runtime, self.span());
        }
        let key = self
            .key
            .as_ref()
            .map_or_else(|| quote!(_), ToTokens::to_token_stream);
        let count = &self.argument;
        let generics = match self.family {
            Family::PickByKey(_) => quote!(::<#key>),
            Family::Ranking(_) => quote_spanned!(self.span()=> ::<#key, { #count }>),
            Family::Reduce => declared.map_or_else(
                || quote!(::<::core::option::Option<_>>),
                |declared| quote!(::<#declared>),
            ),
            Family::Total | Family::Pick | Family::PickByValue(_) | Family::Gather => quote!(),
        };
        quote_spanned!(self.span()=> #runtime::#name #generics)
    }

    /// An accumulator's declared type. One that does not fit would be reported at each use.
    pub fn checked_result(&self, declared: &Type, runtime: &Runtime) -> TokenStream {
        if self.family == Family::Reduce || has_inferred_part(declared) {
            return declared.to_token_stream();
        }
        let any_key = Self {
            key: Some(syn::parse_quote!(())),
            ..self.without_count()
        };
        let (combinator, located) = (
            any_key.runtime_type(Some(declared), runtime),
            runtime.at(self.span()),
        );
        runtime.checked(
            declared,
            quote_spanned!(self.span()=> #located::fits::<#declared, #combinator>()),
        )
    }

    /// A value of [`Self::runtime_type`].
    pub fn runtime_value(&self, declared: Option<&Type>, runtime: &Runtime) -> TokenStream {
        let (ty, function) = (self.runtime_type(declared, runtime), &self.argument);
        match self.family {
            Family::PickByKey(_) | Family::Ranking(_) => {
                quote_spanned!(self.span()=> #ty { 0: ::core::marker::PhantomData })
            }
            Family::Reduce => quote_spanned!(self.span()=> #ty(#function)),
            Family::Total => {
                quote_spanned!(self.span()=> <#ty as ::core::default::Default>::default())
            }
            Family::Pick | Family::PickByValue(_) | Family::Gather => ty,
        }
    }

    /// The same for an accumulator. A `reduce` function that needs no coercion keeps its own type.
    /// A ranking takes `count` as its arguments.
    pub fn accumulator_value(
        &self,
        declared: Option<&Type>,
        count: Option<TokenStream>,
        runtime: &Runtime,
    ) -> TokenStream {
        if let Some(count) = count {
            let ty = self.without_count().runtime_type(declared, runtime);
            return quote_spanned!(self.span()=> #ty::keeping(#count));
        }
        match &self.argument {
            Some(function @ (Expr::Closure(_) | Expr::Path(_)))
                if self.family == Family::Reduce =>
            {
                let ty = self.runtime_type(declared, runtime);
                quote_spanned!(self.span()=> #ty::by(#function))
            }
            _ => self.runtime_value(declared, runtime),
        }
    }
}

/// The runtime's `sum` for numbers and vectors, or the one that uses a type's own `+`.
fn sum_of(declared: &Type, runtime: &TokenStream, span: Span) -> TokenStream {
    // An editor cannot work the condition out, and both give the same types.
    if crate::editor::is_asking() {
        return quote_spanned!(span=> #runtime::OwnSum);
    }
    quote_spanned! {span=>
        <#runtime::Verdict<{
            use #runtime::Otherwise as _;
            #runtime::Has::<#declared>::ADD && !#runtime::Has::<#declared>::KNOWN_SUM
        }> as #runtime::ChoosesSum>::Sum
    }
}
