//! Running a closure over each selected row.

use super::commands::Switch;
use super::{CommandBuffer, Container, ExtraCommands, Host, Id, Parts, Picked, Roster, Row, Table};
use crate::collections::{Pool, Rows};
use crate::kernel::vectorised;
use crate::parallel;
use crate::work::Counter;
use std::{fmt, ops::Range};

/// The fewest rows worth a thread.
const GRAIN: usize = 2048;
/// Pieces per thread, so that one slow piece does not leave the others idle.
const PIECES: usize = 4;

type Context<S> = <S as Host<<S as Container>::Row>>::Context;
type CommandsOf<S> =
    CommandBuffer<<S as Container>::Row, <S as Host<<S as Container>::Row>>::ExtraCommands>;

/// The row that a pass is visiting. Each method but `neighbors` is O(1).
///
/// Switches, despawns and spawns asked for here land together at the next `commit` or `step`, so
/// no row is skipped or runs under two states. Despawn beats switch. Of two switches the later
/// one counts, so a request lapses if the row is switched to another state in the meantime.
pub struct Cursor<'a, S: Container> {
    pub(crate) row: usize,
    pub(crate) roster: &'a Roster,
    pub(crate) queries: &'a Pool<Picked>,
    pub(crate) context: &'a Context<S>,
    pub(crate) commands: &'a mut CommandsOf<S>,
}

impl<S: Container> Cursor<'_, S> {
    /// Its id.
    #[inline]
    pub fn id(&self) -> Id<S::Row> {
        self.roster.id(self.row)
    }

    /// Its state.
    #[inline]
    pub fn state(&self) -> <S::Row as Row>::State {
        self.roster.state(self.row)
    }

    /// Asks for it to move to `state`.
    #[inline]
    pub fn switch(&mut self, state: <S::Row as Row>::State) {
        let switch = Switch { id: self.id(), from: self.state(), to: state };
        self.commands.switches.push(switch);
    }

    /// Asks for it to be removed.
    #[inline]
    pub fn despawn(&mut self) {
        let id = self.id();
        self.commands.despawns.push(id);
    }
}

impl<R: Row> Cursor<'_, Table<R>> {
    /// Asks for a new row in this table.
    #[inline]
    pub fn spawn(&mut self, state: R::State, values: R) {
        self.commands.spawn(state, values);
    }
}

impl<S: Container> fmt::Debug for Cursor<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cursor").field(&self.id()).field(&self.state()).finish()
    }
}

#[inline]
pub(super) fn serial<S: Container>(
    container: &mut S,
    picked: &Picked,
    visit: impl FnMut(<S::Row as Row>::Mut<'_>, &mut Cursor<'_, S>),
) {
    let Parts { columns, roster, queries, context, commands } = container.parts();
    commands.extra.begin_pass();
    let slices = S::Row::slices(columns.write_rows(picked.rows(roster)), 0..roster.states().len());
    visit_each(
        picked.rows(roster),
        0..roster.states().len(),
        slices,
        Cursor { row: 0, roster, queries, context, commands },
        visit,
    );
    commands.drop_repeats(roster);
    container.end_pass();
}

/// `slices` hold the rows from `first` to `end`.
#[inline(always)]
fn visit_each<S: Container>(
    rows: Rows,
    Range { start: first, end }: Range<usize>,
    slices: <S::Row as Row>::Slices<'_>,
    cursor: Cursor<'_, S>,
    mut visit: impl FnMut(<S::Row as Row>::Mut<'_>, &mut Cursor<'_, S>),
) {
    Counter::RowsVisited.add(rows.work());
    // With AVX2, the compiler turns a closure's simple conditions on floats into blends, which cannot be mispredicted.
    vectorised!(|_| {
        // All columns are cut to one length here, so that a row takes one bounds check, and in a span none.
        let (start, end) =
            if let Rows::Span(start, end) = rows { (start, end) } else { (first, end) };
        let mut slices = S::Row::split(S::Row::split(slices, start - first).1, end - start).0;
        let mut cursor = cursor;
        let mut visit_row = inlined(
            #[inline(always)]
            |row, index| {
                cursor.row = row;
                visit(S::Row::index(&mut slices, index), &mut cursor);
            },
        );
        match rows {
            Rows::Span(..) => {
                for index in 0..end - start {
                    visit_row(start + index, index);
                }
            }
            Rows::Words(words) => {
                for &word in words {
                    for row in word {
                        visit_row(row, row - start);
                    }
                }
            }
            Rows::List(list) | Rows::Scattered(_, list) => {
                for &row in list {
                    visit_row(row as usize, row as usize - start);
                }
            }
        }
    });
}

/// Lets a closure that is kept in a variable have an attribute, which is allowed only on an argument.
#[inline(always)]
fn inlined<F: FnMut(usize, usize)>(closure: F) -> F {
    closure
}

pub(super) fn parallel<S: Container>(
    container: &mut S,
    picked: &mut Picked,
    visit: &(impl Fn(<S::Row as Row>::Mut<'_>, &mut Cursor<'_, S>) + Sync),
) where
    <S::Row as Row>::Columns: Send,
    for<'s> <S::Row as Row>::Slices<'s>: Send,
{
    picked.make_ascending(&container.table().roster);
    let threads = parallel::threads_for(picked.detached().len(), GRAIN);
    if threads == 1 {
        return serial(container, picked, visit);
    }
    let Parts { columns, roster, queries, context, commands } = container.parts();
    commands.extra.begin_pass();
    let mut helpers = std::mem::take(&mut commands.helpers.0);
    helpers.resize_with((threads * PIECES).next_power_of_two(), CommandBuffer::default);
    let slices = S::Row::slices(columns.write_rows(picked.detached()), 0..roster.states().len());
    let pieces = helpers.len();
    let whole = Piece::<S> {
        rows: picked.detached(),
        held: 0..roster.states().len(),
        slices,
        commands: &mut helpers,
    };
    parallel::split(whole, pieces, &Piece::halve, &|Piece { rows, held, slices, commands }| {
        let cursor = Cursor { row: 0, roster, queries, context, commands: &mut commands[0] };
        visit_each(rows, held, slices, cursor, visit);
    });
    helpers.iter_mut().for_each(|helper| commands.append(helper));
    commands.helpers.0 = helpers;
    commands.drop_repeats(roster);
    container.end_pass();
}

/// Some rows, with the part of the columns that is `held` for them, and a buffer for each part it may be cut into.
struct Piece<'a, S: Container> {
    rows: Rows<'a>,
    held: Range<usize>,
    slices: <S::Row as Row>::Slices<'a>,
    commands: &'a mut [CommandsOf<S>],
}

impl<S: Container> Piece<'_, S> {
    fn halve(self) -> Result<(Self, Self), Self> {
        let Some((low, middle, high)) = self.rows.halves() else { return Err(self) };
        let slices = S::Row::split(self.slices, middle - self.held.start);
        let commands = self.commands.split_at_mut(self.commands.len() / 2);
        Ok((
            Self {
                rows: low,
                held: self.held.start..middle,
                slices: slices.0,
                commands: commands.0,
            },
            Self {
                rows: high,
                held: middle..self.held.end,
                slices: slices.1,
                commands: commands.1,
            },
        ))
    }
}
