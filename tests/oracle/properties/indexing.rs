//! Operations that take an index or a mask, and those that make a tensor from nothing.

use serde_json::json;
use shapebound::DType;

use super::draw::{Draw, Values};
use super::naive::{broadcast, each_index, spliced};
use super::*;
use crate::array::{Num, dtype_name, rounded};
use crate::dispatch::Form;

#[test]
fn by_an_index() {
    check(&[
        ("index_select index_exclude", EVERY, listed),
        ("embedding", EVERY, embedding),
        ("take", EVERY, take),
        ("gather spread", EVERY, pointed),
        ("spread_add", NUMBERS, pointed),
        ("one_hot", INTEGERS, one_hot),
    ]);
}

#[test]
fn by_a_mask() {
    check(&[
        ("where", EVERY, select),
        ("conditional_select", REALS, select),
        ("masked_fill masked_select", EVERY, masked),
        ("nonzero", EVERY, nonzero),
        ("tril triu", EVERY, triangle),
    ]);
}

#[test]
fn making() {
    check(&[("arange arange_step", REALS, range), ("linspace", FLOATS, range), ("eye", EVERY, eye)]);
}

/// Positions below `len`, in any integer type.
fn index(draw: &mut Draw, shape: &[usize], len: usize) -> Array {
    let dtype = draw.pick(INTEGERS);
    let most = rounded(dtype, Num::real(len as f64)).position();
    draw.operand_of(dtype, shape, Values::Between(0, most.max(1) as i128))
}

/// A number of positions to ask of an axis, which is none if it has none.
fn how_many(draw: &mut Draw, len: usize) -> usize {
    let other = draw.length(2 * len + 1) - 1;
    draw.pick(&[len, other])
}

fn listed(draw: &mut Draw, op: &str) -> Expected {
    let shape = draw.shape(1);
    let (x, (axis, name)) = (draw.operand(&shape, Values::Wild), draw.axis(shape.len()));
    let count = how_many(draw, shape[axis]);
    let mut positions: Vec<usize> = index(draw, &[count], shape[axis]).data.iter().map(|at| at.position()).collect();
    if op == "index_exclude" {
        positions.sort_unstable();
        positions = (0..shape[axis]).filter(|at| positions.binary_search(at).is_err()).collect();
    }
    (json!({"axis": name}), vec![x.picked(axis, &positions)])
}

fn embedding(draw: &mut Draw, _: &str) -> Expected {
    let shape = draw.shape(1);
    let (&width, ids_shape) = shape.split_last().unwrap();
    let rows = draw.length(draw.budget / width.max(1));
    let (table, ids) = (draw.operand(&[rows, width], Values::Wild), index(draw, ids_shape, rows));
    let source = |at: &[usize]| vec![ids.at(&at[..ids_shape.len()]).position(), at[ids_shape.len()]];
    (json!({}), vec![table.moved(&shape, source)])
}

fn take(draw: &mut Draw, _: &str) -> Expected {
    let (own, shape) = (draw.full_shape(0), draw.shape(0));
    let x = draw.operand(&own, Values::Wild);
    let index = index(draw, &shape, x.len());
    (json!({}), vec![Array::new(x.dtype, &shape, index.data.iter().map(|at| x.data[at.position()]))])
}

fn pointed(draw: &mut Draw, op: &str) -> Expected {
    if op != "gather" {
        draw.form = draw.pick(&[Form::Borrowed, Form::InPlace]);
    }
    let shape = draw.shape(1);
    let (mut x, (axis, name)) = (draw.operand(&shape, Values::Wild), draw.axis(shape.len()));
    let index_shape = spliced(&shape, axis, &[how_many(draw, shape[axis])]);
    let index = index(draw, &index_shape, shape[axis]);
    let target = |at: &[usize]| spliced(at, axis, &[index.at(at).position()]);
    if op == "gather" {
        return (json!({"axis": name}), vec![x.moved(&index_shape, target)]);
    }
    let source_shape = draw.part_of(&index_shape);
    let source = draw.operand(&source_shape, Values::Wild);
    each_index(&index_shape, |at| {
        let flat = x.flat(&target(at));
        x.data[flat] = if op == "spread" { source.at(at) } else { rounded(x.dtype, x.data[flat].plus(source.at(at))) };
    });
    (json!({"axis": name}), vec![x])
}

fn one_hot(draw: &mut Draw, _: &str) -> Expected {
    let (shape, to) = (draw.full_shape(1), draw.pick(EVERY));
    let (&classes, own) = shape.split_last().unwrap();
    let x = draw.operand(own, Values::Between(0, classes.min(128) as i128));
    let want = Array::build(to, &shape, |at| Num::Int((x.at(&at[..own.len()]).position() == at[own.len()]).into()));
    (json!({"classes": classes, "to": dtype_name(to)}), vec![want])
}

fn select(draw: &mut Draw, op: &str) -> Expected {
    let whole = draw.shape(0);
    let [condition, x, y] =
        [if op == "where" { DType::Bool } else { draw.dtype }, draw.dtype, draw.dtype].map(|dtype| {
            let shape = draw.part_of(&whole);
            draw.operand_of(dtype, &shape, Values::Wild)
        });
    let least = if op == "where" { 1.0 } else { 0.0 };
    let choose = |at: &[usize]| if condition.at(at).f64() >= least { x.at(at) } else { y.at(at) };
    (json!({}), vec![Array::build(x.dtype, &broadcast(&[&condition.shape, &x.shape, &y.shape]), choose)])
}

fn masked(draw: &mut Draw, op: &str) -> Expected {
    let shape = draw.shape(0);
    let (x, mask_shape) = (draw.operand(&shape, Values::Wild), draw.part_of(&shape));
    let mask = draw.operand_of(DType::Bool, &mask_shape, Values::Wild);
    let want = if op == "masked_fill" {
        Array::build(x.dtype, &shape, |at| if mask.at(at).is_true() { Num::Int(7) } else { x.at(at) })
    } else {
        let mut kept = Vec::new();
        each_index(&shape, |at| kept.extend(mask.at(at).is_true().then(|| x.at(at))));
        Array::new(x.dtype, &[kept.len()], kept)
    };
    (json!({"value": 7}), vec![want])
}

fn nonzero(draw: &mut Draw, _: &str) -> Expected {
    let (shape, values) = (draw.shape(0), draw.pick(&[Values::Wild, Values::Between(0, 2)]));
    let (x, mut rows) = (draw.operand(&shape, values), Vec::new());
    each_index(&shape, |at| rows.extend(x.at(at).is_true().then(|| at.to_vec())));
    let positions = rows.iter().flatten().map(|&at| Num::Int(at as i128));
    (json!({}), vec![Array::new(DType::I64, &[rows.len(), shape.len()], positions)])
}

fn triangle(draw: &mut Draw, op: &str) -> Expected {
    let (shape, diagonal) = (draw.shape(2), draw.pick(&[0, 0, 1, -1, 5, -9, isize::MAX, isize::MIN]));
    let x = draw.operand(&shape, Values::Wild);
    let want = Array::build(x.dtype, &shape, |at| {
        let above = at[at.len() - 1] as isize - at[at.len() - 2] as isize;
        let is_kept = if op == "tril" { above <= diagonal } else { above >= diagonal };
        if is_kept { x.at(at) } else { Num::Int(0) }
    });
    (json!({"diagonal": diagonal}), vec![want])
}

fn range(draw: &mut Draw, op: &str) -> Expected {
    let (dtype, len) = (draw.dtype, draw.shape(0).iter().product::<usize>());
    let [start, stop] = [(); 2].map(|()| draw.below(128) as i64);
    let step =
        draw.pick(if SIGNED.contains(&dtype) || FLOATS.contains(&dtype) { &[1, 7, -1, -3] } else { &[1, 2, 7, 99] });
    draw.floor = (op == "linspace").then_some(1.0);
    let data: Vec<Num> = match op {
        "arange" => (0..len as i128).map(Num::Int).collect(),
        "linspace" => {
            let share = |at: usize| at as f64 / (len - 1).max(1) as f64;
            (0..len).map(|at| Num::real(start as f64 + (stop - start) as f64 * share(at))).collect()
        }
        _ => (0..)
            .map(|at| start + at * step)
            .take_while(|x| (stop - x) * step > 0)
            .map(|x| Num::Int(x.into()))
            .collect(),
    };
    let args = json!({
        "dtype": dtype_name(dtype), "length": len, "first": start, "last": stop, "start": start, "stop": stop, "step": step,
    });
    (args, vec![Array::new(dtype, &[data.len()], data)])
}

fn eye(draw: &mut Draw, _: &str) -> Expected {
    let shape = draw.shape(2);
    let want = Array::build(draw.dtype, &shape[..2], |at| Num::Int((at[0] == at[1]).into()));
    (json!({"dtype": dtype_name(draw.dtype), "rows": shape[0], "cols": shape[1]}), vec![want])
}
