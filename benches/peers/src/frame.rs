//! A whole frame in an ECS with a spatial index and a radix sort, as an expert would write it: idle
//! tufts are skipped, animation comes from a clock, and one look-up finds all of a tuft.

use crate::harness::{Contestant, contestant};
use crate::indexes::{Flat, Packed};
use crate::meadow::{Grass, News, Touch, Tuft, bulk};
use crate::scenes::grass::{
    Meadow, Script, Twist, digest_of, leans_digest, list_digest, sward_frame,
};
use crate::scenes::screen::Screen;
use crate::{gl, submit::Submitter, support::window};
use bevy_ecs::prelude::*;
use sward::{Bounds, DrawList, Hitbox, Painter, State, Vec2, Wind};

/// How far a camera may move before a kept order is sorted again.
const SLACK: f32 = 24.0;

#[derive(Component, Clone)]
struct Plant {
    position: Vec2,
    tuft: Tuft,
    tint: [u8; 4],
    since: u32,
    head_start: u8,
    variant: u8,
    state: Grass,
}

/// As large as sward's.
#[derive(Clone, Copy)]
#[repr(C)]
struct Instance {
    position: Vec2,
    scale: Vec2,
    rotation_and_lean: Vec2,
    pivot: Vec2,
    rect: [u16; 4],
    tint: [u8; 4],
    flash: [u8; 4],
}

/// A clip with an entry for every tick, so that finding the frame is one remainder.
struct Reel {
    ticks: Vec<([u16; 4], Vec2)>,
    loops: bool,
}

trait Plants {
    fn at(&mut self, index: u32) -> &mut Plant;
}

impl Plants for (hecs::View<'_, &mut Plant>, &[hecs::Entity]) {
    #[inline(always)]
    fn at(&mut self, index: u32) -> &mut Plant {
        self.0.get_mut(self.1[index as usize]).expect("it lives")
    }
}

impl Plants for (Query<'_, '_, &'static mut Plant>, &[Entity]) {
    #[inline(always)]
    fn at(&mut self, index: u32) -> &mut Plant {
        self.0.get_mut(self.1[index as usize]).expect("it lives").into_inner()
    }
}

enum Spatial {
    Flat(Flat),
    Packed(Packed, Vec<Vec2>),
}

impl Spatial {
    #[inline(always)]
    fn visit(&mut self, area: Bounds, mut visit: impl FnMut(u32, Vec2)) {
        match self {
            Self::Flat(grid) => grid.visit(area, |key, at| {
                if area.contains(at) {
                    visit(key, at);
                }
            }),
            Self::Packed(index, positions) => {
                index.visit(area, |key| visit(key as u32, positions[key]))
            }
        }
    }
}

struct Game {
    spatial: Spatial,
    /// Whether it keeps the sorted list for as long as that covers the view.
    keeps_order: bool,
    sorted_for: Option<Bounds>,
    script: Script,
    margin: f32,
    now: u32,
    news: News,
    touches: Vec<Touch>,
    active: Vec<u32>,
    lit: Vec<u32>,
    /// Sixteen variants for each state.
    reels: Vec<Reel>,
    keys: [Vec<u64>; 2],
    instances: Vec<Instance>,
    /// If it has one, a frame goes on to the last GL call.
    submitter: Option<Submitter>,
}

impl Game {
    fn new(meadow: &Meadow, flat: bool, keeps_order: bool, submits: bool) -> (Self, Vec<Plant>) {
        let mut plants = Vec::new();
        let now = meadow.script.tick as u32;
        bulk::for_each_tuft(&meadow.grass, |id, state, ticks, tuft| {
            let (position, sprite) =
                meadow.grass.position(id).zip(meadow.grass.sprite(id)).expect("it lives");
            let head_start = (sprite.phase * 60.0).round() as u8;
            let variant = sprite.variant as u8;
            plants.push(Plant {
                position,
                tuft,
                tint: sprite.tint,
                since: now - ticks,
                head_start,
                variant,
                state,
            });
        });
        let reel = |index: u16| {
            let state = Grass::ALL[usize::from(index / 16)];
            let clip = meadow.looks.clip(state, index % 16);
            let ticks = (0..(clip.duration() * 60.0).round() as u32).map(|tick| {
                let frame = clip.frames()[clip.frame_at((f64::from(tick) + 0.5) / 60.0)];
                (
                    frame.rect.map(|value| value as u16),
                    frame.pivot - Vec2::from(frame.offset.map(|offset| offset as f32)),
                )
            });
            Reel {
                ticks: ticks.collect(),
                loops: matches!(state, Grass::Idle | Grass::Kindling | Grass::Burning),
            }
        };
        let positions: Vec<_> = plants.iter().map(|plant| plant.position).collect();
        let game = Self {
            spatial: if flat {
                Spatial::Flat(Flat::new(32, &positions))
            } else {
                Spatial::Packed(Packed::new(&positions), positions)
            },
            keeps_order,
            sorted_for: None,
            script: meadow.script.clone(),
            margin: meadow.margin(),
            now,
            news: meadow.news.clone(),
            touches: Vec::new(),
            active: (0..)
                .zip(&plants)
                .filter(|(_, plant)| plant.state != Grass::Idle)
                .map(|(index, _)| index)
                .collect(),
            lit: Vec::new(),
            reels: (0..8 * 16).map(reel).collect(),
            keys: Default::default(),
            instances: Vec::new(),
            submitter: submits
                .then(|| Submitter::new(meadow.looks.clip(Grass::Idle, 0).texture(), plants.len())),
        };
        (game, plants)
    }

    fn frame(&mut self, plants: &mut impl Plants) {
        self.touch(plants);
        self.update(plants);
        let area = self.script.view().expand(self.margin);
        let covers = |sorted: Bounds| sorted.contains(area.min) && sorted.contains(area.max);
        let has_slack = self.keeps_order && self.script.pans;
        if !(self.keeps_order && self.sorted_for.is_some_and(covers)) {
            let sorted = area.expand(if has_slack { SLACK } else { 0.0 });
            self.sorted_for = Some(sorted);
            self.sort(sorted);
        }
        self.fill(plants, has_slack.then_some(area));
        if let Some(wind) = self.script.wind() {
            self.blow(wind);
        }
        if let Some(submitter) = &self.submitter {
            gl::without_rasterising(|| {
                macroquad::camera::set_camera(&window::camera(self.script.view()));
                submitter.draw(&self.instances);
            });
        }
    }

    /// Through short arrays, so that the compiler makes vector code of it.
    fn blow(&mut self, wind: Wind) {
        for instances in self.instances.chunks_mut(64) {
            let (mut xs, mut ys, mut leans) = ([0.0; 64], [0.0; 64], [0.0; 64]);
            for ((own, x), y) in instances.iter().zip(&mut xs).zip(&mut ys) {
                (*x, *y) = own.position.into();
            }
            for index in 0..64 {
                leans[index] = wind.lean([xs[index], ys[index]]);
            }
            instances.iter_mut().zip(leans).for_each(|(own, lean)| own.rotation_and_lean.y = lean);
        }
    }

    fn touch(&mut self, plants: &mut impl Plants) {
        self.touches.clear();
        self.touches.extend(self.news.sparks().chain(self.script.next().iter().copied()));
        self.news.rustled.clear();
        self.news.cut.clear();
        for &touch in &self.touches {
            let (center, radius, sector) = match touch {
                Touch::Brush { at, radius, .. } | Touch::Ignite { at, radius, .. } => {
                    (at, radius, None)
                }
                Touch::Cut { at, .. } => (at, 32.01, Some(touch.shape())),
            };
            self.spatial.visit(Bounds::new(center, center).expand(radius + 0.01), |index, at| {
                if at.distance_squared(center) > radius * radius
                    || sector.is_some_and(|sector| !sector.touches(at, Hitbox::POINT))
                {
                    return;
                }
                let plant = plants.at(index);
                let was_idle = plant.state == Grass::Idle;
                let standing = Grass::STANDING.contains(&plant.state);
                plant.state = match touch {
                    Touch::Brush { leftwards, .. } if was_idle => {
                        self.news.rustled.push(at);
                        if leftwards { Grass::BentLeft } else { Grass::BentRight }
                    }
                    Touch::Cut { .. } if standing => {
                        self.news.cut.push(at);
                        Grass::Cut
                    }
                    Touch::Ignite { vigour, .. }
                        if standing && Tuft::catches(plant.tuft.dryness, vigour) =>
                    {
                        plant.tuft.vigour = vigour;
                        plant.tuft.fuse = Tuft::fuse_for(plant.tuft.dryness);
                        Grass::Kindling
                    }
                    _ => return,
                };
                plant.since = self.now;
                self.active.extend(was_idle.then_some(index));
            });
        }
    }

    fn update(&mut self, plants: &mut impl Plants) {
        self.now += 1;
        self.active.retain(|&index| {
            let plant = plants.at(index);
            if plant.state == Grass::Kindling {
                plant.tuft.fuse -= 1;
                plant.tint =
                    Tuft::tint(plant.tuft.shade, Some(plant.tuft.fuse).filter(|&fuse| fuse > 0));
                if plant.tuft.fuse == 0 {
                    plant.state = Grass::Burning;
                    plant.since = self.now - 1;
                    self.lit.push(index);
                }
            } else if let Some((_, next)) =
                plant.state.exit().filter(|exit| self.now - plant.since >= exit.0.into())
            {
                plant.state = next;
                plant.since = self.now;
            }
            plant.state != Grass::Idle
        });
        self.lit.sort_unstable();
        self.news.lit.clear();
        self.news.lit.extend(
            self.lit
                .drain(..)
                .map(|index| (plants.at(index).position, plants.at(index).tuft.vigour)),
        );
    }

    /// On sixteenths of a unit from the top of the view, which takes only two passes.
    fn sort(&mut self, area: Bounds) {
        let [keys, spare] = &mut self.keys;
        keys.clear();
        self.spatial.visit(area, |index, at| {
            keys.push(u64::from(((at.y - area.min.y) * 16.0) as u16) << 32 | u64::from(index))
        });
        spare.resize(keys.len(), 0);
        let mut places = [[0_u32; 256]; 2];
        for key in keys.iter() {
            places[0][usize::from((key >> 32) as u8)] += 1;
            places[1][usize::from((key >> 40) as u8)] += 1;
        }
        for (shift, mut places) in [32, 40].into_iter().zip(places) {
            places.iter_mut().fold(0, |total, place| total + std::mem::replace(place, total));
            for &key in keys.iter() {
                let place = &mut places[usize::from((key >> shift) as u8)];
                spare[*place as usize] = key;
                *place += 1;
            }
            std::mem::swap(keys, spare);
        }
    }

    fn fill(&mut self, plants: &mut impl Plants, only_in: Option<Bounds>) {
        self.instances.clear();
        let instance = |plant: &Plant| {
            let reel = &self.reels[plant.state as usize * 16 + usize::from(plant.variant)];
            let age = self.now - plant.since;
            let length = reel.ticks.len() as u32;
            let (rect, pivot) = reel.ticks[if reel.loops {
                (age + u32::from(plant.head_start)) % length
            } else {
                age.min(length - 1)
            } as usize];
            Instance {
                position: plant.position,
                scale: Vec2::ONE,
                rotation_and_lean: Vec2::ZERO,
                pivot,
                rect,
                tint: plant.tint,
                flash: [0; 4],
            }
        };
        // With no test to make, `extend` knows the length and checks for room only once.
        match only_in {
            None => self
                .instances
                .extend(self.keys[0].iter().map(|&key| instance(plants.at(key as u32)))),
            Some(area) => {
                for &key in &self.keys[0] {
                    let plant = plants.at(key as u32);
                    if area.contains(plant.position) {
                        self.instances.push(instance(plant));
                    }
                }
            }
        }
    }

    fn digest(&mut self) -> u64 {
        list_digest(
            self.instances.iter().map(|instance| (instance.position, instance.rect, instance.tint)),
        ) ^ leans_digest(self.instances.iter().map(|own| (own.position, own.rotation_and_lean.y)))
    }
}

fn hecs(name: &str, (game, plants): (Game, Vec<Plant>)) -> Contestant {
    let mut world = hecs::World::new();
    let ids: Vec<_> = world.spawn_batch(plants.into_iter().map(|plant| (plant,))).collect();
    contestant(
        name,
        game,
        move |game| game.frame(&mut (world.query_mut::<&mut Plant>().view(), ids.as_slice())),
        Game::digest,
    )
}

fn bevy(name: &str, (game, plants): (Game, Vec<Plant>)) -> Contestant {
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch(plants).collect();
    let mut query = world.query::<&mut Plant>();
    contestant(
        name,
        game,
        move |game| game.frame(&mut (query.query_mut(&mut world), ids.as_slice())),
        Game::digest,
    )
}

fn painted(meadow: Meadow) -> Contestant {
    let mut painter = Painter::new();
    let step = move |(meadow, list): &mut (Meadow, DrawList)| {
        meadow.frame(list);
        gl::without_rasterising(|| window::paint(&mut painter, list, meadow.script.view()))
            .expect("the sheet is small");
    };
    contestant("sward", (meadow, DrawList::new()), step, |(_, list)| digest_of(list))
}

/// If it `submits`, it needs a window.
pub fn contestants(rows: usize, twist: Twist, submits: bool) -> Vec<Contestant> {
    let meadow = Meadow::new(rows, twist);
    let game = |flat, keeps_order| Game::new(&meadow, flat, keeps_order, submits);
    let mut all = match submits {
        true => vec![painted(meadow.clone())],
        false => vec![
            sward_frame("sward", meadow.clone(), Screen::stored()),
            sward_frame("sward-commands", meadow.clone(), Screen::plain()),
        ],
    };
    all.extend([
        hecs("hecs-flat_spatial", game(true, false)),
        hecs("hecs-static_aabb2d", game(false, false)),
        bevy("bevy-flat_spatial", game(true, false)),
        bevy("bevy-static_aabb2d", game(false, false)),
        hecs("hecs-kept-order", game(true, true)),
        bevy("bevy-kept-order", game(true, true)),
    ]);
    all
}
