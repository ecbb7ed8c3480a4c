//! The panel, driven as a person would drive it.

mod charts;
mod entity;
mod game;
mod table;
mod timeline;
