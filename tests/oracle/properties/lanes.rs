//! Reductions, and operations along an axis.

use std::cmp::Ordering::{Greater, Less};

use serde_json::json;
use shapebound::DType;

use super::draw::{Draw, Values};
use super::naive::{each_index, sum};
use super::*;
use crate::array::Num;

#[test]
fn reductions() {
    check(&[
        ("sum prod", NUMBERS, reduction),
        ("mean", INEXACT, reduction),
        ("var std norm logsumexp", FLOATS, reduction),
        ("max min argmax argmin", ORDERED, reduction),
        ("any all", BOOL, reduction),
    ]);
}

#[test]
fn along_an_axis() {
    check(&[
        ("cumsum", NUMBERS, running),
        ("softmax log_softmax", FLOATS, running),
        ("layer_norm rms_norm", FLOATS, normalisation),
        ("sort argsort topk", ORDERED, sorting),
    ]);
}

/// With Neumaier's compensation, since a plain sum of a long lane is less accurate than the one under test.
fn total(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, lost) = terms.fold((0.0, 0.0), |(sum, lost): (f64, f64), x| {
        (sum + x, lost + if sum.abs() >= x.abs() { sum - (sum + x) + x } else { x - (sum + x) + sum })
    });
    if sum.is_finite() { sum + lost } else { sum }
}

fn mean(lane: &[Num], f: impl Fn(f64) -> f64) -> f64 {
    total(lane.iter().map(|x| f(x.f64()))) / lane.len() as f64
}

fn variance(lane: &[Num]) -> f64 {
    let centre = mean(lane, |x| x);
    mean(lane, |x| (x - centre) * (x - centre))
}

fn best(lane: &[Num], op: &str) -> usize {
    let side = if op.ends_with("max") { Greater } else { Less };
    (0..lane.len()).fold(0, |best, at| if lane[at].beats(lane[best], side) { at } else { best })
}

/// The largest element, and the logarithm of the sum of the exponentials of the distances from it.
fn peak_and_log_sum(lane: &[Num]) -> (f64, f64) {
    let peak = lane.get(best(lane, "max")).map_or(f64::NEG_INFINITY, |x| x.f64());
    (peak, total(lane.iter().map(|x| (x.f64() - peak).exp())).ln())
}

fn reduced(lane: &[Num], op: &str) -> Num {
    match op {
        "sum" => sum(lane.iter().copied()),
        "prod" => lane.iter().copied().fold(Num::Int(1), Num::times),
        "mean" => Num::Inexact(sum(lane.iter().copied()).complex().unscale(lane.len() as f64)),
        "var" => Num::real(variance(lane)),
        "std" => Num::real(variance(lane).sqrt()),
        "norm" => Num::real(total(lane.iter().map(|x| x.f64() * x.f64())).sqrt()),
        "logsumexp" => match peak_and_log_sum(lane) {
            (peak, _) if peak.is_infinite() => Num::real(peak),
            (peak, log_sum) => Num::real(peak + log_sum),
        },
        "max" | "min" => lane[best(lane, op)],
        "argmax" | "argmin" => Num::Int(best(lane, op) as i128),
        "any" => Num::Int(lane.iter().any(|x| x.is_true()).into()),
        "all" => Num::Int(lane.iter().all(|x| x.is_true()).into()),
        _ => unreachable!("{op}"),
    }
}

fn reduction(draw: &mut Draw, op: &str) -> Expected {
    let chooses = op.ends_with("max") || op.ends_with("min");
    let shape = if chooses { draw.full_shape(0) } else { draw.shape(0) };
    let x = draw.operand(&shape, if op == "prod" { Values::Factors } else { Values::Wild });
    draw.floor = (!chooses && op != "sum").then_some(1.0);
    let (axes, named): (Vec<usize>, _) = if shape.is_empty() || draw.one_in(4) {
        ((0..shape.len()).collect(), json!(null))
    } else if ["sum", "mean", "max", "min"].contains(&op) && draw.one_in(3) {
        let axes = draw.shuffled(0..shape.len())[..draw.below(shape.len() + 1)].to_vec();
        (axes.clone(), json!(axes))
    } else {
        let (axis, name) = draw.axis(shape.len());
        (vec![axis], json!(name))
    };

    let kept: Vec<usize> = (0..shape.len()).map(|axis| if axes.contains(&axis) { 1 } else { shape[axis] }).collect();
    let slots = Array::new(x.dtype, &kept, []);
    let mut lanes = vec![Vec::new(); slots.len()];
    each_index(&shape, |index| lanes[slots.flat(index)].push(x.at(index)));
    let keepdim = draw.one_in(2);
    let out: Vec<usize> = (0..shape.len()).filter(|axis| keepdim || !axes.contains(axis)).map(|at| kept[at]).collect();
    let dtype = if op.starts_with("arg") { DType::I64 } else { x.dtype };
    let want = Array::new(dtype, &out, lanes.iter().map(|lane| reduced(lane, op)));
    (json!({"axis": named, "keepdim": keepdim}), vec![want])
}

fn running(draw: &mut Draw, op: &str) -> Expected {
    let shape = draw.shape(1);
    let (x, (axis, name)) = (draw.operand(&shape, Values::Wild), draw.axis(shape.len()));
    draw.floor = (op != "cumsum").then_some(if op == "softmax" { 1e-4 } else { 1.0 });
    let want = x.along(x.dtype, axis, shape[axis], |lane| {
        if op == "cumsum" {
            let running = lane.iter().scan(Num::Int(0), |sum, &x| {
                *sum = sum.plus(x);
                Some(*sum)
            });
            return running.collect();
        }
        let (peak, log_sum) = peak_and_log_sum(lane);
        let logs = lane.iter().map(|x| x.f64() - peak - log_sum);
        logs.map(|log| Num::real(if op == "softmax" { log.exp() } else { log })).collect()
    });
    (json!({"axis": name}), vec![want])
}

fn normalisation(draw: &mut Draw, op: &str) -> Expected {
    const EPS: f64 = 1e-5;
    let shape = draw.shape(1);
    let (axis, x) = (shape.len() - 1, draw.operand(&shape, Values::Tame));
    let [weight, bias] = [(); 2].map(|()| draw.operand(&shape[axis..], Values::Tame).data);
    draw.floor = Some(1.0);
    let want = x.along(x.dtype, axis, shape[axis], |lane| {
        let centre = if op == "layer_norm" { mean(lane, |x| x) } else { 0.0 };
        let spread = (mean(lane, |x| (x - centre) * (x - centre)) + EPS).sqrt();
        let bias = |at: usize| if op == "layer_norm" { bias[at].f64() } else { 0.0 };
        (0..lane.len()).map(|at| Num::real((lane[at].f64() - centre) / spread * weight[at].f64() + bias(at))).collect()
    });
    (json!({"eps": EPS}), vec![want])
}

fn sorting(draw: &mut Draw, op: &str) -> Expected {
    let shape = draw.shape(1);
    let (x, (axis, name)) = (draw.operand(&shape, Values::Wild), draw.axis(shape.len()));
    let count = if op == "topk" { draw.length(shape[axis] + 1) - 1 } else { shape[axis] };
    let order = |lane: &[Num]| {
        let mut order: Vec<usize> = (0..lane.len()).collect();
        let ascending = |a: Num, b: Num| a.compare(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()));
        order.sort_by(|&a, &b| if op == "topk" { ascending(lane[b], lane[a]) } else { ascending(lane[a], lane[b]) });
        order.into_iter().take(count)
    };
    let values = || x.along(x.dtype, axis, count, |lane| order(lane).map(|at| lane[at]).collect());
    let positions = || x.along(DType::I64, axis, count, |lane| order(lane).map(|at| Num::Int(at as i128)).collect());
    let want = match op {
        "sort" => vec![values()],
        "argsort" => vec![positions()],
        _ => vec![values(), positions()],
    };
    (json!({"axis": name, "k": count}), want)
}
