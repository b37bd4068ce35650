//! Attention and its gradients by their definitions, for operands of rank 4 with one batch.

use shapebound::prelude::*;

use super::{Form, Problem};

/// The result, and for this gradient of it those of the queries, keys, values and any bias.
pub fn attend(problem: &Problem, gradient: Option<&DynTensor<f64>>) -> Vec<DynTensor<f64>> {
    let [q, k, v] = &problem.operands;
    let (&[batch, heads, queries, width], &[_, groups, keys, value_width]) = (q.dims(), v.dims()) else { panic!() };
    let scale = problem.scale.unwrap_or((width as f64).sqrt().recip());
    let zeros = |dims: &[usize]| DynTensor::<f64>::zeros(dims).unwrap();
    let mut out = zeros(&[batch, heads, queries, value_width]);
    let [mut dq, mut dk, mut dv] = [q, k, v].map(|x| zeros(x.dims()));
    let mut d_bias = if let Form::Bias(bias) = &problem.form { Some(zeros(bias.dims())) } else { None };

    for row in 0..batch * heads * queries {
        let (head, query) = (row / queries, row % queries);
        let first_key = head / (heads / groups) * keys;
        let place_in = |mask: &DynTensor<f64>, key: usize| {
            let index = [head / heads, head % heads, query, key];
            index.iter().zip(mask.dims()).fold(0, |place, (at, len)| place * len + at % len)
        };
        let bias = |key: usize| match &problem.form {
            Form::Causal if key + queries > query + keys => f64::NEG_INFINITY,
            Form::Plain | Form::Causal => 0.0,
            Form::Mask(mask) => mask.as_slice().unwrap()[place_in(mask, key)].ln(),
            Form::Bias(bias) => bias.as_slice().unwrap()[place_in(bias, key)],
        };
        let seen = (0..keys).map(|key| (key, bias(key))).filter(|&(_, bias)| bias != f64::NEG_INFINITY);
        let weigh =
            |(key, bias): (usize, f64)| (key, (scale * dot(line(q, row), line(k, first_key + key)) + bias).exp());
        let weights: Vec<_> = seen.map(weigh).collect();
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        for &(key, weight) in &weights {
            add(&mut out, row, weight / total, line(v, first_key + key));
        }

        let Some(gradient) = gradient.map(|gradient| line(gradient, row)) else { continue };
        let mean = dot(gradient, line(&out, row));
        for &(key, weight) in &weights {
            let slope = weight / total * (dot(gradient, line(v, first_key + key)) - mean);
            add(&mut dq, row, scale * slope, line(k, first_key + key));
            add(&mut dk, first_key + key, scale * slope, line(q, row));
            add(&mut dv, first_key + key, weight / total, gradient);
            if let Some(d_bias) = &mut d_bias {
                let place = place_in(d_bias, key);
                d_bias.as_mut_slice().unwrap()[place] += slope;
            }
        }
    }
    [out, dq, dk, dv].into_iter().chain(d_bias).collect()
}

fn line(x: &DynTensor<f64>, row: usize) -> &[f64] {
    &x.as_slice().unwrap()[row * x.dims()[3]..][..x.dims()[3]]
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn add(to: &mut DynTensor<f64>, row: usize, factor: f64, line: &[f64]) {
    to.as_mut_slice().unwrap()[row * line.len()..].iter_mut().zip(line).for_each(|(to, x)| *to += factor * x);
}
