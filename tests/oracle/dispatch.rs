//! Runs an operation that is named at run time, on operands of any type and strides.

use std::panic::{AssertUnwindSafe, catch_unwind};

use half::{bf16, f16};
use num_complex::Complex;
use serde_json::Value;
use shapebound::{ConvOptions, DType, PoolOptions, Result, prelude::*};

use crate::array::{Array, Num, Typed, dtype_named, with_type};
use crate::placement::{Placed, Placement, read};

/// How an operator gets its operands. `spread` has the first two forms, and every other operation only the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Borrowed,
    InPlace,
    OwnedLeft,
    OwnedRight,
}

pub struct Call {
    pub op: String,
    pub args: Value,
    pub inputs: Vec<Array>,
    pub placements: Vec<Placement>,
    pub form: Form,
}

/// `None` if the group of operations does not have this one.
type Outcome = Result<Option<Vec<Array>>>;

impl Call {
    /// The library's results or error. A panic, such as that of an unknown operation, becomes the outer error.
    pub fn run(&self) -> Result<Result<Vec<Array>>, String> {
        catch_unwind(AssertUnwindSafe(|| {
            let dtype = match &self.op[..] {
                "where" => self.inputs[1].dtype,
                _ => self.inputs.first().map_or_else(|| self.dtype("dtype"), |first| first.dtype),
            };
            let in_groups = || groups(dtype).into_iter().find_map(|group| group(self).transpose());
            let found = crate::table::run(self, dtype).or_else(in_groups);
            found.unwrap_or_else(|| panic!("unknown operation {} on {dtype}", self.op))
        }))
        .map_err(|panic| format!("panicked: {}", panic.downcast_ref::<String>().map_or("see above", |text| text)))
    }

    fn arg(&self, name: &str) -> &Value {
        self.args.get(name).unwrap_or_else(|| panic!("no argument {name}"))
    }

    pub fn size(&self, name: &str) -> usize {
        serde_json::from_value(self.arg(name).clone()).unwrap()
    }

    pub fn sizes(&self, name: &str) -> Vec<usize> {
        serde_json::from_value(self.arg(name).clone()).unwrap()
    }

    pub fn signed(&self, name: &str) -> isize {
        serde_json::from_value(self.arg(name).clone()).unwrap()
    }

    pub fn axes(&self, name: &str) -> Vec<isize> {
        serde_json::from_value(self.arg(name).clone()).unwrap()
    }

    pub fn num(&self, name: &str) -> Num {
        crate::cases::number(self.arg(name))
    }

    pub fn dtype(&self, name: &str) -> DType {
        dtype_named(self.arg(name).as_str().unwrap())
    }

    fn axis(&self) -> isize {
        self.signed("axis")
    }

    /// An argument, through a float, so that one outside an integer type saturates.
    pub fn saturated<T: Typed>(&self, name: &str) -> T {
        T::from_num(Num::Inexact(self.num(name).complex()))
    }

    fn scalar<T: Typed>(&self, name: &str) -> T {
        T::from_num(self.num(name))
    }

    pub fn operand<T: Typed>(&self, position: usize) -> Placed<T> {
        Placed::new(&self.inputs[position], &self.placements[position])
    }

    fn operands<T: Typed>(&self) -> Vec<Placed<T>> {
        (0..self.inputs.len()).map(|position| self.operand(position)).collect()
    }
}

fn groups(dtype: DType) -> Vec<fn(&Call) -> Outcome> {
    macro_rules! table {
        ($($($type:ty),+: $groups:tt)+) => {$($(
            if dtype == <$type>::DTYPE {
                return table!(@ $type $groups);
            }
        )+)+};
        (@ $type:ty [$($group:ident),+]) => {
            vec![views::<$type>, indexing::<$type>, any_element::<$type>, $($group::<$type>),+]
        };
    }
    table! {
        bool: [ordered, bits, logical]
        i8, i16, i32, i64, u8, u16, u32, u64, usize: [ordered, bits, number, real, integer]
        f16, bf16, f32, f64: [ordered, number, real, inexact, float]
        Complex<f32>, Complex<f64>: [number, inexact, complex_norm]
    }
    panic!("unknown type {dtype}")
}

pub fn one<T: Typed>(tensor: DynTensor<T>) -> Vec<Array> {
    lent(tensor.view())
}

fn lent<T: Typed>(view: DynView<'_, T>) -> Vec<Array> {
    vec![read(view)]
}

fn pieces<T: Typed>(views: Vec<DynView<'_, T>>) -> Vec<Array> {
    views.into_iter().map(read).collect()
}

/// The cases write positions as `i64`.
fn positions(arrays: Vec<Array>) -> Vec<Array> {
    let relabel = |array: Array| {
        assert_eq!(array.dtype, DType::Usize);
        Array { dtype: DType::I64, ..array }
    };
    arrays.into_iter().map(relabel).collect()
}

/// Defines a group of operations. In each arm, `x!()` is the first operand, and `x!(1)` or `x!(1: U)` another.
macro_rules! groups {
    ($d:tt $call:ident $x:ident $(fn $group:ident<$T:ident: $bound:ident> { $($op:pat => $result:expr,)+ })+) => {$(
        fn $group<$T: $bound + Typed>($call: &Call) -> Outcome {
            #[allow(unused_macros)]
            macro_rules! $x {
                () => { $call.operand::<$T>(0).view() };
                ($d at:literal) => { $call.operand::<$T>($d at).view() };
                ($d at:literal: $d type:ty) => { $call.operand::<$d type>($d at).view() };
            }
            Ok(Some(match &$call.op[..] {
                $($op => $result,)+
                _ => return Ok(None),
            }))
        }
    )+};
}

macro_rules! operator {
    ($call:ident, $symbol:tt, $try:ident, $try_assign:ident) => {{
        let (left, right) = ($call.operand::<T>(0), $call.operand::<T>(1));
        match $call.form {
            Form::Borrowed => one(left.view().$try(right.view())?),
            Form::InPlace => vec![left.update(&|mut left| left.$try_assign(right.view()))?],
            Form::OwnedLeft => one(left.view().to_tensor() $symbol right.view()),
            Form::OwnedRight => one(left.view() $symbol right.view().to_tensor()),
        }
    }};
}

macro_rules! prefix_operator {
    ($call:ident, $symbol:tt) => {{
        let x = $call.operand::<T>(0);
        one(if $call.form == Form::Borrowed { $symbol x.view() } else { $symbol x.view().to_tensor() })
    }};
}

macro_rules! reduction {
    ($call:ident, $x:expr, $name:ident $keepdim:ident $all:ident $(, $axes:ident $axes_keepdim:ident)? $(; $try:tt)?) => {
        match ($call.arg("axis"), $call.arg("keepdim").as_bool().unwrap()) {
            (Value::Null, keep) => {
                vec![Array::of(&vec![1; if keep { $call.inputs[0].shape.len() } else { 0 }], &[$x.$all()$($try)?])]
            }
            $(
                (Value::Array(_), false) => one($x.$axes(&$call.axes("axis"))?),
                (Value::Array(_), true) => one($x.$axes_keepdim(&$call.axes("axis"))?),
            )?
            (_, false) => one($x.$name($call.axis())?),
            (_, true) => one($x.$keepdim($call.axis())?),
        }
    };
}

/// Evaluates an expression in which `$index` is the second operand, of any integer type.
macro_rules! with_index {
    ($call:ident, $index:ident => $body:expr) => {
        with_type!($call.inputs[1].dtype, integer I => {
            let index = $call.operand::<I>(1);
            let $index = index.view();
            $body
        })
    };
}

macro_rules! spread {
    ($call:ident, $copy:ident, $assign:ident) => {{
        let (x, source, axis) = ($call.operand::<T>(0), $call.operand::<T>(2), $call.axis());
        with_index!($call, index => match $call.form {
            Form::InPlace => vec![x.update(&|mut x| x.$assign(axis, index.clone(), source.view()))?],
            _ => one(x.view().$copy(axis, index, source.view())?),
        })
    }};
}

fn complex_norm<T: Inexact<Part: Typed> + Typed>(call: &Call) -> Outcome {
    let x = call.operand::<T>(0);
    Ok(if call.op == "norm" { Some(reduction!(call, x.view(), norm norm_keepdim norm_all)) } else { None })
}

fn convolution<const AXES: usize>(call: &Call) -> ConvOptions<AXES> {
    let [stride, padding, dilation] = ["stride", "padding", "dilation"].map(|name| [call.size(name); AXES]);
    ConvOptions::new().stride(stride).padding(padding).dilation(dilation).groups(call.size("groups"))
}

fn pooling(call: &Call) -> PoolOptions<2> {
    PoolOptions::new([call.size("kernel"); 2]).stride([call.size("stride"); 2]).padding([call.size("padding"); 2])
}

fn views_of<T: Typed>(operands: &[Placed<T>]) -> Vec<DynView<'_, T>> {
    operands.iter().map(Placed::view).collect()
}

groups! {
    $ call x

    fn views<T: Element> {
        "permute" => lent(x!().permute(&call.axes("axes"))?),
        "t" => lent(x!().t()?),
        "transpose" => lent(x!().transpose(call.axes("axes")[0], call.axes("axes")[1])?),
        "flip" => lent(x!().flip(call.axis())?),
        "reshape" => one(x!().reshape(&call.sizes("shape"))?),
        "flatten" => one(if call.arg("axis").is_null() { x!().flatten() } else { x!().flatten_from(call.axis())? }),
        "unsqueeze" => lent(x!().unsqueeze(call.axis())?),
        "squeeze" => if call.arg("axis").is_null() { lent(x!().squeeze_all()) } else { lent(x!().squeeze(call.axis())?) },
        "broadcast_to" => lent(x!().broadcast_to(&call.sizes("shape"))?),
        "narrow" => lent(x!().narrow(call.axis(), call.size("start"), call.size("length"))?),
        "slice" => lent(x!().slice_step(call.axis(), call.size("start")..call.size("stop"), call.signed("step"))?),
        "index_axis" => lent(x!().index_axis(call.axis(), call.size("at"))?),
        "split" => pieces(x!().split(call.axis(), &call.sizes("sections"))?),
        "chunk" => pieces(x!().chunk(call.axis(), call.size("chunks"))?),
        "unbind" => pieces(x!().unbind(call.axis())?),
        "axis_iter" => pieces(x!().axis_iter(call.axis())?.collect()),
        "cat" => one(DynTensor::cat_all(call.axis(), &views_of::<T>(&call.operands()))?),
        "stack" => one(DynTensor::stack(call.axis(), &views_of::<T>(&call.operands()))?),
        "repeat" => one(x!().repeat(&call.sizes("times"))?),
        "pad" => one(x!().pad(call.axis(), call.size("before"), call.size("after"), call.scalar("value"))?),
        "assign" => vec![call.operand::<T>(0).update(&|mut x| x.assign(x!(1)))?],
        "fill" => vec![call.operand::<T>(0).update(&|mut x| {
            x.fill(call.scalar("value"));
            Ok(())
        })?],
    }

    fn indexing<T: Element> {
        "index_select" => with_index!(call, index => one(x!().index_select(call.axis(), index)?)),
        "index_exclude" => with_index!(call, index => one(x!().index_exclude(call.axis(), index)?)),
        "embedding" => with_index!(call, index => one(x!().embedding(index)?)),
        "gather" => with_index!(call, index => one(x!().gather(call.axis(), index)?)),
        "take" => with_index!(call, index => one(x!().take(index)?)),
        "spread" => spread!(call, spread, spread_assign),
        "where" => one(x!(0: bool).select(x!(1), x!(2))?),
        "masked_fill" => one(x!().masked_fill(x!(1: bool), call.scalar("value"))?),
        "masked_select" => one(x!().masked_select(x!(1: bool))?),
        "nonzero" => positions(one(x!().nonzero())),
        "tril" => one(x!().tril(call.signed("diagonal"))?),
        "triu" => one(x!().triu(call.signed("diagonal"))?),
    }

    fn any_element<T: Element> {
        "cast" => with_type!(call.dtype("to"), U => one(x!().cast::<U>())),
        "eye" => one(DynTensor::<T>::eye(call.size("rows"), call.size("cols"))?),
    }

    fn ordered<T: Ordered> {
        "max" => reduction!(call, x!(), max max_keepdim max_all, max_axes max_axes_keepdim; ?),
        "min" => reduction!(call, x!(), min min_keepdim min_all, min_axes min_axes_keepdim; ?),
        "argmax" => positions(reduction!(call, x!(), argmax argmax_keepdim argmax_all; ?)),
        "argmin" => positions(reduction!(call, x!(), argmin argmin_keepdim argmin_all; ?)),
        "sort" => one(x!().sort(call.axis())?),
        "argsort" => positions(one(x!().argsort(call.axis())?)),
        "topk" => x!().topk(call.axis(), call.size("k")).map(|(values, at)| [one(values), positions(one(at))].concat())?,
    }

    fn bits<T: Bits> {
        "bitand" => operator!(call, &, try_bitand, try_bitand_assign),
        "bitor" => operator!(call, |, try_bitor, try_bitor_assign),
        "bitxor" => operator!(call, ^, try_bitxor, try_bitxor_assign),
        "not" => prefix_operator!(call, !),
    }

    fn logical<T: Bits> {
        "any" => reduction!(call, x!(0: bool), any any_keepdim any_all),
        "all" => reduction!(call, x!(0: bool), all all_keepdim all_all),
    }

    fn number<T: Number> {
        "add" => operator!(call, +, try_add, try_add_assign),
        "sub" => operator!(call, -, try_sub, try_sub_assign),
        "mul" => operator!(call, *, try_mul, try_mul_assign),
        "div" => operator!(call, /, try_div, try_div_assign),
        "neg" => prefix_operator!(call, -),
        "sum" => reduction!(call, x!(), sum sum_keepdim sum_all, sum_axes sum_axes_keepdim),
        "prod" => reduction!(call, x!(), prod prod_keepdim prod_all),
        "cumsum" => one(x!().cumsum(call.axis())?),
        "spread_add" => spread!(call, spread_add, spread_add_assign),
        "matmul" => one(x!().matmul(x!(1))?),
        "conv1d" => one(x!().conv1d(x!(1), convolution(call))?),
        "conv2d" => one(x!().conv2d(x!(1), convolution(call))?),
    }

    fn real<T: Real> {
        "rem" => operator!(call, %, try_rem, try_rem_assign),
        "conditional_select" => one(x!().conditional_select(x!(1), x!(2))?),
        "max_pool2d" => one(x!().max_pool2d(pooling(call))?),
        "arange" => one(DynTensor::<T>::arange(call.size("length"))?),
        "arange_step" => one(DynTensor::<T>::arange_step(call.scalar("start"), call.scalar("stop"), call.scalar("step"))?),
    }

    fn integer<T: Integer> {
        "shl" => operator!(call, <<, try_shl, try_shl_assign),
        "shr" => operator!(call, >>, try_shr, try_shr_assign),
        "one_hot" => with_type!(call.dtype("to"), U => one(x!().one_hot::<U>(call.size("classes"))?)),
    }

    fn inexact<T: Inexact> {
        "mean" => reduction!(call, x!(), mean mean_keepdim mean_all, mean_axes mean_axes_keepdim),
    }

    fn float<T: Float> {
        "var" => reduction!(call, x!(), var var_keepdim var_all),
        "std" => reduction!(call, x!(), std std_keepdim std_all),
        "norm" => reduction!(call, x!(), norm norm_keepdim norm_all),
        "logsumexp" => reduction!(call, x!(), logsumexp logsumexp_keepdim logsumexp_all),
        "softmax" => one(x!().softmax(call.axis())?),
        "log_softmax" => one(x!().log_softmax(call.axis())?),
        "layer_norm" => one(x!().layer_norm(x!(1), x!(2), call.num("eps").f64())?),
        "rms_norm" => one(x!().rms_norm(x!(1), call.num("eps").f64())?),
        "avg_pool2d" => one(x!().avg_pool2d(pooling(call))?),
        "linspace" => one(DynTensor::<T>::linspace(call.size("length"), call.scalar("first"), call.scalar("last"))?),
    }
}
