//! Hot reloading: runs the loaders of edited assets again, in the order of their needs.

use super::loader::Made;
use super::watch::{Edits, Watch};
use super::{drop_queue::Ticket, error::AssetError, store::Assets};
use std::collections::BTreeMap;

impl Assets {
    /// Starts watching the source's folder, for [`reload`](Self::reload). It needs the feature
    /// `hot-reload`.
    ///
    /// # Errors
    /// If the source has no folder, or the system refuses.
    pub fn watch(&mut self) -> Result<(), AssetError> {
        let start = || -> Result<Watch, Box<dyn std::error::Error + Send + Sync>> {
            Ok(Watch::new(self.cache.source.folder().ok_or("the source is not a folder")?)?)
        };
        self.watch = Some(start().map_err(|cause| AssetError::Watch { cause })?);
        Ok(())
    }

    /// Loads again each asset whose files have been edited, and the assets that asked for it. Call
    /// it in every frame, after [`watch`](Self::watch). It returns the name of each reloaded asset,
    /// or the error that made it keep its old content.
    ///
    /// It never blocks. Edits are held back until the folder has been quiet for 150 ms and, on
    /// Linux, until writers have closed their files, but for 5 seconds at most.
    ///
    /// Existing handles show the new content. A field keeps the clips that it was given, so give it
    /// the new ones. The old content is kept, and counted, until the asset is released.
    ///
    /// ```no_run
    /// let mut assets = sward::Assets::new(sward::Folder::new("assets"));
    /// assets.watch()?;
    /// // In every frame:
    /// for report in assets.reload() {
    ///     match report {
    ///         Ok(name) => println!("reloaded {name}"),
    ///         Err(error) => eprintln!("{error}"),
    ///     }
    /// }
    /// # Ok::<(), sward::AssetError>(())
    /// ```
    pub fn reload(&mut self) -> Vec<Result<String, AssetError>> {
        let watched = self.watch.as_mut().zip(self.cache.source.folder());
        let Some(edits) = watched.and_then(|(watch, folder)| watch.settled(folder)) else {
            return Vec::new();
        };
        self.requests.join_worker(&mut self.cache);
        let (mut visited, mut reports) = (BTreeMap::new(), Vec::new());
        for ticket in self.cache.catalog.tickets_where(|entry| entry.slot.strong_count() > 0) {
            self.refresh(ticket, &edits, &mut visited, &mut reports);
        }
        self.cache.keep_to_budget();
        reports
    }

    /// Refreshes the assets that this one needs, and then reloads it if it or any of those has
    /// changed. Returns whether it was reloaded, which `visited` remembers.
    fn refresh(
        &mut self,
        ticket: Ticket,
        edits: &Edits,
        visited: &mut BTreeMap<Ticket, bool>,
        reports: &mut Vec<Result<String, AssetError>>,
    ) -> bool {
        if let Some(&was_reloaded) = visited.get(&ticket) {
            return was_reloaded;
        }
        let Some(entry) = self.cache.catalog.entries.get_mut(&ticket) else { return false };
        visited.insert(ticket, false);
        let name = entry.name.clone();
        // A failed reload may have lacked a file that is not in this list, so any edit retries it.
        let mut is_stale = entry.is_broken;
        for file in &mut entry.files {
            is_stale |= file.take_change(edits);
        }
        for needed in entry.links.needs().to_vec() {
            is_stale |= self.refresh(needed, edits, visited, reports);
        }
        if is_stale {
            let result = self.load_again(ticket);
            let entry = self.cache.catalog.entries.entry(ticket);
            entry.and_modify(|entry| entry.is_broken = result.is_err());
            visited.insert(ticket, result.is_ok());
            reports.push(result.map(|()| name));
        }
        visited[&ticket]
    }

    fn load_again(&mut self, ticket: Ticket) -> Result<(), AssetError> {
        let Some(entry) = self.cache.catalog.entries.get(&ticket) else { return Ok(()) };
        let Some(slot) = entry.slot.upgrade() else { return Ok(()) };
        let Made { value, inputs } = self.load(entry.kind, &entry.name.clone(), None)?;
        let catalog = &mut self.cache.catalog;
        catalog.entries.entry(ticket).and_modify(|entry| entry.files = inputs.files);
        catalog.set_needs(ticket, inputs.needs);
        catalog.add_bytes(ticket, value.memory());
        value.replace_in(slot);
        Ok(())
    }
}
