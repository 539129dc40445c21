//! x
#![deny(unsafe_code)]

mod asset;
#[cfg(feature = "macroquad")]
mod backend;
mod clock;
mod field;
mod geom;
mod grid;
mod kernel;
#[cfg(feature = "sheet")]
mod sheet;
#[cfg(feature = "serde")]
mod snapshot;
mod sprite;
mod table;
mod type_name;
mod world;

pub use asset::{
    Asset, AssetError, AssetStats, Assets, Embedded, Folder, Handle, Loader, Source, WeakHandle,
};
#[cfg(feature = "macroquad")]
pub use backend::{PaintError, Painter};
pub use clock::Clock;
pub use field::{Arrival, Body, Despawn, Entered, Field, Filter, Next, SpriteMut, StateRules};
pub use geom::{Bounds, Hit, Hitbox, Ray, Shape};
pub use glam::Vec2;
pub use grid::{Grid, Mask};
pub use kernel::{Number, Scalar};
#[cfg(feature = "sheet")]
pub use sheet::{Sheet, SheetError};
#[cfg(feature = "serde")]
pub use snapshot::{Save, SaveError};
pub use sprite::{
    Batch, Blend, Clip, Command, Direction, DrawList, Drawable, Frame, Instance, Sprite,
    SpriteError, Texture,
};
pub use table::{
    Column, Cursor, Id, Ids, MAX_ROWS, Query, Region, RegionMut, RegionSource, Row, Selection,
    Selector, State, States, Store, Table,
};
pub use world::{LocalSystem, Resources, Schedule, System, View, World, WorldError};

/// What most games need. None of it clashes with `macroquad::prelude`.
pub mod prelude {
    #[cfg(feature = "macroquad")]
    pub use crate::Painter;
    pub use crate::{
        Blend, Body, Bounds, Clip, Clock, Despawn, DrawList, Entered, Field, Frame, Hitbox, Id,
        Mask, Ray, Shape, Sprite, State as _, Table, Texture, Vec2, table,
    };
}

/// For `table!` alone. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::table::{
        AnyColumn, ColumnDefault, ColumnVisitor, Columns, EqColumns, VisitColumns,
    };
}
