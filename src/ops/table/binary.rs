// The functions of pairs of elements that have no operator. README.md explains the rows.
binary_rows! {
    [rhs: [Operand<T>], where S: Broadcast<R::Shape>]

    /// The larger of each pair, or NaN if either is.
    fn maximum(rhs): Ordered -> T = Maximum, "[1, 2, 3]" "(2)" "[2, 2, 3]";
    /// The smaller of each pair, or NaN if either is.
    fn minimum(rhs): Ordered -> T = Minimum, "[1, 2, 3]" "(2)" "[1, 2, 2]";
    /// Raises to a power. Floats are within 1.5 ULP, with the special cases of C's `pow`. Integers wrap, and a negative
    /// exponent truncates the reciprocal.
    #[doc(alias = "powf", alias = "power")]
    fn pow(rhs): Real -> T = Pow, "[1, 2, 3]" "(2)" "[1, 4, 9]";
    /// The angle in radians of the point whose y is the left element and whose x is the right one, from -π to π, within
    /// 2 ULP. Zeros and infinities give what IEEE 754 says.
    #[doc(alias = "arctan2")]
    fn atan2(rhs): Float -> T = Atan2, "[0.0, 1.0]" "(0.0)" "[0.0, std::f64::consts::FRAC_PI_2]";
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
