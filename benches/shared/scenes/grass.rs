//! The demo's meadow, with a script of walkers, swords and fires in place of a player.

use super::screen::Screen;
use crate::harness::{Contestant, bits, contestant, unordered};
use crate::meadow::{Grass, Looks, News, Touch, Tuft, WIND_STRENGTH, bulk, land::Land, wind};
use crate::support::dice::{Dice, heading};
use crate::support::hash;
use std::rc::Rc;
use sward::{Command, Sheet, State, Style, Wind, prelude::*};

pub const GRASS_JOB: &str = "one tick of the demo's rules, with about 1% of the tufts active";
pub const FRAME_JOB: &str =
    "grass, and a draw list of 20,000 tufts (or a fifth, if fewer), culled and sorted";
pub const PAN_JOB: &str = "frame, with a camera that moves in every frame";
pub const DEMO_JOB: &str =
    "frame as the demo draws it: the camera moves, and wind leans every tuft in view";
pub const FIRE_JOB: &str = "frame, with the whole view set alight again and again";
const PERIOD: usize = 1200;

#[derive(Clone, Copy, PartialEq)]
pub enum Twist {
    None,
    Pan,
    PanAndWind,
    Fire,
}

/// What happens in each tick, and what the camera sees.
#[derive(Clone)]
pub struct Script {
    touches: Rc<[Vec<Touch>]>,
    view: Bounds,
    pub pans: bool,
    is_windy: bool,
    pub tick: usize,
}

impl Script {
    /// Per 100,000 tufts: forty walkers, a sword swing every 12 ticks and a fireball every 90.
    fn new(land: Land, twist: Twist) -> Self {
        let mut dice = Dice(6);
        let bounds = land.bounds();
        let share = land.tufts as f32 / 100_000.0;
        let view = Bounds::centered(
            [0.0, 0.0],
            bounds.size() * (0.2 / share.max(1.0)).sqrt() * Vec2::new(4.0 / 3.0, 0.75),
        );
        let radius = (bounds.size().x / 4.0).min(140.0);
        let inner = bounds.expand(-radius);
        let walkers: Vec<_> = (0..(40.0 * share).ceil() as usize)
            .map(|_| (dice.point(inner.min, inner.max), dice.between(0.0, 6.3)))
            .collect();
        let touches = (0..PERIOD).map(|tick| {
            let due = |every: f32| {
                ((tick + 1) as f32 * share / every) as usize
                    - (tick as f32 * share / every) as usize
            };
            // A meadow too small for a whole walker has one for part of the time.
            let walking = walkers.iter().filter(|_| ((tick % 200) as f32) < 200.0 * 40.0 * share);
            let mut touches: Vec<_> = walking
                .map(|&(center, start)| {
                    let outwards =
                        heading(start + tick as f32 / PERIOD as f32 * std::f32::consts::TAU);
                    Touch::Brush {
                        at: center + outwards * radius,
                        radius: 6.5,
                        leftwards: outwards.y > 0.0,
                    }
                })
                .collect();
            touches.extend((0..due(12.0)).map(|_| Touch::Cut {
                at: dice.point(bounds.min, bounds.max),
                facing: dice.direction(),
            }));
            touches.extend((0..due(90.0)).map(|_| Touch::Ignite {
                at: dice.point(bounds.min, bounds.max),
                radius: 15.0,
                vigour: Tuft::BLAZE,
            }));
            if twist == Twist::Fire && tick % 10 == 0 {
                touches.push(Touch::Ignite {
                    at: dice.point(view.min, view.max),
                    radius: view.size().y / 5.0,
                    vigour: 11,
                });
            }
            touches
        });
        Self {
            touches: touches.collect(),
            view,
            pans: matches!(twist, Twist::Pan | Twist::PanAndWind),
            is_windy: twist == Twist::PanAndWind,
            tick: 0,
        }
    }

    pub fn next(&mut self) -> &[Touch] {
        self.tick += 1;
        &self.touches[self.tick % PERIOD]
    }

    pub fn wind(&self) -> Option<Wind> {
        self.is_windy.then(|| wind(self.tick as f64 / 60.0))
    }

    /// A panning camera goes round a circle at about the player's walking speed.
    pub fn view(&self) -> Bounds {
        let offset = if self.pans {
            heading((self.tick % 600) as f32 / 95.5) * self.view.size().y.min(800.0) / 7.0
        } else {
            Vec2::ZERO
        };
        Bounds::new(self.view.min + offset, self.view.max + offset)
    }
}

/// A meadow in which the script has been running long enough to be steady.
#[derive(Clone)]
pub struct Meadow {
    pub grass: Field<Tuft>,
    pub news: News,
    pub script: Script,
    pub looks: Looks,
}

impl Meadow {
    pub fn new(rows: usize, twist: Twist) -> Self {
        let land = Land { seed: 1, tufts: rows as u32 };
        Self::of(bulk::plant(land), Script::new(land, twist))
    }

    /// The same tufts and script, with nine times as many again growing round them.
    pub fn tenfold(rows: usize) -> Self {
        let land = Land { seed: 1, tufts: rows as u32 };
        let keep_out = land.bounds().expand(130.0);
        let outer = Land { tufts: 12 * land.tufts + 9000, ..land }
            .tufts()
            .filter(|tuft| !keep_out.contains(tuft.0));
        let mut outer = outer.take(9 * rows).peekable();
        let mut tufts = Vec::new();
        // Row by row from the top, as a meadow of that size would be planted.
        for tuft in land.tufts() {
            tufts.extend(std::iter::from_fn(|| outer.next_if(|outer| outer.0.y < tuft.0.y)));
            tufts.push(tuft);
        }
        tufts.extend(outer);
        assert_eq!(tufts.len(), 10 * rows);
        let mut grass = bulk::empty();
        grass.spawn_many(
            Grass::Idle,
            tufts.into_iter().map(|(at, sprite, tuft)| (Body::at(at).with_sprite(sprite), tuft)),
        );
        Self::of(grass, Script::new(land, Twist::None))
    }

    fn of(mut grass: Field<Tuft>, script: Script) -> Self {
        let sheet = Sheet::from_json(
            include_bytes!("../../../assets/meadow.json"),
            include_bytes!("../../../assets/meadow.png"),
        );
        let looks = Looks::new(&sheet.expect("the sheet is sound")).expect("it has every state");
        bulk::dress(&mut grass, &looks);
        let mut meadow = Self { grass, news: News::default(), script, looks };
        (0..PERIOD).for_each(|_| meadow.tick());
        meadow
    }

    pub fn tick(&mut self) {
        bulk::tick(&mut self.grass, self.script.next(), &mut self.news);
    }

    pub fn active_share(&self) -> f32 {
        1.0 - self.grass.count(Grass::Idle) as f32 / self.grass.len() as f32
    }

    /// How far outside the view a tuft's position can be for the draw list to take it.
    pub fn margin(&self) -> f32 {
        self.reach() * if self.script.is_windy { 1.0 + WIND_STRENGTH } else { 1.0 }
    }

    /// Plays a tick, and lists what the camera then sees.
    pub fn frame(&mut self, list: &mut DrawList) {
        self.tick();
        let style = Style::new().in_wind(self.script.wind().unwrap_or_default());
        list.begin(self.script.view()).add_styled(&self.grass, style);
    }

    fn reach(&self) -> f32 {
        let frames =
            Grass::ALL.iter().flat_map(|&state| self.looks.of(state)).flat_map(Clip::frames);
        frames.fold(0.0, |margin, frame| {
            let pivot = frame.pivot - Vec2::from(frame.offset.map(|offset| offset as f32));
            margin.max(
                pivot
                    .abs()
                    .max((Vec2::new(frame.rect[2] as f32, frame.rect[3] as f32) - pivot).abs())
                    .length(),
            )
        })
    }
}

/// Of the position, source and tint of each instance. Only the order of equal depths is left free.
pub fn list_digest(instances: impl Iterator<Item = (Vec2, [u16; 4], [u8; 4])>) -> u64 {
    unordered(instances.scan((f32::MIN, 0), |(y, level), (position, source, tint)| {
        (*y, *level) = (position.y, *level + u64::from(position.y != *y));
        Some(hash([
            *level,
            // Interpolation turns a negative zero into a positive one.
            bits(position + 0.0),
            hash(source.map(u64::from)),
            u32::from_le_bytes(tint).into(),
        ]))
    }))
}

/// The same whatever their order.
pub fn leans_digest(leans: impl Iterator<Item = (Vec2, f32)>) -> u64 {
    let leaning = leans.filter(|&(_, lean)| lean != 0.0);
    leaning
        .fold(0, |sum, (at, lean)| sum.wrapping_add(hash([bits(at + 0.0), lean.to_bits().into()])))
}

pub fn digest_of<M>(list: &mut DrawList<M>) -> u64 {
    let batches = list
        .commands()
        .filter_map(|command| if let Command::Batch(batch) = command { Some(batch) } else { None });
    let instances: Vec<_> = batches.flat_map(|batch| batch.instances).collect();
    list_digest(instances.iter().map(|own| (own.position, own.rect, own.tint)))
        ^ leans_digest(instances.iter().map(|own| (own.position, own.lean)))
}

pub fn sward_frame(name: &str, meadow: Meadow, screen: Screen) -> Contestant {
    let step = |(meadow, screen): &mut (Meadow, Screen)| {
        meadow.frame(&mut screen.list);
        screen.finish();
    };
    contestant(name, (meadow, screen), step, |(_, screen)| digest_of(&mut screen.list))
}
