//! Opening files, and replacing them safely.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter};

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
/// there. As with an ordinary write, a symbolic link is followed and an existing file keeps its permissions.
pub(super) fn replace(place: Place<'_>, write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>) -> Result<()> {
    let replace = || {
        let (target, permissions) = match fs::metadata(place.path) {
            Ok(old) => (fs::canonicalize(place.path)?, Some(regular(old)?.permissions())),
            Err(error) if error.kind() == io::ErrorKind::NotFound => (std::path::absolute(place.path)?, None),
            Err(error) => return Err(error),
        };
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        // Made as any new file is, since tempfile's own are private to their owner.
        let folder = target.parent().unwrap_or(&target);
        let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(permissions) = permissions {
            temporary.as_file().set_permissions(permissions)?;
        }
        let mut out = BufWriter::new(temporary.as_file());
        write(&mut out)?;
        out.into_inner()?.sync_all()?;
        temporary.persist(target)?;
        Ok(())
    };
    replace().map_err(|error| place.io(error))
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
}
