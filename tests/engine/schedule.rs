use crate::{common::panic_of, dice::Dice};
use std::{cell::Cell, rc::Rc};
use sward::{Schedule, World, prelude::*};

#[derive(Clone, Debug, Default, PartialEq)]
struct Slot<const N: usize>(u64);
type Slots = World<(Slot<0>, Slot<1>, Slot<2>, Slot<3>)>;

fn slots() -> Slots {
    World::with_resources(Default::default())
}

fn mix(into: u64, from: u64, salt: u64) -> u64 {
    Dice(into ^ from.rotate_left(9) ^ salt).bits()
}

#[test]
fn random_schedules_equal_their_serial_runs() {
    fn add<const W: usize, const R: usize>(schedule: Schedule, salt: u64) -> Schedule {
        let system =
            move |write: &mut Slot<W>, read: &Slot<R>| write.0 = mix(write.0, read.0, salt);
        if salt.is_multiple_of(5) { schedule.with_local(system) } else { schedule.with(system) }
    }
    macro_rules! systems {
        ($($write:literal $read:literal),*) => { [$(($write, $read, add::<$write, $read> as fn(Schedule, u64) -> Schedule)),*] };
    }
    let systems = systems![0 1, 0 2, 0 3, 1 0, 1 2, 1 3, 2 0, 2 1, 2 3, 3 0, 3 1, 3 2];
    for seed in 0..300 {
        let mut dice = Dice(seed);
        let chosen: Vec<_> =
            (0..dice.below(14)).map(|_| (systems[dice.below(12) as usize], dice.bits())).collect();
        let mut schedule =
            chosen.iter().fold(Schedule::new(), |schedule, ((.., add), salt)| add(schedule, *salt));
        let mut world = slots();
        let mut serial = [0; 4];
        for _ in 0..3 {
            schedule.run(&mut world).unwrap();
            chosen.iter().for_each(|&((write, read, _), salt)| {
                serial[write] = mix(serial[write], serial[read], salt)
            });
        }
        assert_eq!(
            world.into_resources(),
            (Slot(serial[0]), Slot(serial[1]), Slot(serial[2]), Slot(serial[3]))
        );
    }
}

#[cfg(feature = "rayon")]
#[test]
fn compatible_systems_really_overlap() {
    use std::sync::mpsc::channel;
    let (first, second, ..) = crate::common::on_threads(2, || {
        let (to_first, first_hears) = channel();
        let (to_second, second_hears) = channel();
        let meet = |say: std::sync::mpsc::Sender<()>, hear: std::sync::mpsc::Receiver<()>| {
            move || {
                u64::from(
                    say.send(()).is_ok()
                        && hear.recv_timeout(std::time::Duration::from_secs(30)).is_ok(),
                )
            }
        };
        let first = meet(to_second, first_hears);
        let second = meet(to_first, second_hears);
        let mut world = slots();
        let schedule = Schedule::new().with(move |met: &mut Slot<0>, _: &Slot<2>| met.0 = first());
        schedule
            .with(move |met: &mut Slot<1>, _: &Slot<2>| met.0 = second())
            .run(&mut world)
            .unwrap();
        world.into_resources()
    });
    assert_eq!((first.0, second.0), (1, 1));
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Counter(u32);
table! { struct Ant { own: Counter } enum Task { Busy } }
table! { struct Bee {} enum Job { Busy } }

#[test]
fn systems_that_share_only_a_counter_take_turns() {
    fn count_ants(ants: &mut Table<Ant>, counter: &mut Counter) {
        ants.select(..).each(|ant, _| (ant.own.0, counter.0) = (1, counter.0 + 1));
    }
    fn count_bees(bees: &Table<Bee>, counter: &mut Counter) {
        bees.query(..).ids().for_each(|_| counter.0 += 1);
    }
    let mut ants = Table::new();
    let mut bees = Table::new();
    ants.spawn_many(Task::Busy, (0..1000).map(|_| Ant::default()));
    bees.spawn_many(Job::Busy, (0..1000).map(|_| Bee {}));
    let mut world = World::with_resources((ants, bees, Counter(0)));
    let mut schedule = Schedule::new()
        .with(count_ants)
        .with(count_bees)
        .with(|_: &mut Table<Bee>| {})
        .with_local(|| {})
        .named("idle");
    schedule.run(&mut world).unwrap();
    assert_eq!(world.get(), Some(&Counter(2000)));
    let stages = "stage 1\n  count_ants\n  idle (local)\nstage 2\n  count_bees: waits for count_ants, which writes Counter\n\
        stage 3\n  closure 3: waits for count_bees, which reads Table<Bee>\n";
    assert_eq!(schedule.to_string(), stages);
    assert_eq!(
        schedule.timings().map(|(name, _)| name).collect::<Vec<_>>(),
        ["count_ants", "count_bees", "closure 3", "idle"]
    );
    assert_eq!(
        format!("{world:?}"),
        "World { Table<Ant>: Ant {Busy: 1000}, Table<Bee>: Bee {Busy: 1000}, Counter: Counter(2000) }"
    );
}

#[test]
fn bad_claims_are_reported_before_anything_runs() {
    fn needy(_: &Table<Bee>) {}
    fn greedy(_: &Slot<1>, _: &mut Slot<1>) {}
    let mut world = slots();
    let bump = |slot: &mut Slot<0>| slot.0 += 1;
    let errors = [Schedule::new().with(bump).with(needy), Schedule::new().with(bump).with(greedy)]
        .map(|mut schedule| schedule.run(&mut world).unwrap_err().to_string());
    assert_eq!(
        errors,
        [
            "`needy` needs `Table<Bee>`, which is not in the world",
            "`greedy` claims `Slot<1>` twice"
        ]
    );
    assert_eq!(world, slots());

    let mut schedule = Schedule::new().with(bump);
    assert!(schedule.run(&mut world).is_ok() && schedule.run(&mut World::new()).is_err());
    assert!(
        world.view::<(&Slot<0>, &Counter)>().is_err()
            && world.view::<(&mut Slot<0>, &Slot<0>)>().is_err()
    );
    assert!(world.get_mut::<Counter>().is_none() && world != slots());
    assert!(
        panic_of(|| World::with_resources((Counter(0), 1, Counter(1)))).contains("`Counter` twice")
    );
}

#[test]
fn what_cannot_be_shared_stays_on_the_calling_thread() {
    let caller = std::thread::current().id();
    let log = Rc::new(Cell::new(0));
    let local = |digit| {
        let log = log.clone();
        move |unshared: &Rc<Cell<u8>>| {
            assert_eq!(std::thread::current().id(), caller);
            unshared.set(unshared.get() + 1);
            log.set(log.get() * 10 + digit);
        }
    };
    let mut world = World::with_resources((Rc::new(Cell::new(0_u8)), Cell::new(0_u16), Counter(0)));
    let schedule = Schedule::new()
        .with(|cell: &mut Cell<u16>| cell.set(5))
        .with(|counter: &mut Counter| counter.0 = 6);
    schedule.with_local(local(1)).with_local(local(2)).run(&mut world).unwrap();
    let (unshared, cell, counter) = world.into_resources();
    assert_eq!((log.get(), unshared.get(), cell.get(), counter.0), (12, 2, 5, 6));
}

#[test]
fn a_panic_reaches_the_caller_and_the_schedule_still_works() {
    let fragile = |slot: &mut Slot<0>| {
        slot.0 += 1;
        assert!(slot.0 > 1, "first time");
    };
    let mut world = slots();
    let mut schedule = Schedule::new().with(|slot: &mut Slot<1>| slot.0 = 7).with(fragile);
    assert_eq!(panic_of(|| schedule.run(&mut world)), "first time");
    schedule.run(&mut world).unwrap();
    assert_eq!(world.view::<(&Slot<0>, &Slot<1>)>(), Ok((&Slot(2), &Slot(7))));
}
