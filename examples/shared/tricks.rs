//! What can be switched on in the storm: curving, bouncing and a laser. With all off, the storm is untouched.

use crate::storm::{Bullet, DT, Enemy, Flight, Game, Life, Ship, Storm};
use crate::support::cli::Result;
use sward::prelude::*;

const LASER_LENGTH: f32 = 520.0;
const LASER_RADIUS: f32 = 7.0;
const CAGE: Vec2 = Vec2::new(760.0, 460.0);

table! {
    struct Laser {}
    enum Power { On }
}

pub struct Tricks {
    pub curves: bool,
    pub fires_laser: bool,
    /// Bullets that fly into it never get out.
    cage: Option<Bounds>,
    lasers: Field<Laser>,
    burnt: Vec<(Id<Laser>, Id<Bullet>)>,
    struck: Vec<(Id<Laser>, Id<Enemy>)>,
    beam: Clip,
}

impl Tricks {
    pub fn new() -> Result<Self> {
        let glow = [30, 90, 170, 255, 170, 90, 30].map(|alpha| [255, 255, 255, alpha]);
        let beam = Clip::strip(&Texture::new(1, 7, glow.concat())?, 1, 1.0)?
            .with_anchor([0.0, 0.5])
            .with_blend(Blend::Additive);
        let mut lasers = Field::new(64.0);
        lasers.rules(Power::On).clip(&beam);
        Ok(Self {
            curves: false,
            fires_laser: false,
            cage: None,
            lasers,
            burnt: Vec::new(),
            struck: Vec::new(),
            beam,
        })
    }

    /// Puts the cage round `position`, or takes it away.
    pub fn toggle_cage(&mut self, position: Vec2) {
        self.cage = self.cage.is_none().then_some(Bounds::centered(position, CAGE));
    }

    /// After the storm's own tick.
    pub fn tick(&mut self, game: &mut Game) -> Result {
        let (ship, storm, bullets, enemies) =
            game.view::<(&Ship, &mut Storm, &mut Field<Bullet>, &mut Field<Enemy>)>()?;
        if self.curves {
            // Left for two seconds, then right.
            let rate = if ship.ticks % 240 < 120 { 1.6 } else { -1.6 };
            bullets.select(Flight::Straight).turn(Bullet::velocity, rate, DT);
        }
        if let Some(cage) = self.cage {
            bullets.select(cage.expand(4.0)).bounce(cage, Bullet::velocity, 1.0);
        }
        self.lasers.clear();
        if self.fires_laser {
            let angle = libm::atan2f(ship.facing.y, ship.facing.x);
            let hitbox =
                Hitbox::capsule([0.0, 0.0], [LASER_LENGTH, 0.0], LASER_RADIUS).rotated(angle);
            let sprite = Sprite::new()
                .with_scale([LASER_LENGTH, 2.0])
                .with_rotation(angle)
                .with_tint([255, 90, 120, 255]);
            let id = self.lasers.spawn(
                Power::On,
                Body::at(ship.position - ship.stride).with_hitbox(hitbox).with_sprite(sprite),
                Laser {},
            );
            self.lasers.move_to(id, ship.position);
            self.lasers.pairs(.., bullets, .., &mut self.burnt);
            self.burnt
                .iter()
                .for_each(|&(_, bullet)| storm.despawned += u64::from(bullets.despawn(bullet)));
            self.lasers.pairs(.., enemies, Life::Alive, &mut self.struck);
            self.struck.iter().for_each(|&(_, enemy)| _ = enemies.select(enemy).flash(0.25));
        }
        self.lasers.step(DT);
        Ok(())
    }

    pub fn draw(&self, list: &mut DrawList) {
        list.add_unsorted(&self.lasers, f32::MIN);
        let Some(Bounds { min, max }) = self.cage else { return };
        let corners = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y), min];
        for side in corners.windows(2) {
            let along = side[1] - side[0];
            let sprite =
                Sprite::new().with_scale([along.length(), 1.0]).with_rotation(along.to_angle());
            list.sprite(
                &self.beam,
                0.0,
                side[0],
                sprite.with_tint([90, 200, 255, 255]).with_depth(f32::MIN),
            );
        }
    }
}
