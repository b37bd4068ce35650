use shapebound::{ErrorKind, prelude::*};

use crate::panic_text;

struct Batch;

/// Every pairing of owned, borrowed and viewed operands, fixed and dynamic, a scalar on either side, and assignment.
macro_rules! every_pairing {
    ($($test:ident: $op:tt $assign:tt;)+) => {$(
        #[test]
        fn $test() {
            let (left, right) = ([[13, 6, 7], [20, 9, 5]], [1, 2, 3]);
            let want = |f: fn(i32, i32) -> i32| left.map(|row| [0, 1, 2].map(|at| f(row[at], right[at]))).concat();
            let (forward, backward) = (want(|a, b| a $op b), want(|a, b| b $op a));
            let (a, b) = (Tensor::<i32, shape![2, 3]>::from(left), Tensor::<i32, shape![3]>::from(right));
            let (c, d, mut e) = (a.clone().into_dyn(), b.clone().into_dyn(), a.clone());
            for got in [
                &a $op &b,
                &a $op b.clone(),
                a.clone() $op &b,
                a.clone() $op b.clone(),
                a.view() $op b.view(),
                e.view_mut() $op &b.view(),
                a.to_inline() $op &b,
                &a $op b.to_inline(),
                (a.to_inline() $op b.to_inline()).to_tensor(),
            ] {
                assert_eq!(got.to_vec(), forward);
            }
            for got in [&c $op &d, c.clone() $op d.view(), c.view() $op d.clone(), &c $op &b] {
                assert_eq!((got.dims(), got.to_vec()), (&[2, 3][..], forward.clone()));
            }
            assert_eq!((&b $op a.clone()).to_vec(), backward);
            assert_eq!((d.clone() $op c.clone()).to_vec(), backward);

            let (scalar_right, scalar_left) = (want(|a, _| a $op 2), want(|a, _| 29 $op a));
            for got in [(&a $op 2).to_vec(), (a.clone() $op 2).to_vec(), (a.to_inline() $op 2).to_vec(), (&c $op 2).to_vec()] {
                assert_eq!(got, scalar_right);
            }
            for got in [29 $op &a, 29 $op a.clone(), 29 $op a.view(), Scalar(29) $op &a] {
                assert_eq!(got.to_vec(), scalar_left);
            }
            assert_eq!([(29 $op &c).to_vec(), (29 $op c.clone()).to_vec()], [scalar_left.clone(), scalar_left]);

            let (mut owned, mut small, mut dynamic, mut transposed) = (a.clone(), a.to_inline(), c.clone(), a.t().to_tensor());
            owned $assign &b;
            small $assign b.to_inline();
            dynamic $assign &d;
            let mut view = transposed.t_mut();
            view $assign b.view();
            for got in [owned.to_vec(), small.to_vec(), dynamic.to_vec(), view.to_vec()] {
                assert_eq!(got, forward);
            }
            e $assign 2;
            assert_eq!(e.to_vec(), scalar_right);
        }
    )+};
}
every_pairing! {
    add: + +=;
    sub: - -=;
    mul: * *=;
    div: / /=;
    rem: % %=;
    bitand: & &=;
    bitor: | |=;
    bitxor: ^ ^=;
    shl: << <<=;
    shr: >> >>=;
}

#[test]
fn prefix_operators() {
    let a = tensor![1i8, -128];
    assert_eq!([-&a, -a.clone(), -a.view(), (-a.to_inline()).to_tensor()], [(); 4].map(|()| tensor![-1, -128]));
    assert_eq!([!&a, !a.clone()], [(); 2].map(|()| tensor![-2, 127]));
    assert_eq!((!tensor![true, false].into_dyn()).to_vec(), [false, true]);
}

#[test]
fn both_sides_stretch() {
    let sum: Tensor<i32, shape![2, 3]> = tensor![[10], [20]] + tensor![[1, 2, 3]];
    assert_eq!(sum, tensor![[11, 12, 13], [21, 22, 23]]);
    assert_eq!(inline![[10], [20]] + inline![[1, 2, 3]], sum);
    assert_eq!((tensor![5] - tensor![[[1]]]).dims(), [1, 1, 1]);
}

#[test]
fn an_owned_operand_lends_its_buffer() {
    fn address<S: Shape>(tensor: &Tensor<f32, S>) -> *const f32 {
        tensor.as_slice().unwrap().as_ptr()
    }
    let (row, owned) = (tensor![1.0f32, 2.0], Tensor::<f32, shape![3, 2]>::ones());
    let start = address(&owned);
    let result = -(2.0 / (&row - (owned * &row + 1.0)));
    assert_eq!((address(&result), result), (start, Tensor::full(2.0)));
}

#[test]
fn a_zero_divisor_changes_nothing() {
    let (mut a, divisor) = (tensor![8, 9], tensor![2, 0]);
    let error = a.try_div_assign(&divisor).unwrap_err();
    assert_eq!((error.kind(), &a), (ErrorKind::DivideByZero, &tensor![8, 9]));
    let text = "div: the integer divisor of shape [2] is zero at flat position 1";
    assert_eq!(a.try_div(&divisor).unwrap_err().to_string(), text);
    assert_eq!(panic_text(|| &a / &divisor), text);
    assert_eq!(panic_text(|| a.clone() / &divisor), text);
    assert_eq!(panic_text(|| &a / divisor.clone()), text);
    assert_eq!(panic_text(|| a.to_inline() / divisor.to_inline()), text);
    assert!(Tensor::<i32, shape![0]>::zeros().try_rem(0).is_ok());
}

#[test]
fn a_named_length_never_stretches() {
    let [one, five] = [1, 5].map(|len| Tensor::<f32, shape![dyn Batch]>::zeros_with([len]));
    let text = "add: cannot broadcast shape [5] with [1]: lengths with one `Dyn` name must be equal";
    assert_eq!(panic_text(|| &five + &one), text);
    assert_eq!(panic_text(|| five.clone() + &one), text);
    assert!(five.clone().try_add_assign(&one).is_err());
    assert!(panic_text(|| five.clone().assign(&one)).contains("one `Dyn` name"));
    assert!(panic_text(|| five.zip_map(&one, f32::max)).contains("one `Dyn` name"));
}

#[test]
fn dynamic_operators_panic_with_the_error_text() {
    let (a, b) = (DynTensor::<f32>::zeros(&[2, 3]).unwrap(), DynTensor::<f32>::zeros(&[3, 2]).unwrap());
    let text = "add: cannot broadcast shape [2, 3] with [3, 2]: from the last axis, lengths must be equal or 1";
    assert_eq!([a.try_add(&b).unwrap_err().to_string(), panic_text(|| &a + &b)], [text; 2]);
}

#[test]
#[cfg(feature = "complex")]
fn wide_elements_meet_their_transpose_in_short_rows() {
    for side in [32, 33, 63, 64] {
        let a = DynTensor::from_fn(&[side, side], |at| num_complex::Complex::new(at[0] as f64, at[1] as f64)).unwrap();
        let expected = a.map(|z| num_complex::Complex::new(z.re + z.im, z.re + z.im));
        assert!(&a + a.t().unwrap() == expected, "side {side}");
    }
}

#[test]
fn sums_of_negative_zeros_have_numpys_signs() {
    for len in [1, 3, 40] {
        let zeros = DynTensor::full(&[len, len], -0f32).unwrap();
        assert_eq!(zeros.sum_all().to_bits(), 0);
        for axis in [0, 1] {
            for total in [zeros.sum(axis), zeros.mean(axis)] {
                assert!(total.unwrap().iter().all(|x| x.to_bits() == 0), "{len} along {axis}");
            }
            assert!(zeros.cumsum(axis).unwrap().iter().all(|x| x.to_bits() == 1 << 31), "{len} along {axis}");
        }
    }
}

#[test]
fn scale_shift_has_the_bits_of_the_two_operators() {
    let rough = |seed: f32| Tensor::<f32, shape![70, 70]>::from_fn(|[i, j]| (seed + (i * 70 + j) as f32).sin());
    let (x, factor, term) = (rough(0.0), rough(0.3), rough(0.7));
    let (row, column) = (factor.narrow::<0, 3, 1>(), term.narrow::<1, 5, 1>());
    assert_eq!(x.scale_shift(&factor, &term), &x * &factor + &term);
    assert_eq!(x.t().scale_shift(row, column), x.t() * row + column);
    assert_eq!(x.view().into_dyn().scale_shift(0.3, term.t()).unwrap(), (&x * 0.3 + term.t()).into_dyn());
    assert_eq!(tensor![1, 2].into_dyn().scale_shift(tensor![1, 2, 3], 0).unwrap_err().kind(), ErrorKind::Shape);
}
