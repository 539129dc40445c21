//! Saving a field: its table, then what each row has beside its columns.

use super::table::{self, SavedRow};
use super::{Alone, Part, Reader, SaveError, Writer};
use crate::field::{Arrival, Body, DAWN, Field};
use crate::geom::Hitbox;
use crate::grid::Mask;
use crate::sprite::{Clip, Sprite};
use crate::table::{Row, State};
use glam::Vec2;

const MAX_VARIANTS: usize = 1 << 16;
const MAX_TIME: u64 = (1 << 62) - DAWN;

type SavedSprite = ([u8; 4], [f32; 6], Option<f32>, u16);
/// Position, age, and then whichever of hitbox, mask and sprite are not the default.
type SavedBody = ([f32; 2], u64, Option<[f32; 3]>, Option<u32>, Option<SavedSprite>);

impl<R: SavedRow> Alone for Field<R> {}

impl<R: SavedRow> Part for Field<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        table::check_committed::<R>(self.orders.is_empty())?;
        table::write(&self.table, writer)?;
        for state in 0..R::State::ALL.len() {
            let clips = if writer.with_clips { self.bodies.palette.clips_of(state) } else { &[] };
            writer.put(&clips.iter().take(MAX_VARIANTS).map(Clip::name).collect::<Vec<_>>());
            for arrivals in [&self.arrivals.published[state], &self.arrivals.pending[state]] {
                writer.put(&arrivals.len());
                arrivals.iter().for_each(|arrival| {
                    writer.put(&(arrival.id, tidy(arrival.position.to_array())))
                });
            }
        }
        writer.put(&(self.bodies.now - DAWN));
        self.table
            .roster
            .live()
            .iter()
            .for_each(|row| writer.put(&pack(self.bodies.body(row), self.bodies.age(row))));
        Ok(())
    }

    fn read(&self, mut reader: Reader) -> Result<Self, SaveError> {
        let (mut field, states) = (self.with_same_rules(), R::State::ALL.len());
        let saved_states;
        (field.table, saved_states) = table::read(&mut reader)?;
        let mut variants = vec![Vec::new(); states];
        for state in saved_states.into_iter().map(State::index) {
            variants[state] = match_clips(
                &reader.list(MAX_VARIANTS, Reader::take)?,
                field.bodies.palette.clips_of(state),
            );
            field.arrivals.published[state] = read_arrivals(&mut reader)?;
            field.arrivals.pending[state] = read_arrivals(&mut reader)?;
        }
        let time = Some(reader.take::<u64>()?).filter(|&time| time <= MAX_TIME);
        let now = DAWN + time.ok_or_else(|| SaveError::corrupt("its time is impossible"))?;
        let (roster, bodies) = (&field.table.roster, &mut field.bodies);
        bodies.now = now;
        bodies.reserve(roster.states().len());
        for row in roster.live().iter() {
            let (mut body, age) = unpack(reader.take()?);
            let variants = &variants[usize::from(roster.states()[row])];
            if let Some(index) = usize::from(body.sprite.variant).checked_rem(variants.len()) {
                body.sprite.variant = variants[index].resolve()?;
            }
            bodies.add(row, &body);
            bodies.since[row] = now
                .checked_sub(age)
                .ok_or_else(|| SaveError::corrupt("a row's age is impossible"))?;
        }
        reader.finish()?;
        (0..states).for_each(|state| field.restart_timers(state));
        Ok(field)
    }
}

fn read_arrivals<R: Row>(reader: &mut Reader) -> Result<Vec<Arrival<R>>, SaveError> {
    reader.list(usize::MAX, |reader| {
        reader.take().map(|(id, position): (_, [f32; 2])| Arrival { id, position: position.into() })
    })
}

/// Where a saved clip is among a state's clips now.
#[derive(Clone, Copy)]
enum Variant<'a> {
    At(u16),
    Gone(&'a str),
}

impl Variant<'_> {
    fn resolve(self) -> Result<u16, SaveError> {
        match self {
            Self::At(variant) => Ok(variant),
            Self::Gone(name) => {
                Err(SaveError::mismatch(name, "is a clip that its state no longer has"))
            }
        }
    }
}

/// Empty if the variants can stay as they are: the clips are the same, or one side has no choice.
fn match_clips<'a>(saved: &[&'a str], clips: &[Clip]) -> Vec<Variant<'a>> {
    if saved.len() <= 1
        || clips.len() <= 1
        || saved.iter().copied().eq(clips.iter().map(Clip::name))
    {
        return Vec::new();
    }
    let names = clips.iter().map(Clip::name).zip(0..=u16::MAX);
    let by_name: std::collections::BTreeMap<_, _> = names.rev().collect();
    let find = |(&name, index): (&&'a str, u16)| match clips.get(usize::from(index)) {
        // Its own place first, since clips need not have names, or different ones.
        Some(clip) if clip.name() == name => Variant::At(index),
        _ => by_name.get(name).map_or(Variant::Gone(name), |&index| Variant::At(index)),
    };
    saved.iter().zip(0..=u16::MAX).map(find).collect()
}

/// Processors differ in the bits of the NaN that they produce.
fn tidy<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|value| if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { value })
}

fn pack(body: Body, age: u64) -> SavedBody {
    let Body { position, hitbox, mask, sprite } = body;
    let Sprite { tint, scale, rotation, lean, speed, phase, depth, variant } = sprite;
    let depth = depth.map(|depth| tidy([depth])[0]);
    (
        tidy(position.to_array()),
        age,
        (hitbox != Hitbox::POINT).then_some([hitbox.half.x, hitbox.half.y, hitbox.radius]),
        (mask != Mask::default()).then_some(mask.to_bits()),
        (sprite != Sprite::new()).then(|| {
            (tint, tidy([scale.x, scale.y, rotation, lean, speed, phase]), depth, variant)
        }),
    )
}

fn unpack((position, age, hitbox, mask, sprite): SavedBody) -> (Body, u64) {
    let hitbox = hitbox.map_or(Hitbox::POINT, |[x, y, radius]| match Hitbox::circle(radius) {
        Hitbox::POINT => Hitbox::rect(2.0 * x, 2.0 * y),
        circle => circle,
    });
    let sprite = sprite.map_or(
        Sprite::new(),
        |(tint, [x, y, rotation, lean, speed, phase], depth, variant)| Sprite {
            tint,
            scale: Vec2::new(x, y),
            rotation,
            lean,
            speed,
            phase,
            depth,
            variant,
        },
    );
    (
        Body {
            position: position.into(),
            hitbox,
            mask: mask.map_or_else(Mask::default, Mask::from_bits),
            sprite,
        },
        age,
    )
}
