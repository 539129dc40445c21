//! Random sequences of small calls, played in two worlds, one ten times the size of the other.

use crate::costs::{DT, Grass, SIDES, Tuft, VIEW, meadow};
use crate::{clips::strip, dice::Dice, outline::Outline};
use sward::{Matches, Where, Work, prelude::*};

table! {
    pub struct Shot { pub velocity: Vec2, pub count: u32, pub target: Option<Id<Tuft>> }
    pub enum Flight { Flying }
}

pub struct Game {
    pub field: Field<Tuft>,
    pub shots: Field<Shot>,
    pub list: DrawList,
    pub view: Bounds,
    pub dice: Dice,
}

pub const CALLS: u32 = 40;

impl Game {
    pub fn new(side: usize, seed: u64) -> Self {
        let mut game = Game {
            field: meadow(side),
            shots: Field::new(16.0),
            list: DrawList::new(),
            view: VIEW,
            dice: Dice(seed),
        };
        game.field.rules(Grass::Idle).after(1e5, Grass::Rare);
        game.shots.spawn_many(
            Flight::Flying,
            (0..30).map(|x| {
                (Body::at([x as f32 * 9.0, 3.0]).with_hitbox(Hitbox::circle(3.0)), Shot::default())
            }),
        );
        game.end_frame();
        game
    }

    pub fn call(&mut self, call: u32) {
        let Self { field, shots, dice, .. } = self;
        let at = dice.point(Vec2::splat(-300.0), Vec2::splat(300.0));
        let near = Shape::circle(at, dice.between(4.0, 40.0));
        let wide = Shape::circle(at, 150.0);
        let way = dice.direction();
        let state = Grass::ALL[dice.below(4) as usize];
        let rare = Grass::ALL[1 + dice.below(3) as usize];
        let layers = Layers::only(1 + dice.below(3));
        let size = [6.0, 20.0, 200.0][dice.below(3) as usize];
        let hitbox = Outline::random(dice, size).hitbox;
        let amount = dice.between(0.0, 2.0);
        let id = field.nearest(at, 50.0, ..).unwrap_or_default();
        let everywhere = Shape::circle(at, f32::INFINITY);
        match call {
            0 => _ = field.spawn(state, Body::at(at).with_hitbox(hitbox), Tuft { velocity: way }),
            1 => {
                _ = field.spawn_many(
                    rare,
                    (0..20).map(|index| (at + way * index as f32, Tuft { velocity: way })),
                )
            }
            2 => _ = field.select(near).in_state(rare).despawn(),
            3 => _ = field.select(near).switch(state),
            4 => _ = field.select(rare).switch(Grass::Idle),
            5 => _ = field.select(wide).move_by(way),
            6 => {
                _ = field
                    .select(rare)
                    .aim(Tuft::velocity, at, 30.0)
                    .integrate(Tuft::velocity, DT)
                    .face(Tuft::velocity, Facing::EightWay)
            }
            7 => _ = field.move_to(id, at * 0.9),
            8 => {
                _ = field.teleport(id, [Vec2::NAN, way * 1e9, way * 1e5][(amount * 1.49) as usize])
            }
            9 => _ = field.set_hitbox(id, hitbox),
            10 => _ = field.set_footprint(id, hitbox),
            11 => _ = field.set_layers(id, layers),
            12 => _ = field.set_age(id, amount),
            13 => field.sprite_mut(id).into_iter().for_each(|mut sprite| {
                *sprite = sprite.with_scale([size * amount, 1.0]).with_speed(amount)
            }),
            14 => _ = field.select(near).flash(amount),
            15 => _ = field.rules(rare).after(amount, Grass::Idle).fade_out(amount / 2.0),
            16 => {
                _ = field.rules(rare).clip(strip(1 + size as u32 % 7, 0.1)).after_clip(Grass::Idle)
            }
            17 => _ = field.rules(Grass::Idle).after(1e5 + amount, Grass::Rare),
            18 => _ = field.cast(Ray::between(at, at + way * 200.0).with_radius(amount), state),
            19 => _ = field.cast(Ray::new(at, way), rare),
            20 => field.cast_all(Ray::new(at + way * 3e3, way), .., &mut Vec::new()),
            21 => _ = field.nearest(at, f32::INFINITY, (rare, Where(|id: Id<Tuft>| id.row() > 0))),
            22 => _ = field.nearest(at, f32::INFINITY, layers),
            23 => _ = field.query((rare, everywhere)).len(),
            24 => _ = field.query((layers, everywhere)).len(),
            25 => _ = field.query(Shape::circle(at + way * 2e4, 9e3)).len(),
            26 => field.pairs_within(rare, .., &mut Vec::new()),
            27 => field.overlaps(.., shots, .., &mut Vec::new()),
            28 => shots.contacts(.., field, state, |_, _, _| {}),
            29 => field.query_many([near; 40], .., &mut Matches::new()),
            30 => _ = field.select(near).separate(Crowding::new()).keep_out_of_own(rare),
            31 => _ = field.select(near).keep_out_of_own(Grass::Idle),
            32 => _ = field.select(near).neighborhood(12.0, ..).mean_offset(Tuft::velocity),
            33 => {
                _ = shots
                    .select(..)
                    .find_nearest(field, state, 80.0, Shot::target)
                    .keep_out_of(field, ..)
            }
            34 => _ = field.select(near).respawn(rare, || (at, Tuft::default())),
            35 => {
                _ = field.select(near).each(|_, row| {
                    _ = row.neighbors(Shape::circle(row.position(), 9.0), state).count()
                })
            }
            36 => {
                _ = field
                    .select(Entered(rare))
                    .update(sward::Position, (), |at, ()| at + way)
                    .wrap(VIEW.expand(200.0))
            }
            37 => self.view = Bounds::centered(at / 2.0, VIEW.size()),
            38 => self.view = Bounds::centered(self.view.center() + way * 3.0, VIEW.size()),
            _ => {
                _ = field
                    .query([Grass::Burning, Grass::Rare])
                    .outside(VIEW)
                    .column(Tuft::velocity)
                    .sum()
            }
        }
    }

    pub fn end_frame(&mut self) {
        self.field.step(DT);
        self.shots.step(DT);
        self.list.begin(self.view).interpolate(0.5).add(&self.field).commands().count();
    }
}

#[test]
fn the_work_of_any_calls_does_not_follow_the_size_of_the_world() {
    for seed in 0..3 {
        let [small, large] = SIDES.map(|side| {
            let mut game = Game::new(side, seed);
            let mut calls = Dice(seed + 99);
            let mut frame = || {
                let chosen: Vec<_> = (0..calls.below(5)).map(|_| calls.below(CALLS)).collect();
                let mut costs: Vec<_> = chosen
                    .iter()
                    .map(|&call| (call, Work::measure(|| game.call(call)).total()))
                    .collect();
                costs.push((CALLS, Work::measure(|| game.end_frame()).total()));
                costs
            };
            (0..1200).map(|_| frame()).collect::<Vec<_>>()
        });
        for call in 0..=CALLS {
            let [small, large] = [&small, &large].map(|frames| {
                let mut costs: Vec<_> = frames
                    .iter()
                    .flatten()
                    .filter(|cost| cost.0 == call)
                    .map(|cost| cost.1)
                    .collect();
                costs.sort_unstable();
                [costs[costs.len() / 2], costs[costs.len() - 1]]
            });
            assert!(
                (0..2).all(|which| large[which] <= 2 * small[which] + 300),
                "seed {seed}, call {call}: the median and worst are {small:?} and {large:?}"
            );
        }
    }
}
