//! Files that commit a491899 wrote open whole, for good. `write.rs` beside them says what is in them.

use shapebound::io::{Reader, npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

fn old(name: &str) -> PathBuf {
    sample("a491899").join(name)
}

fn tensor(values: &[f64], dims: &[usize]) -> DynTensor<f64> {
    DynTensor::from_vec(values.to_vec(), dims).unwrap()
}

fn grid() -> DynTensor<f64> {
    tensor(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0], &[2, 3])
}

fn odd_shapes() -> [DynTensor<f64>; 4] {
    [tensor(&[2.5], &[]), tensor(&[], &[0, 3]), tensor(&[7.0], &[1; 64]), grid().t().unwrap().to_tensor()]
}

fn holds_everything(file: &Reader, own_types: &[&str]) {
    let load = |name: &str| file.load_cast::<DynTensor<f64>>(name).unwrap();
    let dtype = |name: &str| file.entry(name).unwrap().dtype().unwrap().to_string();
    assert_eq!(file.entries().len(), 19);
    assert_eq!(["scalar", "empty", "deep", "größe/\"t\"\n"].map(load), odd_shapes());
    assert_eq!(file.load::<DynTensor<bool>>("bool").unwrap(), grid().greater(0.0).unwrap());
    assert_eq!((dtype("usize"), load("usize")), ("u64".into(), grid()));
    for &name in ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"].iter().chain(own_types) {
        assert_eq!((dtype(name), load(name)), (name.into(), grid()));
    }
    #[cfg(feature = "complex")]
    for name in ["c32"].into_iter().chain(own_types.is_empty().then_some("c64")) {
        assert_eq!(file.load_cast(name), Ok(grid().map(|x| num_complex::Complex::new(x, -1.0))));
    }
}

#[test]
fn npy_npz_and_safetensors_open_whole() {
    assert_eq!(npy::load(old("grid.npy")), Ok(grid().cast::<f32>()));
    holds_everything(&npz::open(old("stored.npz")).unwrap(), &[]);
    holds_everything(&npz::open(old("compressed.npz")).unwrap(), &[]);
    let file = safetensors::open(old("all.safetensors")).unwrap();
    holds_everything(&file, &["bf16"]);
    let metadata = [("format", "pt"), ("", "東京\n"), ("epoch", "3")];
    assert_eq!(*file.metadata(), metadata.map(|(key, value)| (key.into(), value.into())).into());
}

#[test]
#[cfg(feature = "serde")]
fn the_serde_form_reads_whole() {
    let text = std::fs::read(old("serde.json")).unwrap();
    let (fixed, a, b, c, d): (Tensor<f64, shape![2, 3]>, _, _, _, _) = serde_json::from_slice(&text).unwrap();
    let odd: [DynTensor<f64>; 4] = [a, b, c, d];
    assert_eq!((fixed.into_dyn(), odd), (grid(), odd_shapes()));
}
