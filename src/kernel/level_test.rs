//! Tells CI that an emulator, or a processor, really ran the kernels that it was meant to.

use super::simd::{Level, level};

#[test]
fn the_instruction_set_is_the_expected_one() {
    let found = match level() {
        Level::Baseline(_) => "baseline",
        Level::Avx2(_) => "avx2",
        Level::Avx512(_) => "avx512",
    };
    if let Ok(expected) = std::env::var("SHAPEBOUND_EXPECT_SIMD") {
        assert_eq!(found, expected);
    }
    let has_avx2 = std::is_x86_feature_detected!("avx2")
        && std::is_x86_feature_detected!("fma")
        && std::is_x86_feature_detected!("f16c");
    let may_use_it = cfg!(feature = "std") && !std::env::var("SHAPEBOUND_SIMD").is_ok_and(|cap| cap == "baseline");
    assert!(found != "baseline" || !(has_avx2 && may_use_it));
}
