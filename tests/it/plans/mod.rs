//! Indexes, SIMD and the planner change how fast a loop runs, and never what it gives.

mod boxes_and_segments;
mod clusters_and_outliers;
mod conditions;
mod fused_loops;
mod half_tiles;
mod kept_indexes;
mod labels;
mod large_torus;
mod lattices_and_solids;
mod nested_and_dependent_loops;
mod no_added_panics;
mod no_cliffs;
mod per_entity_values;
mod picks_in_lanes;
mod planner;
mod precombined_values;
mod scaling;
mod searches_in_tiles;
mod sequels;
mod side_by_side;
mod sifted_tiles;
mod simd;
mod spatial_edge_cases;
mod type_inference;
mod uneven_worlds;
mod wrapped_by_hand;
