//! What a step did to rows, as Bevy's messages.

use crate::{Field2d, ManualStep, SwardSystems, ToBevy};
use bevy::prelude::*;
use sward::{Field, Id, Row, State};

/// A plugin that sends [`RowEntered`] and [`RowExpired`] for the fields of `R` that it steps: `app.add_plugins(row_messages::<Enemy>)`.
///
/// A field's own `entered` and `expired` hold only the last tick's rows, so they are right in `FixedUpdate` and wrong in `Update`.
/// These can be read in either.
pub fn row_messages<R: Row>(app: &mut App)
where
    Field<R>: Send + Sync,
{
    app.add_message::<RowEntered<R>>()
        .add_message::<RowExpired<R>>()
        .add_systems(FixedPostUpdate, send::<R>.after(SwardSystems::Step));
}

/// A row has switched to a state. It needs [`row_messages`].
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct RowEntered<R: Row> {
    /// The entity that has the field.
    pub field: Entity,
    /// The row, which may have gone by the time that this is read.
    pub id: Id<R>,
    /// What it switched to.
    pub state: R::State,
    /// Where it was then.
    pub position: Vec2,
}

/// A row's timer has despawned it. It needs [`row_messages`].
#[derive(Message, Debug)]
#[non_exhaustive]
pub struct RowExpired<R: Row> {
    /// The entity that has the field.
    pub field: Entity,
    /// The id that the row had.
    pub id: Id<R>,
    /// The state that it was in.
    pub state: R::State,
    /// Where it was.
    pub position: Vec2,
}

fn send<R: Row>(
    fields: Query<(Entity, &Field2d<R>), Without<ManualStep>>,
    mut entered: MessageWriter<RowEntered<R>>,
    mut expired: MessageWriter<RowExpired<R>>,
) where
    Field<R>: Send + Sync,
{
    for (field, own) in &fields {
        for &state in R::State::ALL {
            entered.write_batch(own.entered(state).iter().map(|row| RowEntered {
                field,
                id: row.id,
                state,
                position: row.position.to_bevy(),
            }));
            expired.write_batch(own.expired(state).iter().map(|row| RowExpired {
                field,
                id: row.id,
                state,
                position: row.position.to_bevy(),
            }));
        }
    }
}
