//! The game in a window.

use crate::game::{Game, Keys, Life, Monster, Player};
use crate::hero::SWING_TICKS;
use crate::meadow::{DT, Looks, Tuft, bulk, family};
use crate::peer::Peer;
use crate::support::cli::{Result, RunFlags};
use crate::support::{controls::Controls, font::Font, hud::Panels, window};
use macroquad::prelude::*;
use sward::{Assets, Sheet, prelude::*};

const TINTS: [[u8; 4]; 2] = [[255; 4], [255, 200, 130, 255]];

pub struct Art {
    hero: [Clip; 2],
    swing: Clip,
    fireball: Clip,
    rock: Clip,
}

impl Art {
    /// Before the first snapshot, since clips are restored with the rest.
    pub fn dress(game: &mut Game) -> Result<Self> {
        let mut assets = Assets::new(sward_examples::sheets());
        let mut sheet = |name| assets.get::<Sheet>(name);
        let sheets = [sheet("meadow.json")?, sheet("actors.json")?, sheet("horde.json")?];
        let packed = Sheet::pack(sheets.iter().map(|sheet| &**sheet))?;
        let (meadow, actors, horde) = (&packed[0], &packed[1], &packed[2]);
        let (grass, monsters) = game.view::<(&mut Field<Tuft>, &mut Field<Monster>)>()?;
        bulk::dress(grass, &Looks::new(meadow)?);
        let looks: Vec<_> = family(horde, "monster")?
            .into_iter()
            .map(|clip| clip.with_anchor([0.5, 0.6]))
            .collect();
        Life::ALL.iter().for_each(|&state| _ = monsters.rules(state).clips(&looks));
        let centered = |name| actors.clip(name).map(|clip| clip.with_anchor([0.5, 0.5]));
        let hero = [actors.clip("hero_idle")?, actors.clip("hero_walk")?];
        Ok(Self {
            hero,
            swing: centered("swing")?,
            fireball: centered("fireball")?,
            rock: meadow.clip("prop 0")?,
        })
    }

    fn draw(&self, game: &mut Game, list: &mut DrawList, view: Bounds, alpha: f32) -> Result {
        let (players, walls, grass, monsters) =
            game.view::<(&[Player; 2], &TileMap, &Field<Tuft>, &Field<Monster>)>()?;
        let time = grass.time();
        list.begin(view).interpolate(alpha).add(grass).add(monsters);
        for tile in walls
            .tiles_in(view.expand(16.0))
            .filter(|&tile| walls.contains(tile) && walls.solid(tile) != Layers::NONE)
        {
            list.sprite(
                &self.rock,
                0.0,
                walls.bounds_of(tile).center() + Vec2::Y * 7.0,
                Sprite::new().with_scale([1.3, 1.5]),
            );
        }
        for (Player { hero, .. }, tint) in players.iter().zip(TINTS) {
            let (feet, turned) = (hero.position - hero.stride * (1.0 - alpha), |to: Vec2| {
                Sprite::new().with_rotation(to.to_angle())
            });
            let body = Sprite::new()
                .with_tint(tint)
                .with_scale([if hero.facing.x < 0.0 { -1.0 } else { 1.0 }, 1.0]);
            list.sprite(
                &self.hero[usize::from(hero.stride != Vec2::ZERO)],
                time,
                feet,
                body.with_depth(f32::MIN),
            );
            if hero.swing_ticks_left > 0 {
                let seconds = f32::from(SWING_TICKS - hero.swing_ticks_left) * DT;
                list.sprite(
                    &self.swing,
                    seconds,
                    feet - Vec2::Y * 7.0,
                    turned(hero.swing_facing).with_depth(f32::MIN),
                );
            }
            hero.fireballs().for_each(|ball| {
                _ = list.sprite(
                    &self.fireball,
                    time,
                    ball.position - Vec2::Y * 7.0,
                    turned(ball.velocity),
                )
            });
        }
        Ok(())
    }
}

pub async fn play(mut peer: Peer, art: Art, flags: RunFlags) -> Result {
    let (mut painter, mut list, mut hud, font) =
        (Painter::new(), DrawList::new(), DrawList::new(), Font::new());
    let (mut clock, mut keys) = (Clock::default(), Keys::default());
    let mut controls = Controls::new(&[]);
    loop {
        controls.poll();
        keys.walk = controls.steering().to_array().map(|share| share.round() as i8);
        // An attack waits for a tick, since a quick tap can fall between two.
        keys.swing |= controls.is_down(KeyCode::Space);
        keys.cast |= controls.is_down(KeyCode::F);
        for _ in 0..clock.advance(get_frame_time()) {
            if flags.ticks.is_some() {
                keys = Keys::scripted(flags.seed, peer.player, peer.tick());
            }
            peer.advance(&mut keys)?;
        }

        let players = peer.rollback.game.get::<[Player; 2]>().expect("it is a resource");
        let (own, other) = (&players[peer.player], &players[1 - peer.player]);
        let view = Bounds::centered(
            own.hero.position - own.hero.stride * (1.0 - clock.alpha()),
            window::size() / 3.0,
        );
        let status = match peer.is_connected() {
            true => format!(
                "[you] {}  [they] {}  [rollbacks] {}",
                own.slain, other.slain, peer.rollback.rollbacks
            ),
            false => format!(
                "waiting for the other player: run it again with [--player {}]",
                1 - peer.player
            ),
        };
        art.draw(&mut peer.rollback.game, &mut list, view, clock.alpha())?;
        clear_background(Color::from_hex(0x37703f));
        window::paint(&mut painter, &mut list, view)?;
        let screen = controls.screen();
        let mut panels = Panels::begin(&font, &mut hud, screen);
        controls.draw(&mut panels, "[WASD] walk  [Space] sword  [F] fire");
        panels.add(Vec2::ZERO, &status);
        window::paint(&mut painter, &mut hud, screen)?;
        if peer.is_over() || window::wants_to_quit() {
            crate::report(&[peer], &flags);
            return flags.write_screenshot(window::screenshot);
        }
        next_frame().await;
    }
}
