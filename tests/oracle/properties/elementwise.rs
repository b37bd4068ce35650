//! Functions of each element, and of each pair.

use std::cmp::Ordering::{Equal, Greater, Less};
use std::f64::consts::{FRAC_2_PI, SQRT_2};

use num_complex::Complex;
use serde_json::json;
use shapebound::{DType, DynTensor};

use super::draw::{Draw, Values};
use super::naive::broadcast;
use super::*;
use crate::array::{Num, dtype_name};
use crate::dispatch::Form;
use crate::placement::Placement;
use crate::table::ROWS;

#[test]
fn functions_of_pairs() {
    check(&[
        ("add sub mul div", NUMBERS, operator),
        ("rem", REALS, operator),
        ("bitand bitor bitxor", BITS, operator),
        ("shl shr", INTEGERS, operator),
        ("pow", REALS, binary),
        ("maximum minimum lt le gt ge", ORDERED, binary),
        ("eq ne", EVERY, binary),
    ]);
}

#[test]
fn functions_of_each_element() {
    check(&[
        ("neg", NUMBERS, unary),
        ("not", BITS, unary),
        ("abs square relu clamp", REALS, unary),
        ("recip", INEXACT, unary),
        ("floor ceil round is_nan is_finite", FLOATS, unary),
        ("conj re im magnitude", COMPLEX, unary),
        ("cast", EVERY, unary),
        ("sqrt exp ln sin cos tanh erf sigmoid silu gelu gelu_tanh", FLOATS, smooth),
    ]);
}

/// The cases pin each row's values. This holds it to them at any shape and strides.
#[test]
fn every_row_of_the_table_agrees_with_itself_on_plain_vectors() {
    for row in ROWS.iter() {
        let dtypes: Vec<DType> = row.forms.iter().map(|form| form.0).collect();
        check(&[(row.name, &dtypes, on_plain_vectors)]);
    }
}

fn on_plain_vectors(draw: &mut Draw, op: &str) -> Expected {
    let row = ROWS.iter().find(|row| row.name == op && row.forms.iter().any(|form| form.0 == draw.dtype)).unwrap();
    let whole = draw.shape(0);
    let shapes: Vec<_> = (0..row.operands).map(|_| draw.part_of(&whole)).collect();
    let shape = broadcast(&shapes.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let vectors = shapes.iter().zip([Values::Wild, Values::Divisors]).map(|(own, values)| {
        let x = draw.operand(own, values);
        // A scalar exponent stays one, since `pow` has shortcuts for it that can differ in the last bit.
        if op == "pow" && values == Values::Divisors && own.is_empty() {
            return x;
        }
        Array { shape: vec![shape.iter().product()], ..Array::build(x.dtype, &shape, |at| x.at(at)) }
    });
    let args: Value = row.arguments.iter().copied().zip((1..).step_by(2)).collect();
    let inputs: Vec<Array> = vectors.collect();
    let placements = inputs.iter().map(|x| Placement::contiguous(x.shape.len())).collect();
    let call = Call { op: op.into(), args, inputs, placements, form: Form::Borrowed };
    let result = call.run().unwrap().unwrap().remove(0);
    (call.args, vec![Array { shape, ..result }])
}

/// The widest element has the narrowest tiles, narrower than the rows that get joined.
#[test]
fn transposed_operands_with_short_rows() {
    for cols in 1..=65 {
        let x = DynTensor::from_fn(&[cols, 40], |at| Complex::new(at[0] as f64, at[1] as f64)).unwrap();
        let want = DynTensor::from_fn(&[40, cols], |at| Complex::new(at[1] as f64, -(at[0] as f64))).unwrap();
        assert_eq!(x.t().unwrap().conj(), want);
    }
}

fn operator(draw: &mut Draw, op: &str) -> Expected {
    draw.form = draw.pick(&[Form::Borrowed, Form::InPlace, Form::OwnedLeft, Form::OwnedRight]);
    binary(draw, op)
}

fn binary(draw: &mut Draw, op: &str) -> Expected {
    let whole = draw.shape(0);
    let (left, right) =
        (if draw.form == Form::InPlace { whole.clone() } else { draw.part_of(&whole) }, draw.part_of(&whole));
    let values = match op {
        "div" | "rem" => Values::Divisors,
        "shl" | "shr" => Values::Between(-2, 67),
        "pow" if INTEGERS.contains(&draw.dtype) => {
            Values::Between(if SIGNED.contains(&draw.dtype) { -3 } else { 0 }, 12)
        }
        _ => Values::Wild,
    };
    let (a, b) = (draw.operand(&left, Values::Wild), draw.operand(&right, values));
    if op == "pow" || (op == "div" && COMPLEX.contains(&draw.dtype)) {
        draw.floor = Some(1.0);
    }
    let is_comparison = op.len() == 2;
    let dtype = if is_comparison { DType::Bool } else { draw.dtype };
    let f = pair_function(op);
    (json!({}), vec![Array::build(dtype, &broadcast(&[&left, &right]), |at| f(a.at(at), b.at(at)))])
}

/// Integers are computed wide, and wrap when they are stored.
fn pair_function(op: &str) -> fn(Num, Num) -> Num {
    fn truth(holds: bool) -> Num {
        Num::Int(holds.into())
    }
    fn either(a: Num, b: Num, integers: fn(i128, i128) -> i128, floats: fn(f64, f64) -> f64) -> Num {
        match (a, b) {
            (Num::Int(a), Num::Int(b)) => Num::Int(integers(a, b)),
            _ => Num::real(floats(a.f64(), b.f64())),
        }
    }
    fn integers(a: Num, b: Num, f: fn(i128, i128) -> i128) -> Num {
        either(a, b, f, |_, _| unreachable!())
    }
    fn power(base: i128, exponent: i128) -> i128 {
        if exponent < 0 && base.abs() != 1 { 0 } else { base.wrapping_pow(exponent.unsigned_abs() as u32) }
    }
    match op {
        "add" => Num::plus,
        "sub" => |a, b| a.plus(b.times(Num::Int(-1))),
        "mul" => Num::times,
        "div" => |a, b| match (a.complex(), b.complex()) {
            (a, b) if a.im != 0.0 || b.im != 0.0 => Num::Inexact(a / b),
            _ => either(a, b, |a, b| a / b, |a, b| a / b),
        },
        "rem" => |a, b| either(a, b, |a, b| a % b, |a, b| a % b),
        "pow" => |a, b| either(a, b, power, f64::powf),
        "bitand" => |a, b| integers(a, b, |a, b| a & b),
        "bitor" => |a, b| integers(a, b, |a, b| a | b),
        "bitxor" => |a, b| integers(a, b, |a, b| a ^ b),
        "shl" => |a, b| integers(a, b, |a, b| if (0..64).contains(&b) { a << b } else { 0 }),
        "shr" => |a, b| integers(a, b, |a, b| a >> if (0..64).contains(&b) { b } else { 64 }),
        "maximum" => |a, b| if b.beats(a, Greater) { b } else { a },
        "minimum" => |a, b| if b.beats(a, Less) { b } else { a },
        "eq" => |a, b| truth(a == b),
        "ne" => |a, b| truth(a != b),
        "lt" => |a, b| truth(a.compare(b) == Some(Less)),
        "le" => |a, b| truth(matches!(a.compare(b), Some(Less | Equal))),
        "gt" => |a, b| truth(a.compare(b) == Some(Greater)),
        "ge" => |a, b| truth(matches!(a.compare(b), Some(Greater | Equal))),
        _ => unreachable!("{op}"),
    }
}

fn unary(draw: &mut Draw, op: &str) -> Expected {
    if ["neg", "not"].contains(&op) {
        draw.form = draw.pick(&[Form::Borrowed, Form::OwnedLeft]);
    }
    let (shape, own) = (draw.shape(0), draw.dtype);
    let x = draw.operand(&shape, if op == "recip" { Values::Divisors } else { Values::Wild });
    let dtype = match op {
        "cast" => draw.pick(EVERY),
        "is_nan" | "is_finite" => DType::Bool,
        "re" | "im" | "magnitude" if own == DType::ComplexF32 => DType::F32,
        "re" | "im" | "magnitude" => DType::F64,
        _ => own,
    };
    draw.floor = ["recip", "magnitude"].contains(&op).then_some(1.0);
    let f: fn(Num) -> Num = match op {
        "cast" => |x| x,
        "neg" => |x| x.times(Num::Int(-1)),
        "not" if own == DType::Bool => |x| Num::Int((!x.is_true()).into()),
        "not" => |x| x.times(Num::Int(-1)).plus(Num::Int(-1)),
        "abs" => |x| x.times(Num::Int(if x.f64() < 0.0 { -1 } else { 1 })),
        "square" => |x| x.times(x),
        "relu" => |x| if x.f64() < 0.0 { Num::Int(0) } else { x },
        "clamp" => |x| Num::real(x.f64().clamp(1.0, 3.0)),
        "recip" => |x| pair_function("div")(Num::Int(1), x),
        "floor" => |x| Num::real(x.f64().floor()),
        "ceil" => |x| Num::real(x.f64().ceil()),
        "round" => |x| Num::real(x.f64().round_ties_even()),
        "is_nan" => |x| Num::Int(x.is_nan().into()),
        "is_finite" => |x| Num::Int(x.f64().is_finite().into()),
        "conj" => |x| Num::Inexact(x.complex().conj()),
        "re" => |x| Num::real(x.complex().re),
        "im" => |x| Num::real(x.complex().im),
        "magnitude" => |x| Num::real(x.complex().norm_sqr().sqrt()),
        _ => unreachable!("{op}"),
    };
    (json!({"to": dtype_name(dtype), "min": 1, "max": 3}), vec![Array::new(dtype, &shape, x.data.into_iter().map(f))])
}

fn smooth(draw: &mut Draw, op: &str) -> Expected {
    let f: fn(f64) -> f64 = match op {
        "sqrt" => f64::sqrt,
        "exp" => f64::exp,
        "ln" => f64::ln,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tanh" => f64::tanh,
        "erf" => libm::erf,
        "sigmoid" => |x| 1.0 / (1.0 + (-x).exp()),
        "silu" => |x| x / (1.0 + (-x).exp()),
        "gelu" => |x| if x == f64::NEG_INFINITY { 0.0 } else { x * (1.0 + libm::erf(x / SQRT_2)) / 2.0 },
        "gelu_tanh" => |x| x * (1.0 + (FRAC_2_PI.sqrt() * (x + 0.044715 * x * x * x)).tanh()) / 2.0,
        _ => unreachable!("{op}"),
    };
    draw.floor = Some(1.0);
    let shape = draw.shape(0);
    let x = draw.operand(&shape, Values::Wild);
    (json!({}), vec![Array::new(x.dtype, &shape, x.data.iter().map(|x| Num::real(f(x.f64()))))])
}
