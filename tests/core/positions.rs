//! `argmax` and `argmin` have a kernel for each range of row lengths and element widths.

#![cfg(feature = "alloc")]

use shapebound::prelude::*;

const ROWS: usize = 37;
const LENGTHS: [usize; 24] =
    [1, 2, 3, 4, 5, 7, 8, 9, 10, 15, 16, 17, 31, 33, 47, 48, 100, 128, 129, 191, 256, 257, 515, 2100];

/// Row `r` has `best` at one position and again at its end, among lesser elements.
fn planted<T: Real>(len: usize, best: T, other: impl Fn(usize) -> T) -> (DynTensor<T>, Vec<usize>) {
    let firsts: Vec<usize> =
        (0..ROWS).map(|row| if row < 20 { (len + row % len - 10 % len) % len } else { row * 61 % len }).collect();
    let element = |at: usize| {
        let (row, col) = (at / len, at % len);
        if col == firsts[row] || (row % 2 == 0 && col == len - 1) { best } else { other(at) }
    };
    (DynTensor::from_vec((0..ROWS * len).map(element).collect(), &[ROWS, len]).unwrap(), firsts)
}

fn finds_the_first_extreme<T: Real>(lowest: f64) {
    let middling = |at: usize| T::lit(lowest + 1.0 + (at * 7 % 50) as f64);
    for len in LENGTHS {
        let (x, firsts) = planted(len, T::lit(lowest + 60.0), middling);
        assert_eq!(x.argmax(1).unwrap().to_vec(), firsts, "{:?} rows of {len}", T::DTYPE);
        assert_eq!(x.flip(0).unwrap().argmax(1).unwrap().flip(0).unwrap().to_vec(), firsts);
        assert_eq!(x.t().unwrap().to_tensor().argmax(0).unwrap().to_vec(), firsts);
        let (x, firsts) = planted(len, T::lit(lowest), middling);
        assert_eq!(x.argmin(1).unwrap().to_vec(), firsts, "{:?} rows of {len}", T::DTYPE);
    }
}

#[test]
fn ties_go_to_the_first_in_rows_of_any_length() {
    finds_the_first_extreme::<f32>(-30.0);
    finds_the_first_extreme::<f64>(-100.0);
    finds_the_first_extreme::<i32>(-30.0);
    finds_the_first_extreme::<i64>(-30.0);
    finds_the_first_extreme::<i16>(-30.0);
    finds_the_first_extreme::<u8>(100.0);
}

#[test]
fn one_nan_wins_its_row_and_changes_no_other() {
    fn check<T: Float>() {
        for len in LENGTHS {
            let (x, firsts) = planted(len, T::infinity(), |at| T::lit(at as f64));
            for (row, col) in [(0, 0), (5, len / 2), (ROWS - 1, len - 1)] {
                let (mut x, mut expected) = (x.clone(), firsts.clone());
                (x[[row, col]], expected[row]) = (T::nan(), col);
                assert_eq!(x.argmax(1).unwrap().to_vec(), expected, "rows of {len}");
                assert_eq!((-x).argmin(1).unwrap().to_vec(), expected, "rows of {len}");
            }
        }
    }
    check::<f32>();
    check::<f64>();
}
