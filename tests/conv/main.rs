//! Convolution with a bias, transposed convolution, adaptive pooling, and the gradients of convolution and pooling.

#![cfg(feature = "rayon")]

/// Runs a case's operation on a slice of tensors, or of variables.
macro_rules! apply {
    ($case:expr, $operands:expr) => {
        match $operands {
            [x, weight, bias] => apply!($case, x, (weight, bias)),
            [x, weight] => apply!($case, x, weight),
            [x] => match &*$case.op {
                "max_pool2d" => x.max_pool2d($crate::pool_options($case)),
                "avg_pool2d" => x.avg_pool2d($crate::pool_options($case)),
                _ => x.adaptive_avg_pool2d($crate::setting($case, "bins")),
            },
            _ => unreachable!(),
        }
    };
    ($case:expr, $x:expr, $filters:expr) => {
        match &*$case.op {
            "conv1d" => $x.conv1d($filters, $crate::conv_options($case)),
            "conv2d" => $x.conv2d($filters, $crate::conv_options($case)),
            "conv_transpose1d" => $x.conv_transpose1d($filters, $crate::conv_options($case)),
            _ => $x.conv_transpose2d($filters, $crate::conv_options($case)),
        }
    };
}

#[cfg(feature = "autodiff")]
mod gradients;
mod layers;
mod naive;
#[path = "../support/mod.rs"]
mod support;
mod typed;

use shapebound::{Result, prelude::*};
use support::Case;

fn setting<const AXES: usize>(case: &Case, name: &str) -> [usize; AXES] {
    std::array::from_fn(|axis| case.arguments[name][axis].as_u64().unwrap_or(0) as usize)
}

fn conv_options<const AXES: usize>(case: &Case) -> ConvOptions<AXES> {
    let [stride, padding, extra, dilation] =
        ["stride", "padding", "output_padding", "dilation"].map(|name| setting(case, name));
    let groups = case.arguments["groups"].as_u64().unwrap() as usize;
    ConvOptions::new().stride(stride).padding(padding).output_padding(extra).dilation(dilation).groups(groups)
}

fn pool_options(case: &Case) -> PoolOptions<2> {
    PoolOptions::new(setting(case, "window")).stride(setting(case, "stride")).padding(setting(case, "padding"))
}

fn cases() -> Vec<Case> {
    support::cases(include_str!("cases.jsonl"))
}

#[test]
fn results_are_those_of_pytorch() {
    for mut case in cases() {
        case.results.iter_mut().for_each(|results| results.truncate(1));
        let got: Result<_> = apply!(&case, &case.operands[..]);
        case.check(got.map(|result| vec![result]), 1e-12);
    }
}
