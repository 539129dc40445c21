//! What selections need from a table or a field, so that both share one implementation.

use super::{CommandBuffer, ExtraCommands, Picked, Roster, Row, State, Store, Table};
use crate::collections::{Bits, Pool};
use crate::work::span;

/// A [`Table`] or a [`Field`](crate::Field). This trait is sealed, and has no methods to call.
///
/// ```compile_fail,E0624
/// fn raw<C: sward::Container>(container: &mut C) { container.table_mut(); }
/// ```
/// ```
/// fn size<C: sward::Container>(rows: sward::Selection<C>) -> usize { rows.len() }
/// ```
pub trait Container: Host<Self::Row> + Sized {
    /// The struct declared with [`table!`](crate::table).
    type Row: Row;
}

pub(crate) trait Host<R: Row> {
    /// What a pass can read beside the columns.
    type Context: Sync;
    /// What a pass can ask for beside switches, despawns and spawns.
    type ExtraCommands: ExtraCommands;

    fn table(&self) -> &Table<R>;
    fn table_mut(&mut self) -> &mut Table<R>;
    /// Brings the rest of the container up to date, after the roster has switched `row`.
    fn note_switch(&mut self, row: usize, from: R::State, to: R::State);
    /// `row` must be live, here and in `switch_row`.
    fn despawn_row(&mut self, row: usize);
    fn parts(&mut self) -> Parts<'_, R, Self::Context, Self::ExtraCommands>;
    /// The rows that have a tag. A table has no clock, and so its rows have no tags.
    fn tagged(&self, tag: usize) -> Option<&Bits>;
    fn end_pass(&mut self);
    /// Prefetches the memory that replacing or switching `row` touches, apart from the columns.
    fn prefetch(&self, row: usize);

    #[inline]
    fn switch_row(&mut self, row: usize, state: R::State) {
        let from = self.table().roster.state(row);
        self.table_mut().roster.switch(row, state.index());
        self.note_switch(row, from, state);
    }
}

/// A container, split so that a pass can write the columns while it reads the rest.
pub(crate) struct Parts<'a, R: Row, C, N> {
    pub columns: &'a mut Store<R>,
    pub roster: &'a Roster,
    /// Buffers for the queries that a pass makes.
    pub queries: &'a Pool<Picked>,
    pub context: &'a C,
    pub commands: &'a mut CommandBuffer<R, N>,
}

/// Carries out what passes have asked for. `spawn` adds one row, and is given the extra commands and the request's number, by
/// which a field finds that row's body.
pub(crate) fn commit<R: Row, S: Host<R>>(
    container: &mut S,
    mut spawn: impl FnMut(&mut S, &S::ExtraCommands, usize, R::State, R),
) {
    span!("commit");
    let mut commands = std::mem::take(container.parts().commands);
    for &id in &commands.despawns {
        if let Some(row) = container.table().roster.find(id) {
            container.despawn_row(row);
        }
    }
    commands.keep_last_switches(&container.table().roster);
    commands.switches.iter().for_each(|switch| container.switch_row(switch.id.row(), switch.to));
    for (index, &state) in commands.spawn_states.iter().enumerate() {
        let values = R::take(&mut commands.spawn_values, index);
        spawn(container, &commands.extra, index, state, values);
    }
    commands.clear();
    *container.parts().commands = commands;
}

/// The inherent methods that tables and fields have in common.
macro_rules! by_id {
    () => {
        /// The number of live rows, in O(1).
        #[inline]
        pub fn len(&self) -> usize {
            self.table().roster.len()
        }

        /// Whether there are no live rows.
        #[inline]
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// The number of rows that are in a state, or that have a tag, in O(1).
        #[inline]
        pub fn count<L: crate::table::Label<State = R::State>>(&self, label: L) -> usize {
            match L::__IS_TAG {
                true => self.tagged(label.__index()).map_or(0, |rows| rows.len()),
                false => self.table().roster.list(label.__index()).len(),
            }
        }

        /// Whether `id` is alive, in O(1).
        #[inline]
        pub fn contains(&self, id: Id<R>) -> bool {
            self.table().roster.find(id).is_some()
        }

        /// The state of `id`, if it is alive, in O(1).
        #[inline]
        pub fn state(&self, id: Id<R>) -> Option<R::State> {
            let roster = &self.table().roster;
            roster.find(id).map(|row| roster.state(row))
        }

        /// A reference to each column of `id`, if it is alive, in O(1).
        #[inline]
        pub fn get(&self, id: Id<R>) -> Option<R::Ref<'_>> {
            let table = self.table();
            table.roster.find(id).map(|row| R::borrow(table.columns.read(), row))
        }

        /// A mutable reference to each column of `id`, if it is alive, in O(1).
        #[inline]
        pub fn get_mut(&mut self, id: Id<R>) -> Option<R::Mut<'_>> {
            let table = self.table_mut();
            let row = table.roster.find(id)?;
            Some(R::borrow_mut(table.columns.write_row(row), row))
        }

        /// Moves `id` to `state` at once, in O(1), and says whether it was alive. In a field, switching to
        /// the state it is already in starts that state's timer and clip again, but is not entering it.
        #[inline]
        pub fn switch(&mut self, id: Id<R>, state: R::State) -> bool {
            self.table().roster.find(id).map(|row| self.switch_row(row, state)).is_some()
        }

        /// As [`switch`](Self::switch) for each of `ids` in turn, and says how many were alive. It is quicker, since it fetches
        /// ahead.
        #[inline]
        pub fn switch_many(&mut self, ids: &[Id<R>], state: R::State) -> usize {
            ids.iter().take(16).for_each(|id| self.prefetch(id.row()));
            let mut switched = 0;
            for (index, &id) in ids.iter().enumerate() {
                if let Some(later) = ids.get(index + 16) {
                    self.prefetch(later.row());
                    self.table().roster.prefetch_place(ids[index + 8].row());
                }
                switched += usize::from(self.switch(id, state));
            }
            switched
        }

        /// Adds each amount to `column` in the row of its id, in the order given, and selects those rows. A row that is listed three
        /// times gets all three amounts. Ids that are `None` or dead are skipped, and so are amounts that are NaN. It costs the list.
        ///
        /// ```
        /// # use sward::prelude::*;
        /// table! { struct Enemy { health: i32 = 10 } enum Life { Alive, Dying } }
        /// let mut enemies = Table::<Enemy>::new();
        /// let [ogre, imp] = [(); 2].map(|()| enemies.spawn(Life::Alive, Enemy::default()));
        ///
        /// let blows = [(ogre, 4), (imp, 1), (ogre, 4), (ogre, 4)];
        /// enemies.subtract_many(Enemy::health, blows).filter(Enemy::health, |&health| health <= 0).switch(Life::Dying);
        /// assert_eq!((*enemies.get(ogre).unwrap().health, enemies.state(imp)), (-2, Some(Life::Alive)));
        /// ```
        #[doc(alias = "heal", alias = "scatter_add")]
        pub fn add_many<T: crate::kernel::Number>(
            &mut self,
            column: crate::table::Column<R, T>,
            amounts: impl IntoIterator<Item = (impl Into<Option<Id<R>>>, T)>,
        ) -> Selection<'_, Self> {
            self.select(0..0).strike(column, T::plus, |_, _, blow| {
                amounts.into_iter().for_each(|(id, amount)| blow(id.into(), amount))
            })
        }

        /// As [`add_many`](Self::add_many), subtracting: for damage. An unsigned column stops at zero.
        #[doc(alias = "damage", alias = "hits")]
        pub fn subtract_many<T: crate::kernel::Number>(
            &mut self,
            column: crate::table::Column<R, T>,
            amounts: impl IntoIterator<Item = (impl Into<Option<Id<R>>>, T)>,
        ) -> Selection<'_, Self> {
            self.select(0..0).strike(column, T::minus, |_, _, blow| {
                amounts.into_iter().for_each(|(id, amount)| blow(id.into(), amount))
            })
        }

        /// Removes `id` at once, in O(1), dropping its values, and says whether it was alive.
        #[inline]
        pub fn despawn(&mut self, id: Id<R>) -> bool {
            self.table().roster.find(id).map(|row| self.despawn_row(row)).is_some()
        }

        /// Picks rows to change. [`Selector`] lists the ways to pick, and what they cost.
        #[inline]
        pub fn select(&mut self, selector: impl Selector<Self>) -> Selection<'_, Self> {
            Selection::new(self, selector)
        }

        /// Picks rows to read, in O(rows picked): [`Selector`] lists the ways. Queries can nest, and can run on several threads at once.
        #[inline]
        pub fn query(&self, selector: impl Selector<Self>) -> Query<'_, Self> {
            Query::new(self, selector)
        }
    };
}
pub(crate) use by_id;
