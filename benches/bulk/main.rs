//! sward against per-object code: `cargo bench --bench bulk -- [--json] [SCENE]`. Try `--help`.

mod battle;
mod crowd;
mod dormant;
mod grass;
mod holes;
mod horde;
mod jam;
mod levels;
mod moving;
mod rollback;
mod spikes;
mod squads;
mod streaming;
mod sweep;
mod threads;
mod timers;
mod towers;
mod vectors;
mod volley;
mod walkers;

#[path = "../../examples/shared"]
mod examples {
    pub mod allocator;
    #[allow(dead_code, reason = "the benchmarks play only a part of it")]
    pub mod game;
    pub mod horde;
    pub mod meadow;
    pub mod support;
}
#[path = "../shared"]
mod shared {
    pub mod harness;
    pub mod scenes;
}

use examples::{allocator, game as grass_game, horde as game, meadow, support};
use harness::{Contestant, Options, Scene, scene};
use scenes::bullets;
use scenes::grass::{DEMO_JOB, FIRE_JOB, FRAME_JOB, GRASS_JOB, PAN_JOB, Twist};
use scenes::points::{self, Buckets, Points, QUERY_JOB, RADIUS, REBIN_JOB, Sward};
use shared::{harness, scenes};

const SCENES: &[Scene] = &[
    scene("sweep", scenes::sweep::JOB, 20, |rows| sweep::contestants(rows, 1)),
    scene("grass", GRASS_JOB, 100, grass::tick).at_sizes(&[100, 1_000, 10_000, 100_000, 1_000_000]),
    scene("crowd", scenes::crowd::JOB, 3, crowd::contestants)
        .measured_by(scenes::crowd::MEASURE, 0.01)
        .at_sizes(&[1_000, 20_000, 100_000, 1_000_000]),
    scene("horde", horde::JOB, 50, horde::contestants)
        .measured_by(horde::MEASURE, 0.2)
        .at_sizes(&[50_000, 100_000, 200_000]),
    scene("jam", jam::JOB, 900, jam::contestants)
        .measured_by(scenes::crowd::MEASURE, 0.25)
        .at_sizes(&[10_000, 100_000]),
    scene("battle", battle::JOB, 50, battle::contestants)
        .measured_by(battle::MEASURE, 0.1)
        .at_sizes(&[10_000, 100_000]),
    scene("towers", towers::JOB, 3, towers::contestants).at_sizes(&[10_000, 100_000]),
    scene("squads", squads::JOB, squads::BETWEEN_ORDERS, squads::contestants)
        .measured_by(squads::MEASURE, 0.0)
        .played_for(3 * squads::BETWEEN_ORDERS)
        .at_sizes(&[20_000, 100_000]),
    scene("walkers", walkers::WALKERS_JOB, 20, walkers::walkers),
    scene("sparks", walkers::SPARKS_JOB, 20, walkers::sparks),
    scene("embers", "sparks, whose colour and size change over their lives", 20, walkers::embers),
    scene("volley", volley::JOB, 20, volley::contestants),
    scene("bullets", bullets::JOB, 100, |rows| {
        bullets::sward(rows).into_iter().chain([bullets::structs(rows)]).collect()
    }),
    scene("dormant", dormant::JOB, 3, dormant::contestants).measured_by(dormant::MEASURE, 0.001),
    scene("holes", scenes::holes::JOB, 20, |rows| holes::contestants(rows, 90)),
    scene("holes-50", "holes, with half of the rows", 20, |rows| holes::contestants(rows, 50)),
    scene("holes-10", "holes, with a tenth of the rows", 20, |rows| holes::contestants(rows, 10)),
    scene("crops", timers::CROPS_JOB, 3000, timers::crops),
    scene("effects", timers::EFFECTS_JOB, 400, timers::effects),
    scene("query", QUERY_JOB, 2, |rows| queries(&Points::new(rows))),
    scene("rebin", REBIN_JOB, 3, |rows| {
        let points = Points::new(rows);
        let sward = points::rebin("sward", Sward::new(RADIUS, &points), points.clone());
        vec![sward, points::rebin("buckets", Buckets::new(&points), points)]
    }),
    scene("frame", FRAME_JOB, 40, |rows| grass::frame(rows, Twist::None)),
    scene(
        "scale",
        "frame, with the same view and activity in a world ten times as large",
        40,
        grass::scale,
    ),
    scene(
        "threads",
        "a compute-bound schedule on two threads, and on one",
        2,
        threads::contestants,
    ),
    scene(
        "rollback",
        "restore the meadow from a snapshot, or copy as many bytes",
        1,
        grass::rollback,
    ),
    scene("resimulate", rollback::RESIMULATE_JOB, 3, rollback::resimulate).at_sizes(&[1_000_000]),
    scene("checksum", dormant::CHECKSUM_JOB, 3, dormant::checksum).at_sizes(&[200_000]),
    scene("save", rollback::SAVE_JOB, 1, rollback::save),
    scene(
        "barrage",
        "bullets move, are tested against 100 targets, and a twentieth are drawn",
        5,
        moving::barrage,
    ),
    scene("movers", "three rows move among still ones, and are queried and drawn", 50, moving::few),
    scene("all-active", "sweep, with every row active", 20, |rows| sweep::contestants(rows, 100)),
    scene("half-empty", "sweep, after a random half of the rows have gone", 20, |rows| {
        sweep::survivors(rows, rows / 2)
    }),
    scene("burst", "sweep, after all but a random thousandth have gone", 20, |rows| {
        sweep::survivors(rows, rows.div_ceil(1000))
    }),
    scene("crowded", "query, with a tenth of the rows all in nine cells", 1, |rows| {
        queries(&Points::within(rows / 10, 2.9 * RADIUS))
    }),
    scene(
        "cell-size",
        "query, with cells that are ten and a hundred times too small or large",
        1,
        |rows| {
            let points = Points::new(rows);
            let sizes = [
                ("sward", 1.0),
                ("sward-0.01x", 0.01),
                ("sward-0.1x", 0.1),
                ("sward-10x", 10.0),
                ("sward-100x", 100.0),
            ];
            sizes
                .map(|(name, factor)| {
                    points::query(name, Sward::new(RADIUS * factor, &points), points.clone())
                })
                .into()
        },
    ),
    scene("spikes", spikes::JOB, 300, spikes::contestants)
        .played_for(spikes::FRAMES)
        .at_sizes(&[1_000_000]),
    scene("stream", streaming::WALK_JOB, 1, streaming::walk)
        .measured_by(streaming::RATIO, 0.0)
        .played_for(streaming::FRAMES)
        .at_sizes(&[100_000]),
    scene("teleport", streaming::TELEPORT_JOB, 1, streaming::teleport)
        .measured_by(streaming::WORST, 0.0)
        .played_for(600)
        .at_sizes(&[100_000]),
    scene("autosave", streaming::AUTOSAVE_JOB, 1, streaming::autosave)
        .measured_by(streaming::WORST, 0.0)
        .played_for(1500)
        .at_sizes(&[1_000_000]),
    scene("scatter-chunks", "scatter, in chunks of 2,000", 1, levels::scatter_chunks)
        .at_sizes(&[1_000_000]),
    scene("scatter", levels::SCATTER_JOB, 1, levels::scatter).at_sizes(&[1_000_000]),
    scene("re-aim", levels::AIM_JOB, 1, levels::aim).played_for(2000).at_sizes(&[2048 * 2048]),
    scene("demo", DEMO_JOB, 40, |rows| grass::frame(rows, Twist::PanAndWind)),
    scene("pan", PAN_JOB, 40, |rows| grass::frame(rows, Twist::Pan)),
    scene("fire", FIRE_JOB, 40, |rows| grass::frame(rows, Twist::Fire)),
];

fn queries(points: &Points) -> Vec<Contestant> {
    points::sward_queries(points)
        .into_iter()
        .chain([points::query("buckets", Buckets::new(points), points.clone())])
        .collect()
}

fn main() {
    support::cli::or_exit(
        Options::parse(SCENES)
            .and_then(|options| harness::run(SCENES, &options, support::times::now, false)),
    );
}
