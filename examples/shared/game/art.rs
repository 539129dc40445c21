//! The demo's files, and the clips that a level makes of them.

use super::creatures::{Creature, Gait};
use super::particles::{Matter, Particle};
use super::scenery::{Prop, Stand};
use crate::meadow::{Looks, Tuft, bulk, family};
use crate::support::cli::Result;
use serde::{Deserialize, Serialize};
use sward::{Asset, Assets, Blend, Clip, Embedded, Field, Loader, Sheet};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Level {
    Meadow,
    Heath,
}

impl Level {
    pub fn name(self) -> &'static str {
        if self == Self::Meadow { "meadow" } else { "heath" }
    }

    pub fn other(self) -> Self {
        if self == Self::Meadow { Self::Heath } else { Self::Meadow }
    }
}

/// So that the demo runs from any folder.
pub fn embedded() -> Embedded {
    macro_rules! embed {
        ($($name:literal),*) => {
            Embedded::new()$(.with($name, include_bytes!(concat!("../../../assets/", $name))))*
        };
    }
    embed!(
        "meadow.json",
        "meadow.png",
        "heath.json",
        "heath.png",
        "actors.json",
        "actors.png",
        "rustle.wav",
        "cut.wav",
        "fire.wav"
    )
}

/// Into the base scope, since every level needs it.
pub fn fetch_shared(assets: &mut Assets) -> Result {
    Ok(assets.fetch::<Sheet>("actors.json")?)
}

/// A level's sheet and the actors' sheet in one atlas, so that they draw as one batch.
#[derive(Debug)]
pub struct Art {
    pub grass: Looks,
    pub ground: Clip,
    pub hero: [Clip; 2],
    pub swing: Clip,
    pub fireball: Clip,
    pub glow: Clip,
    gaits: [Vec<Clip>; 2],
    matter: [Clip; 3],
    stands: [Vec<Clip>; 3],
}

impl Asset for Art {
    fn load(name: &str, loader: &mut Loader) -> Result<Self> {
        let sheets = [loader.get::<Sheet>(&format!("{name}.json"))?, loader.get("actors.json")?];
        let packed = Sheet::pack(sheets.iter().map(|sheet| &**sheet))?;
        let level = &packed[0];
        let actors = &packed[1];
        let centered = |name| actors.clip(name).map(|clip| clip.with_anchor([0.5, 0.5]));
        let flat = |name| {
            family(level, name)
                .map(|clips| clips.into_iter().map(|clip| clip.with_anchor([0.5, 0.5])).collect())
        };
        Ok(Self {
            grass: Looks::new(level)?,
            ground: level.clip("ground")?.with_anchor([0.5, 0.5]),
            hero: [actors.clip("hero_idle")?, actors.clip("hero_walk")?],
            swing: centered("swing")?,
            fireball: centered("fireball")?,
            glow: centered("glow")?.with_blend(Blend::Additive),
            gaits: [family(actors, "resting")?, family(actors, "roaming")?],
            matter: [level.clip("clipping")?, centered("ember")?, centered("smoke")?],
            stands: [flat("turf")?, flat("soil")?, family(level, "prop")?],
        })
    }

    fn bytes(&self) -> usize {
        self.ground.texture().bytes()
    }
}

impl Art {
    pub fn dress(
        &self,
        grass: &mut Field<Tuft>,
        creatures: &mut Field<Creature>,
        particles: &mut Field<Particle>,
        scenery: &mut Field<Prop>,
    ) {
        bulk::dress(grass, &self.grass);
        for (gait, clips) in [Gait::Resting, Gait::Roaming].into_iter().zip(&self.gaits) {
            creatures.rules(gait).clips(clips);
        }
        for (matter, clip) in
            [Matter::Clipping, Matter::Ember, Matter::Smoke].into_iter().zip(&self.matter)
        {
            particles.rules(matter).clip(clip);
        }
        for (stand, clips) in
            [Stand::Turf, Stand::Soil, Stand::Upright].into_iter().zip(&self.stands)
        {
            scenery.rules(stand).clips(clips);
        }
    }
}
