//! Fifty shapes compile no more kernels than one does.

// Elsewhere, symbols are spelt in other ways or kept in other files. An optimised build inlines what this counts.
#![cfg(all(target_os = "linux", feature = "std", debug_assertions))]

#[allow(dead_code)]
mod compiler;

/// Uses one operation of each family on `shapes` different shapes, and on a dynamic one if asked.
fn program(shapes: usize, dynamic: bool) -> String {
    let calls: String = (0..shapes).map(|n| format!("work::<{}>();", 70 + n)).collect();
    format!(
        "use shapebound::prelude::*;
        fn work<const N: usize>() {{
            let a = Tensor::<f32, shape![N, 8]>::ones();
            let mut b = (&a + &a).exp() * a.sum_keepdim::<1>();
            b -= a.softmax::<0>();
            let _ = (a.t().matmul(&b).argmax::<1>(), b.argmin_all(), b.t().to_tensor());
        }}
        fn dynamic() -> shapebound::Result<()> {{
            let a = DynTensor::<f32>::ones(&[3, 8])?;
            let mut b = (&a + &a).exp() * a.sum_keepdim(1)?;
            b -= a.softmax(0)?;
            let _ = (a.t()?.matmul(&b)?.argmax(1), b.argmin_all(), b.t()?.to_tensor());
            Ok(())
        }}
        fn main() {{ {calls} {} }}",
        if dynamic { "let _ = dynamic();" } else { "" }
    )
}

#[test]
fn kernels_do_not_multiply_with_shapes() {
    let programs = [("one", 1, false), ("fifty", 50, false), ("one_and_dynamic", 1, true)];
    let sources = programs.map(|(name, shapes, dynamic)| (name.to_string(), program(shapes, dynamic)));
    assert!(compiler::errors("build", &sources).is_empty());

    // A debug build inlines almost nothing, and its symbol table names each instance of each function.
    let instances = |name: &str, module: &str| {
        let binary = std::fs::read(compiler::executable(name)).unwrap();
        let prefix = format!("_ZN10shapebound{}{module}", module.len());
        let symbols = binary.split(|&byte| byte == 0).filter(|text| text.starts_with(prefix.as_bytes()));
        symbols.collect::<std::collections::HashSet<_>>().len()
    };
    let kernels = programs.map(|(name, ..)| instances(name, "kernel"));
    assert!(kernels[0] > 20, "the count must see the kernels");
    assert!(instances("fifty", "ops") > 10 * instances("one", "ops"), "the count must see what does multiply");
    assert_eq!(kernels, [kernels[0]; 3]);
}
