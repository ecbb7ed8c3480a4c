//! Headless apps, driven frame by frame.

mod game;
mod mirrors;
mod news;
mod transforms;
