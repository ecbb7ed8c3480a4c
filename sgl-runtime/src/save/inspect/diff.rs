//! Where two saves differ.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display, Write};

use super::{Contents, Node, SavedRow, SavedTable};

/// One place where two worlds differ: see [`World::diff`](crate::World::diff).
///
/// It prints as `Unit#3.gear.Sword.edge: 1.5 vs 2.0`, with our value first.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The type's name in saves, or `None` for the world's own seed, ticks and so on.
    pub entity: Option<String>,
    /// The bits of the entity's id, or `None` for what concerns a whole type or the world.
    pub id: Option<u64>,
    /// The way to the value, such as `route[2].laps`. It is empty for a whole entity.
    pub path: String,
    /// Our value, or `None` if only the other world has one.
    pub ours: Option<String>,
    /// The other world's value, or `None` if only ours has one.
    pub theirs: Option<String>,
    /// The likely cause, where the two values do not show it.
    pub note: Option<&'static str>,
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = &self.path;
        match (&self.entity, self.id) {
            (None, _) => write!(f, "the world's {path}"),
            (Some(entity), None) => write!(f, "{entity}'s {path}"),
            (Some(entity), Some(id)) if path.is_empty() || path.starts_with('[') => {
                write!(f, "{entity}#{id}{path}")
            }
            (Some(entity), Some(id)) => write!(f, "{entity}#{id}.{path}"),
        }?;
        let [ours, theirs] =
            [&self.ours, &self.theirs].map(|it| it.as_deref().unwrap_or("nothing"));
        write!(f, ": {ours} vs {theirs}")?;
        self.note.map_or(Ok(()), |note| write!(f, " ({note})"))
    }
}

const REORDERED: &str = "the same elements in another order; if this is a `HashSet`, whose order \
                         differs from run to run, use a `BTreeSet`";
const ROWS_REORDERED: &str = "the same entities in another order; the host's `despawn` moves rows \
                              until the next tick";

impl Contents<'_> {
    /// The world's own settings come first, then each type by name, and its entities by id.
    pub fn diff(&self, other: &Contents<'_>) -> Vec<Difference> {
        let mut found = Differences::default();
        found.compare("game version", self.game_version, other.game_version);
        found.compare("seed", self.seed, other.seed);
        found.compare("ticks", self.ticks, other.ticks);
        let [ours, theirs] =
            [self.forced_strategy, other.forced_strategy].map(|it| format!("{it:?}"));
        found.compare("forced strategy", ours, theirs);

        let tables = paired(&self.tables, &other.tables, |table| table.name.clone());
        for (name, [ours, theirs]) in tables {
            (found.entity, found.id) = (Some(name), None);
            let next_id = |table: Option<&SavedTable<'_>>| table.map_or(1, |it| it.next_id);
            found.compare("next id", next_id(ours), next_id(theirs));
            let [ours, theirs] = [ours, theirs].map(|it| it.map_or(&[][..], |it| &it.rows));
            found.row_order(ours, theirs);
            for (id, [ours, theirs]) in paired(ours, theirs, |row| row.id) {
                found.id = Some(id);
                let ours = ours.map(|row| self.entity(row));
                let theirs = theirs.map(|row| other.entity(row));
                found.values(ours.as_ref(), theirs.as_ref());
            }
        }
        found.all
    }
}

/// Matches the items of two sides by key.
fn paired<'a, T, K: Ord>(
    ours: &'a [T],
    theirs: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> BTreeMap<K, [Option<&'a T>; 2]> {
    let mut pairs = BTreeMap::<K, [Option<&T>; 2]>::new();
    for (side, items) in [ours, theirs].into_iter().enumerate() {
        for item in items {
            pairs.entry(key(item)).or_default()[side] = Some(item);
        }
    }
    pairs
}

/// What has been found so far, and the place that is being compared.
#[derive(Default)]
struct Differences {
    all: Vec<Difference>,
    entity: Option<String>,
    id: Option<u64>,
    path: String,
}

impl Differences {
    fn report(&mut self, [ours, theirs]: [Option<String>; 2], note: Option<&'static str>) {
        self.all.push(Difference {
            entity: self.entity.clone(),
            id: self.id,
            path: self.path.strip_prefix('.').unwrap_or(&self.path).to_owned(),
            ours,
            theirs,
            note,
        });
    }

    fn within(&mut self, step: impl Display, compare: impl FnOnce(&mut Self)) {
        let len = self.path.len();
        write!(self.path, "{step}").expect("a `String` takes any text");
        compare(self);
        self.path.truncate(len);
    }

    fn compare<T: Display + PartialEq>(&mut self, name: &str, ours: T, theirs: T) {
        if ours != theirs {
            let both = [ours, theirs].map(|it| Some(it.to_string()));
            self.within(name, |found| found.report(both, None));
        }
    }

    /// Reports the first row whose id differs, if both sides have the same ids.
    fn row_order(&mut self, ours: &[SavedRow<'_>], theirs: &[SavedRow<'_>]) {
        let ids = |rows: &[SavedRow<'_>]| BTreeSet::from_iter(rows.iter().map(|row| row.id));
        let moved = ours.iter().zip(theirs).position(|(a, b)| a.id != b.id);
        if let Some(row) = moved.filter(|_| ids(ours) == ids(theirs)) {
            let both = [ours[row].id, theirs[row].id].map(|id| Some(format!("#{id}")));
            let report = |found: &mut Self| found.report(both, Some(ROWS_REORDERED));
            self.within(format_args!("row {row}"), report);
        }
    }

    fn values<'a>(&mut self, ours: Option<&Node<'a>>, theirs: Option<&Node<'a>>) {
        match (ours, theirs) {
            _ if ours == theirs => {}
            (Some(ours), Some(theirs)) => self.unequal(ours, theirs),
            _ => self.report([ours, theirs].map(|it| it.map(Node::to_string)), None),
        }
    }

    fn unequal<'a>(&mut self, ours: &Node<'a>, theirs: &Node<'a>) {
        match (ours, theirs) {
            (Node::Struct(a), Node::Struct(b)) => {
                let added = b.iter().filter(|(name, _)| ours.field(name).is_none());
                for (name, _) in a.iter().chain(added) {
                    let (ours, theirs) = (ours.field(name), theirs.field(name));
                    self.within(format_args!(".{name}"), |it| it.values(ours, theirs));
                }
            }
            (Node::Map(a), Node::Map(b)) => {
                for (key, entries) in paired(a, b, |entry| &entry.0) {
                    let [ours, theirs] = entries.map(|entry| entry.map(|entry| &entry.1));
                    self.within(format_args!("[{key}]"), |it| it.values(ours, theirs));
                }
            }
            (Node::List(a), Node::List(b)) if are_reordered(a, b) => {
                self.report(
                    [ours, theirs].map(|it| Some(it.to_string())),
                    Some(REORDERED),
                );
            }
            (Node::List(a), Node::List(b)) => self.lists(a, b),
            (Node::Tuple(name, a), Node::Tuple(other, b)) if name == other && !is_vector(a) => {
                for at in 0..a.len().max(b.len()) {
                    self.within(format_args!(".{at}"), |it| it.values(a.get(at), b.get(at)));
                }
            }
            (Node::Variant(name, Some(a)), Node::Variant(other, Some(b))) if name == other => {
                self.within(format_args!(".{name}"), |it| it.unequal(a, b));
            }
            (Node::Newtype(name, a), Node::Newtype(other, b))
                if name == other && !matches!(**a, Node::Number(..)) =>
            {
                self.unequal(a, b);
            }
            (Node::Option(Some(a)), Node::Option(Some(b))) => self.unequal(a, b),
            _ => {
                let mut both = [ours, theirs].map(Node::to_string);
                if both[0] == both[1] {
                    both = [ours, theirs].map(|it| format!("{it} as {}", inner_type(it)));
                }
                self.report(both.map(Some), None);
            }
        }
    }

    fn lists<'a>(&mut self, ours: &[Node<'a>], theirs: &[Node<'a>]) {
        // Leaving out a common end keeps one insertion from showing as a change to all that follow.
        let same_start = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
        let ends = ours[same_start..]
            .iter()
            .rev()
            .zip(theirs[same_start..].iter().rev());
        let same_end = ends.take_while(|(a, b)| a == b).count();
        let [ours, theirs] = [ours, theirs].map(|list| &list[..list.len() - same_end]);
        for at in same_start..ours.len().max(theirs.len()) {
            self.within(format_args!("[{at}]"), |it| {
                it.values(ours.get(at), theirs.get(at))
            });
        }
    }
}

/// Whether two lists that differ have the same elements, and not merely by way of lists inside.
fn are_reordered<'a>(ours: &[Node<'a>], theirs: &[Node<'a>]) -> bool {
    if ours.len() != theirs.len() {
        return false;
    }
    let [mut ours, mut theirs] = [ours, theirs]
        .map(|list| Vec::from_iter(list.iter().cloned().map(Node::with_lists_sorted)));
    let is_same_order = ours == theirs;
    ours.sort();
    theirs.sort();
    !is_same_order && ours == theirs
}

/// A few numbers read best together.
fn is_vector(members: &[Node<'_>]) -> bool {
    members.len() <= 4 && members.iter().all(|it| matches!(it, Node::Number(..)))
}

/// The type that tells apart two values that print alike.
fn inner_type(node: &Node<'_>) -> String {
    match node {
        Node::Newtype(_, inner) => inner_type(inner),
        Node::Tuple(_, members) => Vec::from_iter(members.iter().map(inner_type)).join(", "),
        _ => node.type_name(),
    }
}
