//! A save treats an existing file as an ordinary write would, or leaves it alone.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::process::CommandExt;
use std::process::Command;

use shapebound::ErrorKind::{Io, NotFound};
use shapebound::io::{npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

const NOBODY: u32 = 65_534;
/// Tells a test that it is the child process, and which folder to work in.
const FOLDER: &str = "SHAPEBOUND_CHILD_FOLDER";

fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn access(path: impl AsRef<Path>) -> (u32, u32, u32) {
    fs::metadata(path).map(|file| (file.mode() & 0o777, file.uid(), file.gid())).unwrap()
}

fn is_root(scratch: &Scratch) -> bool {
    access(scratch.path("")).1 == 0
}

/// Runs the calling test again in `child`, which must pass it and write nothing to stderr.
fn again(child: &mut Command, scratch: &Scratch) {
    let test = std::thread::current().name().unwrap().to_owned();
    let output = child.args(["--exact", &test, "--nocapture"]).env(FOLDER, scratch.path("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

#[test]
fn permissions_and_owners_are_kept() {
    let scratch = Scratch::new();
    let path = scratch.file("ordinary", "");
    npy::save(scratch.path("new"), &tensor![1]).unwrap();
    assert_eq!(access(scratch.path("new")), access(&path));

    if is_root(&scratch) {
        chown(&path, Some(NOBODY), Some(7)).unwrap();
    }
    for mode in [0o600, 0o640, 0o777] {
        set_mode(&path, mode);
        let before = access(&path);
        npy::save(&path, &tensor![1]).unwrap();
        assert_eq!(access(&path), before);
    }
    set_mode(&path, 0o440);
    refused(npy::save(&path, &tensor![1]), Io, &["read-only"]);
}

#[test]
fn links_are_followed_even_to_nothing() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("runs")).unwrap();
    symlink(scratch.path("runs/latest"), scratch.path("link")).unwrap();
    symlink("7.npy", scratch.path("runs/latest")).unwrap();
    for value in [1, 2] {
        npy::save(scratch.path("link"), &tensor![value]).unwrap();
        assert!(scratch.path("link").is_symlink() && scratch.path("runs/latest").is_symlink());
        assert_eq!(npy::load(scratch.path("runs/7.npy")), Ok(tensor![value]));
    }
    for (name, target, kind) in [("lost", "absent/a", NotFound), ("loop", "loop", Io)] {
        symlink(target, scratch.path(name)).unwrap();
        refused(npy::save(scratch.path(name), &tensor![1]), kind, &[name]);
        assert!(scratch.path(name).is_symlink());
    }
}

#[test]
fn a_name_may_be_as_long_as_the_system_allows() {
    let scratch = Scratch::new();
    let path = scratch.path(&"a".repeat(255));
    npy::save(&path, &tensor![1]).unwrap();
    assert_eq!(npy::load(path), Ok(tensor![1]));
}

#[test]
fn an_open_reader_keeps_the_old_file() {
    let scratch = Scratch::new();
    npz::save(scratch.path("a"), &[("x", &tensor![1])]).unwrap();
    let old = npz::open(scratch.path("a")).unwrap();
    npz::save(scratch.path("a"), &[("x", &tensor![2])]).unwrap();
    assert_eq!([old.load("x"), npz::open(scratch.path("a")).unwrap().load("x")], [Ok(tensor![1]), Ok(tensor![2])]);
}

#[test]
fn an_ordinary_user_saves_only_where_it_may_write() {
    if let Some(folder) = std::env::var_os(FOLDER).map(PathBuf::from) {
        refused(npy::save(folder.join("forbidden"), &tensor![1]), Io, &["Permission denied"]);
        for name in ["shared", "foreign_group", "drop_box/a"] {
            npy::save(folder.join(name), &tensor![1]).unwrap();
        }
        return;
    }
    let scratch = Scratch::new();
    set_mode(scratch.path(""), 0o777);
    // Only its group may write it: not its owner, and not a stranger.
    set_mode(scratch.file("forbidden", "good"), 0o464);
    set_mode(scratch.file("shared", ""), 0o660);
    set_mode(scratch.file("foreign_group", ""), 0o664);
    fs::create_dir(scratch.path("drop_box")).unwrap();
    set_mode(scratch.path("drop_box"), 0o333);

    // This path works for a user who cannot enter the folders above the program.
    let mut child = Command::new("/proc/self/exe");
    if is_root(&scratch) {
        chown(scratch.path("shared"), None, Some(NOBODY)).unwrap();
        chown(scratch.path("foreign_group"), Some(NOBODY), None).unwrap();
        again(child.uid(NOBODY).gid(NOBODY), &scratch);
        assert_eq!(access(scratch.path("shared")), (0o660, NOBODY, NOBODY));
        assert_eq!(access(scratch.path("foreign_group")), (0o644, NOBODY, NOBODY));
    } else {
        again(&mut child, &scratch);
    }
    set_mode(scratch.path("drop_box"), 0o777);
    assert_eq!(npy::load(scratch.path("drop_box/a")), Ok(tensor![1]));
    assert_eq!(fs::read(scratch.path("forbidden")).unwrap(), b"good");
}

#[test]
fn a_full_disk_is_a_silent_error_that_keeps_the_old_file() {
    if let Some(path) = std::env::var_os(FOLDER).map(|folder| Path::new(&folder).join("a")) {
        // The write fails in the directory, in the last data, and long before the end.
        for len in [88, 500, 100_000] {
            let noise =
                DynTensor::from_vec((0..len).map(|n: u32| n.wrapping_mul(n ^ 0x9e37_79b9)).collect(), &[len as usize]);
            let noise = noise.unwrap();
            refused(npz::save(&path, &[("x", &noise)]), Io, &["too large"]);
            refused(npz::save_compressed(&path, &[("x", &noise), ("y", &noise)]), Io, &["too large"]);
        }
        let one = tensor![1u8].into_dyn();
        let endless = one.broadcast_to(&[1 << 30]).unwrap();
        refused(npy::save(&path, &endless), Io, &["too large"]);
        refused(npz::save(&path, &[("x", &endless)]), Io, &["too large"]);
        return refused(safetensors::save(&path, &[("x", &endless)]), Io, &["too large"]);
    }
    let scratch = Scratch::new();
    let path = scratch.file("a", "good");
    // Files may have 512 bytes, and a longer write fails with no signal.
    let limited = r#"trap "" XFSZ; ulimit -f 1; exec "$0" "$@""#;
    again(Command::new("sh").args(["-c", limited]).arg(std::env::current_exe().unwrap()), &scratch);
    assert_eq!((fs::read(path).unwrap(), fs::read_dir(scratch.path("")).unwrap().count()), (b"good".into(), 1));
}
