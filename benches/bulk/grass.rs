//! The meadow against its per-object twin, against a larger self, and against a plain copy.

use crate::harness::{Contestant, contestant};
use crate::meadow::objects::{Lawn, Object, Plant};
use crate::meadow::{Tuft, bulk};
use crate::scenes::grass::{Meadow, Twist, digest_of, sward_frame};
use crate::scenes::screen::Screen;
use sward::Field;

fn objects<T: Object + 'static>(name: &str, meadow: &Meadow, wrap: fn(Plant) -> T) -> Contestant {
    let mut script = meadow.script.clone();
    let mut news = meadow.news.clone();
    contestant(
        name,
        Lawn::new(&meadow.grass, &meadow.looks, wrap),
        move |lawn| lawn.tick(script.next(), &mut news),
        |lawn| lawn.hash(),
    )
}

pub fn tick(rows: usize) -> Vec<Contestant> {
    let meadow = Meadow::new(rows, Twist::None);
    eprint!(" ({:.1}% active)", meadow.active_share() * 100.0);
    let rivals = [
        objects("boxed", &meadow, |plant| Box::new(plant) as Box<dyn Object>),
        objects("structs", &meadow, |plant| plant),
    ];
    [contestant("sward", meadow, Meadow::tick, |meadow| bulk::hash(&meadow.grass))]
        .into_iter()
        .chain(rivals)
        .collect()
}

pub fn frame(rows: usize, twist: Twist) -> Vec<Contestant> {
    let meadow = Meadow::new(rows, twist);
    let mut lawn = Lawn::new(&meadow.grass, &meadow.looks, |plant| plant);
    let margin = meadow.margin();
    let mut script = meadow.script.clone();
    let mut news = meadow.news.clone();
    let looks = meadow.looks.clone();
    let step = move |screen: &mut Screen| {
        lawn.tick(script.next(), &mut news);
        let wind = script.wind();
        lawn.draw(
            screen.list.begin(script.view().expand(2.0 * margin)),
            script.view().expand(margin),
            &looks,
            |at| wind.map_or(0.0, |wind| wind.lean(at)),
        );
        screen.finish();
    };
    vec![
        sward_frame("sward", meadow.clone(), Screen::stored()),
        sward_frame("sward-commands", meadow, Screen::plain()),
        contestant("structs", Screen::stored(), step, |screen| digest_of(&mut screen.list)),
    ]
}

pub fn scale(rows: usize) -> Vec<Contestant> {
    vec![
        sward_frame("sward", Meadow::new(rows, Twist::None), Screen::stored()),
        sward_frame("sward-10x", Meadow::tenfold(rows), Screen::stored()),
    ]
}

pub fn rollback(rows: usize) -> Vec<Contestant> {
    let mut meadow = Meadow::new(rows, Twist::None);
    let (snapshot, usage) = crate::allocator::measure(|| meadow.grass.clone());
    let expected = (bulk::hash(&snapshot), snapshot.time());
    (0..300).for_each(|_| meadow.tick());
    let is_restored =
        move |grass: &mut Field<Tuft>| u64::from((bulk::hash(grass), grass.time()) == expected);
    let source = vec![1_u8; usage.bytes as usize];
    vec![
        contestant("sward", meadow.grass, move |grass| grass.clone_from(&snapshot), is_restored),
        contestant(
            "memcpy",
            vec![0; source.len()],
            move |copy| copy.copy_from_slice(&source),
            |copy| u64::from(!copy.contains(&0)),
        ),
    ]
}
