use shapebound::{ConvOptions, ErrorKind, prelude::*};

struct Rows;

#[test]
fn a_large_fixed_shape_needs_no_large_stack() {
    let body = || {
        let a = Tensor::<f32, shape![4096, 4096]>::ones();
        let column_sums = (a.t() + &a).sum::<0>();
        (column_sums.max_all(), column_sums.min_all())
    };
    let thread = std::thread::Builder::new().stack_size(2 << 20).spawn(body).unwrap();
    assert_eq!(thread.join().unwrap(), (8192.0, 8192.0));
}

#[test]
fn shapes_that_are_too_large_are_errors() {
    assert_eq!(DynTensor::<u8>::zeros(&[usize::MAX, 2]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(DynTensor::<u8>::zeros(&[0, usize::MAX, 2]).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(DynTensor::<f64>::zeros(&[isize::MAX as usize]).unwrap_err().kind(), ErrorKind::OutOfMemory);
    let error = Tensor::try_full_in((Dyn::<Rows>::new(1 << 50), Fixed::<2>), 0f32).unwrap_err();
    assert_eq!(error.to_string(), "full: cannot allocate 9007199254740992 bytes for shape [1125899906842624, 2]");

    let one = DynTensor::<f32>::ones(&[1]).unwrap();
    let (column, row) = (one.broadcast_to(&[1 << 40, 1]).unwrap(), one.broadcast_to(&[1 << 40]).unwrap());
    assert_eq!(column.try_add(&row).unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn checks_read_a_broadcast_axis_once() {
    const LONG: usize = 1 << 55;
    let (good, bad) = (tensor![[[1i64]], [[2]]].into_dyn(), tensor![[[1i64, 1]], [[1, 0]]].into_dyn());
    let (good, bad) = (good.broadcast_to(&[2, LONG, 2]).unwrap(), bad.broadcast_to(&[2, LONG, 2]).unwrap());
    assert_eq!(good.try_div(&good).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert!(good.try_div(&bad).unwrap_err().to_string().ends_with(&format!("position {}", 2 * LONG + 1)));

    let no_columns = DynTensor::<f32>::zeros(&[3, 0]).unwrap();
    assert_eq!(no_columns.embedding(&good).unwrap().dims(), [2, LONG, 2, 0]);
    let error = good.one_hot::<u8>(2).unwrap_err().to_string();
    assert!(error.contains(&format!("index 2 is outside the 2 classes (at flat position {}", 2 * LONG)), "{error}");
}

#[test]
fn a_broadcast_view_may_be_larger_than_memory() {
    let two = DynTensor::full(&[1], 2f32).unwrap();
    let signal = two.broadcast_to(&[1, 1, 1 << 62]).unwrap();
    let sparse = shapebound::ConvOptions::new().stride([1 << 61]);
    assert_eq!(signal.conv1d(tensor![[[1.0, 2.0]]], sparse).unwrap().to_vec(), [6.0, 6.0]);

    let lane = two.broadcast_to(&[1 << 58]).unwrap();
    assert_eq!(lane.topk(0, 2).unwrap().1.to_vec(), [0, 1]);
    let error = lane.median(0).unwrap_err();
    assert_eq!(error.to_string(), "median: cannot allocate 1152921504606846976 bytes of working memory");
}

#[test]
fn a_huge_broadcast_mask_is_answered_or_refused() {
    const LONG: usize = 1 << 55;
    let (values, no) = (tensor![1u8, 2].into_dyn(), tensor![false].into_dyn());
    let (values, no) = (values.broadcast_to(&[LONG, 2]).unwrap(), no.broadcast_to(&[LONG, 2]).unwrap());
    assert_eq!(values.masked_select(&no).unwrap().dims(), [0]);
    assert_eq!(no.nonzero().dims(), [0, 2]);
    assert_eq!(values.masked_select(tensor![true, false]).unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert!(crate::panic_text(|| values.nonzero()).starts_with("nonzero: cannot allocate"));

    // 2^38 elements, of which 2^19 are hits.
    const SIDE: usize = 1 << 19;
    let (mut row, column) = (DynTensor::full(&[SIDE], false).unwrap(), DynTensor::<u32>::arange(SIDE).unwrap());
    row[77] = true;
    let column = column.reshape(&[SIDE, 1]).unwrap();
    let selected = column.broadcast_to(&[SIDE, SIDE]).unwrap().masked_select(&row).unwrap();
    assert!(selected.iter().copied().eq(0..SIDE as u32));
}

#[test]
fn a_broadcast_mask_selects_what_its_copy_does() {
    let dims = [3, 50, 1, 2, 40];
    let values = DynTensor::from_fn(&dims, |at| at.iter().fold(0, |flat, at| flat * 50 + at)).unwrap();
    for (kept, every) in (0..32).flat_map(|kept| [(kept, 3), (kept, 97)]) {
        let own: Vec<usize> = (0..5).map(|axis| if kept >> axis & 1 == 1 { dims[axis] } else { 1 }).collect();
        let mut flat = 0..;
        let mask = DynTensor::from_fn(&own, |_| flat.next().unwrap() % every == 2).unwrap();
        let mask = mask.broadcast_to(&dims).unwrap();
        let expected: Vec<usize> = values.iter().zip(&mask).filter_map(|(&value, &hit)| hit.then_some(value)).collect();
        assert_eq!(values.masked_select(&mask).unwrap().to_vec(), expected, "{own:?}");
        assert_eq!(mask.nonzero(), mask.to_tensor().nonzero(), "{own:?}");
    }
}

#[test]
fn a_window_whose_sum_overflows_has_its_mean() {
    const BIG: f32 = 3e38;
    let image = tensor![[[[BIG, BIG, 1.0, 2.0, BIG, f32::INFINITY], [BIG, BIG, 3.0, 6.0, BIG, BIG]]]];
    assert_eq!(image.avg_pool2d::<2, 2, 0>(), tensor![[[[BIG, 3.0, f32::INFINITY]]]]);
}

#[cfg(feature = "rand")]
#[test]
fn a_normal_draw_that_fits_is_finite() {
    use rand::{SeedableRng, rngs::SmallRng};
    let drawn = |mean, std| DynTensor::<f64>::normal(&[1000], mean, std, &mut SmallRng::seed_from_u64(1)).unwrap();
    let (scores, values) = (drawn(0.0, 1.0), drawn(-1e308, 1e308));
    let fitting: Vec<_> = scores.iter().zip(&values).filter(|(score, _)| (1.9..2.7).contains(*score)).collect();
    assert!(!fitting.is_empty());
    assert!(fitting.iter().all(|&(score, value)| (value / 1e308 - (score - 1.0)).abs() < 1e-14));
}

#[test]
fn many_short_axes_are_copied_in_any_order() {
    for dims in [&[2; 11][..], &[7, 5, 6, 4, 3], &[3, 300, 2, 5, 4], &[4; 8], &[40, 5, 7]] {
        let values = DynTensor::<u32>::arange(dims.iter().product()).unwrap();
        let (values, rank) = (values.reshape(dims).unwrap(), dims.len() as isize);
        for shift in 0..rank {
            let order: Vec<isize> = (0..rank).rev().map(|axis| (axis + shift) % rank).collect();
            let view = values.permute(&order).unwrap().flip(shift).unwrap();
            assert!(view.to_vec().iter().eq(view.iter()), "{dims:?} as {order:?}");
        }
    }
}

#[test]
fn a_short_index_selects_from_many_rows() {
    let values = DynTensor::<u32>::arange(7 * 1500 * 4 * 2).unwrap();
    let values = values.reshape(&[7, 1500, 4, 2]).unwrap();
    let cropped = values.narrow(1, 1, 1499).unwrap();
    for (view, axis) in [(values.view(), 2), (values.view(), 3), (cropped.view(), 2), (cropped.flip(3).unwrap(), 3)] {
        let listed = [1, 0, 1];
        let selected = view.index_select(axis as isize, tensor![1, 0, 1]).unwrap();
        let expected = DynTensor::from_fn(selected.dims(), |at| {
            let mut at = at.to_vec();
            at[axis] = listed[at[axis]];
            view[at]
        });
        assert!(selected.dims()[axis] == 3 && selected == expected.unwrap(), "axis {axis}");
    }
}

#[test]
fn a_tensor_may_outlive_what_its_elements_borrow() {
    let (fixed, dynamic);
    let word = String::from("late");
    (fixed, dynamic) = (tensor![word.as_str()], DynTensor::from(vec![word.as_str()]));
    assert_eq!(fixed[0], dynamic[0]);
}

/// The stack that musl gives a C program's threads.
#[test]
fn moving_and_multiplying_fit_a_stack_of_128_kib() {
    fn families<T: Float>() -> Vec<(&'static str, fn())> {
        fn ones<T: Float>(dims: &[usize]) -> DynTensor<T> {
            DynTensor::ones(dims).unwrap()
        }
        fn largest<T: Float>() -> Box<Inline<T, shape![45, 45]>> {
            Box::new(Inline::ones())
        }
        fn index(dims: &[usize]) -> DynTensor<u8> {
            DynTensor::from_fn(dims, |at| (at[0] % 7) as u8).unwrap()
        }
        fn product<T: Float>([rows, depth, cols]: [usize; 3]) {
            let (a, b) = (ones::<T>(&[rows, depth]), ones::<T>(&[depth, cols]));
            let (a_t, b_t) = (ones::<T>(&[depth, rows]), ones::<T>(&[cols, depth]));
            let expected = DynTensor::full(&[rows, cols], T::lit(depth as f64)).unwrap();
            for a in [a.view(), a_t.t().unwrap()] {
                for b in [b.view(), b_t.t().unwrap()] {
                    assert!(a.matmul(&b).unwrap() == expected);
                }
            }
        }
        macro_rules! listed {
            ($($work:expr;)+) => { vec![$((stringify!($work), (|| _ = std::hint::black_box(&$work)) as fn())),+] };
        }
        listed! {
            ones::<T>(&[300, 200]).t().unwrap().to_tensor();
            ones::<T>(&[300, 200]).t().unwrap().reshape(&[60_000]).unwrap();
            ones::<T>(&[200, 300]).assign(ones::<T>(&[300, 200]).t().unwrap()).unwrap();
            ones::<T>(&[200, 300]).cat(1, ones::<T>(&[300, 200]).t().unwrap()).unwrap();
            ones::<T>(&[300, 200]).t().unwrap().pad(0, 1, 2, T::zero()).unwrap();
            ones::<T>(&[300, 200]).t().unwrap().repeat(&[2, 2]).unwrap();
            ones::<T>(&[300, 200]).t().unwrap().tril(0).unwrap();
            ones::<T>(&[90, 70]).t().unwrap().zip_map(ones::<T>(&[90]), |a, b| a + b).unwrap();
            ones::<T>(&[7, 300, 200]).permute(&[0, 2, 1]).unwrap().index_select(0, index(&[2])).unwrap();
            ones::<T>(&[90, 70]).t().unwrap().take(index(&[999])).unwrap();
            ones::<T>(&[90, 70]).gather(0, index(&[90, 70])).unwrap();
            ones::<T>(&[90, 70]).spread(0, index(&[90, 70]), T::one()).unwrap();
            index(&[999]).one_hot::<T>(7).unwrap();
            ones::<T>(&[90, 70]).masked_select(ones::<T>(&[70]).greater(T::zero()).unwrap()).unwrap();
            ones::<T>(&[90, 70]).t().unwrap().nonzero();
            [[3, 3, 3], [1, 200, 130], [130, 200, 2], [40, 64, 64], [70, 90, 70], [7, 256, 40]].map(product::<T>);
            ones::<T>(&[40, 64]).linear(ones::<T>(&[64, 64]), ones::<T>(&[1]).broadcast_to(&[64]).unwrap()).unwrap();
            ones::<T>(&[1, 16, 12, 12]).conv2d(ones::<T>(&[8, 16, 3, 3]).flip(2).unwrap(), ConvOptions::new()).unwrap();
            ones::<T>(&[1, 1, 30, 30]).conv2d(ones::<T>(&[1, 1, 3, 3]).flip(2).unwrap(), ConvOptions::new()).unwrap();
            ones::<T>(&[1, 2, 30, 30]).max_pool2d(shapebound::PoolOptions::new([2, 2])).unwrap();
            Inline::<T, shape![12, 12]>::ones().t().matmul(Inline::<T, shape![12, 12]>::ones());
            largest::<T>().matmul(&*largest::<T>());
            largest::<T>().t();
            largest::<T>().map(|x| x);
            largest::<T>().tril(0);
            largest::<T>().view().to_inline();
        }
    }
    let all = [
        families::<f32>(),
        families::<f64>(),
        #[cfg(feature = "half")]
        families::<half::f16>(),
    ];
    for (name, work) in all.into_iter().flatten() {
        // An overflow ends the process, with the thread's name.
        std::thread::Builder::new().name(name.into()).stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
    }
}

#[test]
#[ignore = "needs 5 GB: cargo test --release --test core -- --ignored"]
fn more_than_four_billion_elements() {
    const ROW: usize = (1 << 31) + 5;
    let mut x = Tensor::<u8, shape![2, ROW]>::ones();
    x[[1, ROW - 2]] = 9;
    assert_eq!(x.sum_all(), (2 * ROW + 8) as u8);
    assert_eq!(x.sum::<1>(), tensor![ROW as u8, (ROW + 8) as u8]);
    assert_eq!(x.argmax_all(), 2 * ROW - 2);
    assert_eq!(x.t().argmax_all(), 2 * (ROW - 2) + 1);
    assert_eq!(x.argmax::<1>(), tensor![0, ROW - 2]);
    assert_eq!(x.take(tensor![2 * ROW - 2, 0]).unwrap(), tensor![9, 1]);
    let flat = x.reshape_as::<shape![2 * ROW]>();
    assert_eq!((flat[[2 * ROW - 2]], flat.flip::<0>()[[1]], flat.iter().nth(2 * ROW - 2)), (9, 9, Some(&9)));
}
