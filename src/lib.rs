//! Runs a million small things in a 2D game, such as reactive grass, bullets and glyphs.
//!
//! Each thing is a row in columns, not an object. Each state keeps a list of its rows, so behaviour is
//! written once per state, and **a frame costs what changed plus what is on screen, never what exists**.
//! Its goals, in order: correct and deterministic; fast; pleasant to call; small.
//!
//! ```
//! use sward::prelude::*;
//!
//! table! {
//!     struct Tuft { heat: f32 }
//!     enum Grass { Idle, Burning, Ash }
//! }
//!
//! let mut field = Field::<Tuft>::new(16.0);
//! field.rules(Grass::Burning).after(2.0, Grass::Ash);
//! field.spawn_many(Grass::Idle, (0..1000).map(|x| ([x as f32, 0.0], Tuft { heat: 0.0 })));
//!
//! field.select(Shape::circle([500.0, 0.0], 10.0)).in_state(Grass::Idle).switch(Grass::Burning);
//! field.select(Grass::Burning).column(Tuft::heat).add(0.5);
//! field.step(2.0);
//! assert_eq!(field.entered(Grass::Ash).len(), 21);
//! ```
//!
//! # Where to start
//!
//! | to | see |
//! | --- | --- |
//! | declare columns and states | [`table!`] |
//! | keep things that stand, collide and are drawn | [`Field`] |
//! | pick rows and change them | [`Selector`], [`Selection`], [`RegionMut`], [`Cursor`] |
//! | time them, each by its own wait or with effects that overlap | [`StateRules`], [`Seconds`], [`Tag`] |
//! | move them, keep them apart, and find their neighbours and targets | [`Selection`], [`Crowding`], [`Neighborhood`], [`Targeting`] |
//! | give them walls and routes, and plant them | [`TileMap`], [`FlowField`], [`FlowFields`], [`Scatter`] |
//! | see what a call costs | [`Work`] |
//! | draw | [`Clip`], [`Sprite`], [`TileLayer`], [`Material`], [`DrawList`], [`Painter`] |
//! | play alike at any frame rate | [`Clock`] |
//! | take just one part | [`Table`], [`Grid`] |
//! | load art and maps | [`Sheet`], [`Level`], [`Assets`] |
//! | run systems in parallel, and save | [`World`], [`Schedule`], [`Save`], [`Schema`] |
//!
//! Wherever a position is taken, it can be a [`Vec2`] of any version of glam, an array or a tuple.
//! Angles are in radians, times in seconds, and y points down.
//!
//! # Features
//!
//! | feature | default | adds |
//! | --- | --- | --- |
//! | `macroquad` | yes | [`Painter`] |
//! | `sheet` | yes | [`Sheet`] and [`Texture::from_png`] |
//! | `level` | yes | [`Level`], and `sheet` with it |
//! | `serde` | yes | [`Save`], and serde for [`World`] and plain values such as [`Id`] and [`Vec2`] |
//! | `rayon` | yes | threads for a [`Schedule`] and for large jobs |
//! | `hot-reload` | no | `Assets::watch` and `Assets::reload` |
//! | `profiling` | no | a span for each verb and phase, through the `profiling` crate, for Tracy or puffin |
//! | `bytemuck` | no | `Pod` for [`Instance`] |
//!
//! # Determinism
//!
//! The same calls give the same bits on any number of threads and at any vector width. Vector code is
//! chosen at run time. To check a game against a lower level, set the environment variable `SWARD_SIMD`
//! to `baseline`, `sse4.2`, `avx2`, `avx512` or `neon`; one that the processor lacks panics at first use, and an empty one is
//! as none. On x86-64, everything has code for `baseline` and `avx2`, and column arithmetic for `avx512` too.
//!
//! # On the web
//!
//! It builds for `wasm32-unknown-unknown` and gives the same bits there, with `-C target-feature=+simd128` for vector code. There
//! is one thread, no [`Folder`] and no hot reload: take assets from [`Embedded`] or [`Fetched`], and keep saves as bytes.

#![deny(unsafe_code)]
// A trait is sealed by a private supertrait. A public one in a private module would leave its methods
// in reach of any generic function.
#![allow(private_bounds)]

mod asset;
#[cfg(feature = "macroquad")]
mod backend;
mod clock;
mod collections;
mod field;
mod geom;
mod grid;
mod kernel;
#[cfg(feature = "level")]
mod level;
mod parallel;
mod reuse;
#[cfg(feature = "serde")]
mod save;
#[cfg(feature = "sheet")]
mod sheet;
mod sprite;
mod table;
mod tiles;
mod type_name;
mod work;
mod world;

pub use asset::{
    Asset, AssetError, AssetStats, Assets, Embedded, Fetched, Folder, Handle, Loader, Source,
    WeakHandle,
};
#[cfg(feature = "macroquad")]
pub use backend::{PaintError, Painter};
pub use clock::Clock;
pub use field::{
    Arrival, Attachment, Barrier, Bars, Body, Chosen, Contact, Crowding, Despawn, Ended, Entered,
    Facing, Field, Filter, Goal, Hidden, Inputs, Neighborhood, Next, Outlined, Outputs, Overlay,
    Parcel, PerRow, Position, Random, Seconds, SpriteMut, StateRules, Style, Summable, Targeting,
    Targets, Tint, Vector, Where, Within,
};
pub use geom::{Bounds, Hit, Hitbox, Layers, Ray, Shape};
/// glam 0.27's, which is also macroquad's.
#[doc(no_inline)]
pub use glam::Vec2;
pub use grid::{Grid, Matches};
pub use kernel::{Number, Scalar};
#[cfg(feature = "level")]
pub use level::{
    LayerKind, Level, LevelError, LevelLayer, LevelObject, Neighbor, ObjectShape, Properties,
    Property, TileDetails,
};
#[cfg(feature = "serde")]
pub use save::{Autosave, Checksum, Items, Many, Member, Save, SaveError, Schema};
#[cfg(feature = "sheet")]
pub use sheet::{Sheet, SheetError, Slice};
pub use sprite::{
    Batch, Blend, CacheKey, Clip, Command, Direction, DrawList, Drawable, Frame, Hooks, Instance,
    Material, Sprite, SpriteError, SpriteStore, StoredBatch, StoredCommand, Texture, Tile,
    TileLayer, Tileset, Upload, Wind,
};
pub use table::{
    Column, Container, Cursor, Id, Ids, Label, MAX_ROWS, Query, Region, RegionMut, RegionSource,
    Row, RowMut, RowRef, Selection, Selector, State, States, Table, Tag,
};
pub use tiles::{FlowField, FlowFields, Scatter, TileMap};
pub use work::Work;
pub use world::{LocalSystem, Resources, Schedule, System, View, World, WorldError};

/// What most games need. None of it clashes with `macroquad::prelude`.
pub mod prelude {
    #[cfg(feature = "macroquad")]
    #[doc(no_inline)]
    pub use crate::Painter;
    #[doc(no_inline)]
    pub use crate::{
        Blend, Body, Bounds, Chosen, Clip, Clock, Crowding, Despawn, DrawList, Ended, Entered,
        Facing, Field, FlowField, FlowFields, Frame, Hitbox, Id, Layers, Ray, Scatter, Shape,
        Sprite, State as _, Table, Tag as _, Targeting, Texture, TileMap, Vec2, table,
    };
}

/// For the macros alone. It may change in any release.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "serde")]
    pub use crate::save::{
        Alone, Change, DefaultOf, Hashing, Loading, MemberVisitor, Members, NoDefault, Part,
        Reader, Visited, Writer,
    };
    pub use crate::table::{
        AnyColumn, CloneColumns, ColumnDefault, ColumnVisitor, Columns, EqColumns, NoTags, Probe,
        Untrackable, VisitColumns, clone_rows, same_value,
    };
}

/// Compiles and runs the code in the manual.
#[cfg(all(doctest, feature = "macroquad", feature = "level", feature = "serde"))]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/converting.md")]
    struct Converting;
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/moving.md")]
    struct Moving;
    #[doc = include_str!("../docs/crowds.md")]
    struct Crowds;
    #[doc = include_str!("../docs/levels.md")]
    struct Levels;
    #[doc = include_str!("../docs/drawing.md")]
    struct Drawing;
    #[doc = include_str!("../docs/open-worlds.md")]
    struct OpenWorlds;
    #[doc = include_str!("../docs/debugging.md")]
    struct Debugging;
    #[doc = include_str!("../docs/assets.md")]
    struct Assets;
    #[doc = include_str!("../docs/resources.md")]
    struct Resources;
}
