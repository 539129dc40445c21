//! How a type becomes an asset.

use super::drop_queue::Ticket;
use super::{AssetError, Assets, Handle, name};
use std::{any::TypeId, error::Error, fmt};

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
    pub(super) assets: &'a mut Assets,
    pub(super) chain: &'a Chain<'a>,
    pub(super) files: Vec<String>,
    pub(super) needs: Vec<Ticket>,
}

impl Loader<'_> {
    /// The bytes of a file, named from the root of the source.
    ///
    /// # Errors
    /// If the name leads outside the source, or the file cannot be read.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>, AssetError> {
        let name = name::normalized(name)?;
        self.files.push(name.clone());
        self.assets.source.read(&name).map_err(|cause| AssetError::Read { name, cause })
    }

    /// Another asset, as [`Assets::get`].
    ///
    /// # Errors
    /// As there.
    pub fn get<T: Asset>(&mut self, name: &str) -> Result<Handle<T>, AssetError> {
        let (ticket, handle) = self.assets.obtain(&name::normalized(name)?, Some(self.chain))?;
        self.needs.push(ticket);
        Ok(handle)
    }
}

impl fmt::Debug for Loader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loader").field(&self.chain.name).finish()
    }
}
