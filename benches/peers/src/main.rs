//! sward against the best libraries:
//! `cargo run --release --manifest-path benches/peers/Cargo.toml -- [--json] [SCENE]`.

mod bullets;
mod crowd;
mod frame;
mod holes;
mod indexes;
mod route;
mod submit;
mod sweep;
mod switch;

use harness::{Options, Scene, scene};
use scenes::grass::{FIRE_JOB, FRAME_JOB, PAN_JOB, Twist};
use scenes::points::{QUERY_JOB, REBIN_JOB};
use sward_examples::{meadow, support};
use sward_peers::{gl, harness, scenes};

const DEMO_JOB: &str =
    "frame as the demo draws it, with a moving camera and wind, up to the last GL call";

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
    scene("frame", FRAME_JOB, 40, |rows| frame::contestants(rows, Twist::None, false)),
    scene("demo", DEMO_JOB, 40, |rows| frame::contestants(rows, Twist::PanAndWind, true))
        .in_a_window(),
    scene("pan", PAN_JOB, 40, |rows| frame::contestants(rows, Twist::Pan, false)),
    scene("fire", FIRE_JOB, 40, |rows| frame::contestants(rows, Twist::Fire, false)),
];

fn main() {
    let options = support::cli::or_exit(Options::parse(SCENES));
    let run = move |has_window| harness::run(SCENES, &options, support::times::now, has_window);
    if support::window::can_open() {
        support::window::open("sward: peers", async move { run(true) });
    } else {
        support::cli::or_exit(run(false));
    }
}
