//! The grass as rows of a field. Nothing here ever looks at a tuft that is idle or only waiting.

use super::{CELL_SIZE, DT, Grass, Looks, News, Touch, Tuft, fingerprint, land::Land};
use sward::{Tint, prelude::*};

pub fn empty() -> Field<Tuft> {
    let mut grass = Field::new(CELL_SIZE);
    for &state in Grass::ALL {
        if let Some((ticks, next)) = state.exit() {
            grass.rules(state).after(f32::from(ticks) / 60.0, next);
        }
    }
    grass
}

pub fn plant(land: Land) -> Field<Tuft> {
    let mut grass = empty();
    grass.spawn_many(
        Grass::Idle,
        land.tufts().map(|(at, sprite, tuft)| (Body::at(at).with_sprite(sprite), tuft)),
    );
    grass
}

pub fn dress(grass: &mut Field<Tuft>, looks: &Looks) {
    for &state in Grass::ALL {
        grass.rules(state).clips(looks.of(state));
    }
}

pub fn tick(grass: &mut Field<Tuft>, touches: &[Touch], news: &mut News) {
    touch(grass, touches, news);
    grass.step(DT);
    report(grass, news);
}

/// The part of a tick before the step.
pub fn touch(grass: &mut Field<Tuft>, touches: &[Touch], news: &News) {
    for touch in news.sparks().chain(touches.iter().copied()) {
        let touched = grass.select(touch.shape());
        match touch {
            Touch::Brush { leftwards: true, .. } => {
                touched.in_state(Grass::Idle).switch(Grass::BentLeft)
            }
            Touch::Brush { .. } => touched.in_state(Grass::Idle).switch(Grass::BentRight),
            Touch::Cut { .. } => touched.in_state(Grass::STANDING).switch(Grass::Cut),
            Touch::Ignite { vigour, .. } => touched
                .in_state(Grass::STANDING)
                .filter(Tuft::dryness, |&dryness| Tuft::catches(dryness, vigour))
                .update((Tuft::vigour, Tuft::fuse), Tuft::dryness, |_, dryness| {
                    (vigour, Tuft::fuse_for(dryness))
                })
                .switch(Grass::Kindling),
        };
    }

    if grass.count(Grass::Kindling) > 0 {
        grass
            .select(Grass::Kindling)
            .update_and_keep((Tuft::fuse, Tint), Tuft::shade, |(fuse, _), shade| {
                let fuse = fuse - 1;
                ((fuse, Tuft::tint(shade, (fuse > 0).then_some(fuse))), fuse == 0)
            })
            .switch(Grass::Burning);
    }
}

/// The part after it.
pub fn report(grass: &Field<Tuft>, news: &mut News) {
    let entered = |state| grass.entered(state).iter().map(|arrival| arrival.position);
    news.rustled.clear();
    news.rustled.extend(entered(Grass::BentLeft).chain(entered(Grass::BentRight)));
    news.cut.clear();
    news.cut.extend(entered(Grass::Cut));
    news.lit.clear();
    if !grass.entered(Grass::Burning).is_empty() {
        let lit = grass.query(Entered(Grass::Burning));
        news.lit.extend(lit.positions().zip(lit.iter().map(|(_, tuft)| *tuft.vigour)));
    }
}

/// Each tuft's id, state, ticks in that state and columns, in row order.
pub fn for_each_tuft(grass: &Field<Tuft>, mut visit: impl FnMut(Id<Tuft>, Grass, u32, Tuft)) {
    for (id, tuft) in grass.query(..).iter() {
        let (state, age) = grass.state(id).zip(grass.age(id)).expect("a selected row is alive");
        let tuft = Tuft {
            dryness: *tuft.dryness,
            shade: *tuft.shade,
            vigour: *tuft.vigour,
            fuse: *tuft.fuse,
        };
        visit(id, state, (age * 60.0).round() as u32, tuft);
    }
}

pub fn hash(grass: &Field<Tuft>) -> u64 {
    let mut hash = 0;
    for_each_tuft(grass, |_, state, ticks, tuft| {
        hash = crate::support::hash([hash, fingerprint(state, ticks, tuft)])
    });
    hash
}
