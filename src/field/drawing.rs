//! The parts of drawing that need a field's ids or rules.

use super::Field;
use crate::sprite::{DrawList, Instance, Material};
use crate::table::{Id, Row};

impl<R: Row> Field<R> {
    /// Draws the clips that have no material of their own with this one, now and later. Each draw list then fills this
    /// field's visible sprites afresh, once.
    pub fn set_material<'a>(&mut self, material: impl Into<Option<&'a Material>>) {
        self.bodies.set_material(material.into(), &self.table.roster);
    }
}

impl<M> DrawList<M> {
    /// As [`add_with`](Self::add_with), and tells `effect` whose sprite each is, so that it can read that row's columns.
    pub fn add_each<R: Row>(
        &mut self,
        field: &Field<R>,
        mut effect: impl FnMut(Id<R>, &mut Instance),
    ) -> &mut Self {
        self.add_with_rows(field, |row, instance| effect(field.table.roster.id(row), instance))
    }
}
