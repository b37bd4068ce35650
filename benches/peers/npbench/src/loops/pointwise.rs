//! Programs that visit each element or row on its own.

use crate::inputs::Inputs;
use crate::version::Version;

pub fn arc_distance(inputs: &Inputs) -> Version {
    let [theta_1, phi_1, theta_2, phi_2] = ["theta_1", "phi_1", "theta_2", "phi_2"].map(|name| inputs.vec::<f64>(name));
    Version::new((), move |()| {
        let distances = theta_1.iter().zip(&phi_1).zip(theta_2.iter().zip(&phi_2)).map(|((t1, p1), (t2, p2))| {
            let h = ((t2 - t1) / 2.0).sin().powi(2) + t1.cos() * t2.cos() * ((p2 - p1) / 2.0).sin().powi(2);
            2.0 * h.sqrt().atan2((1.0 - h).sqrt())
        });
        distances.collect::<Vec<_>>()
    })
}

pub fn compute(inputs: &Inputs) -> Version {
    let [x, y] = ["x", "y"].map(|name| inputs.vec::<i64>(name));
    let [a, b, c] = ["a", "b", "c"].map(|name| inputs.scalar::<i64>(name));
    Version::new((), move |()| x.iter().zip(&y).map(|(&x, &y)| x.clamp(2, 10) * a + y * b + c).collect::<Vec<_>>())
}

pub fn softmax(inputs: &Inputs) -> Version {
    let ([_, _, _, len], x) = (inputs.dims("x"), inputs.vec::<f32>("x"));
    Version::new((), move |()| {
        let mut out = Vec::with_capacity(x.len());
        for row in x.chunks_exact(len) {
            let (start, largest) = (out.len(), row.iter().copied().fold(f32::NEG_INFINITY, f32::max));
            out.extend(row.iter().map(|x| (x - largest).exp()));
            let share = 1.0 / out[start..].iter().sum::<f32>();
            out[start..].iter_mut().for_each(|x| *x *= share);
        }
        out
    })
}

pub fn mandelbrot1(inputs: &Inputs) -> Version {
    let [xs, ys] = ["xs", "ys"].map(|name| inputs.vec::<f64>(name));
    let (iterations, horizon) = (inputs.scalar::<i64>("iterations"), inputs.scalar::<f64>("horizon"));
    Version::new((), move |()| {
        let len = xs.len() * ys.len();
        let (mut points, mut counts) = (Vec::with_capacity(len), Vec::with_capacity(len));
        for y in &ys {
            for x in &xs {
                let (mut re, mut im, mut n) = (0.0, 0.0, 0);
                while n < iterations && re * re + im * im < horizon * horizon {
                    (re, im, n) = (re * re - im * im + x, 2.0 * re * im + y, n + 1);
                }
                points.push(num_complex::Complex::new(re, im));
                counts.push(if n == iterations { 0 } else { n - 1 });
            }
        }
        (points, counts)
    })
}

pub fn azimint_hist(inputs: &Inputs) -> Version {
    let [data, radius] = ["data", "radius"].map(|name| inputs.vec::<f64>(name));
    let bins = inputs.scalar::<usize>("bins");
    Version::new((), move |()| {
        let widen = |(low, high): (f64, f64), &r: &f64| (low.min(r), high.max(r));
        let (low, high) = radius.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
        let (per_unit, mut totals) = (bins as f64 / (high - low), vec![(0.0, 0.0); bins]);
        for (r, weight) in radius.iter().zip(&data) {
            let (sum, count) = &mut totals[(((r - low) * per_unit) as u32 as usize).min(bins - 1)];
            *sum += weight;
            *count += 1.0;
        }
        totals.iter().map(|(sum, count)| sum / count).collect::<Vec<f64>>()
    })
}
