//! Bodies under gravity, by leapfrog steps, with the energies after each.

use crate::inputs::Inputs;
use crate::version::Version;

type Point = [f64; 3];

fn between(from: &Point, to: &Point) -> Point {
    [to[0] - from[0], to[1] - from[1], to[2] - from[2]]
}

fn square(p: &Point) -> f64 {
    p[0] * p[0] + p[1] * p[1] + p[2] * p[2]
}

fn add_scaled(sum: &mut Point, factor: f64, p: &Point) {
    sum.iter_mut().zip(p).for_each(|(sum, x)| *sum += factor * x);
}

fn accelerate(acc: &mut [Point], pos: &[Point], mass: &[f64], g: f64, softening: f64) {
    for (acc, here) in acc.iter_mut().zip(pos) {
        let mut sum = [0.0; 3];
        for (there, mass) in pos.iter().zip(mass) {
            let d = between(here, there);
            let r2 = square(&d) + softening * softening;
            add_scaled(&mut sum, mass / (r2 * r2.sqrt()), &d);
        }
        *acc = sum.map(|x| g * x);
    }
}

fn energies(pos: &[Point], vel: &[Point], mass: &[f64], g: f64) -> (f64, f64) {
    let kinetic: f64 = vel.iter().zip(mass).map(|(vel, mass)| mass * square(vel)).sum();
    let with_later = |i: usize| {
        let later = pos[i + 1..].iter().zip(&mass[i + 1..]);
        mass[i] * later.map(|(there, mass)| mass / square(&between(&pos[i], there)).sqrt()).sum::<f64>()
    };
    (0.5 * kinetic, -g * (0..pos.len()).map(with_later).sum::<f64>())
}

pub fn nbody(inputs: &Inputs) -> Version {
    let (mass, steps) = (inputs.vec::<f64>("mass"), inputs.scalar::<usize>("steps"));
    let [dt, g, softening] = ["dt", "g", "softening"].map(|name| inputs.scalar::<f64>(name));
    Version::new((inputs.vec::<f64>("pos"), inputs.vec::<f64>("vel")), move |(pos, vel)| {
        let (pos, vel) = (pos.as_chunks_mut().0, vel.as_chunks_mut().0);
        let (mut momentum, total) = ([0.0; 3], mass.iter().sum::<f64>());
        vel.iter().zip(&mass).for_each(|(vel, &mass)| add_scaled(&mut momentum, mass, vel));
        vel.iter_mut().for_each(|vel| add_scaled(vel, -1.0 / total, &momentum));

        let step = |values: &mut [Point], time: f64, rates: &[Point]| {
            values.iter_mut().zip(rates).for_each(|(value, rate)| add_scaled(value, time, rate));
        };
        let mut acc = vec![[0.0; 3]; mass.len()];
        accelerate(&mut acc, pos, &mass, g, softening);
        let mut history = vec![energies(pos, vel, &mass, g)];
        for _ in 0..steps {
            step(vel, dt / 2.0, &acc);
            step(pos, dt, vel);
            accelerate(&mut acc, pos, &mass, g, softening);
            step(vel, dt / 2.0, &acc);
            history.push(energies(pos, vel, &mass, g));
        }
        history.into_iter().collect::<(Vec<_>, Vec<_>)>()
    })
}
