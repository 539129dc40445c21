//! Saving a table.

use super::checksum::{Checksum, ColumnHasher};
use super::parts::{check_distinct, replacing};
use super::stored::read_values;
use super::{Alone, Change, Loading, Part, Reader, SaveError, Writer};
use crate::collections::Bits;
use crate::table::{Column, ColumnVisitor, Roster, Row, State, Table, VisitColumns};
use crate::type_name;
use serde::{Serialize, de::DeserializeOwned};

const MAX_STATES: usize = 128;
const MAX_COLUMNS: usize = 1024;

/// A row type whose columns all have serde's traits.
pub trait SavedRow:
    for<'a, 'b> VisitColumns<ColumnWriter<'a, 'b, Self>>
    + for<'a> VisitColumns<ColumnReader<'a, Self>>
    + for<'a> VisitColumns<ColumnHasher<'a, Self>>
    + VisitColumns<ColumnNames>
{
}

impl<R> SavedRow for R where
    R: for<'a, 'b> VisitColumns<ColumnWriter<'a, 'b, R>>
        + for<'a> VisitColumns<ColumnReader<'a, R>>
        + for<'a> VisitColumns<ColumnHasher<'a, R>>
        + VisitColumns<ColumnNames>
{
}

impl<R: SavedRow> Alone for Table<R> {}

impl<R: SavedRow> Part for Table<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        check_committed::<R>(self.commands.is_empty())?;
        write(self, writer)
    }

    fn read(&self, mut reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let (mut table, _) = read(&mut reader, loading)?;
        if self.written.is_on() {
            table.track_changes();
        }
        reader.finish().map(|()| replacing(table))
    }

    fn sum(&self, checksum: &mut Checksum) -> Result<(), SaveError> {
        check_committed::<R>(self.commands.is_empty())?;
        checksum.add_table(self)
    }
}

/// As it is written in `table!`, which unlike the compiler's name for it cannot change under the game.
fn type_of<R: Row, T>(column: Column<R, T>) -> String {
    type_name::short(&column.type_name.replace(char::is_whitespace, ""))
}

pub(super) fn check_committed<R: Row>(committed: bool) -> Result<(), SaveError> {
    let detail = "a pass has requests that wait for `step` or `commit`, so save after that";
    if committed { Ok(()) } else { Err(SaveError::unsaveable(R::NAME, detail)) }
}

fn column_names<R: SavedRow>() -> Vec<&'static str> {
    let mut names = ColumnNames(Vec::new());
    R::visit(&mut names);
    names.0
}

pub(super) fn write<R: SavedRow>(table: &Table<R>, writer: &mut Writer) -> Result<(), SaveError> {
    let (roster, schema, owner) = (&table.roster, writer.schema, type_name::of::<R::State>());
    let states: Vec<_> =
        R::State::ALL.iter().map(|state| schema.member_key(&owner, state.name())).collect();
    let columns: Vec<_> =
        column_names::<R>().into_iter().map(|name| schema.member_key(R::NAME, name)).collect();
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
    /// Where its rows are in that state's list, which several may have been folded into.
    pub places: std::ops::Range<usize>,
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
    let (mut lists, mut states) = (vec![Vec::new(); own_names.len()], Vec::new());
    for (name, mut rows) in names.iter().zip(saved) {
        let own = loading.schema.find_member(&owner, &own_names, name, &names);
        let start = own.map_or(0, |own| lists[own].len());
        states.push(SavedState { own, places: start..start + rows.len() });
        match own {
            Some(own) if start == 0 => lists[own] = rows,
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
        all.push((block.take()?, block.take()?, block.block()?));
    }
    let (own_names, names) =
        (column_names::<R>(), Vec::from_iter(all.iter().map(|column| column.0)));
    let mut saved = vec![None; own_names.len()];
    for column @ (name, ..) in all {
        match loading
            .schema
            .find_member(R::NAME, &own_names, name, &names)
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

#[derive(Debug)]
pub struct ColumnNames(Vec<&'static str>);

impl<R: Row, T> ColumnVisitor<R, T> for ColumnNames {
    fn column(&mut self, column: Column<R, T>, _: fn() -> T) {
        self.0.push(column.name);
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
        let (values, schema) = ((column.values)(&self.table.columns), self.writer.schema);
        let live = self.table.roster.live().iter().map(|row| &values[row]);
        self.writer.put(&(
            schema.member_key(R::NAME, column.name),
            schema.type_key_of(std::any::type_name::<T>(), &type_of(column)),
        ));
        let written = self.writer.block(|writer| {
            writer.put_values(live).map_err(|fault| SaveError::unsaveable(column.name, fault))
        });
        if written.is_err() {
            self.result = written;
        }
    }
}

/// Its name, its type and its values.
type SavedColumn<'a> = (&'a str, &'a str, Reader<'a>);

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

impl<R: Row, T: DeserializeOwned + 'static> ColumnVisitor<R, T> for ColumnReader<'_, R> {
    fn column(&mut self, column: Column<R, T>, default: fn() -> T) {
        if self.result.is_err() {
            return;
        }
        let values = (column.values_mut)(&mut self.columns);
        values.resize_with(self.rows, default);
        let Some((name, saved_type, reader)) =
            self.saved.next().flatten().filter(|_| self.live.len() > 0)
        else {
            return;
        };
        let (schema, own_type) = (self.loading.schema, type_of(column));
        let is_own_type = schema.is_type(std::any::type_name::<T>(), &own_type, saved_type);
        let has_own_name = name == column.name || name == schema.member_key(R::NAME, column.name);
        let convert = schema
            .conversion::<R, T>(column.name, saved_type)
            .filter(|_| !(is_own_type && has_own_name));
        if convert.is_none() && !is_own_type {
            self.result = Err(SaveError::mismatch(
                name,
                format!("was saved as `{saved_type}` and is now `{own_type}`"),
            ));
            return;
        }
        let read = match convert {
            Some(convert) => convert(reader.0, self.loading, self.live, values),
            None => read_values(reader.0, self.loading, self.live.iter(), |row, value| {
                values[row] = value
            }),
        };
        self.result = read.map_err(|fault| {
            SaveError::mismatch(
                name,
                format!("has values that are not a `{own_type}` any more: {fault}"),
            )
        });
    }
}
