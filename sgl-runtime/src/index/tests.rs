use super::*;
use crate::shape::{Bounds, per_axis};
use crate::support::hash;

const ELEMENTS: usize = 6000;
const BOX: Position = [1.0, 1.0, f64::INFINITY];

/// In a square of this side, with its corner at the origin.
fn point(seed: usize, side: f64) -> Position {
    let draw = |axis| (hash::mix(axis, seed as u64) >> 40) as f64 / f64::from(1 << 24) * side;
    [draw(1), draw(2), 0.0]
}

/// In one of five clusters of this side, a thousand apart.
fn clustered(row: usize, side: f64) -> Position {
    let (corner, [x, y, _]) = ((row % 5) as f64 * 1000.0, point(row, side));
    [corner + x, corner * 3.0 % 5000.0 + y, 0.0]
}

fn index_of(position: impl Fn(usize) -> Position + Sync) -> Arc<Index> {
    let resources = Resources {
        pool: &Pool::default(),
        threads: Threads::ONE,
    };
    let place = |rows: Range<usize>, entries: &mut [Entry]| {
        (rows.zip(entries)).for_each(|(row, entry)| *entry = Entry::at(position(row)));
    };
    let points = Points::placed_by(ELEMENTS, 1, place, resources);
    Index::build(points, IndexUse::Runs(BOX), resources)
}

/// Builds an index, and checks that it finds each element in the boxes around some of them.
fn checked_index(position: impl Fn(usize) -> Position + Sync) -> Arc<Index> {
    let (index, found) = (index_of(&position), &mut Found::default());
    for centre in (0..ELEMENTS).step_by(50).map(&position) {
        let reach = 1.0 + centre[0].abs() % 20.0;
        let bounds = Bounds {
            low: per_axis(|axis| centre[axis] - reach),
            high: per_axis(|axis| centre[axis] + reach),
        };
        index.runs_in(&bounds, 0..1, found);
        index.list_runs(found);
        found.rows.sort_unstable();
        let is_inside = |row: &u32| bounds.contains(&Bounds::at(position(*row as usize)));
        let expected = (0..ELEMENTS as u32).filter(is_inside);
        assert!(found.rows.iter().copied().filter(is_inside).eq(expected));
        assert!(found.rows.len() < ELEMENTS / 10);
    }
    index
}

#[test]
fn a_grid_is_fitted_to_clusters_and_leaves_out_outliers() {
    let even = checked_index(|row| point(row, 300.0));
    assert!(even.spread() == Some(Spread::even(even.points().bounds)));

    let clusters = checked_index(|row| clustered(row, 250.0));
    assert!(clusters.spread().is_some_and(|it| it.density >= 16.0));

    let outlier = |row| point(row, 2e9).map(|at| at - 1e9);
    let with_outliers = |inner: fn(usize) -> Position| {
        let index = checked_index(|row| match row % 200 {
            0 => [outlier(row)[0], outlier(row)[1], 0.0],
            _ => inner(row),
        });
        index.spread().filter(|it| it.room.extent(0) < 1e4)
    };
    assert!(with_outliers(|row| point(row, 300.0)).is_some_and(|it| it.density == 1.0));
    assert!(with_outliers(|row| clustered(row, 400.0)).is_some_and(|it| it.density > 1.0));
}

#[test]
fn a_box_away_from_a_stack_or_a_line_finds_only_outliers() {
    for length in [0.0, 0.5, 3.0, 20.0] {
        let position = |row| match row % 100 {
            0 => point(row, 1000.0),
            _ => [500.0 + point(row, length)[0], 500.0, 0.0],
        };
        let (index, found) = (index_of(position), &mut Found::default());
        assert!(index.spread().is_some_and(|it| it.room.extent(1) == 0.0));
        for centre in [
            [501.0, 100.0, 0.0],
            [100.0, 500.0, 0.0],
            [900.0, 900.0, 0.0],
        ] {
            index.runs_in(&Bounds::at(centre), 0..1, found);
            assert!(found.candidates() <= ELEMENTS as u64 / 100);
        }
    }
}

#[test]
fn a_large_outpost_is_not_left_in_one_cell() {
    let index = index_of(|row| {
        let [x, y, z] = point(row, 100.0);
        [x + if row % 11 == 0 { 1e6 } else { 0.0 }, y, z]
    });
    assert!(index.tree().is_some());
}

#[test]
fn clusters_that_are_very_far_apart_get_a_tree() {
    let index = checked_index(|row| {
        let [x, y, z] = point(row, 100.0);
        [x + (row % 5) as f64 * 1e6, y + (row % 3) as f64 * 1e6, z]
    });
    assert!(index.tree().is_some());
}
