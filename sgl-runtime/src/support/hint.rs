//! Hints to the compiler.

/// Marks a branch as seldom taken. Unlike a call of a cold function, it costs no registers.
#[cold]
#[inline(always)]
pub fn seldom() {}
