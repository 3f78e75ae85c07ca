//! Replaces a file only once its successor is completely written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// Writes `bytes` beside `path`, then renames them over it. A failure leaves an older file as it was.
///
/// An older file keeps its permissions, and a link keeps pointing at it. A new file gets the usual permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    replace(path, bytes).map_err(|cause| Error::in_file(path, format!("cannot be written: {}", cause.kind())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let older = fs::metadata(path).ok();
    if older.as_ref().is_some_and(|older| !older.is_file()) {
        // A device or a pipe is written to, never replaced.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(older) = older {
        if older.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        file.as_file().set_permissions(older.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
