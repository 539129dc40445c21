//! Saving and hashing a field: its table, then what each row has beside its columns.

use super::arrivals::{hash_arrivals, read_arrivals, write_arrivals};
use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::parts::{Alone, Change, Part, replacing};
use super::schema::Loading;
use super::serial::{hash_name, mix, term, tidy};
use super::sums::{Hashing, hash_words, row_term};
use super::table::{self, SavedRow, SavedState};
use super::timing;
use super::variants::{self, ClipNames, Patch};
use crate::clock::{FOREVER, Timer};
use crate::field::{Body, BodyState, Field, Outfit, Parcel, Passing, Place, Start, TIME_ORIGIN};
use crate::geom::{Hitbox, Layers};
use crate::grid::{Pair, Walker, is_member};
use crate::kernel::prefetch;
use crate::sprite::{Clip, Flash, Sprite};
use crate::table::{Row, State};
use glam::DVec2;
use serde::{Serialize, de::DeserializeOwned};
use std::collections::BTreeSet;

const MAX_VARIANTS: usize = 1 << 16;
const MAX_TIME: u64 = (1 << 62) - TIME_ORIGIN;

/// The numbers of the sections, which follow the rows and hold what only some rows have. An empty section is left out.
const FOOTPRINTS: u8 = 0;
const SLOWNESS: u8 = 1;
const FLASHES: u8 = 2;
const MOVES: u8 = 3;
const EXPIRED: u8 = 4;
const TIMERS: u8 = 5;
const CLOCKS: u8 = 6;
const TAGS: u8 = 7;
const WALKERS: u8 = 8;
const STRIDE: u8 = 9;
const ORIGIN: u8 = 10;

/// The greatest slowness of format 2, with room for rounding.
const MOST_SLOWNESS: f32 = 1.502;

/// Position, age, whichever of hitbox, layers and sprite are not the default, and shift.
type SavedBody = ([f32; 2], u64, Option<Hitbox>, Option<Layers>, Option<Sprite>, i64);

impl<R: SavedRow> Alone for Field<R> {}

impl<R: SavedRow> Part for Field<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        table::check_committed::<R>(self.commands.is_empty())?;
        table::write(&self.table, writer)?;
        write_bodies(self, writer)
    }

    fn read(&self, mut reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut field = self.with_same_rules();
        let states;
        (field.table, states) = table::read(&mut reader, loading)?;
        let mut clips = Vec::new();
        for state in &states {
            let names = reader.list(MAX_VARIANTS, Reader::take::<&str>)?;
            let published = read_arrivals(&mut reader, loading)?;
            let pending = read_arrivals(&mut reader, loading)?;
            let Some(own) = state.own else { continue };
            field.arrivals.published[own].extend(published);
            field.arrivals.pending[own].extend(pending);
            clips.extend((!state.is_folded).then(|| (names, clip_names(self, own))));
        }
        read_bodies(&mut field, &mut reader)?;
        read_sections(&mut field, &states, &mut reader, loading)?;
        if clips.iter().any(|(old, new)| old != new) {
            renumber_variants(&mut field, &clips, loading)?;
        }
        (0..R::State::ALL.len()).for_each(|state| field.requeue_state(state, false));
        Ok(self.becoming(field))
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(Some(self.becoming(self.with_same_rules())))
    }

    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        table::check_committed::<R>(self.commands.is_empty())?;
        let states = table::state_keys::<R>(hashing.schema).into_iter().enumerate();
        let states = states.fold(0_u64, |sum, (state, key)| {
            let hash = mix_unless_zero(
                hash_arrivals(self.arrivals.of(state)),
                timing::clock_words(self, state),
            );
            sum.wrapping_add(term(hash_name(key), hash))
        });
        let (table, bodies) = (table::hash(&self.table, hashing)?, hash_bodies(self, hashing));
        let labels = states.wrapping_add(timing::hash_tags(self, hashing));
        let stride =
            self.bodies.walkers().stride().map_or([0; 2], |(column, factor)| {
                [1 + u64::from(column), factor.to_bits().into()]
            });
        let hash =
            mix_unless_zero(hash_words([table, bodies, labels, self.bodies.ages().now]), stride);
        Ok(mix_unless_zero(hash, self.origin().map(f64::to_bits)))
    }

    fn track(&mut self) {
        self.track_changes();
    }
}

impl<R: SavedRow> Alone for Parcel<R> {}

/// As the field that holds its rows.
impl<R: SavedRow> Part for Parcel<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        Field::write(self, writer)
    }

    fn read(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut field = self.with_same_rules();
        field.read(reader, loading)?(&mut field);
        Ok(replacing(Self::of(field)))
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(Some(replacing(Self::of(self.with_same_rules()))))
    }

    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        self.remembered_hash(hashing.is_kept(), || Field::hash(self, hashing))
    }
}

impl<R: Row> Field<R> {
    /// The change that puts `new` in this one's place, and keeps its tracking.
    fn becoming(&self, mut new: Self) -> Change<Self> {
        if self.table.columns.is_tracking() {
            new.track_changes();
        }
        replacing(new)
    }
}

/// Mixes `words` into `hash`, unless all are zero. That spares the work for what most games do not use.
#[inline(always)]
fn mix_unless_zero<const N: usize>(hash: u64, words: [u64; N]) -> u64 {
    if words == [0; N] { hash } else { words.into_iter().fold(hash, mix) }
}

fn hash_bodies<R: Row>(field: &Field<R>, hashing: &mut Hashing) -> u64 {
    // A new member of `BodyState` fails to compile here, until it has a sum of its own.
    let _ = |BodyState { start: _, place: _, outfit: _, passing: _ }| {};
    let (bodies, live) = (&field.bodies, field.table.roster.live());
    let (histories, count) = (bodies.histories(), field.table.roster.states().len());
    let starts = hashing.sum_rows(
        &[&histories.whole, &histories.starts],
        count,
        |row| prefetch(&bodies.ages().since, row),
        |row| {
            Ok(live.contains(row).then(|| {
                let (start, timer) = bodies.ages().start(row).words();
                mix_unless_zero(hash_words(start), timer)
            }))
        },
    );
    let places = hashing.sum_rows(
        &[&histories.whole, &histories.places],
        count,
        |row| prefetch(bodies.positions(), row),
        |row| {
            Ok(live.contains(row).then(|| {
                let (position, walker) = bodies.place(row).words();
                mix_unless_zero(hash_words([position, 0]), walker)
            }))
        },
    );
    let outfits = hashing.sum_rows(
        &[&histories.whole],
        count,
        |_| {},
        |row| Ok(live.contains(row).then(|| hash_words(bodies.outfit(row).words()))),
    );
    let passing = bodies.passing_rows().filter(|&row| live.contains(row)).map(|row| {
        let words = bodies.passing(row).words();
        if words == [0; 4] { 0 } else { row_term(row, hash_words(words)).into() }
    });
    let sums = [starts, places, outfits, Ok(passing.sum())];
    hash_words(sums.map(|sum| sum.expect("only a game's own values can fail")))
}

fn clip_names<R: Row>(field: &Field<R>, state: usize) -> Vec<&str> {
    field.bodies.clip_table().clips_of(state).iter().take(MAX_VARIANTS).map(Clip::name).collect()
}

/// Writes all that follows the table.
fn write_bodies<R: Row>(field: &Field<R>, writer: &mut Writer) -> Result<(), SaveError> {
    fn unless_default<T: Default + PartialEq>(value: T) -> Option<T> {
        (value != T::default()).then_some(value)
    }
    let states = 0..R::State::ALL.len();
    for state in states.clone() {
        let [published, pending, _] = field.arrivals.of(state);
        writer.put(&clip_names(field, state));
        [published, pending].into_iter().for_each(|list| write_arrivals(list, writer));
    }
    let now = field.bodies.ages().now;
    writer.put(&(now - TIME_ORIGIN));
    let (mut footprints, mut walkers, mut flashes, mut moves) = (vec![], vec![], vec![], vec![]);
    let mut timers = Vec::new();
    for row in field.table.roster.live().iter() {
        let BodyState { start: Start { since, shift, timer }, place, outfit, passing } =
            field.bodies.state(row);
        let (Place { position, walker }, Passing { moved_from, flash, is_seen }) = (place, passing);
        let Outfit { hitbox, footprint, layers, sprite } = outfit;
        let (hitbox, layers, sprite) =
            (unless_default(hitbox), unless_default(layers), unless_default(sprite));
        let body: SavedBody = (tidy(position.into()), now - since, hitbox, layers, sprite, shift);
        writer.put(&body);
        let row = row as u32;
        footprints.extend(footprint.map(|footprint| (row, footprint)));
        let Walker { step, anchor, mind, goal } = walker;
        walkers.extend(is_member(mind).then_some((row, [step, anchor, mind, goal], is_seen)));
        flashes.extend(flash.map(|Flash { end, length }| (row, end - now, length)));
        moves.extend(moved_from.map(|from| (row, tidy(from.to_array()))));
        timers.extend((timer != Timer::PLAIN).then(|| (row, timing::saved_timer(timer))));
    }
    write_section(FOOTPRINTS, &footprints, writer);

    write_section(FLASHES, &flashes, writer);
    write_section(MOVES, &moves, writer);
    if field.arrivals.expired.iter().any(|list| !list.is_empty()) {
        writer.put(&EXPIRED);
        states.for_each(|state| write_arrivals(field.arrivals.of(state)[2], writer));
    }
    write_section(TIMERS, &timers, writer);
    write_section(CLOCKS, &timing::saved_clocks(field), writer);
    timing::write_tags(TAGS, field, writer)?;
    write_section(WALKERS, &walkers, writer);
    field.bodies.walkers().stride().into_iter().for_each(|stride| writer.put(&(STRIDE, stride)));
    if field.origin() != [0.0; 2] {
        writer.put(&(ORIGIN, field.origin()));
    }
    Ok(())
}

fn write_section(number: u8, entries: &[impl Serialize], writer: &mut Writer) {
    if !entries.is_empty() {
        writer.put(&(number, entries));
    }
}

/// Reads the time, and gives each live row of the field's table its body.
fn read_bodies<R: Row>(field: &mut Field<R>, reader: &mut Reader) -> Result<(), SaveError> {
    let (roster, bodies) = (&field.table.roster, &mut field.bodies);
    let time = Some(reader.take::<u64>()?).filter(|&time| time <= MAX_TIME);
    bodies.end_tick(time.ok_or_else(|| SaveError::corrupt("its time is impossible"))?);
    bodies.reserve(roster.states().len());
    for row in roster.live().iter() {
        let (position, age, hitbox, layers, sprite, shift): SavedBody = reader.take()?;
        let body = Body::at(position)
            .with_hitbox(hitbox.unwrap_or_default())
            .with_layers(layers.unwrap_or_default())
            .with_sprite(sprite.unwrap_or_default());
        let since = bodies.ages().now.checked_sub(age);
        let since = since.ok_or_else(|| SaveError::corrupt("a row's age is impossible"))?;
        bodies.add(row, &body, Start { since, shift, timer: Timer::PLAIN }, roster);
    }
    Ok(())
}

fn read_sections<R: Row>(
    field: &mut Field<R>,
    states: &[SavedState],
    reader: &mut Reader,
    loading: Loading,
) -> Result<(), SaveError> {
    let now = field.bodies.ages().now;
    let mut last = None;
    while !reader.0.is_empty() {
        let number =
            Some(reader.take::<u8>()?).filter(|&number| last.replace(number) < Some(number));
        match number {
            Some(FOOTPRINTS) => read_section(field, reader, |field, row, footprint: Hitbox| {
                field.bodies.set_footprint(row, Some(footprint));
                true
            })?,
            Some(SLOWNESS) => read_section(field, reader, |field, row, slowness| {
                field.bodies.set_walker(row, Walker::slowed_by(slowness));
                (0.0..=MOST_SLOWNESS).contains(&slowness)
            })?,
            Some(FLASHES) => {
                read_section(field, reader, |field, row, (left, length): (u64, u64)| {
                    field
                        .bodies
                        .set_flash(row, Some(Flash { end: now.saturating_add(left), length }));
                    left <= length && length <= FOREVER
                })?
            }
            Some(MOVES) => read_section(field, reader, |field, row, from: [f32; 2]| {
                field.bodies.set_moved_from(row, from.into());
                true
            })?,
            Some(EXPIRED) => {
                for state in states {
                    let rows = read_arrivals(reader, loading)?;
                    state.own.into_iter().for_each(|own| field.arrivals.expired[own].extend(&rows));
                }
            }
            Some(TIMERS) => read_section(field, reader, timing::set_timer)?,
            Some(CLOCKS) => timing::read_clocks(field, states, reader)?,
            Some(TAGS) => timing::read_tags(field, reader, loading)?,
            Some(WALKERS) => read_section(
                field,
                reader,
                |field, row, ([step, anchor, mind, goal], is_seen): ([Pair; 4], bool)| {
                    let walker = Walker { step, anchor, mind, goal };
                    field.bodies.restore_walker(row, walker, is_seen);
                    is_member(mind) && walker.is_possible() && (walker.is_still() || !is_seen)
                },
            )?,
            Some(STRIDE) => {
                let stride = Some(reader.take::<(u32, f32)>()?)
                    .filter(|stride| (0.0..f32::INFINITY).contains(&stride.1));
                field.bodies.set_stride(Some(
                    stride.ok_or_else(|| SaveError::corrupt("its time step is impossible"))?,
                ));
            }
            Some(ORIGIN) => {
                let origin = Some(DVec2::from(reader.take::<[f64; 2]>()?))
                    .filter(|origin| origin.is_finite());
                field.bodies.set_origin(
                    origin.ok_or_else(|| SaveError::corrupt("its origin is impossible"))?,
                );
            }
            _ => {
                return Err(SaveError::corrupt(
                    "a field has a section that is unknown or out of order",
                ));
            }
        }
    }
    Ok(())
}

/// Gives `set` each row of a section with its value. `set` says whether the value was a possible one.
fn read_section<R: Row, T: DeserializeOwned>(
    field: &mut Field<R>,
    reader: &mut Reader,
    set: impl Fn(&mut Field<R>, usize, T) -> bool,
) -> Result<(), SaveError> {
    let rows = reader.list(field.len(), |reader| {
        let (row, value): (u32, T) = reader.take()?;
        let is_sound =
            field.table.roster.live().contains(row as usize) && set(field, row as usize, value);
        is_sound.then_some(()).ok_or_else(|| {
            SaveError::corrupt(format!("row {row} is dead or has an impossible value"))
        })
    });
    rows.map(drop)
}

/// `clips` has the names of each state's clips, in the save and in the game.
fn renumber_variants<R: Row>(
    field: &mut Field<R>,
    clips: &[(Vec<&str>, Vec<&str>)],
    loading: Loading,
) -> Result<(), SaveError> {
    let (roster, bodies) = (&field.table.roster, &mut field.bodies);
    let patch = |(old, new): &(Vec<_>, Vec<_>)| Patch {
        old: ClipNames::new(old),
        new: ClipNames::new(new),
    };
    let patches: Vec<_> = clips.iter().map(patch).collect();
    let in_use: BTreeSet<_> = roster.live().iter().map(|row| bodies.sprite(row).variant).collect();
    let numbers = variants::renumber(&patches, &in_use, |old| loading.schema.clip_after::<R>(old))?;
    for row in roster.live().iter() {
        let sprite = bodies.sprite(row);
        bodies.set_sprite(row, sprite.with_variant(numbers[&sprite.variant]), roster);
    }
    Ok(())
}
