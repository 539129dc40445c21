//! Twenty squads get their orders in one tick.

use crate::allocator;
use crate::harness::{Contestant, contestant, measure};
use crate::support::dice::Dice;
use sward::prelude::*;

pub const JOB: &str = "20 squads on 512 x 512 tiles, a tenth of them wall, are all sent to random goals every five seconds";
pub const MEASURE: &str = "MB of routes";
pub const BETWEEN_ORDERS: usize = 300;
const SQUADS: u8 = 20;
const DT: f32 = 1.0 / 60.0;

table! { struct Unit { velocity: Vec2, squad: u8 } enum Orders { Marching } }

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let (mut walls, mut dice) = (TileMap::new([512, 512], [16.0, 16.0]), Dice(1));
    for _ in 0..512 * 512 / 160 {
        let [x, y] = [(); 2].map(|()| dice.below(512) as i32);
        walls.fill((0..16).map(|index| [x + index % 4, y + index / 4]), Layers::ALL);
    }
    let (area, radius) =
        (walls.bounds(), (rows as f32 / f32::from(SQUADS) * 80.0 / std::f32::consts::PI).sqrt());
    let camps: Vec<_> =
        (0..SQUADS).map(|_| dice.point(area.min + radius, area.max - radius)).collect();
    let mut units = Field::new(16.0);
    let unit = |_| {
        let squad = dice.below(SQUADS.into()) as u8;
        let at =
            camps[usize::from(squad)] + dice.direction() * radius * dice.between(0.0, 1.0).sqrt();
        (Body::at(at).with_hitbox(Hitbox::circle(4.0)), Unit { squad, ..Unit::default() })
    };
    units.spawn_many(Orders::Marching, (0..rows).map(unit)).slide(&walls);
    units.step(DT);

    let mut ticks = 0_usize;
    let step = move |routes: &mut FlowFields| {
        if ticks.is_multiple_of(BETWEEN_ORDERS) {
            (0..SQUADS).for_each(|squad| routes.aim(squad.into(), dice.point(area.min, area.max)));
        }
        ticks += 1;
        let marching = units.select(Orders::Marching).follow_routes(
            routes,
            &walls,
            Unit::squad,
            Unit::velocity,
            60.0,
        );
        marching.integrate(Unit::velocity, DT).separate(Crowding::new()).slide(&walls);
        units.step(DT);
    };
    // It is taken just before the next orders, so forgetting the routes changes nothing.
    let megabytes = |routes: &mut FlowFields| {
        measure(-allocator::measure(|| *routes = FlowFields::new()).1.bytes as f64 / 1e6 + 1e-9)
    };
    vec![contestant("sward", FlowFields::new(), step, megabytes)]
}
