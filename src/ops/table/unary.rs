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
    fn square(): Real -> T = Square, "[-2, 3]" "()" "[4, 9]";
    /// Rounds down.
    fn floor(): Float -> T = Floor, "[-0.5, 1.5]" "()" "[-1.0, 1.0]";
    /// Rounds up.
    fn ceil(): Float -> T = Ceil, "[-1.5, 1.5]" "()" "[-1.0, 2.0]";
    /// Rounds to the nearest integer, and halves to the even one, as NumPy does and `f32::round` does not.
    fn round(): Float -> T = Round, "[0.5, 1.5, 2.6]" "()" "[0.0, 2.0, 3.0]";
    /// `1 / x`.
    fn recip(): Inexact -> T = Recip, "[4.0]" "()" "[0.25]";
    /// The square root, correctly rounded.
    fn sqrt(): Float -> T = Sqrt, "[9.0]" "()" "[3.0]";
    /// `e` to the power of each element, within 1.5 ULP.
    fn exp(): Float -> T = Exp, "[0.0, f32::NEG_INFINITY]" "()" "[1.0, 0.0]";
    /// The natural logarithm, within 1.5 ULP.
    #[doc(alias = "log")]
    fn ln(): Float -> T = Ln, "[1.0, 0.0]" "()" "[0.0, f32::NEG_INFINITY]";
    /// The sine of an angle in radians, within 3 ULP.
    fn sin(): Float -> T = Sin, "[0.0]" "()" "[0.0]";
    /// The cosine of an angle in radians, within 3 ULP.
    fn cos(): Float -> T = Cos, "[0.0]" "()" "[1.0]";
    /// The hyperbolic tangent, within 3 ULP.
    fn tanh(): Float -> T = Tanh, "[0.0, -99.0]" "()" "[0.0, -1.0]";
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
    /// Whether each element is NaN.
    fn is_nan(): Float -> bool = IsNan, "[1.0, f32::NAN]" "()" "[false, true]";
    /// Whether each element is neither infinite nor NaN.
    fn is_finite(): Float -> bool = IsFinite, "[1.0, f32::INFINITY]" "()" "[true, false]";
}
