//! Our side of each operation in operations.py. Every pair of operation and type adds to the build, so `f32` has nearly
//! all operations, and each other type a few of each kind.

use half::{bf16, f16};
use num_complex::{Complex32 as c32, Complex64 as c64};
use shapebound::prelude::*;

use crate::{Outcome, serve};

/// `--operation` lists names in this variable, each followed by a space, so that no others are compiled.
const fn is_wanted(name: &str) -> bool {
    let Some(list) = option_env!("SWEEP_OPERATIONS") else { return true };
    let (mut rest, mut wanted) = (list.as_bytes(), name.as_bytes());
    let mut matches = true;
    while let [byte, later @ ..] = rest {
        match wanted {
            [] if matches && *byte == b' ' => return true,
            _ if *byte == b' ' => (matches, wanted) = (true, name.as_bytes()),
            [next, others @ ..] if *next == *byte => wanted = others,
            _ => matches = false,
        }
        rest = later;
    }
    false
}

macro_rules! operations {
    (|$x:ident, $v:ident| $($name:ident: $($type:ident)+ => $body:expr;)+) => {
        pub const OPERATIONS: &[(&str, &str, fn() -> Outcome)] = &[$($(
            (stringify!($name), stringify!($type), || {
                if const { !is_wanted(stringify!($name)) } {
                    return Err("this build leaves the operation out".into());
                }
                serve::<$type, _>(|$x| {
                    let $v = &$x.views;
                    $body
                })
            }),
        )+)+];
    };
}

operations! {
    |x, v|
    add: f32 f64 f16 bf16 i32 i64 u8 => v[0].try_add(&v[1]);
    mul: f32 f16 i32 => v[0].try_mul(&v[1]);
    div: f32 f64 => v[0].try_div(&v[1]);
    maximum: f32 bf16 => v[0].maximum(&v[1]);
    greater: f32 f16 => v[0].greater(&v[1]);
    select: f32 => x.mask.select(&v[0], &v[1]);
    to_f32: f16 bf16 i32 u8 => Ok(v[0].cast::<f32>());
    to_f16: f32 => Ok(v[0].cast::<f16>());

    exp: f32 f64 f16 => Ok(v[0].exp());
    ln: f32 => Ok(v[0].ln());
    sin: f64 => Ok(v[0].sin());
    tanh: f32 => Ok(v[0].tanh());
    exp_m1: f32 => Ok(v[0].exp_m1());
    ln_1p: f32 => Ok(v[0].ln_1p());
    log2: f32 => Ok(v[0].log2());
    log10: f64 => Ok(v[0].log10());
    tan: f32 => Ok(v[0].tan());
    asin: f32 => Ok(v[0].asin());
    acos: f64 => Ok(v[0].acos());
    atan: f32 => Ok(v[0].atan());
    sinh: f64 => Ok(v[0].sinh());
    cosh: f32 => Ok(v[0].cosh());
    asinh: f32 => Ok(v[0].asinh());
    acosh: f32 => Ok(v[0].acosh());
    atanh: f32 => Ok(v[0].atanh());
    atan2: f32 => v[0].atan2(&v[1]);
    hypot: f32 => v[0].hypot(&v[1]);
    logaddexp: f32 => v[0].logaddexp(&v[1]);
    sign: f32 => Ok(v[0].sign());
    trunc: f32 => Ok(v[0].trunc());
    is_infinite: f32 => Ok(v[0].is_infinite());
    is_sign_negative: f32 => Ok(v[0].is_sign_negative());
    copysign: f32 => v[0].copysign(&v[1]);
    next_after: f32 => v[0].next_after(&v[1]);
    div_floor: f64 => v[0].div_floor(&v[1]);
    mod_floor: f32 => v[0].mod_floor(&v[1]);
    gelu: f32 bf16 => Ok(v[0].gelu());
    pow: f32 => v[0].pow(x.arguments[0] as f32);

    sum: f32 f64 f16 bf16 i32 => v[0].sum_axes(&x.axes());
    mean: f32 => v[0].mean_axes(&x.axes());
    max: f32 f16 u8 => v[0].max_axes(&x.axes());
    var: f32 => v[0].var(x.axis());
    nansum: f32 => v[0].nansum(x.axis());
    count_nonzero: u8 => v[0].count_nonzero(x.axis());
    vecdot: f32 => v[0].vecdot(x.axis(), &v[1]);
    argmax: f32 i32 => v[0].argmax(x.axis());

    cumsum: f32 f64 i64 => v[0].cumsum(x.axis());
    cumprod: f32 => v[0].cumprod(x.axis());
    diff: f32 => v[0].diff(x.axis());
    softmax: f32 f16 => v[0].softmax(x.axis());
    layer_norm: f32 => v[0].layer_norm(&v[1], &v[2], 1e-5);

    sort: f32 f64 i32 => v[0].sort(x.axis());
    argsort: f32 i64 u8 => v[0].argsort(x.axis());
    topk: f32 => v[0].topk(x.axis(), x.count(1)).map(|(values, _)| values);
    searchsorted: f32 => v[0].searchsorted(&v[1]);
    isin: f32 i32 => Ok(v[0].isin(&v[1]));
    unique: f32 i32 => Ok(v[0].unique());
    unique_inverse: i64 => Ok(v[0].unique_inverse().1);
    median: f32 => v[0].median(x.axis());
    quantile: f64 => v[0].quantile(x.axis(), x.arguments[1]);
    histogram: f32 => v[0].histogram(x.count(0), Some((-2.0, 2.0))).map(|(counts, _)| counts);
    bincount: i64 => v[0].bincount(0);

    copy: f32 f64 f16 u8 => Ok(v[0].to_tensor());
    cat: f32 u8 => v[0].cat(x.axis(), &v[1]);
    pad: f32 => v[0].pad(x.axis(), x.count(1), x.count(2), 0.0);
    roll: f32 u8 => v[0].roll(x.axis(), x.arguments[1] as isize);
    repeat: f32 u8 => v[0].repeat_interleave(x.axis(), x.count(1));
    repeat_by: f32 => v[0].repeat_interleave_by(x.axis(), x.index.cast::<usize>());

    index_select: f32 u8 => v[0].index_select(x.axis(), &x.index);
    gather: f32 => v[0].gather(x.axis(), &x.index);
    masked_select: f32 => v[0].masked_select(&x.mask);

    matmul: f32 f64 bf16 => v[0].matmul(&v[1]);
    tensordot: f32 => v[0].tensordot(&[x.axis()], &[x.count(1) as isize], &v[1]);
    cov: f32 => v[0].cov();
    solve: f64 => v[0].solve(&v[1]);

    fft: c32 c64 f32 => v[0].fft(x.axis());
    rfft: f32 f64 => v[0].rfft(x.axis());
    irfft: c32 => v[0].irfft(x.axis(), x.count(1));
    rfftn: f32 => v[0].rfftn(&x.axes());

    inverse: f64 => v[0].inverse();
    cholesky: f64 => v[0].cholesky();
    eigvalsh: f64 => v[0].eigvalsh();
    svdvals: f64 => v[0].svdvals();
    qr: f64 => v[0].qr().map(|(_, r)| r.abs());
    lstsq: f64 => v[0].lstsq(&v[1]);

    conv2d: f32 => {
        v[0].conv2d(&v[1], ConvOptions::new().stride([x.count(0); 2]).padding([x.count(1); 2]).groups(x.count(2)))
    };
    max_pool2d: f32 => v[0].max_pool2d(PoolOptions::new([x.count(0); 2]).stride([x.count(1); 2]));
}
