//! Two armies in one field: their world, and how a level becomes one. It needs no window.
#![allow(dead_code, reason = "each program uses a part")]

pub mod art;
pub mod rules;

use crate::horde::ground;
use crate::support::{cli::Result, dice::Dice};
use serde::{Deserialize, Serialize};
use sward::{Level, World, prelude::*};

pub const DT: f32 = 1.0 / 60.0;
/// Routes ignore the gate, so that squads walk up to it and break it. Water does not stop sight.
pub const FEET: Layers = Layers::only(0);
pub const ROUTES: Layers = Layers::only(1);
pub const SIGHT: Layers = Layers::only(2);
/// The player's army and the other one.
pub const TEAMS: [Layers; 2] = [Layers::only(3), Layers::only(4)];
/// Of both armies. The player's are the even ones.
pub const SQUADS: usize = 40;
pub const RADIUS: f32 = 3.0;
pub const FULL_HEALTH: f32 = 20.0;

table! {
    pub struct Soldier {
        pub velocity: Vec2,
        pub speed: f32,
        /// How near it has to be to strike.
        pub reach: f32,
        pub health: f32 = FULL_HEALTH,
        pub squad: u8,
        pub target: Option<Id<Soldier>>,
    }
    pub enum Arm { Sword, Bow }
    pub tags Mark { Recovering, Wounded, Poisoned }
}
table! {
    pub struct Arrow { pub velocity: Vec2, pub target: Option<Id<Soldier>>, pub struck: [Option<Id<Soldier>>; 1] }
    pub enum Volley { Red, Blue }
}
table! { pub struct Puff {} pub enum Smoke { Rising } }

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Gate {
    pub tiles: Vec<[i32; 2]>,
    /// From 1 down to 0, at which it is broken.
    pub health: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Command {
    pub ticks: u64,
    /// Whether the player's squads find their own way to the enemy too.
    pub is_on_autopilot: bool,
    /// Where some soldier of each squad lately stood.
    pub banners: Vec<Option<Vec2>>,
}

pub type Game =
    World<(TileMap, FlowFields, Gate, Command, Field<Soldier>, Field<Arrow>, Field<Puff>)>;

/// Each army of `count` camps round the object `red` or `blue`, or else in the middle of its half of the level.
pub fn new(level: &Level, count: u32, seed: u64, is_on_autopilot: bool) -> Result<Game> {
    let mut walls = ground::walls(level, FEET | ROUTES)?;
    let gate = Gate { tiles: ground::door_tiles(level), health: 1.0 };
    walls.fill(gate.tiles.iter().copied(), FEET | SIGHT);

    let (mut soldiers, mut dice, area) = (Field::new(16.0), Dice(seed), level.bounds());
    for (team, (name, facing)) in [("red", 1.0), ("blue", -1.0)].into_iter().enumerate() {
        let camp = level
            .object(name)
            .map_or(area.center() - Vec2::X * facing * area.size().x / 4.0, |camp| camp.position);
        let places = camp_places(&walls, camp, facing, count as usize);
        if places.is_empty() && count > 0 {
            return Err(format!("the level {} has no open ground", level.name()).into());
        }
        // Ten bands from north to south, each with a squad of swords beside one of bows.
        for (band, places) in places.chunks(places.len().div_ceil(SQUADS / 4).max(1)).enumerate() {
            let (swords, bows) = places.split_at(places.len() * 2 / 3);
            for (rank, (arm, reach, places)) in
                [(Arm::Sword, 4.0, swords), (Arm::Bow, 150.0, bows)].into_iter().enumerate()
            {
                let squad = (4 * band + 2 * rank + team) as u8;
                let soldier = |&at: &Vec2| {
                    let sprite = Sprite::new()
                        .with_variant(team as u16)
                        .with_phase(dice.between(0.0, 1.0))
                        .with_scale([facing, 1.0]);
                    let body = Body::at(at + dice.direction())
                        .with_hitbox(Hitbox::circle(RADIUS))
                        .with_layers(FEET | TEAMS[team]);
                    (
                        body.with_sprite(sprite),
                        Soldier {
                            speed: dice.between(44.0, 52.0),
                            reach,
                            squad,
                            ..Soldier::default()
                        },
                    )
                };
                soldiers.spawn_many(arm, places.iter().map(soldier));
            }
        }
    }

    let (mut arrows, mut puffs) = (Field::new(16.0), Field::new(32.0));
    Volley::ALL.iter().for_each(|&volley| _ = arrows.rules(volley).after(0.7, Despawn));
    puffs.rules(Smoke::Rising).after(0.33, Despawn);
    let routes = FlowFields::new().with_layers(ROUTES).with_clearance(RADIUS);
    let command = Command { ticks: 0, is_on_autopilot, banners: vec![None; SQUADS] };
    Ok(World::with_resources((walls, routes, gate, command, soldiers, arrows, puffs)))
}

/// Four places in each of the open tiles that are nearest to `camp`, from north to south. Where those run out, places are shared.
fn camp_places(walls: &TileMap, camp: Vec2, facing: f32, count: usize) -> Vec<Vec2> {
    let tiles = walls.tiles_in(walls.bounds()).filter(|&tile| !walls.solid(tile).intersects(FEET));
    let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]]
        .map(|signs| Vec2::from(signs) * walls.tile_size() / 4.0);
    let mut places: Vec<_> = tiles
        .flat_map(|tile| corners.map(|corner| walls.bounds_of(tile).center() + corner))
        .collect();
    places.retain(|at| (at.x - walls.bounds().center().x) * facing < 0.0);
    let key =
        |at: &Vec2| (((*at - camp) * Vec2::new(1.6, 1.0)).abs().max_element(), at.y, at.x * facing);
    places.sort_by(|a, b| key(a).partial_cmp(&key(b)).expect("tiles are at finite places"));
    let mut places: Vec<_> = places.iter().copied().cycle().take(count).collect();
    places.sort_by(|a, b| a.y.total_cmp(&b.y));
    places
}

/// How many soldiers each army has left.
pub fn strengths(soldiers: &Field<Soldier>) -> [usize; 2] {
    TEAMS.map(|team| soldiers.query(team).len())
}
