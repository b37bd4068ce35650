//! Calls an operation on dynamic variables by its name.

use serde_json::Value;
use shapebound::{Result, autodiff::DynVar, prelude::*};

/// The operation of each `match` arm is the method of the same name.
macro_rules! methods {
    ($op:ident, $x:ident: $($arguments:tt $wrap:ident [$($name:ident)+])+) => {
        match $op {
            $($(stringify!($name) => return $wrap($x.$name $arguments),)+)+
            _ => {}
        }
    };
}

pub fn apply<'t>(op: &str, arguments: &Value, operands: &[DynVar<'t, f64>]) -> Result<DynVar<'t, f64>> {
    use std::convert::identity as fallible;

    let signed: Vec<_> =
        arguments.as_array().unwrap().iter().filter_map(|each| Some(each.as_i64()? as isize)).collect();
    let (lens, text) = (Vec::from_iter(signed.iter().map(|&each| each as usize)), || arguments[0].as_str().unwrap());
    let (x, list) = (operands[0], |from: usize| DynView::from_slice(&lens[from..], &[lens.len() - from]).unwrap());
    methods! { op, x:
        () Ok [
            abs relu square sign floor ceil trunc round recip sqrt exp exp_m1 ln ln_1p log2 log10 sin cos tan asin acos atan
            sinh cosh tanh asinh acosh atanh erf sigmoid silu gelu gelu_tanh flatten squeeze_all
            sum_all mean_all prod_all logsumexp_all norm_all var_all std_all nansum_all nanmean_all
        ]
        () fallible [t trace inverse max_all min_all]
        (1.0) Ok [var_corrected_all std_corrected_all]
        (-0.5, 1.0) Ok [clamp]
        (operands[1]) fallible [
            maximum minimum pow div_floor mod_floor atan2 hypot logaddexp copysign next_after matmul dot outer cross solve
        ]
        (operands[1], operands[2]) fallible [linear scale_shift]
        (operands[1], operands[2], 0.125) fallible [layer_norm]
        (operands[1], 0.125) fallible [rms_norm]
        (signed[0]) fallible [
            sum mean prod max min logsumexp norm var std nansum nanmean nanmax nanmin softmax log_softmax cumsum
            sum_keepdim mean_keepdim prod_keepdim max_keepdim min_keepdim logsumexp_keepdim norm_keepdim var_keepdim
            std_keepdim nansum_keepdim nanmean_keepdim flip flatten_from unsqueeze diagonal_at diff tril triu
        ]
        (signed[0], 1.0) fallible [var_corrected var_corrected_keepdim std_corrected std_corrected_keepdim]
        (&signed) fallible [sum_axes mean_axes max_axes min_axes nanmean_axes permute]
        (&lens) fallible [reshape broadcast_to repeat]
        (signed[0], signed[1]) fallible [transpose moveaxis roll]
        (signed[0], lens[1]) fallible [index_axis repeat_interleave]
        (signed[0], lens[1], lens[2]) fallible [narrow]
        (signed[0], lens[1], lens[2], 0.5) fallible [pad]
        (signed[0], .., signed[1]) fallible [slice_step]
        (signed[0], list(1)) fallible [index_select]
        (list(0)) fallible [take]
        (list(0).reshape(&[2, 2])?) fallible [embedding]
        (x.greater(0.0)?, 0.5) fallible [masked_fill]
        (ix![-1, None, 1.., ..;-1]) fallible [at]
        (text(), &[("k", 2)]) fallible [rearrange reduce_sum reduce_mean reduce_max reduce_min reduce_prod]
    }
    let product = |parts: Vec<DynVar<'t, f64>>| parts[0].try_mul(parts[1]);
    match op {
        "neg" => Ok(-x),
        "add" => x.try_add(operands[1]),
        "sub" => x.try_sub(operands[1]),
        "mul" => x.try_mul(operands[1]),
        "div" => x.try_div(operands[1]),
        "rem" => x.try_rem(operands[1]),
        "matmul_of_transposes" => x.t()?.matmul(operands[1].t()?),
        "einsum" => DynVar::einsum(text(), operands),
        "select" => DynVar::select(x.greater(operands[1])?, x, operands[1]),
        "cat" => DynVar::cat_all(signed[0], operands),
        "stack" => DynVar::stack(signed[0], operands),
        "chunk" => product(x.chunk(signed[0], lens[1])?),
        "unbind" => product(x.unbind(signed[0])?),
        "gather" if x.rank() == 0 => x.gather(0, list(1)),
        "gather" => {
            let (mut column, mut dims) = (vec![1; x.rank()], x.dims().to_vec());
            (column[lens[0]], dims[lens[0]]) = (lens.len() - 1, lens.len() - 1);
            x.gather(signed[0], list(1).reshape_view(&column)?.broadcast_to(&dims)?)
        }
        _ => panic!("no operation is named {op}"),
    }
}

/// The sum in which the element at flat position `i` counts `i % 7 - 2` times.
pub fn weighted_sum<T: Float>(y: DynVar<'_, T>) -> DynVar<'_, T> {
    let counts = (0..y.len()).map(|at| T::lit((at % 7) as f64 - 2.0)).collect();
    (y * DynTensor::from_vec(counts, y.dims()).unwrap()).sum_all()
}
