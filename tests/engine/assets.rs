use crate::{common::scratch_folder, dice::Dice};
use std::cell::RefCell;
use std::{error::Error, fs, io};
use sward::{Asset, AssetError, Assets, Embedded, Folder, Handle, Loader, Source};

// Each test has its own thread, so a release on any other goes missing from here.
thread_local!(static RELEASED: RefCell<Vec<String>> = RefCell::default());

pub fn released() -> Vec<String> {
    RELEASED.take()
}

/// A file, which needs each asset that it names after a `+`.
#[derive(Debug)]
pub struct Note {
    name: String,
    pub text: String,
    pub needs: Vec<Handle<Note>>,
}

impl Asset for Note {
    fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let text = String::from_utf8(loader.read(name)?)?;
        let needs =
            text.split('+').skip(1).map(|name| loader.get(name)).collect::<Result<_, _>>()?;
        Ok(Self { name: name.into(), text, needs })
    }

    fn bytes(&self) -> usize {
        self.text.len()
    }
}

impl Drop for Note {
    fn drop(&mut self) {
        RELEASED.with_borrow_mut(|released| released.push(self.name.clone()));
    }
}

/// "a40" is forty bytes long.
struct Sized;

impl Source for Sized {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        name[1..].parse().map(|bytes| vec![b'.'; bytes]).map_err(io::Error::other)
    }
}

#[test]
fn agrees_with_a_naive_model() {
    struct Loaded {
        name: String,
        bytes: usize,
        /// `None` once it has been popped.
        scope: Option<usize>,
        lingers: bool,
    }
    for seed in 0..30 {
        let mut dice = Dice(seed);
        let mut assets = Assets::new(Sized);
        assets.set_budget(200, 0.6);
        // The least recently used comes first.
        let mut model = Vec::<Loaded>::new();
        let mut held = Vec::<Handle<Note>>::new();
        let mut dead = Vec::<String>::new();
        let mut depth = 0;
        let mut loads = 0;
        let prune = |model: &mut Vec<Loaded>, dead: &mut Vec<String>, held: &[Handle<Note>]| {
            let total = |model: &[Loaded]| model.iter().map(|loaded| loaded.bytes).sum::<usize>();
            let limit = if total(model) > 200 { 120 } else { 200 };
            while total(model) > limit {
                let Some(index) = model
                    .iter()
                    .position(|loaded| held.iter().all(|note| note.name != loaded.name))
                else {
                    break;
                };
                dead.push(model.remove(index).name);
            }
        };
        for _ in 0..300 {
            let mut drains = true;
            match dice.below(10) {
                0..5 => {
                    let bytes = [10, 25, 40, 70, 300][dice.below(5) as usize];
                    let name = format!("{}{bytes}", ['a', 'b', 'c'][dice.below(3) as usize]);
                    let handle = assets.get::<Note>(&name).unwrap();
                    assert!(held.iter().all(|other| (other.name == name) == (*other == handle)));
                    let known = model
                        .iter()
                        .position(|loaded| loaded.name == name)
                        .map(|index| model.remove(index));
                    let scope = known.as_ref().and_then(|loaded| loaded.scope).or(Some(depth));
                    model.push(Loaded { name, bytes, scope, lingers: false });
                    held.push(handle);
                    if known.is_none() {
                        loads += 1;
                        prune(&mut model, &mut dead, &held);
                    }
                    held.truncate(held.len() - usize::from(dice.below(3) > 0));
                    drains = dice.below(2) == 0;
                }
                5 => (assets.push_scope(), depth += 1).1,
                6 => {
                    assert_eq!(assets.pop_scope().is_ok(), depth > 0);
                    depth = depth.max(1) - 1;
                    model.iter_mut().for_each(|loaded| {
                        loaded.scope = loaded.scope.filter(|&scope| scope <= depth)
                    });
                }
                _ if held.is_empty() => {}
                _ => {
                    let handle = held.swap_remove(dice.below(held.len() as u32) as usize);
                    std::thread::spawn(move || drop(handle)).join().unwrap();
                }
            }
            assert_eq!(released(), [""; 0], "only a drain releases");
            if drains {
                model.iter_mut().for_each(|loaded| loaded.lingers = loaded.scope.is_none());
                dead.extend(
                    model
                        .extract_if(.., |loaded| {
                            loaded.lingers && held.iter().all(|note| note.name != loaded.name)
                        })
                        .map(|loaded| loaded.name),
                );
                let mut expected = std::mem::take(&mut dead);
                if !expected.is_empty() {
                    prune(&mut model, &mut dead, &held);
                }
                assert_eq!(assets.drain(), expected.len());
                let mut released = released();
                released.sort();
                expected.sort();
                assert_eq!(released, expected);
            }
            let stats = assets.stats();
            assert_eq!(
                (stats.count, stats.bytes, stats.misses),
                (model.len(), model.iter().map(|loaded| loaded.bytes).sum(), loads)
            );
            assert_eq!(
                assets.lingering().count(),
                model.iter().filter(|loaded| loaded.lingers).count()
            );
        }
        drop((held, assets));
        assert_eq!(released().len(), dead.len() + model.len());
    }
}

#[test]
fn a_thousand_levels_leave_nothing_behind() {
    let mut assets = Assets::new(Sized);
    for _ in 0..1000 {
        assets.push_scope();
        assets.fetch::<Note>("a40").unwrap();
        assets.pop_scope().unwrap();
        assets.drain();
    }
    assert_eq!((assets.stats().bytes, assets.stats().misses, released().len()), (0, 1000, 1000));
    assert!(matches!(assets.pop_scope(), Err(AssetError::BaseScope)));
}

#[test]
fn the_next_level_does_not_reload_what_both_use() {
    let mut assets = Assets::new(
        Embedded::new()
            .with("one", b"+shared")
            .with("two", b"+shared")
            .with("shared", b"+deep")
            .with("deep", b""),
    );
    assets.push_scope();
    assets.fetch::<Note>("one").unwrap();
    assets.pop_scope().unwrap();
    assets.push_scope();
    assets.fetch::<Note>("two").unwrap();
    assets.drain();
    assert_eq!(
        (assets.stats().misses, assets.stats().hits, assets.lingering().count(), released()),
        (4, 1, 0, vec!["one".into()])
    );
    drop(assets);
    assert_eq!(released(), ["two", "shared", "deep"]);
}

#[test]
fn asking_again_before_the_drain_gives_a_usable_asset() {
    let mut assets = Assets::new(Sized);
    assets.push_scope();
    let first = assets.get::<Note>("a4").unwrap();
    assets.pop_scope().unwrap();
    assets.drain();
    assert_eq!(assets.lingering().collect::<Vec<_>>(), [("a4", 4)]);
    let weak = Handle::downgrade(&first);
    assert!(weak.upgrade().is_some_and(|handle| handle == first));
    drop(first);
    let second = assets.get::<Note>("a4").unwrap();
    assert_eq!(
        (assets.drain(), second.text.as_str(), assets.stats().bytes, weak.upgrade().is_none()),
        (1, "....", 4, true)
    );
}

#[test]
fn the_least_recently_used_goes_first() {
    let mut assets = Assets::new(Sized);
    assets.set_budget(100, 0.8);
    ["a40", "b40", "a40", "c40"].into_iter().for_each(|name| assets.fetch::<Note>(name).unwrap());
    assets.drain();
    assert_eq!((released(), assets.stats().evictions), (vec!["b40".into()], 1));
    let huge = assets.get::<Note>("d500").unwrap();
    assets.prune(0);
    assert_eq!((assets.drain(), huge.text.len(), assets.stats().bytes), (2, 500, 500));
}

#[test]
fn pruning_counts_what_goes_with_an_asset() {
    let image = |source: Embedded, name: &str| {
        source
            .with(name, format!("+{name}{name}").into_bytes())
            .with(&name.repeat(2), vec![b'.'; 97])
    };
    let mut assets =
        Assets::new(["h", "b", "c", "d", "e", "f"].into_iter().fold(Embedded::new(), image));
    assets.set_budget(450, 0.7);
    ["h", "b", "c", "d", "h", "e", "f"]
        .into_iter()
        .for_each(|name| assets.fetch::<Note>(name).unwrap());
    assets.drain();
    assert_eq!(
        (released(), assets.stats().bytes),
        (["b", "c", "bb", "cc"].map(String::from).into(), 400)
    );
}

#[test]
fn values_of_your_own_get_the_same_release() {
    let note = |name: &str| Note { name: name.into(), text: String::new(), needs: Vec::new() };
    let mut assets = Assets::new(Sized);
    let adopted = ["x", "y", "z"].map(|name| assets.adopt(note(name)));
    let plain = Handle::new(note("plain"));
    assert!(Handle::is_managed(&adopted[0]) && !Handle::is_managed(&plain));
    std::thread::spawn(move || drop(adopted)).join().unwrap();
    drop(plain);
    assert_eq!(
        (released(), assets.drain(), released()),
        (vec!["plain".into()], 3, ["x", "y", "z"].map(String::from).into())
    );
    let survivor = assets.adopt(note("late"));
    drop(assets);
    assert!(released().is_empty() && survivor.needs.is_empty());
    drop(survivor);
    assert_eq!(released(), ["late"]);
}

#[test]
fn a_thread_bound_asset_is_not_dropped_elsewhere_even_after_its_store() {
    let note = Assets::new(Sized).get::<Note>("a4").unwrap();
    let elsewhere = std::thread::spawn(move || {
        drop(note);
        released()
    });
    assert_eq!(elsewhere.join().unwrap(), [""; 0]);
}

#[test]
fn a_name_is_shared_by_types_but_not_by_spellings() {
    struct Length(usize);
    impl Asset for Length {
        fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn Error + Send + Sync>> {
            Ok(Self(loader.read(name)?.len()))
        }

        fn bytes(&self) -> usize {
            0
        }
    }
    let mut assets = Assets::new(Embedded::new().with("fx\\fëu 1", b"hot"));
    let note = assets.get::<Note>("fx/fëu 1").unwrap();
    assert_eq!((note.text.as_str(), assets.get::<Length>("fx/fëu 1").unwrap().0), ("hot", 3));
    assert!(
        ["fx\\fëu 1", "./fx//fëu 1", "other/../fx/fëu 1"]
            .iter()
            .all(|name| assets.get::<Note>(name).unwrap() == note)
    );
}

#[test]
fn a_failed_load_names_its_cause_and_leaves_nothing() {
    let mut assets = Assets::new(
        Embedded::new()
            .with("top", b"+good+absent")
            .with("good", b"fine")
            .with("loop", b"+loop")
            .with("binary", b"\xff"),
    );
    let errors = ["top", "loop", "binary", "absent"]
        .map(|name| assets.get::<Note>(name).unwrap_err().to_string());
    assert_eq!(errors[0], "cannot load top: cannot read absent: no such file is embedded");
    assert!(
        errors[1].contains("loop needs itself")
            && errors[2].starts_with("cannot load binary: invalid utf-8")
    );
    assert_eq!(errors[3], "cannot read absent: no such file is embedded");
    assert_eq!((assets.stats().count, assets.stats().bytes, assets.drain()), (0, 0, 1));
}

#[test]
fn a_folder_keeps_names_inside_and_sees_a_mended_file() {
    let folder = scratch_folder("folder");
    fs::create_dir(folder.join("root")).unwrap();
    fs::write(folder.join("outside"), "no").unwrap();
    let mut assets = Assets::new(Folder::new(folder.join("root")));
    for name in [
        "../outside",
        "a/../../outside",
        "..\\outside",
        folder.join("outside").to_str().unwrap(),
        "C:\\outside",
        "",
    ] {
        assert!(matches!(assets.get::<Note>(name), Err(AssetError::BadName { .. })), "{name}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../outside", folder.join("root/link")).unwrap();
        assert!(
            assets
                .get::<Note>("link")
                .unwrap_err()
                .to_string()
                .contains("outside the asset folder")
        );
    }
    assert!(assets.get::<Note>("late").is_err());
    fs::write(folder.join("root/late"), "here").unwrap();
    assert_eq!(assets.get::<Note>("late").unwrap().text, "here");
}

/// "p9" asks for "a900" and keeps no handle, and "m50" holds "a1" to "a50".
struct User(#[allow(dead_code)] Vec<Handle<Note>>);

impl Asset for User {
    fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let number: usize = name[1..].parse()?;
        if name.starts_with('p') {
            return Ok(loader
                .get::<Note>(&format!("a{}", number * 100))
                .map(|_| Self(Vec::new()))?);
        }
        Ok(Self(
            (1..=number).map(|bytes| loader.get(&format!("a{bytes}"))).collect::<Result<_, _>>()?,
        ))
    }

    fn bytes(&self) -> usize {
        10
    }
}

#[test]
fn an_asset_that_the_game_holds_counts_though_its_user_is_pruned() {
    let mut assets = Assets::new(Sized);
    assets.set_budget(1000, 1.0);
    let held = assets.get::<Note>("a900").unwrap();
    assets.fetch::<User>("p9").unwrap();
    for name in 'b'..='z' {
        assets.fetch::<Note>(&format!("{name}50")).unwrap();
    }
    assets.drain();
    assert_eq!((assets.stats().bytes, assets.lingering().count()), (1000, 0));
    drop(held);
    assets.drain();
    assert_eq!(assets.stats().bytes, 1000, "it is still in its scope");
}

#[test]
fn using_an_asset_keeps_what_it_asked_for_fresh() {
    let mut assets = Assets::new(Sized);
    assets.fetch::<User>("p1").unwrap();
    assets.fetch::<Note>("b100").unwrap();
    assets.fetch::<User>("p1").unwrap();
    assets.prune(110);
    assets.drain();
    assert_eq!(released(), ["b100"]);
}

#[test]
fn loads_over_the_budget_and_hits_cost_the_same_in_a_large_store() {
    let [small, large] = [300, 3000].map(|count| {
        let mut assets = Assets::new(Sized);
        assets.set_budget(100, 0.5);
        let name = format!("m{count}");
        let _held = assets.get::<User>(&name).unwrap();
        sward::Work::measure(|| {
            for letter in 'b'..='z' {
                assets.push_scope();
                assets.fetch::<Note>(&format!("{letter}7")).unwrap();
                assets.fetch::<User>(&name).unwrap();
                assets.pop_scope().unwrap();
                assets.drain();
            }
        })
    });
    assert!(small.assets_visited > 0 && small == large, "{small:?} {large:?}");
}
