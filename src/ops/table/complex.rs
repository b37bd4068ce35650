// The functions of each `Complex<T>`. README.md explains the rows.
complex_rows! {
    /// The complex conjugate.
    fn conj(): Float -> Complex<T> = Conj, "[Complex::new(3.0, 4.0)]" "()" "[Complex::new(3.0, -4.0)]";
    /// The real part.
    #[doc(alias = "real")]
    fn re(): Float -> T = Re, "[Complex::new(3.0, 4.0)]" "()" "[3.0]";
    /// The imaginary part.
    #[doc(alias = "imag")]
    fn im(): Float -> T = Im, "[Complex::new(3.0, 4.0)]" "()" "[4.0]";
    /// The distance from zero, by `hypot`, so that large and small parts do not overflow or vanish.
    #[doc(alias = "absolute")]
    fn magnitude(): Float -> T = Magnitude, "[Complex::new(3.0, 4.0)]" "()" "[5.0]";
    /// The angle in radians from the positive real axis, from -π to π, by `atan2`.
    #[doc(alias = "arg")]
    fn angle(): Float -> T = Angle, "[Complex::new(0.0, 2.0)]" "()" "[std::f64::consts::FRAC_PI_2]";
}
