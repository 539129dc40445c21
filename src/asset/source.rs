//! Where the bytes of assets come from.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io, sync::Arc};

/// Gives the bytes of a file by name: a [`Folder`], [`Embedded`] bytes, or your own archive.
pub trait Source: 'static {
    /// Reads a whole file. `name` is relative, with forward slashes and no `.` or `..`.
    ///
    /// # Errors
    /// With [`io::ErrorKind::NotFound`] if there is no such file, and [`WouldBlock`](io::ErrorKind::WouldBlock) if it is on its
    /// way: a [request](crate::Assets::request) then asks again in each frame.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// The folder to watch for hot reloading, if there is one.
    fn folder(&self) -> Option<&Path> {
        None
    }

    /// A source of the same files, which a [request](crate::Assets::request) reads on another thread.
    /// If there is none, requests read files on the store's thread and only decode them elsewhere.
    fn for_thread(&self) -> Option<Box<dyn Source + Send>> {
        None
    }
}

/// The files below a folder. Nothing outside it is read, even through a link.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    /// The largest file that it reads: 1 GiB.
    pub const MAX_FILE_BYTES: u64 = 1 << 30;

    /// Reads from below `root`. A relative path counts from the working directory.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let root = root.into();
        Self { root: if root.as_os_str().is_empty() { ".".into() } else { root } }
    }
}

impl Source for Folder {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let within = |error: io::Error| {
            io::Error::new(error.kind(), format!("{error}, in {}", self.root.display()))
        };
        let root = self.root.canonicalize().map_err(within)?;
        let path = root.join(name).canonicalize().map_err(within)?;
        if !path.starts_with(&root) {
            return Err(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it links to outside the asset folder",
            ));
        }
        let metadata = fs::metadata(&path)?;
        if !metadata.is_file() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file"));
        }
        if metadata.len() > Self::MAX_FILE_BYTES {
            return Err(io::Error::new(
                io::ErrorKind::FileTooLarge,
                "it is over the limit of 1 GiB",
            ));
        }
        fs::read(path)
    }

    fn folder(&self) -> Option<&Path> {
        Some(&self.root)
    }

    fn for_thread(&self) -> Option<Box<dyn Source + Send>> {
        Some(Box::new(self.clone()))
    }
}

/// Files held in memory, usually from `include_bytes!`.
///
/// ```
/// let source = sward::Embedded::new().with("level.txt", b"#####");
/// ```
#[derive(Clone, Default)]
pub struct Embedded {
    files: Arc<HashMap<String, Cow<'static, [u8]>>>,
}

impl Embedded {
    /// Makes a source with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file.
    #[must_use]
    pub fn with(mut self, name: &str, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Arc::make_mut(&mut self.files).insert(
            super::name::normalized(name).unwrap_or_else(|_| name.to_owned()),
            bytes.into(),
        );
        self
    }
}

impl Source for Embedded {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let bytes = self.files.get(name).map(|bytes| bytes.to_vec());
        bytes.ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "no such file is embedded"))
    }

    fn for_thread(&self) -> Option<Box<dyn Source + Send>> {
        Some(Box::new(self.clone()))
    }
}

impl fmt::Debug for Embedded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Embedded").field("files", &self.files.len()).finish()
    }
}
