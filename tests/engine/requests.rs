//! Loading without a stall.

use crate::assets::{Note, released};
use crate::dice::Dice;
use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::{cell::Cell, error::Error, io, rc::Rc, task::Poll};
use sward::{Asset, AssetError, Assets, Fetched, Handle, Loader, Source};

const FILES: [(&str, &str); 7] = [
    ("cave", "+rock+moss"),
    ("hill", "+rock+tree"),
    ("rock", "r"),
    ("moss", "m"),
    ("tree", "+moss"),
    ("ruin", "+tree+gone"),
    ("loop", "+loop"),
];

fn file(name: &str) -> io::Result<Vec<u8>> {
    FILES
        .iter()
        .find(|file| file.0 == name)
        .map(|file| file.1.into())
        .ok_or(io::ErrorKind::NotFound.into())
}

/// Notes who reads what, and can keep a reader waiting for one file.
#[derive(Clone, Default)]
struct Disk(Arc<(Mutex<State>, Condvar)>);

#[derive(Default)]
struct State {
    reads: Vec<(String, ThreadId)>,
    held_up: Option<&'static str>,
}

impl Disk {
    fn hold_up(&self, name: Option<&'static str>) {
        self.0.0.lock().unwrap().held_up = name;
        self.0.1.notify_all();
    }

    fn reads(&self) -> Vec<String> {
        self.0.0.lock().unwrap().reads.iter().map(|read| read.0.clone()).collect()
    }
}

impl Source for Disk {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut state = self.0.0.lock().unwrap();
        state.reads.push((name.into(), thread::current().id()));
        drop(self.0.1.wait_while(state, |state| state.held_up == Some(name)));
        file(name)
    }

    fn for_thread(&self) -> Option<Box<dyn Source + Send>> {
        Some(Box::new(self.clone()))
    }
}

/// Plays frames until `frame` gives something.
#[track_caller]
fn until<T>(assets: &mut Assets, mut frame: impl FnMut(&mut Assets) -> Option<T>) -> T {
    for _ in 0..100_000 {
        if let Some(done) = frame(assets) {
            return done;
        }
        assets.drain();
        thread::sleep(std::time::Duration::from_micros(200));
    }
    panic!("it never came");
}

fn wait<T: Asset>(assets: &mut Assets, name: &str) -> Result<Handle<T>, AssetError> {
    until(assets, |assets| assets.request(name).transpose())
}

/// Asks for "cave", and plays until its worker is stuck in reading "moss".
fn stall(disk: &Disk, assets: &mut Assets) {
    disk.hold_up(Some("moss"));
    until(assets, |assets| {
        assert!(assets.request::<Note>("cave").unwrap().is_none());
        disk.reads().contains(&"moss".into()).then_some(())
    });
}

#[test]
fn frames_go_on_while_a_file_is_read_elsewhere() {
    let disk = Disk::default();
    let mut assets = Assets::new(disk.clone());
    assert_eq!(assets.progress(), 1.0);
    stall(&disk, &mut assets);
    assert!(assets.progress() > 0.0 && assets.progress() < 1.0);
    disk.hold_up(None);
    let cave = wait::<Note>(&mut assets, "cave").unwrap();
    assert_eq!(
        (cave.needs[1].text.as_str(), assets.progress(), assets.stats().bytes),
        ("m", 1.0, 12)
    );
    assert!(disk.0.0.lock().unwrap().reads.iter().all(|read| read.1 != thread::current().id()));
    assert!(
        assets.get::<Note>("rock").unwrap() == cave.needs[0]
            && disk.reads() == ["cave", "rock", "moss"]
    );
    drop((cave, assets));
    assert_eq!(released().len(), 3);
}

#[test]
fn a_scope_that_is_popped_in_mid_load_leaves_nothing_unless_it_is_asked_for_again() {
    for is_asked_again in [false, true] {
        let disk = Disk::default();
        let mut assets = Assets::new(disk.clone());
        assets.push_scope();
        stall(&disk, &mut assets);
        assets.pop_scope().unwrap();
        assets.drain();
        assert!(!is_asked_again || assets.request::<Note>("cave").unwrap().is_none());
        disk.hold_up(None);
        until(&mut assets, |assets| (assets.progress() == 1.0).then_some(()));
        (0..3).for_each(|_| _ = assets.drain());
        let expected = if is_asked_again { (3, 0) } else { (0, 3) };
        assert_eq!((assets.stats().count, released().len()), expected);
        assert_eq!(disk.reads().len(), 3);
    }
}

#[test]
fn what_two_levels_share_is_kept_while_the_second_loads() {
    let disk = Disk::default();
    let mut assets = Assets::new(disk.clone());
    assets.push_scope();
    wait::<Note>(&mut assets, "cave").unwrap();
    assets.pop_scope().unwrap();
    assets.push_scope();
    disk.hold_up(Some("hill"));
    for _ in 0..5 {
        assert!(assets.request::<Note>("hill").unwrap().is_none());
        assets.drain();
    }
    disk.hold_up(None);
    wait::<Note>(&mut assets, "hill").unwrap();
    assets.drain();
    assert_eq!((disk.reads().len(), released()), (5, vec!["cave".to_owned()]));
    assets.pop_scope().unwrap();
    assets.drain();
    assert_eq!(assets.stats().count, 0);
}

struct Panics;

impl Asset for Panics {
    fn load(_: &str, _: &mut Loader) -> Result<Self, Box<dyn Error + Send + Sync>> {
        panic!("on purpose")
    }

    fn bytes(&self) -> usize {
        0
    }
}

#[test]
fn a_failure_is_told_as_get_tells_it_and_leaves_nothing() {
    let mut assets = Assets::new(Disk::default());
    for name in ["ruin", "loop", "gone", "../out"] {
        let error = wait::<Note>(&mut assets, name).unwrap_err().to_string();
        assets.drain();
        assert_eq!(assets.stats().count, 0);
        assert_eq!(error, assets.get::<Note>(name).unwrap_err().to_string());
        assets.drain();
    }
    assert!(
        wait::<Panics>(&mut assets, "rock")
            .is_err_and(|error| error.to_string().contains("panicked"))
    );
    assert!(wait::<Note>(&mut assets, "rock").is_ok());
}

/// It has a file that may be missing.
struct Optional(Option<Vec<u8>>);

impl Asset for Optional {
    fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn Error + Send + Sync>> {
        Ok(Self(loader.read(name).ok()))
    }

    fn bytes(&self) -> usize {
        0
    }
}

#[test]
fn late_files_are_fetched_once_each_and_never_taken_for_missing() {
    let fetches = Rc::new(Cell::new(0));
    let count = fetches.clone();
    let mut assets = Assets::new(Fetched::new(move |name| {
        count.set(count.get() + 1);
        let mut polls = 0..5;
        std::future::poll_fn(move |_| {
            if polls.next().is_some() { Poll::Pending } else { Poll::Ready(file(&name)) }
        })
    }));
    // Nothing would last from one attempt to the next, if the request did not hold it.
    assets.set_budget(0, 0.0);
    assert!(
        assets.get::<Note>("hill").unwrap_err().to_string().contains("hill has not arrived yet")
    );
    let mut shares = Vec::new();
    let hill = until(&mut assets, |assets| {
        let hill = assets.request::<Note>("hill").unwrap();
        shares.push(assets.progress());
        hill
    });
    shares.dedup();
    assert!(shares.is_sorted() && shares.len() > 4, "{shares:?}");
    assert_eq!(
        (hill.needs[1].needs[0].text.as_str(), fetches.get(), released().len()),
        ("m", 4, 0)
    );
    assert_eq!(
        ["rock", "gone"].map(|name| wait::<Optional>(&mut assets, name).unwrap().0.is_some()),
        [true, false]
    );
    drop(hill);
    assets.prune(0);
    (0..4).for_each(|_| _ = assets.drain());
    assert_eq!(assets.stats().bytes, 0);
}

#[test]
fn under_random_use_no_two_copies_are_alive_and_all_is_released_here() {
    for seed in 0..60 {
        let (mut dice, disk) = (Dice(seed), Disk::default());
        let (mut assets, mut held) = (Assets::new(disk.clone()), HashMap::new());
        assets.set_budget(if seed % 2 == 0 { 15 } else { 1000 }, 0.5);
        assets.push_scope();
        for _ in 0..150 {
            let name = FILES[dice.below(5) as usize].0;
            let note = match dice.below(12) {
                0 => Some(assets.get::<Note>(name).unwrap()),
                1 => assets.pop_scope().map(|()| assets.push_scope()).map(|()| None).unwrap(),
                2 | 3 => held.remove(name).and(None),
                4 | 5 => Some(assets.drain()).and(None),
                6 => {
                    thread::yield_now();
                    None
                }
                _ => assets.request::<Note>(name).unwrap(),
            };
            assert!(
                note.is_none_or(|note| held
                    .insert(name, note.clone())
                    .is_none_or(|old| old == note)),
                "seed {seed}"
            );
        }
        drop(held);
        assets.pop_scope().unwrap();
        until(&mut assets, |assets| {
            (assets.progress() == 1.0 && assets.stats().count == 0).then_some(())
        });
        drop(assets);
        assert_eq!(released().len(), disk.reads().len(), "seed {seed}");
    }
}
