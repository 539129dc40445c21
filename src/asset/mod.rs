//! Scopes, the budgeted cache and deferred release. It knows nothing of any one asset type.

mod catalog;
mod drop_queue;
mod error;
mod fetched;
mod handle;
mod holders;
mod loader;
mod name;
#[cfg(feature = "hot-reload")]
mod reload;
mod requests;
mod source;
#[cfg(feature = "hot-reload")]
mod watch;
mod worker;

pub use error::AssetError;
pub use fetched::Fetched;
pub use handle::{Handle, WeakHandle};
pub use loader::{Asset, Loader};
#[cfg(feature = "sheet")]
pub(crate) use name::normalized;
pub use source::{Embedded, Folder, Source};

use catalog::{Catalog, Entry, Keeper};
use drop_queue::{DropQueue, Ticket};
use holders::Holders;
use loader::{Backend, Chain, Made};
use std::{any::TypeId, fmt, sync::Arc};

/// Loads each asset once, keeps memory within a budget, and frees everything on its own thread.
///
/// An asset is known by its type and its name. Push a scope for a level and pop it to let go of all
/// that the level loaded. Call [`drain`](Self::drain) once a frame.
///
/// ```
/// # use sward::{Asset, Assets, Embedded, Loader};
/// # struct Map(Vec<u8>);
/// # impl Asset for Map {
/// #     fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> { Ok(Self(loader.read(name)?)) }
/// #     fn bytes(&self) -> usize { self.0.len() }
/// # }
/// let mut assets = Assets::new(Embedded::new().with("cave.map", b"#..#"));
/// assets.push_scope();
/// let map = assets.get::<Map>("cave.map")?;
///
/// assets.pop_scope()?;
/// assets.drain();
/// assert_eq!(assets.stats().bytes, 4); // still held, so still valid
///
/// drop(map);
/// assets.drain();
/// assert_eq!(assets.stats().bytes, 0);
/// # Ok::<(), sward::AssetError>(())
/// ```
///
/// The store stays on the thread that made it. Dropping it releases all that is not held. A handle that
/// outlives it releases its value if the last one is dropped on that thread, and leaks it otherwise.
#[doc(alias = "cache", alias = "resource manager")]
pub struct Assets {
    source: Box<dyn Source>,
    catalog: Catalog,
    drop_queue: Arc<DropQueue>,
    /// The number of scopes above the base.
    depth: usize,
    popped: Vec<Ticket>,
    budget: usize,
    prune_to: usize,
    next_ticket: Ticket,
    requests: requests::Requests,
    counts: AssetStats,
    /// Reused, so that a hit allocates nothing.
    clean_name: String,
    #[cfg(feature = "hot-reload")]
    watch: Option<watch::Watch>,
}

/// What a store holds and has done, from [`Assets::stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetStats {
    /// Assets that are cached or held.
    pub count: usize,
    /// Their bytes.
    pub bytes: usize,
    /// Requests that found their asset loaded.
    pub hits: u64,
    /// Requests that had to load it, whether or not that worked.
    pub misses: u64,
    /// Assets dropped by pruning.
    pub evictions: u64,
}

impl Assets {
    /// A store with only the base scope, and no budget.
    pub fn new(source: impl Source) -> Self {
        Self {
            source: Box::new(source),
            catalog: Catalog::default(),
            drop_queue: Arc::new(DropQueue::new()),
            depth: 0,
            popped: Vec::new(),
            budget: usize::MAX,
            prune_to: usize::MAX,
            next_ticket: 0,
            requests: Default::default(),

            counts: AssetStats::default(),
            clean_name: String::new(),
            #[cfg(feature = "hot-reload")]
            watch: None,
        }
    }

    /// The asset of this type and name, loaded into the top scope if it is not loaded yet.
    /// A hit is O(1) and allocates nothing, unless it takes assets into a scope. A miss first waits for the [request](Self::request) that is being worked on.
    ///
    /// # Errors
    /// If the name is bad or the load fails. Nothing that the failed load brought in stays.
    pub fn get<T: Asset>(&mut self, name: &str) -> Result<Handle<T>, AssetError> {
        let mut clean = std::mem::take(&mut self.clean_name);
        let first_ticket = self.next_ticket;
        let result = name::normalize(name, &mut clean).and_then(|()| self.obtain(&clean, None));
        self.clean_name = clean;
        if self.next_ticket > first_ticket {
            self.keep_to_budget();
        }
        result.map(|(_, handle)| handle)
    }

    /// Loads an asset and marks it as used, without holding it: for loading ahead.
    ///
    /// # Errors
    /// As [`get`](Self::get).
    pub fn fetch<T: Asset>(&mut self, name: &str) -> Result<(), AssetError> {
        self.get::<T>(name).map(drop)
    }

    /// Gives a value of your own, such as a render target, the same release as an asset. It is in no
    /// scope and is not counted.
    pub fn adopt<T: Send + Sync + 'static>(&self, value: T) -> Handle<T> {
        Handle::managed(value, Arc::new(Holders::new(self.drop_queue.clone(), None)))
    }

    /// Starts a scope, which later loads go into.
    pub fn push_scope(&mut self) {
        self.depth += 1;
    }

    /// Ends the top scope, at the cost of its assets. What it loaded is let go at the next [`drain`](Self::drain), unless it has
    /// been asked for again by then: so load the next level first, and nothing that both use loads twice.
    ///
    /// # Errors
    /// If only the base scope is left.
    pub fn pop_scope(&mut self) -> Result<(), AssetError> {
        self.depth = self.depth.checked_sub(1).ok_or(AssetError::BaseScope)?;
        self.catalog.pop_scopes(self.depth, &mut self.popped);
        self.popped.sort_unstable();
        self.pop_requests();
        Ok(())
    }

    /// Whenever a load takes the store over `bytes`, it prunes to `fraction` of them, so that the next
    /// load need not prune again. `fraction` is held within 0 to 1.
    ///
    /// Held assets count but are never pruned, so the store can stay over its budget.
    pub fn set_budget(&mut self, bytes: usize, fraction: f32) {
        let fraction = if fraction < 1.0 { f64::from(fraction.max(0.0)) } else { 1.0 };
        self.budget = bytes;
        self.prune_to = (bytes as f64 * fraction).round() as usize;
        self.keep_to_budget();
    }

    /// Drops the least recently used assets that nobody holds, in any scope, until at most `bytes` are left. It costs those, and
    /// each held asset once for every time that it is taken up.
    pub fn prune(&mut self, bytes: usize) {
        self.drop_queue.unheld().drain(..).for_each(|ticket| self.catalog.enqueue(ticket));
        while self.catalog.lasting_bytes() > bytes
            && let Some(ticket) = self.catalog.next_unheld()
        {
            self.counts.evictions += self.catalog.evict(ticket);
        }
    }

    /// Drops the values whose last handle has gone, and says how many. It also moves [requests](Self::request) on. It costs
    /// those and what died, not what lives. Call it once a frame, after painting.
    pub fn drain(&mut self) -> usize {
        let count = if self.drain_requests() { self.popped.len() } else { 0 };
        for ticket in self.popped.drain(..count) {
            if matches!(
                self.catalog.entries.get(&ticket).map(|entry| entry.ties.keeper()),
                Some(Keeper::Popped(_))
            ) {
                self.catalog.let_go(ticket);
            }
        }
        let mut released = 0;
        while let Some(dropped) = self.drop_queue.pop() {
            dropped.ticket.into_iter().for_each(|ticket| self.catalog.remove(ticket));
            drop(dropped.value);
            released += 1;
        }
        self.counts.evictions -= self.catalog.restore_survivors();
        if released > 0 {
            // Those may have been all that held some others.
            self.keep_to_budget();
        }
        released
    }

    /// The totals, in O(1).
    pub fn stats(&self) -> AssetStats {
        AssetStats { count: self.catalog.entries.len(), bytes: self.catalog.bytes(), ..self.counts }
    }

    /// The name and bytes of each asset that is still held after its scope was popped and drained, oldest
    /// first: for finding leaks. It looks at every asset.
    pub fn lingering(&self) -> impl Iterator<Item = (&str, usize)> {
        let held = |entry: &Entry| {
            matches!(entry.ties.keeper(), Keeper::Handles) && entry.slot.strong_count() > 0
        };
        let entries = self
            .catalog
            .tickets_where(held)
            .into_iter()
            .map(|ticket| &self.catalog.entries[&ticket]);
        entries.map(|entry| (entry.name.as_str(), entry.bytes))
    }

    fn keep_to_budget(&mut self) {
        if self.catalog.lasting_bytes() > self.budget {
            self.prune(self.prune_to);
        }
    }

    #[inline]
    fn hit<T: Asset>(&mut self, name: &str) -> Option<(Ticket, Handle<T>)> {
        let ticket = self.catalog.find(TypeId::of::<T>(), name)?;
        let Some(slot) =
            self.catalog.touch(ticket, self.depth).and_then(|slot| slot.downcast().ok())
        else {
            self.catalog.remove(ticket);
            return None;
        };
        self.counts.hits += 1;
        Some((ticket, Handle::of(slot)))
    }

    fn obtain<T: Asset>(
        &mut self,
        name: &str,
        outer: Option<&Chain>,
    ) -> Result<(Ticket, Handle<T>), AssetError> {
        // A worker may be loading just this.
        if let Some(found) = self.hit(name).or_else(|| self.end_shift().then(|| self.hit(name))?) {
            return Ok(found);
        }
        self.counts.misses += 1;
        let made = self.load::<T>(name, outer)?;
        let ticket = self.next_ticket;
        self.next_ticket = ticket + 1;
        let (handle, entry, needs) = made.into_entry(name, ticket, &self.drop_queue);
        self.catalog.insert(ticket, entry, Keeper::Scope(self.depth, Handle::slot(&handle)), needs);
        Ok((ticket, handle))
    }

    /// Runs the loader here, and lets go of what it brought in if it fails.
    fn load<T: Asset>(&mut self, name: &str, outer: Option<&Chain>) -> Result<Made<T>, AssetError> {
        let first_ticket = self.next_ticket;
        let made = loader::run(Backend::Store(self), name, outer);
        if made.is_err() {
            (first_ticket..self.next_ticket).for_each(|ticket| self.catalog.let_go(ticket));
        }
        made
    }
}

impl Drop for Assets {
    fn drop(&mut self) {
        self.end_shift();
        self.requests = Default::default();
        self.catalog
            .tickets_where(|_| true)
            .into_iter()
            .rev()
            .for_each(|ticket| self.catalog.remove(ticket));
        self.drop_queue.close();
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assets")
            .field("scopes", &(self.depth + 1))
            .field("stats", &self.stats())
            .finish()
    }
}
