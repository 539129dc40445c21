//! A game's own arithmetic, as vector code.

use super::operands::{Inputs, Operand, Outputs};
use crate::collections::Rows;
use crate::kernel::{Effort, apply};
use crate::table::{Container, Selection};
use crate::work::span;

impl<S: Container> Selection<'_, S> {
    /// Gives `change` each row's `outputs` and `inputs`, and stores what it returns in the outputs. Each of the two is one thing or
    /// a tuple: see [`Outputs`] and [`Inputs`].
    ///
    /// ```
    /// use sward::{Position, Random, prelude::*};
    ///
    /// table! { struct Unit { health: f32 = 9.0, burn: f32 = 1.0, armour: f32 = 2.0 } enum Mind { Awake, Asleep } }
    /// let (mut units, dt, tick) = (Field::<Unit>::new(16.0), 0.5, 0);
    /// let unit = units.spawn(Mind::Awake, [0.0, 0.0], Unit::default());
    ///
    /// units.select(Mind::Awake)
    ///     .update((Unit::health, Unit::burn), Unit::armour, move |(health, burn), armour| {
    ///         if burn > 0.0 { (health - 8.0 * dt / armour, burn - dt) } else { (health, 0.0) }
    ///     })
    ///     .update(Position, Random(tick), |position, chance| position + Vec2::X * (chance - 0.5));
    /// assert_eq!(*units.get(unit).unwrap().health, 7.0);
    /// ```
    ///
    /// It runs as vector code, conditions included, however many unselected rows lie between the selected ones, and on several threads
    /// past 4 MiB of values. The result is that of the obvious loop. Only the outputs count as changed for a
    /// [rollback](crate::Field::track_changes), whereas [`each`](Self::each) could have written to every column.
    ///
    /// `change` is given only selected rows, but may be given one more than once, so it should only compute. If it panics the
    /// container stays whole, with some rows changed and others not.
    ///
    /// The compiler does the vectorising, and three things stop it. One is a variable that is borrowed and read only under a condition,
    /// so write `move`. Another is a call that is not inlined, so write `#[inline(always)]` before a closure of over a dozen lines,
    /// and on the functions that it calls. The third is whatever can panic, such as indexing or dividing integers.
    ///
    /// # Panics
    /// If an output is named twice, or is an input too.
    #[doc(alias = "map", alias = "simd", alias = "kernel")]
    #[inline]
    #[track_caller]
    pub fn update<O: Outputs<S>, I: Inputs<S>>(
        mut self,
        outputs: O,
        inputs: I,
        change: impl Fn(O::Values, I::Values) -> O::Values + Sync + Copy,
    ) -> Self {
        span!("update");
        check_distinct(outputs, inputs);
        self.change(|container, picked| {
            picked.gather(&container.table().roster, Effort::Light);
            let rows = picked.detached();
            let Loan { container, taken, .. } = &mut Loan::new(container, outputs, rows);
            apply::combine_choosing(rows, O::output(taken), inputs.input(container), change);
        });
        self
    }

    /// As [`update`](Self::update), where `change` also says whether to keep the row selected. With `()` for the outputs, it is a
    /// filter on several inputs.
    ///
    /// ```
    /// # use sward::{Random, prelude::*};
    /// table! { struct Log { heat: f32, dryness: f32 } enum Fire { Warming, Burning } }
    /// let (mut logs, tick) = (Table::<Log>::new(), 0);
    /// logs.spawn_many(Fire::Warming, [0.0, 1.0].map(|dryness| Log { heat: 99.5, dryness }));
    ///
    /// let lit = logs.select(Fire::Warming)
    ///     .update_and_keep(Log::heat, (Log::dryness, Random(tick)), |heat, (dryness, chance)| {
    ///         (heat + 1.0, heat > 99.0 && chance < dryness)
    ///     })
    ///     .switch(Fire::Burning);
    /// assert_eq!(lit, 1);
    /// ```
    ///
    /// # Panics
    /// As `update`.
    #[doc(alias = "retain")]
    #[inline]
    #[track_caller]
    pub fn update_and_keep<O: Outputs<S>, I: Inputs<S>>(
        mut self,
        outputs: O,
        inputs: I,
        change: impl Fn(O::Values, I::Values) -> (O::Values, bool) + Sync + Copy,
    ) -> Self {
        span!("update_and_keep");
        check_distinct(outputs, inputs);
        self.change(|container, picked| {
            let table = container.table_mut();
            picked.gather(&table.roster, Effort::Light);
            let (rows, count) = (picked.detached(), table.roster.states().len());
            // The answers are one more output, so that threads can share the work as they do for any other.
            let mut kept = std::mem::take(&mut table.scratch.0.kept);
            {
                let Loan { container, taken, .. } = &mut Loan::new(container, outputs, rows);
                apply::combine_choosing(
                    rows,
                    (O::output(taken), kept.first_rows_mut(count, 2 * count)),
                    inputs.input(container),
                    #[inline(always)]
                    move |(values, _), others| {
                        let (values, keeps) = change(values, others);
                        (values, keeps.into())
                    },
                );
            }
            picked.retain_marked(&container.table().roster, kept.written());
            container.table_mut().scratch.0.kept = kept;
        });
        self
    }
}

#[inline]
#[track_caller]
fn check_distinct(outputs: impl Operand, inputs: impl Operand) {
    let mut repeated = None;
    outputs.names(&mut |output| {
        let mut uses = 0;
        (outputs, inputs).names(&mut |name| uses += usize::from(name == output));
        repeated = repeated.or((uses > 1).then_some(output));
    });
    if let Some(name) = repeated {
        panic!(
            "`{name}` is named twice in `update`: the closure is given each output, so it need not be an input too"
        );
    }
}

/// Outputs that have been taken out of their container. Dropping it puts them back, even in a panic.
struct Loan<'a, S, O: Outputs<S>> {
    container: &'a mut S,
    outputs: O,
    taken: O::Taken,
}

impl<'a, S, O: Outputs<S>> Loan<'a, S, O> {
    #[inline]
    fn new(container: &'a mut S, outputs: O, rows: Rows) -> Self {
        Self { taken: outputs.take(container, rows), container, outputs }
    }
}

impl<S, O: Outputs<S>> Drop for Loan<'_, S, O> {
    #[inline]
    fn drop(&mut self) {
        self.outputs.put_back(self.container, std::mem::take(&mut self.taken));
    }
}
