//! Opening a file that was named on the command line through an asset store.

use super::cli::Result;
use std::path::Path;
use sward::{Assets, Folder};

/// A store over `root`, and the name of `file` in it. With no root, that is the file's own folder.
pub fn store_for(file: &Path, root: Option<&Path>) -> Result<(Assets, String)> {
    let found = |path: &Path| {
        path.canonicalize().map_err(|error| format!("cannot read {}: {error}", path.display()))
    };
    // A relative name may count from the root.
    let file =
        found(&root.map(|root| root.join(file)).filter(|_| !file.exists()).unwrap_or(file.into()))?;
    let root = root.map_or_else(|| Ok(file.parent().unwrap_or(&file).into()), found)?;
    let name = file
        .strip_prefix(&root)
        .map_err(|_| format!("{} is not inside {}", file.display(), root.display()))?;
    let name = name
        .to_str()
        .ok_or_else(|| format!("the name {} is not Unicode", name.display()))?
        .to_owned();
    Ok((Assets::new(Folder::new(root)), name))
}

/// As [`store_for`], for a file that the player chose, and whose parts may therefore be anywhere on that disk.
pub fn store_for_any(file: &Path) -> Result<(Assets, String)> {
    store_for(file, std::path::absolute(file)?.ancestors().last())
}
