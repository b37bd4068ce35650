//! Stencils on grids.

use super::{cross, inner_row};
use crate::inputs::Inputs;
use crate::version::Version;

pub fn jacobi_2d(inputs: &Inputs) -> Version {
    fn sweep(from: &[f64], to: &mut [f64], [height, width]: [usize; 2]) {
        for i in 1..height - 1 {
            let ([centre, left, right, previous, next], out) = (cross(from, width, i), inner_row(to, width, i));
            for j in 0..out.len() {
                out[j] = 0.2 * (centre[j] + left[j] + right[j] + next[j] + previous[j]);
            }
        }
    }
    let (dims, steps) = (inputs.dims("a"), inputs.scalar::<usize>("steps"));
    Version::new((inputs.vec("a"), inputs.vec("b")), move |(a, b)| {
        for _ in 0..steps {
            sweep(a, b, dims);
            sweep(b, a, dims);
        }
    })
}

pub fn heat_3d(inputs: &Inputs) -> Version {
    fn sweep(from: &[f64], to: &mut [f64], [depth, height, width]: [usize; 3]) {
        for row in (1..depth - 1).flat_map(|i| i * height + 1..(i + 1) * height - 1) {
            let [centre, left, right, previous, next] = cross(from, width, row);
            let front = &from[(row - height) * width + 1..][..centre.len()];
            let back = &from[(row + height) * width + 1..][..centre.len()];
            let out = inner_row(to, width, row);
            for k in 0..out.len() {
                let curve = |after: &[f64], before: &[f64]| 0.125 * (after[k] - 2.0 * centre[k] + before[k]);
                out[k] = curve(back, front) + curve(next, previous) + curve(right, left) + centre[k];
            }
        }
    }
    let (dims, steps) = (inputs.dims("a"), inputs.scalar::<usize>("steps"));
    Version::new((inputs.vec("a"), inputs.vec("b")), move |(a, b)| {
        for _ in 0..steps {
            sweep(a, b, dims);
            sweep(b, a, dims);
        }
    })
}

pub fn hdiff(inputs: &Inputs) -> Version {
    fn diffuse(out: &mut [f64], field: &[f64], coeff: &[f64], [_, width, depth]: [usize; 3]) {
        let len = width * depth;
        let limited = |flux: f64, slope: f64| if flux * slope > 0.0 { 0.0 } else { flux };
        for (i, (out, coeff)) in out.chunks_exact_mut(len).zip(coeff.chunks_exact(len)).enumerate() {
            let at = |down: usize, across: usize| &field[((i + down) * (width + 4) + across) * depth..][..len];
            let (nn, ss) = (at(0, 2), at(4, 2));
            let (nw, n, ne) = (at(1, 1), at(1, 2), at(1, 3));
            let (ww, w, c, e, ee) = (at(2, 0), at(2, 1), at(2, 2), at(2, 3), at(2, 4));
            let (sw, s, se) = (at(3, 1), at(3, 2), at(3, 3));
            for k in 0..len {
                let here = 4.0 * c[k] - (s[k] + n[k] + e[k] + w[k]);
                let north = 4.0 * n[k] - (c[k] + nn[k] + ne[k] + nw[k]);
                let south = 4.0 * s[k] - (ss[k] + c[k] + se[k] + sw[k]);
                let west = 4.0 * w[k] - (sw[k] + nw[k] + c[k] + ww[k]);
                let east = 4.0 * e[k] - (se[k] + ne[k] + ee[k] + c[k]);
                let down = limited(south - here, s[k] - c[k]) - limited(here - north, c[k] - n[k]);
                let across = limited(east - here, e[k] - c[k]) - limited(here - west, c[k] - w[k]);
                out[k] = c[k] - coeff[k] * (down + across);
            }
        }
    }
    let (dims, field, coeff) = (inputs.dims("out"), inputs.vec("field"), inputs.vec("coeff"));
    Version::new(inputs.vec("out"), move |out| diffuse(out, &field, &coeff, dims))
}

pub fn fdtd_2d(inputs: &Inputs) -> Version {
    fn step(ex: &mut [f64], ey: &mut [f64], hz: &mut [f64], width: usize, source: f64) {
        ey[..width].fill(source);
        for ((ey, here), above) in ey[width..].iter_mut().zip(&hz[width..]).zip(&*hz) {
            *ey -= 0.5 * (here - above);
        }
        for (ex, hz) in ex.chunks_exact_mut(width).zip(hz.chunks_exact(width)) {
            for ((ex, here), left) in ex[1..].iter_mut().zip(&hz[1..]).zip(hz) {
                *ex -= 0.5 * (here - left);
            }
        }
        let len = width - 1;
        for at in (0..hz.len() - width).step_by(width) {
            let (hz, ex_here, ex_right) = (&mut hz[at..][..len], &ex[at..][..len], &ex[at + 1..][..len]);
            let (ey_here, ey_below) = (&ey[at..][..len], &ey[at + width..][..len]);
            for j in 0..len {
                hz[j] -= 0.7 * (ex_right[j] - ex_here[j] + ey_below[j] - ey_here[j]);
            }
        }
    }
    let ([_, width], sources) = (inputs.dims("hz"), inputs.vec::<f64>("source"));
    Version::new((inputs.vec("ex"), inputs.vec("ey"), inputs.vec("hz")), move |(ex, ey, hz)| {
        sources.iter().for_each(|&source| step(ex, ey, hz, width, source));
    })
}
