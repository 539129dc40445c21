//! The ways in which editors and scripts change files.

use crate::{Note, common::scratch_folder};
use std::{fs, io::Write, path::Path, thread::sleep, time::Duration};
use sward::{Assets, Folder, Handle};

fn watching(folder: &Path, name: &str) -> (Assets, Handle<Note>) {
    let mut assets = Assets::new(Folder::new(folder));
    let note = assets.get(name).unwrap();
    assets.watch().unwrap();
    (assets, note)
}

fn fill(folder: &Path, name: &str, text: &str) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), text).unwrap();
}

/// The text after the next reload.
#[track_caller]
fn next(assets: &mut Assets, note: &Handle<Note>) -> String {
    let is_reloaded = (0..3000).any(|_| {
        sleep(Duration::from_millis(10));
        !assets.reload().is_empty()
    });
    assert!(is_reloaded);
    note.text.clone()
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_writer_is_waited_for() {
    let folder = scratch_folder("slow writer");
    fill(&folder, "note", "old");
    let (mut assets, note) = watching(&folder, "note");
    let mut file = fs::File::create(folder.join("note")).unwrap();
    file.write_all(b"half").unwrap();
    sleep(Duration::from_millis(400));
    assert!(assets.reload().is_empty());
    file.write_all(b" and half").unwrap();
    drop(file);
    assert_eq!(next(&mut assets, &note), "half and half");
}

#[test]
fn a_folder_can_be_renamed_into_place_and_so_can_the_root() {
    let base = scratch_folder("renamed");
    fill(&base, "root/art/note", "old");
    let (mut assets, note) = watching(&base.join("root"), "art/note");
    for (step, (place, file)) in
        [("root/art", "new/note"), ("root", "new/art/note")].into_iter().enumerate()
    {
        fill(&base, file, place);
        fs::rename(base.join(place), base.join(format!("old {step}"))).unwrap();
        fs::rename(base.join("new"), base.join(place)).unwrap();
        assert_eq!(next(&mut assets, &note), place);
        fill(&base, "root/art/note", "edited");
        assert_eq!(next(&mut assets, &note), "edited");
    }
}

#[cfg(unix)]
#[test]
fn a_link_follows_its_file_and_can_be_pointed_elsewhere() {
    let folder = scratch_folder("linked");
    fill(&folder, "real/one", "old");
    fill(&folder, "real/two", "other");
    std::os::unix::fs::symlink("real/one", folder.join("link")).unwrap();
    let (mut assets, note) = watching(&folder, "link");
    fill(&folder, "real/one", "new");
    assert_eq!(next(&mut assets, &note), "new");
    fs::remove_file(folder.join("link")).unwrap();
    std::os::unix::fs::symlink("real/two", folder.join("link")).unwrap();
    assert_eq!(next(&mut assets, &note), "other");
}
