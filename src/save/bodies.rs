//! Saving and hashing what each row of a field has beside its columns. Nothing here is generic over the row, so a game does not
//! compile it again for each of its fields.

use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::serial::{mix, tidy};
use super::sums::{Hashing, hash_words, row_term};
use super::timing;
use super::variants::{self, ClipNames, Patch};
use crate::clock::{FOREVER, Timer};
use crate::field::{Bodies, Body, BodyState, Outfit, Passing, Place, Start, TIME_ORIGIN};
use crate::geom::{Hitbox, Layers};
use crate::grid::{Pair, Walker, is_member};
use crate::kernel::prefetch;
use crate::sprite::{Flash, Sprite};
use crate::table::Roster;
use glam::DVec2;
use serde::{Serialize, de::DeserializeOwned};
use std::collections::BTreeSet;

const MAX_TIME: u64 = (1 << 62) - TIME_ORIGIN;

/// The numbers of the sections, which follow the rows and hold what only some rows have. An empty section is left out.
const FOOTPRINTS: u8 = 0;
const SLOWNESS: u8 = 1;
const FLASHES: u8 = 2;
const MOVES: u8 = 3;
pub(super) const EXPIRED: u8 = 4;
const TIMERS: u8 = 5;
pub(super) const CLOCKS: u8 = 6;
pub(super) const TAGS: u8 = 7;
const WALKERS: u8 = 8;
const STRIDE: u8 = 9;
const ORIGIN: u8 = 10;

/// The greatest slowness of format 2, with room for rounding.
const MOST_SLOWNESS: f32 = 1.502;

/// Position, age, whichever of hitbox, layers and sprite are not the default, and shift.
type SavedBody = ([f32; 2], u64, Option<Hitbox>, Option<Layers>, Option<Sprite>, i64);

/// Mixes `words` into `hash`, unless all are zero. That spares the work for what most games do not use.
#[inline(always)]
pub(super) fn mix_unless_zero<const N: usize>(hash: u64, words: [u64; N]) -> u64 {
    if words == [0; N] { hash } else { words.into_iter().fold(hash, mix) }
}

pub(super) fn hash(bodies: &Bodies, roster: &Roster, hashing: &mut Hashing) -> u64 {
    // A new member of `BodyState` fails to compile here, until it has a sum of its own.
    let _ = |BodyState { start: _, place: _, outfit: _, passing: _ }| {};
    let live = roster.live();
    let (histories, count) = (bodies.histories(), roster.states().len());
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

/// Writes the time, each live row's body, and the sections. `write_own` writes those that depend on the type of the rows, by number.
pub(super) fn write(
    bodies: &Bodies,
    roster: &Roster,
    writer: &mut Writer,
    write_own: &dyn Fn(u8, &mut Writer) -> Result<(), SaveError>,
) -> Result<(), SaveError> {
    fn unless_default<T: Default + PartialEq>(value: T) -> Option<T> {
        (value != T::default()).then_some(value)
    }
    let now = bodies.ages().now;
    writer.put(&(now - TIME_ORIGIN));
    let (mut footprints, mut walkers, mut flashes, mut moves) = (vec![], vec![], vec![], vec![]);
    let mut timers = Vec::new();
    for row in roster.live().iter() {
        let BodyState { start: Start { since, shift, timer }, place, outfit, passing } =
            bodies.state(row);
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
    write_own(EXPIRED, writer)?;
    write_section(TIMERS, &timers, writer);
    write_own(CLOCKS, writer)?;
    write_own(TAGS, writer)?;
    write_section(WALKERS, &walkers, writer);
    bodies.walkers().stride().into_iter().for_each(|stride| writer.put(&(STRIDE, stride)));
    if bodies.origin().to_array() != [0.0; 2] {
        writer.put(&(ORIGIN, bodies.origin().to_array()));
    }
    Ok(())
}

pub(super) fn write_section(number: u8, entries: &[impl Serialize], writer: &mut Writer) {
    if !entries.is_empty() {
        writer.put(&(number, entries));
    }
}

/// Reads the time, and gives each live row its body.
pub(super) fn read(
    bodies: &mut Bodies,
    roster: &Roster,
    reader: &mut Reader,
) -> Result<(), SaveError> {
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

/// Reads a section that is the same for every type of row. `None` stands for a number that is out of order.
pub(super) fn read_section(
    number: Option<u8>,
    bodies: &mut Bodies,
    roster: &Roster,
    reader: &mut Reader,
) -> Result<(), SaveError> {
    let now = bodies.ages().now;
    match number {
        Some(FOOTPRINTS) => read_rows(roster, reader, |row, footprint: Hitbox| {
            bodies.set_footprint(row, Some(footprint));
            true
        })?,
        Some(SLOWNESS) => read_rows(roster, reader, |row, slowness| {
            bodies.set_walker(row, Walker::slowed_by(slowness));
            (0.0..=MOST_SLOWNESS).contains(&slowness)
        })?,
        Some(FLASHES) => read_rows(roster, reader, |row, (left, length): (u64, u64)| {
            bodies.set_flash(row, Some(Flash { end: now.saturating_add(left), length }));
            left <= length && length <= FOREVER
        })?,
        Some(MOVES) => read_rows(roster, reader, |row, from: [f32; 2]| {
            bodies.set_moved_from(row, from.into());
            true
        })?,
        Some(TIMERS) => {
            read_rows(roster, reader, |row, saved| timing::set_timer(bodies, roster, row, saved))?
        }
        Some(WALKERS) => read_rows(
            roster,
            reader,
            |row, ([step, anchor, mind, goal], is_seen): ([Pair; 4], bool)| {
                let walker = Walker { step, anchor, mind, goal };
                bodies.restore_walker(row, walker, is_seen);
                is_member(mind) && walker.is_possible() && (walker.is_still() || !is_seen)
            },
        )?,
        Some(STRIDE) => {
            let stride = Some(reader.take::<(u32, f32)>()?)
                .filter(|stride| (0.0..f32::INFINITY).contains(&stride.1));
            bodies.set_stride(Some(
                stride.ok_or_else(|| SaveError::corrupt("its time step is impossible"))?,
            ));
        }
        Some(ORIGIN) => {
            let origin =
                Some(DVec2::from(reader.take::<[f64; 2]>()?)).filter(|origin| origin.is_finite());
            bodies
                .set_origin(origin.ok_or_else(|| SaveError::corrupt("its origin is impossible"))?);
        }
        _ => {
            return Err(SaveError::corrupt(
                "a field has a section that is unknown or out of order",
            ));
        }
    }
    Ok(())
}

/// Gives `set` each row of a section with its value. `set` says whether the value was a possible one.
fn read_rows<T: DeserializeOwned>(
    roster: &Roster,
    reader: &mut Reader,
    mut set: impl FnMut(usize, T) -> bool,
) -> Result<(), SaveError> {
    let rows = reader.list(roster.len(), |reader| {
        let (row, value): (u32, T) = reader.take()?;
        let is_sound = roster.live().contains(row as usize) && set(row as usize, value);
        is_sound.then_some(()).ok_or_else(|| {
            SaveError::corrupt(format!("row {row} is dead or has an impossible value"))
        })
    });
    rows.map(drop)
}

/// `clips` has the names of each state's clips, in the save and in the game.
pub(super) fn renumber_variants<'a>(
    bodies: &mut Bodies,
    roster: &Roster,
    clips: &[(Vec<&'a str>, Vec<&'a str>)],
    successor_of: &dyn Fn(&str) -> Option<&'a str>,
) -> Result<(), SaveError> {
    let patch = |(old, new): &(Vec<_>, Vec<_>)| Patch {
        old: ClipNames::new(old),
        new: ClipNames::new(new),
    };
    let patches: Vec<_> = clips.iter().map(patch).collect();
    let in_use: BTreeSet<_> = roster.live().iter().map(|row| bodies.sprite(row).variant).collect();
    let numbers = variants::renumber(&patches, &in_use, successor_of)?;
    for row in roster.live().iter() {
        let sprite = bodies.sprite(row);
        bodies.set_sprite(row, sprite.with_variant(numbers[&sprite.variant]), roster);
    }
    Ok(())
}
