//! The horde's rules and picture as a careful programmer would write them on `Vec`s.

use super::world::{Cells, Disc, Map, TILE};
use crate::game::rules::*;
use crate::game::{self, DT, HERO_RADIUS, Input, KINDS, Player, SHOTS, Spawner, WALKERS};
use crate::support::dice::heading;
use crate::walkers::Quad;
use sward::{Level, prelude::*};

#[derive(Clone, Copy, Default)]
struct Enemy {
    at: Vec2,
    was_at: Vec2,
    velocity: Vec2,
    radius: f32,
    speed: f32,
    health: f32,
    slowness: f32,
    /// The tick until which it is knocked back.
    reels_until: u32,
    variant: u16,
    is_flipped: bool,
}

impl Enemy {
    fn new(at: Vec2, variant: u16, [speed, health]: [f32; 2]) -> Self {
        let radius = game::Kind::of(variant).radius;
        Self { at, was_at: at, radius, speed, health, variant, ..Self::default() }
    }
}

/// A shot, a gem, a digit or a puff.
#[derive(Clone, Copy)]
struct Mover {
    at: Vec2,
    velocity: Vec2,
    ends: u32,
    value: u16,
}

#[derive(Clone)]
pub struct Game {
    player: Player,
    spawner: Spawner,
    map: Map,
    /// For each layer, the picture of each tile, or zero. The last is sorted among the enemies.
    layers: Vec<Vec<u16>>,
    enemies: Vec<Enemy>,
    /// The large ones have their own, or everyone's cells would be large.
    grids: [Cells; 2],
    crowding: Vec<u16>,
    /// In order of y, each with the tick at which it stands again.
    grass: Vec<(Vec2, u32)>,
    shots: Vec<Mover>,
    gems: Vec<Mover>,
    effects: Vec<Mover>,
    struck: Vec<u32>,
    keys: Vec<u64>,
    unsorted: Vec<Quad>,
}

impl Game {
    /// At the point that `game` has reached, but with no shots in the air and the door as it stands.
    pub fn like(game: &game::Game, level: &Level) -> Self {
        let walls: &TileMap = game.get().expect("it is a resource");
        let enemies: &Field<game::Enemy> = game.get().expect("it is a resource");
        let grass: &Field<game::Tuft> = game.get().expect("it is a resource");
        let tiles = || walls.tiles_in(walls.bounds());
        let stops = |layers| tiles().map(|tile| walls.solid(tile).intersects(layers)).collect();
        let count = tiles().count();
        let enemy = |id| {
            Some(Enemy::new(
                enemies.position(id)?,
                enemies.sprite(id)?.variant,
                enemies.get(id).map(|row| [*row.speed, *row.health])?,
            ))
        };
        let mut grass: Vec<_> = grass.query(..).positions().map(|at| (at, 0)).collect();
        grass.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
        let layers = level.layers().iter().filter_map(|layer| layer.tiles.as_ref());
        let mut plain = Self {
            player: game.get::<Player>().expect("it is a resource").clone(),
            spawner: game.get::<Spawner>().expect("it is a resource").clone(),
            map: Map {
                size: walls.size().map(|side| side as usize),
                stops_walkers: stops(WALKERS),
                stops_shots: stops(SHOTS),
                goal: 0,
                distances: vec![0; count],
                ways: vec![Vec2::ZERO; count],
            },
            layers: layers
                .map(|layer| {
                    tiles()
                        .map(|at| layer.get(at).map_or(0, |tile| tile.index() as u16 + 1))
                        .collect()
                })
                .collect(),
            enemies: enemies.query(..).ids().filter_map(enemy).collect(),
            grids: [1, 2].map(|kind| Cells::new(walls.bounds().size(), KINDS[kind].radius)),
            crowding: vec![0; count],
            grass,
            shots: Vec::new(),
            gems: Vec::new(),
            effects: Vec::new(),
            struck: Vec::new(),
            keys: Vec::new(),
            unsorted: Vec::new(),
        };
        plain.bin();
        plain
    }

    pub fn discs(&self) -> impl Iterator<Item = (Vec2, f32)> {
        self.enemies.iter().map(|enemy| (enemy.at, enemy.radius))
    }

    pub fn tick(&mut self, input: Input) {
        self.player.ticks += 1;
        self.player.position =
            self.map.put_out(self.player.position + input.steer * HERO_SPEED * DT, HERO_RADIUS);
        self.map.aim(self.player.position);
        self.walk();
        self.bin();
        self.separate();
        // The grid is now a push out of date, which the rest can bear.
        self.shoot();
        self.reap();
        self.trample();
        self.loot();
    }

    fn now(&self) -> u32 {
        self.player.ticks as u32
    }

    fn bin(&mut self) {
        for (grid, is_large) in self.grids.iter_mut().zip([false, true]) {
            let own = self
                .enemies
                .iter()
                .zip(0..)
                .filter(|(enemy, _)| (enemy.radius == KINDS[2].radius) == is_large);
            grid.fill(own.map(|(enemy, row)| Disc { at: enemy.at, radius: enemy.radius, row }));
        }
    }

    fn touching(grids: &[Cells; 2], at: Vec2, radius: f32, mut visit: impl FnMut(&Disc)) {
        for grid in grids {
            grid.near(at, radius, |disc| {
                if disc.at.distance_squared(at) < (radius + disc.radius).powi(2) {
                    visit(disc)
                }
            });
        }
    }

    fn walk(&mut self) {
        let (now, hero, map) = (self.now(), self.player.position, &self.map);
        self.crowding.fill(0);
        self.enemies.iter().for_each(|enemy| self.crowding[map.tile(enemy.at)] += 1);
        for enemy in &mut self.enemies {
            if enemy.reels_until > now {
                enemy.velocity *= 0.905;
            } else {
                let tile = map.tile(enemy.at);
                let mut way = if map.distances[tile] < 8 {
                    (hero - enemy.at).normalize_or_zero()
                } else {
                    map.ways[tile]
                };
                if enemy.slowness > 0.0 {
                    let count = |at: usize| {
                        f32::from(self.crowding[if map.stops_walkers[at] { tile } else { at }])
                    };
                    let slope = [1, map.size[0]].map(|step| {
                        (count(tile - step) - count(tile + step))
                            / (count(tile - step) + count(tile + step) + 2.0)
                    });
                    let aside = way.perp_dot(slope.into());
                    way = (way + way.perp() * (8.0 * aside * aside.abs())).normalize_or_zero();
                }
                enemy.velocity = way * enemy.speed;
                enemy.is_flipped = way.x < 0.0;
            }
            enemy.was_at = enemy.at;
            enemy.at += enemy.velocity * (DT * (1.0 - enemy.slowness).max(0.0));
        }
    }

    fn separate(&mut self) {
        let hero = self.player.position;
        for own in self.grids.iter().flat_map(Cells::discs) {
            let enemy = &mut self.enemies[own.row as usize];
            let (way, mut push, mut backwards) =
                (enemy.velocity.normalize_or_zero(), Vec2::ZERO, 0.0);
            Self::touching(&self.grids, own.at, own.radius, |other| {
                let (gap, distance) = (own.at - other.at, own.at.distance(other.at).max(1e-6));
                let whole = gap * (0.5 * (own.radius + other.radius - distance) / distance);
                push +=
                    whole * (other.radius.powi(2) / (own.radius.powi(2) + other.radius.powi(2)));
                backwards -= 0.5 * whole.dot(way).min(0.0);
            });
            enemy.slowness += 0.3 * ((16.0 * backwards / own.radius).min(1.5) - enemy.slowness);
            enemy.slowness = if enemy.slowness > 1e-3 { enemy.slowness } else { 0.0 };
            let mut at = own.at + push;
            if at.distance_squared(hero) < (own.radius + HERO_RADIUS).powi(2) {
                at = hero + (at - hero).normalize_or_zero() * (own.radius + HERO_RADIUS);
            }
            enemy.at = self.map.put_out(at, own.radius);
        }
    }

    fn shoot(&mut self) {
        let (now, hero) = (self.now(), self.player.position);
        let Self { grids, enemies, shots, effects, struck, player, map, .. } = self;
        if player.ticks.is_multiple_of(SHOT_EVERY) {
            let mut nearest = Vec2::INFINITY;
            Self::touching(grids, hero, 240.0, |disc| {
                if disc.at.distance_squared(hero) < nearest.length_squared() {
                    nearest = disc.at - hero
                }
            });
            let count = player.level().min(5);
            let turn = |number| heading(0.16 * (number as f32 - (count - 1) as f32 / 2.0));
            let shot =
                |velocity| Mover { at: hero, velocity, ends: now + 72, value: PIERCE as u16 };
            shots.extend((0..count).filter_map(|number| {
                Some(shot(turn(number).rotate(nearest.try_normalize()?) * SHOT_SPEED))
            }));
        }
        let mut strike = |row: u32, damage: f32, velocity, digits: usize| {
            let enemy = &mut enemies[row as usize];
            (enemy.health, enemy.velocity, enemy.reels_until) =
                (enemy.health - damage, velocity, now + 15);
            effects.extend(std::iter::repeat_n(
                Mover { at: enemy.at, velocity: Vec2::new(0.0, -28.0), ends: now + 36, value: 1 },
                digits,
            ));
            struck.push(row);
        };
        shots.retain_mut(|shot| {
            let (from, step) = (shot.at, shot.velocity * DT);
            Self::touching(grids, from + step / 2.0, step.length() / 2.0 + SHOT_RADIUS, |disc| {
                let closest = from
                    + step * ((disc.at - from).dot(step) / step.length_squared()).clamp(0.0, 1.0);
                let reach = disc.radius + SHOT_RADIUS;
                if shot.value > 0
                    && closest.distance(disc.at) < reach
                    && from.distance(disc.at) > reach
                {
                    shot.value -= 1;
                    strike(disc.row, SHOT_DAMAGE, shot.velocity * 0.15, 2);
                }
            });
            shot.at += step;
            shot.value > 0 && shot.ends > now && !map.stops_shots[map.tile(shot.at)]
        });
        Self::touching(grids, hero, HERO_RADIUS + 1.0, |_| {
            player.health = (player.health - 9.0 * DT).max(1.0)
        });
        if player.ticks.is_multiple_of(AURA_EVERY) {
            let mut count = 0;
            Self::touching(grids, hero, player.aura_radius(), |disc| {
                count += 1;
                strike(
                    disc.row,
                    AURA_DAMAGE,
                    (disc.at - hero).normalize_or_zero() * 420.0 / disc.radius,
                    usize::from(count <= MOST_AURA_NUMBERS),
                );
            });
        }
    }

    fn reap(&mut self) {
        let now = self.now();
        for row in self.struck.drain(..) {
            let enemy = &mut self.enemies[row as usize];
            if enemy.health <= 0.0 {
                let left = Mover { at: enemy.at, velocity: Vec2::ZERO, ends: now + 20, value: 0 };
                self.effects.push(left);
                self.gems.push(Mover { ends: now + 1200, ..left });
                let (at, sprite, stats) = self.spawner.roll(self.player.position);
                *enemy = Enemy::new(at, sprite.variant, [stats.speed, stats.health]);
            }
        }
    }

    fn trample(&mut self) {
        let (now, strip) = (self.now(), self.grass.len().div_ceil(STRIPS as usize).max(1));
        let tufts = self.grass.chunks_mut(strip).nth((self.player.ticks % STRIPS) as usize);
        for (at, stands) in tufts.into_iter().flatten().filter(|tuft| tuft.1 <= now) {
            Self::touching(&self.grids, *at, 0.0, |_| *stands = now + 384);
        }
    }

    fn loot(&mut self) {
        let (now, hero) = (self.now(), self.player.position);
        self.gems.retain_mut(|gem| {
            let distance = gem.at.distance(hero);
            if distance < MAGNET_RADIUS || gem.velocity != Vec2::ZERO {
                gem.velocity = (hero - gem.at) * (150.0 / distance);
                gem.at += gem.velocity * DT;
            }
            self.player.gems += u32::from(distance < HERO_RADIUS);
            distance >= HERO_RADIUS && gem.ends > now
        });
        self.effects.retain_mut(|effect| {
            effect.at += effect.velocity * DT;
            effect.ends > now
        });
    }

    pub fn draw(&mut self, size: Vec2, quads: &mut Vec<Quad>) {
        let (now, hero) = (self.now(), self.player.position);
        let view = Bounds::centered(hero, size).expand(TILE);
        let quad = |position, picture: u16, frame: u32| {
            Quad::at(position, [(frame % 4 * 16) as u16, picture * 16, 16, 16])
        };
        let Self { unsorted, keys, map, .. } = self;
        quads.clear();
        unsorted.clear();
        let [first, last] = [view.min, view.max].map(|corner| map.tile(corner));
        for (number, layer) in self.layers.iter().enumerate() {
            let out = if number + 1 == self.layers.len() { &mut *unsorted } else { &mut *quads };
            for y in first / map.size[0]..=last / map.size[0] {
                let line = (first % map.size[0]..=last % map.size[0])
                    .map(|x| (x, layer[y * map.size[0] + x]));
                out.extend(
                    line.filter(|tile| tile.1 > 0)
                        .map(|(x, picture)| quad(Vec2::new(x as f32, y as f32) * TILE, picture, 0)),
                );
            }
        }
        let [top, bottom] =
            [view.min.y, view.max.y].map(|y| self.grass.partition_point(|tuft| tuft.0.y < y));
        let tufts = self.grass[top..bottom].iter().filter(|tuft| view.contains(tuft.0));
        unsorted.extend(tufts.map(|&(at, stands)| quad(at, u16::from(stands > now), now / 8)));
        for grid in &self.grids {
            grid.near(hero, view.size().x / 2.0, |disc| {
                if view.contains(disc.at) {
                    let enemy = &self.enemies[disc.row as usize];
                    unsorted.push(quad(
                        enemy.was_at.lerp(enemy.at, 0.5),
                        2 * enemy.variant + u16::from(enemy.is_flipped),
                        (now + disc.row) / 8,
                    ));
                }
            });
        }
        let seen = |mover: &Mover| {
            view.contains(mover.at)
                .then(|| quad(mover.at - mover.velocity * (DT / 2.0), mover.value, now / 4))
        };
        unsorted.extend(self.gems.iter().filter_map(seen).chain([quad(hero, 0, now / 8)]));
        keys.clear();
        keys.extend(
            unsorted
                .iter()
                .zip(0..)
                .map(|(quad, index)| u64::from(quad.position.y.to_bits()) << 32 | index),
        );
        keys.sort_unstable();
        quads.extend(keys.iter().map(|&key| unsorted[key as u32 as usize]));
        quads.extend(self.shots.iter().chain(&self.effects).filter_map(seen));
    }
}
