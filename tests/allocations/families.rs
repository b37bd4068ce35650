//! Each family of operations, on small inline tensors and on the largest.

use shapebound::prelude::*;

use super::allocations;

/// Runs each expression, and lists those that allocated.
macro_rules! that_allocate {
    ($($work:expr;)+) => {{
        let counts = [$((stringify!($work), allocations(|| $work))),+];
        counts.into_iter().filter(|&(_, count)| count > 0).map(|(work, _)| work).collect::<Vec<_>>()
    }};
}

fn scattered<T: Number, S: FixedShape>() -> Inline<T, S> {
    let mut noise = super::noise();
    Inline::<T, S>::zeros().map(|_| T::lit(50.0 + 25.0 * noise()))
}

/// What works on every real element type, on a square matrix with an even side.
macro_rules! any_element {
    ($T:ty, $N:literal) => {{
        let a = scattered::<$T, shape![$N, $N]>();
        let (row, mask) = (scattered::<$T, shape![$N]>(), a.greater(a.t()));
        let (flat, mut changed) = (a.reshape::<shape![$N * $N]>(), a);
        let positions = Inline::<u8, shape![$N, $N]>::from_fn(|[i, j]| ((i + j) % $N) as u8);
        let (some, half) = (positions.diagonal(), a.narrow::<0, 0, { $N / 2 }>());
        let one = <$T>::lit(1.0);
        that_allocate! {
            (Inline::<$T, shape![$N, $N]>::eye(), Inline::<$T, shape![$N, $N]>::ones());
            Inline::<$T, shape![$N * $N]>::arange();
            a + a * row - a / a % a;
            changed += row;
            changed.assign(row);
            changed.fill(one);
            changed.map_in_place(|x| x + one);
            (a.maximum(row), a.pow(one), a.abs(), a.clamp(one, one), a.cast::<u8>(), a == changed);
            (a.map(|x| x), a.zip_map(row, |x, _| x), a.iter().count());
            (a.t(), a.permute::<1, 0>(), a.flip::<1>(), a.unsqueeze::<0>(), a.index_axis::<1>(1));
            (row.broadcast_to::<shape![$N, $N]>(), a.chunk::<1, 2>(), a.axis_iter::<0>().count());
            (half.cat::<0>(half), [half, half].stack::<2>(), half.repeat::<shape![2, 1]>(), half.pad::<1, 1, 0>(one));
            (a.sum::<0>(), a.sum::<1>(), a.prod::<0>(), a.max::<0>(), a.argmin::<1>(), a.sum_axes::<axes![0, 1]>());
            (a.sum_all(), a.argmax_all(), mask.any::<0>(), mask.all_all(), a.cumsum::<0>(), flat.cumsum::<0>());
            (a.sort::<0>(), a.sort::<1>(), row.argsort::<0>());
            flat.sort::<0>();
            (a.isin(flat), flat.searchsorted(row));
            (a.topk::<0, 2>(), flat.topk::<0, 3>());
            (a.gather::<0>(positions), a.index_select::<1>(some), a.take(positions), a.embedding(some));
            a.spread::<0>(positions, a);
            some.one_hot::<$T, $N>();
            (mask.select(a, row), a.masked_fill(mask, one), a.conditional_select(a, row), a.tril(0), a.triu(1));
            a.matmul(a);
            (a.matmul(row), row.matmul(a), a.linear(a, row));
            a.reshape::<shape![4, $N / 2, $N / 2]>().matmul(a.reshape::<shape![4, $N / 2, $N / 2]>());
            (flat.dot(flat), row.outer(row), a.trace(), a.diagonal());
            a.reshape::<shape![1, 4, $N / 2, $N / 2]>().conv2d::<1, 1, 1, 1>(scattered::<$T, shape![4, 4, 3, 3]>());
            a.reshape::<shape![1, 1, $N, $N]>().conv2d::<1, { $N / 8 }, 1, 1>(scattered::<$T, shape![1, 1, $N / 2 + 1, $N / 2 + 1]>());
            a.reshape::<shape![1, $N, $N]>().conv1d::<1, 1, 1, $N>(scattered::<$T, shape![$N, 1, 3]>());
            a.reshape::<shape![1, 1, $N, $N]>().max_pool2d::<3, 1, 1>();
            a.reshape::<shape![1, 1, $N, $N]>().max_pool2d::<{ $N / 2 }, 1, 0>();
        }
    }};
}

macro_rules! floats {
    ($T:ty, $N:literal) => {{
        let (a, row) = (scattered::<$T, shape![$N, $N]>(), scattered::<$T, shape![$N]>());
        let (flat, singular) = (a.reshape::<shape![$N * $N]>(), Inline::<$T, shape![$N, $N]>::ones());
        let definite = singular + Inline::<$T, shape![$N, $N]>::eye();
        that_allocate! {
            (a.exp(), a.gelu(), a.sin(), a.sqrt(), a.is_nan());
            (a.mean::<0>(), a.var::<0>(), a.std::<1>(), a.norm_all(), a.logsumexp::<0>());
            (a.softmax::<0>(), a.log_softmax::<1>(), flat.softmax::<0>());
            (a.attention(a, a), a.causal_attention(a, a), a.masked_attention(a, a, row, None));
            (a.median::<0>(), a.quantile::<1>(0.3), a.median_all());
            (a.layer_norm(row, row, 1e-5), flat.rms_norm(flat, 1e-5));
            a.reshape::<shape![1, 1, $N, $N]>().avg_pool2d::<3, 1, 1>();
            (a.det(), a.solve(row).unwrap(), a.solve(a).unwrap(), a.inverse().unwrap(), definite.cholesky().unwrap());
            (singular.inverse().unwrap_err(), singular.cholesky().unwrap_err());
            row.narrow::<0, 0, 3>().cross(row.narrow::<0, 1, 3>());
        }
    }};
}

/// Their working room must fit 40 KiB.
macro_rules! decompositions {
    ($T:ty, $N:literal) => {{
        let a = scattered::<$T, shape![$N, $N]>();
        that_allocate! {
            (a.qr(), a.svd().unwrap(), a.eigh().unwrap(), a.slogdet(), a.matrix_power(3).unwrap());
        }
    }};
}

/// One test, because the pool's absence can be asked about only once.
#[test]
fn no_family_allocates_or_starts_the_pool() {
    let suites: &[fn() -> Vec<&'static str>] = &[
        || any_element!(f64, 4),
        || any_element!(f32, 64),
        || any_element!(u8, 128),
        || floats!(f64, 4),
        || floats!(f32, 64),
        || decompositions!(f64, 4),
        || decompositions!(f32, 64),
        #[cfg(feature = "half")]
        || floats!(half::f16, 88),
    ];
    // A debug build keeps every temporary of 16 KiB.
    let thread = std::thread::Builder::new().stack_size(32 << 20);
    let guilty: Vec<_> = thread.spawn(|| suites.iter().map(|suite| suite()).collect()).unwrap().join().unwrap();
    assert!(guilty.iter().all(Vec::is_empty), "{guilty:#?}");
    #[cfg(feature = "rayon")]
    rayon::ThreadPoolBuilder::new().build_global().expect("the pool has not been started");
}
