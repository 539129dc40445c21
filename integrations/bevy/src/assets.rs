//! Sheets and levels as Bevy's assets.

use crate::files;
use bevy::asset::{AssetLoader, LoadContext, io::Reader};
use bevy::prelude::*;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{collections::BTreeMap, ops::Deref, sync::Arc};
use sward::{AssetError, Level, Sheet};

/// A [`Sheet`], from any of its formats: `asset_server.load("hero.aseprite")`. Give it to
/// [`Field2d::with_sheet`](crate::Field2d::with_sheet).
///
/// `hero.aseprite#hat` is one layer. Either name reads every layer of the file, as labels in Bevy do.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct SheetAsset(Arc<Sheet>);

impl SheetAsset {
    /// A reloaded sheet is at another address.
    pub(crate) fn shared(&self) -> &Arc<Sheet> {
        &self.0
    }
}

impl From<Sheet> for SheetAsset {
    fn from(sheet: Sheet) -> Self {
        Self(Arc::new(sheet))
    }
}

impl Deref for SheetAsset {
    type Target = Sheet;

    fn deref(&self) -> &Sheet {
        &self.0
    }
}

/// A [`Level`] from Tiled or LDtk, [with y up](Level::with_y_up). [`Level2d`](crate::Level2d) draws it.
///
/// `world.ldtk` is a project's first level, and `world.ldtk#Cave` the one of that name. Either
/// reads every level of the project, as labels in Bevy do.
#[derive(Asset, TypePath, Clone, Debug, Deref, DerefMut)]
pub struct LevelAsset {
    #[deref]
    level: Level,
    serial: u64,
}

impl LevelAsset {
    /// A reloaded level has another, and one that the game edits keeps its own.
    pub(crate) fn serial(&self) -> u64 {
        self.serial
    }
}

impl From<Level> for LevelAsset {
    fn from(level: Level) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Self { level: level.with_y_up(), serial: COUNT.fetch_add(1, Ordering::Relaxed) }
    }
}

/// Does nothing if there is no asset server, or it has been done.
pub(crate) fn register(app: &mut App) {
    let world = app.world();
    if world.contains_resource::<AssetServer>() && !world.contains_resource::<Assets<SheetAsset>>()
    {
        app.init_asset::<SheetAsset>().register_asset_loader(SheetLoader);
        app.init_asset::<LevelAsset>().register_asset_loader(LevelLoader);
        app.add_systems(PreUpdate, crate::level::announce.after(bevy::asset::AssetTrackingSystems));
    }
}

#[derive(TypePath)]
struct SheetLoader;

impl AssetLoader for SheetLoader {
    type Asset = SheetAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<SheetAsset> {
        let (whole, layers) = files::load(reader, context, read_layers).await?;
        layers
            .into_iter()
            .for_each(|(name, layer)| _ = context.add_labeled_asset(name, SheetAsset::from(layer)));
        Ok(whole.into())
    }

    /// A typed handle finds this loader whatever the extension, so `png` and `json` are left to others.
    fn extensions(&self) -> &[&str] {
        &["aseprite", "ase"]
    }
}

/// A sheet, and each layer of an Aseprite file that makes a sheet by itself.
fn read_layers(
    store: &mut sward::Assets,
    name: &str,
) -> Result<(Sheet, BTreeMap<String, Sheet>), AssetError> {
    let mut read = |name: &str| Ok(Sheet::clone(&*store.get(name)?));
    let whole = read(name)?;
    let is_aseprite =
        [".ase", ".aseprite"].iter().any(|extension| name.to_lowercase().ends_with(extension));
    let layers = whole.layer_names().filter(|_| is_aseprite);
    let layers = layers
        .filter_map(|layer| Some((layer.to_owned(), read(&format!("{name}#{layer}")).ok()?)))
        .collect();
    Ok((whole, layers))
}

#[derive(TypePath)]
struct LevelLoader;

impl AssetLoader for LevelLoader {
    type Asset = LevelAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<LevelAsset> {
        let (first, others) = files::load(reader, context, read_project).await?;
        context.add_labeled_asset(first.name().to_owned(), LevelAsset::from(first.clone()));
        for other in others {
            match other {
                Ok(level) => {
                    _ = context.add_labeled_asset(level.name().to_owned(), LevelAsset::from(level))
                }
                Err(error) => error!("{error}"),
            }
        }
        Ok(first.into())
    }

    /// A path with a label finds its loader by its extension alone, so `world.json#Cave` needs `json` here.
    fn extensions(&self) -> &[&str] {
        &["tmx", "tmj", "ldtk", "world", "json"]
    }
}

type Project = (Level, Vec<Result<Level, AssetError>>);

/// The first level, and each of the others or why it does not load.
fn read_project(store: &mut sward::Assets, name: &str) -> Result<Project, AssetError> {
    let mut read = |name: &str| Ok(Level::clone(&*store.get(name)?));
    let first = read(name)?;
    let others = first.siblings().iter().filter(|&other| other != first.name());
    let others = others.map(|other| read(&format!("{name}#{other}"))).collect();
    Ok((first, others))
}
