//! A C host's threads have 128 KiB of stack under musl. An overflow here ends the whole test program.

use shapebound::Result;
use shapebound::prelude::*;

fn on_a_small_stack(body: fn() -> Result<()>) {
    std::thread::Builder::new().stack_size(128 << 10).spawn(body).unwrap().join().unwrap().unwrap();
}

/// Dense, transposed and stepped views of ones, with shallow and deep trees of blocks.
fn each_view<T: Float>(shapes: &[[usize; 2]], check: fn(&DynView<'_, T>, isize, T) -> Result<()>) -> Result<()> {
    for &[rows, cols] in shapes {
        let ones = DynTensor::<T>::ones(&[rows, cols, 2])?;
        let stepped = ones.index_axis(2, 0)?;
        let dense = stepped.to_tensor();
        for (x, axis) in [dense.view(), dense.t()?, stepped.view()].iter().flat_map(|x| [(x, 0), (x, 1)]) {
            check(x, axis as isize, T::lit(x.dims()[axis] as f64))?;
        }
    }
    Ok(())
}

#[test]
fn reductions_fit() {
    fn check<T: Float>(x: &DynView<'_, T>, axis: isize, len: T) -> Result<()> {
        let firsts = [x.sum(axis)?, x.mean(axis)?, x.var(axis)?, x.norm(axis)?, x.max(axis)?].map(|result| result[[0]]);
        assert_eq!(firsts, [len, T::one(), T::zero(), len.sqrt(), T::one()]);
        assert!((x.logsumexp(axis)?[[0]] - len.ln() - T::one()).abs() < T::lit(1e-4));
        assert_eq!((x.argmax(axis)?[[0]], x.std_all()), (0, T::zero()));
        Ok(())
    }
    // For a variance the second is cut narrower, to fit the stack, and the third takes the heap.
    const SHAPES: [[usize; 2]; 4] = [[90, 70], [70, 900], [130, 2100], [9000, 20]];
    on_a_small_stack(|| each_view::<f32>(&SHAPES, check).and(each_view::<f64>(&SHAPES[..1], check)));
}

#[test]
fn lane_operations_and_sorts_fit() {
    fn check<T: Float>(x: &DynView<'_, T>, axis: isize, len: T) -> Result<()> {
        assert_eq!((x.cumsum(axis)?.max_all()?, x.sort(axis)?[[1, 1]]), (len, T::one()));
        assert!((x.softmax(axis)?[[0, 0]].ln() - x.log_softmax(axis)?[[0, 0]]).abs() < T::lit(1e-4));
        assert_eq!((x.argsort(axis)?[[1, 1]], x.topk(axis, 2)?.1[[1, 1]]), (1, 1));
        let row = x.index_axis(0, 0)?;
        assert_eq!([x.layer_norm(&row, &row, 1e-300)?[[0, 0]], x.rms_norm(&row, 0.0)?[[0, 0]]], [T::one(); 2]);
        Ok(())
    }
    on_a_small_stack(|| each_view::<f64>(&[[90, 70], [9000, 20], [3, 20_000]], check));
}

#[test]
#[cfg(feature = "half")]
fn half_floats_fit() {
    fn check<T: Float>(x: &DynView<'_, T>, axis: isize, len: T) -> Result<()> {
        assert_eq!([x.sum(axis)?[[0]], (x.to_tensor() + x).exp().ln()[[0, 0]]], [len, T::lit(2.0)]);
        assert_eq!(x.softmax(axis)?[[0, 0]], len.recip());
        Ok(())
    }
    on_a_small_stack(|| each_view::<half::f16>(&[[64, 512], [2, 2048]], check));
}

#[test]
fn what_rests_on_a_sort_fits() {
    on_a_small_stack(|| {
        let zigzag = DynTensor::from_fn(&[900, 3], |at| (at[0] % 450) as f64)?;
        let x = zigzag.t()?;
        assert_eq!((zigzag.argsort(0)?[[1, 0]], zigzag.median(0)?[[0]], x.quantile_all(1.0)?), (450, 224.5, 449.0));
        assert_eq!((x.unique_all().3[[0]], x.histogram(450, None)?.0[[0]], x.isin(&x).all_all()), (6, 6, true));
        Ok(())
    });
}

#[test]
fn linear_algebra_fits() {
    /// Its pivots are small, so each is weighed. The working copies of a fixed side are on the stack up to 32.
    fn check<const N: usize>() -> Result<()> {
        let a = Tensor::<f64, shape![N, N]>::eye() * 1e-8 + 1.0;
        assert!((a.solve(&a)?.trace() - N as f64).abs() < 1e-3);
        assert!(a.inverse()?[[0, 0]] > 1e7 && a.cholesky()?[[1, 1]] > 1e-4 && a.det() < 1e-15);
        Ok(())
    }
    on_a_small_stack(|| check::<3>().and(check::<8>()).and(check::<32>()).and(check::<64>()).and(check::<70>()));
    on_a_small_stack(|| {
        static LARGEST: Inline<f64, shape![45, 45]> = inline![[1.0; 45]; 45];
        assert!(LARGEST.det() == 0.0 && LARGEST.solve(inline![1.0; 45]).is_err());
        Ok(())
    });
}
