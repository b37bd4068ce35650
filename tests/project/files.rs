//! Quantised weights in safetensors files.

#![allow(unsafe_code)]

use shapebound::{DynQuantized, ErrorKind, Q4, Q8, Quantized, QuantizedView, io, prelude::*};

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
    assert_eq!(reader.load_cast::<DynQuantized<Q8>>("bf16").unwrap_err().kind(), ErrorKind::ElementType);
}
