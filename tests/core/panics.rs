//! A panic in a user's code leaks nothing and drops nothing twice.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use shapebound::prelude::*;

use crate::panic_text;

/// Counts the living elements, and panics when asked for one more than its budget.
struct Census {
    alive: AtomicIsize,
    budget: AtomicIsize,
}

/// The box lets valgrind see a leak or a double drop too.
#[allow(clippy::redundant_allocation)]
struct Counted<'a>(Box<&'a Census>);

impl Census {
    fn make(&self) -> Counted<'_> {
        assert!(self.budget.fetch_sub(1, Relaxed) > 0, "out of budget");
        self.alive.fetch_add(1, Relaxed);
        Counted(Box::new(self))
    }
}

impl Clone for Counted<'_> {
    fn clone(&self) -> Self {
        self.0.make()
    }
}

impl Drop for Counted<'_> {
    fn drop(&mut self) {
        self.0.alive.fetch_sub(1, Relaxed);
    }
}

type Grid<'a> = Tensor<Counted<'a>, shape![64, 64]>;

#[test]
fn every_element_is_dropped_once() {
    let operations: &[for<'a> fn(&'a Census, &mut Grid<'a>)] = &[
        |census, _| drop(Grid::from_fn(|_| census.make())),
        |census, _| drop(DynTensor::from_fn(&[64, 64], |_| census.make())),
        |census, _| drop(Grid::full(census.make())),
        |_, grid| drop(grid.clone()),
        |_, grid| drop(grid.map(|element| element)),
        |_, grid| drop(grid.t().map(|element| element)),
        |_, grid| drop(grid.zip_map(grid.t(), |a, b| (a, b))),
        |_, grid| grid.map_in_place(|element| element),
        |census, grid| grid.t_mut().fill(census.make()),
        |_, grid| drop(grid.t().to_tensor()),
        |_, grid| drop(grid.t().reshape::<shape![4096]>()),
        |_, grid| drop(grid.cat::<1>(grid.t())),
        |_, grid| drop([&*grid, &*grid].stack::<1>()),
        |_, grid| drop(grid.repeat::<shape![1, 2]>()),
        |census, grid| drop(grid.pad::<1, 1, 1>(census.make())),
        #[cfg(feature = "rayon")]
        |_, grid| drop(grid.t().par_map(|element| element)),
        #[cfg(feature = "rayon")]
        |_, grid| drop(grid.par_zip_map(grid.t(), |a, b| (a, b))),
    ];
    for (number, operation) in operations.iter().enumerate() {
        for budget in [0, 1, 3000] {
            let census = Census { alive: 0.into(), budget: (4096 + budget).into() };
            let mut grid = Grid::from_fn(|_| census.make());
            assert_eq!(panic_text(|| operation(&census, &mut grid)), "out of budget");
            assert_eq!(census.alive.load(Relaxed), 4096, "operation {number} after {budget} elements");
        }
    }
}
