//! Saving on another thread.

use crate::common::scratch_folder;
use sward::{Autosave, Save, SaveError, Work, prelude::*};

table! { struct Crop { water: u32 } enum Growth { Seed } }

fn farm(rows: usize) -> Field<Crop> {
    let mut crops = Field::new(16.0);
    crops.spawn_many(Growth::Seed, (0..rows).map(|row| ([row as f32, 0.0], Crop::default())));
    crops.step(0.0);
    crops
}

fn tick(crops: &mut Field<Crop>) {
    crops.select(..10).column(Crop::water).add(1);
    crops.step(1.0 / 60.0);
}

/// The game plays on meanwhile, with a pause in each frame as a real one has.
fn play_until_saved(
    autosave: &mut Autosave<Field<Crop>>,
    crops: &mut Field<Crop>,
) -> Result<(), SaveError> {
    loop {
        if let Some(result) = autosave.update(crops) {
            assert!(!autosave.is_saving());
            return result;
        }
        tick(crops);
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
}

#[test]
fn it_saves_the_game_as_it_was_when_asked_and_copies_only_what_changed() {
    let (path, mut crops) = (scratch_folder("autosave").join("farm.save"), farm(50_000));
    let mut autosave = Autosave::new(&mut crops, &path);
    for _ in 0..3 {
        let mut play = || {
            for _ in 0..300 {
                tick(&mut crops);
                assert!(autosave.update(&mut crops).is_none());
            }
        };
        play();
        let work = Work::measure(play);
        assert!((1..5000).contains(&work.rows_visited), "{work:?}");
        let hash = crops.state_hash().unwrap();
        autosave.request();
        let work = Work::measure(|| assert!(autosave.update(&mut crops).is_none()));
        assert!(autosave.is_saving() && work.rows_visited < 200, "{work:?}");
        play_until_saved(&mut autosave, &mut crops).unwrap();
        let mut loaded = farm(0);
        loaded.load(&path).unwrap();
        assert_eq!(loaded.state_hash().unwrap(), hash);
    }
}

#[test]
fn an_error_comes_back_and_leaves_the_old_save_whole() {
    let (path, mut crops) = (scratch_folder("autosave-error").join("farm.save"), farm(100));
    let mut autosave = Autosave::new(&mut crops, &path);
    autosave.finish(&mut crops).unwrap();
    let old = std::fs::read(&path).unwrap();

    let mut permissions = std::fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    tick(&mut crops);
    autosave.request();
    let error = play_until_saved(&mut autosave, &mut crops).unwrap_err().to_string();
    assert!(error.contains("farm.save") && error.contains("read-only"), "{error}");
    assert!(std::fs::read(&path).unwrap() == old);

    std::fs::remove_file(&path).unwrap();
    autosave.request();
    play_until_saved(&mut autosave, &mut crops).unwrap();
    assert_eq!(std::fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}
