//! Drops the limits of a program that add little. Every way back from a condition to a coordinate
//! gives one, most are never the tightest, and leaving one out only widens a box.

use super::program::{Instruction, Opcode, Register};
use super::{Arithmetic, Interval, Program};

/// How much wider a range may get.
const TOLERANCE: f64 = 1.25;

impl Program {
    /// `runs` has all registers for some askers, and `rooms` the range that matters of each result.
    pub fn shortened(mut self, runs: &[Vec<Interval>], rooms: &[Interval]) -> Self {
        for (number, &room) in rooms.iter().enumerate() {
            let Some(result) = self.results[number] else {
                continue;
            };
            let mut limits = self.met_in(result);
            limits.sort_by_cached_key(|&limit| {
                self.needed_for([limit]).iter().filter(|&&it| it).count()
            });
            // The costliest first.
            for at in (0..limits.len()).rev() {
                let adds_little = |run: &Vec<Interval>| {
                    let others = limits.iter().enumerate().filter(|&(other, _)| other != at);
                    let without = others.fold(room, |range, (_, &limit)| range.meet(run[limit]));
                    width(without) <= width(run[result].meet(room)) * TOLERANCE
                };
                if limits.len() > 1 && runs.iter().all(adds_little) {
                    limits.remove(at);
                }
            }
            self.results[number] = limits.into_iter().reduce(|a, b| self.meet(a, b));
        }
        self.without_unused()
    }

    fn instruction(&self, register: Register) -> Option<&Instruction> {
        self.instructions.get(register.checked_sub(self.inputs)?)
    }

    /// The ranges of which `register` is the intersection.
    fn met_in(&self, register: Register) -> Vec<Register> {
        match self.instruction(register) {
            Some(&Instruction {
                opcode: Opcode::Meet,
                operands: [a, b, _],
                ..
            }) => [self.met_in(a), self.met_in(b)].concat(),
            _ => vec![register],
        }
    }

    fn meet(&mut self, a: Register, b: Register) -> Register {
        let rounding = Arithmetic::F64.rounding();
        self.instructions.push(Instruction {
            opcode: Opcode::Meet,
            operands: [a, b, 0],
            rounding,
        });
        self.inputs + self.instructions.len() - 1
    }

    /// For each register, whether one of `roots` depends on it.
    fn needed_for(&self, roots: impl IntoIterator<Item = Register>) -> Vec<bool> {
        let mut is_needed = vec![false; self.inputs + self.instructions.len()];
        roots.into_iter().for_each(|root| is_needed[root] = true);
        for (at, instruction) in self.instructions.iter().enumerate().rev() {
            if is_needed[self.inputs + at] {
                instruction
                    .operands
                    .iter()
                    .for_each(|&it| is_needed[it] = true);
            }
        }
        is_needed
    }

    pub(super) fn without_unused(mut self) -> Self {
        let is_needed = self.needed_for(self.results.iter().flatten().copied());
        let mut moved: Vec<Register> = (0..is_needed.len()).collect();
        for (old, mut instruction) in (self.inputs..).zip(std::mem::take(&mut self.instructions)) {
            if is_needed[old] {
                instruction.operands = instruction.operands.map(|it| moved[it]);
                moved[old] = self.inputs + self.instructions.len();
                self.instructions.push(instruction);
            }
        }
        self.results
            .iter_mut()
            .flatten()
            .for_each(|it| *it = moved[*it]);
        self
    }
}

fn width(range: Interval) -> f64 {
    (range.high - range.low).max(0.0)
}
