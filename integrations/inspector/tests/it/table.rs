//! Types, counts and the table.

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;

use crate::game::*;

fn filter(host: &mut Host, text: &str) {
    host.get_by_role(Role::TextInput).focus();
    host.run();
    host.key_press_modifiers(Modifiers::COMMAND, Key::A);
    host.get_by_role(Role::TextInput).type_text(text);
    host.run();
}

#[test]
fn each_type_has_its_count_and_its_table() {
    let mut host = host(brawl());
    assert_eq!(rows(&host), ["Knight#1", "Knight#2", "Knight#3"]);
    play(&mut host, [50]);
    assert_eq!(rows(&host), ["Knight#2", "Knight#3"]);
    assert_eq!(count(&host, "Knight 2"), 1);
    click(&mut host, "Crate 1");
    assert_eq!(rows(&host), ["Crate#1"]);
    assert_eq!(count(&host, "77"), 1);
}

#[test]
fn a_heading_sorts_both_ways_and_the_order_follows_the_world() {
    let mut host = host(brawl());
    click(&mut host, "Sort by health");
    assert_eq!(rows(&host), ["Knight#2", "Knight#3", "Knight#1"]);
    click(&mut host, "Sort by health");
    assert_eq!(rows(&host), ["Knight#1", "Knight#3", "Knight#2"]);
    play(&mut host, [40]);
    assert_eq!(rows(&host), ["Knight#3", "Knight#1", "Knight#2"]);
}

#[test]
fn a_filter_keeps_the_entities_that_meet_it() {
    let mut host = host(brawl());
    for (text, expected) in [
        ("health < 50", &["Knight#2", "Knight#3"][..]),
        ("health >= 30, id != 1", &["Knight#3"]),
        ("mood = angry", &["Knight#3"]),
        ("foe = None", &["Knight#1"]),
        ("name = \"Kay, the tall\"", &["Knight#3"]),
        ("name ~ or", &["Knight#1", "Knight#2"]),
        ("1059", &["Knight#3"]),
        ("pos.x > 0", &[]),
    ] {
        filter(&mut host, text);
        assert_eq!(rows(&host), expected, "{text}");
    }
}

#[test]
fn a_bad_filter_says_what_is_wrong() {
    let mut host = host(brawl());
    for (text, error) in [
        (
            "helth < 5",
            "there is no column `helth`; there are id, name",
        ),
        ("health <", "`health <` needs a value"),
        ("health ! 5", "`!` must be followed by `=`"),
    ] {
        filter(&mut host, text);
        host.get_by_label_contains(error);
    }
}

#[test]
fn a_large_table_is_sorted_whole_and_drawn_only_where_it_shows() {
    let mut host = host(inspect(warehouse(100_000)));
    click(&mut host, "Sort by weight");
    let mut crates = Vec::from_iter(host.state().world().iter::<Crate>());
    crates.sort_by_key(|it| it.weight);
    let shown = rows(&host);
    assert!((30..60).contains(&shown.len()), "{}", shown.len());
    let lightest = crates[..shown.len()].iter();
    assert_eq!(
        shown,
        Vec::from_iter(lightest.map(|it| format!("{:?}", it.id())))
    );

    let heaviest = crates[99_999].id();
    host.state_mut().select(Some(heaviest.into()));
    host.run();
    assert_eq!(rows(&host).last(), Some(&format!("{heaviest:?}")));
}

#[test]
fn an_empty_type_gets_its_columns_with_its_first_entity() {
    let mut host = host(inspect(sgl::World::new()));
    assert_eq!(count(&host, "There is no Knight yet."), 1);
    host.state_mut().world_mut().spawn(knight("Kay", 1, None));
    host.run();
    assert_eq!(count(&host, "Sort by pos.x"), 1);
}
