//! Markers that refuse a use of one field, in a sentence that names it.
//!
//! Expanded code calls `allow` on a field's marker. Where the use is fine, the marker is the
//! runtime's. Where it is not, `allow` needs a trait that nothing has, and whose message is the lesson.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;

use super::types::Namer;
use super::{Entity, Member};

pub(super) struct Refusal {
    pub marker: Ident,
    missing_trait: Ident,
    gate: Option<TokenStream>,
    span: proc_macro2::Span,
    /// The headline, the label and the note.
    words: [String; 3],
}

pub(super) struct Refusals {
    /// By state field.
    pub sends: Vec<Refusal>,
    /// By effect.
    pub reads: Vec<Refusal>,
    pub writes: Vec<Refusal>,
}

impl Refusals {
    pub fn new(entity: &Entity, namer: &mut Namer) -> Self {
        let unit = entity.name.unraw();
        let mut refuse = |member: &Member,
                          [marker, missing]: [&str; 2],
                          words: &dyn Fn(Ident) -> [String; 3]| {
            let field = capitalised(&member.name.unraw().to_string());
            Refusal {
                marker: namer.name(&format!("{field}{marker}")),
                missing_trait: namer.name(&format!("{field}{missing}")),
                gate: member.gate(),
                span: member.generated_name().span(),
                words: words(member.name.unraw()),
            }
        };
        let effects = || entity.effects.iter().map(|effect| &effect.member);
        let sends = entity.state.iter().map(|member| {
            refuse(member, ["IsState", "CanBeSentTo"], &|field| [
                format!("`{field}` is state, and only an effect can be sent to"),
                "state is read-only in scripts, so that they all see the same world".to_owned(),
                format!("give `{unit}` a field with `#[effect(..)]`, send to that, and use it to change `{field}` in an update"),
            ])
        }).collect();
        let reads = effects().map(|member| {
            refuse(member, ["IsAnEffect", "CanBeRead"], &|field| [
                format!("`{field}` is an effect, which is write-only during scripts and is read in an update"),
                "it has no value until every script has run".to_owned(),
                format!("read `self.{field}` in an update for `{unit}`; to use it in a script, keep it in a state field there, for the next tick"),
            ])
        }).collect();
        let writes = effects().map(|member| {
            refuse(member, ["IsReadOnly", "CanBeAssigned"], &|field| [
                format!("`{field}` is an effect, which is read-only in an update"),
                "every update sees the same combined value".to_owned(),
                format!("effects are cleared after each tick by themselves; for a changed value, write `let {field} = ..`"),
            ])
        }).collect();
        Self {
            sends,
            reads,
            writes,
        }
    }

    pub fn declare(&self) -> TokenStream {
        let all = self.sends.iter().chain(&self.reads).chain(&self.writes);
        let has_prelude = !may_lack_prelude();
        all.map(|refusal| refusal.declare(has_prelude)).collect()
    }
}

/// `#[diagnostic]` does not exist under `no_implicit_prelude`, which a macro can only find out by
/// looking at its own file and those that may hold the modules around it.
fn may_lack_prelude() -> bool {
    let file = proc_macro::is_available().then(|| proc_macro::Span::call_site().local_file());
    let Some(file) = file.flatten() else {
        return false;
    };
    let folders = file.ancestors().skip(1).take(8);
    let parents = folders.flat_map(|folder| {
        let inside = ["mod.rs", "lib.rs", "main.rs"].map(|name| folder.join(name));
        inside.into_iter().chain([folder.with_extension("rs")])
    });
    let mut sources = parents
        .chain([file.clone()])
        .filter_map(|path| std::fs::read_to_string(path).ok());
    sources.any(|source| source.contains("no_implicit_prelude"))
}

impl Refusal {
    fn declare(&self, has_prelude: bool) -> TokenStream {
        let Self {
            marker,
            missing_trait,
            gate,
            span,
            words: [message, label, note],
        } = self;
        // The compiler points at the bound, and so at the field's declaration.
        let mut bound = missing_trait.clone();
        bound.set_span(*span);
        let signature = quote_spanned!(*span=> allow<T: #bound>);
        let lesson = has_prelude.then(|| quote!(#[diagnostic::on_unimplemented(message = #message, label = #label, note = #note)]));
        let unlisted = has_prelude.then(|| quote!(#[diagnostic::do_not_recommend]));
        quote! {
            #gate pub struct #marker;
            #gate
            #lesson
            pub trait #missing_trait { type Never; }
            #gate
            #unlisted
            impl #missing_trait for ::core::convert::Infallible { type Never = Self; }
            #gate
            impl #marker {
                #[doc(hidden)]
                pub fn #signature(&self, _: T) -> T::Never { ::core::unreachable!() }
            }
        }
    }
}

fn capitalised(name: &str) -> String {
    let word = |word: &str| {
        let mut letters = word.chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        first.chain(letters).collect::<String>()
    };
    name.split('_').map(word).collect()
}
