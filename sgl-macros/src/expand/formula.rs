//! Emits a formula: its terms, and the code that reads its inputs.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::proofs;
use super::replay::{Print, Replay, may_assign};
use super::site::field_set;
use crate::analyse::field_sets::{FieldSet, read_by};
use crate::analyse::formula::{Formula, Input, InputKind, Operation, Root, SearchKey, Term};
use crate::analyse::{Depends, Flow, Located, Position, StepKind};
use crate::combinator::Keeps;
use crate::names::{self, Runtime, local};
use crate::tree::{Expr, Variable};

/// The length of the runtime's `swizzle_specimens`.
const GLAM_VERSIONS: usize = 4;

pub(super) struct Inputs<'a> {
    flow: &'a Flow<'a>,
    formula: &'a Formula<'a>,
    runtime: &'a Runtime,
    /// The operand that has the type of a search's key.
    pub key_operand: Option<Ident>,
}

/// The witness that carries an input's type from where it is used to where it is read.
fn tag(number: usize) -> Ident {
    local(&format!("__sgl_tag{number}"))
}

/// Parentheses that the user's code needs are redundant around an argument, which must not warn.
fn as_argument(expr: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(expr);
    if let [TokenTree::Group(group)] = &mut tokens[..] {
        group.set_span(names::generated_at(group.span()));
    }
    TokenStream::from_iter(tokens)
}

fn variant(of: impl std::fmt::Debug) -> Ident {
    Ident::new(&format!("{of:?}"), Span::call_site())
}

impl<'a> Inputs<'a> {
    pub fn new(flow: &'a Flow<'a>, formula: &'a Formula<'a>, runtime: &'a Runtime) -> Self {
        Self {
            flow,
            formula,
            runtime,
            key_operand: None,
        }
    }

    fn all(&self) -> impl Iterator<Item = (usize, &'a Input<'a>)> + use<'a> {
        self.formula.inputs.iter().enumerate()
    }

    /// Constants count as the asker's.
    fn on(&self, side: Depends) -> impl Iterator<Item = (usize, &'a Input<'a>)> + use<'a> {
        self.all()
            .filter(move |(_, it)| it.depends.on_element() == side.on_element())
    }

    pub fn tags(&self) -> impl Iterator<Item = Ident> + use<'a> {
        self.all()
            .filter(|(_, it)| it.root.is_some())
            .map(|(number, _)| tag(number))
    }

    fn replays(&self, side: Depends) -> impl Iterator<Item = Replay<'a>> {
        self.on(side)
            .map(|(number, _)| self.replay(number, |_| TokenStream::new()))
    }

    pub fn witnessed(&self) -> Vec<&'a Variable> {
        let inputs = self
            .replays(Depends::Element)
            .chain(self.replays(Depends::Asker));
        let roots = self
            .roots()
            .into_iter()
            .map(|root| self.root_replay(root).0);
        inputs
            .chain(roots)
            .flat_map(|it| it.witnessed().collect::<Vec<_>>())
            .collect()
    }

    /// Everything that is computed for one side.
    pub fn expressions(&self, side: Depends) -> Vec<Located<'a>> {
        self.replays(side)
            .flat_map(|it| it.expressions().collect::<Vec<_>>())
            .collect()
    }

    /// A replay that gives `using` a reference to the value of an input.
    fn replay(&self, number: usize, using: impl Fn(&Ident) -> TokenStream + 'a) -> Replay<'a> {
        let (input, runtime) = (&self.formula.inputs[number], self.runtime);
        let mut replay = Replay::new(self.flow, runtime).testing(&input.guards);
        if let InputKind::Value(located) | InputKind::Function(located) = input.kind {
            replay.add(located, move |expr| {
                let value = local("__sgl_input");
                let agree = input
                    .root
                    .map(|_| proofs::agree(&tag(number), quote!(#value), runtime));
                let using = using(&value);
                quote!(match &(#expr) { #value => { #agree #using } })
            });
        }
        replay
    }

    /// An expression for what is read of an input, or `None` where its guards fail.
    pub fn read(&self, number: usize, printer: &mut dyn Print) -> TokenStream {
        let (runtime, read, some) = (
            self.runtime,
            local("__sgl_read"),
            quote!(::core::option::Option::Some),
        );
        let of =
            move |value: &dyn ToTokens| quote!(#some((&&&#runtime::Leaf(#value)).__sgl_read()));
        match self.formula.inputs[number].kind {
            InputKind::Passes(step) => {
                let test = self.replay(number, |_| TokenStream::new()).emit(
                    Some(step),
                    quote!(#read = true;),
                    printer,
                );
                let result = of(&quote!(&#read));
                let test = may_assign(test);
                quote!({ let mut #read = false; #test #result })
            }
            InputKind::SwizzleProof(name) => {
                let name = Ident::new(&name.to_string(), Span::mixed_site());
                let results = (0..GLAM_VERSIONS).map(syn::Index::from).map(|version| {
                    quote!((&&&#runtime::Leaf(&#runtime::swizzle_specimens().#version.#name())).__sgl_read())
                });
                let result = of(&quote!(&#runtime::SwizzleProof::new(#(#results),*)));
                quote!({ use #runtime::NoSwizzles as _; #result })
            }
            InputKind::Value(located) | InputKind::Function(located) => {
                let place = read.clone();
                let replay = self.replay(number, move |value| {
                    let value = of(value);
                    quote!(#place = #value;)
                });
                let code = may_assign(replay.emit(located.at, TokenStream::new(), printer));
                quote!({ let mut #read = ::core::option::Option::None; #code #read })
            }
        }
    }

    /// Statements that put the inputs of one side.
    pub fn puts(&self, side: Depends, printer: &mut dyn Print) -> TokenStream {
        let (runtime, inputs) = (self.runtime, local(names::INPUTS));
        let mut code = quote!(let _ = &#inputs;);
        for (number, input) in self.on(side) {
            let (slot, target) = (input.slot, inputs.clone());
            let (replay, at) = match input.kind {
                InputKind::Function(located) => (
                    self.replay(number, move |it| quote!(#target.function(#slot, #it);)),
                    located.at,
                ),
                InputKind::Value(located) if input.guards.is_empty() => {
                    let put = move |it: &Ident| {
                        let key = (input.is_key).then(
                            || quote!((&&&&#runtime::Leaf(#it)).__sgl_put_key(#target, #slot);),
                        );
                        quote!((&&&#runtime::Leaf(#it)).__sgl_put(#target, #slot); #key)
                    };
                    (self.replay(number, put), located.at)
                }
                InputKind::Value(_) | InputKind::Passes(_) | InputKind::SwizzleProof(_) => {
                    let read = self.read(number, printer);
                    code.extend(quote!(#inputs.put(#slot, #read);));
                    continue;
                }
            };
            let put = replay.emit(at, TokenStream::new(), printer);
            code.extend(quote!({ #put }));
        }
        code
    }

    fn roots(&self) -> Vec<Root<'a>> {
        let mut roots: Vec<Root<'a>> = Vec::new();
        for root in self.all().filter_map(|(_, it)| it.root) {
            let is_same = |known: &Root<'_>| match (*known, root) {
                (Root::Step(a), Root::Step(b)) => a == b,
                (Root::Value(a), Root::Value(b)) => std::ptr::eq(a.expr, b.expr),
                _ => false,
            };
            roots.extend((!roots.iter().any(is_same)).then_some(root));
        }
        roots
    }

    fn root_replay(&self, root: Root<'a>) -> (Replay<'a>, Position) {
        let mut replay = Replay::new(self.flow, self.runtime);
        let value = match root {
            Root::Value(value) => value,
            Root::Step(step) => match self.flow.steps[step].kind {
                StepKind::Test { condition, .. } => condition,
                _ => {
                    replay.take(step);
                    return (replay, Some(step));
                }
            },
        };
        // The accumulator may be all that gives a key its type, as in `1 << u.level`.
        match (root, self.key_operand.clone()) {
            (Root::Value(_), Some(key)) => replay.add(value, move |value| {
                let value = as_argument(value);
                quote!(#key.expects(#value);)
            }),
            _ => replay.add(value, |expr| quote!(let _ = &(#expr);)),
        }
        (replay, value.at)
    }

    /// Declares the tags. An input such as `u.range.into()` has no type by itself, so they learn
    /// theirs from a copy of the code around it, which never runs. `enter` declares what that reads.
    pub fn types(
        &self,
        enter: TokenStream,
        printer: &mut dyn FnMut(Expr) -> TokenStream,
    ) -> TokenStream {
        let (runtime, tags) = (self.runtime, Vec::from_iter(self.tags()));
        if tags.is_empty() {
            return TokenStream::new();
        }
        let mut tagger = Tagger {
            formula: self.formula,
            printer,
        };
        let copies = self.roots().into_iter().map(|root| {
            let (replay, at) = self.root_replay(root);
            replay.emit(at, TokenStream::new(), &mut tagger)
        });
        let copies = proofs::only_for_types(quote!(#enter #({ #copies })*), runtime);
        quote!(#(let #tags = #runtime::Witness::NEW;)* #copies)
    }

    /// The fields that the element's inputs read, if they read nothing else.
    fn element_fields(&self) -> FieldSet {
        let mut all = self.expressions(Depends::Element);
        for (_, input) in self.on(Depends::Element) {
            if let InputKind::Passes(step) = input.kind {
                all.push(self.flow.steps[step].value()?);
            }
        }
        read_by(self.flow, all)
    }

    /// A `&'static Formula`, for a loop whose filters and keys read `fields` of the element.
    pub fn for_loop(&self, fields: FieldSet) -> TokenStream {
        let both = fields.zip(self.element_fields()).map(|(a, b)| &a | &b);
        let fields = field_set(&both, self.runtime);
        let (runtime, Formula { result, key, .. }) = (self.runtime, self.formula);
        let terms = self.terms(|_, input| {
            let slot = input.slot;
            if input.depends.on_element() {
                quote!(Element(#slot))
            } else {
                quote!(Asker(#slot))
            }
        });
        let key = match key {
            None => quote!(None),
            Some(SearchKey { term, keeps }) => match keeps {
                Keeps::Least => quote!(Some(#runtime::BestKey::Least(#term))),
                Keeps::Greatest => quote!(Some(#runtime::BestKey::Greatest(#term))),
            },
        };
        quote!(const { &#runtime::Formula { terms: #terms, condition: #result, key: ::core::option::Option::#key, element_fields: #fields } })
    }

    /// A slice of `Term`s, where `input` makes the variant for an input.
    pub fn terms(&self, input: impl Fn(usize, &Input<'_>) -> TokenStream) -> TokenStream {
        let runtime = self.runtime;
        let terms = self.formula.terms.iter().map(|term| match term {
            Term::Unknown => quote!(Unknown),
            Term::Bool(value) => quote!(Bool(#value)),
            Term::Number(value) => {
                // As bits, which no lint takes for a badly rounded constant.
                let bits = value.to_bits();
                quote!(Number(::core::primitive::f64::from_bits(#bits)))
            }
            Term::Input(number) => input(*number, &self.formula.inputs[*number]),
            Term::Parameter(at) => quote!(Parameter(#at)),
            Term::Apply(operation, operands) => {
                let operands = quote!(#(#operands),*);
                match operation {
                    Operation::Negate => quote!(Negate(#operands)),
                    Operation::Deref => quote!(Deref(#operands)),
                    Operation::Not => quote!(Not(#operands)),
                    Operation::Binary(operator) => {
                        let operator = variant(operator);
                        quote!(Binary(#runtime::Operator::#operator, #operands))
                    }
                    Operation::Cast(ty) => {
                        quote!(Cast(#operands, <#ty as #runtime::Numeric>::TYPE))
                    }
                    Operation::Member(name) => quote!(Member(#operands, #name)),
                    Operation::Method(name, guarded) => {
                        let guarded = &guarded.0;
                        quote!(Method(#name, &[#operands], #runtime::Guarded(&[#(#guarded),*])))
                    }
                    Operation::Call => quote!(Call(&[#operands])),
                    Operation::Select => quote!(Select(#operands)),
                    Operation::Tuple => quote!(Tuple(&[#operands])),
                    Operation::Optional => quote!(Optional(#operands)),
                    Operation::IsSome => quote!(IsSome(#operands)),
                    Operation::Payload => quote!(Payload(#operands)),
                }
            }
        });
        quote!(&[#(#runtime::Term::#terms),*])
    }
}

/// Prints an expression with a tag around each input that needs one.
struct Tagger<'a, 'p> {
    formula: &'a Formula<'a>,
    printer: &'p mut dyn FnMut(Expr) -> TokenStream,
}

impl Print for Tagger<'_, '_> {
    fn print(&mut self, expr: &Expr) -> TokenStream {
        let mut copy = expr.clone();
        self.tag(expr, &mut copy);
        (self.printer)(copy)
    }
}

impl Tagger<'_, '_> {
    /// Returns whether `copy` has changed.
    fn tag(&mut self, original: &Expr, copy: &mut Expr) -> bool {
        let mut has_changed = false;
        if let Expr::Call(call) = original
            && let Some(body) = &call.inlined
        {
            let mut inlined = body.clone();
            if self.tag(body, &mut inlined) {
                (*copy, has_changed) = (inlined, true);
            }
        }
        if !has_changed {
            for (part, copy) in original.children().into_iter().zip(copy.children_mut()) {
                has_changed |= self.tag(part, copy);
            }
        }
        let is_it = |input: &Input<'_>| match input.kind {
            InputKind::Value(it) | InputKind::Function(it) => {
                input.root.is_some() && std::ptr::eq(it.expr, original)
            }
            InputKind::Passes(_) | InputKind::SwizzleProof(_) => false,
        };
        for (number, _) in self
            .formula
            .inputs
            .iter()
            .enumerate()
            .filter(|(_, it)| is_it(it))
        {
            let (tag, value) = (tag(number), as_argument((self.printer)(copy.take())));
            (*copy, has_changed) = (Expr::Verbatim(quote!(#tag.tag(#value))), true);
        }
        has_changed
    }
}
