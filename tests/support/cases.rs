//! Reads the cases that `torch_cases.py` writes.

use serde_json::Value;
use shapebound::{Result, prelude::*};

#[derive(Debug)]
pub struct Case {
    pub op: String,
    pub arguments: Value,
    pub operands: Vec<DynTensor<f64>>,
    /// `None` where PyTorch refuses.
    pub results: Option<Vec<DynTensor<f64>>>,
}

/// Takes the text of a file, from `include_str!`, since emulated machines have no files.
pub fn cases(text: &str) -> Vec<Case> {
    let tensors = |list: Vec<(Vec<usize>, Vec<Value>)>| {
        let number = |value: &Value| value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap());
        list.iter().map(|(dims, data)| DynTensor::from_vec(data.iter().map(number).collect(), dims).unwrap()).collect()
    };
    let case = |line| {
        let (op, arguments, operands, results): (_, _, _, Option<_>) = serde_json::from_str(line).unwrap();
        Case { op, arguments, operands: tensors(operands), results: results.map(tensors) }
    };
    assert!(!text.is_empty());
    text.lines().map(case).collect()
}

impl Case {
    /// Asserts that we refuse where PyTorch does, and else have its results.
    #[track_caller]
    pub fn check(&self, got: Result<Vec<DynTensor<f64>>>, tolerance: f64) {
        let shapes: Vec<_> = self.operands.iter().map(|operand| operand.dims()).collect();
        let what = format!("{} {} of {shapes:?}", self.op, self.arguments);
        match (got, &self.results) {
            (Ok(got), Some(wanted)) => {
                assert_eq!(got.len(), wanted.len(), "{what}");
                for (index, (got, want)) in got.iter().zip(wanted).enumerate() {
                    assert_close(got, want, tolerance, &format!("result {index} of {what}"));
                }
            }
            (Err(_), None) => {}
            (Ok(_), None) => panic!("{what}: PyTorch refuses"),
            (Err(error), Some(_)) => panic!("{what}: {error}"),
        }
    }
}

/// The tolerance is relative, and absolute below 1. NaN equals NaN.
#[track_caller]
pub fn assert_close(got: &DynTensor<f64>, want: &DynTensor<f64>, tolerance: f64, what: &str) {
    assert_eq!(got.dims(), want.dims(), "{what}");
    for (at, (&got, &want)) in got.iter().zip(want.iter()).enumerate() {
        let is_near = want.is_finite() && (got - want).abs() <= tolerance * want.abs().max(1.0);
        assert!(is_near || got == want || (got.is_nan() && want.is_nan()), "{what}: {got} for {want} at {at}");
    }
}
