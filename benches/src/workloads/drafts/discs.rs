use crate::scripted::Scripted;
use peers::drafts::discs::{DT, FOLLOWED, LARGEST, LUNGE, PERSONAL, SIGHT, VIEW, axis, scene};
use sgl::glam::Vec2;
use sgl::{Step, World, sgl};

#[sgl::entity]
struct Disc {
    pos: Vec2,
    heading: Vec2,
    radius: f32,
    result: Vec2,
    #[effect(sum)]
    total: Vec2,
}

sgl! {
    script separate() for Disc {
        for other in Disc {
            let away = self.pos - other.pos;
            let overlap = self.radius + other.radius - away.length();
            if other != self && overlap > 0.0 {
                self.total <- away.normalize_or_zero() * overlap;
            }
        }
    }

    script look() for Disc {
        for other in Disc {
            let to = other.pos - self.pos;
            if to.length() - other.radius < SIGHT && to.dot(self.heading) > VIEW * to.length() {
                self.total <- to;
            }
        }
    }

    fn hit(from: Vec2, heading: Vec2, centre: Vec2, radius: f32) -> Option<f32> {
        let along = (centre - from).dot(heading).clamp(0.0, LUNGE);
        (centre.distance(from + heading * along) < radius).then_some(along)
    }

    script sweep() for Disc {
        for other in Disc {
            if other != self
                && let Some(along) = hit(
                    self.pos,
                    self.heading,
                    other.pos,
                    self.radius + other.radius,
                )
            {
                self.total <- Vec2::new(1.0, along);
            }
        }
    }

    script align() for Disc {
        for other in Disc {
            if other != self && self.pos.distance(other.pos) < SIGHT {
                self.total <- axis(other.heading) * other.radius;
            }
        }
    }

    script follow() for Disc {
        accum headings: Vec<Vec2> with smallest(FOLLOWED) over other in Disc {
            let distance = self.pos.distance(other.pos);
            if other != self && distance < SIGHT {
                headings <- other.heading by distance;
            }
        }
        self.total <- headings.iter().sum::<Vec2>();
    }

    script flee() for Disc {
        accum threat: Option<Vec2> with argmin, room: Vec2 with sum over other in Disc {
            if other == self {
                continue;
            }
            let away = self.pos - other.pos;
            if other.radius == LARGEST {
                threat <- away by away.length();
            }
            if away.length() < PERSONAL {
                room <- away;
            }
        }
        self.total <- threat.unwrap_or_default() + room;
    }

    update drift() for Disc {
        self.result = self.total;
        self.pos += self.heading * DT;
    }
}

fn start(size: usize, script: impl Step + Copy + 'static) -> Scripted {
    let mut world = World::new();
    for disc in scene(size) {
        world.spawn(Disc {
            pos: disc.pos,
            heading: disc.heading,
            radius: disc.radius,
            result: disc.result,
        });
    }
    Scripted::new(
        world,
        move |world| world.tick((script, drift())),
        |world| {
            (world.iter::<Disc>())
                .map(|it| peers::observe_motion(it.pos, it.result))
                .collect()
        },
    )
}

pub fn separation(size: usize) -> Scripted {
    start(size, separate())
}

pub fn cones(size: usize) -> Scripted {
    start(size, look())
}

pub fn sweeps(size: usize) -> Scripted {
    start(size, sweep())
}

pub fn alignment(size: usize) -> Scripted {
    start(size, align())
}

pub fn following(size: usize) -> Scripted {
    start(size, follow())
}

pub fn fleeing(size: usize) -> Scripted {
    start(size, flee())
}
