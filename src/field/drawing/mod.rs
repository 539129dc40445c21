//! The parts of drawing that need a field's rules, ids or columns.

mod bars;
mod overlay;
mod pick;
mod style;

pub use bars::Bars;
pub use overlay::{Outlined, Overlay};
pub use pick::Hidden;
pub use style::{Attachment, Style};

use super::Field;
use crate::sprite::Material;
use crate::table::Row;

impl<R: Row> Field<R> {
    /// Draws the clips that have no material of their own with this one, now and later. Each draw list then fills this
    /// field's visible sprites afresh, once.
    pub fn set_material<'a>(&mut self, material: impl Into<Option<&'a Material>>) {
        self.bodies.set_material(material.into(), &self.table.roster);
    }
}
