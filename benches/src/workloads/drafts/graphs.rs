use crate::scripted::Scripted;
use peers::drafts::graphs::{Network, board, board_side, is_on_next, observe};
use sgl::glam::IVec2;
use sgl::{Id, Torus, World, sgl};

#[sgl::entity]
struct Cell {
    pos: IVec2,
    is_on: bool,
    #[effect(sum)]
    heard: u8,
}

#[sgl::entity]
struct Node {
    links: Vec<Id<Node>>,
    is_on: bool,
    #[effect(sum)]
    heard: u8,
}

sgl! {
    script count(map: Torus<IVec2>) for Cell {
        for cell in Cell {
            if cell.is_on && cell != self && map.distance_squared(self.pos, cell.pos) <= 2 {
                self.heard <- 1;
            }
        }
    }

    update live() for Cell {
        self.is_on = is_on_next(self.is_on, self.heard);
    }

    script tell() for Node {
        if self.is_on {
            for node in self.links {
                node.heard <- 1;
            }
        }
    }

    update switch() for Node {
        self.is_on = is_on_next(self.is_on, self.heard);
    }
}

pub fn life(size: usize) -> Scripted {
    let (side, mut world) = (board_side(size) as i32, World::new());
    for (at, is_on) in (0..).zip(board(size)) {
        let pos = IVec2::new(at % side, at / side);
        world.spawn(Cell { pos, is_on });
    }
    let map = Torus::new(IVec2::splat(side));
    Scripted::new(
        world,
        move |world| world.tick((count(map), live())),
        |world| observe(world.columns::<Cell>().is_on),
    )
}

pub fn network(size: usize) -> Scripted {
    let (Network { is_on, links }, mut world) = (Network::new(size), World::new());
    let spawn = |is_on| {
        world.spawn(Node {
            links: Vec::new(),
            is_on,
        })
    };
    let ids: Vec<_> = is_on.into_iter().map(spawn).collect();
    for (node, links) in world.iter_mut::<Node>().zip(links) {
        *node.links = links.iter().map(|&to| ids[to as usize]).collect();
    }
    Scripted::new(
        world,
        |world| world.tick((tell(), switch())),
        |world| observe(world.columns::<Node>().is_on),
    )
}
