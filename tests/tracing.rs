//! The spans of the `tracing` feature. A binary of its own, since it sets the global subscriber.

use std::sync::Mutex;

use sgl::glam::Vec2;
use sgl::{Strategy, World, sgl};
use tracing::field::Field;
use tracing::span::{Attributes, Id};
use tracing_subscriber::Registry;
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

/// Each span that was opened: the names down to it, and its fields.
static SPANS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct Recorder;

impl Layer<Registry> for Recorder {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, Registry>) {
        assert_eq!(attributes.metadata().target(), "sgl");
        let scope = context.span_scope(id).unwrap().from_root();
        let mut line = Vec::from_iter(scope.map(|span| span.name())).join("/");
        attributes.record(&mut |field: &Field, value: &dyn std::fmt::Debug| {
            line += &format!(" {field}={value:?}");
        });
        SPANS.lock().unwrap().push(line);
    }
}

#[sgl::entity]
struct Sheep {
    pos: Vec2,
    #[effect(sum)]
    shove: Vec2,
}

sgl! {
    script jostle() for Sheep {
        for other in Sheep {
            if self.pos.distance(other.pos) < 1.5 {
                self.shove <- self.pos - other.pos;
            }
        }
    }

    script bleat() {
        world.emit("baa");
    }

    update amble() for Sheep {
        self.pos += self.shove;
    }
}

#[test]
fn each_step_and_index_build_has_a_span_inside_its_tick() {
    tracing::subscriber::set_global_default(Registry::default().with(Recorder)).unwrap();
    let mut world = World::new();
    world.force_strategy(Some(Strategy::Prune));
    // Enough that the script moves to one of rayon's threads.
    for x in 0..3_000_u16 {
        let pos = Vec2::new(x.into(), 0.0);
        world.spawn(Sheep { pos });
    }
    world.tick((amble(), jostle(), bleat()));
    world.query(bleat());
    assert_eq!(
        *SPANS.lock().unwrap(),
        [
            "tick number=0",
            r#"tick/script step="jostle""#,
            "tick/script/index elements=3000",
            r#"tick/script step="bleat""#,
            r#"tick/update step="amble""#,
            "query number=1",
            r#"query/script step="bleat""#,
        ]
    );

    SPANS.lock().unwrap().clear();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
    (pool.unwrap()).install(|| world.tick((jostle(), jostle(), amble())));
    let spans = SPANS.lock().unwrap();
    let plans = spans
        .iter()
        .filter(|it| *it == r#"tick/plan step="jostle""#);
    assert_eq!(
        plans.count(),
        if cfg!(feature = "parallel") { 2 } else { 0 },
        "{spans:#?}"
    );
}
