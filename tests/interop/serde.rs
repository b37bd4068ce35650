use serde::Deserialize;
use serde::de::value::{Error, SeqDeserializer};
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::{from_str, to_string};
use shapebound::prelude::*;

use crate::Rows;

type Small = Inline<i32, shape![2, 3]>;

/// Files like this exist: it must be read and written for good.
const STORED: &str = r#"{"shape":[2,3],"data":[1,2,3,4,5,6]}"#;

fn refusal<V: DeserializeOwned>(text: &str) -> String {
    let message = from_str::<V>(text).err().expect("a refusal").to_string();
    message.split(" at line").next().unwrap().to_owned()
}

#[test]
fn every_kind_has_one_stored_form() -> serde_json::Result<()> {
    let a = inline![[1, 2, 3], [4, 5, 6]];
    for text in [to_string(&a)?, to_string(&a.to_tensor())?, to_string(&a.t().view().t())?, to_string(&a.into_dyn())?] {
        assert_eq!(text, STORED);
    }
    for text in [STORED, r#"{"data":[1,2,3,4,5,6],"shape":[2,3]}"#, "[[2,3],[1,2,3,4,5,6]]"] {
        assert_eq!(from_str::<Small>(text)?, a);
        assert_eq!(from_str::<Tensor<i32, shape![dyn Rows, 3]>>(text)?.into_dyn(), a.into_dyn());
        assert_eq!(from_str::<DynTensor<i32>>(text)?, a.into_dyn());
    }
    Ok(())
}

#[test]
fn scalars_and_empty_tensors_keep_their_shapes() -> serde_json::Result<()> {
    let (scalar, empty) = (r#"{"shape":[],"data":["x"]}"#, r#"{"shape":[3,0],"data":[]}"#);
    assert_eq!(to_string(&from_str::<Tensor<String, shape![]>>(scalar)?)?, scalar);
    assert_eq!(to_string(&from_str::<Inline<u8, shape![3, 0]>>(empty)?)?, empty);
    assert_eq!(to_string(&from_str::<DynTensor<u8>>(empty)?)?, empty);
    Ok(())
}

#[test]
fn the_shape_is_checked() {
    assert_eq!(refusal::<Inline<i32, shape![3, 2]>>(STORED), "deserialize: expected shape [3, 2], found [2, 3]");
    assert!(refusal::<Tensor<i32, shape![dyn Rows, dyn Rows]>>(STORED).contains("must have one length"));
    assert_eq!(refusal::<Small>(r#"{"shape":[2,3],"data":[1]}"#), "deserialize: shape [2, 3] holds 6 elements, not 1");
    assert_eq!(refusal::<Small>(r#"{"data":[1,2,3,4,5,6,7]}"#), "deserialize: expected 6 elements, found more");
    assert_eq!(refusal::<DynTensor<u8>>("[[1],[1,2]]"), "deserialize: expected 1 elements, found more");
    assert_eq!(
        refusal::<DynTensor<u8>>(r#"{"data":[1,2],"shape":[1]}"#),
        "deserialize: shape [1] holds 1 elements, not 2"
    );
    assert_eq!(refusal::<Small>(r#"{"shape":[2,3]}"#), "missing field `data`");
    assert_eq!(refusal::<Small>(r#"{"data":[],"data":[]}"#), "duplicate field `data`");
    assert_eq!(refusal::<Small>(r#"{"strides":[]}"#), "unknown field `strides`, expected `shape` or `data`");
}

#[test]
fn the_rank_is_limited() -> serde_json::Result<()> {
    let text = |rank| format!(r#"{{"shape":[{}],"data":[7]}}"#, vec!["1"; rank].join(","));
    let deepest = from_str::<DynTensor<u8>>(&text(64))?;
    assert!(deepest.to_string().contains('7'));
    assert_eq!(to_string(&deepest)?, text(64));
    for rank in [65, 1_000_000] {
        assert_eq!(refusal::<DynTensor<u8>>(&text(rank)), "deserialize: the shape passes the limit of 64 axes");
    }
    let error = to_string(&DynTensor::from_vec(vec![7u8], &[1; 65]).unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "serialize: the shape has 65 axes, and the limit is 64");
    Ok(())
}

#[test]
fn stated_lengths_reserve_no_memory() {
    assert!(refusal::<DynTensor<u8>>("[[4294967296,4294967296],[]]").contains("multiply to more than"));

    /// Claims a huge length, as a length prefix in a binary format can.
    struct Boastful(Option<u64>);
    impl Iterator for Boastful {
        type Item = u64;
        fn next(&mut self) -> Option<u64> {
            self.0.take()
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (1 << 50, Some(1 << 50))
        }
    }
    impl IntoDeserializer<'_> for Boastful {
        type Deserializer = SeqDeserializer<Self, Error>;
        fn into_deserializer(self) -> Self::Deserializer {
            SeqDeserializer::new(self)
        }
    }
    let fields = vec![Boastful(Some(1 << 50)), Boastful(Some(7))];
    let error = DynTensor::<u64>::deserialize(fields.into_deserializer()).unwrap_err();
    assert!(error.to_string().ends_with("holds 1125899906842624 elements, not 1"), "{error}");
}
