//! Saving a field: its table, then what each row has beside its columns.

use super::parts::replacing;
use super::table::{self, SavedRow, SavedState};
use super::values::tidy;
use super::{Alone, Change, Checksum, Loading, Part, Reader, SaveError, Writer, extras};
use crate::field::{Arrival, Body, Field, Start, TIME_ORIGIN};
use crate::geom::{Hitbox, Layers};
use crate::sprite::{Clip, Sprite};
use crate::table::{Row, State};
use std::collections::{BTreeMap, VecDeque};

const MAX_VARIANTS: usize = 1 << 16;
const MAX_TIME: u64 = (1 << 62) - TIME_ORIGIN;

/// Position, age, and then whichever of hitbox, layers and sprite are not the default.
type SavedBody = ([f32; 2], u64, Option<Hitbox>, Option<Layers>, Option<Sprite>);

impl<R: SavedRow> Alone for Field<R> {}

impl<R: SavedRow> Part for Field<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        table::check_committed::<R>(self.commands.is_empty())?;
        table::write(&self.table, writer)?;
        for state in 0..R::State::ALL.len() {
            let clips =
                if writer.is_for_hash { &[] } else { self.bodies.clip_table().clips_of(state) };
            writer.put(&clips.iter().take(MAX_VARIANTS).map(Clip::name).collect::<Vec<_>>());
            for arrivals in [&self.arrivals.published[state], &self.arrivals.pending[state]] {
                write_arrivals(arrivals, writer);
            }
        }
        writer.put(&(self.bodies.ages().now - TIME_ORIGIN));
        self.table.roster.live().iter().for_each(|row| {
            writer.put(&(
                pack(self.bodies.body(row), self.bodies.ages().age(row)),
                self.bodies.ages().shifts.get(row),
            ))
        });
        extras::write(self, writer);
        Ok(())
    }

    fn read(&self, mut reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut field = self.with_same_rules();
        let saved_states;
        (field.table, saved_states) = table::read(&mut reader, loading)?;
        // For each saved state, where its clips are now; and for each row, its saved state.
        let (mut variants, mut saved_state_of) =
            (Vec::new(), vec![0_u8; field.table.roster.states().len()]);
        for (index, SavedState { own, places }) in (0..=u8::MAX).zip(&saved_states) {
            let clips = reader.list(MAX_VARIANTS, Reader::take)?;
            let (published, pending) = (read_arrivals(&mut reader)?, read_arrivals(&mut reader)?);
            variants.push(own.map_or(Vec::new(), |own| {
                match_clips(&clips, field.bodies.clip_table().clips_of(own))
            }));
            let Some(own) = *own else { continue };
            field.arrivals.published[own].extend(published);
            field.arrivals.pending[own].extend(pending);
            field.table.roster.list(own)[places.clone()]
                .iter()
                .for_each(|&row| saved_state_of[row as usize] = index);
        }
        let time = Some(reader.take::<u64>()?).filter(|&time| time <= MAX_TIME);
        let now = TIME_ORIGIN + time.ok_or_else(|| SaveError::corrupt("its time is impossible"))?;
        let roster = &field.table.roster;
        let bodies = &mut field.bodies;
        bodies.end_tick(now - TIME_ORIGIN);
        bodies.reserve(roster.states().len());
        for row in roster.live().iter() {
            let (mut body, age) = unpack(reader.take()?);
            let shift = reader.take()?;
            let variants = &variants[usize::from(saved_state_of[row])];
            if let Some(index) = usize::from(body.sprite.variant).checked_rem(variants.len()) {
                body.sprite.variant = variants[index].unwrap_or(body.sprite.variant);
            }

            let since = now
                .checked_sub(age)
                .ok_or_else(|| SaveError::corrupt("a row's age is impossible"))?;
            bodies.add(row, &body, Start { since, shift }, roster);
        }
        extras::read(&mut field, &saved_states, &mut reader)?;
        reader.finish()?;
        (0..R::State::ALL.len()).for_each(|state| field.restart_timers(state));
        if self.table.written.is_on() {
            field.track_changes();
        }
        Ok(replacing(field))
    }

    fn sum(&self, checksum: &mut Checksum) -> Result<(), SaveError> {
        table::check_committed::<R>(self.commands.is_empty())?;
        checksum.add_field(self)
    }
}

pub(super) fn write_arrivals<R>(arrivals: &[Arrival<R>], writer: &mut Writer) {
    writer.put(&arrivals.len());
    arrivals
        .iter()
        .for_each(|arrival| writer.put(&(arrival.id, tidy(arrival.position.to_array()))));
}

pub(super) fn read_arrivals<R: Row>(reader: &mut Reader) -> Result<Vec<Arrival<R>>, SaveError> {
    reader.list(usize::MAX, |reader| {
        reader.take().map(|(id, position): (_, [f32; 2])| Arrival { id, position: position.into() })
    })
}

/// For each saved clip, its place among `clips`, or `None` if it has not moved or is gone.
fn match_clips(saved: &[&str], clips: &[Clip]) -> Vec<Option<u16>> {
    // With a single clip the variant chose nothing, and may matter in another state.
    if saved.len() <= 1
        || clips.len() <= 1
        || clips.iter().map(Clip::name).eq(saved.iter().copied())
    {
        return Vec::new();
    }
    // Clips need not have names, or different ones, so those of one name keep their order.
    let mut places = BTreeMap::<_, VecDeque<_>>::new();
    clips
        .iter()
        .zip(0..=u16::MAX)
        .for_each(|(clip, place)| places.entry(clip.name()).or_default().push_back(place));
    let moved = |(index, name): (usize, &&str)| {
        let places = places.get_mut(*name)?;
        // If there are fewer of that name now, the last stands in for the rest.
        let place = if places.len() > 1 || name.is_empty() {
            places.pop_front()
        } else {
            places.front().copied()
        };
        place.filter(|&place| usize::from(place) != index || clips.len() != saved.len())
    };
    saved.iter().enumerate().map(moved).collect()
}

fn pack(Body { position, hitbox, layers, sprite, .. }: Body, age: u64) -> SavedBody {
    fn unless_default<T: Default + PartialEq>(value: T) -> Option<T> {
        (value != T::default()).then_some(value)
    }
    (
        tidy(position.to_array()),
        age,
        unless_default(hitbox),
        unless_default(layers),
        unless_default(sprite),
    )
}

fn unpack((position, age, hitbox, layers, sprite): SavedBody) -> (Body, u64) {
    let hitbox = hitbox.unwrap_or_default();
    let layers = layers.unwrap_or_default();
    let sprite = sprite.unwrap_or_default();
    (Body { position: position.into(), hitbox, footprint: None, layers, sprite }, age)
}
