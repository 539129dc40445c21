//! The slowest frames of a world with no edge, and of a game that saves itself.

use crate::grass_game::{Game, art, hero::Hero};
use crate::harness::{Contestant, contestant, measure};
use crate::meadow::{Tuft, land::Land};
use crate::scenes::grass::{Meadow, Twist};
use crate::scenes::screen::Screen;
use crate::support::times::now;
use sward::{Assets, Autosave, prelude::*};

pub const WALK_JOB: &str =
    "a tick and a frame of the endless meadow, as its tour walks past a shift of the origin";
pub const TELEPORT_JOB: &str = "stream, after a jump of a million units";
pub const AUTOSAVE_JOB: &str =
    "a tick of the demo's grass, which saves itself on another thread every ten seconds";
pub const RATIO: &str = "times the median in the worst frame";
pub const WORST: &str = "ms in the worst frame";
/// By then the tour has gone over 4,096 units.
pub const FRAMES: usize = 4800;

/// Each frame counts with the least of its times in three plays, which leaves out the stalls of a shared machine.
fn with_worst_frame<F: FnMut() + 'static>(
    frames: usize,
    is_ratio: bool,
    start: impl Fn() -> F + 'static,
) -> Vec<Contestant> {
    let (mut frame, mut known) = (start(), None);
    let worst = move |has_run: &mut bool| {
        if !*has_run {
            return 0;
        }
        *known.get_or_insert_with(|| {
            let mut least = vec![f64::INFINITY; frames];
            for mut frame in (0..3).map(|_| start()) {
                for least in &mut least {
                    let began = now();
                    frame();
                    *least = least.min(now() - began);
                }
            }
            least.sort_by(f64::total_cmp);
            measure(least[frames - 1] / if is_ratio { least[frames / 2] } else { 1e-3 })
        })
    };
    let step = move |has_run: &mut bool| {
        frame();
        *has_run = true;
    };
    vec![contestant("sward", false, step, worst)]
}

/// The first frames, which are paid for while loading, have been played.
fn endless(rows: usize, jump: f32) -> impl FnMut() + use<> {
    let land = Land { seed: 1, tufts: rows as u32 };
    let mut game = Game::endless(land, Assets::new(art::embedded())).expect("its art is built in");
    let mut screen = Screen::stored();
    let mut frame = move |jump: f32| {
        game.world.get_mut::<Hero>().expect("it is a resource").position += jump;
        game.tick(game.tour_input());
        game.draw(&mut screen.list, game.view(Vec2::new(1280.0, 720.0), 1.0, 0.5), 0.5);
        screen.finish();
    };
    (0..60).for_each(|_| frame(0.0));
    let mut jump = jump;
    move || frame(std::mem::take(&mut jump))
}

pub fn walk(rows: usize) -> Vec<Contestant> {
    with_worst_frame(FRAMES, true, move || endless(rows, 0.0))
}

pub fn teleport(rows: usize) -> Vec<Contestant> {
    with_worst_frame(600, false, move || endless(rows, 1e6))
}

pub fn autosave(rows: usize) -> Vec<Contestant> {
    /// The file goes with it.
    struct Saver(Option<Autosave<Field<Tuft>>>, std::path::PathBuf);

    impl Drop for Saver {
        fn drop(&mut self) {
            self.0 = None;
            _ = std::fs::remove_file(&self.1);
        }
    }

    let path = std::env::temp_dir().join(format!("sward-bench-{}.save", std::process::id()));
    with_worst_frame(1500, false, move || {
        let (mut meadow, mut ticks) = (Meadow::new(rows, Twist::None), 0);
        let mut saver = Saver(Some(Autosave::new(&mut meadow.grass, &path)), path.clone());
        let mut frame = move || {
            let saver = &mut saver;
            let autosave = saver.0.as_mut().expect("it has not been dropped");
            meadow.tick();
            ticks += 1;
            if ticks % 600 == 0 {
                autosave.request();
            }
            autosave.update(&mut meadow.grass).transpose().expect("the game is saved");
        };
        (0..60).for_each(|_| frame());
        frame
    })
}
