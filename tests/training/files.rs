//! Emulators have no files, and skip the tests whose names say `large`.

use shapebound::autodiff::{Adam, Model};
use shapebound::io::safetensors;
use shapebound::{ErrorKind, Result, prelude::*};

use crate::assert_refused;
use crate::resuming::{Classifier, methods};

#[test]
fn large_runs_resume_from_files() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let [weights, state] = ["model", "optimizer"].map(|name| folder.path().join(name));
    for [mut unbroken, mut resumed] in methods(&Classifier::new())? {
        let (mut model, mut copy) = (Classifier::new(), Classifier::new());
        model.train(&mut unbroken, 3)?;
        model.save(&weights)?;
        unbroken.save(&state)?;
        copy.load(&weights)?;
        resumed.load(&state)?;
        model.train(&mut unbroken, 3)?;
        copy.train(&mut resumed, 3)?;
        assert_eq!((copy, resumed.state()), (model, unbroken.state()));
        assert_refused(resumed.load(&weights), ErrorKind::MissingTensor, "learning_rate");
    }
    Ok(())
}

/// Python's safetensors wrote the file, from the table in docs/gradients.md. It must never be written again.
#[test]
fn large_stored_state_still_loads() -> Result<()> {
    let mut optimizer = Adam::default().build(&Classifier::new())?;
    optimizer.load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/training/adam.safetensors"))?;
    assert_eq!((optimizer.steps(), optimizer.learning_rate()), (7, 0.25));
    assert_eq!(optimizer.state()["state.bias.exp_avg_sq"].to_vec(), [0.0, 0.25, 0.5]);
    Ok(())
}

#[test]
fn large_files_that_do_not_fit_change_nothing() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    let mut model = (tensor![1.0f32], tensor![2.0f32]);
    (tensor![5.0f32], tensor![5.0f32, 5.0]).save(&path)?;
    assert_refused(model.load(&path), ErrorKind::Shape, "\"1\" has shape [1] in the model, and [2] in the file");
    [tensor![5.0f32]].save(&path)?;
    assert_refused(model.load(&path), ErrorKind::MissingTensor, "no tensor is named \"1\"");
    assert!(model.load(&path).unwrap_err().to_string().starts_with("load: "));
    vec![tensor![5.0f64]; 3].save(&path)?;
    assert_refused(model.load(&path), ErrorKind::Format, "a tensor \"2\", which the model lacks");
    assert_eq!(model, (tensor![1.0], tensor![2.0]));

    model.load_from(&safetensors::open_bytes(std::fs::read(&path).unwrap())?, "")?;
    assert_eq!(model, (tensor![5.0], tensor![5.0]));
    Ok(())
}
