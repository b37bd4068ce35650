//! Where a save goes, so that each format is written by the same code to a file and to memory.

use std::io::{self, Cursor, Seek, SeekFrom, Write};
use std::vec::Vec;

use super::disk;
use super::entry::Place;
use crate::error::Result;

/// Where a save goes.
pub(super) trait Destination {
    type Saved;

    /// `expected` is how many bytes to make room for at once.
    fn save(place: Place<'_>, expected: u128, write: Writing<'_>) -> Result<Self::Saved>;
}

pub(super) type Writing<'a> = &'a dyn Fn(&mut dyn Output) -> io::Result<()>;

pub(super) trait Output: Write + Seek {}
impl<W: Write + Seek> Output for W {}

/// The file at the place's path.
pub(super) struct Disk;

impl Destination for Disk {
    type Saved = ();

    fn save(place: Place<'_>, _: u128, write: Writing<'_>) -> Result<()> {
        disk::replace(place, |out| write(out))
    }
}

/// A buffer that fails where a plain `Vec` would abort for lack of memory.
pub(super) struct Memory(Cursor<Vec<u8>>);

impl Memory {
    fn make_room(&mut self, more: u128) -> io::Result<()> {
        let end = usize::try_from(more.saturating_add(self.0.position().into())).unwrap_or(usize::MAX);
        let bytes = self.0.get_mut();
        Ok(bytes.try_reserve(end.saturating_sub(bytes.len()))?)
    }
}

impl Destination for Memory {
    type Saved = Vec<u8>;

    fn save(place: Place<'_>, expected: u128, write: Writing<'_>) -> Result<Vec<u8>> {
        let mut memory = Self(Cursor::default());
        memory.make_room(expected).and_then(|()| write(&mut memory)).map_err(|error| place.io(error))?;
        Ok(memory.0.into_inner())
    }
}

impl Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.make_room(bytes.len() as u128)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Memory {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
