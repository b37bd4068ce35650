//! Programs that visit each element or row on its own.

use shapebound::{math, prelude::*};

use super::{Grid, Vector, X, Y, Z};
use crate::inputs::Inputs;
use crate::version::Version;

pub fn arc_distance(inputs: &Inputs) -> Version {
    let [t1, p1, t2, p2]: [Vector; 4] = ["theta_1", "phi_1", "theta_2", "phi_2"].map(|name| inputs.tensor(name));
    Version::new((), move |()| {
        let half_sine = |a: &Vector, b: &Vector| fuse!(a, b => (b - a) / 2.0).to_tensor().sin();
        let distances = fuse!(st = half_sine(&t1, &t2), sp = half_sine(&p1, &p2), c1 = t1.cos(), c2 = t2.cos() => {
            let h = st * st + c1 * c2 * sp * sp;
            2.0 * math::atan2(math::sqrt(h), math::sqrt(1.0 - h))
        });
        distances.to_tensor()
    })
}

pub fn compute(inputs: &Inputs) -> Version {
    let [x, y]: [Tensor<i64, shape![dyn Y, dyn X]>; 2] = ["x", "y"].map(|name| inputs.tensor(name));
    let [a, b, c] = ["a", "b", "c"].map(|name| inputs.scalar::<i64>(name));
    Version::new((), move |()| fuse!(x, y => x.clamp(2, 10) * a + y * b + c).to_tensor())
}

pub fn softmax(inputs: &Inputs) -> Version {
    struct Batch;
    let x: Tensor<f32, shape![dyn Batch, dyn Z, dyn Y, dyn X]> = inputs.tensor("x");
    Version::new((), move |()| x.softmax::<-1>())
}

pub fn mandelbrot1(inputs: &Inputs) -> Version {
    let (xs, ys): (Vector, Tensor<f64, shape![dyn Y]>) = (inputs.tensor("xs"), inputs.tensor("ys"));
    let (iterations, horizon) = (inputs.scalar::<i64>("iterations"), inputs.scalar::<f64>("horizon"));
    Version::new((), move |()| {
        let (mut re, mut im) = (Grid::zeros_with([ys.len(), xs.len()]), Grid::zeros_with([ys.len(), xs.len()]));
        let mut counts = Tensor::<i64, _>::zeros_in(re.shape());
        for n in 0..iterations {
            fuse_mut!(mut re, mut im, mut counts, x = &xs, y = ys.at(ix![.., None]), n => {
                if *re * *re + *im * *im < horizon * horizon {
                    (*re, *im, *counts) = (*re * *re - *im * *im + x, 2.0 * *re * *im + y, n);
                }
            });
        }
        fuse_mut!(mut counts => if *counts == iterations - 1 { *counts = 0 });
        (re, im, counts)
    })
}

pub fn azimint_hist(inputs: &Inputs) -> Version {
    let [data, radius]: [Vector; 2] = ["data", "radius"].map(|name| inputs.tensor(name));
    let bins = inputs.scalar::<usize>("bins");
    Version::new((), move |()| {
        let (low, high) = (radius.min_all(), radius.max_all());
        let (per_unit, last) = (bins as f64 / (high - low), bins as i32 - 1);
        let bin = fuse!(radius => math::cast::<i32>((radius - low) * per_unit).min(last)).to_tensor();
        let zeros = Tensor::<f64, shape![dyn Y]>::zeros_with([bins]);
        zeros.spread_add::<0>(&bin, &data).expect("a bin") / zeros.spread_add::<0>(&bin, 1.0).expect("a bin")
    })
}
