#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod assets;
mod convert;
mod depth;
mod field;
mod files;
mod level;
mod material;
mod messages;
mod render;

pub use assets::{LevelAsset, SheetAsset};
pub use convert::ToBevy;
pub use depth::{YSort, YSortSettings};
pub use field::{Field2d, ManualStep};
pub use level::{DrawObjects, Level2d, LevelReady};
pub use material::MaterialHooks;
pub use messages::{RowEntered, RowExpired, row_messages};
pub use sward;

use bevy::prelude::*;

/// What most games need. None of it clashes with `bevy::prelude`.
pub mod prelude {
    #[doc(no_inline)]
    pub use crate::{
        DrawObjects, Field2d, Level2d, LevelAsset, LevelReady, ManualStep, MaterialHooks,
        RowEntered, RowExpired, SheetAsset, SwardPlugin, SwardSystems, ToBevy as _, YSort,
        YSortSettings, row_messages,
    };
    #[doc(no_inline)]
    pub use sward::{
        Blend, Body, Bounds, Clip, Crowding, Despawn as DespawnRow, Entered, Facing, FlowField,
        Hitbox, Hooks, Id, Layers, Material as RowMaterial, Ray, Scatter, Shape,
        Sprite as RowSprite, State as _, TileMap, table,
    };
}

/// Steps every [`Field2d`], and draws it and every [`Level2d`] for each 2D camera.
///
/// With `MinimalPlugins`, as on a server, it only steps.
#[derive(Clone, Copy, Debug, Default)]
pub struct SwardPlugin;

/// What the plugin runs, to order your own systems against.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SwardSystems {
    /// Steps the fields, in `FixedPostUpdate`.
    Step,
    /// Hands fields the sheets that have loaded or changed, in `PostUpdate`.
    Sheets,
    /// Sets the z of each [`YSort`], in `PostUpdate` before transforms are propagated.
    YSort,
}

impl Plugin for SwardPlugin {
    fn build(&self, app: &mut App) {
        let y_sort = (depth::sort_roots, depth::sort_children).chain();
        app.init_resource::<YSortSettings>()
            .init_resource::<field::FieldTypes>()
            .add_systems(FixedPostUpdate, field::step_all.in_set(SwardSystems::Step))
            .add_systems(PostUpdate, field::apply_all_sheets.in_set(SwardSystems::Sheets))
            .add_systems(
                PostUpdate,
                y_sort.in_set(SwardSystems::YSort).before(TransformSystems::Propagate),
            );
        assets::register(app);
    }

    /// By now Bevy's own plugins are there, whichever was added first.
    fn finish(&self, app: &mut App) {
        assets::register(app);
        render::register(app);
    }
}
