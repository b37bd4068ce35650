//! The inputs of each program, which all four versions share.

use shapebound::prelude::*;

/// Row-major. A scalar has no axes.
pub struct Input {
    pub name: &'static str,
    pub dims: Vec<usize>,
    /// NumPy's name for the type that the programs take. It holds these values exactly.
    pub dtype: &'static str,
    pub values: Vec<f64>,
}

pub struct Inputs(pub Vec<Input>);

impl Inputs {
    fn get(&self, name: &str) -> &Input {
        self.0.iter().find(|input| input.name == name).unwrap_or_else(|| panic!("no input is called `{name}`"))
    }

    pub fn tensor<T: Number, S: Shape>(&self, name: &str) -> Tensor<T, S> {
        let any_shape =
            DynTensor::from_vec(self.vec(name), &self.get(name).dims).expect("an element for each position");
        Tensor::try_from(any_shape).unwrap_or_else(|error| panic!("`{name}`: {error}"))
    }

    pub fn vec<T: Number>(&self, name: &str) -> Vec<T> {
        self.get(name).values.iter().map(|&x| T::lit(x)).collect()
    }

    pub fn scalar<T: Number>(&self, name: &str) -> T {
        T::lit(self.get(name).values[0])
    }

    pub fn dims<const R: usize>(&self, name: &str) -> [usize; R] {
        self.get(name).dims.as_slice().try_into().expect("the input's rank")
    }
}

/// A number in 0..1 that depends only on the name and the position.
fn noise(name: &str, position: usize) -> f64 {
    let seed = name.bytes().fold(1u64, |seed, byte| seed.wrapping_mul(131).wrapping_add(byte.into()));
    let mix = |x: u64| (x ^ (x >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    (mix(mix(mix(seed).wrapping_add(position as u64))) >> 11) as f64 / (1u64 << 53) as f64
}

fn array(name: &'static str, dtype: &'static str, dims: &[usize], element: impl Fn(usize) -> f64) -> Input {
    Input { name, dtype, dims: dims.to_vec(), values: (0..dims.iter().product()).map(element).collect() }
}

fn random(name: &'static str, dims: &[usize]) -> Input {
    array(name, "float64", dims, |at| noise(name, at))
}

fn zeros(name: &'static str, dims: &[usize]) -> Input {
    array(name, "float64", dims, |_| 0.0)
}

fn spaced(name: &'static str, from: f64, to: f64, len: usize) -> Input {
    array(name, "float64", &[len], |at| from + (to - from) * at as f64 / (len - 1) as f64)
}

fn real(name: &'static str, value: f64) -> Input {
    array(name, "float64", &[], |_| value)
}

fn count(name: &'static str, value: usize) -> Input {
    array(name, "int64", &[], |_| value as f64)
}

/// Lengths whose product is about `scale` times that of `dims`.
fn scaled<const R: usize>(dims: [usize; R], scale: f64) -> [usize; R] {
    dims.map(|len| ((len as f64 * scale.powf(1.0 / R as f64)).round() as usize).max(4))
}

pub fn of(program: &str, scale: f64) -> Inputs {
    Inputs(match program {
        "jacobi_2d" => {
            let grid = scaled([350, 350], scale);
            vec![random("a", &grid), random("b", &grid), count("steps", 79)]
        }
        "heat_3d" => {
            let grid = scaled([40, 40, 40], scale);
            vec![random("a", &grid), random("b", &grid), count("steps", 49)]
        }
        "hdiff" => {
            let [i, j, k] = scaled([64, 64, 60], scale);
            vec![zeros("out", &[i, j, k]), random("field", &[i + 4, j + 4, k]), random("coeff", &[i, j, k])]
        }
        "fdtd_2d" => {
            let grid = scaled([400, 450], scale);
            vec![random("ex", &grid), random("ey", &grid), random("hz", &grid), random("source", &[60])]
        }
        "cavity_flow" => {
            let grid = scaled([121, 121], scale);
            let [rows, columns] = grid.map(|len| (len - 1) as f64);
            let fields = ["u", "v", "p"].map(|name| zeros(name, &grid));
            let counts = [count("steps", 50), count("sweeps", 10)];
            let spacing = [real("dt", 0.1 / (rows * columns)), real("dx", 2.0 / columns), real("dy", 2.0 / rows)];
            fields.into_iter().chain(counts).chain(spacing).chain([real("rho", 1.0), real("nu", 0.1)]).collect()
        }
        "arc_distance" => {
            ["theta_1", "phi_1", "theta_2", "phi_2"].map(|name| random(name, &scaled([1_000_000], scale))).into()
        }
        "compute" => {
            let grid = scaled([2000, 2000], scale);
            let whole = |name| array(name, "int64", &grid, |at| (1000.0 * noise(name, at)).floor());
            vec![whole("x"), whole("y"), count("a", 4), count("b", 3), count("c", 9)]
        }
        "nbody" => {
            let [n, _] = scaled([100, 100], scale);
            let mass = array("mass", "float64", &[n], |at| (10.0 + 20.0 * noise("mass", at)) / n as f64);
            let bodies = [random("pos", &[n, 3]), random("vel", &[n, 3]), mass];
            let constants = [count("steps", 40), real("dt", 0.01), real("g", 1.0), real("softening", 0.1)];
            bodies.into_iter().chain(constants).collect()
        }
        "gemver" => {
            let [n, _] = scaled([1000, 1000], scale);
            let vectors = ["x", "w", "u1", "v1", "u2", "v2", "y", "z"].map(|name| random(name, &[n]));
            [random("a", &[n, n])].into_iter().chain(vectors).chain([real("alpha", 1.5), real("beta", 1.2)]).collect()
        }
        "doitgen" => {
            let [r, q, p] = scaled([60, 60, 128], scale);
            vec![random("a", &[r, q, p]), random("c4", &[p, p])]
        }
        "softmax" => {
            vec![array("x", "float32", &scaled([16, 16, 128, 128], scale), |at| (noise("x", at) as f32).into())]
        }
        "mandelbrot1" => {
            // An even height keeps off the real axis, where orbits are chaotic and so depend on each rounding.
            let [height, width] = scaled([250, 250], scale);
            let axes = [spaced("xs", -1.75, 0.25, width), spaced("ys", -1.0, 1.0, height.next_multiple_of(2))];
            axes.into_iter().chain([count("iterations", 150), real("horizon", 2.0)]).collect()
        }
        "azimint_hist" => {
            let [n] = scaled([1_000_000], scale);
            vec![random("data", &[n]), random("radius", &[n]), count("bins", (n / 100).clamp(1, 1000))]
        }
        "lu" => {
            // A heavy diagonal needs no pivoting.
            let [n, _] = scaled([220, 220], scale);
            let diagonal = |at| if at % (n + 1) == 0 { n as f64 } else { 0.0 };
            vec![array("a", "float64", &[n, n], |at| noise("a", at) + diagonal(at))]
        }
        _ => panic!("no program is called `{program}`"),
    })
}
