//! The cases that `make_decomposition_cases.py` writes, in every layout.

use num_complex::Complex;
use serde_json::Value;
use shapebound::prelude::*;
use shapebound::{MatrixNorm, Result};

use crate::matrices::*;

/// Errors may be this many epsilons of the result's norm. The matrices are small and well-conditioned.
const SLACK: f64 = 64.0;

fn array(parts: &Value) -> Matrix {
    let numbers = |at: usize| parts[at].as_array().unwrap().iter().map(|number| number.as_f64().unwrap());
    let elements = numbers(1).zip(numbers(2).chain(std::iter::repeat(0.0))).map(|(re, im)| C::new(re, im));
    DynTensor::from_vec(elements.collect(), &numbers(0).map(|len| len as usize).collect::<Vec<_>>()).unwrap()
}

fn norm_named(name: &Value) -> MatrixNorm {
    use MatrixNorm::*;
    let all = [Frobenius, Nuclear, One, Two, Infinity, MinusOne, MinusTwo, MinusInfinity];
    all.into_iter().find(|norm| *name == format!("{norm:?}")).unwrap()
}

/// Puts each matrix's eigenvalues in the order of the nearest of those that are wanted.
fn matched(got: Matrix, want: &Matrix) -> Matrix {
    let (n, mut got) = (*want.dims().last().unwrap(), got.into_vec());
    for (at, want) in want.iter().enumerate() {
        let distance = |other: &usize| (got[*other] - want).norm();
        let nearest = (at..(at / n + 1) * n).min_by(|x, y| distance(x).total_cmp(&distance(y))).unwrap();
        got.swap(at, nearest);
    }
    DynTensor::from_vec(got, want.dims()).unwrap()
}

fn check<T: Inexact>(p: Precision, line: usize, case: &Value) -> Result<()> {
    let operands: Vec<_> =
        case["operands"].as_array().unwrap().iter().map(|parts| narrow::<T>(&array(parts))).collect();
    let (b, argument, want) = (operands.last().unwrap(), &case["argument"], array(&case["result"]));
    in_every_layout(&operands[0], &mut |a| {
        let got = match case["op"].as_str().unwrap() {
            "det_batch" => wide(&a.det_batch()?),
            "sign" => wide(&a.slogdet()?.0),
            "logabsdet" => wide(&a.slogdet()?.1),
            "inverse" => wide(&a.inverse()?),
            "cholesky" => wide(&a.cholesky()?),
            "eigvalsh" => wide(&a.eigvalsh()?),
            "eigvals" => matched(wide(&a.eigvals()?), &want),
            "matrix_power" => wide(&a.matrix_power(argument.as_i64().unwrap())?),
            "solve" => wide(&a.solve(b)?),
            "solve_lower" => wide(&a.solve_lower(b)?),
            "solve_upper" => wide(&a.solve_upper(b)?),
            "svdvals" => wide(&a.svdvals()?),
            "matrix_rank" => wide(&a.matrix_rank()?),
            "pinv" => wide(&a.pinv()?),
            "lstsq" => wide(&a.lstsq(b)?),
            "r" => wide(&a.qr()?.1),
            "cross" => wide(&a.cross(b)?),
            "matrix_norm" => wide(&a.matrix_norm(norm_named(argument))?),
            "vector_norm" => {
                let order = argument[1].as_str().unwrap().parse().unwrap();
                wide(&a.vector_norm(argument[0].as_i64().unwrap() as isize, order)?)
            }
            other => panic!("no check for {other}"),
        };
        assert_near(&format!("{} on line {line}", case["op"]), &got, &want, SLACK * p.epsilon * size(&want));
        Ok(())
    })
}

#[test]
fn batches_in_every_layout_give_numpys_results() -> Result<()> {
    let lines = include_str!("decomposition_cases.jsonl").lines();
    assert!(lines.clone().count() > 200);
    for (line, case) in (1..).zip(lines.map(|line| serde_json::from_str::<Value>(line).unwrap())) {
        if case["complex"] == true {
            check::<Complex<f32>>(COMPLEX_SINGLE, line, &case)?;
        } else {
            check::<f64>(DOUBLE, line, &case)?;
        }
    }
    Ok(())
}
