//! The engine against naive models and brute force.

mod arrivals;
mod assets;
mod clips;
#[path = "../common/mod.rs"]
mod common;
mod cost_model;
mod costs;
mod crowds;
#[allow(dead_code)]
#[path = "../../examples/shared/support/dice.rs"]
mod dice;
mod draw_list;
mod draw_model;
mod draw_paths;
mod effects;
mod field;
mod field_model;
mod grid;
mod history;
mod inspection;
mod looks;
mod materials;
mod mazes;
#[path = "../../examples/shared/medley.rs"]
mod medley;
mod neighbors;
mod outline;
mod paths;
mod regions;
mod requests;
mod routes;
mod scatter;
mod scattered;
mod schedule;
mod shapes;
mod sleep;
#[cfg(feature = "serde")]
mod snapshots;
mod squads;
mod stores;
mod sweeps;
mod table;
mod targets;
#[cfg(feature = "rayon")]
mod threads;
mod tile_layers;
mod tile_maps;
mod timers;
mod updates;
mod verbs;
mod walls;

/// Where `medley` looks for its dice.
mod support {
    pub(crate) use crate::dice;
}

#[test]
fn every_vector_level_agrees() {
    common::at_every_vector_level(&[
        "regions::",
        "grid::",
        "history::",
        "paths::",
        "field_model::",
        "draw_model::",
        "draw_paths::",
        "stores::a_texture",
        "crowds::agree",
        "crowds::the_bits",
        "neighbors::",
        "verbs::",
        "updates::",
        "scattered::",
        "timers::agree",
        "walls::agree",
        "targets::the_best",
        "routes::distances",
        "routes::every_row",
    ]);
}

#[test]
fn a_filter_that_matches_no_test_is_refused() {
    let message = common::panic_of(|| common::at_every_vector_level(&["regions::", "renamed::"]));
    assert_eq!(message, "no test matches \"renamed::\"");
}
