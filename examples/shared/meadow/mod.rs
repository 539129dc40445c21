//! The rules of the grass, twice: in bulk, and object by object. Both give the same result.
#![allow(dead_code, reason = "each program uses a part")]

pub mod bulk;
pub mod land;
pub mod objects;

use serde::{Deserialize, Serialize};
use sward::{Clip, Shape, Sheet, State, Vec2, Wind, table};

pub const DT: f32 = 1.0 / 60.0;
/// How far a burning tuft throws its sparks.
pub const SPARK_RANGE: f32 = 12.5;
pub const CELL_SIZE: f32 = 16.0;

table! {
    /// One tuft of grass.
    #[derive(Clone, Copy, Debug)]
    pub struct Tuft {
        /// How readily it catches fire.
        pub dryness: u8,
        /// From cool and dark to warm and light.
        pub shade: u8,
        /// How fiercely it burns. Each jump weakens a fire.
        pub vigour: u8,
        /// The ticks until a kindling tuft bursts into flame.
        pub fuse: u8,
    }
    pub enum Grass { Idle, BentLeft, BentRight, Cut, Kindling, Burning, Ash, Growing }
}

impl Grass {
    /// What a sword can cut and a fire can light.
    pub const STANDING: [Self; 3] = [Self::Idle, Self::BentLeft, Self::BentRight];

    /// After how many ticks it turns into what.
    #[inline]
    pub const fn exit(self) -> Option<(u16, Self)> {
        match self {
            Self::Idle | Self::Kindling => None,
            Self::BentLeft | Self::BentRight => Some((36, Self::Idle)),
            Self::Cut => Some((300, Self::Growing)),
            Self::Burning => Some((78, Self::Ash)),
            Self::Ash => Some((360, Self::Growing)),
            Self::Growing => Some((72, Self::Idle)),
        }
    }

    pub const fn label(self) -> &'static str {
        ["idle", "bent_left", "bent_right", "cut", "kindling", "burning", "ash", "growing"]
            [self as usize]
    }
}

impl Tuft {
    /// The vigour that a fireball starts a fire with.
    pub const BLAZE: u8 = 8;

    #[inline]
    pub fn catches(dryness: u8, vigour: u8) -> bool {
        u32::from(dryness) + 26 * u32::from(vigour) > 260
    }

    #[inline]
    pub fn fuse_for(dryness: u8) -> u8 {
        8 + dryness % 16
    }

    /// Its colour, scorched ever more as `fuse` runs out.
    #[inline]
    pub fn tint(shade: u8, fuse: Option<u8>) -> [u8; 4] {
        let scorch = fuse.map_or(0, |fuse| 24 - fuse.min(24));
        [
            (195 + shade / 5).saturating_add(scorch * 3),
            224 + shade / 9 - scorch * 5,
            240 - shade / 5 - scorch * 6,
            255,
        ]
    }
}

/// Something that happens to the grass in one tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Touch {
    Brush { at: Vec2, radius: f32, leftwards: bool },
    Cut { at: Vec2, facing: Vec2 },
    Ignite { at: Vec2, radius: f32, vigour: u8 },
}

impl Touch {
    #[inline]
    pub fn shape(self) -> Shape {
        match self {
            Self::Brush { at, radius, .. } | Self::Ignite { at, radius, .. } => {
                Shape::circle(at, radius)
            }
            Self::Cut { at, facing } => Shape::sector(at, 32.0, facing, 2.4),
        }
    }
}

/// Where things happened in the last tick.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct News {
    pub rustled: Vec<Vec2>,
    pub cut: Vec<Vec2>,
    /// With their vigour, in row order. They throw sparks in the next tick.
    pub lit: Vec<(Vec2, u8)>,
}

/// By hand, because a derived `clone_from` reuses no buffers, and a rollback would then allocate.
impl Clone for News {
    fn clone(&self) -> Self {
        Self { rustled: self.rustled.clone(), cut: self.cut.clone(), lit: self.lit.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.rustled.clone_from(&source.rustled);
        self.cut.clone_from(&source.cut);
        self.lit.clone_from(&source.lit);
    }
}

impl News {
    /// What the tufts that have just caught fire do to their neighbours.
    pub fn sparks(&self) -> impl Iterator<Item = Touch> {
        let fierce = self.lit.iter().filter(|(_, vigour)| *vigour > 1);
        fierce.map(|&(at, vigour)| Touch::Ignite { at, radius: SPARK_RANGE, vigour: vigour - 1 })
    }
}

/// The clips of each state, by variant.
#[derive(Clone, Debug)]
pub struct Looks(Vec<Vec<Clip>>);

impl Looks {
    pub fn new(sheet: &Sheet) -> Result<Self, String> {
        let of = |state: &Grass| {
            family(sheet, if *state == Grass::Kindling { "idle" } else { state.label() })
        };
        Grass::ALL.iter().map(of).collect::<Result<_, _>>().map(Self)
    }

    pub fn of(&self, state: Grass) -> &[Clip] {
        &self.0[state.index()]
    }

    pub fn clip(&self, state: Grass, variant: u16) -> &Clip {
        &self.of(state)[usize::from(variant) % self.of(state).len()]
    }
}

/// The clips called "`name` 0", "`name` 1" and so on.
pub fn family(sheet: &Sheet, name: &str) -> Result<Vec<Clip>, String> {
    let named = |clip: &&Clip| clip.name().split(' ').next() == Some(name);
    let clips: Vec<_> = sheet.clips().iter().filter(named).cloned().collect();
    if clips.is_empty() { Err(format!("the sheet has no \"{name}\" tags")) } else { Ok(clips) }
}

/// One tuft's part in the hash: its state and its timers.
pub fn fingerprint(state: Grass, ticks_in_state: u32, tuft: Tuft) -> u64 {
    let ticks = if state.exit().is_some() { ticks_in_state } else { 0 };
    u64::from(ticks) << 24 | u64::from(tuft.vigour) << 16 | u64::from(tuft.fuse) << 8 | state as u64
}

/// The most that a gust leans a tuft.
pub const WIND_STRENGTH: f32 = 0.7;

pub fn wind(seconds: f64) -> Wind {
    Wind::new(WIND_STRENGTH).at(seconds)
}
