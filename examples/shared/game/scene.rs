//! Fills a draw list with the game.

use super::creatures::Creature;
use super::hero::{Hero, SWING_TICKS};
use super::particles::Particle;
use super::{Game, Objects, Tally};
use crate::meadow::{DT, Grass, Tuft, wind};

use sward::{Style, prelude::*};

pub const GROUND: f32 = 1e9;
const SKY: f32 = -1e9;
/// From the feet to the hands.
const HAND: Vec2 = Vec2::new(0.0, -7.0);

impl Game {
    /// What a window of `size` shows at this zoom, `alpha` of the way through the last tick.
    pub fn view(&self, size: Vec2, zoom: f32, alpha: f32) -> Bounds {
        let center = self.get::<Hero>().position + HAND - self.get::<Hero>().stride * (1.0 - alpha);
        // On whole pixels, or the art would shimmer.
        let corner = (center * zoom - size / 2.0).round() / zoom;
        Bounds::new(corner, corner + size / zoom)
    }

    pub fn draw(&self, list: &mut DrawList, view: Bounds, alpha: f32) {
        let time = (self.get::<Tally>().ticks as f64 + f64::from(alpha)) / 60.0;
        let wind = wind(time);
        list.begin(view).interpolate(alpha).add(&self.scenery.props);
        list.sprite(
            &self.art.ground,
            0.0,
            view.center(),
            Sprite::new().with_scale(view.size() + 2.0).with_depth(GROUND),
        );
        match &self.get::<Objects>().lawn {
            Some(lawn) => lawn.draw(list, view.expand(20.0), &self.art.grass, |at| wind.lean(at)),
            None => _ = list.add_styled(self.get::<Field<Tuft>>(), Style::new().in_wind(wind)),
        }
        list.add(self.get::<Field<Creature>>()).add(self.get::<Field<Particle>>());
        self.draw_hero(list, time, alpha);
        self.for_each_in(Grass::Burning, |at| {
            let glow = Sprite::new().with_depth(SKY).with_tint([255, 255, 255, 105]);
            list.sprite(&self.art.glow, 0.0, at + HAND, glow);
        });
    }

    /// The position of each tuft in `state`.
    pub fn for_each_in(&self, state: Grass, mut visit: impl FnMut(Vec2)) {
        match &self.get::<Objects>().lawn {
            Some(lawn) => {
                lawn.places().filter(|place| place.1 == state).for_each(|(at, _)| visit(at))
            }
            None => self.get::<Field<Tuft>>().query(state).positions().for_each(visit),
        }
    }

    fn draw_hero(&self, list: &mut DrawList, time: f64, alpha: f32) {
        let hero = self.get::<Hero>();
        let art = &self.art;
        let feet = hero.position - hero.stride * (1.0 - alpha);
        let turned = |to: Vec2| Sprite::new().with_rotation(to.to_angle());
        let body = Sprite::new().with_scale([if hero.facing.x < 0.0 { -1.0 } else { 1.0 }, 1.0]);
        list.sprite(&art.hero[usize::from(hero.stride != Vec2::ZERO)], time, feet, body);
        if hero.swing_ticks_left > 0 {
            let seconds = f32::from(SWING_TICKS.saturating_sub(hero.swing_ticks_left)) * DT;
            list.sprite(
                &art.swing,
                seconds,
                feet + HAND,
                turned(hero.swing_facing).with_depth(-feet.y - 40.0),
            );
        }
        for ball in hero.fireballs() {
            let at = ball.position - ball.velocity * DT * (1.0 - alpha);
            list.sprite(
                &art.fireball,
                time,
                at + HAND,
                turned(ball.velocity).with_depth(-at.y - 10.0),
            );
            list.sprite(
                &art.glow,
                0.0,
                at + HAND,
                Sprite::new().with_depth(SKY).with_scale([1.4, 1.4]),
            );
        }
    }
}
