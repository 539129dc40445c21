//! Hot reloading.

use super::drop_queue::Ticket;
use super::{Asset, AssetError, Assets, Handle, name};
use notify::{EventKind, RecursiveMode, Watcher};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{Receiver, channel};

pub(super) struct Watch {
    _watcher: notify::RecommendedWatcher,
    edited: Receiver<String>,
}

/// How to load an asset again, and from what.
pub(super) struct Origin {
    files: Vec<String>,
    is_broken: bool,
    reload: fn(&mut Assets, Ticket) -> Result<(), AssetError>,
}

impl Origin {
    pub fn new<T: Asset>(files: Vec<String>) -> Self {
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
            let root = self.source.folder().ok_or("the source is not a folder")?.canonicalize()?;
            let base = root.clone();
            let (sender, edited) = channel();
            let mut watcher =
                notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                    let edit = event.ok().filter(|event| {
                        matches!(event.kind, EventKind::Create(_) | EventKind::Modify(_))
                    });
                    for path in
                        edit.iter().flat_map(|event| &event.paths).filter(|path| path.is_file())
                    {
                        let name = path
                            .strip_prefix(&base)
                            .ok()
                            .and_then(|name| name::normalized(name.to_str()?).ok());
                        // Sending fails only once the store has gone.
                        _ = name.map(|name| sender.send(name));
                    }
                })?;
            watcher.watch(&root, RecursiveMode::Recursive)?;
            Ok(Watch { _watcher: watcher, edited })
        };
        self.watch = Some(start().map_err(|cause| AssetError::Watch { cause })?);
        Ok(())
    }

    /// Loads again each asset whose files have been edited, and those that asked for it. It gives the
    /// name of each, or why the edit is broken and the old content stays.
    ///
    /// Existing handles show the new content. Clips already given to a field do not, so give them again.
    /// The old content is kept, and counted, until the asset is released.
    pub fn reload(&mut self) -> Vec<Result<String, AssetError>> {
        let edited: BTreeSet<_> =
            self.watch.iter().flat_map(|watch| watch.edited.try_iter()).collect();
        if edited.is_empty() {
            return Vec::new();
        }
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
        edited: &BTreeSet<String>,
        visited: &mut BTreeMap<Ticket, bool>,
        reports: &mut Vec<Result<String, AssetError>>,
    ) -> bool {
        let Some(entry) =
            self.catalog.entries.get(&ticket).filter(|_| !visited.contains_key(&ticket))
        else {
            return visited.get(&ticket) == Some(&true);
        };
        visited.insert(ticket, false);
        let name = entry.name.clone();
        let Origin { files, reload, is_broken } = &entry.origin;
        // A broken one may have been waiting for any file.
        let mut stale = *is_broken || files.iter().any(|file| edited.contains(file));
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
        let (value, files, needs) = self.load::<T>(&entry.name.clone(), None)?;
        self.catalog.entries.entry(ticket).and_modify(|entry| entry.origin.files = files);
        self.catalog.set_needs(ticket, needs);
        self.catalog.add_bytes(ticket, value.bytes());
        Handle::<T>::of(slot).supersede(value);
        Ok(())
    }
}
