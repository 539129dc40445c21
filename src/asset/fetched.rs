//! A source whose files arrive late.

use super::source::Source;
use std::collections::HashMap;
use std::task::{Context, Poll, Waker};
use std::{cell::RefCell, fmt, io, pin::Pin};

type Download = Pin<Box<dyn Future<Output = io::Result<Vec<u8>>>>>;

/// Files that an async function brings, as on the web. Load from it with [`Assets::request`](crate::Assets::request).
///
/// ```no_run
/// # async fn load_file(_: &str) -> Result<Vec<u8>, String> { Ok(Vec::new()) }
/// // With macroquad's `load_file`, or your own call to `fetch`.
/// let source = sward::Fetched::new(|name| async move { load_file(&format!("assets/{name}")).await });
/// let assets = sward::Assets::new(source);
/// ```
///
/// Its futures are polled on the store's thread in every frame, and need no executor. Any error counts as a file that is not
/// there, since a browser often says no more.
#[doc(alias = "http", alias = "wasm")]
pub struct Fetched {
    start: Box<dyn Fn(String) -> Download>,
    under_way: RefCell<HashMap<String, Download>>,
}

impl Fetched {
    /// Makes a source that calls `fetch` with a file's name to start its download. On the web, each `%`, `#` and `?` in that name
    /// is percent-encoded, so that it can go into an address as it is.
    pub fn new<F, E>(fetch: impl Fn(String) -> F + 'static) -> Self
    where
        F: Future<Output = Result<Vec<u8>, E>> + 'static,
        E: fmt::Display,
    {
        let start = move |name: String| -> Download {
            let escaped = || name.replace('%', "%25").replace('#', "%23").replace('?', "%3F");
            let file = fetch(if cfg!(target_family = "wasm") { escaped() } else { name });
            Box::pin(async {
                file.await
                    .map_err(|error| io::Error::new(io::ErrorKind::NotFound, error.to_string()))
            })
        };
        Self { start: Box::new(start), under_way: RefCell::default() }
    }
}

impl Source for Fetched {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut under_way = self.under_way.borrow_mut();
        let download = under_way.entry(name.into()).or_insert_with(|| (self.start)(name.into()));
        let Poll::Ready(file) = download.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        else {
            return Err(io::ErrorKind::WouldBlock.into());
        };
        under_way.remove(name);
        file
    }
}

impl fmt::Debug for Fetched {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fetched").finish_non_exhaustive()
    }
}
