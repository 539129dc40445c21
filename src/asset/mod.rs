//! The asset store: scopes, a cache with a budget, and deferred release. It knows nothing of any one
//! asset type.
//!
//! ```text
//! reload                        hot reloading, over watch
//! store                         `Assets`, and loading on the caller's thread
//! requests, worker              loading on another thread
//! cache, catalog, index         what is loaded, what keeps it alive, and what is evicted next
//! loader                        the `Asset` trait, and running its loader
//! handle, holders, drop_queue   reference counts, and values that wait to be dropped
//! source, fetched, name         where the bytes come from
//! ```
//!
//! Each line uses only the lines below it.

mod cache;
mod catalog;
mod drop_queue;
mod error;
mod fetched;
mod handle;
mod holders;
mod index;
mod loader;
mod name;
#[cfg(feature = "hot-reload")]
mod reload;
mod requests;
mod source;
mod store;
#[cfg(feature = "hot-reload")]
mod watch;
mod worker;

pub use cache::AssetStats;
pub use error::AssetError;
pub use fetched::Fetched;
pub use handle::{Handle, WeakHandle};
pub use loader::{Asset, Loader};
#[cfg(feature = "sheet")]
pub(crate) use name::{last_part, resolve};
pub use source::{Embedded, Folder, Source};
pub use store::Assets;
