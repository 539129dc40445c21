//! Saving a table.

use super::{Alone, Part, Reader, SaveError, Writer, codec};
use crate::collections::Bits;
use crate::table::{Column, ColumnVisitor, Roster, Row, State, Table, VisitColumns};
use crate::type_name;
use serde::{Serialize, de::DeserializeOwned};

const MAX_STATES: usize = 128;
const MAX_COLUMNS: usize = 1024;

/// A row type whose columns all have serde's traits.
pub trait SavedRow:
    for<'a> VisitColumns<ColumnWriter<'a, Self>> + for<'a> VisitColumns<ColumnReader<'a, Self>>
{
}

impl<R> SavedRow for R where
    R: for<'a> VisitColumns<ColumnWriter<'a, R>> + for<'a> VisitColumns<ColumnReader<'a, R>>
{
}

impl<R: SavedRow> Alone for Table<R> {}

impl<R: SavedRow> Part for Table<R> {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        check_committed::<R>(self.commands.is_empty())?;
        write(self, writer)
    }

    fn read(&self, mut reader: Reader) -> Result<Self, SaveError> {
        let (table, _) = read(&mut reader)?;
        reader.finish().map(|()| table)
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

pub(super) fn write<R: SavedRow>(table: &Table<R>, writer: &mut Writer) -> Result<(), SaveError> {
    let roster = &table.roster;
    writer.put(&roster.generations().len());
    roster.generations().for_each(|generation| writer.put(&generation));
    writer.put(&(roster.first_generation(), roster.free_rows(), R::State::ALL.len()));
    R::State::ALL.iter().for_each(|state| writer.put(&(state.name(), roster.list(state.index()))));
    writer.block(|writer| {
        let mut columns = ColumnWriter { table, writer, result: Ok(()) };
        R::visit(&mut columns);
        columns.result
    })
}

/// The table, and this game's state for each of those saved.
pub(super) fn read<R: SavedRow>(
    reader: &mut Reader,
) -> Result<(Table<R>, Vec<R::State>), SaveError> {
    let (generations, first_generation, free) = reader.take()?;
    let mut lists = vec![Vec::new(); R::State::ALL.len()];
    let mut states = Vec::new();
    for (name, list) in reader.list(MAX_STATES, Reader::take::<(&str, Vec<u32>)>)? {
        let state =
            R::State::ALL.iter().find(|state| state.name() == name && !states.contains(*state));
        let state = state
            .ok_or_else(|| SaveError::mismatch(name, format!("is not a state of `{}`", R::NAME)))?;
        lists[state.index()] = list;
        states.push(*state);
    }
    let roster =
        Roster::assemble(generations, first_generation, free, lists).map_err(SaveError::corrupt)?;

    let mut block = reader.block()?;
    let mut saved = Vec::new();
    while !block.0.is_empty() {
        if saved.len() == MAX_COLUMNS {
            return Err(SaveError::corrupt(format!("it has more than {MAX_COLUMNS} columns")));
        }
        saved.push((block.take()?, block.take()?, block.block()?));
    }
    let rows = roster.states().len();
    let live = roster.live();
    let mut visitor =
        ColumnReader::<R> { saved, rows, live, columns: Default::default(), result: Ok(()) };
    R::visit(&mut visitor);
    visitor.result?;
    if let Some((name, ..)) = visitor.saved.first() {
        return Err(SaveError::mismatch(name, format!("is not a column of `{}`", R::NAME)));
    }
    let columns = visitor.columns;
    Ok((Table::from_parts(roster, columns), states))
}

#[allow(missing_debug_implementations, reason = "not exported")]
pub struct ColumnWriter<'a, R: Row> {
    table: &'a Table<R>,
    writer: &'a mut Writer,
    result: Result<(), SaveError>,
}

impl<R: Row, T: Serialize + DeserializeOwned> ColumnVisitor<R, T> for ColumnWriter<'_, R> {
    fn column(&mut self, column: Column<R, T>, _: fn() -> T) {
        let values = (column.values)(&self.table.columns);
        let mut live = self.table.roster.live().iter();
        self.writer.put(&(column.name, type_of(column)));
        let written = self.writer.block(|writer| {
            live.try_for_each(|row| writer.try_put(&values[row]))
                .map_err(|error| SaveError::unsaveable(column.name, error))
        });
        if written.is_err() {
            self.result = written;
        }
    }
}

#[allow(missing_debug_implementations, reason = "not exported")]
pub struct ColumnReader<'a, R: Row> {
    /// The name, type and values of each column not yet taken.
    saved: Vec<(&'a str, &'a str, Reader<'a>)>,
    rows: usize,
    live: &'a Bits,
    columns: R::Columns,
    result: Result<(), SaveError>,
}

impl<R: Row, T: DeserializeOwned> ColumnVisitor<R, T> for ColumnReader<'_, R> {
    fn column(&mut self, column: Column<R, T>, default: fn() -> T) {
        if self.result.is_err() {
            return;
        }
        let values = (column.values_mut)(&mut self.columns);
        values.resize_with(self.rows, default);
        let Some((name, saved_type, mut reader)) =
            codec::claim(&mut self.saved, |saved| saved.0 == column.name)
        else {
            return;
        };
        let own_type = type_of(column);
        self.result = if saved_type == own_type {
            let read =
                self.live.iter().try_for_each(|row| reader.take().map(|value| values[row] = value));
            read.and_then(|()| reader.finish()).map_err(|_| {
                SaveError::mismatch(
                    name,
                    format!("has values that are not a `{own_type}` any more"),
                )
            })
        } else {
            Err(SaveError::mismatch(
                name,
                format!("was saved as `{saved_type}` and is now `{own_type}`"),
            ))
        };
    }
}
