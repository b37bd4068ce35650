// The functions of each element. README.md explains the rows.
unary_rows! {
    /// The absolute value. The most negative integer wraps to itself.
    fn abs(): Real -> T = Abs, "[-2, 3]" "()" "[2, 3]";
    /// Limits each element to `min..=max`. NaN stays; if `min > max`, the result is `max`, as in NumPy.
    #[doc(alias = "clip")]
    fn clamp(min, max): Real -> T = Clamp, "[-5, 1, 9]" "(0, 2)" "[0, 1, 2]";
    /// `max(x, 0)`. NaN stays.
    fn relu(): Real -> T = Relu, "[-2.0, 3.0]" "()" "[0.0, 3.0]";
    /// `x * x`, far faster than `pow`.
    fn square(): Number -> T = Square, "[-2, 3]" "()" "[4, 9]";
    /// -1, 0 or 1. Unlike `f32::signum`, it gives 0 for a zero. NaN stays, and a complex number gives `z / |z|`.
    #[doc(alias = "signum", alias = "sgn")]
    fn sign(): RealOrComplex -> T = Sign, "[-2, 0, 3]" "()" "[-1, 0, 1]";
    /// Rounds down.
    fn floor(): Float -> T = Floor, "[-0.5, 1.5]" "()" "[-1.0, 1.0]";
    /// Rounds up.
    fn ceil(): Float -> T = Ceil, "[-1.5, 1.5]" "()" "[-1.0, 2.0]";
    /// Rounds toward zero.
    #[doc(alias = "fix")]
    fn trunc(): Float -> T = Trunc, "[-1.5, 1.5]" "()" "[-1.0, 1.0]";
    /// Rounds to the nearest integer, and halves to the even one, as NumPy does and `f32::round` does not.
    fn round(): Inexact -> T = Round, "[0.5, 1.5, 2.6]" "()" "[0.0, 2.0, 3.0]";
    /// `1 / x`.
    fn recip(): Inexact -> T = Recip, "[4.0]" "()" "[0.25]";
    /// The square root. That of a float is correctly rounded.
    fn sqrt(): Inexact -> T = Sqrt, "[9.0]" "()" "[3.0]";
    /// `e` to the power of each element, within 1.5 ULP.
    fn exp(): Inexact -> T = Exp, "[0.0, f32::NEG_INFINITY]" "()" "[1.0, 0.0]";
    /// `exp(x) - 1`, within 2.5 ULP even near zero.
    #[doc(alias = "expm1")]
    fn exp_m1(): Inexact -> T = ExpM1, "[1e-30, -99.0]" "()" "[1e-30, -1.0]";
    /// The natural logarithm, within 1.5 ULP.
    #[doc(alias = "log")]
    fn ln(): Inexact -> T = Ln, "[1.0, 0.0]" "()" "[0.0, f32::NEG_INFINITY]";
    /// `ln(1 + x)`, within 2 ULP even near zero.
    #[doc(alias = "log1p")]
    fn ln_1p(): Inexact -> T = Ln1p, "[1e-30, -1.0]" "()" "[1e-30, f32::NEG_INFINITY]";
    /// The logarithm to the base 2, within 2 ULP, and exact for a power of 2.
    fn log2(): Inexact -> T = Log2, "[8.0, 0.5]" "()" "[3.0, -1.0]";
    /// The logarithm to the base 10, within 2 ULP, and exact for a whole power of 10.
    fn log10(): Inexact -> T = Log10, "[1.0, 1000.0]" "()" "[0.0, 3.0]";
    /// The sine of an angle in radians, within 3 ULP.
    fn sin(): Inexact -> T = Sin, "[0.0]" "()" "[0.0]";
    /// The cosine of an angle in radians, within 3 ULP.
    fn cos(): Inexact -> T = Cos, "[0.0]" "()" "[1.0]";
    /// The tangent of an angle in radians, within 4.5 ULP.
    fn tan(): Inexact -> T = Tan, "[0.0]" "()" "[0.0]";
    /// The angle from -π/2 to π/2 that has this sine, within 2.5 ULP. A float beyond ±1 gives NaN.
    #[doc(alias = "arcsin")]
    fn asin(): Inexact -> T = Asin, "[0.0, 1.0]" "()" "[0.0, std::f64::consts::FRAC_PI_2]";
    /// The angle from 0 to π that has this cosine, within 2 ULP. A float beyond ±1 gives NaN.
    #[doc(alias = "arccos")]
    fn acos(): Inexact -> T = Acos, "[1.0, -1.0]" "()" "[0.0, std::f64::consts::PI]";
    /// The angle from -π/2 to π/2 that has this tangent, within 2 ULP.
    #[doc(alias = "arctan")]
    fn atan(): Inexact -> T = Atan, "[0.0, 1.0]" "()" "[0.0, std::f64::consts::FRAC_PI_4]";
    /// The hyperbolic sine, within 2.5 ULP.
    fn sinh(): Inexact -> T = Sinh, "[0.0, -99.0]" "()" "[0.0, f32::NEG_INFINITY]";
    /// The hyperbolic cosine, within 2 ULP.
    fn cosh(): Inexact -> T = Cosh, "[0.0, -99.0]" "()" "[1.0, f32::INFINITY]";
    /// The hyperbolic tangent, within 3 ULP.
    fn tanh(): Inexact -> T = Tanh, "[0.0, -99.0]" "()" "[0.0, -1.0]";
    /// The inverse of `sinh`, within 2.5 ULP.
    #[doc(alias = "arcsinh")]
    fn asinh(): Inexact -> T = Asinh, "[0.0, 1e-30]" "()" "[0.0, 1e-30]";
    /// The inverse of `cosh`, within 3 ULP. A float below 1 gives NaN.
    #[doc(alias = "arccosh")]
    fn acosh(): Inexact -> T = Acosh, "[1.0]" "()" "[0.0]";
    /// The inverse of `tanh`, within 3 ULP. A float beyond ±1 gives NaN.
    #[doc(alias = "arctanh")]
    fn atanh(): Inexact -> T = Atanh, "[0.0, 1.0]" "()" "[0.0, f32::INFINITY]";
    /// The error function, within 2.5 ULP.
    fn erf(): Float -> T = Erf, "[0.0, 99.0]" "()" "[0.0, 1.0]";
    /// `1 / (1 + exp(-x))`, within 4 ULP. Subnormal results may be zero.
    fn sigmoid(): Float -> T = Sigmoid, "[0.0, 99.0]" "()" "[0.5, 1.0]";
    /// `x * sigmoid(x)`, within 4.5 ULP, and zero where the sigmoid is.
    #[doc(alias = "swish")]
    fn silu(): Float -> T = Silu, "[0.0, 99.0]" "()" "[0.0, 99.0]";
    /// `x * (1 + erf(x / sqrt(2))) / 2`, within 5 ULP above zero and `10 + x^2` below.
    fn gelu(): Float -> T = Gelu, "[0.0, 99.0]" "()" "[0.0, 99.0]";
    /// GPT-2's approximation of `gelu`, within 3 ULP of its formula above zero and `5 + 5 |x| + |x|^3 / 4` below.
    fn gelu_tanh(): Float -> T = GeluTanh, "[0.0, 99.0]" "()" "[0.0, 99.0]";
    /// Whether each element is NaN, or has a part that is.
    #[doc(alias = "isnan")]
    fn is_nan(): Inexact -> bool = IsNan, "[1.0, f32::NAN]" "()" "[false, true]";
    /// Whether each element is infinite, or has a part that is.
    #[doc(alias = "isinf")]
    fn is_infinite(): Inexact -> bool = IsInfinite, "[f32::NAN, f32::NEG_INFINITY]" "()" "[false, true]";
    /// Whether each element is neither infinite nor NaN.
    #[doc(alias = "isfinite")]
    fn is_finite(): Inexact -> bool = IsFinite, "[1.0, f32::INFINITY]" "()" "[true, false]";
    /// Whether each element has its sign bit set, as -0 has.
    #[doc(alias = "signbit")]
    fn is_sign_negative(): Float -> bool = IsSignNegative, "[-0.0, 0.0]" "()" "[true, false]";
}
