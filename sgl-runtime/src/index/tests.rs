use super::*;
use crate::shape::{Ball, Bounds, Metric, Region, per_axis};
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
    index_for(IndexUse::Runs(BOX), position)
}

fn index_for(usage: IndexUse, position: impl Fn(usize) -> Position + Sync) -> Arc<Index> {
    let resources = Resources {
        pool: &Pool::default(),
        threads: Threads::ONE,
    };
    let place = |rows: Range<usize>, entries: &mut [Entry]| {
        (rows.zip(entries)).for_each(|(row, entry)| *entry = Entry::at(position(row)));
    };
    let points = Points::placed_by(ELEMENTS, 1, place, resources);
    Index::build(points, usage, resources)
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

fn places_under(index: &Index, node: usize) -> Vec<u32> {
    match index.under(node) {
        Under::Places(run) => run.collect(),
        Under::Nodes(nodes) => nodes.map(|node| places_under(index, node)).concat(),
    }
}

/// A ball and the box around it, on the axes where `extent` is finite.
fn regions(center: Position, extent: Position) -> [Region; 2] {
    let bounds = Bounds {
        low: per_axis(|axis| center[axis] - extent[axis] * 0.5),
        high: per_axis(|axis| center[axis] + extent[axis] * 0.5),
    };
    let metric = Metric {
        center,
        weights: extent.map(|side| f64::from(side.is_finite())),
        period: [f64::INFINITY; DIMS],
        rounding: 0.0,
        noise: 0.0,
        largest: f64::MAX,
    };
    let ball = Some(Ball {
        metric,
        outer: extent[0] * 0.5,
        inner: extent[0] * 0.5,
        reach_weight: 0.0,
    });
    let boxed = Region {
        outer: bounds,
        inner: bounds,
        ball: None,
    };
    [
        Region {
            ball,
            ..Region::ALL
        },
        boxed,
    ]
}

/// Builds an index for totals, and checks that it covers regions with mostly nodes.
fn covering_index(extent: Position, position: impl Fn(usize) -> Position + Sync) -> Arc<Index> {
    let index = index_for(IndexUse::Totals(extent), &position);
    let (all, found) = (Keys::NONE.selection_of(0), &mut Found::default());
    let position_at = |place: u32| position(index.rows()[place as usize] as usize);
    let (mut taken_whole, mut tested) = (0, 0);
    for region in (0..ELEMENTS)
        .step_by(199)
        .flat_map(|row| regions(position(row), extent))
    {
        index.cover_tile(&region, &all, &Exclusions::default(), [].into_iter(), found);
        let under = |&node: &u32| places_under(&index, node as usize);
        let mut places = Vec::from_iter(found.nodes.iter().flat_map(under));
        assert!((places.iter()).all(|&place| region.surely_holds(&position_at(place), 0.0)));
        (taken_whole, tested) = (
            taken_whole + places.len() as u64,
            tested + found.candidates(),
        );

        let may_pass = |&place: &u32| region.may_hold(&position_at(place), 0.0);
        places.extend(found.runs.iter().cloned().flatten().filter(may_pass));
        places.sort_unstable();
        assert!(places.into_iter().eq((0..ELEMENTS as u32).filter(may_pass)));
    }
    assert!(taken_whole > tested, "{taken_whole} against {tested}");
    index
}

#[test]
fn the_rows_of_a_grid_cover_the_inside_of_a_region_with_nodes() {
    let (flat, band) = (
        [150.0, 150.0, f64::INFINITY],
        [50.0, f64::INFINITY, f64::INFINITY],
    );
    let solid = |row| {
        let ([x, y, _], [z, ..]) = (point(row, 300.0), point(row + ELEMENTS, 300.0));
        [x, y, z]
    };
    let with_outliers = |row| point(row, if row % 200 == 0 { 1e9 } else { 300.0 });
    let grids = [
        covering_index(flat, |row| point(row, 300.0)),
        covering_index(flat, |row| point(row, 300.0).map(f64::round)),
        covering_index(flat, with_outliers),
        covering_index(flat, solid),
        covering_index(band, solid),
        covering_index([295.0; DIMS], solid),
        covering_index(flat.map(|side| side * 4.0), |row| clustered(row, 500.0)),
    ];
    assert!(grids.iter().all(|index| index.tree().is_none()));
    assert!(grids[6].spread().is_some_and(|it| it.density > 1.0));

    // The side of a box might cut a cell that holds a whole cluster.
    let tight = covering_index(flat, |row| clustered(row, 2.0));
    assert!(tight.tree().is_some());

    // A grid would make the plane as thick as a ball.
    let plane_with_outliers = covering_index([150.0; DIMS], |row| {
        let [x, y, _] = point(row, 300.0);
        [x, y, [-1e6, 1e6].get(row).copied().unwrap_or(0.0)]
    });
    assert!(plane_with_outliers.tree().is_some());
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
