//! Searches, distinct values, quantiles and histograms: against the cases that `make_order_cases.py` writes and describes,
//! and against plain loops on lanes that are too long for a file.

use serde_json::Value;
use shapebound::prelude::*;
use shapebound::shape::Less;
use shapebound::{DType, ErrorKind, Result};

use crate::array::{Array, Num, Tolerance, Typed, dtype_named, with_type};
use crate::placement::{Placed, Placement, read};

const LAYOUTS: [fn(usize) -> Placement; 4] =
    [Placement::contiguous, Placement::permuted, Placement::stepped, Placement::reversed];

type Listed = (String, Vec<usize>, Vec<Value>);

fn array((dtype, shape, elements): &Listed) -> Array {
    let number = |x: &Value| match x.as_i64() {
        Some(x) => Num::Int(x.into()),
        None => Num::real(x.as_f64().unwrap_or_else(|| x.as_str().unwrap().parse().unwrap())),
    };
    Array::new(dtype_named(dtype), shape, elements.iter().map(number))
}

/// Positions and counts are `i64` in the cases.
fn result<T: Typed>(x: &DynTensor<T>) -> Array {
    Array { dtype: if T::DTYPE == DType::Usize { DType::I64 } else { T::DTYPE }, ..read(x.view()) }
}

struct Call<'c> {
    op: &'c str,
    arguments: &'c Value,
    operands: &'c [Array],
    layout: usize,
}

impl Call<'_> {
    fn operand<T: Typed>(&self, number: usize) -> Placed<T> {
        let operand = &self.operands[number];
        Placed::new(operand, &LAYOUTS[(self.layout + number * (self.layout / 4)) % 4](operand.shape.len()))
    }

    fn bins(&self) -> usize {
        self.arguments["bins"].as_u64().unwrap() as usize
    }

    fn ordered<T: Typed + Ordered>(&self) -> Result<Vec<Array>> {
        let (x, other) = (self.operand::<T>(0), self.operand::<T>(self.operands.len() - 1));
        let (x, other) = (x.view(), other.view());
        Ok(match self.op {
            "searchsorted" => vec![result(&x.searchsorted(other)?)],
            "searchsorted_right" => vec![result(&x.searchsorted_right(other)?)],
            "isin" => vec![result(&x.isin(other))],
            "unique" => vec![result(&x.unique())],
            _ => {
                let (values, firsts, inverse, counts) = x.unique_all();
                let (with_counts, with_inverse) = (x.unique_counts(), x.unique_inverse());
                for same in [x.unique_values(), with_counts.0, with_inverse.0] {
                    assert_eq!(format!("{:?}", same.to_vec()), format!("{:?}", values.to_vec()));
                }
                assert_eq!((&with_counts.1, &with_inverse.1), (&counts, &inverse));
                vec![result(&values), result(&firsts), result(&inverse), result(&counts)]
            }
        })
    }

    fn float<T: Typed + Float>(&self) -> Result<Vec<Array>> {
        let x = self.operand::<T>(0);
        let (x, axis) = (x.view(), self.arguments["axis"].as_i64().map(|axis| axis as isize));
        let q: Vec<f64> = serde_json::from_value(self.arguments["q"].clone()).unwrap_or_default();
        Ok(vec![match (self.op, axis, &q[..]) {
            ("median", Some(axis), _) => result(&x.median(axis)?),
            ("median", None, _) => Array::of(&[], &[x.median_all()]),
            ("quantiles", Some(axis), &[q]) => {
                let one = result(&x.quantile(axis, q)?);
                Array { shape: [&[1], &one.shape[..]].concat(), ..one }
            }
            ("quantiles", None, &[q]) => Array::of(&[1], &[x.quantile_all(q)?]),
            ("quantiles", Some(axis), q) => result(&x.quantiles(axis, q)?),
            ("quantiles", None, q) => result(&x.quantiles_all(q)?),
            _ => {
                let range = serde_json::from_value(self.arguments["range"].clone()).unwrap();
                let (counts, edges) = x.histogram(self.bins(), range)?;
                assert_eq!(x.histogram_bin_edges(self.bins(), range)?, edges);
                return Ok(vec![result(&counts), result(&edges)]);
            }
        }])
    }

    fn real<T: Typed + Real>(&self) -> Result<Vec<Array>> {
        let (x, edges) = (self.operand::<T>(0), self.operand::<T>(1));
        Ok(vec![match self.op {
            "histogram_by" => result(&x.view().histogram_by(edges.view())?),
            _ => result(&x.view().histogram_weighted(edges.view(), self.operand::<f64>(2).view())?),
        }])
    }

    fn integer<T: Typed + Integer>(&self) -> Result<Vec<Array>> {
        let x = self.operand::<T>(0);
        Ok(vec![match self.op {
            "bincount" => result(&x.view().bincount(self.bins())?),
            _ => result(&x.view().bincount_weighted(self.operand::<f64>(1).view(), self.bins())?),
        }])
    }

    fn run(&self) -> Result<Vec<Array>> {
        let dtype = self.operands[0].dtype;
        match self.op {
            "median" | "quantiles" | "histogram" => with_type!(dtype, T => self.float::<T>(), F32 f32, F64 f64),
            "histogram_by" | "histogram_weighted" => {
                with_type!(dtype, T => self.real::<T>(), F32 f32, F64 f64, I64 i64, U8 u8)
            }
            "bincount" | "bincount_weighted" => with_type!(dtype, T => self.integer::<T>(), I64 i64, U8 u8),
            _ => {
                with_type!(dtype, T => self.ordered::<T>(), F16 half::f16, F32 f32, F64 f64, I64 i64, U8 u8, Bool bool)
            }
        }
    }
}

#[test]
fn every_layout_gives_numpys_results_exactly() {
    for line in include_str!("order_cases.jsonl").lines() {
        let (op, arguments, operands, wanted): (String, Value, Vec<Listed>, Option<Vec<Listed>>) =
            serde_json::from_str(line).unwrap();
        let operands: Vec<Array> = operands.iter().map(array).collect();
        for layout in 0..6 {
            let verdict = match (Call { op: &op, arguments: &arguments, operands: &operands, layout }.run(), &wanted) {
                (Err(_), None) => Ok(()),
                (Err(error), Some(_)) => Err(error.to_string()),
                (Ok(_), None) => Err("NumPy refuses this".into()),
                (Ok(got), Some(wanted)) => {
                    assert_eq!(got.len(), wanted.len());
                    got.iter().zip(wanted).try_for_each(|(got, want)| got.check_against(&array(want), Tolerance::EXACT))
                }
            };
            verdict.unwrap_or_else(|why| panic!("{why}, in layout {layout} of {line}"));
        }
    }
}

fn noise(at: usize) -> f32 {
    let mixed = (at as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 52) as f32 / 8.0 - 100.0
}

#[test]
fn long_lanes_agree_with_plain_loops() -> Result<()> {
    let orders: [fn(usize) -> f32; 4] = [noise, |at| (at / 3) as f32, |at| -((at / 2) as f32), |at| noise(at % 5)];
    for (order, len) in orders.into_iter().flat_map(|order| [(order, 321), (order, 5121)]) {
        let x = DynTensor::from_fn(&[len], |at| order(at[0]))?;
        let mut sorted = x.to_vec();
        sorted.sort_by(f32::total_cmp);
        assert_eq!(x.median_all(), sorted[len / 2]);
        for parts in [4, 64] {
            let q: Vec<f64> = (0..=parts).rev().map(|part| part as f64 / parts as f64).collect();
            assert_eq!(x.quantiles(0, &q)?.to_vec(), Vec::from_iter(sorted.iter().rev().step_by(len / parts).copied()));
        }

        let runs = || sorted.chunk_by(|a, b| a == b);
        let (values, firsts, inverse, counts) = x.unique_all();
        assert_eq!(values.to_vec(), Vec::from_iter(runs().map(|run| run[0])));
        assert_eq!(counts.to_vec(), Vec::from_iter(runs().map(<[f32]>::len)));
        assert_eq!((&x.take(firsts)?, &values.take(&inverse)?), (&values, &x));
        assert_eq!(values.searchsorted(&x)?, inverse);
        assert_eq!(values.searchsorted_right(&x)?, &inverse + 1);
        let even_ones = values.slice_step(0, .., 2)?;
        assert_eq!(x.isin(even_ones), inverse.map(|at| at % 2 == 0));
        assert_eq!(inverse.bincount(0)?, counts);

        let (counts, edges) = x.histogram(37, None)?;
        let below = |edge: f32| sorted.partition_point(|&x| x < edge);
        let ends: Vec<usize> = edges.iter().take(37).map(|&edge| below(edge)).chain([len]).collect();
        assert_eq!(counts.to_vec(), Vec::from_iter(ends.windows(2).map(|pair| pair[1] - pair[0])));

        let mut spoilt = x.clone();
        spoilt[[len - 1]] = f32::NAN;
        assert!(spoilt.median_all().is_nan() && spoilt.quantile_all(0.0)?.is_nan());
    }
    Ok(())
}

#[test]
fn members_are_found_however_far_apart_they_lie() -> Result<()> {
    fn check<T: Ordered>(x: DynTensor<T>) -> Result<()> {
        for count in [3, 20, 300] {
            let members = x.slice(0, 1..=count)?;
            assert_eq!(x.isin(&members), x.map(|x| members.iter().any(|&member| member == x)), "{count}");
        }
        Ok(())
    }
    let near = DynTensor::from_fn(&[700], |at| noise(at[0]) as i64)?;
    for offset in [0, i64::MIN + 100, i64::MAX - 411] {
        let mut x = &near + offset;
        (x[[0]], x[[699]]) = (i64::MIN, i64::MAX);
        check(x)?;
    }
    check(&near * (1 << 54))?;
    check(near.cast::<u8>())?;
    check(near.map(|x| if x % 7 == 0 { half::f16::NAN } else { half::f16::from_f32((200 + x) as f32) }))
}

#[test]
fn fixed_shapes_have_these_types() -> Result<()> {
    struct Name;
    let a = Inline::<f32, shape![2, 3, 4]>::from_fn(|[i, j, k]| noise(12 * i + 4 * j + k));
    let dynamic = a.into_dyn();
    let median: Inline<f32, shape![2, 4]> = a.median::<1>();
    assert_eq!(median.into_dyn(), dynamic.median(1)?);
    let kept: Inline<f32, shape![2, 3, Unit]> = a.quantile_keepdim::<-1>(0.3)?;
    assert_eq!(kept.into_dyn(), dynamic.quantile_keepdim(2, 0.3)?);
    let several: Tensor<f32, shape![5, 2, 3]> = a.quantiles::<2, _>(&inline![0.0, 0.1, 0.3, 0.5, 1.0])?;
    assert_eq!(several.index_axis::<0>(2)?.to_vec(), kept.to_vec());
    let places: Inline<usize, shape![2, 3, 4]> = tensor![0.0, 100.0].searchsorted(a);
    assert_eq!(places, a.map(|x| usize::from(x > 0.0) + usize::from(x > 100.0)));
    let (values, inverse): (Tensor<f32, shape![dyn Name]>, Tensor<usize, shape![2, 3, 4]>) = a.unique_inverse();
    assert_eq!(values.take(inverse)?.to_vec(), a.to_vec());
    let (counts, edges): (Tensor<usize, shape![dyn Less<Name>]>, _) = a.histogram::<Name>(4, None)?;
    let density = counts.cast::<f32>() / (edges.at(ix![1..]) - edges.at(ix![..-1]));
    assert_eq!((counts.sum_all(), density.dims()), (24, [4]));
    Ok(())
}

#[test]
fn bad_input_is_refused_by_its_cause() {
    let (x, ids) = (tensor![[1.0f32, 2.0]].into_dyn(), tensor![0, u64::MAX].into_dyn());
    let errors = [
        (x.quantile(0, f64::NAN).err(), ErrorKind::Argument),
        (x.median(2).err(), ErrorKind::Axis),
        (x.slice(0, ..0).unwrap().quantile(0, 0.5).err(), ErrorKind::Empty),
        (x.searchsorted(1.0).err(), ErrorKind::Shape),
        (x.histogram(usize::MAX, None).err(), ErrorKind::Argument),
        (x.histogram(2, Some((0.0, f64::NAN))).err(), ErrorKind::NotFinite),
        (x.histogram(2, Some((0.0, 1e300))).err(), ErrorKind::Argument),
        (x.histogram_by(&x).err(), ErrorKind::Shape),
        (x.histogram_by(tensor![f32::NAN, 1.0]).err(), ErrorKind::Argument),
        (x.histogram_weighted(tensor![0.0, 1.0], tensor![1.0, 2.0, 3.0]).err(), ErrorKind::Shape),
        (ids.bincount(0).err(), ErrorKind::Limit),
        (ids.cast::<i64>().bincount(0).err(), ErrorKind::Index),
        (ids.cast::<u8>().bincount(usize::MAX / 4).err(), ErrorKind::OutOfMemory),
    ];
    for (number, (error, kind)) in errors.into_iter().enumerate() {
        assert_eq!(error.map(|error| error.kind()), Some(kind), "{number}");
    }
}
