//! The public face of the store, and loading on the caller's thread.

use super::cache::{AssetStats, Cache};
use super::catalog::{Entry, Owner};
use super::holders::Holders;
use super::loader::{self, Asset, Chain, Found, Host, Kind, Made};
use super::{error::AssetError, handle::Handle, name, requests::Requests, source::Source};
use std::{fmt, io, sync::Arc};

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
/// The store stays on the thread that made it. Dropping it releases all that is not held, and a held
/// asset then goes with its last handle, as [`Asset::IS_THREAD_BOUND`] describes.
#[doc(alias = "cache", alias = "resource manager")]
pub struct Assets {
    pub(super) cache: Cache,
    pub(super) requests: Requests,
    /// A buffer for the normalised name, reused so that a hit allocates nothing.
    clean_name: String,
    #[cfg(feature = "hot-reload")]
    pub(super) watch: Option<super::watch::Watch>,
}

impl Assets {
    /// Makes a store with only the base scope, and no budget.
    pub fn new(source: impl Source) -> Self {
        Self {
            cache: Cache::new(Box::new(source)),
            requests: Requests::default(),
            clean_name: String::new(),
            #[cfg(feature = "hot-reload")]
            watch: None,
        }
    }

    /// The asset of this type and name, loaded into the top scope if it is not loaded yet.
    ///
    /// A hit is O(1) and allocates nothing, except when it brings back assets whose scope was popped.
    /// A miss first waits for the [request](Self::request) that is being worked on, if there is one.
    ///
    /// ```
    /// use sward::{Assets, Embedded};
    /// # struct Map(Vec<u8>);
    /// # impl sward::Asset for Map {
    /// #     fn load(name: &str, loader: &mut sward::Loader) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> { Ok(Self(loader.read(name)?)) }
    /// #     fn bytes(&self) -> usize { self.0.len() }
    /// # }
    ///
    /// let mut assets = Assets::new(Embedded::new().with("maps/cave.map", b"#..#"));
    /// let map = assets.get::<Map>("maps/cave.map")?;
    /// assert!(map == assets.get::<Map>(r"maps\cave.map")?); // the same value, loaded once
    /// # Ok::<(), sward::AssetError>(())
    /// ```
    ///
    /// # Errors
    /// If the name is bad or the load fails. Nothing that the failed load brought in stays.
    pub fn get<T: Asset>(&mut self, name: &str) -> Result<Handle<T>, AssetError> {
        let mut clean = std::mem::take(&mut self.clean_name);
        let first_ticket = self.cache.next_ticket;
        let found = name::normalize(name, &mut clean)
            .and_then(|()| self.obtain(Kind::of::<T>(), &clean, None));
        self.clean_name = clean;
        // The handle is made first, so that pruning sees that the new asset is held.
        let handle = found.map(|(_, slot)| Handle::of_any(slot));
        if self.cache.next_ticket > first_ticket {
            self.cache.keep_to_budget();
        }
        handle
    }

    /// Loads an asset ahead of its use and marks it as recently used, without holding it.
    ///
    /// # Errors
    /// As [`get`](Self::get).
    pub fn fetch<T: Asset>(&mut self, name: &str) -> Result<(), AssetError> {
        self.get::<T>(name).map(drop)
    }

    /// As [`get`](Self::get), without waiting: it gives `None` until the asset is ready, so ask in every frame.
    ///
    /// Files are read and decoded on another thread. The web has no threads, so there each frame
    /// decodes one asset. A source that [cannot be shared](Source::for_thread) is read on this thread.
    ///
    /// The load belongs to the scope that was on top when it was first asked for, and is given up if
    /// that scope is popped and drained. The assets of a scope that was popped just before are kept
    /// until the load is over, in case it needs some of them.
    ///
    /// ```
    /// # use sward::{Asset, Assets, Embedded, Loader};
    /// # struct Map(Vec<u8>);
    /// # impl Asset for Map {
    /// #     fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> { Ok(Self(loader.read(name)?)) }
    /// #     fn bytes(&self) -> usize { self.0.len() }
    /// # }
    /// # let mut assets = Assets::new(Embedded::new().with("cave.map", b"#..#"));
    /// # fn draw_bar(_: f32) {}
    /// let map = loop {
    ///     match assets.request::<Map>("cave.map")? {
    ///         Some(map) => break map,
    ///         None => draw_bar(assets.progress()),
    ///     }
    /// };
    /// # Ok::<(), sward::AssetError>(())
    /// ```
    ///
    /// # Errors
    /// If the name is bad or the load fails. An error is returned once, and the next call tries again.
    #[doc(alias = "async", alias = "background", alias = "preload")]
    pub fn request<T: Asset>(&mut self, name: &str) -> Result<Option<Handle<T>>, AssetError> {
        let outcome = self.requests.poll(&mut self.cache, Kind::of::<T>(), name::normalized(name)?);
        Ok(outcome.transpose()?.map(|handle| *handle.downcast().expect("it was found by its type")))
    }

    /// How far the [requests](Self::request) have got, from 0 to 1. It is 1 only when none is left.
    ///
    /// This is an estimate, since an asset learns what it needs as it loads. It falls only when
    /// another asset is requested.
    pub fn progress(&self) -> f32 {
        self.requests.progress()
    }

    /// Wraps a value of your own, such as a render target, in a handle that is released like an
    /// asset's: on the store's thread, at a drain. It is in no scope and is not counted.
    pub fn adopt<T: Send + Sync + 'static>(&self, value: T) -> Handle<T> {
        Handle::adopted(value, Arc::new(Holders::new(self.cache.drop_queue.clone(), None)))
    }

    /// Starts a scope, which later loads go into.
    pub fn push_scope(&mut self) {
        self.cache.depth += 1;
    }

    /// Ends the top scope, in O(its assets).
    ///
    /// Those assets are released at the next [`drain`](Self::drain), except for any that are held
    /// or have been asked for again by then. So what two levels share is not loaded twice, if the
    /// second is asked for before the drain.
    ///
    /// # Errors
    /// If only the base scope is left.
    pub fn pop_scope(&mut self) -> Result<(), AssetError> {
        let cache = &mut self.cache;
        cache.depth = cache.depth.checked_sub(1).ok_or(AssetError::BaseScope)?;
        cache.catalog.pop_scopes(cache.depth, &mut cache.popped);
        cache.popped.sort_unstable();
        self.requests.pop_scopes(cache.depth);
        Ok(())
    }

    /// Sets a limit on memory. Whenever a load takes the store over `bytes`, it prunes down to
    /// `fraction` of that, so that the next load need not prune again. `fraction` is clamped to
    /// between 0 and 1.
    ///
    /// Held assets count but are never pruned, so the store can stay over its budget.
    pub fn set_budget(&mut self, bytes: usize, fraction: f32) {
        let fraction = if fraction < 1.0 { f64::from(fraction.max(0.0)) } else { 1.0 };
        self.cache.budget = bytes;
        self.cache.prune_to = (bytes as f64 * fraction).round() as usize;
        self.cache.keep_to_budget();
    }

    /// Evicts the least recently used assets that nobody holds, in any scope, until at most `bytes`
    /// are left. It costs O(log n) for each asset evicted. A held asset is looked at once, and not
    /// again until its last handle has gone.
    pub fn prune(&mut self, bytes: usize) {
        self.cache.prune(bytes);
    }

    /// Drops the values whose last handle has gone, and returns how many. It also moves
    /// [requests](Self::request) on. Call it once a frame, after painting.
    ///
    /// It costs O(values dropped + unfinished requests), however many assets stay loaded.
    pub fn drain(&mut self) -> usize {
        if self.requests.drain(&mut self.cache) {
            self.cache.disown_popped();
        }
        self.cache.drop_released()
    }

    /// The totals, in O(1).
    pub fn stats(&self) -> AssetStats {
        let Cache { catalog, counts, .. } = &self.cache;
        AssetStats { count: catalog.entries.len(), bytes: catalog.bytes(), ..*counts }
    }

    /// For finding leaks: the name and bytes of each asset that is still held after its scope was
    /// popped and drained, oldest first. It looks at every asset.
    pub fn lingering(&self) -> impl Iterator<Item = (&str, usize)> {
        let catalog = &self.cache.catalog;
        let is_lingering = |entry: &Entry| {
            matches!(entry.links.owner(), Owner::Handles) && entry.slot.strong_count() > 0
        };
        let tickets = catalog.tickets_where(is_lingering).into_iter();
        tickets.map(|ticket| &catalog.entries[&ticket]).map(|entry| (&*entry.name, entry.bytes))
    }

    /// Runs a loader on this thread. If it fails, the assets that it loaded on the way are released.
    pub(super) fn load(
        &mut self,
        kind: Kind,
        name: &str,
        outer: Option<&Chain>,
    ) -> Result<Made, AssetError> {
        let first_ticket = self.cache.next_ticket;
        let made = loader::run(self, kind, name, outer);
        if made.is_err() {
            (first_ticket..self.cache.next_ticket)
                .for_each(|ticket| self.cache.catalog.disown(ticket));
        }
        made
    }
}

impl Host for Assets {
    fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        super::source::fetch(&*self.cache.source, name)
    }

    fn obtain(
        &mut self,
        kind: Kind,
        name: &str,
        outer: Option<&Chain>,
    ) -> Result<Found, AssetError> {
        if let Some(found) = self.cache.hit(kind, name) {
            return Ok(found);
        }
        // The worker may be loading this very asset, so wait for it and look again.
        if self.requests.join_worker(&mut self.cache)
            && let Some(found) = self.cache.hit(kind, name)
        {
            return Ok(found);
        }
        self.cache.counts.misses += 1;
        let made = self.load(kind, name, outer)?;
        let cache = &mut self.cache;
        let ticket = cache.next_ticket;
        cache.next_ticket += 1;
        let (slot, entry, needs) = Entry::new(kind, name, made, ticket, &cache.drop_queue);
        cache.catalog.insert(ticket, entry, Owner::Scope(cache.depth, slot.clone()), needs);
        Ok((ticket, slot))
    }

    #[cfg(feature = "hot-reload")]
    fn folder(&self) -> Option<&std::path::Path> {
        self.cache.source.folder()
    }
}

impl Drop for Assets {
    fn drop(&mut self) {
        self.requests.join_worker(&mut self.cache);
        self.requests = Requests::default();
        // The newest go first, so that an asset is dropped before those that it needs.
        let catalog = &mut self.cache.catalog;
        catalog.tickets_where(|_| true).into_iter().rev().for_each(|ticket| catalog.remove(ticket));
        self.cache.drop_queue.close();
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Assets")
            .field("scopes", &(self.cache.depth + 1))
            .field("stats", &self.stats())
            .finish()
    }
}
