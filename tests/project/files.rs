//! Quantised weights in safetensors files.

#![allow(unsafe_code)]

use shapebound::{DynQuantized, ErrorKind, Q4, Q8, Quantized, QuantizedView, WeightKind, io, prelude::*};

use crate::support::Draws;

#[test]
fn large_weights_are_saved_mapped_and_projected_from_the_map() {
    let (mut draws, folder) = (Draws::new(10), tempfile::tempdir().unwrap());
    let floats = Tensor::<f32, shape![37, 96]>::try_from(draws.tensor(&[37, 96])).unwrap();
    let x = Tensor::<f32, shape![3, 96]>::try_from(draws.tensor(&[3, 96])).unwrap();
    let (narrow, q8, q4) = (floats.cast::<half::bf16>(), floats.quantize::<Q8>(), floats.quantize::<Q4>());
    let path = folder.path().join("model.safetensors");
    // The lone byte leaves the blocks at odd addresses.
    io::safetensors::save(&path, &[("a", &tensor![0u8]), ("bf16", &narrow), ("q8", &q8), ("q4", &q4)]).unwrap();

    // SAFETY: nothing writes to this file.
    let file = unsafe { io::safetensors::map(&path) }.unwrap();
    let mapped: QuantizedView<'_, Q8, shape![37, 96]> = file.view_quantized("q8").unwrap();
    assert_eq!(mapped.as_bytes().as_ptr(), file.view_dyn::<u8>("q8").unwrap().as_slice().unwrap().as_ptr());
    assert_eq!(x.project(&mapped), x.project(&q8));
    assert_eq!(x.project(file.view_quantized::<Q4, shape![37, 96]>("q4").unwrap()), x.project(&q4));
    assert_eq!(x.project(file.view::<half::bf16, shape![37, 96]>("bf16").unwrap()), x.project(&narrow));

    let reader = file.reader();
    assert_eq!(reader.entry("q4").unwrap().to_string(), "q4: u8 [37, 54]");
    assert_eq!(reader.load::<Quantized<Q4, shape![37, 96]>>("q4").unwrap(), q4);
    assert_eq!(reader.load::<DynQuantized<Q8>>("q8").unwrap(), q8.into_dyn());
    let other_format = file.view_quantized::<Q4, shape![37, 96]>("q8").unwrap_err();
    assert!(other_format.to_string().ends_with("expected the bytes of Q4 [37, 96], found u8 [37, 102]"));
    assert_eq!(reader.load::<DynQuantized<Q4>>("q8").unwrap_err().kind(), ErrorKind::Shape);
    assert!(reader.load::<DynQuantized<Q8>>("bf16").unwrap_err().to_string().ends_with("`load_cast` quantises floats"));
}

#[test]
fn floats_are_quantised_as_they_are_read() {
    // Several of the reader's pieces, which end inside rows.
    type Matrix<T> = Tensor<T, shape![700, 96]>;
    fn check<K: WeightKind>(file: &io::Reader, floats: &Matrix<f32>) {
        let load = |name| file.load_cast::<K::Matrix<shape![700, 96]>>(name);
        assert_eq!(load("f64").unwrap(), K::matrix(floats));
        assert_eq!(load("bf16").unwrap(), K::matrix(&floats.cast::<half::bf16>()));
        assert_eq!(load("turned").unwrap_err().kind(), ErrorKind::Shape);
    }
    let (floats, folder) = (Matrix::try_from(Draws::new(11).tensor(&[700, 96])).unwrap(), tempfile::tempdir().unwrap());
    let path = folder.path().join("model.safetensors");
    let (wide, narrow, q4) = (floats.cast::<f64>(), floats.cast::<half::bf16>(), floats.quantize::<Q4>());
    let (turned, ints, empty) = (floats.t(), Matrix::<i8>::zeros(), Tensor::<f32, shape![0, 32]>::zeros());
    let named: [(&str, &dyn io::Save); 6] =
        [("f64", &wide), ("bf16", &narrow), ("q4", &q4), ("turned", &turned), ("ints", &ints), ("empty", &empty)];
    io::safetensors::save(&path, &named).unwrap();

    let file = io::safetensors::open(&path).unwrap();
    check::<f32>(&file, &floats);
    check::<Q8>(&file, &floats);
    check::<Q4>(&file, &floats);
    let load = |name| file.load_cast::<DynQuantized<Q4>>(name);
    assert_eq!(load("q4").unwrap(), load("f64").unwrap());
    assert_eq!(load("empty").unwrap().dims(), [0, 32]);
    assert_eq!(load("ints").unwrap_err().kind(), ErrorKind::ElementType);
    assert!(load("turned").unwrap_err().to_string().ends_with("the last axis must be a multiple of 32"));
}

#[test]
#[cfg(feature = "npy")]
fn floats_in_column_major_order_are_quantised_by_rows() {
    let floats = Tensor::<f32, shape![32, 32]>::try_from(Draws::new(12).tensor(&[32, 32])).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("weight.npy");
    io::npy::save(&path, &floats).unwrap();
    let mut bytes = std::fs::read(&path).unwrap();
    let order = bytes.windows(5).position(|word| word == b"False").unwrap();
    bytes[order..][..5].copy_from_slice(b"True ");
    std::fs::write(&path, bytes).unwrap();
    assert_eq!(io::npy::load_cast::<Quantized<Q8, shape![32, 32]>>(&path).unwrap(), floats.t().quantize());
}
