//! Saving and hashing a table.

use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::parts::{Alone, Change, Part, check_distinct, replacing};
use super::schema::{Loading, Schema};
use super::serial::{hash_name, hash_value, mix, term, write_values};
use super::sums::{Hashing, hash_words};
use crate::collections::Bits;
use crate::kernel::prefetch;
use crate::table::{Column, ColumnVisitor, Columns, Roster, Row, State, Table, VisitColumns};
use crate::type_name;
use serde::{Serialize, de::DeserializeOwned};
use std::ops::Range;

const MAX_STATES: usize = 128;
const MAX_COLUMNS: usize = 1024;

/// A row type whose columns all have serde's traits.
pub trait SavedRow:
    for<'a, 'b> VisitColumns<ColumnWriter<'a, 'b, Self>>
    + for<'a> VisitColumns<ColumnReader<'a, Self>>
    + for<'a, 'b> VisitColumns<ColumnHasher<'a, 'b, Self>>
{
}

impl<R> SavedRow for R where
    R: for<'a, 'b> VisitColumns<ColumnWriter<'a, 'b, R>>
        + for<'a> VisitColumns<ColumnReader<'a, R>>
        + for<'a, 'b> VisitColumns<ColumnHasher<'a, 'b, R>>
{
}

impl<R: SavedRow> Alone for Table<R> {}

impl<R: SavedRow> Part for Table<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        check_committed::<R>(self.commands.is_empty())?;
        write(self, writer)
    }

    fn read(&self, mut reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let (table, _) = read(&mut reader, loading)?;
        reader.finish().map(|()| self.becoming(table))
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(Some(self.becoming(Self::new())))
    }

    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        check_committed::<R>(self.commands.is_empty())?;
        hash(self, hashing)
    }

    fn track(&mut self) {
        self.track_changes();
    }
}

impl<R: Row> Table<R> {
    /// The change that puts `new` in this one's place, and keeps its tracking.
    fn becoming(&self, mut new: Self) -> Change<Self> {
        if self.columns.is_tracking() {
            new.track_changes();
        }
        replacing(new)
    }
}

/// A column's type as it is written in `table!`. The compiler's name for it could change with the compiler.
fn type_of<R: Row, T>(column: Column<R, T>) -> String {
    type_name::short(&column.type_name.replace(char::is_whitespace, ""))
}

pub(super) fn check_committed<R: Row>(committed: bool) -> Result<(), SaveError> {
    let detail = "a pass has requests that wait for `step` or `commit`, so save after that";
    if committed { Ok(()) } else { Err(SaveError::unsaveable(R::NAME, detail)) }
}

/// What each state is called in saves and in the hash.
pub(super) fn state_keys<R: Row>(schema: &Schema) -> Vec<&str> {
    let owner = type_name::of::<R::State>();
    R::State::ALL.iter().map(|state| schema.member_key(&owner, state.name())).collect()
}

pub(super) fn hash<R: SavedRow>(table: &Table<R>, hashing: &mut Hashing) -> Result<u64, SaveError> {
    let roster = &table.roster;
    let names: Vec<_> = state_keys::<R>(hashing.schema).into_iter().map(hash_name).collect();
    let name_of = |row: usize| names.get(usize::from(roster.states()[row])).copied().unwrap_or(0);
    let standings = hashing.sum_rows(
        &[roster.history()],
        roster.states().len(),
        |row| roster.prefetch(row),
        |row| Ok(Some(mix(name_of(row), roster.standing(row)))),
    );
    let standings = standings.expect("only a game's own values can fail");
    let mut columns = ColumnHasher { table, hashing, sum: Ok(0) };
    R::visit(&mut columns);
    Ok(hash_words([roster.first_generation().get().into(), standings, columns.sum?]))
}

pub(super) fn write<R: SavedRow>(table: &Table<R>, writer: &mut Writer) -> Result<(), SaveError> {
    let (roster, schema) = (&table.roster, writer.schema);
    let states = state_keys::<R>(schema);
    let columns: Vec<_> =
        R::Columns::NAMES.iter().map(|name| schema.member_key(R::NAME, name)).collect();
    if columns.len() > MAX_COLUMNS {
        return Err(SaveError::unsaveable(R::NAME, format!("it has over {MAX_COLUMNS} columns")));
    }
    check_distinct("states", &states).and(check_distinct("columns", &columns))?;
    writer.put(&roster.generations().len());
    roster.generations().for_each(|generation| writer.put(&generation));
    writer.put(&(roster.first_generation(), roster.free_rows(), states.len()));
    states.iter().enumerate().for_each(|(state, name)| writer.put(&(name, roster.list(state))));
    writer.block(|writer| {
        let mut columns = ColumnWriter { table, writer, result: Ok(()) };
        R::visit(&mut columns);
        columns.result
    })
}

/// One of a save's states.
pub(super) struct SavedState {
    /// The game's state that it is. `None` for an empty one that the game no longer has.
    pub own: Option<usize>,
    /// Whether the game has folded it into a state that the save has too.
    pub is_folded: bool,
    /// Where its rows stand in the list of the game's state.
    pub places: Range<usize>,
}

pub(super) fn read<R: SavedRow>(
    reader: &mut Reader,
    loading: Loading,
) -> Result<(Table<R>, Vec<SavedState>), SaveError> {
    let (generations, first_generation, free) = reader.take()?;
    let (names, saved): (Vec<_>, Vec<_>) =
        reader.list(MAX_STATES, Reader::take::<(&str, Vec<u32>)>)?.into_iter().unzip();
    let (owner, own_names) = (
        type_name::of::<R::State>(),
        Vec::from_iter(R::State::ALL.iter().map(|state| state.name())),
    );
    let (mut lists, mut states) = (vec![Vec::<u32>::new(); own_names.len()], Vec::new());
    let keys = state_keys::<R>(loading.schema);
    for (name, mut rows) in names.iter().zip(saved) {
        let own = loading.schema.find_member(&owner, &own_names, name, &names);
        let is_folded = own.is_some_and(|own| keys[own] != *name && names.contains(&keys[own]));
        let first = own.map_or(0, |own| lists[own].len());
        states.push(SavedState { own, is_folded, places: first..first + rows.len() });
        match own {
            Some(own) if lists[own].is_empty() => lists[own] = rows,
            Some(own) => lists[own].append(&mut rows),
            None if rows.is_empty() => {}
            None => {
                return Err(SaveError::mismatch(name, format!("is not a state of `{}`", R::NAME)));
            }
        }
    }
    let roster =
        Roster::assemble(generations, first_generation, free, lists).map_err(SaveError::corrupt)?;
    let columns = read_columns::<R>(reader.block()?, &roster, loading)?;
    Ok((Table::from_parts(roster, columns), states))
}

fn read_columns<R: SavedRow>(
    mut block: Reader,
    roster: &Roster,
    loading: Loading,
) -> Result<R::Columns, SaveError> {
    let mut all: Vec<SavedColumn> = Vec::new();
    while !block.0.is_empty() {
        if all.len() == MAX_COLUMNS {
            return Err(SaveError::corrupt(format!("it has more than {MAX_COLUMNS} columns")));
        }
        let (name, kind) = block.take()?;
        let conversions = if loading.format < 3 { 0 } else { block.take()? };
        all.push(SavedColumn { name, kind, conversions, block: block.block()?.0 });
    }
    let (own_names, names) =
        (R::Columns::NAMES, Vec::from_iter(all.iter().map(|column| column.name)));
    let mut saved = vec![None; own_names.len()];
    for column @ SavedColumn { name, .. } in all {
        match loading
            .schema
            .find_member(R::NAME, own_names, name, &names)
            .filter(|&own| saved[own].is_none())
        {
            Some(own) => saved[own] = Some(column),
            None if roster.len() == 0 || loading.schema.is_dropped(R::NAME, name) => {}
            None => {
                return Err(SaveError::mismatch(name, format!("is not a column of `{}`", R::NAME)));
            }
        }
    }
    let (rows, live) = (roster.states().len(), roster.live());
    let mut visitor = ColumnReader::<R> {
        saved: saved.into_iter(),
        loading,
        rows,
        live,
        columns: Default::default(),
        result: Ok(()),
    };
    R::visit(&mut visitor);
    visitor.result.map(|()| visitor.columns)
}

#[allow(missing_debug_implementations, reason = "not exported")]
pub struct ColumnHasher<'a, 'b, R: Row> {
    table: &'a Table<R>,
    hashing: &'a mut Hashing<'b>,
    sum: Result<u64, SaveError>,
}

impl<R: Row, T: Serialize> ColumnVisitor<R, T> for ColumnHasher<'_, '_, R> {
    fn column(&mut self, column: Column<R, T>, _: fn() -> T) {
        let Ok(sum) = self.sum else { return };
        let (values, live) = (self.table.columns.column(column), self.table.roster.live());
        let key = hash_name(self.hashing.schema.member_key(R::NAME, column.name));
        let hash = self.hashing.sum_rows(
            &self.table.columns.histories_of(column),
            values.len(),
            |row| prefetch(values, row),
            |row| live.contains(row).then(|| hash_value(&values[row])).transpose(),
        );
        self.sum = hash
            .map(|hash| sum.wrapping_add(term(key, hash)))
            .map_err(|fault| SaveError::unsaveable(column.name, fault));
    }
}

#[allow(missing_debug_implementations, reason = "not exported")]
pub struct ColumnWriter<'a, 'b, R: Row> {
    table: &'a Table<R>,
    writer: &'a mut Writer<'b>,
    result: Result<(), SaveError>,
}

impl<R: Row, T: Serialize + DeserializeOwned> ColumnVisitor<R, T> for ColumnWriter<'_, '_, R> {
    fn column(&mut self, column: Column<R, T>, _: fn() -> T) {
        let (values, schema) = (self.table.columns.column(column), self.writer.schema);
        let live = self.table.roster.live().iter().map(|row| &values[row]);
        self.writer.put(&(
            schema.member_key(R::NAME, column.name),
            schema.type_key_of(std::any::type_name::<T>(), &type_of(column)),
            schema.conversions_of::<R>(column.name).len(),
        ));
        let written = self.writer.block(|writer| {
            write_values(live, &mut writer.bytes)
                .map_err(|fault| SaveError::unsaveable(column.name, fault))
        });
        if written.is_err() {
            self.result = written;
        }
    }
}

#[derive(Clone, Copy)]
struct SavedColumn<'a> {
    name: &'a str,
    /// The name of its type.
    kind: &'a str,
    /// How many conversions the schema that wrote it had for it. Its values need none of those.
    conversions: usize,
    block: &'a [u8],
}

#[allow(missing_debug_implementations, reason = "not exported")]
pub struct ColumnReader<'a, R: Row> {
    /// For each of the game's columns in turn.
    saved: std::vec::IntoIter<Option<SavedColumn<'a>>>,
    loading: Loading<'a>,
    rows: usize,
    live: &'a Bits,
    columns: R::Columns,
    result: Result<(), SaveError>,
}

impl<R: Row, T: Serialize + DeserializeOwned + 'static> ColumnVisitor<R, T>
    for ColumnReader<'_, R>
{
    fn column(&mut self, column: Column<R, T>, default: fn() -> T) {
        let values = (column.values_mut)(&mut self.columns);
        values.resize_with(self.rows, default);
        let saved = self.saved.next().flatten();
        if let Some(saved) = saved.filter(|_| self.result.is_ok() && self.live.len() > 0) {
            self.result = saved.read_into(values, (column, default), self.live, self.loading);
        }
    }
}

impl SavedColumn<'_> {
    fn read_into<R: Row, T: Serialize + DeserializeOwned + 'static>(
        self,
        values: &mut [T],
        (column, default): (Column<R, T>, fn() -> T),
        live: &Bits,
        loading: Loading,
    ) -> Result<(), SaveError> {
        let (schema, own_type) = (loading.schema, type_of(column));
        let is_own_type = schema.is_type(std::any::type_name::<T>(), &own_type, self.kind);
        let is_renamed =
            ![column.name, schema.member_key(R::NAME, column.name)].contains(&self.name);
        // Before format 3, a save did not count its conversions, and one within a type always came with a new name.
        let is_older = loading.version < schema.version
            && (loading.format >= 3 || is_renamed || !schema.has_old_name(R::NAME, column.name));

        // The first conversion reads the block. A save with the present type needs one only if it is known to be old.
        let conversions = schema.conversions_of::<R>(column.name);
        let fits = |&index: &usize| conversions[index].is_from(self.kind, schema);
        let first = match (is_own_type, (self.conversions..conversions.len()).find(fits)) {
            (true, first) => first.filter(|_| is_renamed || is_older),
            (false, first) => {
                Some(first.or((0..conversions.len()).find(fits)).ok_or_else(|| {
                    let detail = format!("was saved as `{}` and is now `{own_type}`", self.kind);
                    SaveError::mismatch(self.name, detail)
                })?)
            }
        };
        let read = loading.with_stored(self.block, |stored| match first {
            Some(first) => conversions[first].read_old::<T>()(stored, live, values),
            None => stored.read(live.iter(), |row, value| values[row] = value),
        });
        read.map_err(|fault| {
            let detail = format!("has values that are not a `{own_type}` any more: {fault}");
            SaveError::mismatch(self.name, detail)
        })?;

        // Later patches may have changed what the values mean.
        let later = first.filter(|_| is_older).map_or(&[][..], |first| &conversions[first + 1..]);
        for convert in later.iter().filter_map(|conversion| conversion.in_place::<T>()) {
            for row in live.iter() {
                values[row] = convert(std::mem::replace(&mut values[row], default()));
            }
        }
        Ok(())
    }
}
