//! A file's contents in memory give what the file gives.

use std::fmt::Debug;

use shapebound::io::{Reader, ReaderBase, Save, npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

/// A result as text, in which a NaN equals itself, and the file's name is that of bytes.
fn told<T: Debug>(result: Result<T>, path: &Path) -> String {
    match result {
        Ok(value) => format!("{value:?}"),
        // Where a long message is cut depends on the name's length.
        Err(error) if error.to_string().len() > 500 => format!("{:?}", error.kind()),
        Err(error) => format!("{error:?}").replace(path.to_str().unwrap(), "<bytes>"),
    }
}

fn elements(tensor: DynTensor<f64>) -> (Vec<usize>, Vec<f64>) {
    (tensor.dims().into(), tensor.to_vec())
}

/// Some tests watch the allocations meanwhile, so only the first few small tensors are loaded.
fn contents(file: Result<ReaderBase<'_>>, path: &Path) -> String {
    let listed = file.map(|file| {
        let is_small = |dims: &[usize]| dims.iter().fold(1, |count, &len| len.saturating_mul(count)) <= 10_000;
        let tensors = file.entries().take(30).filter(|entry| is_small(entry.dims()));
        let loaded = tensors.map(|entry| (entry.clone(), told(file.load_cast(entry.name()).map(elements), path)));
        (file.entries().len(), file.metadata().clone(), loaded.collect::<Vec<_>>())
    });
    told(listed, path)
}

/// Reads the file as each of the three formats, and its contents likewise.
pub fn assert_read_alike(path: &Path, bytes: &[u8]) {
    if bytes.len() > 1 << 20 || path.extension().is_some_and(|extension| extension == "json") {
        return;
    }
    assert_eq!(told(npy::entry_bytes(bytes), path), told(npy::entry(path), path));
    assert_eq!(told(npy::load_cast_bytes(bytes).map(elements), path), told(npy::load_cast(path).map(elements), path));
    assert_eq!(contents(npz::open_bytes(bytes), path), contents(npz::open(path), path));
    assert_eq!(contents(safetensors::open_bytes(bytes), path), contents(safetensors::open(path), path));
}

#[test]
fn every_sample_reads_alike_at_every_alignment() {
    let folders = ["", "a491899"].map(|folder| std::fs::read_dir(sample(folder)).unwrap());
    let paths: Vec<_> =
        folders.into_iter().flatten().map(|file| file.unwrap().path()).filter(|path| path.is_file()).collect();
    assert!(paths.len() > 20);
    for path in paths {
        for shift in 0..8 {
            let shifted = [vec![0; shift], std::fs::read(&path).unwrap()].concat();
            assert_read_alike(&path, &shifted[shift..]);
        }
    }
}

#[test]
fn types_and_limits_are_checked_as_for_files() {
    let plain = include_bytes!("../files/plain.npy");
    refused(
        npy::load_bytes::<DynTensor<f64>>(plain),
        ErrorKind::ElementType,
        &["load: <bytes>: expected f64, found f32"],
    );
    refused(npy::load_bytes::<Tensor<f32, shape![24]>>(plain), ErrorKind::Shape, &["expected f32 [24]"]);
    refused(
        npz::open_bytes_with_limit(include_bytes!("../files/compressed.npz"), 100),
        ErrorKind::Limit,
        &["unpacks to"],
    );
}

#[test]
fn owned_and_static_bytes_give_a_plain_reader() {
    let bytes = include_bytes!("../files/mixed.safetensors");
    let files: [Reader; 2] =
        [safetensors::open_bytes(bytes), safetensors::open_bytes(bytes.to_vec())].map(Result::unwrap);
    let loads =
        std::thread::spawn(move || files.map(|file| file.load::<DynTensor<f32>>("layer.f32").unwrap().to_vec()[9]));
    assert_eq!(loads.join().unwrap(), [9.0; 2]);
}

#[test]
fn nothing_copies_the_whole() {
    let (large, small) = (Tensor::<u8, shape![2_000_000]>::ones(), tensor![0.5f32, 1.5]);
    let named: [(&str, &dyn Save); 2] = [("large", &large), ("small", &small)];
    let ((archive, checkpoint), largest) =
        watched(|| (npz::save_bytes(&named).unwrap(), safetensors::save_bytes(&named).unwrap()));
    assert!(largest < 2_010_000, "{largest}");
    let ((), largest) = watched(|| {
        for file in [npz::open_bytes(&archive), safetensors::open_bytes(&checkpoint)] {
            assert_eq!(file.unwrap().load("small"), Ok(small.clone()));
        }
        assert!(safetensors::map_bytes(&checkpoint).unwrap().view::<u8, shape![2_000_000]>("large").unwrap() == large);
    });
    assert!(largest < 100_000, "{largest}");
}

#[test]
fn only_aligned_bytes_are_viewed() {
    let bytes = safetensors::save_bytes(&[("x", &tensor![0.5f32, 1.5])]).unwrap();
    let mut room = vec![0; bytes.len() + 4];
    for shift in 0..4 {
        let shifted = &mut room[shift..][..bytes.len()];
        shifted.copy_from_slice(&bytes);
        let file = safetensors::map_bytes(&*shifted).unwrap();
        match shifted.as_ptr().addr() % 4 {
            0 => assert_eq!(file.view_dyn::<f32>("x").unwrap().to_vec(), [0.5, 1.5]),
            _ => refused(file.view_dyn::<f32>("x"), ErrorKind::Format, &["not aligned", "`load` copies"]),
        }
        assert_eq!(file.reader().load("x"), Ok(tensor![0.5f32, 1.5]));
    }
}

#[test]
fn saved_bytes_are_the_saved_file() {
    let (scratch, grid) = (Scratch::new(), Tensor::<f32, shape![300, 200]>::from_fn(|[i, j]| (i * j) as f32));
    let (path, turned) = (scratch.path("a"), grid.t());
    let named: &[(&str, &dyn Save)] = &[("turned", &turned), ("flags", &tensor![true])];
    let file = |saved: Result<()>| saved.map(|()| std::fs::read(&path).unwrap()).unwrap();
    assert!(npy::save_bytes(&turned).unwrap() == file(npy::save(&path, &turned)));
    assert!(npz::save_bytes(named).unwrap() == file(npz::save(&path, named)));
    assert!(npz::save_compressed_bytes(named).unwrap() == file(npz::save_compressed(&path, named)));
    let metadata = &[("epoch", "3")];
    assert!(
        safetensors::save_bytes_with_metadata(named, metadata).unwrap()
            == file(safetensors::save_with_metadata(&path, named, metadata))
    );
}

#[test]
fn bytes_that_cannot_fit_are_refused_at_once() {
    let one = tensor![1u8].into_dyn();
    let huge = one.broadcast_to(&[usize::MAX / 16]).unwrap();
    for result in [npy::save_bytes(&huge), npz::save_bytes(&[("a", &huge)]), safetensors::save_bytes(&[("a", &huge)])] {
        refused(result, ErrorKind::OutOfMemory, &["save: <bytes>"]);
    }
}
