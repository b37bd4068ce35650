//! Random views against naive loops, at sizes that threads share, and with the same bits on any number of them.

use shapebound::{Interpolation, Padding, Rotary, RotaryPairs, prelude::*};

use crate::support::{Draws, assert_close, on_any_threads, trials};

/// Every eighth trial is large.
fn each_trial(stream: u64, trial: impl Fn(&mut Draws, bool)) {
    let mut draws = Draws::new(stream);
    (0..trials()).for_each(|number| trial(&mut draws, number % 8 == 7));
}

fn made(dims: &[usize], element: impl FnMut(&[usize]) -> f64) -> DynTensor<f64> {
    DynTensor::from_fn(dims, element).unwrap()
}

fn at(tensor: &DynTensor<f64>, index: &[usize]) -> f64 {
    *tensor.get(index).unwrap()
}

#[test]
fn rotary() {
    each_trial(2, |draws, is_large| {
        let [heads, len, width] =
            if is_large { [5, 151, 96] } else { [1 + draws.below(3), 1 + draws.below(5), draws.below(70)] };
        let frequencies = draws.tensor::<f64>(&[width / 2]).to_vec();
        let frequencies = &frequencies[..draws.pick(&[width / 2, width / 2, width / 5])];
        let (pairs, start) = (draws.pick(&[RotaryPairs::Halves, RotaryPairs::Interleaved]), draws.below(9));
        let (x, count) = (draws.tensor::<f64>(&[heads, len, width]), frequencies.len());
        let want = made(x.dims(), |index| {
            let (pair, first, second) = match index[2] {
                element if element >= 2 * count => return at(&x, index),
                element if pairs == RotaryPairs::Halves => (element % count, element % count, element % count + count),
                element => (element / 2, element & !1, element | 1),
            };
            let [re, im] = [first, second].map(|element| at(&x, &[index[0], index[1], element]));
            let (sin, cos) = ((start + index[1]) as f64 * frequencies[pair]).sin_cos();
            if index[2] == first { re * cos - im * sin } else { im * cos + re * sin }
        });
        let x = draws.scatter(&x);
        let table = || Rotary::from_frequencies(Dyn::<()>::new(width), pairs, frequencies, start + len).unwrap();
        assert_close(&on_any_threads(|| x.view().rotary(&table(), start).unwrap()), &want, 1e-14, "rotary");
    });
}

#[test]
fn index_add() {
    each_trial(3, |draws, is_large| {
        let small = [1 + draws.below(3), 1 + draws.below(6), 1 + draws.below(40)];
        let large = draws.pick(&[[1, 50, 130], [3, 7, 40], [120, 9, 1], [40, 9, 3]]);
        let ([turns, len, slice], listed) = if is_large { (large, 600) } else { (small, draws.below(12)) };
        let index: Vec<_> = (0..listed).map(|_| draws.below(len)).collect();
        // Thirds make the order of a sum show.
        let x = draws.tensor::<f64>(&[turns, len, slice]);
        let source_turns = draws.pick(&[turns, turns, 1]);
        let source = draws.tensor::<f64>(&[source_turns, listed, slice]).map(|x| x / 3.0);
        let mut want = x.clone();
        for (turn, place, element) in
            (0..turns * listed * slice).map(|n| (n / slice / listed, n / slice % listed, n % slice))
        {
            *want.get_mut([turn, index[place], element]).unwrap() +=
                at(&source, &[turn % source_turns, place, element]);
        }
        let (index, source) = (DynTensor::from_vec(index, &[listed]).unwrap(), draws.scatter(&source));
        assert!(on_any_threads(|| x.index_add(1, &index, source.view()).unwrap()) == want);

        let mut turned = x.transpose(0, 2).unwrap().to_tensor();
        turned.transpose_mut(0, 2).unwrap().index_add_assign(-2, &index, source.view()).unwrap();
        assert!(turned.transpose(0, 2).unwrap() == want);
    });
}

#[test]
fn unfold() {
    each_trial(4, |draws, is_large| {
        let dims = if is_large { [2, 200, 20] } else { [0; 3].map(|_| 1 + draws.below(7)) };
        let (axis, x) = (draws.below(3), draws.tensor::<f64>(&dims));
        let (size, step) = (1 + draws.below(dims[axis].min(9)), 1 + draws.below(3));
        let mut lens = [&dims[..], &[size]].concat();
        lens[axis] = (dims[axis] - size) / step + 1;
        let want = made(&lens, |index| {
            let mut source = [index[0], index[1], index[2]];
            source[axis] = source[axis] * step + index[3];
            at(&x, &source)
        });
        let x = draws.scatter(&x);
        let windows = x.view().unfold(axis as isize, size, step).unwrap();
        // Windows overlap, as no other view's positions do, so other kernels read them here too.
        assert!(on_any_threads(|| windows.to_tensor()) == want);
        assert!(windows.sum(axis as isize) == want.sum(axis as isize) && windows.sum(-1) == want.sum(-1));
        assert!(&windows + &windows == &want + &want);
    });
}

#[test]
fn group_norm() {
    each_trial(5, |draws, is_large| {
        let [batch, groups, each] = [0; 3].map(|_| 1 + draws.below(4));
        let len = if is_large { 50_000 / (batch * groups * each) } else { draws.pick(&[1, 2, 9, 70]) };
        let x = draws.tensor::<f64>(&[batch, groups * each, len]);
        let [weight, bias] = [0; 2].map(|_| draws.tensor::<f64>(&[groups * each]));
        let mut want = x.to_vec();
        for (number, group) in want.chunks_mut(each * len).enumerate() {
            let mean = group.iter().sum::<f64>() / group.len() as f64;
            let deviation = (group.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / group.len() as f64 + 1e-3).sqrt();
            for (place, x) in group.iter_mut().enumerate() {
                let channel = [number % groups * each + place / len];
                *x = (*x - mean) / deviation * at(&weight, &channel) + at(&bias, &channel);
            }
        }
        let want = DynTensor::from_vec(want, x.dims()).unwrap();
        let [x, weight, bias] = [x, weight, bias].map(|operand| draws.scatter(&operand));
        let got = on_any_threads(|| x.view().group_norm(groups, weight.view(), bias.view(), 1e-3).unwrap());
        assert_close(&got, &want, 1e-11, "group_norm");
    });
}

#[test]
fn interpolate() {
    use Interpolation::*;
    each_trial(6, |draws, is_large| {
        let [rows, cols, down, across] = [0; 4].map(|_| 1 + draws.below(12));
        let size = if is_large { [draws.pick(&[11, 13]), 2100] } else { [down, across] };
        let (x, mode) = (draws.tensor::<f64>(&[3, rows, cols]), draws.pick(&[Nearest, Bilinear, BilinearAlignCorners]));
        let place = |at: usize, old: usize, new: usize| match mode {
            Nearest => f64::from((at as f32 * (old as f32 / new as f32)).floor()),
            Bilinear => ((at as f64 + 0.5) * old as f64 / new as f64 - 0.5).clamp(0.0, old as f64 - 1.0),
            _ => (at * (old - 1)) as f64 / (new - 1).max(1) as f64,
        };
        let want = made(&[3, size[0], size[1]], |index| {
            let (y, z) = (place(index[1], rows, size[0]), place(index[2], cols, size[1]));
            let near =
                |place: f64| [(place.floor() as usize, 1.0 - place.fract()), (place.ceil() as usize, place.fract())];
            let along = |row| near(z).iter().map(|&(col, share)| share * at(&x, &[index[0], row, col])).sum::<f64>();
            near(y).iter().map(|&(row, share)| share * along(row)).sum()
        });
        let x = draws.scatter(&x);
        assert_close(&on_any_threads(|| x.view().interpolate(&size, mode).unwrap()), &want, 1e-13, "interpolate");
    });
}

#[test]
fn pad_axes() {
    use Padding::*;
    each_trial(7, |draws, is_large| {
        let (large, small) = (
            draws.pick(&[[5, 16, 1100], [1500, 6, 7]]),
            [draws.pick(&[1, 3, 40]), 1 + draws.below(4), 1 + draws.below(4)],
        );
        let dims = if is_large { large } else { small };
        let most = if is_large { 3 } else { 11 };
        let widths = [0; 3].map(|_| if draws.below(2) == 0 { [0, 0] } else { [draws.below(most), draws.below(most)] });
        let (x, padding) = (draws.tensor::<f64>(&dims), draws.pick(&[Constant(9.0), Edge, Reflect, Symmetric, Wrap]));
        let sources = [0, 1, 2].map(|axis| {
            let (len, [before, after]) = (dims[axis] as isize, widths[axis].map(|width| width as isize));
            let period: Vec<_> = match padding {
                Reflect => (0..len).chain((1..len - 1).rev()).collect(),
                Symmetric => (0..len).chain((0..len).rev()).collect(),
                _ => (0..len).collect(),
            };
            let source = |at: isize| match padding {
                Constant(_) => at,
                Edge => at.clamp(0, len - 1),
                _ => period[at.rem_euclid(period.len() as isize) as usize],
            };
            (-before..len + after).map(|at| source(at) as usize).collect::<Vec<_>>()
        });
        let element = |index: &[usize]| *x.get([0, 1, 2].map(|axis| sources[axis][index[axis]])).unwrap_or(&9.0);
        let (want, x) = (made(&sources.each_ref().map(Vec::len), element), draws.scatter(&x));
        assert!(on_any_threads(|| x.view().pad_axes(&widths, padding).unwrap()) == want, "{padding:?} {widths:?}");
    });
}
