//! The selected entity: its fields, its links and its effects.

use egui_kittest::kittest::Queryable;

use crate::game::*;

/// A host with the table out of the way, so that whatever is found belongs to the selection.
fn selecting(entity: &str) -> Host {
    let mut host = host(brawl());
    host.get_by_label(&format!("Select {entity}"))
        .click_accesskit();
    host.run();
    click(&mut host, "Plots");
    host
}

fn selected(host: &Host) -> Option<String> {
    host.state().selected().map(|it| it.to_string())
}

#[test]
fn every_field_is_shown_and_a_list_opens_page_by_page() {
    let mut host = selecting("Knight#3");
    for text in ["\"Kay, the tall\"", "pos.y", "30", "Angry {since: 4}"] {
        assert_eq!(count(&host, text), 1, "{text}");
    }
    click(&mut host, "scars [+]");
    assert_eq!([count(&host, "1049"), count(&host, "1059")], [1, 0]);
    host.get_by_label("10 more").click_accesskit();
    host.run();
    assert_eq!(count(&host, "1059"), 1);
}

#[test]
fn ids_of_types_and_of_groups_are_links() {
    let mut host = selecting("Knight#3");
    for target in ["Knight#1", "Crate#1"] {
        click(&mut host, target);
        assert_eq!(selected(&host).as_deref(), Some(target));
        click(&mut host, "Return to Knight#3");
    }
    let id = host.state().selected().unwrap();
    assert_eq!(id.downcast(), Some(host.state().world().ids::<Knight>()[2]));
    assert_eq!(id.downcast::<Crate>(), None);
    click(&mut host, "Close");
    assert_eq!(selected(&host), None);
}

#[test]
fn a_past_tick_shows_who_sent_what_from_which_line_and_what_changed() {
    let mut host = selecting("Knight#1");
    play(&mut host, [1, 7, 2]);
    click(&mut host, "Pause to see why");
    assert_eq!(count(&host, "damage = 4"), 1);
    click(&mut host, "Back");
    let line = format!("game.rs:{STRIKE_LINE}");
    for (text, times) in [
        ("84", 1),
        ("was 98", 1),
        ("damage = 14", 1),
        ("7", 2),
        ("strike", 2),
        (&line, 2),
        ("Knight#2", 1),
    ] {
        assert_eq!(count(&host, text), times, "{text}");
    }
    let top = |label| host.get_by_label(label).rect().top();
    assert!(top("damage = 14") < top("effort = 0"));
    click(&mut host, "Knight#3");
    assert_eq!(selected(&host).as_deref(), Some("Knight#3"));
}

#[test]
fn the_tick_of_a_death_is_explained() {
    let mut host = selecting("Knight#1");
    play(&mut host, [60, 1]);
    click(&mut host, "Pause");
    assert_eq!(count(&host, "does not exist at this tick"), 1);
    click(&mut host, "Back");
    assert_eq!(count(&host, "despawned in this tick"), 1);
    assert_eq!(count(&host, "damage = 120"), 1);
}
