//! The horde example's whole tick and draw list, against the same game on plain `Vec`s.

mod plain;
pub mod world;

use crate::game::art::{self, Art};
use crate::game::{self, Autopilot, Game, Input, measure::discs, measure::spacing, rules};
use crate::harness::{Contestant, contestant, measure, threaded};
use crate::scenes::screen::Screen;
use std::{cell::RefCell, hint::black_box};
use sward::{Handle, Level, Schedule, prelude::*};

pub const JOB: &str = "the horde example's whole tick and draw list";
pub const MEASURE: &str = "median spacing";
/// The game is first played this long, so that the horde has gathered at the gaps.
const WARM_UP: usize = 600;
/// Then each contestant plays the next ticks over and over, so that none is left with a denser crowd.
const LOOP: usize = 60;
/// The example's own view.
const VIEW: Vec2 = Vec2::new(640.0, 360.0);

struct Session {
    start: Game,
    inputs: Vec<Input>,
    ticks: usize,
    game: Game,
    level: Handle<Level>,
    art: Art,
    screen: Screen,
}

impl Session {
    fn step(&mut self) {
        if self.ticks.is_multiple_of(LOOP) {
            self.game.clone_from(&self.start);
        }
        tick(&mut self.game, self.inputs[self.ticks % LOOP]);
        self.ticks += 1;
        self.art
            .draw(&mut self.game, &self.level, &mut self.screen.list, VIEW, 0.5)
            .expect("it is a game");
        self.screen.finish();
    }
}

fn tick(game: &mut Game, input: Input) {
    // A schedule cannot be sent to a pool.
    thread_local!(static SCHEDULE: RefCell<Schedule> = rules::schedule().into());
    *game.get_mut().expect("it is a resource") = input;
    SCHEDULE.with_borrow_mut(|schedule| schedule.run(game)).expect("it has every resource");
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let level: Handle<Level> = art::embedded().get(art::LEVEL).expect("it is embedded");
    let mut game = game::new(&level, rows as u32, 1, false).expect("the level has ground");
    let mut autopilot = Autopilot::new(1);
    let mut play = |game: &mut Game| {
        let input = autopilot.input(game).expect("it is a game");
        tick(game, input);
        input
    };
    (0..if cfg!(debug_assertions) { LOOP } else { WARM_UP }).for_each(|_| _ = play(&mut game));
    let start = game.clone();
    let inputs: Vec<_> = (0..LOOP).map(|_| play(&mut game)).collect();

    let sward = |name, threads| {
        let mut start = start.clone();
        let art = Art::dress(&mut start, &level).expect("it is embedded");
        let (game, inputs, level) = (start.clone(), inputs.clone(), level.clone());
        let session =
            Session { start, inputs, ticks: 0, game, level, art, screen: Screen::stored() };
        threaded(name, threads, session, Session::step, |session| {
            measure(spacing(discs(session.game.get().expect("it is a resource"))).into())
        })
    };
    let mut all = vec![sward("sward", 1), sward("sward-2-threads", 2)];
    let (start, mut ticks, mut quads) = (plain::Game::like(&start, &level), 0, Vec::new());
    let first = start.clone();
    let step = move |game: &mut plain::Game| {
        if ticks % LOOP == 0 {
            game.clone_from(&start);
        }
        game.tick(inputs[ticks % LOOP]);
        ticks += 1;
        game.draw(VIEW, &mut quads);
        black_box(&quads);
    };
    all.push(contestant("plain", first, step, |game| measure(spacing(game.discs()).into())));
    all
}
