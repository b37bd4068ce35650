use half::{bf16, f16};
use serde_json::Value;
use shapebound::ErrorKind::{ElementType, Format, MissingTensor, NotFound, Shape};
use shapebound::io::{Entry, npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

struct Rows;

/// Loads as the stored type and as `f64`, and compares both with the expected entry.
fn matches(path: &Path, entry: &Entry, want: &Value) {
    macro_rules! load {
        ($load:ident, $type:ty) => {{
            let tensor: Result<DynTensor<$type>> = match path.extension().unwrap().to_str().unwrap() {
                "npy" => npy::$load(path),
                "npz" => npz::open(path).unwrap().$load(entry.name()),
                _ => safetensors::open(path).unwrap().$load(entry.name()),
            };
            tensor.unwrap().cast::<f64>()
        }};
    }
    macro_rules! by_name {
        ($($type:ident)+) => {
            match want["dtype"].as_str().unwrap() {
                $(stringify!($type) => load!(load, $type),)+
                other => panic!("unknown type {other}"),
            }
        };
    }
    let number = |value: &Value| value.as_f64().unwrap_or_else(|| value.as_bool().unwrap().into());
    let data: Vec<f64> = want["data"].as_array().unwrap().iter().map(number).collect();
    assert_eq!(want["dtype"], entry.dtype().unwrap().to_string(), "{path:?}");
    assert_eq!(want["shape"], Value::from(entry.dims()), "{path:?}");
    for tensor in [by_name!(bool i8 i32 i64 u8 u16 f16 bf16 f32 f64), load!(load_cast, f64)] {
        assert_eq!((tensor.dims(), tensor.to_vec()), (entry.dims(), data.clone()), "{path:?}");
    }
}

#[test]
fn every_sample_gives_its_expected_result() {
    let expected: Value = serde_json::from_slice(&std::fs::read(sample("expected.json")).unwrap()).unwrap();
    assert_eq!(expected.as_object().unwrap().len(), 19);
    for (name, want) in expected.as_object().unwrap() {
        let path = sample(name);
        let open = || if name.ends_with(".npz") { npz::open(&path) } else { safetensors::open(&path) };
        if let Some(cause) = want["error"].as_str() {
            let result =
                if name.ends_with(".npy") { npy::load_cast::<DynTensor<f64>>(&path).err() } else { open().err() };
            let message = result.unwrap().to_string();
            assert!(message.contains(cause) && message.contains(name), "{message}");
        } else if let Some(tensors) = want["tensors"].as_object() {
            let file = open().unwrap();
            assert_eq!(file.entries().len(), tensors.len());
            file.entries().for_each(|entry| matches(&path, entry, &tensors[entry.name()]));
        } else {
            matches(&path, &npy::entry(&path).unwrap(), want);
        }
    }
}

#[test]
fn shape_and_type_are_checked_at_the_door() {
    let file = safetensors::open(sample("mixed.safetensors")).unwrap();
    assert_eq!(file.load::<Tensor<f32, shape![dyn Rows, 4]>>("layer.f32").unwrap()[[2, 1]], 9.0);
    assert_eq!(file.load_cast::<Tensor<f32, shape![3, 4]>>("layer.bf16").unwrap()[[2, 1]], 9.0);

    let place = ["load: tensor \"layer.f32\" in ", "mixed.safetensors: expected f32 [dyn, 3], found f32 [3, 4]"];
    refused(file.load::<Tensor<f32, shape![dyn Rows, 3]>>("layer.f32"), Shape, &place);
    refused(file.load_cast::<Tensor<f32, shape![12]>>("layer.f16"), Shape, &["expected f32 [12], found f16 [3, 4]"]);
    refused(file.load::<Tensor<f32, shape![dyn Rows, dyn Rows]>>("layer.f32"), Shape, &["one name"]);
    refused(file.load::<DynTensor<f32>>("layer.f16"), ElementType, &["expected f32, found f16 [3, 4]", "load_cast"]);
    refused(npy::load::<Tensor<f64, shape![2, 3, 4]>>(sample("plain.npy")), ElementType, &["plain.npy", "found f32"]);
}

#[test]
fn a_missing_name_gets_the_nearest_ones() {
    let file = safetensors::open(sample("mixed.safetensors")).unwrap();
    refused(
        file.load::<DynTensor<u8>>("layer.u9"),
        MissingTensor,
        &["\"layer.u9\"", "nearest names are [\"layer.u8\", "],
    );
    refused(file.load::<DynTensor<u8>>("bf16"), MissingTensor, &["nearest names are [\"layer.bf16\", "]);
    refused(npz::open(sample("absent.npz")), NotFound, &["absent.npz"]);
}

#[test]
fn mapped_tensors_are_viewed_in_place() {
    let scratch = Scratch::new();
    let (large, odd) = (Tensor::<f64, shape![300, 100]>::from_fn(|[i, j]| (i * j) as f64), tensor![1u8, 2, 3]);
    safetensors::save(scratch.path("a"), &[("a", &odd), ("b", &large), ("c", &tensor![true])]).unwrap();
    // SAFETY: the file is only ever replaced by a rename.
    let file = unsafe { safetensors::map(scratch.path("a")) }.unwrap();
    let (view, largest) = watched(|| file.view::<f64, shape![300, 100]>("b").unwrap());
    assert!(largest < 1000);
    #[cfg(unix)]
    safetensors::save(scratch.path("a"), &[]).unwrap();
    assert_eq!(view.to_vec(), large.to_vec());
    assert_eq!(file.view_dyn::<bool>("c").unwrap().to_vec(), [true]);
    refused(file.view::<u8, shape![4]>("a"), Shape, &["expected u8 [4], found u8 [3]"]);
    refused(file.view_dyn::<i8>("a"), ElementType, &["expected i8, found u8 [3]"]);
}

#[test]
fn bytes_that_cannot_be_viewed_can_still_be_loaded() {
    let scratch = Scratch::new();
    let flags = scratch.file("flags", safetensors_bytes("BOOL", "[3]", 3, &[0, 1, 7]));
    // SAFETY: nothing writes to these files.
    let [flags, unaligned] =
        [flags, sample("unaligned.safetensors")].map(|path| unsafe { safetensors::map(path) }.unwrap());
    refused(flags.view_dyn::<bool>("x"), Format, &["other than 0 and 1", "`load` copies"]);
    assert_eq!(flags.reader().load::<DynTensor<bool>>("x").unwrap().to_vec(), [false, true, true]);
    refused(unaligned.view_dyn::<f32>("x"), Format, &["not aligned", "`load` copies"]);
    assert_eq!(unaligned.reader().load::<Tensor<f32, shape![2, 3, 4]>>("x").unwrap()[[1, 2, 3]], 23.0);
}

#[test]
fn shards_open_through_their_index() {
    let scratch = Scratch::new();
    safetensors::save(scratch.path("1.safetensors"), &[("a", &tensor![1, 2]), ("stale", &tensor![0])]).unwrap();
    safetensors::save(scratch.path("2.safetensors"), &[("a", &tensor![0, 0]), ("b", &tensor![3])]).unwrap();
    let index = |map: &str| scratch.file("model.safetensors.index.json", format!(r#"{{"weight_map": {{{map}}}}}"#));

    // SAFETY: nothing writes to the shards.
    let file = unsafe { safetensors::map(index(r#""a": "1.safetensors", "b": "2.safetensors""#)) }.unwrap();
    assert_eq!(file.reader().entries().map(Entry::to_string).collect::<Vec<_>>(), ["a: i32 [2]", "b: i32 [1]"]);
    assert_eq!(file.reader().load::<DynTensor<i32>>("a").unwrap().to_vec(), [1, 2]);
    assert_eq!(file.view_dyn::<i32>("b").unwrap().to_vec(), [3]);

    refused(safetensors::open(index(r#""b": "1.safetensors""#)), Format, &["\"b\"", "1.safetensors", "lacks"]);
    refused(safetensors::open(index(r#""b": "3.safetensors""#)), NotFound, &["3.safetensors"]);
    let absolute = Value::from(scratch.path("1.safetensors").to_str()).to_string();
    for outside in [r#""../1.safetensors""#, r#""""#, r#"".""#, "7", &absolute] {
        refused(safetensors::open(index(&format!(r#""a": {outside}"#))), Format, &["not a file in the index's folder"]);
    }
    refused(safetensors::open(scratch.file("config.json", "{}")), Format, &["weight_map"]);
}

#[test]
fn unusable_arrays_do_not_hide_the_others() {
    let scratch = Scratch::new();
    let (objects, plain) = (std::fs::read(sample("objects.npy")).unwrap(), npy_bytes("|b1", "(2L,)", &[0, 9]));
    let members =
        [("a.npy", &objects[..]), ("b.npy", &plain), ("c.npy", &npy_bytes("<U1", "()", b"a\0\0\0")), ("notes", b"")];
    let file = npz::open(scratch.file("a.npz", npz_bytes(&members))).unwrap();
    assert_eq!(file.entries().map(Entry::dtype).collect::<Vec<_>>(), [None, Some(shapebound::DType::Bool), None]);
    assert_eq!(file.load::<DynTensor<bool>>("b").unwrap().to_vec(), [false, true]);
    refused(file.load_cast::<DynTensor<f32>>("c"), ElementType, &["\"c\"", "text"]);

    let file = safetensors::open(scratch.file("b", safetensors_bytes("F8_E4M3", "[1]", 1, &[0]))).unwrap();
    refused(file.load_cast::<DynTensor<f32>>("x"), ElementType, &["F8_E4M3"]);
}

#[test]
fn dates_are_listed_and_refused() {
    let scratch = Scratch::new();
    for descr in ["<M8[ns]", "<m8[D]"] {
        let dates = npy_bytes(descr, "(1,)", &[0; 8]);
        let archive = npz_bytes(&[("when.npy", &dates), ("what.npy", &npy_bytes("|u1", "(1,)", &[7]))]);
        let file = npz::open(scratch.file("a.npz", archive)).unwrap();
        assert_eq!(file.load::<DynTensor<u8>>("what").unwrap().to_vec(), [7]);
        refused(file.load_cast::<DynTensor<i64>>("when"), ElementType, &[descr]);
    }
}

#[test]
#[cfg(feature = "complex")]
fn big_endian_complex_parts_keep_their_order() {
    let scratch = Scratch::new();
    let path = scratch.file("a", npy_bytes(">c8", "()", [1f32, 2.0].map(f32::to_be_bytes).as_flattened()));
    let z = num_complex::Complex::new(1f32, 2.0);
    assert_eq!(npy::load::<DynTensor<num_complex::Complex<f32>>>(path).unwrap().to_vec(), [z]);
}

#[test]
fn threads_can_share_a_reader() {
    for (file, name) in
        [(npz::open(sample("compressed.npz")), "weights"), (safetensors::open(sample("unaligned.safetensors")), "x")]
    {
        let file = file.unwrap();
        let load = || (0..50).for_each(|_| assert_eq!(file.load::<DynTensor<f32>>(name).unwrap().to_vec()[23], 23.0));
        std::thread::scope(|scope| drop([scope.spawn(load), scope.spawn(load)]));
    }
}
