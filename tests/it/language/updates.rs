//! Update bodies.

use sgl::{Id, Ref, sgl};

use crate::support::{by_id, on_threads, world_of};

#[sgl::entity]
#[derive(Default)]
struct Shop {
    gold: u32,
    debt: u32,
    stock: Vec<String>,
    #[effect(collect)]
    deliveries: Vec<String>,
    #[effect(sum)]
    takings: u32,
    #[effect(avg)]
    rating: Option<f32>,
}

fn worth(shop: Ref<'_, Shop>) -> u32 {
    shop.gold + shop.stock.len() as u32
}

fn repay(gold: &mut u32, debt: &mut u32) {
    let paid = (*gold).min(*debt);
    *gold -= paid;
    *debt -= paid;
}

sgl! {
    script trade() for Shop {
        self.takings <- 7;
        self.deliveries <- "rope".to_owned();
        self.deliveries <- "axe".to_owned();
    }
}

#[test]
fn an_update_is_unrestricted_rust_over_one_entity() {
    sgl! {
        update close(wage: u32) for Shop {
            self.gold += self.takings;
            repay(&mut self.gold, &mut self.debt);
            for item in &self.deliveries {
                self.stock.push(item.clone());
            }
            self.stock.sort();
            let mut shifts = 0_u32;
            while self.gold >= wage {
                self.gold -= wage;
                shifts += 1;
                if shifts == 2 {
                    break;
                }
            }
            let mut tip = |amount| self.gold += amount;
            tip(100);
            world.emit((shifts, worth(self.view()), format!("{:?}", self.rating)));
            if shifts > 0 {
                return;
            }
            self.stock.clear();
        }
    }
    let mut world = world_of([
        Shop {
            gold: 5,
            debt: 2,
            ..Shop::default()
        },
        Shop {
            debt: 9,
            ..Shop::default()
        },
    ]);
    let outcome = world.tick((trade(), close(3)));
    assert_eq!(
        outcome.events::<(u32, u32, String)>(),
        [(2, 106, "None".into()), (0, 102, "None".into())]
    );
    assert_eq!(world.columns::<Shop>().stock, [vec!["axe", "rope"], vec![]]);
    assert_eq!(world.columns::<Shop>().debt, [0, 2]);
}

#[test]
fn an_effect_is_a_place_of_its_declared_type() {
    sgl! {
        update audit() for Shop {
            let deliveries: &Vec<String> = &self.deliveries;
            let takings: u32 = self.takings;
            let rating: Option<f32> = self.rating;
            self.stock.clone_from(deliveries);
            assert_eq!(self.takings, takings);
            world.emit((self.deliveries[1].len(), takings, rating));
        }
    }
    let outcome = world_of([Shop::default()]).tick((trade(), audit()));
    assert_eq!(
        outcome.events::<(usize, u32, Option<f32>)>(),
        [(3, 7, None)]
    );
}

#[test]
fn a_view_shows_the_state_as_it_now_stands() {
    sgl! {
        update double() for Shop {
            self.gold += 1;
            self.gold += worth(self.view());
            self.debt = self.view().gold;
            world.spawn(self.view().cloned());
            assert_eq!(self.view().id(), self.id());
        }
    }
    let mut world = world_of([Shop {
        gold: 4,
        ..Shop::default()
    }]);
    world.tick(double());
    assert_eq!(world.columns::<Shop>().debt, [10, 10]);
}

#[test]
fn outputs_are_in_id_order_on_any_number_of_threads() {
    sgl! {
        update franchise() for Shop {
            if self.gold.is_multiple_of(7) {
                for branch in 0..2 {
                    world.emit((self.id(), branch));
                    world.spawn(Shop {
                        gold: self.gold,
                        debt: branch,
                        stock: Vec::new(),
                    });
                }
                world.despawn(self.id());
            }
        }
    }
    let mut start = world_of((0..40_000).map(|gold| Shop {
        gold,
        ..Shop::default()
    }));
    crate::support::thin_out::<Shop>(&mut start, &mut crate::support::Rng::new(2));
    let parents = by_id::<Shop>(&start)
        .into_iter()
        .filter(|shop| shop.gold.is_multiple_of(7));
    let expected: Vec<_> = parents
        .flat_map(|shop| [0, 1].map(|branch| ((shop.id(), branch), (shop.gold, branch))))
        .collect();
    for threads in [1, 3] {
        let mut world = start.clone();
        let outcome = on_threads(threads, || world.tick(franchise()));
        let branches = outcome
            .spawned::<Shop>()
            .iter()
            .map(|&id| world.get(id).unwrap())
            .map(|shop| (shop.gold, shop.debt));
        let actual: Vec<_> = outcome
            .events::<(Id<Shop>, u32)>()
            .iter()
            .copied()
            .zip(branches)
            .collect();
        assert!(actual == expected, "on {threads} threads");
        assert_eq!(outcome.despawned::<Shop>().len() * 2, expected.len());
    }
}
