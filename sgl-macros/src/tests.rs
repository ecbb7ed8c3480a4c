//! Whatever the input, the macros end without a panic, and their output grows in step with it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::{entity, expand_sgl};

fn scripts() -> TokenStream {
    quote! {
        /// Fights.
        pub script fight(range: f32, costs: &[f32]) for (Unit, Tower) {
            let Some(target) = world.get(self.target) else { return };
            match target.kind {
                Kind::Wall { height, .. } if height < -1 => target.damage <- 1.0,
                _ => do blast(self.pos, |x| x + world_size),
            }
            #[indexed(ball)]
            accum n: u32 with sum, near with smallest(3) by f32 over u in Unit {
                let d = u.pos.distance(self.pos);
                if d >= range + u.radius || u.player == self.player { continue }
                n <- 1;
                near <- u.id() by d;
            } in {
                'costs: for cost in costs { self.threat <- near[0] by cost * world.random::<f32>(); }
            }
            accum mean with avg over u in Unit {
                if (u.pos - self.pos).abs().max_element() < range && u.cell == self.cell { mean <- u.pos; }
            }
            assert!(self.health > 0.0, "{mean:?}");
        }
        action blast(at: Vec2, f: impl Fn(f32) -> f32) {
            for u in (Unit, Tower) { if (0.0..1.0).contains(&u.x) { world.emit(Hit { at, id: u.id() }); } }
        }
        update advance(dt: f32) for Unit {
            let mut left = dt;
            while left > 0.0 { self.pos += self.push; left -= 1.0; }
            world.despawn(self.id());
        }
    }
}

fn declaration() -> TokenStream {
    quote! {
        #[derive(Default)]
        pub struct Unit {
            /// Where it is.
            pub pos: Vec2,
            #[cfg(feature = "names")]
            pub(crate) r#type: Vec<Id<Self>>,
            #[effect(largest(3) by (u8, f32))]
            threats: Vec<Id<Self>>,
            #[effect(reduce(|a, b| a | b))]
            flags: Option<u8>,
        }
    }
}

/// A seeded xorshift.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % limit as u64) as usize
    }
}

fn size(tokens: TokenStream) -> usize {
    let of = |token| match token {
        TokenTree::Group(group) => 1 + size(group.stream()),
        _ => 1,
    };
    tokens.into_iter().map(of).sum()
}

/// Deletes, swaps, repeats or truncates at token number `target`, counted through all groups.
fn damage(tokens: TokenStream, mut target: usize, dice: &mut Dice) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    for at in 0..tokens.len() {
        let whole = size(tokens[at].clone().into());
        if target >= whole {
            target -= whole;
            continue;
        }
        let other = dice.below(tokens.len());
        match (&tokens[at], dice.below(5)) {
            (TokenTree::Group(group), _) if target > 0 => {
                let inside = damage(group.stream(), target - 1, dice);
                tokens[at] = Group::new(group.delimiter(), inside).into();
            }
            (_, 0 | 1) => drop(tokens.remove(at)),
            (_, 2) => tokens.swap(at, other),
            (_, 3) => tokens.insert(other, tokens[at].clone()),
            _ => tokens.truncate(at),
        }
        break;
    }
    tokens.into_iter().collect()
}

fn has_error(output: &TokenStream) -> bool {
    output.to_string().contains("compile_error")
}

/// Returns how many of the damaged inputs were refused.
fn survives_damage(valid: TokenStream, expand: fn(TokenStream) -> TokenStream) -> usize {
    assert!(!has_error(&expand(valid.clone())));
    let rounds = std::env::var("SGL_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let is_refused = |&seed: &u64| {
        let (mut dice, mut input) = (
            Dice(seed.wrapping_mul(0x9E37_79B9_7F4A_7C15)),
            valid.clone(),
        );
        for _ in 0..=dice.below(3) {
            let target = dice.below(size(input.clone()).max(1));
            input = damage(input, target, &mut dice);
        }
        let text = input.to_string();
        let output = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| expand(input)));
        has_error(&output.unwrap_or_else(|_| panic!("seed {seed} panicked on: {text}")))
    };
    (1..=rounds).filter(is_refused).count()
}

#[test]
fn damaged_scripts_never_panic_and_always_expand_to_rust() {
    let refused = survives_damage(scripts(), |input| {
        let output = expand_sgl(input);
        syn::parse2::<syn::File>(output.clone()).expect("a syntax error would hide every item");
        output
    });
    assert!(refused > 200, "{refused}");
}

#[test]
fn damaged_entities_never_panic() {
    let refused = survives_damage(declaration(), |input| entity::expand(quote!(), input));
    assert!(refused > 20, "{refused}");
    survives_damage(quote!(name = "unit", crate = engine::sim), |options| {
        entity::expand(
            options,
            quote!(
                struct Unit {}
            ),
        )
    });
}

fn script(body: TokenStream) -> TokenStream {
    expand_sgl(quote!(script test(range: f32) for Unit { #body }))
}

fn assert_linear(expand: impl Fn(usize) -> TokenStream, [small, large]: [usize; 2]) {
    let sizes = [small, large].map(&expand).map(|output| {
        assert!(!has_error(&output));
        size(output)
    });
    assert!(sizes[1] * small <= sizes[0] * large * 11 / 10, "{sizes:?}");
}

#[test]
fn output_is_linear_in_the_number_of_loops() {
    let one = quote! {
        accum n with sum over u in Unit { if u.pos.distance(self.pos) < range { n <- u.mass; } }
        self.push <- n;
    };
    assert_linear(
        |count| script(std::iter::repeat_n(one.clone(), count).collect()),
        [4, 40],
    );
}

#[test]
fn output_is_linear_in_the_length_of_a_loop() {
    let expand = |count| {
        let lines = std::iter::repeat_n(quote!(let x = x * u.mass; n <- x;), count);
        script(quote! {
            accum n with sum over u in Unit {
                if u.pos.distance(self.pos) < range { let x = u.mass; #(#lines)* }
            }
        })
    };
    assert_linear(expand, [3, 30]);
    assert_linear(expand, [10, 100]);
}

#[test]
fn output_is_linear_in_the_depth_of_loops() {
    let nest = |inner, _| quote!(accum n with sum over u in Unit { if u.pos.distance(self.pos) < range { n <- 1; #inner } });
    assert_linear(|depth| script((0..depth).fold(quote!(), nest)), [2, 6]);
}

/// On a stack of the size that the compiler gives a macro.
fn is_refused(body: fn(usize) -> TokenStream, depth: usize) -> bool {
    let thread = std::thread::Builder::new().stack_size(8 << 20);
    let expand = move || {
        let output = script(body(depth)).to_string();
        assert_eq!(
            output.contains("compile_error"),
            output.contains("more than")
        );
        output.contains("more than")
    };
    thread.spawn(expand).unwrap().join().unwrap()
}

#[test]
fn nesting_is_refused_only_past_its_limit() {
    let brackets = |depth| {
        let wrap = |inner, _| TokenTree::from(Group::new(Delimiter::Brace, inner)).into();
        (0..depth).fold(quote!(self.damage <- 1.0), wrap)
    };
    assert!(!is_refused(brackets, 63));
    assert!(is_refused(brackets, 64));

    let chains: [fn(usize) -> TokenStream; 4] = [
        |links| {
            format!("self.damage <- 1{};", " + 1".repeat(links))
                .parse()
                .unwrap()
        },
        |links| {
            format!("let x = {}true;", "!".repeat(links))
                .parse()
                .unwrap()
        },
        |links| {
            format!("let f = {}1;", "|_| ".repeat(links / 2))
                .parse()
                .unwrap()
        },
        |links| {
            format!("{}{{}}", "if a {} else ".repeat(links / 2))
                .parse()
                .unwrap()
        },
    ];
    for chain in chains {
        assert!(!is_refused(chain, 390));
        assert!(is_refused(chain, 20_000));
    }
}

/// How many loops the runtime is told of, in a script with this body.
fn sites(body: TokenStream) -> usize {
    let script = quote!(script look(sight: f32) for Bird { #body });
    (expand_sgl(script).to_string())
        .matches("static __SGL_SITE")
        .count()
}

#[test]
fn loops_are_fused_only_if_they_total_the_same_pairs_and_need_nothing_from_each_other() {
    let near = quote!(b.pos.distance(self.pos) < sight);
    let count = quote!(accum count: u32 with sum over b in Bird { if #near { count <- 1; } });
    let ages = quote!(accum ages: u32 with sum over b in Bird { if #near { ages <- b.age; } });
    let skipping = |name: TokenStream| quote!(accum #name: u32 with sum over b in Bird { if !(#near) { continue; } #name <- 1; });
    let (first_skipping, later_skipping) = (skipping(quote!(count)), skipping(quote!(more)));
    for fused in [
        quote!(#count #ages),
        quote!(#count self.crowd <- count; #ages),
        quote!(#count in { #ages in { self.crowd <- count + ages; } }),
        quote!(if self.is_awake { #first_skipping #later_skipping #ages }),
    ] {
        assert_eq!(sites(fused.clone()), 1, "{fused}");
    }
    for apart in [
        quote!(#count if count == 0 { return; } #ages),
        quote!(#count let sight = 2.0; #ages),
        quote!(#count let ages = 1; #ages),
        quote!(#count #count),
        quote!(#count #[indexed] #ages),
        quote!(#count #ages in {} self.crowd <- count;),
        quote!(#count accum n: u32 with sum over b in Hawk { if #near { n <- 1; } }),
        quote!(#count accum n: u32 with sum over b in Bird { if #near { n <- count; } }),
        quote!(#count accum n: u32 with sum over b in Bird { if #near && b.is_old { n <- 1; } }),
        quote!(#count accum n with min over b in Bird { if #near { n <- b.age; } }),
    ] {
        assert_eq!(sites(apart.clone()), 2, "{apart}");
    }
}

#[test]
fn a_loop_is_split_only_if_each_part_promises_a_better_plan() {
    let parts = |body: TokenStream| {
        sites(quote! {
            accum n: u32 with sum, best with argmin, all with collect over b in Bird {
                let d = b.pos.distance(self.pos);
                #body
            }
        })
    };
    let (near, search) = (
        quote!(if d < sight { n <- 1; }),
        quote!(best <- b.age by d;),
    );
    for (count, body) in [
        (2, quote!(#near #search)),
        (2, quote!(if d == 0.0 { continue; } #near #search)),
        (2, quote!(#near if d < 2.0 { n <- 2; })),
        (2, quote!(#near if b.is_old { all <- d; })),
        (
            3,
            quote!(#near #search if b.flock == self.flock { all <- d; }),
        ),
        (1, quote!(if d < sight { n <- 1; if d < 2.0 { #search } })),
        (1, quote!(if self.sees(b) { #near #search })),
        (1, quote!(#near all <- d;)),
        (
            1,
            quote!(if b.is_old { all <- d; } if b.age > 2 { n <- d as u32; }),
        ),
        (
            1,
            quote!(if self.sees(b) { all <- d; } if self.hears(b) { n <- 1; }),
        ),
        (
            1,
            quote!(let half = |it| it / 2; #near best <- half(b.age) by d;),
        ),
        (
            1,
            quote!(if d < sight { all <- 1; } if d < 2.0 { all <- 2; }),
        ),
        (1, quote!(n <- b.age; if b.is_old { n <- 1; })),
        (1, quote!(let mut e = d; e += 1.0; #near #search)),
        (1, quote!(#near #search if d < 2.0 { world.emit(d); })),
        (1, quote!(if d < sight { n <- world.random(); } #search)),
    ] {
        assert_eq!(parts(body.clone()), count, "{body}");
    }
}

#[test]
fn a_kernel_takes_no_root_that_it_only_compares_with_a_fixed_limit() {
    let rootless = |test: TokenStream| {
        let body = quote!(accum n: u32 with sum over b in Bird { #test { n <- 1; } });
        let code = expand_sgl(quote!(script look(sight: f32) for Bird { #body }));
        code.to_string().contains("RootTest")
    };
    for test in [
        quote!(if b.pos.distance(self.pos) < sight),
        quote!(if SIGHT * 0.5 >= (b.pos - self.pos).length()),
        quote!(if b.pos.distance(self.pos) < 5f32),
        quote!(let way = b.pos - self.pos; let far = way.length(); if far > 2.0),
        quote!(let x = b.x - self.x; if (x * x + b.height).sqrt() <= sight),
    ] {
        assert!(rootless(test.clone()), "{test}");
    }
    for test in [
        quote!(if b.pos.distance(self.pos) < self.sight),
        quote!(if b.pos.distance(self.pos) < sight + b.size),
        quote!(if b.pos.distance(self.pos) < sight.into()),
        quote!(let mut way = b.pos - self.pos; way.y = 0.0; if way.length() < sight),
        quote!(if b.hex.distance(self.hex) < 3_000_000_000),
        quote!(if b.packed.x.sqrt() < sight),
        quote!(if b.pos.distance(self.pos) < PACKED.sight),
        quote!(if (beak(b.pos) - self.pos).length() < sight),
    ] {
        assert!(!rootless(test.clone()), "{test}");
    }
}

#[test]
fn a_kernel_picks_an_arm_by_bits_if_it_matches_fields_and_binds_nothing() {
    let is_by_bits = |value: TokenStream| {
        let code = expand_sgl(quote! {
            script look() for Bird { accum n: u32 with sum over b in Bird { n <- #value; } }
        });
        code.to_string().contains("match () {")
    };
    for value in [
        quote!(match b.kind {
            Kind::Owl => 1,
            Wren if b.age > 2 => 2,
            _ => 3,
        }),
        quote!(match (self.kind, b.nest) {
            (Kind::Owl, None) | (_, Some(_)) => 1,
            _ => 3,
        }),
    ] {
        assert!(is_by_bits(value.clone()), "{value}");
    }
    for value in [
        quote!(match b.handle.kind {
            Kind::Owl => 1,
            _ => 3,
        }),
        quote!(match b.kind {
            Kind::Owl if let Some(n) = self.nest => n,
            _ => 3,
        }),
        quote!(match b.kind {
            #[allow(deprecated)]
            Kind::Dodo => 1,
            _ => 3,
        }),
        quote!({
            #[allow(deprecated)]
            let value = match b.kind {
                Kind::Dodo => 1,
                _ => 3,
            };
            value
        }),
        quote!(match b.nest {
            Some(eggs) => eggs,
            None => 0,
        }),
        quote!(match b.age {
            0 => 1,
            Age => Age,
        }),
        quote!(match b.kind() {
            Kind::Owl => 1,
            _ => 3,
        }),
    ] {
        assert!(!is_by_bits(value.clone()), "{value}");
    }
}
