//! Patterns, against the cases of `numpy.einsum` and einops that `make_pattern_cases.py` writes and describes.

use std::collections::BTreeMap;

use shapebound::prelude::*;
use shapebound::shape::SameShape;
use shapebound::{DType, Result, TensorBase, kinds::Storage};

use crate::array::{Array, Num, Tolerance, Typed};
use crate::placement::{Placed, Placement, read};

const LAYOUTS: [fn(usize) -> Placement; 4] =
    [Placement::contiguous, Placement::permuted, Placement::stepped, Placement::reversed];

struct Case {
    op: String,
    pattern: String,
    lengths: BTreeMap<String, usize>,
    shapes: Vec<Vec<usize>>,
    result: Option<(Vec<usize>, Vec<f64>)>,
}

fn cases() -> Vec<Case> {
    let case = |line| {
        let (op, pattern, lengths, shapes, shape, values): (_, _, _, _, Option<_>, _) =
            serde_json::from_str(line).unwrap();
        Case { op, pattern, lengths, shapes, result: shape.zip(values) }
    };
    include_str!("pattern_cases.jsonl").lines().map(case).collect()
}

impl Case {
    /// Calls `check` with all operands in each layout, and then with each in another.
    fn in_every_layout<T: Typed>(&self, check: &dyn Fn(&[DynView<'_, T>])) {
        for (first, step) in [(0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (1, 2)] {
            let place = |(k, shape): (usize, &Vec<usize>)| {
                let element = |i: usize| match &*self.op {
                    "rearrange" => i as i128,
                    _ => ((i * i + 3 * i + 5 * k + i / 7) % 5) as i128 - 2,
                };
                let array = Array::new(T::DTYPE, shape, (0..shape.iter().product()).map(element).map(Num::Int));
                Placed::new(&array, &LAYOUTS[(first + step * k) % 4](shape.len()))
            };
            let placed: Vec<Placed<T>> = self.shapes.iter().enumerate().map(place).collect();
            check(&placed.iter().map(Placed::view).collect::<Vec<_>>());
        }
    }

    #[track_caller]
    fn expect(&self, got: Result<Array>) {
        let verdict = match (got, &self.result) {
            (Err(_), None) => Ok(()),
            (Err(error), Some(_)) => Err(error.to_string()),
            (Ok(_), None) => Err("the oracle refuses this".into()),
            (Ok(got), Some((shape, values))) => {
                // Every value is a small integer, but a mean.
                let rounding = if got.dtype == DType::F32 { f32::EPSILON.into() } else { f64::EPSILON };
                let tolerance = Tolerance { relative: if self.op == "mean" { rounding } else { 0.0 }, floor: 1.0 };
                got.check_against(&Array::new(got.dtype, shape, values.iter().copied().map(Num::real)), tolerance)
            }
        };
        verdict.unwrap_or_else(|why| panic!("{} {:?} on {:?}: {why}", self.op, self.pattern, self.shapes));
    }

    fn run<T: Typed + Real>(&self, mean: fn(&DynView<'_, T>, &str, &[(&str, usize)]) -> Result<DynTensor<T>>) {
        let (pattern, lengths): (_, Vec<_>) =
            (&*self.pattern, self.lengths.iter().map(|(name, &len)| (name.as_str(), len)).collect());
        self.in_every_layout::<T>(&|operands| {
            let result = match &*self.op {
                "einsum" => DynTensor::einsum(pattern, operands),
                "rearrange" => operands[0].rearrange(pattern, &lengths),
                "sum" => operands[0].reduce_sum(pattern, &lengths),
                "prod" => operands[0].reduce_prod(pattern, &lengths),
                "max" => operands[0].reduce_max(pattern, &lengths),
                "min" => operands[0].reduce_min(pattern, &lengths),
                "mean" => mean(&operands[0], pattern, &lengths),
                other => panic!("unknown operation {other}"),
            };
            self.expect(result.map(|result| read(result.view())));
        });
    }
}

#[test]
fn patterns_known_at_run_time_give_the_oracles_results() {
    let cases = cases();
    assert!(cases.iter().filter(|case| case.result.is_none()).count() > 50);
    for case in &cases {
        case.run::<f64>(|x, pattern, lengths| x.reduce_mean(pattern, lengths));
        case.run::<f32>(|x, pattern, lengths| x.reduce_mean(pattern, lengths));
        if case.op != "mean" {
            case.run::<i32>(|_, _, _| unreachable!());
        }
    }
}

/// Reads a result, whose type must have the lengths `To`.
fn typed<To, S: SameShape<To>>(result: TensorBase<f64, S, impl Storage<f64, S>>) -> Result<Array> {
    Ok(read(result.view().into_dyn()))
}

/// Each call gets views in every layout, owned tensors, inline ones, and dynamic views.
macro_rules! calls {
    ($(($($x:ident: [$($len:literal),*]),+) -> [$($out:literal),*] = $call:expr;)+) => {
        const CALLS: &[fn(&Case)] = &[$(|case| {
            type To = shape![$($out),*];
            case.in_every_layout::<f64>(&|operands| {
                let [$($x),+] = operands else { panic!("the two files disagree") };
                case.expect($call.map(|result| read(result.view())));
                $(let $x = View::<f64, shape![$($len),*]>::try_from($x.clone()).unwrap();)+
                case.expect(typed::<To, _>($call));
                $(let $x = &$x.to_tensor();)+
                case.expect(typed::<To, _>($call));
                $(let $x = $x.to_inline();)+
                case.expect(typed::<To, _>($call));
            });
        }),+];
    };
}

include!("pattern_calls.rs");

#[test]
fn the_macros_give_the_oracles_types_and_results() {
    CALLS.iter().zip(&cases()).for_each(|(call, case)| call(case));
}
