//! How a type becomes an asset, and how its loader is run.

use super::drop_queue::Ticket;
use super::handle::{AnyHandle, AnySlot, Handle, Slot};
#[cfg(feature = "hot-reload")]
use super::watch::FileUse;
use super::{error::AssetError, holders::Holders, name};
use std::{any::TypeId, error::Error, fmt, io, sync::Arc};

/// How deeply loaders may ask for other assets, which bounds the stack.
const MAX_NESTING: usize = 32;

type LoadResult = Result<Box<dyn AnyAsset>, Box<dyn Error + Send + Sync>>;

/// A type that [`Assets`](crate::Assets) can load. Its `Drop` is its finaliser, and runs on the store's thread.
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
    /// Whether only the store's thread may drop it, as with a resource on a device.
    ///
    /// This matters only to a handle that outlives its store and is dropped on another thread. Such a
    /// value is leaked if this is true, and is dropped on that thread otherwise. It is false for
    /// textures, sheets and levels, which are plain memory.
    const IS_THREAD_BOUND: bool = true;

    /// Makes the asset called `name`, from whichever files and other assets it needs.
    ///
    /// For a [request](crate::Assets::request) this runs on another thread, and is run again each
    /// time that a file it lacked arrives.
    ///
    /// # Errors
    /// Return the cause. The store adds the asset's name.
    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Box<dyn Error + Send + Sync>>;

    /// The memory that the asset takes, on a device too. Other assets that it has handles to are
    /// counted by themselves, so leave them out.
    fn bytes(&self) -> usize;
}

/// An asset type as a value, so that the store's code is compiled once and not once for each type.
#[derive(Clone, Copy)]
pub(super) struct Kind {
    pub id: TypeId,
    load: fn(&str, &mut Loader) -> LoadResult,
    /// Makes a handle to a slot of this type.
    pub handle: fn(Arc<AnySlot>) -> AnyHandle,
}

impl Kind {
    pub fn of<T: Asset>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            load: |name, loader| Ok(Box::new(T::load(name, loader)?)),
            handle: |slot| Box::new(Handle::<T>::of_any(slot)),
        }
    }
}

/// A freshly loaded asset of any type.
pub(super) trait AnyAsset: Send {
    fn memory(&self) -> usize;

    fn into_slot(self: Box<Self>, holders: Arc<Holders>) -> Arc<AnySlot>;

    /// Becomes the value that the handles to `slot` show.
    #[cfg(feature = "hot-reload")]
    fn replace_in(self: Box<Self>, slot: Arc<AnySlot>);
}

impl<T: Asset> AnyAsset for T {
    fn memory(&self) -> usize {
        self.bytes()
    }

    fn into_slot(self: Box<Self>, holders: Arc<Holders>) -> Arc<AnySlot> {
        Slot::managed(*self, holders, T::IS_THREAD_BOUND)
    }

    #[cfg(feature = "hot-reload")]
    fn replace_in(self: Box<Self>, slot: Arc<AnySlot>) {
        Handle::<T>::of_any(slot).supersede(*self);
    }
}

/// A loaded asset, before a handle is made to it.
pub(super) type Found = (Ticket, Arc<AnySlot>);

/// What a loader runs in: the store itself, or a worker's attempt at a request. Names are normalised.
pub(super) trait Host {
    fn read(&mut self, name: &str) -> io::Result<Vec<u8>>;

    /// Finds an asset, or else loads it. `outer` is the asset whose loader asks, if any.
    fn obtain(
        &mut self,
        kind: Kind,
        name: &str,
        outer: Option<&Chain>,
    ) -> Result<Found, AssetError>;

    #[cfg(feature = "hot-reload")]
    fn folder(&self) -> Option<&std::path::Path>;
}

/// The assets that are being loaded, as a list linked from the innermost outwards.
pub(super) struct Chain<'a> {
    kind: TypeId,
    name: &'a str,
    outer: Option<&'a Self>,
}

/// What an [`Asset`] reads files and asks for other assets through.
pub struct Loader<'a> {
    host: &'a mut dyn Host,
    chain: &'a Chain<'a>,
    inputs: Inputs,
}

/// What an asset was made from.
#[derive(Default)]
pub(super) struct Inputs {
    /// The other assets that its loader asked for.
    pub needs: Vec<Ticket>,
    /// The files that its loader asked for, even those that were missing.
    #[cfg(feature = "hot-reload")]
    pub files: Vec<FileUse>,
}

impl Loader<'_> {
    /// The bytes of a file, named from the root of the source.
    ///
    /// # Errors
    /// If the name leads outside the source, or the file cannot be read.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>, AssetError> {
        let name = name::normalized(name)?;
        #[cfg(feature = "hot-reload")]
        self.inputs.files.push(FileUse::new(self.host.folder(), &name));
        self.host.read(&name).map_err(|cause| AssetError::Read { name, cause })
    }

    /// As [`Source::list`](crate::Source::list), in order of name. `folder` is the start of a normalised name.
    #[cfg(feature = "level")]
    pub(crate) fn list(&mut self, folder: &str) -> io::Result<Vec<String>> {
        let names = self.host.read(if folder.is_empty() { "/" } else { folder })?;
        Ok(String::from_utf8_lossy(&names).split_terminator('\0').map(Into::into).collect())
    }

    /// Another asset, which is loaded first if need be.
    ///
    /// # Errors
    /// If the name is bad or the load fails, as for [`Assets::get`](crate::Assets::get).
    pub fn get<T: Asset>(&mut self, name: &str) -> Result<Handle<T>, AssetError> {
        let name = name::normalized(name)?;
        let (ticket, slot) = self.host.obtain(Kind::of::<T>(), &name, Some(self.chain))?;
        self.inputs.needs.push(ticket);
        Ok(Handle::of_any(slot))
    }
}

impl fmt::Debug for Loader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loader").field(&self.chain.name).finish()
    }
}

/// What a loader returned, and what it used.
pub(super) struct Made {
    pub value: Box<dyn AnyAsset>,
    pub inputs: Inputs,
}

/// Runs the loader of `kind`, unless that asset is already being loaded further out.
pub(super) fn run(
    host: &mut dyn Host,
    kind: Kind,
    name: &str,
    outer: Option<&Chain>,
) -> Result<Made, AssetError> {
    let outers = || std::iter::successors(outer, |link| link.outer);
    if outers().count() >= MAX_NESTING
        || outers().any(|link| (link.kind, link.name) == (kind.id, name))
    {
        return Err(AssetError::Circular { name: name.to_owned() });
    }
    let chain = Chain { kind: kind.id, name, outer };
    let mut loader = Loader { host, chain: &chain, inputs: Inputs::default() };
    let cause = match (kind.load)(name, &mut loader) {
        Ok(value) => return Ok(Made { value, inputs: loader.inputs }),
        Err(cause) => cause,
    };
    // A failure to read the asset's own file names it already, so it is not wrapped.
    Err(match cause.downcast::<AssetError>() {
        Ok(error) if matches!(&*error, AssetError::Read { name: unread, .. } if unread == name) => {
            *error
        }
        Ok(cause) => AssetError::Load { name: name.to_owned(), cause },
        Err(cause) => AssetError::Load { name: name.to_owned(), cause },
    })
}
