//! sward against the best libraries:
//! `cargo run --release --manifest-path benches/peers/Cargo.toml -- [--json] [SCENE]`.

mod bullets;
mod crowd;
mod frame;
mod holes;
mod indexes;
mod route;
mod sweep;
mod switch;

use harness::{Options, Scene, scene};
use scenes::grass::{DEMO_JOB, FIRE_JOB, FRAME_JOB, PAN_JOB, Twist};
use scenes::points::{QUERY_JOB, REBIN_JOB};
use sward_examples::{meadow, support};
use sward_peers::{harness, scenes};

const SCENES: &[Scene] = &[
    scene("sweep", scenes::sweep::JOB, 20, sweep::contestants),
    scene("switch", scenes::switch::JOB, 10, switch::contestants),
    scene("holes", scenes::holes::JOB, 20, |rows| holes::contestants(rows, 90)),
    scene("holes-50", "holes, with half of the rows", 20, |rows| holes::contestants(rows, 50)),
    scene("holes-10", "holes, with a tenth of the rows", 20, |rows| holes::contestants(rows, 10)),
    scene("bullets", scenes::bullets::JOB, 100, bullets::contestants),
    scene("crowd", scenes::crowd::JOB, 25, crowd::contestants)
        .measured_by(scenes::crowd::MEASURE, 0.5)
        .at_sizes(&[1_000, 20_000]),
    scene("route", route::JOB, 3, route::contestants).at_sizes(&[512 * 512]),
    scene("query", QUERY_JOB, 2, indexes::queries),
    scene("rebin", REBIN_JOB, 3, indexes::rebins),
    scene("frame", FRAME_JOB, 40, |rows| frame::contestants(rows, Twist::None)),
    scene("demo", DEMO_JOB, 40, |rows| frame::contestants(rows, Twist::PanAndWind)),
    scene("pan", PAN_JOB, 40, |rows| frame::contestants(rows, Twist::Pan)),
    scene("fire", FIRE_JOB, 40, |rows| frame::contestants(rows, Twist::Fire)),
];

fn main() {
    support::cli::or_exit(
        Options::parse(SCENES)
            .and_then(|options| harness::run(SCENES, &options, support::times::now)),
    );
}
