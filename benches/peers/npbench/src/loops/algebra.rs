//! Linear algebra.

use crate::inputs::Inputs;
use crate::version::Version;

/// Several sums, because the compiler may not reorder one.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_groups.iter().zip(b_groups) {
        sums = std::array::from_fn(|k| sums[k] + a[k] * b[k]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub fn gemver(inputs: &Inputs) -> Version {
    let [u1, v1, u2, v2, y, z] = ["u1", "v1", "u2", "v2", "y", "z"].map(|name| inputs.vec::<f64>(name));
    let [alpha, beta] = ["alpha", "beta"].map(|name| inputs.scalar::<f64>(name));
    Version::new((inputs.vec::<f64>("a"), inputs.vec::<f64>("x"), inputs.vec::<f64>("w")), move |(a, x, w)| {
        let n = x.len();
        for (i, row) in a.chunks_exact_mut(n).enumerate() {
            let (u1, u2, weight) = (u1[i], u2[i], beta * y[i]);
            for (((a, x), v1), v2) in row.iter_mut().zip(&mut *x).zip(&v1).zip(&v2) {
                *a += u1 * v1 + u2 * v2;
                *x += weight * *a;
            }
        }
        x.iter_mut().zip(&z).for_each(|(x, z)| *x += z);
        w.iter_mut().zip(a.chunks_exact(n)).for_each(|(w, row)| *w += alpha * dot(row, x));
    })
}

pub fn doitgen(inputs: &Inputs) -> Version {
    let ([n, _], c4) = (inputs.dims("c4"), inputs.vec::<f64>("c4"));
    Version::new(inputs.vec::<f64>("a"), move |a| {
        let mut old = vec![0.0; n];
        for row in a.chunks_exact_mut(n) {
            old.copy_from_slice(row);
            row.fill(0.0);
            // Four rows of `c4` at a time, so that each sum is stored a quarter as often.
            let (groups, rest) = old.as_chunks::<4>();
            for (x, c) in groups.iter().zip(c4.chunks_exact(4 * n)) {
                let c = [&c[..n], &c[n..][..n], &c[2 * n..][..n], &c[3 * n..][..n]];
                for j in 0..n {
                    row[j] += x[0] * c[0][j] + x[1] * c[1][j] + x[2] * c[2][j] + x[3] * c[3][j];
                }
            }
            for (x, c) in rest.iter().zip(c4.chunks_exact(n).skip(n - rest.len())) {
                row.iter_mut().zip(c).for_each(|(sum, c)| *sum += x * c);
            }
        }
    })
}

pub fn lu(inputs: &Inputs) -> Version {
    let [n, _] = inputs.dims("a");
    Version::new(inputs.vec::<f64>("a"), move |a| {
        for i in 0..n {
            let (above, rest) = a.split_at_mut(i * n);
            let row = &mut rest[..n];
            for j in 0..n {
                row[j] -= row[..j.min(i)].iter().zip(above.chunks_exact(n)).map(|(x, upper)| x * upper[j]).sum::<f64>();
                if j < i {
                    row[j] /= above[j * n + j];
                }
            }
        }
    })
}
