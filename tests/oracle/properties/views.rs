//! Views, joins, and writes through a view.

use serde_json::json;

use super::draw::{Draw, Values};
use super::naive::spliced;
use super::*;
use crate::array::Num;
use crate::dispatch::Form;

#[test]
fn views() {
    check(&[
        ("permute t transpose", EVERY, reordered),
        ("reshape flatten unsqueeze squeeze", EVERY, reshaped),
        ("flip narrow slice index_axis split chunk unbind axis_iter", EVERY, cut),
    ]);
}

#[test]
fn copies() {
    check(&[
        ("cat stack", EVERY, joined),
        ("broadcast_to repeat pad", EVERY, extended),
        ("assign fill", EVERY, written),
    ]);
}

fn reordered(draw: &mut Draw, op: &str) -> Expected {
    let shape = draw.shape(2);
    let (x, rank) = (draw.operand(&shape, Values::Wild), shape.len());
    let (a, b) = if op == "t" { (rank - 2, rank - 1) } else { (draw.below(rank), draw.below(rank)) };
    let mut order = if op == "permute" { draw.shuffled(0..rank) } else { (0..rank).collect() };
    order.swap(a, b);
    let want = x.moved(&order.iter().map(|&axis| shape[axis]).collect::<Vec<_>>(), |at| {
        let mut source = vec![0; rank];
        order.iter().zip(at).for_each(|(&axis, &at)| source[axis] = at);
        source
    });
    (json!({"axes": if op == "permute" { order } else { vec![a, b] }}), vec![want])
}

fn reshaped(draw: &mut Draw, op: &str) -> Expected {
    let mut shape = draw.shape(1);
    let (axis, name) = draw.axis(shape.len());
    if op == "squeeze" {
        shape[axis] = 1;
    }
    let (name, to) = match op {
        "reshape" => (json!(null), draw.shuffled([&shape[..axis], &[1, shape[axis..].iter().product()]].concat())),
        "flatten" => (json!(name), [&shape[..axis], &[shape[axis..].iter().product()]].concat()),
        "unsqueeze" if name < 0 => (json!(name), spliced(&shape, axis, &[shape[axis], 1])),
        "unsqueeze" => (json!(name), spliced(&shape, axis, &[1, shape[axis]])),
        _ if draw.one_in(2) => (json!(name), spliced(&shape, axis, &[])),
        _ => (json!(null), shape.iter().copied().filter(|&len| len != 1).collect()),
    };
    (json!({"axis": name, "shape": to}), vec![draw.operand(&shape, Values::Wild).reshaped(&to)])
}

fn cut(draw: &mut Draw, op: &str) -> Expected {
    let mut shape = if ["index_axis", "chunk"].contains(&op) { draw.full_shape(1) } else { draw.shape(1) };
    let (axis, name) = draw.axis(shape.len());
    if ["unbind", "axis_iter"].contains(&op) {
        shape[axis] = shape[axis].min(65);
    }
    let (x, len) = (draw.operand(&shape, Values::Wild), shape[axis]);
    let (all, start) = ((0..len).collect::<Vec<_>>(), draw.below(len + 1));
    let (stop, step, chunks) =
        (start + draw.below(len - start + 1), draw.pick(&[1isize, 2, 7, -1, -3]), draw.length(9));
    let at = draw.below(len.max(1));
    let single = |at: usize| x.picked(axis, &[at]).reshaped(&spliced(&shape, axis, &[]));
    let stepped =
        |positions: &mut dyn Iterator<Item = usize>| positions.step_by(step.unsigned_abs()).collect::<Vec<_>>();
    let want = match op {
        "flip" => vec![x.picked(axis, &(0..len).rev().collect::<Vec<_>>())],
        "narrow" => vec![x.picked(axis, &all[start..stop])],
        "slice" if step < 0 => vec![x.picked(axis, &stepped(&mut (start..stop).rev()))],
        "slice" => vec![x.picked(axis, &stepped(&mut (start..stop)))],
        "index_axis" => vec![single(at)],
        "split" => [&all[..start], &all[start..stop], &all[stop..]].map(|part| x.picked(axis, part)).into(),
        "chunk" => all.chunks(len.div_ceil(chunks)).map(|part| x.picked(axis, part)).collect(),
        _ => (0..len).map(single).collect(),
    };
    let args = json!({
        "axis": name, "start": start, "stop": stop, "step": step, "length": stop - start, "at": at, "chunks": chunks,
        "sections": [start, stop - start, len - stop],
    });
    (args, want)
}

fn joined(draw: &mut Draw, op: &str) -> Expected {
    let shape = draw.shape(1);
    let (axis, name) = draw.axis(shape.len());
    let mut owners = Vec::new();
    for part in 0..draw.length(4) {
        let len = if op == "cat" { draw.below(shape[axis] + 1) } else { 1 };
        draw.operand(&spliced(&shape, axis, &[len][..usize::from(op == "cat")]), Values::Wild);
        owners.extend((0..len).map(|at| (part, at)));
    }
    let want = Array::build(draw.dtype, &spliced(&shape, axis, &[owners.len()]), |at| {
        let (part, within) = owners[at[axis]];
        draw.inputs[part].at(&spliced(at, axis, &[within][..usize::from(op == "cat")]))
    });
    (json!({"axis": name}), vec![want])
}

fn extended(draw: &mut Draw, op: &str) -> Expected {
    let whole = draw.shape(1);
    let (axis, name) = draw.axis(whole.len());
    let times: Vec<usize> = whole.iter().map(|&len| draw.pick(&[1, 1, 2, 3]).min(len)).collect();
    let (before, after) = (draw.below(3), draw.below(3));
    let shape = match op {
        "broadcast_to" => draw.part_of(&whole),
        "repeat" => whole.iter().zip(&times).map(|(len, times)| len / times.max(&1)).collect(),
        _ => whole.clone(),
    };
    let x = draw.operand(&shape, Values::Wild);
    let want = match op {
        "broadcast_to" => x.moved(&whole, <[usize]>::to_vec),
        // `at` wraps around, which is what tiling does.
        "repeat" => {
            x.moved(&shape.iter().zip(&times).map(|(len, times)| len * times).collect::<Vec<_>>(), <[usize]>::to_vec)
        }
        _ => Array::build(x.dtype, &spliced(&shape, axis, &[before + shape[axis] + after]), |at| {
            let inside = at[axis].checked_sub(before).filter(|&inside| inside < shape[axis]);
            inside.map_or(Num::Int(7), |inside| x.at(&spliced(at, axis, &[inside])))
        }),
    };
    (json!({"shape": whole, "times": times, "axis": name, "before": before, "after": after, "value": 7}), vec![want])
}

fn written(draw: &mut Draw, op: &str) -> Expected {
    draw.form = Form::InPlace;
    let shape = draw.shape(0);
    draw.operand(&shape, Values::Wild);
    let source_shape = draw.part_of(&shape);
    let source = if op == "fill" {
        Array::new(draw.dtype, &[], [Num::Int(7)])
    } else {
        draw.operand(&source_shape, Values::Wild)
    };
    (json!({"value": 7}), vec![source.moved(&shape, <[usize]>::to_vec)])
}
