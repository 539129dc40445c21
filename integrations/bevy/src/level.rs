//! A level as a component.

use crate::LevelAsset;
use bevy::prelude::*;

/// Draws a level's tile layers once it has loaded, hanging down from its top left at the origin.
///
/// `Visibility` and `RenderLayers` apply. A `Transform` does not. A layer whose name ends in
/// `ysort` stands among the rows and your [`YSort`](crate::YSort) entities.
#[derive(Component, Clone, Debug, Default, Deref, DerefMut)]
#[require(Visibility)]
#[doc(alias = "tilemap")]
pub struct Level2d(pub Handle<LevelAsset>);
