//! A* as entities and scripts. Each squad expands one node per tick, so a long search never stalls a
//! frame, and a snapshot of the world holds every search in progress.
//!
//! A search runs from the goal back to the squad. Each node then points at the next waypoint on the
//! way to the goal, and the nodes themselves are the route.

use sgl::glam::{IVec2, Vec2};
use sgl::{Id, Ref, Step, sgl};

/// The distance between neighbouring waypoints.
pub const CELL: f32 = 2.0;
/// How far a waypoint keeps from any rock.
const CLEARANCE: f32 = 2.0;

#[sgl::entity]
pub struct Rock {
    pub pos: Vec2,
    pub radius: f32,
}

#[sgl::entity]
pub struct Squad {
    pub start: IVec2,
    pub goal: IVec2,
    /// The first waypoint, once the search has reached the start.
    pub route: Option<Id<Node>>,
}

/// A way to the goal: its length, and the node to go to first.
#[derive(Clone, Copy)]
pub struct Way {
    pub cost: i32,
    pub next: Option<Id<Node>>,
}

#[sgl::entity]
pub struct Node {
    pub squad: Id<Squad>,
    pub cell: IVec2,
    pub way: Way,
    pub open: bool,

    #[effect(any)]
    expanded: bool,
    #[effect(argmin by i32)]
    shortcut: Option<Way>,
}

sgl! {
    script expand() for Squad {
        if self.route.is_some() {
            return;
        }
        accum best with argmin over node in Node {
            if node.squad == self.id() && node.open {
                // Of equal estimates, the one that has come further is likelier to be right.
                best <- node by (node.way.cost + cost(node.cell, self.start), -node.way.cost);
            }
        }
        let Some(best) = best else { return };
        best.expanded <- true;
        if best.cell == self.start {
            request set_out(self, best.id());
            return;
        }
        for step in [
            (1, 0),
            (1, 1),
            (0, 1),
            (-1, 1),
            (-1, 0),
            (-1, -1),
            (0, -1),
            (1, -1),
        ] {
            do reach(best, best.cell + IVec2::from(step));
        }
    }

    /// Opens a node at `cell`, or offers the one that is there a way through `from`.
    action reach(from: Ref<'_, Node>, cell: IVec2) {
        let pos: Vec2 = centre(cell);
        accum blocked with any over rock in Rock {
            if pos.distance(rock.pos) < CLEARANCE + rock.radius {
                blocked <- true;
            }
        }
        accum known: Option<Id<Node>> with priority over node in Node {
            if node.squad == from.squad && node.cell == cell {
                known <- node.id();
            }
        }
        let way = Way {
            cost: from.way.cost + cost(from.cell, cell),
            next: Some(from.id()),
        };
        if let Some(known) = known {
            known.shortcut <- way by way.cost;
        } else if !blocked {
            world.spawn(Node {
                squad: from.squad,
                cell,
                way,
                open: true,
            });
        }
    }

    update relax() for Node {
        self.open &= !self.expanded;
        if let Some(way) = self.shortcut
            && way.cost < self.way.cost
        {
            self.way = way;
        }
    }

    transaction set_out(squad: &mut Squad, first: Id<Node>) {
        squad.route = Some(first);
    }
}

/// The cost between two cells over open ground: 10 for a straight step and 14 for a diagonal.
fn cost(from: IVec2, to: IVec2) -> i32 {
    let gap = (to - from).abs();
    10 * gap.max_element() + 4 * gap.min_element()
}

pub fn centre(cell: IVec2) -> Vec2 {
    cell.as_vec2() * CELL
}

/// Spawns a squad, and the first node of its search.
pub fn begin(world: &mut sgl::World, start: IVec2, goal: IVec2) -> Id<Squad> {
    let squad = world.spawn(Squad {
        start,
        goal,
        route: None,
    });
    world.spawn(Node {
        squad,
        cell: goal,
        way: Way {
            cost: 0,
            next: None,
        },
        open: true,
    });
    squad
}

pub fn steps() -> impl Step {
    (expand(), relax())
}
