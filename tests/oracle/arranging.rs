//! Arranging, contractions and statistics, against the cases that `make_arrange_cases.py` writes and describes.

use half::f16;
use num_complex::Complex;
use serde_json::Value;
use shapebound::prelude::*;
use shapebound::{DType, ErrorKind, Less, Result, broadcast_dims, broadcast_shapes};

use crate::array::{Array, Num, Tolerance, Typed, dtype_named};
use crate::placement::{Placed, Placement, read};

const LAYOUTS: [fn(usize) -> Placement; 4] =
    [Placement::contiguous, Placement::permuted, Placement::stepped, Placement::reversed];

struct Case {
    op: String,
    arguments: Vec<f64>,
    dtype: DType,
    shapes: Vec<Vec<usize>>,
    fill: [f64; 3],
    results: Value,
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

impl Case {
    fn operand(&self, k: usize) -> Array {
        let [offset, scale, gaps] = self.fill;
        let element = |i: u64| {
            let [v, w] = [k as u64, k as u64 + 3].map(|k| ((i * i + 3 * i + 5 * k + i / 7) % 11) as f64 - 5.0);
            match self.dtype {
                DType::I32 | DType::U8 => Num::Int((offset + scale * v) as i128),
                DType::ComplexF32 if v < gaps => Num::Inexact(Complex::new(f64::NAN, scale * w)),
                DType::ComplexF32 => Num::Inexact(Complex::new(offset + scale * v, scale * w)),
                _ => Num::real(if v < gaps { f64::NAN } else { offset + scale * v }),
            }
        };
        // The elements repeat after 77.
        Array::new(self.dtype, &self.shapes[k], (0..77).map(element))
    }

    fn expect(&self, got: Result<Vec<Array>>) -> Result<(), String> {
        let (got, wanted) = match (got, &self.results) {
            (Ok(got), Value::Array(wanted)) if got.len() == wanted.len() => (got, wanted),
            (Err(error), Value::String(kind)) if format!("{:?}", error.kind()) == *kind => return Ok(()),
            (got, _) => return Err(format!("got {:?}", got.map(|results| results.len()))),
        };
        let relative = match (&*self.op, self.dtype) {
            (_, DType::F16) => 1e-3,
            ("var_corrected" | "std_corrected", _) => 1e-13,
            ("cumprod" | "nanmean", _) => 1e-6,
            ("cov" | "cov_corrected" | "corrcoef", _) => 1e-5,
            _ => 0.0,
        };
        got.iter().zip(wanted).try_for_each(|(got, want)| {
            let (shape, step, values): (Vec<usize>, usize, Vec<Value>) = serde_json::from_value(want.clone()).unwrap();
            let value = |value: &Value| match (value, got.dtype) {
                (Value::Array(parts), _) => Num::Inexact(Complex::new(number(&parts[0]), number(&parts[1]))),
                (_, DType::I32 | DType::U8 | DType::Usize) => Num::Int(value.as_i64().unwrap().into()),
                _ => Num::real(number(value)),
            };
            let dtype = if self.op == "count_nonzero" { DType::Usize } else { self.dtype };
            got.check(
                (dtype, &shape),
                (0..).step_by(step).zip(values.iter().map(value)),
                Tolerance { relative, floor: 1.0 },
            )
        })
    }

    /// Calls with all operands in each layout, and then with each in another.
    fn run<T: Typed>(&self, call: &dyn Fn(&[DynView<'_, T>]) -> Result<Vec<Array>>) -> Result<(), String> {
        let layouts = [(0, 0), (1, 0), (2, 0), (3, 0), (0, 1), (1, 2)];
        layouts.into_iter().take(if self.shapes.len() > 1 { 6 } else { 4 }).try_for_each(|(first, step)| {
            let place =
                |k: usize| Placed::new(&self.operand(k), &LAYOUTS[(first + step * k) % 4](self.shapes[k].len()));
            let placed: Vec<Placed<T>> = (0..self.shapes.len()).map(place).collect();
            let got = call(&placed.iter().map(Placed::view).collect::<Vec<_>>());
            self.expect(got).map_err(|why| format!("layouts {first}, {step}: {why}"))
        })
    }
}

fn one<T: Typed>(tensor: DynTensor<T>) -> Vec<Array> {
    vec![read(tensor.view())]
}

fn scalar<T: Typed>(value: T) -> Vec<Array> {
    vec![Array::of(&[], &[value])]
}

fn run(case: &Case) -> Result<(), String> {
    type C = Complex<f32>;
    let n: Vec<isize> = case.arguments.iter().map(|&x| x as isize).collect();
    let (correction, half) = (case.arguments.first().copied().unwrap_or(0.0), n.len() / 2);
    let counts = || DynTensor::from_fn(&[n.len() - 1], |at| n[at[0] + 1] as usize).unwrap();
    macro_rules! calls {
        (|$x:ident| $($op:literal $(if $guard:expr)?, $types:tt => $call:expr;)+) => {
            $(if case.op == $op $(&& $guard)? {
                calls!(@ $x $types $call);
            })+
        };
        (@ $x:ident [$($type:ty),+] $call:expr) => {
            $(if case.dtype == <$type>::DTYPE {
                return case.run::<$type>(&|$x| Ok($call));
            })+
        };
    }
    calls! {
        |x|
        "moveaxis", [i32] => vec![read(x[0].moveaxis(n[0], n[1])?)];
        "diagonal_at", [i32] => vec![read(x[0].diagonal_at(n[0])?)];
        "roll", [i32, u8] => one(x[0].roll(n[0], n[1])?);
        "repeat_interleave", [i32, u8] => one(x[0].repeat_interleave(n[0], n[1] as usize)?);
        "repeat_interleave_by", [i32] => one(x[0].repeat_interleave_by(n[0], counts())?);
        "meshgrid", [i32] => DynTensor::meshgrid(x)?.into_iter().flat_map(one).collect();
        "meshgrid_ij", [i32] => DynTensor::meshgrid_ij(x)?.into_iter().flat_map(one).collect();
        "broadcast_tensors", [i32] => x[0].broadcast_tensors(&x[1]).map(|(a, b)| vec![read(a), read(b)])?;
        "diff", [u8, f32] => one(x[0].diff(n[0])?);
        "cumprod", [i32, f32, C] => one(x[0].cumprod(n[0])?);
        "tensordot", [f32, C] => one(x[0].tensordot(&n[..half], &n[half..], &x[1])?);
        "vecdot", [f32, f16, C] => one(x[0].vecdot(n[0], &x[1])?);
        "count_nonzero" if n.is_empty(), [u8, f32] => scalar(x[0].count_nonzero_all());
        "count_nonzero", [u8, f32] => one(x[0].count_nonzero(n[0])?);
        "nansum" if n.is_empty(), [f32, f16] => scalar(x[0].nansum_all());
        "nansum", [f32, f16, C] => one(x[0].nansum(n[0])?);
        "nanmean" if n.is_empty(), [f32, f16] => scalar(x[0].nanmean_all());
        "nanmean", [f32, f16, C] => one(x[0].nanmean_axes(&n)?);
        "nanmax" if n.is_empty(), [f32, f16] => scalar(x[0].nanmax_all()?);
        "nanmax", [f32, f16] => one(x[0].nanmax(n[0])?);
        "nanmin" if n.is_empty(), [f32, f16] => scalar(x[0].nanmin_all()?);
        "nanmin", [f32, f16] => one(x[0].nanmin(n[0])?);
        "var_corrected" if n.len() == 1, [f64] => scalar(x[0].var_corrected_all(correction));
        "var_corrected", [f64] => one(x[0].var_corrected(n[1], correction)?);
        "std_corrected" if n.len() == 1, [f64] => scalar(x[0].std_corrected_all(correction));
        "std_corrected", [f64] => one(x[0].std_corrected(n[1], correction)?);
        "cov", [f32, f16, C] => one(x[0].cov()?);
        "cov_corrected", [f32] => one(x[0].cov_corrected(correction)?);
        "corrcoef", [f32, f16, C] => one(x[0].corrcoef()?);
    }
    Err("no such operation on this type".into())
}

#[test]
fn dynamic_forms_give_numpys_results() {
    let failure = |line: &str| {
        let (op, arguments, dtype, shapes, fill, results): (_, _, String, _, _, _) =
            serde_json::from_str(line).unwrap();
        let case = Case { op, arguments, dtype: dtype_named(&dtype), shapes, fill, results };
        run(&case).err().map(|why| format!("{line:.80}: {why}"))
    };
    let failures: Vec<_> = include_str!("arrange_cases.jsonl").lines().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

struct Rows;
struct Picked;

/// The fixed form has the type `$shape`, and the dynamic form's lengths and values.
macro_rules! same {
    ($($fixed:expr => $shape:tt, $dynamic:expr;)+) => {$({
        let fixed: shapebound::TensorBase<_, shape! $shape, _> = $fixed;
        let dynamic = $dynamic.unwrap();
        assert_eq!((&fixed.dims()[..], fixed.to_vec()), (dynamic.dims(), dynamic.to_vec()), stringify!($fixed));
    })+};
}

#[test]
fn fixed_forms_have_their_types_and_the_dynamic_values() {
    let a = Tensor::<f32, shape![dyn Rows, 3, 4]>::from_fn_with([2], |[i, j, k]| (i * 7 + j * j * k) as f32);
    let b = Inline::<f32, shape![2, 3, 4]>::from_fn(|at| a[at]);
    let (m, d) = (a.index_axis::<2>(1).unwrap(), a.view().into_dyn());
    let (dm, wide) = (m.into_dyn(), a.cast::<f64>());
    same! {
        a.moveaxis::<0, -1>() => [3, 4, dyn Rows], d.moveaxis(0, -1);
        b.moveaxis::<0, -1>() => [3, 4, 2], d.moveaxis(0, -1);
        b.moveaxis::<2, 0>() => [4, 2, 3], d.moveaxis(2, 0);
        b.diagonal_at::<Picked>(2) => [2, dyn Picked], d.diagonal_at(2);
        a.roll::<1>(-1) => [dyn Rows, 3, 4], d.roll(1, -1);
        b.roll::<-1>(5) => [2, 3, 4], d.roll(-1, 5);
        a.diff::<0>() => [dyn Less<Rows>, 3, 4], d.diff(0);
        b.diff::<2>().diff::<2>() => [2, 3, 2], d.diff(2).unwrap().diff(2);
        a.diff_as::<1, _>() => [dyn Rows, 2, 4], d.diff(1);
        a.repeat_interleave::<0, 3>() => [dyn Rows, 3, 4], d.repeat_interleave(0, 3);
        b.repeat_interleave::<1, 2>() => [2, 6, 4], d.repeat_interleave(1, 2);
        a.repeat_interleave_as::<2, 2, _>() => [dyn Rows, 3, 8], d.repeat_interleave(2, 2);
        a.repeat_interleave_by::<1, _>(2).unwrap() => [dyn Rows, dyn Picked, 4], d.repeat_interleave(1, 2);
        b.repeat_interleave_by::<0, _>(inline![0, 3]).unwrap() => [dyn Picked, 3, 4], d.repeat_interleave_by(0, inline![0, 3]);
        a.cumprod::<1>() => [dyn Rows, 3, 4], d.cumprod(1);
        a.tensordot::<axes![1, 0], axes![1, 0]>(m) => [4], d.tensordot(&[1, 0], &[1, 0], m);
        a.tensordot::<axes![-1], axes![2]>(b) => [dyn Rows, 3, 2, 3], d.tensordot(&[-1], &[2], b);
        m.tensordot::<axes![], axes![]>(b) => [dyn Rows, 3, 2, 3, 4], dm.tensordot(&[], &[], b);
        a.vecdot::<1>(&a) => [dyn Rows, 4], d.vecdot(1, &a);
        b.vecdot::<-2>(inline![[1.0], [2.0], [3.0]]) => [2, 4], d.vecdot(-2, inline![[1.0], [2.0], [3.0]]);
        b.count_nonzero::<0>() => [3, 4], d.count_nonzero(0);
        a.nansum_keepdim::<1>() => [dyn Rows, Unit, 4], d.nansum_keepdim(1);
        b.nanmean::<0>() => [3, 4], d.nanmean(0);
        wide.var_corrected::<2>(1.0) => [dyn Rows, 3], wide.view().into_dyn().var_corrected(2, 1.0);
        wide.std_corrected_keepdim::<0>(1.0) => [Unit, 3, 4], wide.view().into_dyn().std_corrected_keepdim(0, 1.0);
        m.cov() => [dyn Rows, dyn Rows], dm.cov();
        m.t().cov_corrected(0.0) => [3, 3], dm.t().unwrap().cov_corrected(0.0);
        m.t().corrcoef() => [3, 3], dm.t().unwrap().corrcoef();
    }

    let (x, y, z) = (inline![1, 2], Tensor::<i32, shape![dyn Rows]>::arange_with([3]), inline![9]);
    let parts = [x.view().into_dyn(), y.view().into_dyn(), z.view().into_dyn()];
    let ([_, grid, _], [first, _]) = ((x, &y, z).meshgrid(), [&y, &y].meshgrid_ij());
    let column = y.new_axis::<1>();
    same! {
        grid => [dyn Rows, 2, 1], DynTensor::meshgrid(&parts).map(|mut grids| grids.remove(1));
        first => [dyn Rows, dyn Rows], DynTensor::meshgrid_ij(&[&y, &y]).map(|mut grids| grids.remove(0));
        x.broadcast_tensors(&column).0 => [dyn Rows, 2], parts[0].broadcast_to(&[3, 2]);
    }
    assert_eq!(broadcast_shapes(column.shape(), x.shape()), (Dyn::new(3), Fixed::<2>));
    assert_eq!(broadcast_dims(&[&[2, 1, 1], &[0], &[4, 1]]), Ok(vec![2, 4, 0]));
}

#[test]
fn generic_code_needs_no_where_clause() {
    fn spelt<T: Float, B: Dim, const N: usize>(x: View<'_, T, shape![type B, N]>) -> [T; 7] {
        let moved: View<'_, T, shape![N, type B]> = x.moveaxis::<0, 1>();
        let gram: Tensor<T, shape![N, N]> = x.tensordot::<axes![0], axes![1]>(moved);
        let squares: Tensor<T, shape![type B]> = x.vecdot::<1>(x);
        let spread: Tensor<T, shape![N, N]> = moved.cov();
        let steps: Tensor<T, shape![dyn Less<B>, N]> = x.diff_as::<0, _>();
        let twice: Tensor<T, shape![type B, dyn Picked]> = x.repeat_interleave_as::<1, 2, _>();
        let [grid, _]: [Tensor<T, shape![N, type B]>; 2] = (&squares, gram.diagonal()).meshgrid();
        let counted = x.repeat_interleave_by::<0, Picked>(x.count_nonzero::<1>()).unwrap();
        [gram.trace(), squares[0], spread.trace(), steps[[0, 0]], twice[[1, 2]], grid[[0, 1]], counted[[1, 0]]]
    }
    fn any_rank<T: Float, S: Axis<-1>>(x: &Tensor<T, S>) -> Tensor<T, S::Without> {
        x.roll::<-1>(1).vecdot::<-1>(x)
    }
    let x = tensor![[1.0f32, 0.0], [3.0, 4.0]];
    assert_eq!(spelt(x.view()), [26.0, 1.0, 10.0, 2.0, 4.0, 25.0, 3.0]);
    assert_eq!(any_rank(&x), tensor![0.0, 24.0]);
}

#[test]
fn bad_input_gives_an_error_that_names_its_cause() {
    let d = tensor![[1.0f32, 2.0, 3.0], [4.0, 5.0, 6.0]].into_dyn();
    let text = |result: Result<DynTensor<f32>>| result.unwrap_err().to_string();
    let overflow = "the repeats of axis 0 of shape [2, 3] overflow";
    assert_eq!(text(d.repeat_interleave(0, usize::MAX)), format!("repeat_interleave: {overflow}"));
    assert_eq!(text(d.repeat_interleave_by(0, tensor![usize::MAX, 1])), format!("repeat_interleave_by: {overflow}"));
    assert_eq!(
        text(d.tensordot(&[0, 1], &[0], &d)),
        "tensordot: axes [0, 1] of shape [2, 3] and axes [0] of shape [2, 3] must have the same lengths, in order"
    );
    assert_eq!(
        DynTensor::meshgrid(&[&d]).unwrap_err().to_string(),
        "meshgrid: a grid is made of vectors, and shape [2, 3] is not one"
    );
    let point = tensor![1.0f32].into_dyn();
    let tall = point.broadcast_to(&[usize::MAX / 4, 1]).unwrap();
    assert_eq!(tall.cov().unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(tall.t().unwrap().cov().unwrap_err().kind(), ErrorKind::OutOfMemory);
    assert_eq!(broadcast_dims(&[&[2], &[1], &[3]]).unwrap_err().kind(), ErrorKind::Shape);

    let [one, two] = [1, 2].map(|rows| Tensor::<f32, shape![dyn Rows, 3]>::ones_with([rows]));
    assert!(two.repeat_interleave_by::<0, Picked>(one.count_nonzero::<1>()).is_err());
    assert!(std::panic::catch_unwind(|| one.vecdot::<1>(&two)).is_err());
    assert!(std::panic::catch_unwind(|| broadcast_shapes(one.shape(), two.shape())).is_err());
}

/// The cases sample long results, and runs are written in pieces that overlap.
#[test]
fn every_element_of_uneven_repeats_is_right() {
    let a = Tensor::<i32, shape![3, 500]>::from_fn(|[i, j]| (500 * i + j) as i32);
    let counts = Tensor::<usize, shape![500]>::from_fn(|[j]| j * j * j % 499 % 20);
    let runs = a.iter().zip(counts.to_vec().repeat(3)).flat_map(|(&x, count)| std::iter::repeat_n(x, count));
    assert_eq!(a.repeat_interleave_by::<1, Picked>(&counts).unwrap().to_vec(), runs.collect::<Vec<_>>());
}

#[test]
fn elements_need_not_be_numbers() {
    let words = tensor!["a", "b", "c"].map(|word| word.to_string());
    assert_eq!(tensor![[true, false]].repeat_interleave::<0, 2>(), tensor![[true, false], [true, false]]);
    assert_eq!(words.roll::<0>(1).repeat_interleave::<0, 2>().to_vec(), ["c", "c", "a", "a", "b", "b"]);
}

#[cfg(not(target_family = "wasm"))]
#[test]
fn they_fit_a_small_stack() {
    let work = || {
        let a = Tensor::<f32, shape![9, 20, 30]>::from_fn(|[i, j, k]| (i + j * k) as f32);
        let m = a.index_axis::<0>(1).unwrap();
        let gram = a.tensordot::<axes![0, 2], axes![0, 2]>(a.flip::<0>());
        [gram[[0, 0]], m.t().cov()[[0, 0]], a.vecdot::<0>(&a)[[0, 0]], a.nanmean::<0>()[[0, 0]]]
    };
    let results = std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
    assert_eq!(results, [2520.0, 0.0, 204.0, 4.0]);
}
