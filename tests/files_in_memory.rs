//! Every format, with no file system, as in a browser.

#![cfg(all(feature = "npz", feature = "safetensors"))]

use shapebound::io::{npy, npz, safetensors};
use shapebound::prelude::*;

#[test]
fn included_files_load_and_saved_bytes_load_again() -> shapebound::Result<()> {
    let grid: Tensor<f32, shape![2, 3, 4]> = npy::load_bytes(include_bytes!("files/plain.npy"))?;
    assert_eq!(grid[[1, 2, 3]], 23.0);
    let loaded: [Tensor<f32, shape![2, 3, 4]>; 5] = [
        npz::open_bytes(include_bytes!("files/compressed.npz"))?.load("weights")?,
        safetensors::open_bytes(include_bytes!("files/unaligned.safetensors"))?.load("x")?,
        npy::load_bytes(npy::save_bytes(&grid)?)?,
        npz::open_bytes(npz::save_compressed_bytes(&[("x", &grid)])?)?.load("x")?,
        safetensors::map_bytes(safetensors::save_bytes(&[("x", &grid)])?)?.reader().load("x")?,
    ];
    assert!(loaded.iter().all(|each| *each == grid));
    Ok(())
}
