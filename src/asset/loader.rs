//! How a type becomes an asset.

use super::catalog::{AnySlot, Entry, Ties};
use super::drop_queue::{DropQueue, Ticket};
use super::holders::Holders;
use super::worker::Attempt;
use super::{AssetError, Assets, Handle, name};
use std::{any::TypeId, error::Error, fmt, sync::Arc};

const MAX_NESTING: usize = 32;

/// A type that [`Assets`] can load. Its `Drop` is its finaliser, and runs on the store's thread.
///
/// ```
/// use sward::{Asset, Assets, Embedded, Loader};
///
/// struct Script(String);
///
/// impl Asset for Script {
///     fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
///         Ok(Self(String::from_utf8(loader.read(name)?)?))
///     }
///
///     fn bytes(&self) -> usize {
///         self.0.len()
///     }
/// }
///
/// let mut assets = Assets::new(Embedded::new().with("intro.txt", b"Hello"));
/// assert_eq!(assets.get::<Script>("intro.txt")?.0, "Hello");
/// # Ok::<(), sward::AssetError>(())
/// ```
pub trait Asset: Sized + Send + Sync + 'static {
    /// Makes the asset called `name`, from whichever files and other assets it needs.
    ///
    /// For a [request](Assets::request) it runs on another thread, and is run again each time that a file it lacked arrives.
    ///
    /// # Errors
    /// With the cause. The store adds the name.
    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Box<dyn Error + Send + Sync>>;

    /// The memory that it takes, on the device too, but not that of other assets that it has
    /// handles to.
    fn bytes(&self) -> usize;
}

/// The assets being loaded, innermost first.
pub(super) struct Chain<'a> {
    pub kind: TypeId,
    pub name: &'a str,
    pub outer: Option<&'a Self>,
}

/// What an [`Asset`] reads files and asks for other assets through.
pub struct Loader<'a> {
    backend: Backend<'a>,
    chain: &'a Chain<'a>,
    files: Vec<FileUse>,
    needs: Vec<Ticket>,
}

impl Loader<'_> {
    /// The bytes of a file, named from the root of the source.
    ///
    /// # Errors
    /// If the name leads outside the source, or the file cannot be read.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>, AssetError> {
        let name = name::normalized(name)?;
        #[cfg(feature = "hot-reload")]
        self.files.push(FileUse::new(self.backend.folder(), &name));
        let file = match &mut self.backend {
            Backend::Store(assets) => assets.source.read(&name),
            Backend::Worker(attempt) => attempt.read(&name),
        };
        file.map_err(|cause| AssetError::Read { name, cause })
    }

    /// Another asset, as [`Assets::get`].
    ///
    /// # Errors
    /// As there.
    pub fn get<T: Asset>(&mut self, name: &str) -> Result<Handle<T>, AssetError> {
        let name = name::normalized(name)?;
        let (ticket, handle) = match &mut self.backend {
            Backend::Store(assets) => assets.obtain(&name, Some(self.chain))?,
            Backend::Worker(attempt) => attempt.obtain(&name, Some(self.chain))?,
        };
        self.needs.push(ticket);
        Ok(handle)
    }
}

impl fmt::Debug for Loader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loader").field(&self.chain.name).finish()
    }
}

/// Whom a loader works for.
pub(super) enum Backend<'a> {
    Store(&'a mut Assets),
    Worker(&'a mut Attempt),
}

#[cfg(feature = "hot-reload")]
impl Backend<'_> {
    fn folder(&self) -> Option<&std::path::Path> {
        match self {
            Self::Store(assets) => assets.source.folder(),
            Self::Worker(attempt) => attempt.worker.folder.as_deref(),
        }
    }
}

#[cfg(feature = "hot-reload")]
use super::reload::FileUse;
/// Only hot reloading keeps track of files.
#[cfg(not(feature = "hot-reload"))]
type FileUse = ();

/// What a loader gave, with the files that it read and the assets that it asked for.
pub(super) struct Made<T> {
    pub value: T,
    #[cfg_attr(not(feature = "hot-reload"), expect(dead_code))]
    pub files: Vec<FileUse>,
    pub needs: Vec<Ticket>,
}

pub(super) fn run<T: Asset>(
    backend: Backend,
    name: &str,
    outer: Option<&Chain>,
) -> Result<Made<T>, AssetError> {
    let chain = Chain { kind: TypeId::of::<T>(), name, outer };
    let mut outers = std::iter::successors(outer, |link| link.outer).enumerate();
    if outers.any(|(depth, link)| {
        (link.kind, link.name) == (chain.kind, name) || depth + 1 >= MAX_NESTING
    }) {
        return Err(AssetError::Circular { name: name.to_owned() });
    }
    let mut loader = Loader { backend, chain: &chain, files: Vec::new(), needs: Vec::new() };
    let cause = match T::load(name, &mut loader) {
        Ok(value) => return Ok(Made { value, files: loader.files, needs: loader.needs }),
        Err(cause) => cause,
    };
    Err(match cause.downcast::<AssetError>() {
        Ok(error) if matches!(&*error, AssetError::Read { name: unread, .. } if unread == name) => {
            *error
        }
        Ok(cause) => AssetError::Load { name: name.to_owned(), cause },
        Err(cause) => AssetError::Load { name: name.to_owned(), cause },
    })
}

impl<T: Asset> Made<T> {
    pub fn into_entry(
        self,
        name: &str,
        ticket: Ticket,
        drop_queue: &Arc<DropQueue>,
    ) -> (Handle<T>, Entry, Vec<Ticket>) {
        let (bytes, holders) =
            (self.value.bytes(), Arc::new(Holders::new(drop_queue.clone(), Some(ticket))));
        let handle = Handle::managed(self.value, holders.clone());
        let slot: Arc<AnySlot> = Handle::slot(&handle);
        let entry = Entry {
            kind: TypeId::of::<T>(),
            name: name.to_owned(),
            slot: Arc::downgrade(&slot),
            holders,
            bytes,
            ties: Ties::default(),
            #[cfg(feature = "hot-reload")]
            origin: super::reload::Origin::new::<T>(self.files),
        };
        (handle, entry, self.needs)
    }
}
