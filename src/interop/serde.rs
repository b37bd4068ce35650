//! Every kind of tensor is stored as a struct `Tensor` of two sequences: `shape`, and the row-major `data`.
//!
//! This form is a promise. Reading trusts no stated length: memory grows only with the elements that really arrive.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::{fmt, marker::PhantomData};

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, SerializeStruct, Serializer};

use crate::error::Result;
use crate::kinds::Storage;
use crate::layout::{PerAxis, rules};
use crate::storage::Strided;
use crate::tensor::{Source, shape_from};
#[cfg(feature = "alloc")]
use crate::{DynBase, DynTensor, Tensor, kinds::DynStorage};
use crate::{FixedShape, Inline, Shape, TensorBase};

const NAME: &str = "Tensor";
const FIELDS: &[&str] = &["shape", "data"];
const OP: &str = "deserialize";
/// The limit of the file formats.
/// Without an allocator there is room for fewer lengths, but for more than any `Inline` has.
const MOST_AXES: usize = if cfg!(feature = "alloc") { 64 } else { 8 };

fn write<T: Serialize, W: Serializer>(tensor: Strided<'_, T>, serializer: W) -> Result<W::Ok, W::Error> {
    struct Data<'a, T>(Strided<'a, T>);
    impl<T: Serialize> Serialize for Data<'_, T> {
        fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
            serializer.collect_seq(self.0.iter())
        }
    }
    // What could not be read back is not written.
    let rank = tensor.dims().len();
    if rank > MOST_AXES {
        let message = format_args!("serialize: the shape has {rank} axes, and the limit is {MOST_AXES}");
        return Err(ser::Error::custom(message));
    }
    let mut fields = serializer.serialize_struct(NAME, FIELDS.len())?;
    fields.serialize_field(FIELDS[0], tensor.dims())?;
    fields.serialize_field(FIELDS[1], &Data(tensor))?;
    fields.end()
}

impl<T: Serialize, S: Shape, K: Storage<T, S>> Serialize for TensorBase<T, S, K> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        write(self.strided(), serializer)
    }
}

#[cfg(feature = "alloc")]
impl<T: Serialize, K: DynStorage<T>> Serialize for DynBase<T, K> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        write(self.strided(), serializer)
    }
}

/// Needs no allocator.
impl<'de, T: Deserialize<'de> + Copy, S: FixedShape> Deserialize<'de> for Inline<T, S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut tensor = None;
        let keep = &mut |at: usize, element: T| {
            if let Some(elements) = tensor.get_or_insert_with(|| Self::full(element)).as_mut_slice() {
                elements[at] = element;
            }
        };
        let most = S::SHAPE.dims().as_ref().iter().product();
        Reader { allows: |dims| shape_from::<S>(OP, dims).map(drop), most, keep }.read(deserializer)?;
        // No element arrived only if the shape holds none, and then none is asked for.
        tensor.map_or_else(|| Self::try_from(&[][..]).map_err(de::Error::custom), Ok)
    }
}

#[cfg(feature = "alloc")]
impl<'de, T: Deserialize<'de>, S: Shape> Deserialize<'de> for Tensor<T, S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let tensor = read_to_heap(deserializer, |dims| shape_from::<S>(OP, dims).map(drop))?;
        Self::try_from(tensor).map_err(de::Error::custom)
    }
}

#[cfg(feature = "alloc")]
impl<'de, T: Deserialize<'de>> Deserialize<'de> for DynTensor<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_to_heap(deserializer, |_| Ok(()))
    }
}

#[cfg(feature = "alloc")]
fn read_to_heap<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    deserializer: D,
    allows: fn(&[usize]) -> Result<()>,
) -> Result<DynTensor<T>, D::Error> {
    let mut elements = Vec::new();
    let dims =
        Reader { allows, most: usize::MAX, keep: &mut |_, element| elements.push(element) }.read(deserializer)?;
    elements.shrink_to_fit();
    Ok(DynTensor::from_parts(elements, &dims))
}

/// Reads a tensor's fields, and gives its lengths once they are known to hold exactly the elements.
struct Reader<'k, T> {
    allows: fn(&[usize]) -> Result<()>,
    /// The most elements that may follow.
    most: usize,
    /// Takes each element, with its flat position.
    keep: &'k mut dyn FnMut(usize, T),
}

impl<'de, T: Deserialize<'de>> Reader<'_, T> {
    fn read<D: Deserializer<'de>>(self, deserializer: D) -> Result<PerAxis<usize>, D::Error> {
        deserializer.deserialize_struct(NAME, FIELDS, self)
    }

    /// Refuses a wrong shape before any element after it is read.
    fn accept<E: de::Error>(&mut self, StoredDims(dims): StoredDims) -> Result<PerAxis<usize>, E> {
        self.most = (self.allows)(&dims).and_then(|()| rules::count(OP, &dims)).map_err(E::custom)?;
        Ok(dims)
    }

    fn data(&mut self) -> Sequence<'_, T> {
        Sequence { items: Items::Elements, most: self.most, keep: self.keep }
    }
}

fn complete<E: de::Error>(dims: Option<PerAxis<usize>>, len: Option<usize>) -> Result<PerAxis<usize>, E> {
    let dims = dims.ok_or_else(|| E::missing_field(FIELDS[0]))?;
    rules::holds(OP, &dims, len.ok_or_else(|| E::missing_field(FIELDS[1]))?).map_err(E::custom)?;
    Ok(dims)
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Reader<'_, T> {
    type Value = PerAxis<usize>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tensor, with the fields `shape` and `data`")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut fields: A) -> Result<Self::Value, A::Error> {
        let dims = fields.next_element()?.ok_or_else(|| de::Error::missing_field(FIELDS[0]))?;
        complete(Some(self.accept(dims)?), fields.next_element_seed(self.data())?)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self::Value, A::Error> {
        let (mut dims, mut len) = (None, None);
        while let Some(field) = fields.next_key_seed(FieldNumber)? {
            match field {
                0 if dims.is_none() => dims = Some(self.accept(fields.next_value()?)?),
                1 if len.is_none() => len = Some(fields.next_value_seed(self.data())?),
                _ => return Err(de::Error::duplicate_field(FIELDS[field])),
            }
        }
        complete(dims, len)
    }
}

struct StoredDims(PerAxis<usize>);

impl<'de> Deserialize<'de> for StoredDims {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut dims = PerAxis::new();
        Sequence { items: Items::StoredDims, most: MOST_AXES, keep: &mut |_, len| dims.push(len) }
            .deserialize(deserializer)?;
        Ok(Self(dims))
    }
}

enum Items {
    StoredDims,
    Elements,
}

/// Hands on the items of a sequence, and gives their number.
struct Sequence<'k, X> {
    items: Items,
    most: usize,
    keep: &'k mut dyn FnMut(usize, X),
}

impl<'de, X: Deserialize<'de>> DeserializeSeed<'de> for Sequence<'_, X> {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, X: Deserialize<'de>> Visitor<'de> for Sequence<'_, X> {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.items {
            Items::StoredDims => "a flat sequence of lengths",
            Items::Elements => "a flat sequence of elements",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<usize, A::Error> {
        let mut count = 0;
        while let Some(item) = items.next_element_seed(PhantomData)? {
            if count == self.most {
                return Err(match self.items {
                    Items::StoredDims => {
                        de::Error::custom(format_args!("{OP}: the shape passes the limit of {count} axes"))
                    }
                    Items::Elements => de::Error::custom(format_args!("{OP}: expected {count} elements, found more")),
                });
            }
            (self.keep)(count, item);
            count += 1;
        }
        Ok(count)
    }
}

/// Reads a field's name or number, as its position in [`FIELDS`].
struct FieldNumber;

impl<'de> DeserializeSeed<'de> for FieldNumber {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for FieldNumber {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`shape` or `data`")
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<usize, E> {
        if number < 2 { Ok(number as usize) } else { Err(E::invalid_value(de::Unexpected::Unsigned(number), &self)) }
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<usize, E> {
        let unknown = || E::unknown_field(&name[..name.floor_char_boundary(100)], FIELDS);
        FIELDS.iter().position(|&field| field == name).ok_or_else(unknown)
    }

    fn visit_bytes<E: de::Error>(self, name: &[u8]) -> Result<usize, E> {
        self.visit_str(str::from_utf8(name).map_err(E::custom)?)
    }
}
