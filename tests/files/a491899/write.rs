//! Wrote the files in this folder, as an example of commit a491899 with all features. They are never written again.

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};
use shapebound::io::{Save, npy, npz, safetensors};
use shapebound::prelude::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grid = tensor![[0, 1, 2], [3, 4, 5]];
    macro_rules! typed {
        ($($type:ident)+) => { [$((stringify!($type), &grid.cast::<$type>() as &dyn Save)),+] };
    }
    let (scalar, empty) = (DynTensor::from_vec(vec![2.5f64], &[])?, Tensor::<f32, shape![0, 3]>::zeros());
    let (deep, view) = (DynTensor::full(&[1; 64], 7u8)?, grid.t());
    let (c32, c64) = (grid.map(|x| Complex32::new(x as f32, -1.0)), grid.map(|x| Complex64::new(x.into(), -1.0)));
    let common = typed!(bool i8 i16 i32 i64 u8 u16 u32 u64 usize f16 f32 f64);
    let odd: [(&str, &dyn Save); 5] =
        [("scalar", &scalar), ("empty", &empty), ("deep", &deep), ("größe/\"t\"\n", &view), ("c32", &c32)];

    npy::save("grid.npy", &grid.cast::<f32>())?;
    let arrays = [&common[..], &odd, &[("c64", &c64)]].concat();
    npz::save("stored.npz", &arrays)?;
    npz::save_compressed("compressed.npz", &arrays)?;
    let metadata = [("format", "pt"), ("", "東京\n"), ("epoch", "3")];
    safetensors::save_with_metadata("all.safetensors", &[&common[..], &odd, &typed!(bf16)].concat(), &metadata)?;
    std::fs::write("serde.json", serde_json::to_string(&(&grid, &scalar, &empty, &deep, &view))? + "\n")?;
    Ok(())
}
