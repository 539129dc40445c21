//! The rules. They know nothing of the network, and depend on nothing but the inputs.

use crate::hero::{self, Hero};
use crate::meadow::{DT, News, Touch, Tuft, bulk, land::Land};
use crate::support::dice::Dice;
use serde::{Deserialize, Serialize};
use sward::{World, prelude::*};

const TILE: f32 = 16.0;

table! {
    pub struct Monster { velocity: Vec2 }
    pub enum Life { Chasing, Dying }
}

/// What one player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Keys {
    pub walk: [i8; 2],
    pub swing: bool,
    pub cast: bool,
}

impl Keys {
    /// A player who changes its mind every few ticks, which is what makes the other's guesses wrong.
    pub fn scripted(seed: u64, player: usize, tick: i32) -> Self {
        let mut dice = Dice(crate::support::hash([seed, player as u64, tick as u64 / 13]));
        Self {
            walk: [(); 2].map(|()| dice.below(3) as i8 - 1),
            swing: dice.below(2) == 0,
            cast: dice.below(12) == 0,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Player {
    pub hero: Hero,
    pub slain: u32,
}

pub type Game = World<Resources>;
type Resources = (Land, Dice, [Player; 2], News, TileMap, FlowField, Field<Tuft>, Field<Monster>);

pub fn new(land: Land, crowd: u32) -> Game {
    let (mut dice, bounds) = (Dice(land.seed), land.bounds());
    let side = (bounds.size().x / TILE).ceil() as u32;
    let mut walls = TileMap::new([side; 2], [TILE; 2]).with_origin(bounds.min);
    for _ in 0..side * side / 150 {
        let size = if dice.below(2) == 0 { [70.0, 1.0] } else { [1.0, 70.0] };
        let wall = Bounds::centered(dice.point(bounds.min, bounds.max), size);
        walls.fill(walls.tiles_in(wall).filter(|_| wall.center().length() > 90.0), Layers::ALL);
    }

    let mut monsters = Field::new(16.0);
    monsters.rules(Life::Dying).after(0.25, Despawn).fade_out(0.25);
    (0..crowd).for_each(|_| add_monster(&mut monsters, &walls, &mut dice));
    let mut grass = bulk::plant(land);
    // Few tufts change in a tick, so this is what makes the snapshots cheap. The whole crowd moves, and gains nothing by it.
    grass.track_changes();

    let mut players = <[Player; 2]>::default();
    (players[0].hero.position.x, players[1].hero.position.x) = (-20.0, 20.0);
    World::with_resources((
        land,
        dice,
        players,
        News::default(),
        walls,
        FlowField::new(),
        grass,
        monsters,
    ))
}

/// On open ground, away from the middle.
fn add_monster(monsters: &mut Field<Monster>, walls: &TileMap, dice: &mut Dice) {
    let bounds = walls.bounds();
    let is_fit = |at: &Vec2| {
        at.length() > bounds.size().x / 4.0 && walls.solid(walls.tile_at(*at)) == Layers::NONE
    };
    let at = std::iter::repeat_with(|| dice.point(bounds.min, bounds.max))
        .find(is_fit)
        .expect("it never ends");
    let look = Sprite::new().with_variant(dice.below(3) as u16).with_phase(dice.between(0.0, 1.0));
    monsters.spawn(
        Life::Chasing,
        Body::at(at).with_hitbox(Hitbox::circle(4.0)).with_sprite(look),
        Monster::default(),
    );
}

pub fn tick(game: &mut Game, keys: [Keys; 2]) {
    let (land, dice, players, news, walls, routes, grass, monsters) = game
        .view::<(
            &Land,
            &mut Dice,
            &mut [Player; 2],
            &mut News,
            &TileMap,
            &mut FlowField,
            &mut Field<Tuft>,
            &mut Field<Monster>,
        )>()
        .expect("they are its resources");
    let mut touches = Vec::new();
    for (Player { hero, slain }, Keys { walk, swing, cast }) in players.iter_mut().zip(keys) {
        let (from, walk) = (hero.position, Vec2::from(walk.map(f32::from)).normalize_or_zero());
        hero::act_within(hero, &hero::Input { walk, aim: None, swing, cast }, land.bounds());
        hero.position =
            walls.slide(Ray::between(from, hero.position).with_radius(5.0), Layers::ALL);
        hero.stride = hero.position - from;
        for touch in hero.touches() {
            if !matches!(touch, Touch::Brush { .. }) {
                *slain += monsters.select(touch.shape()).in_state(Life::Chasing).switch(Life::Dying)
                    as u32;
            }
            touches.push(touch);
        }
    }
    bulk::tick(grass, &touches, news);

    routes.aim_at_many(walls, players.iter().map(|player| player.hero.position));
    monsters
        .select(Life::Chasing)
        .follow(routes, Monster::velocity, 40.0)
        .integrate(Monster::velocity, DT)
        .separate(Crowding::new())
        .slide(walls)
        .face(Monster::velocity, Facing::Flip);
    monsters.step(DT);
    (0..monsters.expired(Life::Dying).len()).for_each(|_| add_monster(monsters, walls, dice));
}
