//! Shapes that do not fit, zero divisors, and bodies that panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

use shapebound::{ErrorKind, prelude::*};

struct Rows;

fn panic_text<R>(body: impl FnOnce() -> R) -> String {
    *catch_unwind(AssertUnwindSafe(body)).err().expect("a panic").downcast().unwrap()
}

fn ones(len: usize) -> Tensor<i32, shape![dyn Rows]> {
    Tensor::ones_with([len])
}

#[test]
fn a_dyn_length_never_stretches() {
    let (mut one, mut three) = (ones(1), ones(3));
    assert_eq!(
        panic_text(|| fuse!(three, one => three + one).dims()),
        "fuse: cannot broadcast operand 2, of shape [1], to [3]: lengths with one `Dyn` name must be equal"
    );
    assert!(
        panic_text(|| fuse_mut!(mut one, three => *one += three)).starts_with("fuse_mut: cannot broadcast operand 1")
    );
    assert!(
        panic_text(|| three.assign(fuse!(one => one + 1))).starts_with("assign: cannot broadcast shape [3] with [1]")
    );
    assert_eq!((one, three), (ones(1), ones(3)));
}

#[test]
fn dynamic_shapes_that_do_not_fit_are_errors_and_change_nothing() {
    let (mut row, matrix) = (tensor![1, 2].into_dyn(), tensor![[1, 2], [3, 4]].into_dyn());
    assert_eq!(
        fuse!(row, other = tensor![1, 2, 3] => row + other).to_tensor().unwrap_err().to_string(),
        "fuse: cannot broadcast operand 2, of shape [3], to [2]: from the last axis, lengths must be equal or 1"
    );
    assert_eq!(
        fuse_mut!(mut row, matrix => *row += matrix).unwrap_err().to_string(),
        "fuse_mut: cannot broadcast operand 1, of shape [2], to [2, 2]: a `mut` operand cannot stretch"
    );
    assert_eq!(row.try_add_assign(fuse!(matrix => matrix)).unwrap_err().kind(), ErrorKind::Shape);
    assert_eq!(row.to_vec(), [1, 2]);
}

#[test]
fn a_result_beyond_memory_is_an_error() {
    let one = tensor![1u8].into_dyn();
    let (row, column) = (one.broadcast_to(&[1 << 30]).unwrap(), one.broadcast_to(&[1 << 30, 1]).unwrap());
    assert!(fuse!(row, column => row + column).to_tensor().is_err());
    let deep = one.broadcast_to(&[1 << 30, 1, 1]).unwrap();
    assert_eq!(fuse!(row, column, deep => row + column + deep).to_tensor().unwrap_err().kind(), ErrorKind::Shape);
}

#[test]
fn a_zero_divisor_changes_nothing() {
    let (mut a, b) = (tensor![8, 8, 8], tensor![3, 2, 1]);
    assert_eq!(a.try_div_assign(fuse!(b => b - 1)).unwrap_err().kind(), ErrorKind::DivideByZero);
    assert_eq!(a, tensor![8, 8, 8]);
    a /= fuse!(b => b + 1);
    assert_eq!(a, tensor![2, 2, 4]);
}

#[test]
fn after_a_panic_each_element_is_old_or_new() {
    for len in [5, 100, 700] {
        let source =
            Tensor::<u64, shape![dyn Rows, dyn Rows]>::from_fn_with([len, len], |[row, col]| (row * len + col) as u64);
        let (fatal, mut target) = ((len * len / 2) as u64, source.clone());
        let body = |x: u64| if x == fatal { panic!("at {x}") } else { !x };
        assert_eq!(panic_text(|| fuse!(x = source.t() => body(x)).to_tensor()), format!("at {fatal}"));
        panic_text(|| fuse_mut!(mut x = target.flip_mut::<1>(), y = source.t() => *x = body(*x + y - y)));
        assert!(target.iter().zip(source.iter()).all(|(&now, &old)| now == old || now == !old));
    }
}
