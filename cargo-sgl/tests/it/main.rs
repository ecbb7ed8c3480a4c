//! Runs the command as a user would.

mod fmt;
mod fmt_properties;
mod programs;
mod saves;
mod support;
