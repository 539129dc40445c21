//! A field as a component.

use crate::{SheetAsset, ToBevy, YSortSettings};
use bevy::ecs::{component::ComponentId, lifecycle::HookContext, world::DeferredWorld};
use bevy::prelude::*;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};
use sward::{DrawList, Field, Id, Row, Sheet};

/// A [`Field`], which it derefs to. The plugin steps it after each `FixedUpdate`, and draws it for
/// every 2D camera, with its motion interpolated.
///
/// Its rows are in world coordinates, with y up. `Visibility` and `RenderLayers` apply. A
/// `Transform` does not.
#[derive(Component)]
#[require(Visibility, HasFields)]
#[component(on_add = FieldTypes::register::<R>)]
pub struct Field2d<R: Row>
where
    Field<R>: Send + Sync,
{
    field: Field<R>,
    sheets: Vec<SheetUse<R>>,
    drawing: Drawing<R>,
}

type SetClips<R> = dyn Fn(&mut Field<R>, &Sheet) -> Result + Send + Sync;
type AddToList<R> = dyn Fn(&Field<R>, &mut DrawList<f32>) + Send + Sync;

/// A sheet that a field takes clips from.
struct SheetUse<R: Row> {
    handle: Handle<SheetAsset>,
    set_clips: Box<SetClips<R>>,
    /// What `set_clips` was last given.
    applied: Weak<Sheet>,
}

enum Drawing<R: Row> {
    Sorted,
    Flat { z: f32 },
    Custom(Box<AddToList<R>>),
}

/// Keeps the plugin from stepping or interpolating this entity's field: for a pause, or a rollback
/// schedule that calls [`step`](Field::step) itself.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct ManualStep;

impl<R: Row> Field2d<R>
where
    Field<R>: Send + Sync,
{
    /// As [`Field::new`].
    #[track_caller]
    pub fn new(cell_size: f32) -> Self {
        Field::new(cell_size).into()
    }

    /// Calls `set_clips` when `sheet` has loaded, and again whenever it is reloaded. Its error is
    /// logged. Until then the rows live, unseen. A field can have several sheets.
    #[must_use]
    pub fn with_sheet(
        mut self,
        sheet: Handle<SheetAsset>,
        set_clips: impl Fn(&mut Field<R>, &Sheet) -> Result + Send + Sync + 'static,
    ) -> Self {
        self.sheets.push(SheetUse {
            handle: sheet,
            set_clips: Box::new(set_clips),
            applied: Weak::new(),
        });
        self
    }

    /// Draws it as one layer at `z`, with no sorting by y: for bullets, sparks and decals. A z
    /// outside the range in [`YSortSettings`] is at that end of it.
    #[must_use]
    #[doc(alias = "particles")]
    pub fn with_flat_z(self, z: f32) -> Self {
        Self { drawing: Drawing::Flat { z }, ..self }
    }

    /// Lets `add` put it in each camera's list, for [shadows](DrawList::add_as) or
    /// [an effect](DrawList::add_each). A depth there is a y.
    #[must_use]
    pub fn with_drawing(
        self,
        add: impl Fn(&Field<R>, &mut DrawList<f32>) + Send + Sync + 'static,
    ) -> Self {
        Self { drawing: Drawing::Custom(Box::new(add)), ..self }
    }

    /// As [`Field::position`], in Bevy's type.
    pub fn position(&self, id: Id<R>) -> Option<Vec2> {
        self.field.position(id).map(ToBevy::to_bevy)
    }

    /// Where a row is drawn in this frame, for a camera or an entity to follow.
    pub fn drawn_position(&self, id: Id<R>, time: &Time<Fixed>) -> Option<Vec2> {
        self.field.drawn_position(id, time.overstep_fraction()).map(ToBevy::to_bevy)
    }
}

impl<R: Row> From<Field<R>> for Field2d<R>
where
    Field<R>: Send + Sync,
{
    fn from(field: Field<R>) -> Self {
        Self { field, sheets: Vec::new(), drawing: Drawing::Sorted }
    }
}

impl<R: Row> Deref for Field2d<R>
where
    Field<R>: Send + Sync,
{
    type Target = Field<R>;

    fn deref(&self) -> &Field<R> {
        &self.field
    }
}

impl<R: Row> DerefMut for Field2d<R>
where
    Field<R>: Send + Sync,
{
    fn deref_mut(&mut self) -> &mut Field<R> {
        &mut self.field
    }
}

impl<R: Row> fmt::Debug for Field2d<R>
where
    Field<R>: Send + Sync,
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Field2d").field(&self.field).finish()
    }
}

/// Marks an entity that has had a field of any type.
#[derive(Component, Default)]
pub(crate) struct HasFields;

/// How to work on each type of field that has been spawned, so that none needs registering.
#[derive(Resource, Clone, Default)]
pub(crate) struct FieldTypes(Vec<FieldType>);

/// Each function passes over an entity with no such field.
#[derive(Clone, Copy)]
struct FieldType {
    component: ComponentId,
    step: fn(&mut World, Entity, f32),
    apply_sheets: fn(&mut World, Entity),
    draw: fn(EntityRef, &mut DrawList<f32>, &YSortSettings),
}

impl FieldTypes {
    fn register<R: Row>(mut world: DeferredWorld, context: HookContext)
    where
        Field<R>: Send + Sync,
    {
        let component = context.component_id;
        let new = FieldType {
            component,
            step: step::<R>,
            apply_sheets: apply_sheets::<R>,
            draw: draw::<R>,
        };
        match world.get_resource_mut::<Self>() {
            Some(types) if types.0.iter().any(|known| known.component == component) => {}
            Some(mut types) => types.0.push(new),
            None => warn!(
                "a Field2d was spawned with no `SwardPlugin`, so it is neither stepped nor drawn"
            ),
        }
    }

    pub fn draw(&self, entity: EntityRef, list: &mut DrawList<f32>, settings: &YSortSettings) {
        self.0.iter().for_each(|kind| (kind.draw)(entity, list, settings));
    }
}

pub(crate) fn step_all(
    world: &mut World,
    stepped: &mut QueryState<Entity, (With<HasFields>, Without<ManualStep>)>,
) {
    let (types, dt) =
        (world.resource::<FieldTypes>().clone(), world.resource::<Time>().delta_secs());
    for entity in stepped.iter(world).collect::<Vec<_>>() {
        types.0.iter().for_each(|kind| (kind.step)(world, entity, dt));
    }
}

pub(crate) fn apply_all_sheets(
    world: &mut World,
    fields: &mut QueryState<Entity, With<HasFields>>,
) {
    let types = world.resource::<FieldTypes>().clone();
    for entity in fields.iter(world).collect::<Vec<_>>() {
        types.0.iter().for_each(|kind| (kind.apply_sheets)(world, entity));
    }
}

fn step<R: Row>(world: &mut World, entity: Entity, dt: f32)
where
    Field<R>: Send + Sync,
{
    if let Some(mut field) = world.get_mut::<Field2d<R>>(entity) {
        field.step(dt);
    }
}

fn apply_sheets<R: Row>(world: &mut World, entity: Entity)
where
    Field<R>: Send + Sync,
{
    let (Some(own), Some(assets)) =
        (world.get::<Field2d<R>>(entity), world.get_resource::<Assets<SheetAsset>>())
    else {
        return;
    };
    let if_new = |(index, used): (usize, &SheetUse<R>)| {
        let sheet = assets.get(&used.handle)?.shared();
        (used.applied.as_ptr() != Arc::as_ptr(sheet)).then(|| (index, sheet.clone()))
    };
    for (index, sheet) in own.sheets.iter().enumerate().filter_map(if_new).collect::<Vec<_>>() {
        let own = world.get_mut::<Field2d<R>>(entity).expect("it was there above").into_inner();
        let used = &mut own.sheets[index];
        used.applied = Arc::downgrade(&sheet);
        if let Err(error) = (used.set_clips)(&mut own.field, &sheet) {
            let path = used.handle.path().map_or("its sheet".into(), ToString::to_string);
            error!("{} cannot take its clips from {path}: {error}", ShortName::of::<Field2d<R>>());
        }
    }
}

fn draw<R: Row>(entity: EntityRef, list: &mut DrawList<f32>, settings: &YSortSettings)
where
    Field<R>: Send + Sync,
{
    let Some(Field2d { field, drawing, .. }) = entity.get::<Field2d<R>>() else { return };
    match drawing {
        Drawing::Sorted => _ = list.add(field),
        Drawing::Flat { z } => {
            _ = list.add_unsorted(field, settings.y_at(*z).clamp(f32::MIN, f32::MAX))
        }
        Drawing::Custom(add) => add(field, list),
    }
}
