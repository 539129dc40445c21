//! Saving and hashing a field's timers, the clocks of its states, and its tags.

use super::arrivals::{hash_arrivals, read_arrivals, write_arrivals};
use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::parts::check_distinct;
use super::schema::{Loading, Schema};
use super::serial::{hash_name, term};
use super::sums::{Hashing, hash_words};
use super::table::SavedState;
use crate::clock::{DRAWS, FOREVER, StateClock, Timer};
use crate::field::{Arrivals, Bodies, ENDLESS, Field, Start, TIME_ORIGIN};
use crate::table::{Roster, Row, Tag};
use crate::type_name;

const MAX_TAGS: usize = 128;

/// The members of a [`Timer`], in order.
type SavedTimer = (i64, u64, f32, Option<u64>, u8);
/// A state's place in the save, how far its clock is behind the field's, and whether it is paused.
type SavedClock = (u8, u64, bool);

pub(super) fn saved_timer(Timer { delay, done, rate, own_wait, draws }: Timer) -> SavedTimer {
    (delay, done, rate, own_wait, draws)
}

/// Says whether the timer was a possible one. The row is queued later, with all the others.
pub(super) fn set_timer(
    bodies: &mut Bodies,
    roster: &Roster,
    row: usize,
    saved: SavedTimer,
) -> bool {
    let (delay, done, rate, own_wait, draws) = saved;
    let is_possible = done <= FOREVER
        && own_wait <= Some(FOREVER)
        && (rate.is_finite() && rate.is_sign_positive())
        && draws < DRAWS;
    if is_possible {
        store_timer(bodies, roster, row, Timer { delay, done, rate, own_wait, draws });
    }
    is_possible
}

fn store_timer(bodies: &mut Bodies, roster: &Roster, row: usize, timer: Timer) {
    let start = Start { timer, ..bodies.ages().start(row) };
    bodies.restart(row, start, roster);
}

/// How far the clock of `state` is behind the field's, and whether it is paused. Both are zero if it never has been.
pub(super) fn clock_words<R: Row>(field: &Field<R>, state: usize) -> [u64; 2] {
    let ages = field.bodies.ages();
    [ages.now - ages.reading(state) as u64, ages.exits[state].clock.is_paused().into()]
}

pub(super) fn saved_clocks<R: Row>(field: &Field<R>) -> Vec<SavedClock> {
    let states = 0..field.bodies.ages().exits.len();
    let clocks = states.map(|state| (state as u8, clock_words(field, state)));
    clocks
        .filter(|(_, words)| *words != [0; 2])
        .map(|(state, [lost, paused])| (state, lost, paused != 0))
        .collect()
}

/// It comes after the timers have been read.
pub(super) fn read_clocks<R: Row>(
    field: &mut Field<R>,
    states: &[SavedState],
    reader: &mut Reader,
) -> Result<(), SaveError> {
    let now = field.bodies.ages().now;
    let mut clocks = vec![StateClock::default(); states.len()];
    for (state, lost, is_paused) in reader.list(states.len(), Reader::take::<SavedClock>)? {
        let clock = clocks.get_mut(usize::from(state)).filter(|_| lost <= now - TIME_ORIGIN);
        *clock.ok_or_else(|| SaveError::corrupt("a state's clock is impossible"))? =
            StateClock::Running { lost }.with_paused(is_paused, now);
    }
    // Where a patch has folded states together, the one that remains keeps its clock. Rows from the others are moved onto that clock
    // with the time that their timers have run.
    let own_states = || {
        states.iter().zip(&clocks).filter_map(|(state, &clock)| Some((state, state.own?, clock)))
    };
    for (_, own, clock) in own_states().filter(|(state, ..)| !state.is_folded) {
        field.bodies.write_exit(own).clock = clock;
    }
    for (state, own, clock) in own_states() {
        let ahead = field.bodies.ages().reading(own) - clock.reading(now);
        for place in state.places.clone().filter(|_| ahead != 0) {
            let row = field.table.roster.list(own)[place] as usize;
            let timer = field.bodies.ages().timer(row);
            store_timer(
                &mut field.bodies,
                &field.table.roster,
                row,
                Timer { delay: timer.delay.saturating_add(ahead), ..timer },
            );
        }
    }
    Ok(())
}

/// What each tag is called in saves and in the hash.
fn tag_keys<R: Row>(schema: &Schema) -> Vec<&str> {
    R::Tag::ALL
        .iter()
        .map(|tag| schema.member_key(&type_name::of::<R::Tag>(), tag.name()))
        .collect()
}

fn is_in_use<R: Row>(field: &Field<R>, tag: usize) -> bool {
    let lists = field.arrivals.of(Arrivals::<R>::list_of_tag(tag));
    field.bodies.tags.rows(tag).len() > 0 || lists.iter().any(|list| !list.is_empty())
}

/// A tag that is not in use adds nothing.
pub(super) fn hash_tags<R: Row>(field: &Field<R>, hashing: &mut Hashing) -> u64 {
    let (tags, count) = (&field.bodies.tags, field.table.roster.states().len());
    tag_keys::<R>(hashing.schema).into_iter().enumerate().fold(0, |sum, (tag, key)| {
        let rows =
            hashing.sum_rows(&[tags.history(tag)], count, |_| {}, |row| Ok(tags.end(tag, row)));
        let ended = hash_arrivals(field.arrivals.of(Arrivals::<R>::list_of_tag(tag)));
        let hash = hash_words([rows.expect("only a game's own values can fail"), ended]);
        sum.wrapping_add(if is_in_use(field, tag) { term(hash_name(key), hash) } else { 0 })
    })
}

/// Writes the section with this `number`, if any tag is in use. It then names them all, since a load has to know which names the
/// save lacks.
pub(super) fn write_tags<R: Row>(
    number: u8,
    field: &Field<R>,
    writer: &mut Writer,
) -> Result<(), SaveError> {
    let (keys, now) = (tag_keys::<R>(writer.schema), field.bodies.ages().now);
    check_distinct("tags", &keys)?;
    if (0..keys.len()).any(|tag| is_in_use(field, tag)) {
        writer.put(&(number, &keys));
        for tag in 0..keys.len() {
            let tags = &field.bodies.tags;
            writer.put(&tags.rows(tag).len());
            for row in tags.rows(tag).iter() {
                let left = tags.end(tag, row).filter(|&end| end != ENDLESS).map(|end| end - now);
                writer.put(&(row as u32, left));
            }
            let [published, pending, _] = field.arrivals.of(Arrivals::<R>::list_of_tag(tag));
            [published, pending].into_iter().for_each(|list| write_arrivals(list, writer));
        }
    }
    Ok(())
}

pub(super) fn read_tags<R: Row>(
    field: &mut Field<R>,
    reader: &mut Reader,
    loading: Loading,
) -> Result<(), SaveError> {
    let names = reader.list(MAX_TAGS, Reader::take::<&str>)?;
    let own_names = Vec::from_iter(R::Tag::ALL.iter().map(|tag| tag.name()));
    // A game that has no tags left has no name for their enum either, and then any will do in `dropped`.
    let owner = if own_names.is_empty() { String::new() } else { type_name::of::<R::Tag>() };
    let (now, capacity) = (field.bodies.ages().now, field.bodies.capacity());
    for name in &names {
        let rows = reader.list(field.len(), Reader::take::<(u32, Option<u64>)>)?;
        let (published, pending) =
            (read_arrivals(reader, loading)?, read_arrivals(reader, loading)?);
        let Some(tag) = loading.schema.find_member(&owner, &own_names, name, &names) else {
            if rows.is_empty() || loading.schema.may_drop_member(&owner, name) {
                continue;
            }
            let path = format!("{}::{name}", if owner.is_empty() { "Tags" } else { &owner });
            let detail = format!(
                "is not a tag of `{}`: give the schema `was(tag, \"{name}\")` or `dropped(\"{path}\")`",
                R::NAME
            );
            return Err(SaveError::mismatch(name, detail));
        };
        for (row, left) in rows {
            if !field.table.roster.live().contains(row as usize) || left >= Some(FOREVER) {
                return Err(SaveError::corrupt(format!(
                    "row {row} is dead or has an impossible tag"
                )));
            }
            field.bodies.tags.extend(
                tag,
                row as usize,
                left.map_or(ENDLESS, |left| now + left),
                capacity,
            );
        }
        let list = Arrivals::<R>::list_of_tag(tag);
        field.arrivals.published[list].extend(published);
        field.arrivals.pending[list].extend(pending);
    }
    Ok(())
}
