//! Each family of kernels against plain loops, in exact arithmetic, in every layout, and on 128 KiB of stack.

use shapebound::{Result, prelude::*};

use crate::types::{Bulky, Dual, Q8, Residue};

fn table<T>([rows, cols]: [usize; 2], value: impl Fn(usize, usize) -> T) -> Vec<T> {
    (0..rows * cols).map(|at| value(at / cols, at % cols)).collect()
}

/// Dense, transposed, stepped and reversed views of one matrix.
fn each_view<T: Number>(
    dims: [usize; 2],
    value: fn(usize) -> T,
    check: fn(&DynView<'_, T>) -> Result<()>,
) -> Result<()> {
    let all = DynTensor::from_vec((0..2 * dims[0] * dims[1]).map(value).collect(), &[dims[0], dims[1], 2])?;
    let stepped = all.index_axis(2, 0)?;
    let (dense, transposed) = (stepped.to_tensor(), stepped.t()?.to_tensor());
    [dense.view(), transposed.t()?, stepped.view(), dense.flip(1)?].iter().try_for_each(check)
}

fn operators<T: Number>(a: &DynView<'_, T>) -> Result<()> {
    let (dims, row) = ([a.dims()[0], a.dims()[1]], a.index_axis(0, 0)?);
    let mut b = -(a * &row);
    b -= a;
    assert_eq!(b.to_vec(), table(dims, |i, j| T::zero() - a[[i, j]] * a[[0, j]] - a[[i, j]]));
    Ok(())
}

fn sums<T: Number>(a: &DynView<'_, T>) -> Result<()> {
    let [rows, cols] = [a.dims()[0], a.dims()[1]];
    assert_eq!(a.sum(0)?.to_vec(), table([1, cols], |_, j| (0..rows).map(|i| a[[i, j]]).sum()));
    assert_eq!(a.sum(1)?.to_vec(), table([rows, 1], |i, _| (0..cols).map(|j| a[[i, j]]).sum()));
    assert_eq!(a.sum_all(), a.iter().copied().sum());
    assert_eq!(a.cumsum(0)?.index_axis(0, rows - 1)?, a.sum(0)?);
    Ok(())
}

fn products<T: Number>(a: &DynView<'_, T>) -> Result<()> {
    let ([rows, cols], few) = ([a.dims()[0], a.dims()[1]], a.narrow(0, 0, 3)?);
    let expected = table([rows, 3], |i, j| (0..cols).map(|k| a[[i, k]] * a[[j, k]]).sum());
    assert_eq!(a.matmul(few.t()?)?.to_vec(), expected);
    assert_eq!(few.matmul(a.t()?)?.t()?.to_vec(), expected);
    let (row, bias) = (a.index_axis(0, 1)?, few.index_axis(1, 0)?);
    assert_eq!(a.matmul(&row)?.to_vec(), table([rows, 1], |i, _| expected[3 * i + 1]));
    assert_eq!(a.linear(&few, &bias)?.to_vec(), table([rows, 3], |i, j| expected[3 * i + j] + a[[j, 0]]));
    assert_eq!(row.dot(&row)?, expected[4]);
    Ok(())
}

fn batches_and_windows<T: Number>(value: fn(usize) -> T) -> Result<()> {
    let numbered = |dims: &[usize]| DynTensor::from_vec((0..dims.iter().product()).map(value).collect(), dims);
    for n in [1, 3, 5] {
        let a = numbered(&[20, n, n])?;
        for b in [a.view(), a.transpose(1, 2)?] {
            let term = |i: usize, j, k| a[[i / n, i % n, k]] * b[[i / n, k, j]];
            assert_eq!(a.matmul(&b)?.to_vec(), table([20 * n, n], |i, j| (0..n).map(|k| term(i, j, k)).sum()));
        }
    }
    for channels in [1, 20] {
        let (x, w) = (numbered(&[1, channels, 11])?, numbered(&[2, channels, 3])?);
        let window = |o, at| (0..channels * 3).map(|k| w[[o, k / 3, k % 3]] * x[[0, k / 3, at + k % 3]]).sum();
        assert_eq!(x.conv1d(&w, ConvOptions::default())?.to_vec(), table([2, 9], window));
    }
    Ok(())
}

fn constants_and_growth<T: Number>(value: fn(usize) -> T) -> Result<()> {
    // Large enough that built-in zeros come from the allocator.
    assert!(DynTensor::<T>::zeros(&[20_000])?.iter().all(T::is_zero));
    assert_eq!(Tensor::<T, shape![3, 3]>::eye().sum_all(), T::lit(3.0));
    let (mut grown, part) = (Growing::<T, shape![2, dyn ()], 1>::new(), tensor![[value(1)], [value(2)]]);
    (0..9).for_each(|_| grown.append(&part));
    assert_eq!(grown.view().to_vec(), table([2, 9], |i, _| value(i + 1)));
    Ok(())
}

fn check<T: Number>(value: fn(usize) -> T) {
    let body = move || {
        for dims in [[3, 5], [70, 18], [5, 300], [17, 130]] {
            [operators, sums, products].into_iter().try_for_each(|check| each_view(dims, value, check))?;
        }
        batches_and_windows(value).and_then(|()| constants_and_growth(value))
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(body).unwrap().join().unwrap().unwrap();
}

fn small(at: usize) -> f64 {
    (at * at % 13) as f64 - 6.0
}

#[test]
fn fixed_point() {
    check(|at| Q8::lit(small(at) / 4.0));
}

#[test]
fn a_type_with_padding_and_no_zero_bytes() {
    check(|at| Residue::lit(small(at)));
}

#[test]
fn the_largest_dual_number() {
    assert_eq!((size_of::<Bulky>(), align_of::<Bulky>()), (256, 64));
    check(|at| Bulky::new(Dual(small(at), small(at + 5))));
}
