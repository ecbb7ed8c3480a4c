//! Puts a behaviour's segments together as the body of one script.
//!
//! A run may pass the same code twice: at the end of the lap that it resumes, and in the next. Such
//! a segment gets a copy for each. A run then goes through the copies in one direction, and their
//! loops are planned like those of any script. Only the laps of a `for` can still repeat a segment.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::REPEATS;
use super::flow::{Flow, Head, Kind, Place};
use super::locals::slots;
use super::segment::{Point, Rested, Segment, generated_label};
use super::waits::Length;
use crate::names::{self, Runtime, local};
use crate::tree::{Behaviour, START, Variant};

const SEGMENT: &str = "__sgl_segment";
const POINT: &str = "__sgl_point";

pub struct Machine<'a> {
    pub flow: &'a Flow,
    pub behaviour: &'a Behaviour,
    pub runtime: &'a Runtime,
    /// The copies that something jumps to, each known by its position here.
    copies: Vec<(Point, Rested)>,
    /// The loops whose implied wait can be reached.
    implied: BTreeSet<usize>,
    /// Where the segment at hand goes.
    exits: Destinations,
    /// The same for each point, whichever laps have rested.
    outlines: BTreeMap<Point, Destinations>,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Emitting,
    Outlining,
}

#[derive(Clone, Default)]
struct Destinations {
    points: Vec<Point>,
    copies: Vec<usize>,
    lap_ends: BTreeSet<usize>,
}

fn copy_name(number: usize) -> Ident {
    format_ident!("Segment{number}")
}

impl<'a> Machine<'a> {
    pub fn new(flow: &'a Flow, behaviour: &'a Behaviour, runtime: &'a Runtime) -> Self {
        Self {
            flow,
            behaviour,
            runtime,
            copies: Vec::new(),
            implied: BTreeSet::new(),
            exits: Destinations::default(),
            outlines: BTreeMap::new(),
            purpose: Purpose::Emitting,
        }
    }

    /// The code that goes on at `point`.
    pub fn jump(&mut self, point: Point, mut rested: Rested) -> TokenStream {
        self.exits.points.push(point);
        if self.purpose == Purpose::Outlining {
            return TokenStream::new();
        }
        // Copies need only differ by the laps whose end they can reach.
        let lap_ends = self.lap_ends_from(point);
        let around: Rested = self.flow.loops_around(point.place(self.flow)).collect();
        rested.retain(|number| lap_ends.contains(number) && around.contains(number));
        let copy = (point, rested);
        let number = (self.copies.iter().position(|known| *known == copy)).unwrap_or_else(|| {
            self.copies.push(copy);
            self.copies.len() - 1
        });
        self.exits.copies.push(number);
        let (label, name) = (generated_label(SEGMENT), copy_name(number));
        let slots = slots(self.flow, point.place(self.flow), self.runtime);
        let slots = slots.iter().map(|slot| &slot.local);
        quote!(break #label ::core::option::Option::Some(__SglPoint::#name(#(#slots),*)))
    }

    /// Notes the end of a lap of a `loop` or a `while`, and returns whether the next starts at once.
    pub fn ends_lap(&mut self, number: usize, has_rested: bool) -> bool {
        self.exits.lap_ends.insert(number);
        let goes_on = has_rested || self.purpose == Purpose::Outlining;
        if !goes_on {
            self.implied.insert(number);
        }
        goes_on
    }

    fn lap_ends_from(&mut self, start: Point) -> BTreeSet<usize> {
        let (mut seen, mut pending, mut lap_ends) = (BTreeSet::new(), vec![start], BTreeSet::new());
        while let Some(point) = pending.pop() {
            if seen.insert(point) {
                let outline = self.outline(point);
                pending.extend(&outline.points);
                lap_ends.extend(&outline.lap_ends);
            }
        }
        lap_ends
    }

    fn outline(&mut self, point: Point) -> &Destinations {
        if !self.outlines.contains_key(&point) {
            let mut sketch = Self::new(self.flow, self.behaviour, self.runtime);
            sketch.purpose = Purpose::Outlining;
            Segment::new(&mut sketch, Rested::new()).emit(point);
            self.outlines.insert(point, sketch.exits);
        }
        &self.outlines[&point]
    }

    /// The arm that resumes at `variant`, which keeps what is in scope at `place`.
    fn resume(
        &mut self,
        variant: &Ident,
        place: Place,
        go: impl FnOnce(&mut Segment<'_, '_>) -> TokenStream,
    ) -> (TokenStream, Variant) {
        let slots = slots(self.flow, place, self.runtime);
        let rested = self.flow.loops_around(place).collect();
        let (go, progress) = (
            go(&mut Segment::new(self, rested)),
            &self.behaviour.progress,
        );
        let fields = slots.iter().map(|slot| &slot.field);
        let locals: Vec<_> = slots.iter().map(|slot| &slot.local).collect();
        let arm = quote! {
            #progress::#variant { #(#fields: #locals,)* .. } => {
                #(let #locals = ::core::clone::Clone::clone(#locals);)*
                #go
            }
        };
        let variant = Variant {
            name: variant.clone(),
            fields: slots
                .into_iter()
                .map(|slot| (slot.field, slot.ty))
                .collect(),
        };
        (arm, variant)
    }

    fn resume_wait(&mut self, place: Place) -> Option<(TokenStream, Variant)> {
        let Kind::Wait(wait) = &self.flow.step(place)?.kind else {
            return None;
        };
        Some(
            self.resume(&wait.variant, place, |segment| match wait.length {
                Length::Runs(_) => segment.go_to(place.next()),
                Length::Until(_) => {
                    let (next, go) = (local(names::NEXT), segment.go_to(place));
                    quote!(*#next = ::core::option::Option::None; #go)
                }
            }),
        )
    }

    fn resume_lap(&mut self, number: usize) -> Option<(TokenStream, Variant)> {
        let inner = &self.flow.loops[number];
        let (Head::Forever(variant) | Head::While(_, variant)) = &inner.head else {
            return None;
        };
        Some(self.resume(variant, inner.place, |segment| segment.start_lap(number)))
    }

    /// The script's body, and the variants that it stops at.
    pub fn emit(mut self, asker: &Ident) -> (TokenStream, Vec<Variant>) {
        let start = Segment::new(&mut self, Rested::new()).go_to(Place::start_of(0));
        let waits = self.flow.waits.iter();
        let mut entries: Vec<_> = waits.filter_map(|&place| self.resume_wait(place)).collect();
        let (mut segments, mut successors, mut resumed) = (Vec::new(), Vec::new(), BTreeSet::new());
        loop {
            if let Some((point, rested)) = self.copies.get(segments.len()).cloned() {
                self.exits = Destinations::default();
                segments.push(Segment::new(&mut self, rested).emit(point));
                successors.push(mem::take(&mut self.exits.copies));
            } else if let Some(&number) = self.implied.difference(&resumed).next() {
                resumed.insert(number);
                entries.extend(self.resume_lap(number));
            } else {
                break;
            }
        }
        let (resumptions, variants): (Vec<_>, _) = entries.into_iter().unzip();
        let points = self.copies.iter().enumerate().map(|(number, (point, _))| {
            let slots = slots(self.flow, point.place(self.flow), self.runtime);
            let (name, types) = (copy_name(number), slots.iter().map(|slot| &slot.ty));
            quote!(#name(#(#types),*))
        });

        let (
            Behaviour {
                field, progress, ..
            },
            runtime,
        ) = (self.behaviour, self.runtime);
        let [next, state, point] = [names::NEXT, "__sgl_progress", POINT].map(local);
        let (first, items) = (format_ident!("{START}"), &self.flow.blocks[0].items);
        let entry = Self::moving_on(quote! {
            match #state {
                #progress::#first => { #start }
                #progress::Done => return,
                #(#resumptions)*
            }
        });
        let sequence = self.sequence(&segments, &successors);
        let body = quote!({
            #(#items)*
            enum __SglPoint { #(#points),* }
            let #state: &#progress = ::core::borrow::Borrow::borrow(&#asker.#field);
            if !#runtime::Progress::is_due(#state) { return; }
            // A `return` leaves this in place.
            *#next = ::core::option::Option::Some(#progress::Done);
            let mut #point: ::core::option::Option<__SglPoint>;
            #entry
            #sequence
        });
        (body, variants)
    }

    /// Runs `code`, which either ends the run or names the next point.
    fn moving_on(code: TokenStream) -> TokenStream {
        let (label, point) = (generated_label(SEGMENT), local(POINT));
        // The `if` keeps the compiler from warning where `code` always ends the run.
        quote!(#point = #label: { if false { break #label ::core::option::Option::None; } #code };)
    }

    /// Runs each copy that the run comes to. Only those that can repeat stand in a loop, since the
    /// compiler hoists their arithmetic out of it, where every run pays for it.
    fn sequence(&self, segments: &[TokenStream], successors: &[Vec<usize>]) -> TokenStream {
        let (order, point) = (run_order(successors), local(POINT));
        let is_repeated = |number: &usize| repeats(*number, successors);
        let each = |numbers: &[usize]| -> TokenStream {
            let copy = |number: &usize| self.copy(*number, &segments[*number], is_repeated(number));
            numbers.iter().map(copy).collect()
        };
        let (Some(first), Some(last)) = (
            order.iter().position(is_repeated),
            order.iter().rposition(is_repeated),
        ) else {
            return each(&order);
        };
        let (before, cycle, after) = (
            each(&order[..first]),
            each(&order[first..=last]),
            each(&order[last + 1..]),
        );
        let names = order[first..=last].iter().map(|&number| copy_name(number));
        quote! {
            #before
            while let ::core::option::Option::Some(#(__SglPoint::#names(..))|*) = #point { #cycle }
            #after
        }
    }

    fn copy(&self, number: usize, code: &TokenStream, repeats: bool) -> TokenStream {
        let ((start, rested), name) = (&self.copies[number], copy_name(number));
        let slots = slots(self.flow, start.place(self.flow), self.runtime);
        let locals = slots.iter().map(|slot| &slot.local);
        let (point, draws, laps) = (local(POINT), local(names::DRAWS), rested.len());
        let own_draws = (laps > 0).then(|| quote!(let #draws = #draws.for_position(#laps);));
        let label = repeats.then(|| generated_label(REPEATS)).into_iter();
        let code = Self::moving_on(quote!(#own_draws #(#label:)* #code));
        quote!(if let ::core::option::Option::Some(__SglPoint::#name(#(#locals),*)) = #point { #code })
    }
}

/// An order in which each copy comes before those that it leads to, as far as there is one. A
/// script's loops are planned in the order of its text.
fn run_order(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut seen, mut finished) = (vec![false; successors.len()], Vec::new());
    let mut stack: Vec<(usize, usize)> = Vec::new();
    for root in (0..successors.len()).rev() {
        if !mem::replace(&mut seen[root], true) {
            stack.push((root, 0));
        }
        while let Some((copy, done)) = stack.pop() {
            let Some(&next) = successors[copy].get(done) else {
                finished.push(copy);
                continue;
            };
            stack.push((copy, done + 1));
            if !mem::replace(&mut seen[next], true) {
                stack.push((next, 0));
            }
        }
    }
    finished.reverse();
    finished
}

/// Whether a run can come back to `copy`.
fn repeats(copy: usize, successors: &[Vec<usize>]) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), successors[copy].clone());
    while let Some(next) = pending.pop() {
        if seen.insert(next) {
            pending.extend(&successors[next]);
        }
    }
    seen.contains(&copy)
}
