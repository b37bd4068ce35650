//! `cargo run --release --features large,small`. Each row is the peer's time over ours, from one interleaved run.

#[cfg(feature = "large")]
mod large;
#[cfg(feature = "small")]
mod small;
#[path = "../../src/timing.rs"]
mod timing;

use timing::Timed;

/// Elements between -1 and 1 with no pattern.
fn noise() -> impl FnMut() -> f64 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        state as i64 as f64 / i64::MAX as f64
    }
}

/// The ratios beside one peer.
#[derive(Default)]
struct Table(Vec<f64>);

impl Table {
    fn row<A, B>(&mut self, name: String, ours: impl FnMut() -> A, theirs: impl FnMut() -> B) {
        let (mut ours, mut theirs) = (Timed::new(ours), Timed::new(theirs));
        timing::interleave(&mut [&mut ours, &mut theirs]);
        let ratio = theirs.micros() / ours.micros();
        println!("{name:<20} {:>10.3} us {:>10.3} us {ratio:>6.2}x", ours.micros(), theirs.micros());
        self.0.push(ratio);
    }

    fn summarise(mut self, peer: &str) {
        self.0.sort_by(f64::total_cmp);
        let (mean, median) = (timing::geometric_mean(self.0.iter().copied()), self.0[self.0.len() / 2]);
        println!("beside {peer}: geometric mean {mean:.2}x, median {median:.2}x, worst {:.2}x\n", self.0[0]);
    }
}

fn main() {
    #[cfg(feature = "small")]
    small::table().summarise("nalgebra");
    #[cfg(feature = "large")]
    large::table().summarise("faer");
}
