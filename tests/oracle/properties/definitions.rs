//! The composite operations, on random views and 1, 2 and 7 threads, against their definitions in simpler ones.

use shapebound::{Result, prelude::*};

use crate::support::{Draws, assert_close, on_any_threads, trials};

type Array = DynTensor<f64>;
type Form = fn(DynView<'_, f64>, DynView<'_, f64>) -> Result<Array>;

/// Each form gets two operands of one shape `[a, b, c]`. The largest shapes take threads.
fn check(most_elements: usize, rows: &[(&str, Form, Form)]) {
    for (stream, (name, operation, definition)) in (0..).zip(rows) {
        let mut draws = Draws::new(stream);
        for trial in 1..=trials().div_ceil(4) {
            let mut dims = [0; 3].map(|_| draws.pick(&[2, 3, 4, 7, 9, 17]));
            let elements = if trial % 8 == 0 { most_elements } else { draws.pick(&[1, 1, 3000]).min(most_elements) };
            dims[draws.below(3)] *= elements.div_ceil(dims.iter().product());
            let (x, y) = (draws.tensor(&dims), draws.tensor(&dims));
            let (left, right) = (draws.scatter(&x), draws.scatter(&y));
            let bits = on_any_threads(|| operation(left.view(), right.view()).unwrap().map(f64::to_bits));
            let want = definition(x.view(), y.view()).unwrap();
            assert_close(&bits.map(f64::from_bits), &want, 1e-9, &format!("{name} of {dims:?}"));
        }
    }
}

const THREADED: usize = 140_000;

fn positions(list: impl Iterator<Item = usize>) -> DynTensor<usize> {
    let list = Vec::from_iter(list);
    DynTensor::from_vec(list.clone(), &[list.len()]).unwrap()
}

fn counts(list: impl Iterator<Item = usize>) -> Result<Array> {
    Ok(positions(list).cast())
}

fn sorted(x: DynView<'_, f64>) -> Vec<f64> {
    let mut values = x.to_vec();
    values.sort_by(f64::total_cmp);
    values
}

fn interpolated(x: DynView<'_, f64>, q: f64) -> Result<Array> {
    let (sorted, at) = (x.sort(1)?, q * (x.dims()[1] - 1) as f64);
    let (low, high) = (sorted.index_axis(1, at as usize)?, sorted.index_axis(1, at.ceil() as usize)?);
    Ok((&high - &low) * at.fract() + low)
}

#[test]
fn arranging() {
    check(
        THREADED,
        &[
            ("roll", |x, _| x.roll(1, -1), |x, _| x.slice(1, 1..)?.cat(1, x.slice(1, ..1)?)),
            ("diff", |x, _| x.diff(2), |x, _| Ok(x.slice(2, 1..)? - x.slice(2, ..x.dims()[2] - 1)?)),
            (
                "repeat_interleave",
                |x, _| x.repeat_interleave(1, 2),
                |x, _| x.index_select(1, positions((0..2 * x.dims()[1]).map(|at| at / 2))),
            ),
            (
                "rearrange",
                |x, _| x.rearrange("a b c -> c (a b)", &[]),
                |x, _| x.permute(&[2, 0, 1])?.reshape(&[x.dims()[2], x.len() / x.dims()[2]]),
            ),
            (
                "at",
                |x, _| Ok(x.at(ix![1.., ..;-2, -1])?.to_tensor()),
                |x, _| Ok(x.slice(0, 1..)?.slice_step(1, .., -2)?.index_axis(2, x.dims()[2] - 1)?.to_tensor()),
            ),
            (
                "filter_rows",
                |x, y| x.filter_rows(y.at(ix![.., 0, 0])?.greater(0.0)?),
                |x, y| x.index_select(0, positions((0..x.dims()[0]).filter(|&row| y[[row, 0, 0]] > 0.0))),
            ),
            (
                "assign_where",
                |x, y| {
                    let mut copy = x.to_tensor();
                    copy.assign_where(y.less(0.5)?, y).map(|()| copy)
                },
                |x, y| y.less(0.5)?.select(y, x),
            ),
        ],
    );
}

#[test]
fn contracting_and_reducing() {
    check(
        THREADED,
        &[
            ("vecdot", |x, y| x.vecdot(1, y), |x, y| (x * y).sum(1)),
            ("einsum", |x, y| DynTensor::einsum("abc,abc->ca", &[x, y]), |x, y| Ok((x * y).sum(1)?.t()?.to_tensor())),
            (
                "tensordot",
                |x, y| x.tensordot(&[2, 0], &[1, 0], y.at(ix![.., 0])?),
                |x, y| (x * y.slice(1, ..1)?).sum(2)?.sum(0),
            ),
            ("reduce", |x, _| x.reduce_max("a b c -> b", &[]), |x, _| x.max(2)?.max(0)),
            ("fuse", |x, y| fuse!(x, y => x * x - y).sum(0), |x, y| (x.square() - y).sum(0)),
            ("nansum", |x, _| x.sqrt().nansum(2), |x, _| x.relu().sqrt().sum(2)),
            ("cumprod", |x, _| (x / 64.0).exp().cumprod(0), |x, _| Ok((x / 64.0).cumsum(0)?.exp())),
        ],
    );
}

#[test]
fn ordering() {
    check(
        THREADED / 4,
        &[
            ("median", |x, _| x.median(1), |x, _| interpolated(x, 0.5)),
            ("quantile", |x, _| x.quantile(1, 0.3), |x, _| interpolated(x, 0.3)),
            (
                "unique_counts",
                |x, _| Ok(x.unique_counts().1.cast()),
                |x, _| counts(sorted(x).chunk_by(|a, b| a == b).map(<[f64]>::len)),
            ),
            (
                "searchsorted",
                |x, y| Ok(y.flatten().sort(0)?.searchsorted(x)?.flatten().cast()),
                |x, y| {
                    let edges = sorted(y);
                    counts(x.iter().map(|value| edges.partition_point(|edge| edge < value)))
                },
            ),
            (
                "histogram",
                |x, _| Ok(x.histogram(5, Some((-2.5, 2.5)))?.0.cast()),
                |x, _| counts((0..5).map(|bin| x.iter().filter(|&&value| (value + 2.5) as usize == bin).count())),
            ),
        ],
    );
}

#[test]
fn factoring() {
    fn gram(x: DynView<'_, f64>) -> Result<Array> {
        x.t()?.matmul(&x)
    }
    check(
        1,
        &[
            ("qr", |x, _| x.qr().and_then(|(q, r)| q.matmul(r)), |x, _| Ok(x.to_tensor())),
            ("svd", |x, _| x.svd().and_then(|(u, s, vt)| (u * s.unsqueeze(1)?).matmul(vt)), |x, _| Ok(x.to_tensor())),
            ("eigh", |x, _| gram(x)?.eigh().and_then(|(w, v)| (&v * w.unsqueeze(1)?).matmul(v.t()?)), |x, _| gram(x)),
            ("lstsq", |x, y| gram(x.view())?.matmul(x.lstsq(y)?), |x, y| x.t()?.matmul(y)),
        ],
    );
}

#[cfg(feature = "fft")]
#[test]
fn transforming() {
    check(
        THREADED,
        &[
            ("rfft", |x, _| x.rfft(1)?.irfft(1, x.dims()[1]), |x, _| Ok(x.to_tensor())),
            ("fftn", |x, _| Ok(x.fftn(&[0, 2])?.re().at(ix![0, .., 0])?.to_tensor()), |x, _| x.sum(2)?.sum(0)),
        ],
    );
}
