use crate::reference::{BACKGROUND, SIZE};
use crate::{offscreen, support::picture::Picture};
use bevy::camera::{CompositingSpace, RenderTarget};
use bevy::log::LogPlugin;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_sward::prelude::*;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// An app in which time stands still, with a camera on an image.
pub struct Stage {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
    /// Apps share Bevy's threads, and some drivers crash when two load them at once.
    _turn: MutexGuard<'static, ()>,
}

pub fn color([red, green, blue, alpha]: [u8; 4]) -> Color {
    Color::srgba_u8(red, green, blue, alpha)
}

impl Stage {
    pub fn new() -> Self {
        Self::with(|_| {})
    }

    /// `before` comes before Bevy's plugins, and so does sward's.
    pub fn with(before: impl FnOnce(&mut App)) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut app = App::new();
        before(&mut app);
        app.add_plugins((SwardPlugin, offscreen::plugins().disable::<LogPlugin>()))
            .insert_resource(ClearColor(color(BACKGROUND)))
            .insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
        offscreen::start(&mut app);
        let target = offscreen::target(app.world_mut(), SIZE);
        let camera = (Camera2d, Msaa::Off, RenderTarget::from(target.clone()));
        let camera = app.world_mut().spawn(camera).id();
        Self { app, camera, target, _turn }
    }

    /// As the CPU painter does.
    pub fn blending_in_srgb(mut self) -> Self {
        self.insert(self.camera, CompositingSpace::Srgb);
        self
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(entity).insert(bundle);
    }

    pub fn server(&self) -> AssetServer {
        self.app.world().resource::<AssetServer>().clone()
    }

    pub fn until(&mut self, is_done: impl FnMut(&mut World) -> bool) {
        offscreen::update_until(&mut self.app, is_done);
    }

    pub fn picture(&mut self) -> Picture {
        offscreen::screenshot(&mut self.app, &self.target)
    }

    /// The colours at these places in the world, for a camera at the origin.
    pub fn colors<const N: usize>(&mut self, places: [[i32; 2]; N]) -> [[u8; 4]; N] {
        let picture = self.picture();
        places.map(|[x, y]| picture.get(128 + x, 96 - y))
    }
}
