//! Holds the type-level shape rules to the run-time ones, on generated programs.
//!
//! Each case is a random operation on random shapes. `DynTensor` says whether it is valid and what it gives. One
//! `cargo check` over all cases must then refuse exactly the invalid ones, and infer the same shapes for the rest.

#![cfg(feature = "std")]

#[allow(dead_code)]
mod compiler;

use std::collections::BTreeMap;

use shapebound::prelude::*;
use shapebound::{ConvOptions, PoolOptions, Result};

const CASES_PER_OPERATION: usize = 40;

/// The `Dyn` names, and lengths for them that no fixed length or result has.
const NAMES: [(&str, usize); 2] = [("A", 29), ("B", 31)];

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % end as u64) as usize
    }

    fn rarely(&mut self) -> bool {
        self.below(5) == 0
    }

    fn fixed(&mut self) -> usize {
        [0, 1, 1, 2, 2, 3, 3, 4, 6][self.below(9)]
    }

    fn len(&mut self) -> usize {
        if self.below(8) == 0 { NAMES[self.below(2)].1 } else { self.fixed() }
    }

    fn dims(&mut self, least_rank: usize) -> Vec<usize> {
        (0..least_rank + self.below(7 - least_rank)).map(|_| self.len()).collect()
    }

    /// An axis of a shape of this rank, or now and then one just outside it.
    fn axis(&mut self, rank: usize) -> isize {
        let reach = if rank == 0 || self.rarely() { rank + 1 } else { rank };
        self.below(2 * reach) as isize - reach as isize
    }

    /// A shape with a fixed length on a random axis, and that axis.
    fn with_fixed_axis(&mut self) -> (Vec<usize>, isize) {
        let mut dims = self.dims(1);
        let axis = self.axis(dims.len());
        self.set(&mut dims, axis);
        (dims, axis)
    }

    fn set(&mut self, dims: &mut [usize], axis: isize) {
        dims[axis.rem_euclid(dims.len() as isize) as usize] = self.fixed();
    }

    /// The same shape, or now and then one that differs in a length or in rank.
    fn near(&mut self, dims: &[usize]) -> Vec<usize> {
        let mut near = dims.to_vec();
        match self.below(8) {
            0 | 1 if !near.is_empty() => near[self.below(dims.len())] = self.len(),
            2 if near.len() < 6 => near.insert(0, self.len()),
            _ => {}
        }
        near
    }

    /// A shape that is likely to broadcast to `dims`.
    fn stretching(&mut self, dims: &[usize]) -> Vec<usize> {
        let tail = &dims[self.below(dims.len() + 1) / 2..];
        let thinned: Vec<_> = tail.iter().map(|&len| if self.rarely() { 1 } else { len }).collect();
        self.near(&thinned)
    }

    /// The shape as a type. A length of 1 is `Unit` half of the time.
    fn spell(&mut self, dims: &[usize]) -> String {
        let entry = |&len: &usize| match NAMES.iter().find(|(_, named)| *named == len) {
            Some((name, _)) => format!("dyn {name}"),
            None if len == 1 && self.below(2) == 0 => "Unit".into(),
            None => len.to_string(),
        };
        format!("shape![{}]", dims.iter().map(entry).collect::<Vec<_>>().join(", "))
    }
}

struct Case {
    operands: Vec<Vec<usize>>,
    /// An expression in `a` and `b`.
    code: String,
    /// The lengths that the dynamic form gives, if it accepts.
    expected: Option<Vec<usize>>,
}

fn case(operands: &[&[usize]], code: String, run: impl FnOnce(&[DynTensor<f32>]) -> Result<Vec<usize>>) -> Case {
    let tensors: Vec<_> = operands.iter().map(|dims| DynTensor::zeros(dims).unwrap()).collect();
    Case { operands: operands.iter().map(|dims| dims.to_vec()).collect(), code, expected: run(&tensors).ok() }
}

macro_rules! dims {
    ($tensor:expr) => {
        Ok($tensor.dims().to_vec())
    };
}

fn list<X: ToString>(items: &[X]) -> String {
    items.iter().map(X::to_string).collect::<Vec<_>>().join(", ")
}

type Generator = fn(&mut Random) -> Case;

const OPERATIONS: &[(&str, Generator)] = &[
    ("add", |r| {
        let whole = r.dims(0);
        case(&[&r.stretching(&whole), &r.stretching(&whole)], "a + b".into(), |t| dims!(t[0].try_add(&t[1])?))
    }),
    ("add_assign", |r| {
        let a = r.dims(0);
        case(&[&a, &r.stretching(&a)], "{ let mut a = a; a += b; a }".into(), |t| dims!(t[1].broadcast_to(&a)?))
    }),
    ("matmul", |r| {
        let (batch, inner) = (r.dims(2).split_off(2), r.len());
        let mut side = |matrix: [usize; 2]| {
            let dims = if r.rarely() { vec![inner] } else { [&r.stretching(&batch)[..], &matrix].concat() };
            r.near(&dims[dims.len().saturating_sub(6)..])
        };
        case(&[&side([2, inner]), &side([inner, 5])], "a.matmul(b)".into(), |t| dims!(t[0].matmul(&t[1])?))
    }),
    ("sum_keepdim", |r| {
        let a = r.dims(0);
        let axis = r.axis(a.len());
        case(&[&a], format!("a.sum_keepdim::<{axis}>()"), |t| dims!(t[0].sum_keepdim(axis)?))
    }),
    ("sum_axes", |r| {
        let a = r.dims(1);
        let axes: Vec<_> = (0..r.below(4)).map(|_| r.axis(a.len())).collect();
        case(&[&a], format!("a.sum_axes::<axes![{}]>()", list(&axes)), |t| dims!(t[0].sum_axes(&axes)?))
    }),
    ("permute", |r| {
        let a = r.dims(1);
        let mut order: Vec<_> = (0..a.len()).map(|axis| axis as isize - (r.below(2) * a.len()) as isize).collect();
        (0..a.len()).for_each(|at| order.swap(at, r.below(at + 1)));
        if r.below(3) == 0 {
            order[0] = r.axis(a.len());
        }
        case(&[&a], format!("a.permute::<{}>()", list(&order)), |t| dims!(t[0].permute(&order)?))
    }),
    ("transpose", |r| {
        let a = r.dims(0);
        let (i, j) = (r.axis(a.len()), r.axis(a.len()));
        case(&[&a], format!("a.transpose::<{i}, {j}>()"), |t| dims!(t[0].transpose(i, j)?))
    }),
    ("squeeze", |r| {
        let a = r.dims(0);
        let axis = r.axis(a.len());
        case(&[&a], format!("a.squeeze::<{axis}>()"), |t| dims!(t[0].squeeze(axis)?))
    }),
    ("unsqueeze", |r| {
        let a = r.dims(1).split_off(1);
        let axis = r.axis(a.len() + 1);
        case(&[&a], format!("a.unsqueeze::<{axis}>()"), |t| dims!(t[0].unsqueeze(axis)?))
    }),
    ("reshape", |r| {
        let a: Vec<_> = (0..r.below(5)).map(|_| r.fixed()).collect();
        let (front, back) = a.split_at(r.below(a.len() + 1));
        let to = [&[back.iter().product::<usize>() + r.below(3) / 2], front].concat();
        case(&[&a], format!("a.reshape::<shape![{}]>()", list(&to)), |t| dims!(t[0].reshape(&to)?))
    }),
    ("flatten_from", |r| {
        let a: Vec<_> = (0..r.below(5)).map(|_| r.fixed()).collect();
        let axis = r.axis(a.len());
        case(&[&a], format!("a.flatten_from::<{axis}>()"), |t| dims!(t[0].flatten_from(axis)?))
    }),
    ("cat", |r| {
        let (a, axis) = r.with_fixed_axis();
        let mut b = r.near(&a);
        r.set(&mut b, axis);
        case(&[&a, &b], format!("a.cat::<{axis}>(b)"), |t| dims!(t[0].cat(axis, &t[1])?))
    }),
    ("cat_all", |r| {
        let (a, axis) = r.with_fixed_axis();
        let mut b = r.near(&a);
        r.set(&mut b, axis);
        let code = format!("(&a, &a, b).cat_all::<{axis}>()");
        case(&[&a, &b], code, |t| dims!(DynTensor::cat_all(axis, &[&t[0], &t[0], &t[1]])?))
    }),
    ("stack", |r| {
        let a = r.dims(1).split_off(1);
        let axis = r.axis(a.len() + 1);
        case(&[&a, &r.near(&a)], format!("(a, b).stack::<{axis}>()"), |t| dims!(DynTensor::stack(axis, t)?))
    }),
    ("narrow", |r| {
        let ((a, axis), start, len) = (r.with_fixed_axis(), r.below(3), r.below(3));
        case(&[&a], format!("a.narrow::<{axis}, {start}, {len}>()"), |t| dims!(t[0].narrow(axis, start, len)?))
    }),
    ("split", |r| {
        let ((a, axis), lens) = (r.with_fixed_axis(), [r.below(2), r.below(3)]);
        let code = format!("a.split::<{axis}, shape![{}]>().1", list(&lens));
        case(&[&a], code, |t| dims!(t[0].split(axis, &lens)?[1]))
    }),
    ("chunk", |r| {
        let ((a, axis), chunks) = (r.with_fixed_axis(), r.below(4));
        let mut case =
            case(&[&a], format!("a.chunk::<{axis}, {chunks}>()[0]"), |t| dims!(t[0].chunk(axis, chunks)?[0]));
        // The fixed form gives an array, so it also needs its pieces to be equal.
        case.expected.take_if(|_| a[axis.rem_euclid(a.len() as isize) as usize] % chunks != 0);
        case
    }),
    ("repeat", |r| {
        let a = r.dims(0);
        let counts: Vec<_> = a.iter().map(|&len| if len > 6 { 1 } else { r.below(3) }).collect();
        let counts = if r.rarely() { counts.get(1..).unwrap_or(&[2]).to_vec() } else { counts };
        case(&[&a], format!("a.repeat::<shape![{}]>()", list(&counts)), |t| dims!(t[0].repeat(&counts)?))
    }),
    ("pad", |r| {
        let ((a, axis), before, after) = (r.with_fixed_axis(), r.below(3), r.below(3));
        case(&[&a], format!("a.pad::<{axis}, {before}, {after}>(0.0)"), |t| dims!(t[0].pad(axis, before, after, 0.0)?))
    }),
    ("gather", |r| {
        let (mut a, axis) = r.with_fixed_axis();
        let index = r.near(&a);
        // Position 0 must exist, or the data is at fault and not the shapes.
        let place = axis.rem_euclid(a.len() as isize) as usize;
        a[place] += 1;
        let code = format!("a.gather::<{axis}>(b.cast::<u8>()).unwrap()");
        case(&[&a, &index], code, |t| dims!(t[0].gather(axis, t[1].cast::<u8>())?))
    }),
    ("conv2d", |r| {
        let [stride, dilation, groups] = [0; 3].map(|_| if r.below(12) == 0 { 0 } else { 1 + r.below(2) });
        let (padding, each) = (r.below(3), 1 + r.below(2));
        let input = [r.len(), each * groups + r.below(6) / 5, 1 + r.below(9), 1 + r.below(9)];
        let weight = [2 + r.below(6) / 5, each, 1 + r.below(3), 1 + r.below(3)];
        let options = ConvOptions::new().stride([stride; 2]).padding([padding; 2]).dilation([dilation; 2]);
        let code = format!("a.conv2d::<{stride}, {padding}, {dilation}, {groups}>(b)");
        case(&[&input, &weight], code, |t| dims!(t[0].conv2d(&t[1], options.groups(groups))?))
    }),
    ("max_pool2d", |r| {
        let (window, stride, padding) = (r.below(5), r.below(4), r.below(4) / 2);
        let input = [r.len(), r.len(), r.below(9), r.below(9)];
        let options = PoolOptions::new([window; 2]).stride([stride; 2]).padding([padding; 2]);
        case(&[&input], format!("a.max_pool2d::<{window}, {stride}, {padding}>()"), |t| {
            dims!(t[0].max_pool2d(options)?)
        })
    }),
];

#[test]
fn the_compiler_agrees_with_the_run_time_rules() {
    let seed = std::env::var("SHAPEBOUND_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = Random(seed);
    let mut lines = vec![
        "#![allow(unused)] use shapebound::{prelude::*, shape::SameShape}; struct A; struct B; fn main() {}"
            .to_string(),
        "fn has<Expected>(_: impl SameShape<Expected>) {}".to_string(),
    ];
    let mut valid = BTreeMap::new();
    for (name, generate) in OPERATIONS {
        let cases: Vec<_> = (0..CASES_PER_OPERATION).map(|_| generate(&mut random)).collect();
        let accepted = cases.iter().filter(|case| case.expected.is_some()).count();
        assert!(0 < accepted && accepted < cases.len(), "{name} needs cases of both kinds");
        for Case { operands, code, expected } in cases {
            let parameter = |(dims, name): (&Vec<_>, _)| format!("{name}: Tensor<f32, {}>", random.spell(dims));
            let parameters = list(&operands.iter().zip(["a", "b"]).map(parameter).collect::<Vec<_>>());
            let check = expected.as_ref().map(|dims| format!("has::<{}>(out.shape());", random.spell(dims)));
            let line = lines.len() + 1;
            lines.push(format!("fn {name}_{line}({parameters}) {{ let out = {code}; {} }}", check.unwrap_or_default()));
            valid.insert(line, expected.is_some());
        }
    }

    let errors = compiler::errors("check", &[("cases".into(), lines.join("\n"))]);
    assert!(errors.iter().all(|error| error.lines.iter().any(|line| valid.contains_key(line))));
    let mut failures = String::new();
    for (line, valid) in valid {
        let own: Vec<_> = errors.iter().filter(|error| error.lines.contains(&line)).collect();
        let flaw = match (valid, &own[..]) {
            (true, []) => continue,
            (true, _) => "is valid",
            (false, [error]) if error.text.contains("number table") => "gets the wrong cause",
            (false, [error]) if !error.text.starts_with("error[E0277]") => "has no message of ours",
            (false, [error]) => match compiler::flaw(&error.text) {
                Some(flaw) => flaw,
                None => continue,
            },
            (false, _) => "needs exactly one error",
        };
        failures += &format!("\n{}\n{flaw}\n", lines[line - 1]);
        own.iter().for_each(|error| failures += &format!("{}\n", error.text));
    }
    assert!(failures.is_empty(), "with seed {seed}:{failures}");
}
