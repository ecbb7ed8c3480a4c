//! The askers' side of a formula: their inputs, and where they stand among the elements.

use super::{Bands, box_in};
use crate::exec::lanes::{Batch, LANES, LaneProbe, ProbePart};
use crate::formula::{InputLanes, Inputs, Interval, Machine, Party};
use crate::index::Keys;
use crate::shape::{Bounds, DIMS, Position, greater, lesser, per_axis};

/// For each axis, an input of the asker that its box lies around. Askers are put into tiles by
/// these, which is much quicker than working out their boxes. An axis without one hardly matters.
pub type Anchors = [Option<usize>; DIMS];

/// The inputs of an asker that runs by itself.
pub(super) struct AskerInputs<'a> {
    pub bands: &'a Bands,
    pub slots: &'a Inputs<'a>,
}

impl AskerInputs<'_> {
    /// Calls `put` with each input and its value.
    #[inline]
    pub fn put(&self, mut put: impl FnMut(usize, Interval)) {
        for &input in &self.bands.asker_inputs {
            put(
                input,
                Interval::of(self.bands.graph.value(input, self.slots)),
            );
        }
    }
}

/// The inputs of one tile's askers.
pub(super) struct TileInputs<'a> {
    bands: &'a Bands,
    batch: &'a Batch<'a>,
    lanes: InputLanes<'a>,
    askers: usize,
}

impl<'a> TileInputs<'a> {
    pub fn new(bands: &'a Bands, batch: &'a Batch<'a>) -> Self {
        Self {
            bands,
            batch,
            lanes: InputLanes::new(&bands.graph, Party::Asker),
            askers: 0,
        }
    }

    pub fn read(&mut self, rows: &[u32]) {
        self.askers = rows.len();
        self.batch.read_inputs(rows, &mut self.lanes);
    }

    pub fn askers(&self) -> usize {
        self.askers
    }

    /// Gives each lane one asker.
    pub fn put_each(&self, machine: &mut Machine<'_, LANES>) {
        for &input in &self.bands.asker_inputs {
            for (lane, value) in self.lanes.values(input).into_iter().enumerate() {
                machine.set(input, lane, Interval::of(value));
            }
        }
    }

    /// Calls `put` with each input and its range among all the askers.
    pub fn put_all(&self, mut put: impl FnMut(usize, Interval)) {
        for &input in &self.bands.asker_inputs {
            let range = Interval::EMPTY.with_all(&self.lanes.values(input)[..self.askers]);
            put(input, if range.has_nan { Interval::ANY } else { range });
        }
    }

    /// Where each asker has to look among elements with these `ranges`.
    pub fn each_box(&self, ranges: &[Interval], mut visit: impl FnMut(usize, Bounds)) {
        let bands = self.bands;
        bands.limits.with_lanes(|machine| {
            bands.set_ranges(machine, ranges);
            self.put_each(machine);
            machine.run();
            (0..self.askers).for_each(|lane| visit(lane, box_in(machine, bands.axes.len(), lane)));
        });
    }
}

impl Bands {
    /// Lends the batch with each asker's own box in the first band for its probe.
    pub(super) fn with_boxes<T>(&self, batch: &Batch<'_>, work: impl FnOnce(&Batch<'_>) -> T) -> T {
        let probe = |rows: &[u32], keys: &Keys, part, probes: &mut [LaneProbe]| {
            batch.probe(rows, keys, part, probes);
            let mut inputs = TileInputs::new(self, batch);
            for (rows, probes) in rows.chunks(LANES).zip(probes.chunks_mut(LANES)) {
                inputs.read(rows);
                inputs.each_box(&self.all[0].ranges, |lane, own| probes[lane].bounds = own);
            }
        };
        work(&batch.probing_by(&probe))
    }

    /// Lends the batch with each asker's anchor for its origin, and a box of the usual size around
    /// that. These only serve to make tiles. An anchor far outside `room` is moved up to it.
    pub(super) fn with_anchors<T>(
        &self,
        anchors: Anchors,
        room: &Bounds,
        batch: &Batch<'_>,
        work: impl FnOnce(&Batch<'_>) -> T,
    ) -> T {
        let side = &self.all[0].side;
        let reach =
            per_axis(|axis| anchors[axis].map_or(f64::INFINITY, |_| side.extent[axis] * 0.5));
        let room = if room.is_empty() { &Bounds::ALL } else { room };
        let least = per_axis(|axis| room.low[axis] - reach[axis] * 4.0);
        let most = per_axis(|axis| room.high[axis] + reach[axis] * 4.0);
        let probe = |rows: &[u32], keys: &Keys, _, probes: &mut [LaneProbe]| {
            batch.probe(rows, keys, ProbePart::Bounds, probes);
            let mut lanes = InputLanes::new(&self.graph, Party::Asker);
            for (rows, probes) in rows.chunks(LANES).zip(probes.chunks_mut(LANES)) {
                batch.read_inputs(rows, &mut lanes);
                let columns = anchors.map(|it| it.map_or([0.0; LANES], |it| lanes.values(it)));
                for (lane, probe) in probes[..rows.len()].iter_mut().enumerate() {
                    let origin: Position = per_axis(|axis| match columns[axis][lane] {
                        value if value.abs() < 1e150 => {
                            lesser(greater(value, least[axis]), most[axis])
                        }
                        _ => 0.0,
                    });
                    probe.origin = origin;
                    probe.bounds = Bounds {
                        low: per_axis(|axis| origin[axis] - reach[axis]),
                        high: per_axis(|axis| origin[axis] + reach[axis]),
                    };
                }
            }
        };
        work(&batch.probing_by(&probe))
    }
}
