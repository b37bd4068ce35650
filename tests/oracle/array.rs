//! Tensors of any element type, with nothing of the library inside.

use std::fmt;

use half::{bf16, f16};
use num_complex::Complex;
use shapebound::{DType, Element};

/// Any element's exact value. A `bool` is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Num {
    Int(i128),
    Inexact(Complex<f64>),
}

impl Num {
    pub fn real(x: f64) -> Self {
        Self::Inexact(Complex::new(x, 0.0))
    }

    pub fn complex(self) -> Complex<f64> {
        match self {
            Self::Int(x) => Complex::new(x as f64, 0.0),
            Self::Inexact(z) => z,
        }
    }

    pub fn f64(self) -> f64 {
        self.complex().re
    }

    /// NaN equals NaN, and -0 equals 0.
    pub fn is_near(self, want: Self, Tolerance { relative, floor }: Tolerance) -> bool {
        let (Self::Inexact(got), Self::Inexact(want)) = (self, want) else { return self == want };
        let size = [want.re, want.im].into_iter().filter(|part| part.is_finite()).fold(0.0, f64::hypot);
        let near = |got: f64, want: f64| {
            got == want
                || (got.is_nan() && want.is_nan())
                || (want.is_finite() && (got - want).abs() <= relative * size.max(floor))
        };
        near(got.re, want.re) && near(got.im, want.im)
    }
}

impl fmt::Display for Num {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(x) => write!(f, "{x}"),
            Self::Inexact(z) if z.im == 0.0 => write!(f, "{:?}", z.re),
            Self::Inexact(z) => write!(f, "{z}"),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Tolerance {
    pub relative: f64,
    pub floor: f64,
}

impl Tolerance {
    pub const EXACT: Self = Self { relative: 0.0, floor: 1.0 };
}

/// Converts as `as` does.
pub trait Typed: Element {
    fn from_num(num: Num) -> Self;
    fn to_num(self) -> Num;
}

macro_rules! typed {
    ($($($type:ty),+: $from:expr, $to:expr;)+) => {$($(
        impl Typed for $type {
            fn from_num(num: Num) -> Self {
                let convert: fn(Num) -> Self = $from;
                convert(num)
            }

            fn to_num(self) -> Num {
                let convert: fn(Self) -> Num = $to;
                convert(self)
            }
        }
    )+)+};
}
typed! {
    bool: |num| num.complex() != Complex::ZERO, |x| Num::Int(x.into());
    i8, i16, i32, i64, u8, u16, u32, u64, usize:
        |num| match num { Num::Int(x) => x as Self, Num::Inexact(z) => z.re as Self }, |x| Num::Int(x as i128);
    f32: |num| match num { Num::Int(x) => x as f32, Num::Inexact(z) => z.re as f32 }, |x| Num::real(x.into());
    f64: Num::f64, Num::real;
    f16, bf16: |num| Self::from_f64(num.f64()), |x| Num::real(x.to_f64());
    Complex<f32>: |num| Self::new(num.complex().re as f32, num.complex().im as f32),
        |z| Num::Inexact(Complex::new(z.re.into(), z.im.into()));
    Complex<f64>: Num::complex, Num::Inexact;
}

/// Evaluates an expression in which `$T` is the type that a `DType` names.
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        $crate::array::with_type!($dtype, $T => $body, Bool bool, F16 half::f16, BF16 half::bf16, F32 f32, F64 f64,
            ComplexF32 num_complex::Complex<f32>, ComplexF64 num_complex::Complex<f64>,
            I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize)
    };
    ($dtype:expr, integer $T:ident => $body:expr) => {
        $crate::array::with_type!($dtype, $T => $body,
            I8 i8, I16 i16, I32 i32, I64 i64, U8 u8, U16 u16, U32 u32, U64 u64, Usize usize)
    };
    ($dtype:expr, $T:ident => $body:expr, $($variant:ident $type:ty),+) => {
        match $dtype {
            $(shapebound::DType::$variant => {
                type $T = $type;
                $body
            })+
            other => panic!("the type {other} is not supported here"),
        }
    };
}
pub(crate) use with_type;

pub const DTYPES: [DType; 16] = {
    use DType::*;
    [Bool, I8, I16, I32, I64, U8, U16, U32, U64, Usize, F16, BF16, F32, F64, ComplexF32, ComplexF64]
};

/// A type's name in the cases. Complex numbers have NumPy's.
pub fn dtype_name(dtype: DType) -> String {
    match dtype {
        DType::ComplexF32 => "complex64".into(),
        DType::ComplexF64 => "complex128".into(),
        _ => dtype.to_string(),
    }
}

pub fn dtype_named(name: &str) -> DType {
    DTYPES.into_iter().find(|&dtype| dtype_name(dtype) == name).unwrap_or_else(|| panic!("unknown type {name}"))
}

/// The value that a type holds for `num`.
pub fn rounded(dtype: DType, num: Num) -> Num {
    with_type!(dtype, T => T::from_num(num).to_num())
}

#[derive(Clone, Debug)]
pub struct Array {
    pub dtype: DType,
    pub shape: Vec<usize>,
    /// Row-major elements. Those of a large operand are only a pattern that repeats.
    pub data: Vec<Num>,
    /// Flat positions at which a large operand differs from its pattern.
    pub set: Vec<(usize, Num)>,
}

impl Array {
    pub fn new(dtype: DType, shape: &[usize], data: impl IntoIterator<Item = Num>) -> Self {
        let data = data.into_iter().map(|num| rounded(dtype, num)).collect();
        Self { dtype, shape: shape.to_vec(), data, set: Vec::new() }
    }

    pub fn of<T: Typed>(shape: &[usize], elements: &[T]) -> Self {
        Self { data: elements.iter().map(|x| x.to_num()).collect(), ..Self::new(T::DTYPE, shape, []) }
    }

    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn elements<T: Typed>(&self) -> Vec<T> {
        assert_eq!(self.dtype, T::DTYPE, "an operand has the wrong type");
        let pattern: Vec<T> = self.data.iter().map(|&num| T::from_num(num)).collect();
        let mut elements = pattern.repeat(self.len().div_ceil(pattern.len().max(1)));
        elements.truncate(self.len());
        self.set.iter().for_each(|&(at, num)| elements[at] = T::from_num(num));
        elements
    }

    /// Compares with the type, the shape and the `(flat position, value)` pairs that are wanted.
    pub fn check(
        &self,
        (dtype, shape): (DType, &[usize]),
        values: impl IntoIterator<Item = (usize, Num)>,
        tolerance: Tolerance,
    ) -> Result<(), String> {
        if (self.dtype, &self.shape[..]) != (dtype, shape) {
            return Err(format!("got {} {:?}, want {dtype} {shape:?}", self.dtype, self.shape));
        }
        let wrong = values.into_iter().find(|&(at, want)| !self.data[at].is_near(want, tolerance));
        wrong.map_or(Ok(()), |(at, want)| Err(format!("got {} at flat position {at}, want {want}", self.data[at])))
    }

    pub fn check_against(&self, want: &Self, tolerance: Tolerance) -> Result<(), String> {
        self.check((want.dtype, &want.shape), want.data.iter().copied().enumerate(), tolerance)
    }
}
