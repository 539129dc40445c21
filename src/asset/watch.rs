//! Says when the files under a folder have changed, and the changing has stopped.

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, mem};

/// How long nothing has to change before edits are reported, since an editor saves in several steps
/// and an export writes several files.
const QUIET: Duration = Duration::from_millis(150);
/// A file that is always open, or always changing, holds up other edits no longer than this.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How often to check whether another folder has replaced the watched one.
const ROOT_CHECK: Duration = Duration::from_millis(250);
/// Whether the system says when a writer closes its file.
const HEARS_CLOSES: bool = cfg!(any(target_os = "linux", target_os = "android"));

/// Enough of a file's metadata to tell that it has been written or replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Stamp {
    identity: Identity,
    modified: Option<SystemTime>,
    length: u64,
}

#[cfg(unix)]
type Identity = (u64, u64);
#[cfg(not(unix))]
type Identity = Option<SystemTime>;

impl Stamp {
    /// Links and the case of letters are resolved by the file system's own rules.
    fn of(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.dev(), metadata.ino())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();
        Some(Self { identity, modified: metadata.modified().ok(), length: metadata.len() })
    }
}

/// A file that a loader asked for, with its metadata from just before it was read.
pub(super) struct FileUse {
    name: String,
    stamp: Option<Stamp>,
}

impl FileUse {
    pub fn new(folder: Option<&Path>, name: &str) -> Self {
        Self { name: name.into(), stamp: folder.and_then(|folder| Stamp::of(&folder.join(name))) }
    }

    /// Whether the file has changed since the last call. A file that is gone counts as unchanged,
    /// since an editor may be about to put it back.
    pub fn take_change(&mut self, edits: &Edits) -> bool {
        let path = edits.folder.join(&self.name);
        let Some(stamp) = Stamp::of(&path) else { return false };
        // Some file systems keep times too coarsely to show an edit, so the events count as well.
        self.stamp.replace(stamp) != Some(stamp)
            || path.canonicalize().is_ok_and(|path| edits.written.contains(&path))
    }
}

/// A burst of changes that has ended.
pub(super) struct Edits {
    folder: PathBuf,
    /// The files that are known to have been written. Others may have been replaced.
    written: HashSet<PathBuf>,
}

pub(super) struct Watch {
    _watcher: RecommendedWatcher,
    events: Receiver<(Instant, notify::Result<Event>)>,
    /// The folder that the watcher began on. It does not follow another folder that takes that name.
    root: Option<Identity>,
    root_checked: Instant,
    /// The times of the first and the last change that have not been reported yet.
    changes: Option<(Instant, Instant)>,
    written: HashSet<PathBuf>,
    still_open: HashSet<PathBuf>,
}

impl Watch {
    pub fn new(folder: &Path) -> notify::Result<Self> {
        let (sender, events) = channel();
        // Sending fails only once the store has gone.
        let mut watcher =
            notify::recommended_watcher(move |event| _ = sender.send((Instant::now(), event)))?;
        let root = Stamp::of(folder).map(|stamp| stamp.identity);
        watcher.watch(&folder.canonicalize()?, RecursiveMode::Recursive)?;
        let (written, still_open) = Default::default();
        Ok(Self {
            _watcher: watcher,
            events,
            root,
            root_checked: Instant::now(),
            changes: None,
            written,
            still_open,
        })
    }

    /// Returns the edits since the last report, once there are some and the folder has gone quiet.
    pub fn settled(&mut self, folder: &Path) -> Option<Edits> {
        // If the whole folder has been replaced, watch the new one and count that as a change.
        if self.root_checked.elapsed() > ROOT_CHECK {
            self.root_checked = Instant::now();
            if Stamp::of(folder).is_some_and(|stamp| Some(stamp.identity) != self.root)
                && let Ok(new) = Self::new(folder)
            {
                *self = Self { changes: Some((new.root_checked, new.root_checked)), ..new };
            }
        }
        while let Ok((time, event)) = self.events.try_recv() {
            // An error or a rescan means that events were lost, so it counts as a change.
            if event.map_or(true, |event| self.note(event)) {
                self.changes.get_or_insert((time, time)).1 = time;
            }
        }
        let is_quiet = |last: Instant| last.elapsed() > QUIET && self.still_open.is_empty();
        self.changes.take_if(|(first, last)| is_quiet(*last) || first.elapsed() > LONGEST_WAIT)?;
        self.still_open.clear();
        Some(Edits { folder: folder.into(), written: mem::take(&mut self.written) })
    }

    /// Records which files an event wrote or closed, and returns whether it was more than a read.
    fn note(&mut self, event: Event) -> bool {
        match event.kind {
            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) => {
                self.still_open.extend(event.paths.iter().filter(|_| HEARS_CLOSES).cloned());
                self.written.extend(event.paths);
            }
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                event.paths.iter().for_each(|path| _ = self.still_open.remove(path))
            }
            EventKind::Access(_) => return false,
            _ => {}
        }
        true
    }
}
