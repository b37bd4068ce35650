//! Attention, against PyTorch and against plain loops.

#![cfg(all(feature = "rayon", feature = "half"))]

#[cfg(feature = "autodiff")]
mod gradients;
mod naive;
mod results;
#[path = "../support/mod.rs"]
mod support;
mod types;

use shapebound::{Result, prelude::*};
use support::{Case, Draws};

/// Operands in `f64`, whose values every float type holds.
#[derive(Clone)]
struct Problem {
    /// Queries, keys and values.
    operands: [DynTensor<f64>; 3],
    form: Form,
    scale: Option<f64>,
}

#[derive(Clone)]
enum Form {
    Plain,
    Causal,
    /// Of ones and zeros.
    Mask(DynTensor<f64>),
    Bias(DynTensor<f64>),
}

fn torch_cases() -> impl Iterator<Item = (Problem, Case)> {
    support::cases(include_str!("cases.jsonl")).into_iter().map(|case| {
        let form = match &*case.op {
            "plain" => Form::Plain,
            "causal" => Form::Causal,
            "mask" => Form::Mask(case.operands[3].clone()),
            _ => Form::Bias(case.operands[3].clone()),
        };
        let operands = [0, 1, 2].map(|at| case.operands[at].clone());
        (Problem { operands, form, scale: case.arguments["scale"].as_f64() }, case)
    })
}

impl Problem {
    /// Its lengths lie on both sides of each vector, strip, tile and block, and of the work that threads share.
    fn draw(draws: &mut Draws) -> Self {
        loop {
            let (batch, groups) = (draws.pick(&[1, 1, 2, 5]), draws.pick(&[1, 1, 2, 3]));
            let heads = groups * draws.pick(&[1, 1, 2, 3, 7]);
            let queries = draws.pick(&[1, 1, 1, 2, 4, 9, 25, 50, 130, 390]);
            let keys = draws.pick(&[1, 3, 16, 17, 50, 129, 260, 530, 801]);
            let [width, value_width] = [(); 2].map(|()| draws.pick(&[1, 3, 8, 16, 21, 40, 64, 130]));
            if batch * (heads * queries + 4 * groups) * (keys + 8) * (width + value_width + 32) <= 1_500_000 {
                return Self::of_lens(draws, [batch, heads, groups, queries, keys, width, value_width]);
            }
        }
    }

    fn of_lens(draws: &mut Draws, [batch, heads, groups, queries, keys, width, value_width]: [usize; 7]) -> Self {
        let operands = [[heads, queries, width], [groups, keys, width], [groups, keys, value_width]]
            .map(|[a, b, c]| draws.tensor(&[batch, a, b, c]));
        let dims = [batch, heads, queries, keys].map(|len| draws.pick(&[1, len, len]));
        // Each row ends in hidden keys, so that whole blocks are skipped.
        let (mut bias, longest) = (draws.tensor::<f64>(&dims), draws.pick(&[dims[3], 2 * dims[3]]));
        for row in bias.as_mut_slice().unwrap().chunks_mut(dims[3]) {
            let end = draws.below(longest + 1);
            row.iter_mut()
                .enumerate()
                .filter(|(at, x)| *at >= end || **x < -1.5)
                .for_each(|(_, x)| *x = -f64::INFINITY);
        }
        let scale = draws.pick(&[None, Some(0.25)]);
        let (form, scale) = match draws.below(4) {
            0 => (Form::Plain, None),
            1 => (Form::Causal, None),
            2 => (Form::Mask(bias.map(|x| f64::from(x.is_finite()))), scale),
            _ => (Form::Bias(bias), scale),
        };
        Self { operands, form, scale }
    }

    /// Our result in `T`, from operands with random strides.
    fn attend<T: Float>(&self, draws: &mut Draws) -> Result<DynTensor<f64>> {
        let mut scatter = |x: &DynTensor<f64>| draws.scatter(&x.cast::<T>());
        let operands = self.operands.each_ref().map(&mut scatter);
        let [q, k, v] = operands.each_ref().map(|x| x.view());
        let result = match &self.form {
            Form::Plain => q.attention(k, v),
            Form::Causal => q.causal_attention(k, v),
            Form::Mask(mask) => q.masked_attention(k, v, mask.not_equal(0.0)?, self.scale),
            Form::Bias(bias) => q.masked_attention(k, v, scatter(bias).view(), self.scale),
        };
        Ok(result?.cast())
    }

    fn describe(&self) -> String {
        let form = match &self.form {
            Form::Plain => "plain".into(),
            Form::Causal => "causal".into(),
            Form::Mask(mask) => format!("mask {:?}", mask.dims()),
            Form::Bias(bias) => format!("bias {:?}", bias.dims()),
        };
        format!("{form} of {:?}", self.operands.each_ref().map(|x| x.dims()))
    }
}

fn bits(x: &DynTensor<f64>) -> Vec<u64> {
    x.iter().map(|x| x.to_bits()).collect()
}
