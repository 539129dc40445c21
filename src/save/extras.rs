//! What only some rows of some fields have. It follows the rows, as tagged sections, and an empty one is left out. So a
//! field with none is as it was in version 1, and so is its hash.

use super::field::{read_arrivals, write_arrivals};
use super::table::SavedState;
use super::values::tidy;
use super::{Reader, SaveError, Writer};
use crate::clock::FOREVER;
use crate::field::{Field, MOST_SLOWNESS};
use crate::geom::Hitbox;
use crate::sprite::Flash;
use crate::table::Row;
use serde::{Serialize, de::DeserializeOwned};

const FOOTPRINTS: u8 = 0;
const SLOWNESS: u8 = 1;
const FLASHES: u8 = 2;
/// These two are not hashed, since fields of version 1 have them too.
const MOVES: u8 = 3;
const EXPIRED: u8 = 4;

pub(super) fn write<R: Row>(field: &Field<R>, writer: &mut Writer) {
    let bodies = &field.bodies;
    let now = bodies.ages().now;
    // Most fields have none of these, and need not be looked through.
    let rows =
        |has_any: bool| field.table.roster.live().iter().take(if has_any { usize::MAX } else { 0 });
    write_rows(rows(bodies.grid().has_footprints()), FOOTPRINTS, writer, |row| {
        bodies.grid().footprint(row)
    });
    write_rows(rows(!bodies.slownesses().is_blank()), SLOWNESS, writer, |row| {
        Some(bodies.slowness(row)).filter(|&slowness| slowness != 0.0)
    });
    write_rows(rows(bodies.has_flashes()), FLASHES, writer, |row| {
        bodies.flash(row).map(|flash| (flash.end - now, flash.length))
    });
    if writer.is_for_hash {
        return;
    }
    write_rows(bodies.moved_rows().iter(), MOVES, writer, |row| {
        bodies.moved_from(row).map(|from| tidy(from.to_array()))
    });
    if field.arrivals.expired.iter().any(|rows| !rows.is_empty()) {
        writer.put(&EXPIRED);
        field.arrivals.expired.iter().for_each(|rows| write_arrivals(rows, writer));
    }
}

fn write_rows<T: Serialize>(
    rows: impl Iterator<Item = usize> + Clone,
    tag: u8,
    writer: &mut Writer,
    value: impl Fn(usize) -> Option<T>,
) {
    let entries = rows.filter_map(|row| Some((row as u32, value(row)?)));
    let count = entries.clone().count();
    if count > 0 {
        writer.put(&(tag, count));
        entries.for_each(|entry| writer.put(&entry));
    }
}

pub(super) fn read<R: Row>(
    field: &mut Field<R>,
    states: &[SavedState],
    reader: &mut Reader,
) -> Result<(), SaveError> {
    let now = field.bodies.ages().now;
    let mut last = None;
    while !reader.0.is_empty() {
        let tag = Some(reader.take::<u8>()?).filter(|&tag| last.replace(tag) < Some(tag));
        match tag {
            Some(FOOTPRINTS) => read_rows(field, reader, |field, row, footprint: Hitbox| {
                field.bodies.set_footprint(row, Some(footprint));
                true
            })?,
            Some(SLOWNESS) => read_rows(field, reader, |field, row, slowness| {
                field.bodies.set_slowness(row, slowness);
                (0.0..=MOST_SLOWNESS * 1.001).contains(&slowness)
            })?,
            Some(FLASHES) => read_rows(field, reader, |field, row, (left, length): (u64, u64)| {
                field.bodies.set_flash(row, Some(Flash { end: now.saturating_add(left), length }));
                left <= length && length <= FOREVER
            })?,
            Some(MOVES) => read_rows(field, reader, |field, row, from: [f32; 2]| {
                let position = field.bodies.positions()[row];
                field.bodies.teleport(row, from.into());
                field.bodies.move_to(row, position);
                true
            })?,
            Some(EXPIRED) => {
                for state in states {
                    let rows = read_arrivals(reader)?;
                    state.own.into_iter().for_each(|own| field.arrivals.expired[own].extend(&rows));
                }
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

/// `set` says whether the value was a possible one.
fn read_rows<R: Row, T: DeserializeOwned>(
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
