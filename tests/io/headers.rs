//! The many ways to write a header, and the limits on it.

use shapebound::DType;
use shapebound::ErrorKind::{ElementType, Format, Limit};
use shapebound::io::{npy, npz, safetensors};
use shapebound::prelude::*;

use crate::*;

/// tests/files/make_descriptors.py asked NumPy for each name that it knows.
#[test]
#[cfg(all(unix, target_pointer_width = "64", target_endian = "little"))]
fn every_descriptor_means_what_it_does_to_numpy() {
    let (scratch, table) = (Scratch::new(), std::fs::read_to_string(sample("descriptors.txt")).unwrap());
    let data: Vec<u8> = (1..=16).collect();
    let read = |descr: &str| {
        let path = scratch.file("a", npy_bytes(descr, "()", &data));
        (npy::entry(&path).unwrap().dtype(), npy::load_cast::<DynTensor<f64>>(path).ok())
    };
    assert_eq!(table.lines().filter(|line| read(line.split(' ').next().unwrap()).0.is_some()).count(), 25);
    for line in table.lines() {
        let (code, spellings) = line.split_once(' ').unwrap();
        spellings.split(' ').for_each(|spelling| assert_eq!(read(spelling), read(code), "{spelling}"));
    }
    assert_eq!(read("?").0, Some(DType::Bool));
    assert_eq!(read(">H"), (Some(DType::U16), DynTensor::from_vec(vec![258.0], &[]).ok()));
}

#[test]
fn an_npy_header_is_any_python_literal() {
    let scratch = Scratch::new();
    let load = |header: &str| npy::load::<DynTensor<u8>>(scratch.file("a", npy_with_header(header, &[1, 2, 3, 4])));
    for header in [
        "{'descr':'B','fortran_order':True,'shape':(2,2)}",
        "{\n  'descr': '|u1',\r\n\t'fortran_order': True,\n  'shape': (\n2,\n2,\n),\n}\n",
        "{u'descr': u'|u1', u'fortran_order': True, u'shape': (2L, 2L)}",
        r#"{"shape": (0x2, +2), "fortran_order": True, "descr": r"uint8"}"#,
        "{'descr': 'u1', # it's } bytes\n 'fortran_order': True, 'shape': (2, 2)} # done",
        r"{'descr': 'u1', 'note': ['it\'s \\', {1: (2.5,)}], 'fortran_order': True, 'shape': (2, 2)}",
    ] {
        assert_eq!(load(header), Ok(tensor![[1, 3], [2, 4]].into_dyn()), "{header}");
    }
    for header in [
        "{'descr': 'u1', 'shape': (4,)}",
        "{'descr': 'u1', 'fortran_order': 1, 'shape': (4,)}",
        "{'descr': 'u1', 'fortran_order': True, 'shape': (2 2)}",
        "{'descr': 'u1', 'fortran_order': True, 'shape': (4,)} 7",
        "{'descr': 'u1, 'fortran_order': True, 'shape': (4,)}",
        &format!("{{'descr': {}", "[(".repeat(400_000)),
    ] {
        refused(load(header), Format, &["its header does not give"]);
    }
}

#[test]
fn records_have_dims_and_hide_no_other_array() {
    let scratch = Scratch::new();
    let records = |fields: &str| {
        npy_with_header(&format!("{{'descr': [{fields}], 'fortran_order': False, 'shape': (5, 0), }}\n"), &[])
    };
    let many = |count: usize| (0..count).map(|n| format!("('a_long_name_{n}', '<f4'), ")).collect::<String>();
    let nested = r#"('a', [(('title', "it's )]"), '<f4', (2, 3))]), ('shape', '|O')"#;
    let members: [(&str, &[u8]); 7] = [
        ("none.npy", &records("")),
        ("nested.npy", &records(nested)),
        ("wide.npy", &records(&many(450))),
        ("wider.npy", &records(&many(20_000))),
        ("too_wide.npy", &records(&many(50_000))),
        ("too_deep.npy", &npy_bytes("|u1", &format!("({})", "1,".repeat(65)), &[0])),
        ("numbers.npy", &npy_bytes("|u1", "(1,)", &[7])),
    ];
    let file = npz::open(scratch.file("a", npz_bytes(&members))).unwrap();
    assert_eq!(file.load::<DynTensor<u8>>("numbers").unwrap().to_vec(), [7]);
    for name in ["none", "nested", "wide", "wider"] {
        assert_eq!(file.entry(name).unwrap().dims(), [5, 0]);
        refused(file.load_cast::<DynTensor<f32>>(name), ElementType, &["records, not numbers"]);
    }
    for name in ["too_wide", "too_deep"] {
        refused(file.load_cast::<DynTensor<f32>>(name), ElementType, &["past the limit"]);
    }
    assert_eq!(npy::entry(sample("records.npy")).unwrap().dims(), [2]);
}

fn open_with_header(header: &str, data: &[u8]) -> Result<shapebound::io::Reader> {
    let bytes = [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat();
    safetensors::open(Scratch::new().file("a", bytes))
}

#[test]
fn safetensors_ranges_must_tile_the_data() {
    let open = |names: [&str; 2], [a, b, c, d]: [u8; 4]| {
        let tensor = |name, start, end| {
            format!(r#""{name}": {{"dtype": "U8", "extra": [{{}}], "shape": [2], "data_offsets": [{start}, {end}]}}"#)
        };
        let (first, second) = (tensor(names[0], a, b), tensor(names[1], c, d));
        open_with_header(&format!(r#"{{"__metadata__": null, {first}, {second}}}"#), &[1, 2, 3, 4])
    };
    assert_eq!(open(["b", "a"], [2, 4, 0, 2]).unwrap().load::<DynTensor<u8>>("b").unwrap().to_vec(), [3, 4]);
    refused(open(["a", "b"], [0, 2, 1, 3]), Format, &["overlap at byte 1"]);
    refused(open(["a", "b"], [0, 2, 3, 5]), Format, &["leave a gap at byte 2"]);
    refused(open(["a", "b"], [0, 2, 4, 2]), Format, &["\"b\" has an invalid shape"]);
    refused(open(["a", "a"], [0, 2, 2, 4]), Format, &["\"a\"", "twice"]);
    refused(open_with_header(r#"{"a": {"shape": []}}"#, &[]), Format, &["\"a\" lacks"]);
    refused(open_with_header("null", &[]), Format, &["expected an object"]);
}

#[test]
fn a_large_safetensors_header_takes_little_memory() {
    let scratch = Scratch::new();
    let ones = "1,".repeat(1 << 19) + "1";
    let long_shape = scratch.file("a", safetensors_bytes("U8", &format!("[{ones}]"), 1, &[0]));
    let ignored = scratch.file("b", safetensors_bytes("U8", &format!(r#"[1], "extra": [{ones}]"#), 1, &[0]));
    let index = scratch.file("c.json", format!(r#"{{"metadata": [{ones}], "weight_map": {{"x": "b"}}}}"#));
    let huge = scratch.file("d", 100_000_001u64.to_le_bytes());
    std::fs::File::options().write(true).open(&huge).unwrap().set_len(200_000_000).unwrap();

    let (results, largest) = watched(|| [long_shape, ignored, index, huge].map(safetensors::open));
    assert!(largest < 100_000, "allocated {largest} bytes");
    let [long_shape, ignored, index, huge] = results;
    refused(long_shape, Limit, &["\"x\" passes the limit of 64 axes"]);
    assert_eq!([ignored, index].map(|file| file.unwrap().entry("x").unwrap().dims().to_vec()), [[1], [1]]);
    refused(huge, Limit, &["takes 100000001 bytes, and the limit is 100000000"]);
}

#[test]
fn a_safetensors_header_has_at_most_two_million_names() {
    let header = format!(r#"{{"__metadata__": {{{}"": ""}}}}"#, r#""":"","#.repeat(2_000_000));
    refused(open_with_header(&header, &[]), Limit, &["limit of 2000000 names"]);
}

#[test]
fn the_same_metadata_gives_the_same_bytes() {
    let scratch = Scratch::new();
    let pairs = [("d", "4"), ("b", "0"), ("a", "1"), ("e", "5"), ("c", "3"), ("b", "2")];
    safetensors::save_with_metadata(scratch.path("a"), &[("x", &tensor![b'!'])], &pairs).unwrap();
    let text = r#"{"__metadata__":{"a":"1","b":"2","c":"3","d":"4","e":"5"},"x":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}  !"#;
    assert_eq!(std::fs::read(scratch.path("a")).unwrap(), [&112u64.to_le_bytes(), text.as_bytes()].concat());
}

#[test]
fn a_huge_name_leaves_the_cause_in_a_short_error() {
    let scratch = Scratch::new();
    for name in ["x".repeat(2_000_000), "é x".repeat(500_000)] {
        safetensors::save(scratch.path("a"), &[(&name, &tensor![1u8])]).unwrap();
        let file = safetensors::open(scratch.path("a")).unwrap();
        for (name, cause) in [(&name[..], "a: expected f32, found u8 [1]"), (&name[2..], "no tensor is named")] {
            let text = file.load::<DynTensor<f32>>(name).unwrap_err().to_string();
            assert!(text.len() < 1100 && text.contains(cause), "{text:.2000}");
        }
    }
}
