//! Reads expressions through runtime operands, whose types then confirm a shape or refuse it.

use proc_macro2::Ident;
use quote::{ToTokens, format_ident, quote};

use super::{Indexing, Operand, Slot};
use crate::analyse::field_sets::{FieldSet, read_by};
use crate::analyse::{Flow, Located};
use crate::expand::replay::Replay;
use crate::names::local;
use crate::tree::Expr;

impl<'a> Indexing<'a> {
    pub(super) fn token(&mut self) -> Operand {
        let number = self.tokens.len();
        let [token, value] =
            ["operand", "value"].map(|name| local(&format!("__sgl_{name}{number}")));
        self.tokens.push(token.clone());
        Operand { token, value }
    }

    pub(super) fn measured_token(&mut self) -> Operand {
        let operand = self.token();
        let token = &operand.token;
        self.confirmations
            .extend(quote!(#token.confirm((&&#token).__sgl_measurable());));
        operand
    }

    pub(super) fn measure(
        &mut self,
        located: Located<'a>,
        side: fn(&mut Self) -> &mut Replay<'a>,
    ) -> Operand {
        let operand = self.measured_token();
        let Operand { token, value } = operand.clone();
        side(self).add(
            located,
            move |expr| quote!(let #value = #token.measure(&(#expr));),
        );
        operand
    }

    pub(super) fn of_asker(&mut self, located: Located<'a>) -> Operand {
        self.measure(located, |this| &mut this.probe)
    }

    /// A distance in a `let` may serve several shapes. Like the body, the probe works it out once,
    /// since that may move a value.
    pub(super) fn center(&mut self, located: Located<'a>) -> Operand {
        let fingerprint = self.analysis.flow.fingerprint(located);
        if let Some((_, known)) = self.centers.iter().find(|(known, _)| *known == fingerprint) {
            return known.clone();
        }
        let operand = self.of_asker(located);
        self.centers.push((fingerprint, operand.clone()));
        operand
    }

    pub(super) fn tie(&mut self, method: &str, a: &Ident, b: &Ident) {
        let (runtime, method) = (self.runtime, format_ident!("__sgl_{method}"));
        self.ties
            .extend(quote!((&&#runtime::Pair(#a, #b)).#method();));
    }

    /// The fields in the slots and keys, if those are all there is to an element.
    pub fn fields(&self) -> Option<String> {
        let is_plain = self.analysis.filters.is_empty() && !self.has_reach;
        let keys = self.keys.iter().map(|key| {
            let path = field_path(&self.analysis.flow, key.pair.element.expr)?;
            Some(format!("{}{path}", key.field))
        });
        let slots = self.slots.iter().map(|slot| slot.field.clone());
        let fields: Option<Vec<_>> = slots.chain(keys).collect();
        Some(fields.filter(|_| is_plain)?.join(" "))
    }

    /// The fields that the element's side reads, if it reads nothing else.
    pub fn inputs(&self) -> FieldSet {
        read_by(&self.analysis.flow, self.element.expressions().collect())
    }

    /// The slot's number and token.
    pub(super) fn slot(
        &mut self,
        coordinate: Located<'a>,
        torus: Option<Located<'a>>,
    ) -> (usize, Ident) {
        let flow = &self.analysis.flow;
        let fingerprint = (
            flow.fingerprint(coordinate),
            torus.map(|torus| flow.fingerprint(torus)),
        );
        let slot = self
            .slots
            .iter()
            .position(|slot| slot.fingerprint == fingerprint)
            .unwrap_or_else(|| {
                let operand = self.measure(coordinate, |this| &mut this.element);
                self.slots.push(Slot {
                    operand,
                    fingerprint,
                    field: field_path(flow, coordinate.expr),
                });
                self.slots.len() - 1
            });
        (slot, self.slots[slot].operand.token.clone())
    }
}

fn field_path(flow: &Flow<'_>, expr: &Expr) -> Option<String> {
    match expr.peel() {
        Expr::Field(field) => Some(format!(
            "{}.{}",
            field_path(flow, &field.base)?,
            field.member.to_token_stream()
        )),
        _ => flow.is_element(expr).then(String::new),
    }
}
