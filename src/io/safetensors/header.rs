//! Reading the JSON of a header or an index.
//!
//! It is read as a stream, which stops where a limit is passed. The library's own reader first builds a tree of the
//! whole text, which takes up to twenty times its size.

use core::cell::Cell;
use core::fmt::{self, Display};
use std::collections::BTreeMap;
use std::format;
use std::io::{BufReader, Read};
use std::string::String;
use std::vec::Vec;

use ::safetensors::Dtype;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::TYPES;
use crate::error::{ErrorKind, Result};
use crate::io::entry::{Entry, MAX_RANK, Place};

pub(super) const METADATA: &str = "__metadata__";
/// Of tensors and metadata keys together. No header of 100 MB has room for so many tensors.
pub(super) const MAX_NAMES: usize = 2_000_000;

pub(super) struct Header {
    /// As in a `Reader`, with this file as the first shard.
    pub(super) entries: Vec<(usize, Entry)>,
    pub(super) metadata: BTreeMap<String, String>,
    pub(super) data_len: u64,
}

/// Reads the `len` bytes that follow a file's first eight.
pub(super) fn read(place: Place<'_>, file: &mut dyn Read, len: u64) -> Result<Header> {
    let mut fields = HeaderFields { data_start: 8 + len, ..HeaderFields::default() };
    parse(place, "file", file.take(len), &mut fields)?;
    let HeaderFields { mut entries, metadata, mut ranges, .. } = fields;

    entries.sort_unstable_by(|(_, a), (_, b)| a.name.cmp(&b.name));
    if let Some(pair) = entries.windows(2).find(|pair| pair[0].1.name == pair[1].1.name) {
        return Err(place.tensor(&pair[0].1.name).malformed("the header describes it twice"));
    }
    ranges.sort_unstable();
    let mut data_len = 0;
    for (start, end) in ranges {
        if start != data_len {
            let fault = if start < data_len { "overlap" } else { "leave a gap" };
            return Err(
                place.malformed(format_args!("its tensors {fault} at byte {} of the data", start.min(data_len)))
            );
        }
        data_len = end;
    }
    Ok(Header { entries, metadata: metadata.0, data_len })
}

/// The shard of each tensor.
pub(super) fn read_index(place: Place<'_>, file: &mut dyn Read, len: u64) -> Result<BTreeMap<String, String>> {
    let mut fields = IndexFields(None);
    parse(place, "index", file.take(len), &mut fields)?;
    let missing = || place.malformed("it is not a safetensors index: it has no \"weight_map\"");
    fields.0.map(|shards| shards.0).ok_or_else(missing)
}

fn parse(place: Place<'_>, what: &str, text: impl Read, fields: &mut impl Fields) -> Result<()> {
    let limits = Limits::default();
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(text));
    json.deserialize_map(Object(fields, &limits)).and_then(|()| json.end()).map_err(|error| {
        if error.is_io() {
            place.io(error.into())
        } else if limits.passed.get() {
            place.error(ErrorKind::Limit, error)
        } else {
            place.malformed(format_args!("it is not a safetensors {what}: {error}"))
        }
    })
}

#[derive(Default)]
struct Limits {
    names: Cell<usize>,
    /// Whether the parser's error is about a limit.
    passed: Cell<bool>,
}

impl Limits {
    fn refuse<E: de::Error>(&self, why: impl Display) -> E {
        self.passed.set(true);
        E::custom(why)
    }

    fn count_name<E: de::Error>(&self) -> Result<(), E> {
        self.names.set(self.names.get() + 1);
        match self.names.get() {
            ..=MAX_NAMES => Ok(()),
            _ => Err(self.refuse(format_args!("it passes the limit of {MAX_NAMES} names"))),
        }
    }
}

/// What is kept of a JSON object.
trait Fields {
    /// Reads the value of `key`.
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, object: &mut A, limits: &Limits) -> Result<(), A::Error>;
}

/// Reads an object into its fields. A `null` has none.
struct Object<'a, F>(&'a mut F, &'a Limits);

impl<'de, F: Fields> DeserializeSeed<'de> for Object<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de, F: Fields> Visitor<'de> for Object<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        while let Some(key) = object.next_key()? {
            self.0.read(key, &mut object, self.1)?;
        }
        Ok(())
    }
}

#[derive(Default)]
struct HeaderFields {
    data_start: u64,
    entries: Vec<(usize, Entry)>,
    ranges: Vec<(u64, u64)>,
    metadata: MetadataFields,
}

impl Fields for HeaderFields {
    fn read<'de, A: MapAccess<'de>>(&mut self, name: String, object: &mut A, limits: &Limits) -> Result<(), A::Error> {
        if name == METADATA {
            return object.next_value_seed(Object(&mut self.metadata, limits));
        }
        limits.count_name()?;
        let mut tensor = TensorFields { name: &name, stored: None, dims: None, range: None };
        object.next_value_seed(Object(&mut tensor, limits))?;
        let wrong = |why: &str| de::Error::custom(format_args!("tensor {name:?} {why}"));
        let TensorFields { stored: Some(stored), dims: Some(dims), range: Some((start, end)), .. } = tensor else {
            return Err(wrong("lacks a dtype, a shape or data_offsets"));
        };
        let count = dims.iter().try_fold(1u64, |count, &len| count.checked_mul(len as u64));
        let bits = count.and_then(|count| count.checked_mul(stored.bitsize() as u64));
        let bits = bits.ok_or_else(|| wrong("has lengths whose product overflows"))?;
        if bits % 8 != 0 || end.checked_sub(start) != Some(bits / 8) {
            return Err(wrong("has an invalid shape or dtype for its data_offsets"));
        }

        let known = TYPES.iter().find(|(known, _)| *known == stored).map(|&(_, dtype)| dtype);
        let dtype = known.ok_or_else(|| format!("elements of the unsupported type {stored}"));
        let offset = self.data_start.saturating_add(start);
        self.entries.push((0, Entry { name, dtype, dims, big_endian: false, column_major: false, offset }));
        self.ranges.push((start, end));
        Ok(())
    }
}

struct TensorFields<'a> {
    name: &'a str,
    stored: Option<Dtype>,
    dims: Option<Vec<usize>>,
    range: Option<(u64, u64)>,
}

impl Fields for TensorFields<'_> {
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, object: &mut A, limits: &Limits) -> Result<(), A::Error> {
        match &*key {
            "dtype" => self.stored = Some(object.next_value()?),
            "shape" => self.dims = Some(object.next_value_seed(Dims { name: self.name, limits })?),
            "data_offsets" => self.range = Some(object.next_value()?),
            _ => _ = object.next_value::<IgnoredAny>()?,
        }
        Ok(())
    }
}

struct Dims<'a> {
    name: &'a str,
    limits: &'a Limits,
}

impl<'de> DeserializeSeed<'de> for Dims<'_> {
    type Value = Vec<usize>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Vec<usize>, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Dims<'_> {
    type Value = Vec<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of lengths")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut lengths: A) -> Result<Vec<usize>, A::Error> {
        let (mut dims, mut rank) = ([0; MAX_RANK], 0);
        while let Some(len) = lengths.next_element()? {
            let too_many = format_args!("tensor {:?} passes the limit of {MAX_RANK} axes", self.name);
            *dims.get_mut(rank).ok_or_else(|| self.limits.refuse::<A::Error>(too_many))? = len;
            rank += 1;
        }
        Ok(dims[..rank].into())
    }
}

#[derive(Default)]
struct MetadataFields(BTreeMap<String, String>);

impl Fields for MetadataFields {
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, object: &mut A, limits: &Limits) -> Result<(), A::Error> {
        limits.count_name()?;
        self.0.insert(key, object.next_value()?);
        Ok(())
    }
}

struct IndexFields(Option<ShardFields>);

impl Fields for IndexFields {
    fn read<'de, A: MapAccess<'de>>(&mut self, key: String, object: &mut A, limits: &Limits) -> Result<(), A::Error> {
        if key != "weight_map" {
            return object.next_value::<IgnoredAny>().map(drop);
        }
        object.next_value_seed(Object(self.0.insert(ShardFields(BTreeMap::new())), limits))
    }
}

struct ShardFields(BTreeMap<String, String>);

impl Fields for ShardFields {
    fn read<'de, A: MapAccess<'de>>(&mut self, name: String, object: &mut A, limits: &Limits) -> Result<(), A::Error> {
        limits.count_name()?;
        let shard = object.next_value().map_err(|error| {
            de::Error::custom(format_args!("the shard of {name:?} is not a file in the index's folder: {error}"))
        })?;
        self.0.insert(name, shard);
        Ok(())
    }
}
