//! Large views take their own ways through reductions, scans, lookups and masks. Each must give what a plain loop gives.

use shapebound::Result;
use shapebound::prelude::*;

fn numbers(dims: &[usize]) -> Result<DynTensor<i32>> {
    let values = (0..dims.iter().product()).map(|at: usize| (at * at % 8191 + 31 * at) as i32 % 1009);
    Ok(DynTensor::from_vec(values.collect(), dims)?)
}

fn each_view(check: fn(&DynView<'_, i32>) -> Result<()>) -> Result<()> {
    for dims in [[23, 19, 21], [1100, 3, 3], [5, 13, 140]] {
        let x = numbers(&dims)?;
        for order in [[0, 1, 2], [0, 2, 1], [2, 1, 0], [1, 0, 2], [2, 0, 1]] {
            check(&x.permute(&order)?)?;
        }
        check(&numbers(&dims.map(|len| len + 1))?.narrow(2, 1, dims[2])?)?;
        check(&numbers(&[dims[0], dims[1], dims[2], 2])?.index_axis(3, 1)?.flip(0)?)?;
        for axis in 0..3 {
            check(&x.narrow(axis, 1, 1)?.broadcast_to(&dims)?)?;
        }
    }
    Ok(())
}

/// The elements in row-major order, and the lengths before, of, and after the axis.
fn around(view: &DynView<'_, i32>, axis: usize) -> (Vec<i32>, [usize; 3]) {
    let dims = view.dims();
    (view.iter().copied().collect(), [dims[..axis].iter().product(), dims[axis], dims[axis + 1..].iter().product()])
}

#[test]
fn reductions_and_scans() -> Result<()> {
    each_view(|view| {
        for axis in 0..3 {
            let (all, [before, len, after]) = around(view, axis);
            let (mut sums, mut peaks, mut running) = (Vec::new(), Vec::new(), all.clone());
            let mut totals = vec![0; len];
            for first in (0..before * after).map(|lane| lane / after * len * after + lane % after) {
                let (mut sum, mut peak) = (0, 0);
                for (step, total) in totals.iter_mut().enumerate() {
                    let x = all[first + step * after];
                    (sum, *total) = (sum + x, *total + x);
                    running[first + step * after] = sum;
                    peak = if x > all[first + peak * after] { step } else { peak };
                }
                sums.push(sum);
                peaks.push(peak);
            }
            let (axis, others) = (axis as isize, [(axis as isize + 1) % 3, (axis as isize + 2) % 3]);
            assert!(view.sum(axis)?.to_vec() == sums && view.argmax(axis)?.to_vec() == peaks, "{:?}", view.dims());
            assert!(view.sum_axes(&others)?.to_vec() == totals && view.cumsum(axis)?.to_vec() == running);
        }
        let greatest = view.iter().max();
        assert_eq!(view.sum_all(), view.iter().sum::<i32>());
        assert_eq!(Some(view.argmax_all()?), view.iter().position(|x| Some(x) == greatest));
        Ok(())
    })
}

#[test]
fn lookups() -> Result<()> {
    each_view(|view| {
        for axis in 0..3 {
            let (all, [before, len, after]) = around(view, axis);
            for count in [1, len + 1] {
                let listed = DynTensor::from_fn(&[count], |at| (7 * at[0] + 1) % len)?;
                let starts = (0..before).flat_map(|turn| listed.iter().map(move |at| (turn * len + at) * after));
                let wanted: Vec<i32> = starts.flat_map(|start| all[start..start + after].iter().copied()).collect();
                assert!(view.index_select(axis as isize, &listed)?.to_vec() == wanted, "{:?}", view.dims());
            }
        }
        Ok(())
    })
}

#[test]
fn masks_of_each_density() -> Result<()> {
    let x = numbers(&[3, 170, 131])?;
    for view in [x.view(), x.permute(&[2, 0, 1])?, x.narrow(2, 1, 128)?] {
        for bound in [0, 3, 500, 980, 1007, 1009] {
            let mask = view.less(bound)?;
            let hits = || view.iter().enumerate().filter(|&(_, &x)| x < bound);
            assert!(view.masked_select(&mask)?.iter().eq(hits().map(|(_, x)| x)), "below {bound}");
            let &[_, rows, cols] = view.dims() else { unreachable!() };
            let places = hits().flat_map(|(at, _)| [at / cols / rows, at / cols % rows, at % cols]);
            assert!(mask.nonzero().iter().copied().eq(places), "below {bound}");
        }
    }
    Ok(())
}

#[test]
fn many_short_rows_are_normalised_as_each_alone() -> Result<()> {
    let mut x = numbers(&[70, 5])?.cast::<f32>();
    (x[[3, 1]], x[[40, 4]]) = (1e30, f32::NAN);
    let (weight, bias) = (x.index_axis(0, 1)?, x.index_axis(0, 2)?);
    let together = [x.layer_norm(&weight, &bias, 1e-5)?, x.rms_norm(&weight, 1e-5)?];
    for row in 0..70 {
        let alone = x.index_axis(0, row)?;
        for (all, alone) in
            together.iter().zip([alone.layer_norm(&weight, &bias, 1e-5)?, alone.rms_norm(&weight, 1e-5)?])
        {
            let agree = |(a, b): (&f32, &f32)| if row == 40 { a.is_nan() } else { (a - b).abs() < 1e-3 };
            assert!(all.index_axis(0, row)?.iter().zip(alone.iter()).all(agree), "row {row}");
        }
    }
    Ok(())
}
