// The functions of pairs of elements that have no operator. README.md explains the rows.
binary_rows! {
    [rhs: [Operand<T>], where S: Broadcast<R::Shape>]

    /// The larger of each pair, or NaN if either is.
    fn maximum(rhs): Ordered -> T = Maximum, "[1, 2, 3]" "(2)" "[2, 2, 3]";
    /// The smaller of each pair, or NaN if either is.
    fn minimum(rhs): Ordered -> T = Minimum, "[1, 2, 3]" "(2)" "[1, 2, 2]";
    /// Raises to a power. Floats are within 1.5 ULP, with the special cases of C's `pow`. Integers wrap, and a negative
    /// exponent truncates the reciprocal. Complex numbers give the principal value.
    #[doc(alias = "powf", alias = "power")]
    fn pow(rhs): RealOrComplex -> T = Pow, "[1, 2, 3]" "(2)" "[1, 4, 9]";
    /// Python's `//`: the quotient, rounded down. A tensor refuses an integer divisor of zero, as with `/`.
    #[doc(alias = "floor_divide")]
    fn div_floor(rhs): Real -> T = DivFloor, "[7, -7]" "(2)" "[3, -4]";
    /// Python's `%`: what `div_floor` leaves, which has the divisor's sign. A tensor refuses an integer divisor of zero,
    /// as with `/`.
    #[doc(alias = "remainder", alias = "mod")]
    fn mod_floor(rhs): Real -> T = ModFloor, "[7, -7]" "(3)" "[1, 2]";
    /// The angle in radians of the point whose y is the left element and whose x is the right one, from -π to π, within
    /// 2 ULP. Zeros and infinities give what IEEE 754 says.
    #[doc(alias = "arctan2")]
    fn atan2(rhs): Float -> T = Atan2, "[0.0, 1.0]" "(0.0)" "[0.0, std::f64::consts::FRAC_PI_2]";
    /// `sqrt(a * a + b * b)`, within 1.5 ULP. It overflows or vanishes only if the result does.
    fn hypot(rhs): Float -> T = Hypot, "[3.0, 1e300]" "(4.0)" "[5.0, 1e300]";
    /// `ln(exp(a) + exp(b))`, with no overflow, within 2 ULP of the larger of the result and 1.
    fn logaddexp(rhs): Float -> T = LogAddExp, "[1000.0, f32::NEG_INFINITY]" "(2.0)" "[1000.0, 2.0]";
    /// The left element's magnitude, with the right one's sign.
    fn copysign(rhs): Float -> T = Copysign, "[1.0, -2.0]" "(-0.0)" "[-1.0, -2.0]";
    /// The float next to the left element, on the side of the right one. If the two are equal, it is the right one.
    #[doc(alias = "nextafter")]
    fn next_after(rhs): Float -> T = NextAfter, "[1.0, 2.0]" "(2.0)" "[1.0 + f32::EPSILON, 2.0]";
    /// `==` for each pair.
    #[doc(alias = "eq")]
    fn equal(rhs): Element -> bool = Equal, "[1, 2, 3]" "(2)" "[false, true, false]";
    /// `!=` for each pair.
    #[doc(alias = "ne")]
    fn not_equal(rhs): Element -> bool = NotEqual, "[1, 2, 3]" "(2)" "[true, false, true]";
    /// `<` for each pair.
    #[doc(alias = "lt")]
    fn less(rhs): Ordered -> bool = Less, "[1, 2, 3]" "(2)" "[true, false, false]";
    /// `<=` for each pair.
    #[doc(alias = "le")]
    fn less_equal(rhs): Ordered -> bool = LessEqual, "[1, 2, 3]" "(2)" "[true, true, false]";
    /// `>` for each pair.
    #[doc(alias = "gt")]
    fn greater(rhs): Ordered -> bool = Greater, "[1, 2, 3]" "(2)" "[false, false, true]";
    /// `>=` for each pair.
    #[doc(alias = "ge")]
    fn greater_equal(rhs): Ordered -> bool = GreaterEqual, "[1, 2, 3]" "(2)" "[false, true, true]";
}
