//! A level as a component.

use crate::LevelAsset;
use bevy::prelude::*;
use sward::Level;

/// Draws a level's tile layers once it has loaded, hanging down from its top left at the origin.
///
/// `Visibility` and `RenderLayers` apply. A `Transform` does not. A layer whose name ends in
/// `ysort` stands among the rows and your [`YSort`](crate::YSort) entities.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut)]
#[require(Visibility, Announced)]
#[doc(alias = "tilemap")]
pub struct Level2d(pub Handle<LevelAsset>);

/// Makes this entity's [`Level2d`] draw its visible objects that have tiles, such as doors and barrels, as well. It is not the
/// default, since many of those only mark where something is to be spawned. See [`add_objects`](sward::DrawList::add_objects).
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct DrawObjects;

/// Triggered on an entity when the level of its [`Level2d`] has loaded, and again when that is replaced or reloaded.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct LevelReady {
    /// The one with the [`Level2d`].
    pub entity: Entity,
    /// For its walls and objects.
    pub level: Level,
}

/// The serial number of the level that an entity was last told of.
#[derive(Component, Default)]
pub(crate) struct Announced(Option<u64>);

pub(crate) fn announce(
    mut commands: Commands,
    assets: Res<Assets<LevelAsset>>,
    mut levels: Query<(Entity, Ref<Level2d>, &mut Announced)>,
) {
    for (entity, own, mut announced) in &mut levels {
        if own.is_changed() {
            announced.0 = None;
        }
        if let Some(asset) = assets
            .get(&own.0)
            .filter(|asset| announced.0.replace(asset.serial()) != Some(asset.serial()))
        {
            commands.trigger(LevelReady { entity, level: Level::clone(asset) });
        }
    }
}
