//! sgl.
