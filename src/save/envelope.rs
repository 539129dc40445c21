//! The header round a save, and getting it to and from a disk safely.

use super::error::{FORMAT, SaveError};
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"SWARDSAV";
const VERSION: u32 = FORMAT as u32;
/// The magic number, the version, and the length and checksum of what follows.
pub(super) const HEADER: usize = 8 + 4 + 8 + 8;
const MAX_BYTES: u64 = 1 << 32;

/// Fills in the first [`HEADER`] bytes.
pub(super) fn seal(save: &mut [u8]) -> Result<(), SaveError> {
    if save.len() as u64 > MAX_BYTES {
        return Err(SaveError::TooLarge { bytes: save.len() as u64 });
    }
    let (header, body) = save.split_at_mut(HEADER);
    let length = (body.len() as u64).to_le_bytes();
    let checksum = xxh3_64(body).to_le_bytes();
    header.copy_from_slice(&[&MAGIC[..], &VERSION.to_le_bytes(), &length, &checksum].concat());
    Ok(())
}

/// Checks the start of a save of `found` bytes in all, and gives its checksum.
fn check_header(start: &[u8], found: u64) -> Result<u64, SaveError> {
    if start.is_empty() || !MAGIC.starts_with(&start[..start.len().min(MAGIC.len())]) {
        return Err(SaveError::NotASave);
    }
    if start.len() < HEADER {
        return Err(SaveError::CutOff { expected: HEADER as u64, found });
    }
    let number =
        |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
    let expected = number(&start[12..20]).saturating_add(HEADER as u64);
    match number(&start[8..12]) as u32 {
        0 => Err(SaveError::corrupt("its format version is 0")),
        version if version > VERSION => Err(SaveError::Newer { version }),
        _ if expected > MAX_BYTES => Err(SaveError::TooLarge { bytes: expected }),
        _ if found < expected => Err(SaveError::CutOff { expected, found }),
        _ if found > expected => {
            Err(SaveError::corrupt(format!("{} bytes follow its end", found - expected)))
        }
        _ => Ok(number(&start[20..HEADER])),
    }
}

/// The format's version and the body, once the header vouches for it.
pub(super) fn open(save: &[u8]) -> Result<(u8, &[u8]), SaveError> {
    let checksum = check_header(save, save.len() as u64)?;
    let body = &save[HEADER..];
    if xxh3_64(body) == checksum {
        Ok((save[MAGIC.len()], body))
    } else {
        Err(SaveError::corrupt("its checksum is wrong"))
    }
}

/// Reads only the header of a file that is not a save.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, SaveError> {
    let failed = |cause| SaveError::Io { path: path.to_owned(), cause };
    let file = File::open(path).map_err(failed)?;
    let mut save = Vec::new();
    let length = file.metadata().map_err(failed)?.len();
    (&file).take(HEADER as u64).read_to_end(&mut save).map_err(failed)?;
    check_header(&save, length)?;
    file.take(length).read_to_end(&mut save).map_err(failed)?;
    Ok(save)
}

/// Writes beside `path` and renames, so that the path always holds one whole save or the other.
pub(super) fn write(path: &Path, save: &[u8]) -> Result<(), SaveError> {
    // Through a link, it is the file behind it that is replaced.
    let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder =
        target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let replace = || {
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a file"));
        }
        // A rename would replace it regardless.
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        remove_leftovers(folder);
        let (temporary, mut file) = create_temporary(folder)?;
        // Some file systems have no permissions to set.
        _ = old.map(|old| file.set_permissions(old.permissions()));
        file.write_all(save)
            .and_then(|()| file.sync_all())
            .and_then(|()| fs::rename(&temporary, &target))
            .inspect_err(|_| _ = fs::remove_file(&temporary))
    };
    replace().map_err(|cause| SaveError::Io { path: path.to_owned(), cause })?;
    // Makes the rename last through a power cut, on the systems that can open a folder.
    _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

/// A new file that no other writer has. It is locked until it is closed, which tells others that its writer is alive. Its name is
/// short, since the target's may be as long as can be.
fn create_temporary(folder: &Path) -> io::Result<(PathBuf, File)> {
    // Each `RandomState` has keys of its own, so no two writers try the same names.
    let mut names = fastrand::Rng::with_seed(RandomState::new().hash_one(()));
    loop {
        let path = folder.join(format!(".sward.{}.tmp", names.u64(..)));
        let file = File::create_new(&path)?;
        // Some file systems have no locks, and then nobody removes this file either.
        _ = file.lock();
        // Before it was locked, another writer may have taken it for a leftover.
        if fs::exists(&path)? {
            return Ok((path, file));
        }
    }
}

/// Removes the temporary files of writers that have crashed, which are those that nobody holds a lock on.
fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let number =
            name.to_str().and_then(|name| name.strip_prefix(".sward.")?.strip_suffix(".tmp"));
        if number.is_some_and(|number| number.parse::<u64>().is_ok())
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}
