//! Hot reloading.

use super::drop_queue::Ticket;
use super::loader::Made;
use super::watch::{Stamp, Watch};
use super::{Asset, AssetError, Assets, Handle};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// A file that a loader asked for, and how it stood just before.
pub(super) struct FileUse {
    name: String,
    stamp: Option<Stamp>,
}

impl FileUse {
    pub fn new(folder: Option<&Path>, name: &str) -> Self {
        Self { name: name.into(), stamp: folder.and_then(|folder| Stamp::of(&folder.join(name))) }
    }

    /// Whether it has changed since it was last looked at. One that is gone has not: an editor may be about to put it back.
    fn take_change(&mut self, edits: &Edits) -> bool {
        let path = edits.folder.join(&self.name);
        let Some(stamp) = Stamp::of(&path) else { return false };
        // Some file systems keep times too coarsely to show an edit.
        self.stamp.replace(stamp) != Some(stamp)
            || path.canonicalize().is_ok_and(|path| edits.written.contains(&path))
    }
}

struct Edits {
    folder: PathBuf,
    written: HashSet<PathBuf>,
}

/// How to load an asset again, and from what.
pub(super) struct Origin {
    files: Vec<FileUse>,
    is_broken: bool,
    reload: fn(&mut Assets, Ticket) -> Result<(), AssetError>,
}

impl Origin {
    pub fn new<T: Asset>(files: Vec<FileUse>) -> Self {
        Self { files, is_broken: false, reload: Assets::reload_as::<T> }
    }
}

impl Assets {
    /// Starts watching the source's folder, for [`reload`](Self::reload). It needs the feature
    /// `hot-reload`.
    ///
    /// # Errors
    /// If the source has no folder, or the system refuses.
    pub fn watch(&mut self) -> Result<(), AssetError> {
        let start = || -> Result<Watch, Box<dyn std::error::Error + Send + Sync>> {
            Ok(Watch::new(self.source.folder().ok_or("the source is not a folder")?)?)
        };
        self.watch = Some(start().map_err(|cause| AssetError::Watch { cause })?);
        Ok(())
    }

    /// Loads again each asset whose files have been edited, and those that asked for it. It gives the
    /// name of each, or why the edit is broken and the old content stays. It waits until the folder has been quiet for
    /// 150 ms and, on Linux, until writers have closed their files, but for 5 seconds at most.
    ///
    /// Existing handles show the new content. Clips already given to a field do not, so give them again.
    /// The old content is kept, and counted, until the asset is released.
    pub fn reload(&mut self) -> Vec<Result<String, AssetError>> {
        let (Some(watch), Some(folder)) = (&mut self.watch, self.source.folder()) else {
            return Vec::new();
        };
        let Some(written) = watch.settled(folder) else { return Vec::new() };
        let edited = Edits { folder: folder.into(), written };
        self.end_shift();
        let mut visited = BTreeMap::new();
        let mut reports = Vec::new();
        for ticket in self.catalog.tickets_where(|entry| entry.slot.strong_count() > 0) {
            self.refresh(ticket, &edited, &mut visited, &mut reports);
        }
        self.keep_to_budget();
        reports
    }

    /// Brings what it needs up to date first, and says whether it was reloaded.
    fn refresh(
        &mut self,
        ticket: Ticket,
        edited: &Edits,
        visited: &mut BTreeMap<Ticket, bool>,
        reports: &mut Vec<Result<String, AssetError>>,
    ) -> bool {
        let Some(entry) =
            self.catalog.entries.get_mut(&ticket).filter(|_| !visited.contains_key(&ticket))
        else {
            return visited.get(&ticket) == Some(&true);
        };
        visited.insert(ticket, false);
        let name = entry.name.clone();
        let Origin { files, reload, is_broken } = &mut entry.origin;
        // A broken one may have been waiting for any file.
        let mut stale =
            files.iter_mut().fold(*is_broken, |stale, file| file.take_change(edited) || stale);
        let reload = *reload;
        for needed in entry.ties.needs().to_vec() {
            stale |= self.refresh(needed, edited, visited, reports);
        }
        if stale {
            let result = reload(self, ticket);
            self.catalog
                .entries
                .entry(ticket)
                .and_modify(|entry| entry.origin.is_broken = result.is_err());
            visited.insert(ticket, result.is_ok());
            reports.push(result.map(|()| name));
        }
        visited[&ticket]
    }

    fn reload_as<T: Asset>(&mut self, ticket: Ticket) -> Result<(), AssetError> {
        let Some(entry) = self.catalog.entries.get(&ticket) else { return Ok(()) };
        let Some(slot) = entry.slot.upgrade().and_then(|slot| slot.downcast().ok()) else {
            return Ok(());
        };
        let Made { value, files, needs } = self.load::<T>(&entry.name.clone(), None)?;
        self.catalog.entries.entry(ticket).and_modify(|entry| entry.origin.files = files);
        self.catalog.set_needs(ticket, needs);
        self.catalog.add_bytes(ticket, value.bytes());
        Handle::<T>::of(slot).supersede(value);
        Ok(())
    }
}
