//! Writing an archive.

use core::cell::Cell;
use std::format;
use std::io::{self, Seek, SeekFrom, Write};
use std::vec::Vec;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, ZipWriter};

use super::SUFFIX;
use crate::error::{ErrorKind, Result};
use crate::io::destination::Destination;
use crate::io::entry::Place;
use crate::io::tensors::stored_bytes;
use crate::io::{Save, npy, reader};

/// More than a member's two records take beside its name, and more than the archive's end takes.
const RECORD_BYTES: usize = 256;
/// A directory record has at most 65,535 bytes, of which its fixed fields take 46 and its zip64 field up to 28.
const MAX_NAME_BYTES: usize = 65_535 - 46 - 28 - SUFFIX.len();

pub(super) fn write_archive<To: Destination>(
    place: Place<'_>,
    tensors: &[(&str, &dyn Save)],
    method: CompressionMethod,
) -> Result<To::Saved> {
    reader::check_distinct(place.op, place.path, tensors)?;
    let header = |&(name, tensor): &(&str, &dyn Save)| {
        let place = place.tensor(name);
        if name.contains('\0') || name.len() > MAX_NAME_BYTES {
            return Err(place.error(ErrorKind::Argument, "a name in an archive has no NUL and at most 65,457 bytes"));
        }
        npy::header_for(place, tensor)
    };
    let headers = tensors.iter().map(header).collect::<Result<Vec<_>>>()?;
    // `zip` would store the time of day, if any crate in the build turned on its feature `time`.
    let options = SimpleFileOptions::default().compression_method(method).last_modified_time(DateTime::default());

    let member_bytes = |(&(name, tensor), header): (&(&str, &dyn Save), &Vec<u8>)| {
        let data = if method == CompressionMethod::Stored { stored_bytes(tensor) } else { 0 };
        data + (header.len() + 2 * name.len() + RECORD_BYTES) as u128
    };
    let expected = tensors.iter().zip(&headers).map(member_bytes).sum::<u128>() + RECORD_BYTES as u128;
    To::save(place, expected, &|out| {
        let failure = &Failure::default();
        let mut archive = ZipWriter::new(Unfailing { out: Some(out), failure, position: 0, len: 0 });
        for ((name, tensor), header) in tensors.iter().zip(&headers) {
            // Half of the 32-bit range leaves room for the header, and for data that deflate makes longer.
            let large = stored_bytes(*tensor) >= 1 << 31;
            archive.start_file(format!("{name}{SUFFIX}"), options.large_file(large))?;
            let mut member = Reporting { out: &mut archive, failure };
            member.write_all(header)?;
            tensor.write_elements(&mut member)?;
        }
        archive.finish()?;
        failure.report()
    })
}

/// An error that passes around the `ZipWriter`, from [`Unfailing`] below it to [`Reporting`] above it.
#[derive(Default)]
struct Failure(Cell<Option<io::Error>>);

impl Failure {
    fn report(&self) -> io::Result<()> {
        self.0.take().map_or(Ok(()), Err)
    }
}

/// A file that, after its first error, only pretends to be written.
///
/// A `ZipWriter` that is dropped tries to finish its archive, and writes to stderr if it cannot.
struct Unfailing<'a, W> {
    out: Option<W>,
    failure: &'a Failure,
    position: u64,
    len: u64,
}

impl<W> Unfailing<'_, W> {
    fn attempt(&mut self, action: impl FnOnce(&mut W) -> io::Result<()>) {
        if let Some(Err(error)) = self.out.as_mut().map(action) {
            self.out = None;
            self.failure.0.set(Some(error));
        }
    }
}

impl<W: Write> Write for Unfailing<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write_all(bytes));
        self.position += bytes.len() as u64;
        self.len = self.len.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(W::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for Unfailing<'_, W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(step) => self.position.saturating_add_signed(step),
            SeekFrom::End(step) => self.len.saturating_add_signed(step),
        };
        if position != self.position {
            self.attempt(|out| out.seek(SeekFrom::Start(position)).map(drop));
            self.position = position;
        }
        Ok(position)
    }
}

/// Stops the writing of a tensor as soon as the file has failed.
struct Reporting<'a, W> {
    out: W,
    failure: &'a Failure,
}

impl<W: Write> Write for Reporting<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.failure.report().and_then(|()| self.out.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.failure.report().and_then(|()| self.out.flush())
    }
}
