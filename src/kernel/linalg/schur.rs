//! Eigenvalues and eigenvectors of any square, column-major matrix.
//!
//! Reflections make it a Hessenberg matrix, and Francis's double steps cut that into blocks of one or two. A real matrix
//! is real until then, so its eigenvalues are exactly real, or exact conjugates. Complex arithmetic does the rest.

use num_traits::{Float as _, One, Zero};

use super::householder::{add_multiple, expand_bordered, reflect, reflect_later_columns, reflect_rows, reflector};
use super::rotations::Patience;
use super::{greater, largest, swap_lines, take, two_lines, unit_scale};
use crate::element::{Field, Number, Re, cast};

/// Permutes and scales the rows and columns of a finite matrix alike, which keeps its eigenvalues and makes them less
/// sensitive. Row `i` comes from the row `origins[i]`, and is divided by `scales[i]`.
pub(crate) fn balance<W: Field>(a: &mut [W], origins: &mut [W::Re], scales: &mut [W::Re]) {
    /// A pass seldom changes anything after the fifth, and stopping early does no harm.
    const MOST_PASSES: usize = 64;
    let n = origins.len();
    origins.iter_mut().enumerate().for_each(|(at, origin)| *origin = cast(at));
    scales.fill(Re::<W>::one());

    // A row or column that is zero off the diagonal shows an eigenvalue. At the edge, no later step touches it.
    let mut rest = 0..n;
    loop {
        let is_bare = |at: usize, [across, along]: [usize; 2]| {
            rest.clone().all(|other| other == at || a[at * across + other * along].is_zero())
        };
        let (from, to) = if let Some(row) = rest.clone().rfind(|&row| is_bare(row, [1, n])) {
            rest.end -= 1;
            (row, rest.end)
        } else if let Some(col) = rest.clone().find(|&col| is_bare(col, [n, 1])) {
            rest.start += 1;
            (rest.start - 1, col)
        } else {
            break;
        };
        if from != to {
            swap_lines(a, n, from, to);
            a.chunks_mut(n).for_each(|column| column.swap(from, to));
            origins.swap(from, to);
        }
    }

    let least = Re::<W>::min_positive_value().sqrt();
    for _ in 0..MOST_PASSES {
        let mut is_settled = true;
        for at in rest.clone() {
            let column = largest(&a[at * n..][..n]);
            let row = (0..n).fold(Re::<W>::zero(), |row, col| greater(a[col * n + at].size(), row));
            let wanted = unit_scale(column.sqrt() / row.sqrt()) * Re::<W>::lit(0.5);
            let factor = (scales[at] * wanted).max(least).min(least.recip()) / scales[at];
            if column * factor + row / factor < (column + row) * Re::<W>::lit(0.9) {
                for other in (0..n).filter(|&other| other != at) {
                    a[at * n + other] = a[at * n + other].scaled(factor);
                    a[other * n + at] = a[other * n + at].unscaled(factor);
                }
                (scales[at], is_settled) = (scales[at] * factor, false);
            }
        }
        if is_settled {
            break;
        }
    }
}

/// Replaces `a`, which is normalised and of side `n`, by a similar matrix that is triangular but for blocks of two. Unless
/// `basis` is empty, it gets the unitary matrix between them; otherwise only the blocks are right. `room` has `2 * n`
/// elements. Returns whether the iteration converged.
pub(crate) fn reduce<W: Field>(a: &mut [W], n: usize, basis: &mut [W], mut room: &mut [W]) -> bool {
    let taus = take(&mut room, n);
    for next in 1..n {
        let col = next - 1;
        taus[next] = reflector(&mut a[col * n..][next..n]);
        reflect_later_columns(a, [n, n], [next, col], taus[next].conjugate());
        let (done, later) = a.split_at_mut(next * n);
        let tail = &mut done[col * n + next + 1..];
        reflect_rows(later, [n, 0], tail, taus[next], room);
        if !basis.is_empty() {
            basis[next * n..][next + 1..n].copy_from_slice(tail);
        }
        tail.fill(W::zero());
    }
    if !basis.is_empty() {
        expand_bordered::<W, false>(basis, taus);
    }

    let (mut end, mut patience, mut fruitless) = (n, Patience::new(n), 0usize);
    while end > 1 {
        let size = |row: usize, col: usize| a[col * n + row].size();
        let is_cut = |&at: &usize| patience.neglects(size(at, at - 1), size(at - 1, at - 1) + size(at, at));
        let first = (1..end).rfind(is_cut).unwrap_or(0);
        if first > 0 {
            a[(first - 1) * n + first] = W::zero();
        }
        if end - first <= 2 {
            (end, fruitless) = (first, 0);
        } else if patience.allows_sweep() {
            fruitless += 1;
            let start = shifted_column(a, n, [first, end - 1], fruitless.is_multiple_of(10));
            chase(a, n, [first, end], start, basis);
        } else {
            return false;
        }
    }
    true
}

/// The first column of the product of the block less one shift and the block less the other.
fn shifted_column<W: Field>(a: &[W], n: usize, [first, last]: [usize; 2], is_stuck: bool) -> [W; 3] {
    let at = |row: usize, col: usize| a[col * n + row];
    let corner = block(a, n, last - 1);
    // The shifts are `centre`, plus and minus the root of `-spread`.
    let (centre, spread) = if is_stuck {
        // Any shifts that owe nothing to the corner's eigenvalues break a cycle.
        let size = at(last, last - 1).size() + at(last - 1, last - 2).size();
        (at(last, last) + W::of_real(size * Re::<W>::lit(0.75)), size * size * Re::<W>::lit(0.4375))
    } else {
        let nearer = eigenvalues(corner.map(cast::<W, W::Closure>)).1[1];
        (cast(nearer), if W::IS_COMPLEX { Re::<W>::zero() } else { nearer.imag().squared() })
    };
    let (head, below) = (at(first, first) - centre, at(first + 1, first));
    [
        head * head + W::of_real(spread) + at(first, first + 1) * below,
        below * (head + (at(first + 1, first + 1) - centre)),
        below * at(first + 2, first + 1),
    ]
}

/// Reflects the block by `v`, and chases the bulge that this makes down and out of it.
fn chase<W: Field>(a: &mut [W], n: usize, [first, end]: [usize; 2], mut v: [W; 3], basis: &mut [W]) {
    let (top, right) = if basis.is_empty() { (first, end) } else { (0, n) };
    for at in first..end - 1 {
        let len = 3.min(end - at);
        let v = &mut v[..len];
        if at > first {
            v.copy_from_slice(&a[(at - 1) * n + at..][..len]);
        }
        let tau = reflector(v);
        if at > first {
            a[(at - 1) * n + at..][..len].copy_from_slice(&[v[0], W::zero(), W::zero()][..len]);
        }
        for col in at..right {
            reflect(&v[1..], tau.conjugate(), &mut a[col * n + at..][..len]);
        }
        let from_the_right = |matrix: &mut [W], top: usize, bottom: usize| {
            for row in top..bottom {
                let place = |col: usize| (at + col) * n + row;
                let weight = tau * (1..len).fold(matrix[place(0)], |sum, col| sum + matrix[place(col)] * v[col]);
                matrix[place(0)] -= weight;
                (1..len).for_each(|col| matrix[place(col)] -= weight * v[col].conjugate());
            }
        };
        from_the_right(a, top, end.min(at + 4));
        from_the_right(basis, 0, if basis.is_empty() { 0 } else { n });
    }
}

/// The block of two at a place on the diagonal, row by row.
fn block<W: Field>(a: &[W], n: usize, at: usize) -> [W; 4] {
    [a[at * n + at], a[(at + 1) * n + at], a[at * n + at + 1], a[(at + 1) * n + at + 1]]
}

/// The `x` for which `(x, c)` is an eigenvector, and the eigenvalues: its own, and the one nearer to `d`.
fn eigenvalues<C: Field>([a, b, c, d]: [C; 4]) -> (C, [C; 2]) {
    let half = (a - d).scaled(Re::<C>::lit(0.5));
    let root = square_root(half * half + b * c);
    let x = if (half.conjugate() * root).real() < Re::<C>::zero() { half - root } else { half + root };
    (x, [d + x, if x.is_zero() { d } else { d - C::quotient(b * c, x) }])
}

/// That of a real number is exactly real or imaginary.
fn square_root<C: Field>(z: C) -> C {
    let (real, imag) = (z.real(), z.imag() + Re::<C>::zero());
    let larger = ((z.modulus() + real.abs()) * Re::<C>::lit(0.5)).sqrt();
    let smaller = if larger.is_zero() { larger } else { imag / (larger + larger) };
    if real < Re::<C>::zero() {
        C::of_parts(smaller.abs(), larger.copysign(imag))
    } else {
        C::of_parts(larger, smaller)
    }
}

/// Takes what [`reduce`] gave, as complex numbers, and finds the `values`. Unless `basis` is empty, it then replaces that
/// by the eigenvectors, of any length. Of two conjugates of a real matrix, the one above the real axis comes first.
pub(crate) fn finish<C: Field>(a: &mut [C], was_real: bool, values: &mut [C], basis: &mut [C], room: &mut [C]) {
    let n = values.len();
    for at in 0..n - 1 {
        let below = a[at * n + at + 1];
        if below.is_zero() {
            continue;
        }
        let (x, mut pair) = eigenvalues(block(a, n, at));
        if was_real && !x.imag().is_zero() {
            pair[1] = pair[0].conjugate();
        }
        if !basis.is_empty() {
            let length = x.modulus().hypot(below.modulus());
            let (x, y) = (x.unscaled(length), below.unscaled(length));
            let turn = |p: &mut C, q: &mut C, x: C, y: C| {
                (*p, *q) = (*p * x + *q * y, *q * x.conjugate() - *p * y.conjugate());
            };
            for column in a[at * n..].chunks_mut(n) {
                let (p, q) = column.split_at_mut(at + 1);
                turn(&mut p[at], &mut q[0], x.conjugate(), y.conjugate());
            }
            for matrix in [&mut *a, &mut *basis] {
                let (left, right) = two_lines(matrix, n, at, at + 1);
                left.iter_mut().zip(right).for_each(|(p, q)| turn(p, q, x, y));
            }
        }
        (a[at * n + at], a[(at + 1) * n + at + 1]) = (pair[0], pair[1]);
    }
    values.iter_mut().enumerate().for_each(|(at, value)| *value = a[at * n + at]);
    if !basis.is_empty() {
        for at in (0..n).rev() {
            let weights = &mut room[..=at];
            triangular_eigenvector(a, n, weights);
            let (earlier, vector) = basis[..(at + 1) * n].split_at_mut(at * n);
            vector.iter_mut().for_each(|x| *x *= weights[at]);
            earlier.chunks(n).zip(&*weights).for_each(|(column, &weight)| add_multiple(vector, weight, column));
        }
    }
}

/// Fills `x` with the eigenvector of the upper triangle of `a` that is zero from there on.
fn triangular_eigenvector<C: Field>(a: &[C], n: usize, x: &mut [C]) {
    let last = x.len() - 1;
    let value = a[last * n + last];
    // Equal eigenvalues are moved this far apart, which is within their rounding.
    let least = greater(value.size() * Re::<C>::epsilon(), Re::<C>::min_positive_value().sqrt());
    x.iter_mut().zip(&a[last * n..]).for_each(|(x, &above)| *x = -above);
    x[last] = C::one();
    for row in (0..last).rev() {
        let gap = a[row * n + row] - value;
        x[row] = C::quotient(x[row], if gap.size() < least { C::of_real(least) } else { gap });
        let size = x[row].size();
        if size > Re::<C>::one() {
            x.iter_mut().for_each(|x| *x = x.unscaled(size));
        }
        let weight = -x[row];
        add_multiple(&mut x[..row], weight, &a[row * n..]);
    }
}

/// Gives a vector a length of one, and makes its largest element real.
pub(crate) fn normalise_vector<C: Field>(vector: &mut [C]) {
    let scale = unit_scale(largest(vector));
    vector.iter_mut().for_each(|x| *x = x.scaled(scale));
    let at =
        (1..vector.len()).fold(0, |best, at| if vector[at].squared() > vector[best].squared() { at } else { best });
    let length = vector.iter().map(|x| x.squared()).sum::<C::Re>().sqrt();
    let factor = vector[at].conjugate().unscaled(vector[at].modulus() * length);
    vector.iter_mut().for_each(|x| *x *= factor);
    vector[at] = C::of_real(vector[at].real());
}
