//! The game's files, and how it is drawn.

use super::*;
use crate::support::font::Font;
use sward::{Assets, Embedded, Sheet};

pub const LEVEL: &str = "horde.tmx";
/// Flat layers, between the ground and the things that stand on it.
const ON_THE_GROUND: f32 = 1e9;

/// So that the game runs from any folder.
pub fn embedded() -> Assets {
    macro_rules! embed {
        ($($name:literal),*) => {
            Embedded::new()$(.with($name, include_bytes!(concat!("../../../assets/", $name))))*
        };
    }
    Assets::new(embed!(
        "horde.tmx",
        "ground.png",
        "upright.png",
        "horde.json",
        "horde.png",
        "meadow.json",
        "meadow.png",
        "actors.json",
        "actors.png"
    ))
}

pub struct Art {
    pub font: Font,
    aura: Clip,
    doors: Vec<(Vec2, Clip, Sprite)>,
}

impl Art {
    /// Gives the game's fields their clips, all on one texture.
    pub fn dress(game: &mut Game, level: &Level) -> Result<Self> {
        let mut assets = embedded();
        let sheets = [
            assets.get::<Sheet>("horde.json")?,
            assets.get("meadow.json")?,
            assets.get("actors.json")?,
        ];
        let [horde, meadow, actors]: [Sheet; 3] =
            Sheet::pack(sheets.iter().map(|sheet| &**sheet))?.try_into().expect("each is packed");
        let centered = |name: &str| horde.clip(name).map(|clip| clip.with_anchor([0.5, 0.5]));
        let (hero, enemies, shots, grass, gems, effects) = game.view::<(
            &mut Field<Hero>,
            &mut Field<Enemy>,
            &mut Field<Shot>,
            &mut Field<Tuft>,
            &mut Field<Gem>,
            &mut Field<Effect>,
        )>()?;
        for (gait, name) in [(Gait::Standing, "hero_idle"), (Gait::Walking, "hero_walk")] {
            hero.rules(gait).clip(actors.clip(name)?.with_anchor([0.5, 0.8]));
        }
        let series = |name: &str, count: u32| {
            (0..count)
                .map(|number| centered(&format!("{name} {number}")))
                .collect::<std::result::Result<Vec<_>, _>>()
        };
        let monsters = series("monster", 6)?;
        Life::ALL.iter().for_each(|&state| _ = enemies.rules(state).clips(&monsters));
        for (state, name) in [
            (Grass::Idle, "idle"),
            (Grass::Bending, "bent_right"),
            (Grass::Flat, "cut"),
            (Grass::Growing, "growing"),
        ] {
            let clips: Vec<_> = (0..9)
                .map(|number| meadow.clip(&format!("{name} {number}")))
                .collect::<std::result::Result<_, _>>()?;
            grass.rules(state).clips(clips);
        }
        shots.rules(Flight::Flying).clip(centered("bolt")?);
        let gem = centered("gem")?;
        Loot::ALL.iter().for_each(|&state| _ = gems.rules(state).clip(&gem));

        effects.rules(Show::Digit).clips(series("digit", 10)?);
        effects.rules(Show::Puff).clip(centered("puff")?);
        Ok(Self {
            font: Font::new(),
            aura: centered("aura")?.with_blend(Blend::Additive),
            doors: ground::door_sprites(level),
        })
    }

    /// Fills `list` with a view of this size round the hero, and gives that view.
    pub fn draw(
        &self,
        game: &mut Game,
        level: &Level,
        list: &mut DrawList,
        size: Vec2,
        alpha: f32,
    ) -> Result<Bounds> {
        let (player, doors, hero, enemies, shots, grass, gems, effects) = game.view::<(
            &Player,
            &Doors,
            &Field<Hero>,
            &Field<Enemy>,
            &Field<Shot>,
            &Field<Tuft>,
            &Field<Gem>,
            &Field<Effect>,
        )>()?;
        let center = hero
            .query(..)
            .ids()
            .find_map(|id| hero.drawn_position(id, alpha))
            .unwrap_or(player.position);
        let view = Bounds::centered(center, size);
        list.begin(view)
            .interpolate(alpha)
            .add_level(level, (player.ticks as f64 + f64::from(alpha)) / 60.0);
        list.add(grass)
            .add(enemies)
            .add(hero)
            .add(gems)
            .add_unsorted(shots, f32::MIN)
            .add_grouped(effects, f32::MIN);
        for (position, clip, sprite) in self.doors.iter().filter(|_| !doors.are_open) {
            list.sprite(clip, 0.0, *position, *sprite);
        }
        if !player.is_dead() {
            let pulse = 1.0
                - ((player.ticks % rules::AURA_EVERY) as f32 + alpha) / rules::AURA_EVERY as f32;
            let look = Sprite::new().with_scale(Vec2::splat(player.aura_radius() / 63.0));
            list.sprite(
                &self.aura,
                0.0,
                center,
                look.with_depth(ON_THE_GROUND).with_tint([255, 255, 255, 90]),
            );
            list.sprite(
                &self.aura,
                0.0,
                center,
                look.with_depth(-ON_THE_GROUND).with_tint([
                    255,
                    255,
                    255,
                    (40.0 + 190.0 * pulse * pulse) as u8,
                ]),
            );
        }
        Ok(view)
    }
}
