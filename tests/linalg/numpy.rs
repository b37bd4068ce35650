//! The cases that `make_cases.py` writes.

use serde_json::Value;
use shapebound::Result;
use shapebound::prelude::*;

/// Errors may be this many times the condition number times epsilon, relative to the result's largest element.
const SLACK: f64 = 4.0;

fn numbers(case: &Value, key: &str) -> Vec<f64> {
    case[key].as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}

fn check<T: Float, const N: usize>(case: &Value) -> Result<()> {
    let [rows, columns] =
        ["rows", "columns"].map(|key| Tensor::<f64, shape![N]>::from_vec(numbers(case, key)).unwrap());
    let (down, across) = (Tensor::<f64, shape![N, Unit]>::from_vec(rows.to_vec())?, &columns);
    let columns_down = Tensor::<f64, shape![N, Unit]>::from_vec(columns.to_vec())?;
    let a = (Tensor::<f64, shape![N, N]>::from_vec(numbers(case, "core"))? * &down * across).cast::<T>();
    let b = (Tensor::<f64, shape![N, 2]>::from_vec(numbers(case, "rhs"))? * &down).cast::<T>();
    let (small, dynamic) = (a.to_inline(), a.view().into_dyn());

    let tolerance = SLACK * case["cond"].as_f64().unwrap() * T::epsilon().to_f64().unwrap();
    let close = |key: &str, got: Vec<f64>, want: Vec<f64>| {
        let largest = want.iter().fold(0.0, |largest, x| x.abs().max(largest));
        let near = got.iter().zip(&want).all(|(got, want)| (got - want).abs() <= tolerance * largest);
        assert!(near && got.len() == want.len(), "{key} of {} {}: {got:?}, not {want:?}", case["dtype"], case["name"]);
    };

    let solution = a.solve(&b)?;
    close("solve", (solution.cast::<f64>() * &columns_down).to_vec(), numbers(case, "solution"));
    assert_eq!(small.solve(b.to_inline())?, solution);
    assert_eq!(dynamic.solve(&b)?.to_vec(), solution.to_vec());
    let first_column = |matrix: &Tensor<T, shape![N, 2]>| Inline::<T, shape![N]>::from_fn(|[i]| matrix[[i, 0]]);
    assert_eq!(small.solve(first_column(&b))?, first_column(&solution));

    let inverse = a.inverse()?;
    close("inverse", (inverse.cast::<f64>() * &columns_down * &rows).to_vec(), numbers(case, "inverse"));
    assert_eq!(small.inverse()?, inverse);
    assert_eq!(dynamic.inverse()?.to_vec(), inverse.to_vec());

    // The scales multiply to one.
    close("det", vec![a.det().to_f64().unwrap()], vec![case["det"].as_f64().unwrap()]);
    assert_eq!([small.det(), dynamic.det()?], [a.det(); 2]);

    if !numbers(case, "cholesky").is_empty() {
        let factor = a.cholesky()?;
        close("cholesky", (factor.cast::<f64>() / &down).to_vec(), numbers(case, "cholesky"));
        assert_eq!(small.cholesky()?, factor);
        assert_eq!(dynamic.cholesky()?.to_vec(), factor.to_vec());
    }
    Ok(())
}

#[test]
fn every_kind_of_tensor_gives_numpys_results_with_the_same_bits() {
    let lines = include_str!("cases.jsonl").lines();
    assert!(lines.clone().count() > 40);
    for case in lines.map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        macro_rules! sides {
            ($($n:literal)+) => {
                match (case["dtype"].as_str().unwrap(), case["n"].as_u64().unwrap()) {
                    $(("float32", $n) => check::<f32, $n>(&case), ("float64", $n) => check::<f64, $n>(&case),)+
                    other => panic!("no check for {other:?}"),
                }
            };
        }
        sides!(1 2 3 4 6 8 9 19).unwrap_or_else(|error| panic!("{} {}: {error}", case["dtype"], case["name"]));
    }
}
