//! Fused expressions against the unfused operations, on random shapes, strides and broadcasts.
//!
//! `SHAPEBOUND_TRIALS` sets the number of trials, and `SHAPEBOUND_SEED` picks other ones.

use shapebound::{Result, prelude::*};

struct Draw(u64);

impl Draw {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % end
    }

    fn pick<X: Copy>(&mut self, options: &[X]) -> X {
        options[self.below(options.len())]
    }

    /// Lengths near those of vectors, tiles and blocks. The largest shapes take threads.
    fn dims(&mut self) -> Vec<usize> {
        let mut budget = self.pick(&[30, 200, 3000, 3000, 9000, 70_000]);
        let mut dims = Vec::new();
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 2, 3, 3, 4, 6, 9]) {
            let len = (self.pick(&[1, 2, 3, 8, 16, 33, 64, 130, 512, 2048, 70_000]) + self.below(2)).min(budget);
            dims.insert(self.below(dims.len() + 1), len);
            budget /= len;
        }
        if !dims.is_empty() && self.below(40) == 0 {
            dims[0] = 0;
        }
        dims
    }

    /// Lengths that broadcast to `dims`.
    fn part_of(&mut self, dims: &[usize]) -> Vec<usize> {
        if self.below(2) == 0 {
            return dims.to_vec();
        }
        let dropped = self.below(2) * self.below(dims.len() + 1);
        dims[dropped..].iter().map(|&len| if self.below(3) == 0 { 1 } else { len }).collect()
    }

    /// Small integers, so that sums are exact in any order.
    fn operand<T: Number>(&mut self, dims: &[usize]) -> Result<Placed<T>> {
        let (is_plain, mut order) = (self.below(3) == 0, Vec::new());
        for axis in 0..dims.len() {
            order.insert(if is_plain || self.below(4) != 0 { axis } else { self.below(axis + 1) }, axis);
        }
        let mut spare = 12;
        let mut cut = |_| {
            let step: isize = if is_plain { 1 } else { self.pick(&[1, 1, 1, 1, -1, 2, 5]) };
            let (step, margin) = if step.unsigned_abs() < spare { (step, usize::from(!is_plain)) } else { (1, 0) };
            spare /= step.unsigned_abs() + margin / 2 + usize::from(dims.len() > 4);
            (step, margin)
        };
        let cuts: Vec<_> = dims.iter().map(&mut cut).collect();
        let lens: Vec<_> = order.iter().map(|&axis| dims[axis] * cuts[axis].0.unsigned_abs() + cuts[axis].1).collect();
        let buffer = DynTensor::from_fn(&lens, |_| T::lit(self.below(9) as f64))?;
        let axes = (0..dims.len()).map(|axis| order.iter().position(|&at| at == axis).unwrap() as isize).collect();
        Ok(Placed { buffer, axes, cuts })
    }
}

/// An operand, and the elements between its own.
#[derive(Clone, PartialEq, Debug)]
struct Placed<T> {
    buffer: DynTensor<T>,
    axes: Vec<isize>,
    cuts: Vec<(isize, usize)>,
}

impl<T> Placed<T> {
    fn view(&self) -> DynView<'_, T> {
        let mut view = self.buffer.permute(&self.axes).unwrap();
        for (axis, &(step, margin)) in (0..).zip(&self.cuts) {
            view = view.slice_step(axis, margin.., step).unwrap();
        }
        view
    }

    fn with_view_mut(&mut self, body: &mut dyn FnMut(DynViewMut<'_, T>)) {
        fn cut<T>(mut view: DynViewMut<'_, T>, cuts: &[(isize, usize)], body: &mut dyn FnMut(DynViewMut<'_, T>)) {
            match cuts {
                [] => body(view),
                [earlier @ .., (step, margin)] => {
                    cut(view.slice_step_mut(earlier.len() as isize, margin.., *step).unwrap(), earlier, body);
                }
            }
        }
        cut(self.buffer.permute_mut(&self.axes).unwrap(), &self.cuts, body);
    }
}

fn trials(trial: impl Fn(&mut Draw, &[usize]) -> Result<()>) {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse::<u64>().unwrap());
    for number in 0..8 * setting("SHAPEBOUND_TRIALS", 32) {
        let mut draw = Draw((setting("SHAPEBOUND_SEED", 0) << 32 | number).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        let dims = draw.dims();
        // The harness shows this only if the test fails.
        println!("trial {number}: {dims:?}");
        trial(&mut draw, &dims).unwrap();
    }
}

/// Three operands of different widths that broadcast to `dims`.
fn three(draw: &mut Draw, dims: &[usize]) -> Result<(Placed<f32>, Placed<u8>, Placed<f64>)> {
    let [a, b, c] = [(); 3].map(|()| draw.part_of(dims));
    Ok((draw.operand(&a)?, draw.operand(&b)?, draw.operand(&c)?))
}

fn unfused(a: &DynView<'_, f32>, b: &DynView<'_, u8>, c: &DynView<'_, f64>) -> Result<DynTensor<f64>> {
    a.cast::<f64>().try_mul(b.cast::<f64>())?.try_sub(c)
}

#[test]
fn a_stored_result_is_the_unfused_one() {
    trials(|draw, dims| {
        let (a, b, c) = three(draw, dims)?;
        let (a, b, c) = (a.view(), b.view(), c.view());
        assert_eq!(fuse!(a, b, c => f64::from(a) * f64::from(b) - c).to_tensor()?, unfused(&a, &b, &c)?);
        Ok(())
    });
}

#[test]
fn sixteen_operands_each_keep_their_place() {
    trials(|draw, dims| {
        if dims.iter().product::<usize>() > 9000 {
            return Ok(());
        }
        let placed = [(); 16].map(|()| draw.part_of(dims)).map(|own| draw.operand::<i64>(&own).unwrap());
        let views = placed.each_ref().map(Placed::view);
        let want = views[1..].iter().try_fold(views[0].to_tensor(), |sum, next| (sum * 9).try_add(next))?;
        let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p] = views;
        let digits = fuse!(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p => {
            [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p].into_iter().fold(0, |sum, next| sum * 9 + next)
        });
        assert_eq!(digits.to_tensor()?, want);
        let mut twice = want.clone();
        twice += &digits;
        assert_eq!(twice, want * 2);
        Ok(())
    });
}

#[test]
fn an_assignment_changes_its_view_and_nothing_between() {
    trials(|draw, dims| {
        let (a, b, c) = three(draw, dims)?;
        let (a, b, c) = (a.view(), b.view(), c.view());
        let (fused, stored) = (fuse!(a, b, c => f64::from(a) * f64::from(b) - c), unfused(&a, &b, &c)?);
        let mut got = draw.operand::<f64>(dims)?;
        let mut want = got.clone();
        got.with_view_mut(&mut |mut view| view.sub_assign(&fused));
        want.with_view_mut(&mut |mut view| view.sub_assign(&stored));
        assert_eq!(got, want);
        got.with_view_mut(&mut |mut view| view.assign(&fused).unwrap());
        want.with_view_mut(&mut |mut view| view.assign(&stored).unwrap());
        assert_eq!(got, want);
        Ok(())
    });
}

#[test]
fn several_operands_change_in_one_pass() {
    trials(|draw, dims| {
        let (own, mut z, mut n) = (draw.part_of(dims), draw.operand::<f64>(dims)?, draw.operand::<u8>(dims)?);
        let c = draw.operand::<f32>(&own)?;
        let (c, is_small) = (c.view(), z.view().less(4.0)?);
        let (mut want_z, mut want_n) = (z.clone(), n.clone());
        let next = is_small.select(z.view().square().try_add(c.cast::<f64>())?, z.view())?;
        want_z.with_view_mut(&mut |mut view| view.assign(&next).unwrap());
        want_n.with_view_mut(&mut |mut view| view += is_small.cast::<u8>());

        z.with_view_mut(&mut |mut z| {
            n.with_view_mut(&mut |mut n| {
                fuse_mut!(c, mut z, mut n => if *z < 4.0 { *z = *z * *z + f64::from(c); *n += 1 }).unwrap();
            });
        });
        assert_eq!((z, n), (want_z, want_n));
        Ok(())
    });
}

#[test]
fn types_that_show_a_broadcast_give_the_same_result() {
    struct Rows;
    struct Cols;
    trials(|draw, _| {
        let dims = [draw.pick(&[1, 2, 7, 70, 300]), draw.pick(&[1, 3, 9, 40, 65, 300])];
        let (whole, column, row) = (draw.operand(&dims)?, draw.operand(&[dims[0], 1])?, draw.operand(&dims[1..])?);
        let whole = View::<f32, shape![dyn Rows, dyn Cols]>::try_from(whole.view())?;
        let column = View::<f32, shape![dyn Rows, Unit]>::try_from(column.view())?;
        let row = View::<f32, shape![dyn Cols]>::try_from(row.view())?;
        let fused = fuse!(column, whole, half = 0.5, row => (column * whole - row) * half);
        assert_eq!(fused.to_tensor(), (column * whole - row) * 0.5);
        Ok(())
    });
}

#[test]
fn reductions_are_those_of_the_stored_result() {
    trials(|draw, dims| {
        let (a, b, c) = three(draw, dims)?;
        let (a, b, c) = (a.view(), b.view(), c.view());
        let (fused, stored) = (fuse!(a, b, c => f64::from(a) * f64::from(b) - c), unfused(&a, &b, &c)?);
        let rank = stored.dims().len();
        let axes: Vec<_> = (0..rank as isize).filter(|_| draw.below(2) == 0).collect();
        assert_eq!(fused.sum_axes(&axes)?, stored.sum_axes(&axes)?, "{axes:?}");
        assert_eq!(fused.min_axes_keepdim(&axes), stored.min_axes_keepdim(&axes), "{axes:?}");
        assert_eq!((fused.sum_all()?, fused.argmax_all()), (stored.sum_all(), stored.argmax_all()));
        for axis in (0..rank as isize).filter(|_| draw.below(rank) == 0) {
            assert_eq!(fused.argmin(axis), stored.argmin(axis), "{axis}");
            let (got, want) = (fused.var(axis)?, stored.var(axis)?);
            let agree =
                |(got, want): (&f64, &f64)| (got - want).abs() <= 1e-13 * want || (got.is_nan() && want.is_nan());
            assert!(got.dims() == want.dims() && got.iter().zip(want.iter()).all(agree), "{axis}");
        }
        Ok(())
    });
}
