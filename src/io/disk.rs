//! Opening files, and replacing them safely.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use super::entry::Place;
use crate::error::Result;

/// Pipes and devices have no length to check a header against, and renaming over one would destroy it.
fn regular(metadata: Metadata) -> io::Result<Metadata> {
    if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other("it is not a regular file")) }
}

/// The file and its length.
pub(super) fn open(place: Place<'_>) -> Result<(File, u64)> {
    let open = || {
        // Asked first by path, since opening a pipe would wait for a writer.
        regular(fs::metadata(place.path)?)?;
        let file = File::open(place.path)?;
        let len = file.metadata()?.len();
        Ok((file, len))
    };
    open().map_err(|error| place.io(error))
}

/// Writes a temporary file beside the target and renames it into place, so that a failure or a crash leaves what was
/// there. In other ways it is like an ordinary write: links are followed, and an existing file keeps who may use it.
pub(super) fn replace(place: Place<'_>, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let replace = || {
        let old = match fs::metadata(place.path) {
            Ok(old) => Some(writable(place.path, regular(old)?)?),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = follow_links(place.path)?;
        let folder = target.parent().unwrap_or(&target);
        let mut temporary = tempfile::Builder::new().make_in(folder, |path| system::create(path, old.as_ref()))?;
        if let Some(old) = &old {
            system::inherit(temporary.as_file(), old)?;
        }
        let mut out = BufWriter::new(temporary.as_file());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        // On Windows, this can replace a file that is open, and tempfile's `persist` cannot.
        fs::rename(temporary.path(), &target)?;
        temporary.disable_cleanup(true);
        system::sync_folder(folder)
    };
    replace().map_err(|error| place.io(error))
}

/// A rename needs no right to the file that it replaces, so this asks the system for one.
fn writable(path: &Path, metadata: Metadata) -> io::Result<Metadata> {
    // The system would let root write it. WASI has no permission bits, so every file there looks read-only.
    if !cfg!(target_os = "wasi") && metadata.permissions().readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    File::options().write(true).open(path).map(|_| metadata)
}

/// Where a write to `path` would go. Unlike `fs::canonicalize`, it needs no file to be there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    /// More than any system follows.
    const MOST_LINKS: usize = 64;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = path.with_file_name(fs::read_link(&path)?);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

#[cfg(unix)]
mod system {
    use std::fs::{File, Metadata, Permissions};
    use std::io::{self, ErrorKind};
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
    use std::path::Path;

    /// A replacement starts private, since whoever opens it now could read it later.
    pub(super) fn create(path: &Path, old: Option<&Metadata>) -> io::Result<File> {
        File::options().write(true).create_new(true).mode(old.map_or(0o666, |old| old.mode() & 0o600)).open(path)
    }

    /// Only root can give a file to another owner, or to a group that it is not in. Neither stops a save.
    pub(super) fn inherit(new: &File, old: &Metadata) -> io::Result<()> {
        let mut mode = old.mode() & 0o777;
        if fchown(new, None, Some(old.gid())).is_err() && new.metadata()?.gid() != old.gid() {
            // Our own group gets no right that everyone did not have.
            mode &= 0o707 | mode << 3;
        }
        new.set_permissions(Permissions::from_mode(mode))?;
        let _ = fchown(new, Some(old.uid()), None);
        Ok(())
    }

    /// Makes a rename outlast a loss of power, unless the folder cannot be read or its file system has no such call.
    pub(super) fn sync_folder(folder: &Path) -> io::Result<()> {
        File::open(folder).and_then(|folder| folder.sync_all()).or_else(|error| match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::InvalidInput | ErrorKind::Unsupported => Ok(()),
            _ => Err(error),
        })
    }
}

/// Elsewhere, `std` can neither set who may use a file nor sync a folder.
#[cfg(not(unix))]
mod system {
    use std::fs::{File, Metadata};
    use std::{io, path::Path};

    pub(super) fn create(path: &Path, _: Option<&Metadata>) -> io::Result<File> {
        File::create_new(path)
    }

    pub(super) fn inherit(_: &File, _: &Metadata) -> io::Result<()> {
        Ok(())
    }

    pub(super) fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::string::ToString;

    use super::*;

    #[test]
    fn a_write_that_fails_midway_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("weights");
        fs::write(&path, "good").unwrap();
        let result = replace(Place::new("save", &path), |out| {
            out.write_all(&[0; 100_000])?;
            assert_eq!(fs::read(&path)?, b"good");
            Err(io::Error::other("the disk is full"))
        });
        assert!(result.unwrap_err().to_string().ends_with("weights: the disk is full"));
        assert_eq!(fs::read(&path).unwrap(), b"good");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_replacement_is_private_from_its_first_moment() {
        use std::os::unix::fs::{MetadataExt, PermissionsExt};
        let folder = tempfile::tempdir().unwrap();
        let old = File::create(folder.path().join("old")).unwrap();
        old.set_permissions(fs::Permissions::from_mode(0o660)).unwrap();
        let new = system::create(&folder.path().join("new"), Some(&old.metadata().unwrap())).unwrap();
        assert_eq!(new.metadata().unwrap().mode() & 0o777, 0o600);
    }
}
