//! The rows of `src/ops/table/`, as calls by name. A new row needs no edit here.

use half::{bf16, f16};
use num_complex::Complex;
use shapebound::{DType, Result, prelude::*};

use crate::array::{Array, Typed};
use crate::dispatch::{Call, one};

pub struct Row {
    pub name: &'static str,
    /// The number of tensors that it takes.
    pub operands: usize,
    /// The names of its scalar arguments.
    pub arguments: &'static [&'static str],
    /// Its form for each element type that it accepts.
    pub forms: Vec<(DType, fn(&Call) -> Result<Vec<Array>>)>,
}

/// Lists `$run` for each type that has the bound.
macro_rules! forms {
    ($run:ident: Element) => { [forms!($run: Ordered), forms!($run: Complex)].concat() };
    ($run:ident: Ordered) => { [forms!($run: Bits), forms!($run: Float)].concat() };
    ($run:ident: Number) => { [forms!($run: Real), forms!($run: Complex)].concat() };
    ($run:ident: RealOrComplex) => { forms!($run: Number) };
    ($run:ident: Real) => { [forms!($run: Integer), forms!($run: Float)].concat() };
    ($run:ident: Inexact) => { [forms!($run: Float), forms!($run: Complex)].concat() };
    ($run:ident: Bits) => { [forms!($run; bool), forms!($run: Integer)].concat() };
    ($run:ident: Integer) => { forms!($run; i8, i16, i32, i64, u8, u16, u32, u64, usize) };
    ($run:ident: Float) => { forms!($run; f16, bf16, f32, f64) };
    ($run:ident: Complex) => { forms!($run; Complex<f32>, Complex<f64>) };
    ($run:ident; $($type:ty),+) => { vec![$((<$type>::DTYPE, $run::<$type> as fn(&Call) -> _)),+] };
}

macro_rules! unary_rows {
    ($($(#[$doc:meta])+ fn $name:ident($($argument:ident),*): $bound:tt -> $out:ty = $kernel:ident, $($example:literal)+;)+) => {
        [$({
            fn run<T: $bound + Typed>(call: &Call) -> Result<Vec<Array>> {
                Ok(one(call.operand::<T>(0).view().$name($(call.saturated(stringify!($argument))),*)))
            }
            Row { name: stringify!($name), operands: 1, arguments: &[$(stringify!($argument)),*], forms: forms!(run: $bound) }
        }),+]
    };
}

macro_rules! binary_rows {
    ($bounds:tt $(
        $(#[$doc:meta])+
        fn $name:ident($rhs:ident $(, $argument:ident)*): $bound:tt -> $out:ty = $kernel:ident, $($example:literal)+;
    )+) => {
        [$({
            fn run<T: $bound + Typed>(call: &Call) -> Result<Vec<Array>> {
                let (left, right) = (call.operand::<T>(0), call.operand::<T>(1));
                left.view().$name(right.view() $(, call.saturated(stringify!($argument)))*).map(one)
            }
            Row { name: stringify!($name), operands: 2, arguments: &[$(stringify!($argument)),*], forms: forms!(run: $bound) }
        }),+]
    };
}

macro_rules! complex_rows {
    ($($(#[$doc:meta])+ fn $name:ident(): Float -> $out:ty = $kernel:ident, $($example:literal)+;)+) => {
        [$(Row {
            name: stringify!($name),
            operands: 1,
            arguments: &[],
            forms: vec![
                (DType::ComplexF32, |call| Ok(one(call.operand::<Complex<f32>>(0).view().$name()))),
                (DType::ComplexF64, |call| Ok(one(call.operand::<Complex<f64>>(0).view().$name()))),
            ],
        }),+]
    };
}

pub static ROWS: std::sync::LazyLock<Vec<Row>> = std::sync::LazyLock::new(|| {
    let unary = include!("../../src/ops/table/unary.rs");
    let binary = include!("../../src/ops/table/binary.rs");
    let complex = include!("../../src/ops/table/complex.rs");
    unary.into_iter().chain(binary).chain(complex).collect()
});

/// The method for an operation of the cases, which call the comparisons as PyTorch does.
pub fn method(op: &str) -> &str {
    match op {
        "eq" => "equal",
        "ne" => "not_equal",
        "lt" => "less",
        "le" => "less_equal",
        "gt" => "greater",
        "ge" => "greater_equal",
        _ => op,
    }
}

/// `None` if no row has this name and element type.
pub fn run(call: &Call, dtype: DType) -> Option<Result<Vec<Array>>> {
    let rows = ROWS.iter().filter(|row| row.name == method(&call.op));
    rows.flat_map(|row| &row.forms).find(|form| form.0 == dtype).map(|form| form.1(call))
}
