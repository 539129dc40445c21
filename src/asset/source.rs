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

    /// The names of the files that are right inside `folder`, which is empty for the root and otherwise ends with a slash. A Tiled
    /// map finds its project by this, and a world its maps' patterns.
    ///
    /// # Errors
    /// With [`io::ErrorKind::Unsupported`] if this source cannot tell, which is the default.
    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!("this source cannot list the folder \"{folder}\""),
        ))
    }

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

/// Reads a file, or lists a folder if `name` ends with a slash. A list is the names with a zero byte after each, so that it can be passed
/// between threads and kept for another attempt as a file is.
pub(super) fn fetch(source: &dyn Source, name: &str) -> io::Result<Vec<u8>> {
    if !name.ends_with('/') {
        return source.read(name);
    }
    let mut names = source.list(name.trim_start_matches('/'))?;
    names.sort_unstable();
    Ok(names.iter().flat_map(|name| name.bytes().chain([0])).collect())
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

    fn path_of(&self, name: &str) -> io::Result<PathBuf> {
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
        Ok(path)
    }
}

impl Source for Folder {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let path = self.path_of(name)?;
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

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(self.path_of(folder)?)?.collect::<io::Result<Vec<_>>>()?;
        let files =
            entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_dir()));
        Ok(files.filter_map(|entry| entry.file_name().into_string().ok()).collect())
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

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let inside = self.files.keys().filter_map(|name| name.strip_prefix(folder));
        Ok(inside.filter(|name| !name.contains('/')).map(Into::into).collect())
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
