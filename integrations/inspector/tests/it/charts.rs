//! Plots, times and the plan.

use egui_kittest::kittest::Queryable;
use sgl_inspector::Inspector;

use crate::game::*;

#[test]
fn a_field_is_plotted_from_before_it_was_asked_for_until_a_branch() {
    let mut host = host(brawl());
    play(&mut host, [1; 20]);
    let ector = host.state().world().ids::<Knight>()[0];
    host.state_mut().select(Some(ector.into()));
    host.run();
    click(&mut host, "Plot Knight#1.health");
    assert_eq!(count(&host, "from 60 to 100"), 1);
    play(&mut host, [1; 20]);
    assert_eq!(count(&host, "from 20 to 100"), 1);

    click(&mut host, "Chart of Knight#1.health");
    assert!((15..25).contains(&host.state().world().ticks()));
    host.state_mut().seek(5);
    host.state_mut().set_paused(false);
    play(&mut host, [3]);
    assert_eq!(count(&host, "from 84 to 100"), 1);
    click(&mut host, "Remove");
    assert_eq!(count(&host, "Chart of Knight#1.health"), 0);
}

#[test]
fn a_count_is_plotted() {
    let mut host = host(brawl());
    play(&mut host, [30, 30]);
    click(&mut host, "Plot Knight count");
    assert_eq!(count(&host, "from 2 to 3"), 1);
}

#[test]
fn each_step_has_its_time_and_can_be_plotted() {
    let mut host = host(brawl());
    play(&mut host, [1]);
    click(&mut host, "Steps");
    assert_eq!([count(&host, "strike"), count(&host, "bleed")], [1, 1]);
    host.get_by_label_contains("All steps: ");
    click(&mut host, "Plot bleed, ms");
    assert_eq!(count(&host, "Chart of bleed, ms"), 1);
}

#[test]
fn only_a_scan_that_is_slow_is_marked() {
    for (crates, marks) in [(10, 0), (300, 1)] {
        let mut inspector =
            Inspector::<()>::new::<Entities>(warehouse(crates), |()| Box::new(compare()));
        inspector.tick(());
        let mut host = host(inspector);
        click(&mut host, "Steps");
        host.get_by_label_contains(&format!("{crates} runs"));
        assert_eq!(count(&host, "Slow scan of Crate"), marks);
    }
}
