use std::fmt::Debug;

use half::{bf16, f16};
use shapebound::ErrorKind::{Argument, ElementType, Io, NotFound};
use shapebound::io::{Save, npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

const ODD_NAMES: [&str; 9] = ["", " ", "größe/0", "../up", "/root", "a\\b", "\"quoted\"\n", "x.npy", "東京 🙂/"];

fn grid<T: Element>() -> Tensor<T, shape![2, 3, 4]> {
    Tensor::<usize, shape![2, 3, 4]>::from_fn(|[i, j, k]| 12 * i + 4 * j + k).cast()
}

/// Saves in every format that has the type, and reads each back.
fn round_trip<T: Element + PartialEq + Debug>(
    folder: &Path,
    name: &str,
    tensor: &dyn Save,
    dims: &[usize],
    want: &[T],
) {
    let path = |suffix: &str| folder.join(format!("{name}{suffix}"));
    let check = |got: Result<DynTensor<T>>| {
        let got = got.unwrap();
        assert_eq!((got.dims(), &got.to_vec()[..]), (dims, want), "{name}");
    };
    if T::DTYPE != shapebound::DType::BF16 {
        npy::save(path(".npy"), tensor).unwrap();
        npz::save(path(".npz"), &[("x", tensor)]).unwrap();
        npz::save_compressed(path(".deflated.npz"), &[("x", tensor)]).unwrap();
        check(npy::load(path(".npy")));
        check(npz::open(path(".npz")).unwrap().load("x"));
        check(npz::open(path(".deflated.npz")).unwrap().load("x"));
    }
    if T::DTYPE != shapebound::DType::ComplexF64 {
        safetensors::save(path(".safetensors"), &[("x", tensor)]).unwrap();
        check(safetensors::open(path(".safetensors")).unwrap().load("x"));
    }
}

/// tools/check_saved_files.py sets `SHAPEBOUND_SAVE_TO`, and reads the same files with NumPy and Python's safetensors.
#[test]
fn what_is_saved_reads_back() {
    let scratch = Scratch::new();
    let folder = &std::env::var_os("SHAPEBOUND_SAVE_TO").map_or(scratch.path(""), PathBuf::from);
    macro_rules! types {
        ($($type:ident)+) => {$(
            round_trip(folder, stringify!($type), &grid::<$type>(), &[2, 3, 4], &grid::<$type>().to_vec());
        )+};
    }
    types!(bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64);
    #[cfg(target_pointer_width = "64")]
    types!(usize);
    #[cfg(feature = "complex")]
    {
        use num_complex::{Complex32, Complex64};
        let z = grid::<f32>().map(|x| Complex32::new(x, -x));
        round_trip(folder, "c32", &z, &[2, 3, 4], &z.to_vec());
        round_trip(folder, "c64", &z.cast::<Complex64>(), &[2, 3, 4], &z.cast::<Complex64>().to_vec());
    }

    let (cube, long) = (grid::<f32>(), Tensor::<i32, shape![300, 200]>::from_fn(|[i, j]| (200 * i + j) as i32));
    macro_rules! views {
        ($($name:ident = $view:expr;)+) => {$(
            round_trip(folder, stringify!($name), &$view, $view.dims().as_ref(), &$view.to_vec());
        )+};
    }
    views! {
        permuted = cube.permute::<2, 0, 1>();
        reversed = cube.flip::<1>();
        broadcast = cube.broadcast_to::<shape![2, 2, 3, 4]>();
        long = long;
        long_transposed = long.t();
        scalar = DynTensor::from_vec(vec![2.5f64], &[]).unwrap();
        vector = tensor![1u8, 2, 3];
        empty = Tensor::<f32, shape![0, 3]>::zeros();
    }

    let numbers: Vec<_> = (0..ODD_NAMES.len() as i64).map(|index| tensor![index]).collect();
    let named: Vec<_> = ODD_NAMES.iter().zip(&numbers).map(|(&name, number)| (name, number as &dyn Save)).collect();
    let (archive, checkpoint) = (folder.join("names.npz"), folder.join("names.safetensors"));
    npz::save(&archive, &named).unwrap();
    safetensors::save_with_metadata(&checkpoint, &named, &[("format", "pt")]).unwrap();
    assert_eq!(safetensors::open(&checkpoint).unwrap().metadata()["format"], "pt");
    for file in [npz::open(archive).unwrap(), safetensors::open(checkpoint).unwrap()] {
        for (name, number) in ODD_NAMES.iter().zip(&numbers) {
            assert_eq!(file.load::<DynTensor<i64>>(name).unwrap().to_vec(), number.to_vec());
        }
    }
}

#[test]
fn nan_payloads_survive() {
    let scratch = Scratch::new();
    npy::save(scratch.path("a"), &tensor![f16::from_bits(0x7c01)]).unwrap();
    assert_eq!(npy::load::<DynTensor<f16>>(scratch.path("a")).unwrap().to_vec()[0].to_bits(), 0x7c01);
}

#[test]
fn a_refused_save_changes_nothing() {
    let scratch = Scratch::new();
    let (path, x) = (scratch.file("good", "good"), tensor![1]);
    refused(npy::save(&path, &grid::<bf16>()), ElementType, &["NumPy has no bf16"]);
    refused(npz::save(&path, &[("a", &x), ("b", &grid::<bf16>())]), ElementType, &["\"b\""]);
    refused(npz::save(&path, &[("a", &x), ("a", &x)]), Argument, &["twice"]);
    refused(npz::save(&path, &[("a\0b", &x)]), Argument, &["NUL"]);
    refused(npz::save(&path, &[(&"a".repeat(65_458), &x)]), Argument, &["65,457"]);
    refused(safetensors::save(&path, &[("a", &x), ("a", &x)]), Argument, &["twice"]);
    refused(safetensors::save(&path, &[("__metadata__", &x)]), Argument, &["reserves"]);
    refused(npy::save(scratch.path("absent/a"), &x), NotFound, &["absent"]);
    refused(npy::save(scratch.path(""), &x), Io, &["not a regular file"]);
    assert_eq!(std::fs::read(&path).unwrap(), b"good");
    assert_eq!(std::fs::read_dir(scratch.path("")).unwrap().count(), 1);
}
