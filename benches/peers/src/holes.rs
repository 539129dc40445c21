//! A game's own logic in hecs, where a marker keeps the selected rows together in an archetype of their own.

use crate::harness::{Contestant, contestant};
use crate::scenes::holes::{self, digest, input, logic};

struct Health(f32);
struct Burn(f32);
struct Cooldown(f32);
struct Speed(f32);
struct Slow(f32);
struct Awake;

type Parts<'a> = (&'a mut Health, &'a mut Burn, &'a mut Cooldown, &'a mut Speed, &'a mut Slow);

#[inline(always)]
fn update((a, b, c, d, e): Parts) {
    (a.0, b.0, c.0, d.0, e.0) = logic((a.0, b.0, c.0, d.0, e.0));
}

fn by_query(world: &mut hecs::World) {
    world.query_mut::<Parts>().with::<&Awake>().into_iter().for_each(update);
}

fn by_column(world: &mut hecs::World) {
    for archetype in world.archetypes().filter(|archetype| archetype.has::<Awake>()) {
        let (Some(mut a), Some(mut b), Some(mut c), Some(mut d), Some(mut e)) = (
            archetype.get::<&mut Health>(),
            archetype.get::<&mut Burn>(),
            archetype.get::<&mut Cooldown>(),
            archetype.get::<&mut Speed>(),
            archetype.get::<&mut Slow>(),
        ) else {
            continue;
        };
        let rows = a.iter_mut().zip(&mut *b).zip(&mut *c).zip(&mut *d).zip(&mut *e);
        rows.for_each(|((((a, b), c), d), e)| update((a, b, c, d, e)));
    }
}

fn hecs(name: &str, rows: usize, percent: u32, step: fn(&mut hecs::World)) -> Contestant {
    let mut world = hecs::World::new();
    for (is_awake, (a, b, c, d, e)) in input(rows, percent) {
        let (a, b, c, d, e) = (Health(a), Burn(b), Cooldown(c), Speed(d), Slow(e));
        _ = if is_awake {
            world.spawn((a, b, c, d, e, Awake))
        } else {
            world.spawn((a, b, c, d, e))
        };
    }
    contestant(name, world, step, |world| {
        let awake = world.query_mut::<Parts>().with::<&Awake>();
        digest(awake.into_iter().map(|(a, b, c, d, e)| (a.0, b.0, c.0, d.0, e.0)))
    })
}

pub fn contestants(rows: usize, percent: u32) -> Vec<Contestant> {
    vec![
        holes::sward(rows, percent),
        hecs("hecs", rows, percent, by_query),
        hecs("hecs-columns", rows, percent, by_column),
    ]
}
