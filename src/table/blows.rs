//! Applies a list of amounts to the rows that they name, so that several for one row all count.

use super::{Column, Container, Id, Row, Selection};
use crate::collections::Rows;
use crate::kernel::Number;
use crate::work::Counter;

impl<S: Container> Selection<'_, S> {
    /// `value = op(value, amount)` for each blow in turn, after which the rows that were struck are the selected ones. `list` is
    /// given the columns and the rows that were selected, and a function to call with each blow's target and amount.
    #[inline]
    pub(crate) fn strike<T: Number>(
        mut self,
        column: Column<S::Row, T>,
        op: impl Fn(T, T) -> T,
        list: impl FnOnce(&<S::Row as Row>::Columns, Rows, &mut dyn FnMut(Option<Id<S::Row>>, T)),
    ) -> Self {
        self.change(|container, picked| {
            // The amounts wait in a buffer, each in a word of its own, so that all are read before any is written.
            let table = container.table_mut();
            let amounts = &mut table.scratch.0.copied;
            amounts.clear();
            picked.replace(&table.roster, |rows, struck| {
                list(table.columns.read(), rows, &mut |target, amount| {
                    // One NaN would spoil a value for good, and a row whose health is NaN never dies.
                    let is_number = amount.is_at_most(amount);
                    if let Some(row) =
                        target.and_then(|id| table.roster.find(id)).filter(|_| is_number)
                    {
                        let mut word = [0];
                        bytemuck::cast_slice_mut::<u64, T>(&mut word)[0] = amount;
                        struck.push(row as u32);
                        amounts.extend(word);
                    }
                });
            });
            Counter::RowsVisited.add(amounts.len());
            let values = table.columns.write_column(column, Rows::List(picked.list()));
            for (&row, word) in picked.list().iter().zip(amounts.as_chunks::<1>().0) {
                let value = &mut values[row as usize];
                *value = op(*value, bytemuck::cast_slice::<u64, T>(word)[0]);
            }
            picked.sort_list();
        });
        self
    }
}
