//! When the allocator refuses, a method returns an error if it can, and else panics. Nothing aborts.

use std::panic::catch_unwind;

use shapebound::{ErrorKind, prelude::*};

use crate::LARGEST;

fn refusing_above<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    LARGEST.set(bytes);
    let result = work();
    LARGEST.set(usize::MAX);
    result
}

#[test]
fn a_clone_panics() {
    // Too large to come from a buffer that another test has left.
    let fixed = Tensor::<u8, shape![20_000_000]>::zeros();
    let dynamic = fixed.clone().into_dyn();
    let text = |outcome: std::thread::Result<()>| *outcome.unwrap_err().downcast::<String>().unwrap();
    let [first, second, third] = refusing_above(19_000_000, || {
        [
            catch_unwind(|| drop(fixed.clone())),
            catch_unwind(|| drop(dynamic.clone())),
            catch_unwind(|| drop(fixed.to_vec())),
        ]
    });
    assert_eq!(text(first), "clone: cannot allocate 20000000 bytes");
    assert_eq!(text(second), "clone: cannot allocate 20000000 bytes");
    assert_eq!(text(third), "to_vec: cannot allocate 20000000 bytes for shape [20000000]");
}

#[test]
fn a_working_copy_is_an_error() {
    let one = DynTensor::<f32>::ones(&[1]).unwrap();
    let long = one.broadcast_to(&[1, 1, 1 << 50]).unwrap();
    let error = long.conv1d(&long, shapebound::ConvOptions::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfMemory);
    assert_eq!(error.to_string(), "conv1d: cannot allocate 4503599627370496 bytes of working memory");
}

#[test]
fn a_product_needs_no_memory_but_its_result() {
    let a = DynTensor::from_fn(&[8, 300], |at| (at[0] + at[1] % 7) as f32 / 3.0).unwrap();
    let b = DynTensor::from_fn(&[120, 300], |at| (at[0] * at[1] % 11) as f32 / 7.0).unwrap();
    // Neither is dense along its rows, so both are packed.
    let (a, b) = (a.flip(1).unwrap(), b.flip(1).unwrap());
    let b = b.t().unwrap();
    let without = refusing_above(10_000, || a.matmul(&b));
    assert_eq!(crate::allocations(|| a.matmul(&b)), 2);
    assert_eq!(without.unwrap(), a.matmul(&b).unwrap());
}
