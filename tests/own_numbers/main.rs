//! Users' own number types, through `CustomNumber`.

#![cfg(feature = "std")]

mod loops;
mod types;

use std::panic::catch_unwind;

use shapebound::{DType, Result, prelude::*};
use types::{Dual, Interval, Q8, Residue};

#[test]
fn every_kind_of_tensor_carries_a_derivative() -> Result<()> {
    // a(t) = [[t, 1], [2, 3t]] at t = 2. The elements of a * a add up to 10t^2 + 12t + 4.
    let a = inline![[Dual(2.0, 1.0), Dual(1.0, 0.0)], [Dual(2.0, 0.0), Dual(6.0, 3.0)]];
    let (heap, expected) = (a.to_tensor(), Dual(68.0, 52.0));
    let _: Inline<Dual, shape![2, 2]> = a.matmul(a) + a;
    assert_eq!(a.matmul(a).sum_all(), expected);
    assert_eq!(heap.t().matmul(heap.t()).sum::<0>().sum_all(), expected);
    assert_eq!(heap.clone().into_dyn().matmul(a)?.sum_all(), expected);
    assert_eq!(einsum!("ij,jk->", &heap, &heap).item(), expected);
    assert_eq!((Scalar(Dual::lit(1.0)) / -a)[[0, 0]], Dual(-0.5, 0.25));
    assert_eq!(fuse!(heap => heap * heap).sum_all(), Dual(45.0, 40.0));
    assert_eq!((a.trace(), a.prod_all()), (Dual(8.0, 4.0), Dual(24.0, 24.0)));
    Ok(())
}

#[test]
fn counts_and_dot_products_start_from_zero_and_not_from_the_default() {
    let a = tensor![[Residue::lit(0.0), Residue::default(), Residue::default(), Residue::lit(2.0)]];
    assert_eq!((a.count_nonzero_all(), a.vecdot::<1>(&a)[0]), (3, Residue::lit(2.0 * 77.0 * 77.0 + 4.0)));
}

#[test]
fn a_solution_carries_its_derivative() -> Result<()> {
    // [[t, 1], [2, 0]] x = [4, 2] gives x = [1, 4 - t]. At t = 0 the first pivot is zero, but its derivative is not.
    let a = inline![[Dual(0.0, 1.0), Dual(1.0, 0.0)], [Dual(2.0, 0.0), Dual(0.0, 0.0)]];
    let (b, x) = (inline![Dual(4.0, 0.0), Dual(2.0, 0.0)], inline![Dual(1.0, 0.0), Dual(4.0, -1.0)]);
    assert_eq!((a.solve(b)?, a.inverse()?.matmul(b)), (x, x));
    assert_eq!(a.into_dyn().solve(b)?.to_vec(), x.to_vec());
    let around_zero = inline![[Interval(-1.0, 2.0)]];
    assert_eq!(around_zero.inverse().unwrap_err().kind(), shapebound::ErrorKind::Singular);
    Ok(())
}

#[test]
fn intervals_enclose_the_exact_result() {
    let tenths = Tensor::<_, shape![40, 50]>::full(Interval(0.1f64.next_down(), 0.1));
    let (sum, product) = (tenths.sum_all(), tenths.matmul(tenths.t())[[39, 7]]);
    assert!(sum.holds(200.0) && product.holds(0.5) && sum.1 - sum.0 < 1e-10 && product.1 - product.0 < 1e-13);
}

#[test]
fn casts_go_through_num_traits() {
    assert_eq!(tensor![1.5f32, -2.0].cast::<Q8>(), tensor![Q8(384), Q8(-512)]);
    assert_eq!(tensor![Q8(384)].cast::<Dual>().cast::<f32>(), tensor![1.5]);
    assert_eq!(tensor![Dual(1.0, 2.0)].cast::<Dual>(), tensor![Dual(1.0, 2.0)]);
    assert_eq!((Dual::DTYPE, tensor![Q8(128)].to_string()), (DType::Custom, "[0.5]".into()));
    let panic = catch_unwind(|| Q8::lit(1e30)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().ends_with("Q8` cannot hold 1e30"));
}

#[test]
fn a_panic_on_any_thread_reaches_the_caller() {
    for place in [[0, 0], [599, 599]] {
        let mut a = Tensor::<Q8, shape![600, 600]>::ones();
        a[place] = Q8(i32::MAX);
        let twos = Tensor::<_, shape![600, 3]>::full(Q8(512));
        let attempts: [&(dyn Fn() + std::panic::RefUnwindSafe); 4] =
            [&|| _ = &a + a.t(), &|| _ = a.clone() * Q8(512), &|| _ = a.sum::<1>(), &|| _ = a.matmul(&twos)];
        for attempt in attempts {
            assert_eq!(catch_unwind(attempt).unwrap_err().downcast_ref(), Some(&"Q8 overflows"));
        }
        assert_eq!((&a - &a).sum_all(), Q8(0));
    }
}

#[cfg(all(feature = "npy", feature = "safetensors"))]
#[test]
fn files_refuse_them() -> Result<()> {
    use shapebound::{ErrorKind::ElementType, io};

    let folder = tempfile::tempdir().unwrap();
    let (path, own) = (folder.path().join("a"), tensor![Q8(1)]);
    let error = io::npy::save(&path, &own).unwrap_err();
    assert!(error.to_string().ends_with("NumPy has no custom number; `map` it to its parts"), "{error}");
    assert_eq!(io::safetensors::save(&path, &[("a", &own)]).unwrap_err().kind(), ElementType);
    assert!(!path.exists());
    io::npy::save(&path, &tensor![1i32])?;
    assert_eq!(io::npy::load::<DynTensor<Q8>>(&path).unwrap_err().kind(), ElementType);
    assert_eq!(io::npy::load_cast::<DynTensor<Q8>>(&path).unwrap_err().kind(), ElementType);
    Ok(())
}
