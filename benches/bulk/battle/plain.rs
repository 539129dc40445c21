//! The battle as a careful programmer would write it, with a grid for each side. Its rows queue, but do not pass each other or sleep.

use super::{DT, RADIUS, RANGE, REACH, SPEED};
use crate::horde::world::{Cells, Disc, Map, TILE};
use sward::prelude::*;

/// The side of a coarse cell. One with no foe in or beside it spares its soldiers the search.
const SECTOR: f32 = RANGE + RADIUS;

#[derive(Clone, Copy, Default)]
struct Soldier {
    at: Vec2,
    velocity: Vec2,
    march: Vec2,
    health: f32,
    slowness: f32,
    target: Option<u32>,
}

#[derive(Clone)]
pub struct Game {
    soldiers: Vec<Soldier>,
    map: Map,
    grids: [Cells; 2],
    /// For each sector, a bit for each side that is in it or beside it.
    sectors: Vec<u8>,
    sector_columns: usize,
}

impl Game {
    pub fn like(field: &Field<super::Soldier>, walls: &TileMap) -> Self {
        let (all, world) = (field.query(..), walls.bounds().size());
        let solid: Vec<_> =
            walls.tiles_in(walls.bounds()).map(|tile| walls.solid(tile) != Layers::NONE).collect();
        let [sector_columns, lines] =
            (world / SECTOR).to_array().map(|sectors| sectors as usize + 3);
        let mut game = Self {
            soldiers: all
                .positions()
                .zip(all.iter())
                .map(|(at, (_, row))| Soldier { at, march: *row.march, ..Soldier::default() })
                .collect(),
            map: Map {
                size: walls.size().map(|side| side as usize),
                stops_walkers: solid.clone(),
                stops_shots: solid,
                goal: 0,
                distances: Vec::new(),
                ways: Vec::new(),
            },
            grids: [(); 2].map(|()| Cells::new(world, RADIUS)),
            sectors: vec![0; sector_columns * lines],
            sector_columns,
        };
        game.bin();
        game
    }

    pub fn engaged(&self) -> f64 {
        self.soldiers.iter().filter(|soldier| soldier.target.is_some()).count() as f64
            / self.soldiers.len() as f64
    }

    pub fn tick(&mut self) {
        // The grids are a push out of date, which the search can bear.
        self.find_foes();
        self.walk();
        self.bin();
        self.separate();
        for row in 0..self.soldiers.len() {
            let Soldier { at, target: Some(target), .. } = self.soldiers[row] else { continue };
            let foe = &mut self.soldiers[target as usize];
            foe.health -= if foe.at.distance(at) <= REACH + RADIUS { DT } else { 0.0 };
        }
    }

    fn bin(&mut self) {
        for (grid, is_red) in self.grids.iter_mut().zip([true, false]) {
            let own = self
                .soldiers
                .iter()
                .zip(0..)
                .filter(|(soldier, _)| (soldier.march.x > 0.0) == is_red);
            grid.fill(own.map(|(soldier, row)| Disc { at: soldier.at, radius: RADIUS, row }));
        }
    }

    /// Steps from tile to tile along the line.
    fn sees(map: &Map, from: Vec2, to: Vec2) -> bool {
        let (way, mut tile, last) = (to - from, map.tile(from), map.tile(to));
        let corner = (from / TILE).floor() * TILE;
        let mut next =
            Vec2::select(way.cmpgt(Vec2::ZERO), corner + TILE - from, from - corner) / way.abs();
        let steps = [way.x.signum() as isize, way.y.signum() as isize * map.size[0] as isize];
        while tile != last && next.min_element() < 1.0 {
            let axis = usize::from(next.y < next.x);
            next[axis] += TILE / way[axis].abs();
            tile = tile.wrapping_add_signed(steps[axis]);
            if map.stops_shots.get(tile) == Some(&true) {
                return false;
            }
        }
        true
    }

    fn find_foes(&mut self) {
        let Self { soldiers, map, grids, sectors, sector_columns: columns } = self;
        let (columns, last) = (*columns, sectors.len() - *columns - 2);
        let sector = |at: Vec2| {
            (((at.y / SECTOR) as usize + 1) * columns + (at.x / SECTOR) as usize + 1).min(last)
        };
        sectors.fill(0);
        for (side, grid) in grids.iter().enumerate() {
            let mut known = 0;
            for own in grid
                .discs()
                .iter()
                .map(|disc| sector(disc.at))
                .filter(|&own| std::mem::replace(&mut known, own) != own)
            {
                [own - columns, own, own + columns].iter().for_each(|&line| {
                    sectors[line - 1..=line + 1].iter_mut().for_each(|bits| *bits |= 1 << side)
                });
            }
        }
        for side in 0..2 {
            // Neighbours have their foes about as far off, so each search starts from the last one's distance.
            let mut guess = RANGE;
            for own in grids[side].discs() {
                let (mut best, mut radius) = (None, (guess + RADIUS).min(RANGE));
                while best.is_none() && sectors[sector(own.at)] >> (1 - side) & 1 != 0 {
                    let mut nearest = (radius + RADIUS).powi(2);
                    grids[1 - side].near(own.at, radius, |foe| {
                        if foe.at.distance_squared(own.at) < nearest
                            && Self::sees(map, own.at, foe.at)
                        {
                            (nearest, best) = (foe.at.distance_squared(own.at), Some(foe.row));
                        }
                    });
                    guess = nearest.sqrt();
                    if radius == RANGE {
                        break;
                    }
                    radius = (2.0 * radius).min(RANGE);
                }
                soldiers[own.row as usize].target = best;
            }
        }
    }

    fn walk(&mut self) {
        for row in 0..self.soldiers.len() {
            let Soldier { at, march, target, slowness, .. } = self.soldiers[row];
            let velocity = target.map_or(march, |target| {
                let way = self.soldiers[target as usize].at - at;
                let distance = way.length();
                if distance > REACH + RADIUS { way * (SPEED / distance) } else { Vec2::ZERO }
            });
            let soldier = &mut self.soldiers[row];
            (soldier.velocity, soldier.at) =
                (velocity, at + velocity * (DT * (1.0 - slowness).max(0.0)));
        }
    }

    fn separate(&mut self) {
        for own in self.grids.iter().flat_map(Cells::discs) {
            let soldier = &mut self.soldiers[own.row as usize];
            let (way, mut push, mut backwards) = (soldier.velocity / SPEED, Vec2::ZERO, 0.0);
            for grid in &self.grids {
                grid.near(own.at, RADIUS, |other| {
                    let gap = own.at - other.at;
                    if gap.length_squared() < 4.0 * RADIUS * RADIUS {
                        let share = gap * (0.5 * RADIUS / gap.length().max(1e-6) - 0.25);
                        push += share;
                        backwards -= share.dot(way).min(0.0);
                    }
                });
            }
            soldier.slowness += 0.3 * ((16.0 * backwards / RADIUS).min(1.5) - soldier.slowness);
            soldier.slowness = if soldier.slowness > 1e-3 { soldier.slowness } else { 0.0 };
            soldier.at = self.map.put_out(own.at + push, RADIUS);
        }
    }
}
