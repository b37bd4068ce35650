//! Stencils on grids.

use shapebound::Less;
use shapebound::prelude::*;

use super::{Grid, Volume, X, Y, Z};
use crate::inputs::Inputs;
use crate::version::Version;

pub fn jacobi_2d(inputs: &Inputs) -> Version {
    fn sweep(old: &Grid, new: &mut Grid) {
        let [centre, left, right] = [old.at(ix![1..-1, 1..-1]), old.at(ix![1..-1, ..-2]), old.at(ix![1..-1, 2..])];
        let [next, previous] = [old.at(ix![2.., 1..-1]), old.at(ix![..-2, 1..-1])];
        let mean = fuse!(centre, left, right, next, previous => 0.2 * (centre + left + right + next + previous));
        new.at_mut(ix![1..-1, 1..-1]).assign(mean);
    }
    let steps = inputs.scalar::<usize>("steps");
    Version::new((inputs.tensor("a"), inputs.tensor("b")), move |(a, b)| {
        for _ in 0..steps {
            sweep(a, b);
            sweep(b, a);
        }
    })
}

pub fn heat_3d(inputs: &Inputs) -> Version {
    fn sweep(old: &Volume, new: &mut Volume) {
        new.at_mut(ix![1..-1, 1..-1, 1..-1]).assign(fuse!(
            c = old.at(ix![1..-1, 1..-1, 1..-1]),
            back = old.at(ix![2.., 1..-1, 1..-1]), front = old.at(ix![..-2, 1..-1, 1..-1]),
            next = old.at(ix![1..-1, 2.., 1..-1]), previous = old.at(ix![1..-1, ..-2, 1..-1]),
            right = old.at(ix![1..-1, 1..-1, 2..]), left = old.at(ix![1..-1, 1..-1, ..-2])
            => 0.125 * (back - 2.0 * c + front) + 0.125 * (next - 2.0 * c + previous) + 0.125 * (right - 2.0 * c + left) + c
        ));
    }
    let steps = inputs.scalar::<usize>("steps");
    Version::new((inputs.tensor("a"), inputs.tensor("b")), move |(a, b)| {
        for _ in 0..steps {
            sweep(a, b);
            sweep(b, a);
        }
    })
}

pub fn hdiff(inputs: &Inputs) -> Version {
    type Inner<Name> = Less<Less<Less<Less<Name>>>>;
    type Interior = Tensor<f64, shape![dyn Inner<Z>, dyn Inner<Y>, dyn X]>;
    let (field, coeff): (Volume, Interior) = (inputs.tensor("field"), inputs.tensor("coeff"));
    Version::new(inputs.tensor("out"), move |out: &mut Interior| {
        let limited = |flux: f64, slope: f64| if flux * slope > 0.0 { 0.0 } else { flux };
        let inner = field.at(ix![1..-1, 1..-1]);
        let laplacian = fuse!(
            inner, s = field.at(ix![2.., 1..-1]), n = field.at(ix![..-2, 1..-1]),
            e = field.at(ix![1..-1, 2..]), w = field.at(ix![1..-1, ..-2])
            => 4.0 * inner - (s + n + e + w)
        )
        .to_tensor();
        let [[c, n, s, w, e], [lc, ln, ls, lw, le]] = [inner, laplacian.view()].map(|f| {
            [
                f.at(ix![1..-1, 1..-1]),
                f.at(ix![..-2, 1..-1]),
                f.at(ix![2.., 1..-1]),
                f.at(ix![1..-1, ..-2]),
                f.at(ix![1..-1, 2..]),
            ]
        });
        let diffused = fuse!(c, n, s, w, e, lc, ln, ls, lw, le, coeff => {
            let down = limited(ls - lc, s - c) - limited(lc - ln, c - n);
            let across = limited(le - lc, e - c) - limited(lc - lw, c - w);
            c - coeff * (down + across)
        });
        out.assign(diffused);
    })
}

pub fn fdtd_2d(inputs: &Inputs) -> Version {
    let sources = inputs.vec::<f64>("source");
    let fields: (Grid, Grid, Grid) = (inputs.tensor("ex"), inputs.tensor("ey"), inputs.tensor("hz"));
    Version::new(fields, move |(ex, ey, hz)| {
        for &source in &sources {
            ey.at_mut(ix![0]).assign(source);
            ey.at_mut(ix![1..]).sub_assign(fuse!(h = hz.at(ix![1..]), above = hz.at(ix![..-1]) => 0.5 * (h - above)));
            ex.at_mut(ix![.., 1..])
                .sub_assign(fuse!(h = hz.at(ix![.., 1..]), left = hz.at(ix![.., ..-1]) => 0.5 * (h - left)));
            hz.at_mut(ix![..-1, ..-1]).sub_assign(fuse!(
                right = ex.at(ix![..-1, 1..]), x = ex.at(ix![..-1, ..-1]),
                below = ey.at(ix![1.., ..-1]), y = ey.at(ix![..-1, ..-1])
                => 0.7 * (right - x + below - y)
            ));
        }
    })
}
