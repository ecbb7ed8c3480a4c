//! The syntax tree of an `sgl!` block.
//!
//! Each name in it is already resolved to its declaration. Printing a node gives back the user's
//! tokens with their spans, so a pass rewrites a body by replacing nodes with [`Expr::Verbatim`].

mod behaviour;
mod expr;
mod item;
mod name;
mod parties;
mod print;
mod statement;
mod visit;

pub use behaviour::{Behaviour, RUNS_LEFT, START, Variant};
pub use expr::{
    Arguments, Arm, Assign, Binary, Call, Cast, Closure, Expr, Field, Group, If, MacroCall,
    MacroKind, Match, Matches, MethodCall, Other, Reference, Test,
};
pub use item::{Body, Function, Item, Kind, Program};
pub use name::{Assumption, Meaning, Name, Origin, Pattern, Variable, VariableId, WorldPart};
pub use parties::{Access, Parties, Party, Presence};
pub use statement::{
    Accumulator, Block, Demand, Do, Key, Let, Loop, Requirement, Send, Sequel, ShapeKind, Source,
    Stmt, Target,
};
