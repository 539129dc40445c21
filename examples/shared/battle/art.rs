//! The battle's files, and how it is drawn.

use super::*;
use crate::support::font::Font;
use sward::{Assets, Bars, Embedded, Sheet};

pub const LEVEL: &str = "battle.tmx";
/// The variant of the player's soldiers that are picked.
pub const PICKED: u16 = 2;
/// In a wider view than this, health bars are too small to read.
const WIDEST_WITH_BARS: f32 = 1400.0;

/// So that the game runs from any folder.
pub fn embedded() -> Assets {
    macro_rules! embed {
        ($($name:literal),*) => {
            Embedded::new()$(.with($name, include_bytes!(concat!("../../../assets/", $name))))*
        };
    }
    Assets::new(embed!(
        "battle.tmx",
        "ground.png",
        "upright.png",
        "battle.json",
        "battle.png",
        "horde.json",
        "horde.png"
    ))
}

pub struct Art {
    pub font: Font,
    gate: Vec<(Vec2, Clip, Sprite)>,
}

impl Art {
    /// Gives the game's fields their clips.
    pub fn dress(game: &mut Game, level: &Level) -> Result<Self> {
        let mut assets = embedded();
        let (sheet, horde) =
            (assets.get::<Sheet>("battle.json")?, assets.get::<Sheet>("horde.json")?);
        let (soldiers, arrows, puffs) =
            game.view::<(&mut Field<Soldier>, &mut Field<Arrow>, &mut Field<Puff>)>()?;
        for (arm, name) in [(Arm::Sword, "sword"), (Arm::Bow, "bow")] {
            let clips = (0..=PICKED).map(|variant| {
                Ok(sheet.clip(&format!("{name} {variant}"))?.with_anchor([0.45, 0.75]))
            });
            soldiers.rules(arm).clips(clips.collect::<Result<Vec<_>>>()?);
        }
        let arrow = sheet.clip("arrow")?.with_anchor([1.0, 0.5]);
        Volley::ALL.iter().for_each(|&volley| _ = arrows.rules(volley).clip(&arrow));
        puffs.rules(Smoke::Rising).clip(horde.clip("puff")?.with_anchor([0.5, 0.5]));
        Ok(Self { font: Font::new(), gate: ground::door_sprites(level) })
    }

    pub fn draw(
        &self,
        game: &mut Game,
        level: &Level,
        list: &mut DrawList,
        view: Bounds,
        alpha: f32,
    ) -> Result {
        let (command, gate, soldiers, arrows, puffs) =
            game.view::<(&Command, &Gate, &Field<Soldier>, &Field<Arrow>, &Field<Puff>)>()?;
        list.begin(view).interpolate(alpha).add_level(level, command.ticks as f64 / 60.0);
        list.add(soldiers).add_unsorted(arrows, -1e9).add_unsorted(puffs, -1e9);
        for (position, clip, sprite) in self.gate.iter().filter(|_| gate.health > 0.0) {
            list.sprite(clip, 0.0, *position, *sprite);
        }
        if let Some((position, ..)) =
            self.gate.first().filter(|_| gate.health > 0.0 && gate.health < 1.0)
        {
            self.bar(
                list,
                Bounds::centered(*position + Vec2::new(8.0, -44.0), [60.0, 5.0]),
                gate.health,
            );
        }
        if view.size().x <= WIDEST_WITH_BARS {
            let bars = Bars::new(Bounds::centered([0.0, -9.5], [6.0, 1.0]));
            list.add_bars(soldiers, Mark::Wounded, Soldier::health, FULL_HEALTH, bars);
        }
        Ok(())
    }

    fn bar(&self, list: &mut DrawList, area: Bounds, share: f32) {
        let filled = Bounds::new(area.min, area.min + area.size() * Vec2::new(share, 1.0));
        self.font.fill_at(list, area, [24, 16, 30, 255], f32::MIN);
        self.font.fill_at(
            list,
            filled,
            [(255.0 * (2.0 - 2.0 * share)) as u8, 225, 90, 255],
            f32::MIN,
        );
    }
}
