"""The programs as Numba loops. Each function takes `serial` or `parallel`, and returns the program so compiled."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit, prange

Array = np.ndarray
Program = Callable[..., Any]
Jit = Callable[[Program], Program]

serial: Jit = njit(fastmath=True, error_model="numpy")
parallel: Jit = njit(fastmath=True, error_model="numpy", parallel=True)

# Each element of `lu` needs the one before, and `doitgen` gets its threads from BLAS.
ONLY_SERIAL = {"lu", "doitgen"}


def back_and_forth(sweep: Program) -> Program:
    @serial
    def run(a: Array, b: Array, steps: int) -> None:
        for _ in range(steps):
            sweep(a, b)
            sweep(b, a)

    return run


def jacobi_2d(jit: Jit) -> Program:
    @jit
    def sweep(old: Array, new: Array) -> None:
        for i in prange(old.shape[0] - 2):
            previous, row, following, out = old[i], old[i + 1], old[i + 2], new[i + 1]
            for j in range(len(row) - 2):
                out[j + 1] = 0.2 * (row[j + 1] + row[j] + row[j + 2] + following[j + 1] + previous[j + 1])

    return back_and_forth(sweep)


def heat_3d(jit: Jit) -> Program:
    @jit
    def sweep(old: Array, new: Array) -> None:
        for i in prange(old.shape[0] - 2):
            front, plane, back, out = old[i], old[i + 1], old[i + 2], new[i + 1]
            for j in range(plane.shape[0] - 2):
                for k in range(plane.shape[1] - 2):
                    centre = plane[j + 1, k + 1]
                    out[j + 1, k + 1] = (
                        0.125 * (back[j + 1, k + 1] - 2.0 * centre + front[j + 1, k + 1])
                        + 0.125 * (plane[j + 2, k + 1] - 2.0 * centre + plane[j, k + 1])
                        + 0.125 * (plane[j + 1, k + 2] - 2.0 * centre + plane[j + 1, k])
                        + centre
                    )

    return back_and_forth(sweep)


@njit(inline="always")
def laplacian(f: Array, i: int, j: int, k: int) -> float:
    return 4.0 * f[i, j, k] - (f[i + 1, j, k] + f[i - 1, j, k] + f[i, j + 1, k] + f[i, j - 1, k])


@serial
def limited(flux: float, slope: float) -> float:
    return 0.0 if flux * slope > 0 else flux


def hdiff(jit: Jit) -> Program:
    @jit
    def run(out: Array, field: Array, coeff: Array) -> None:
        for i in prange(out.shape[0]):
            f = field[i : i + 5]
            for j in range(out.shape[1]):
                for k in range(out.shape[2]):
                    centre, here = f[2, j + 2, k], laplacian(f, 2, j + 2, k)
                    south = limited(laplacian(f, 3, j + 2, k) - here, f[3, j + 2, k] - centre)
                    north = limited(here - laplacian(f, 1, j + 2, k), centre - f[1, j + 2, k])
                    east = limited(laplacian(f, 2, j + 3, k) - here, f[2, j + 3, k] - centre)
                    west = limited(here - laplacian(f, 2, j + 1, k), centre - f[2, j + 1, k])
                    out[i, j, k] = centre - coeff[i, j, k] * (south - north + east - west)

    return run


def fdtd_2d(jit: Jit) -> Program:
    @jit
    def electric(ex: Array, ey: Array, hz: Array, source: float) -> None:
        for i in prange(hz.shape[0]):
            for j in range(hz.shape[1]):
                ey[i, j] = source if i == 0 else ey[i, j] - 0.5 * (hz[i, j] - hz[i - 1, j])
            for j in range(hz.shape[1] - 1):
                ex[i, j + 1] -= 0.5 * (hz[i, j + 1] - hz[i, j])

    @jit
    def magnetic(ex: Array, ey: Array, hz: Array) -> None:
        for i in prange(hz.shape[0] - 1):
            for j in range(hz.shape[1] - 1):
                hz[i, j] -= 0.7 * (ex[i, j + 1] - ex[i, j] + ey[i + 1, j] - ey[i, j])

    @serial
    def run(ex: Array, ey: Array, hz: Array, source: Array) -> None:
        for value in source:
            electric(ex, ey, hz, value)
            magnetic(ex, ey, hz)

    return run


def cavity_flow(jit: Jit) -> Program:
    @jit
    def source(b: Array, u: Array, v: Array, dt: float, dx: float, dy: float, rho: float) -> None:
        per_x, per_y, per_t = 0.5 / dx, 0.5 / dy, 1 / dt
        for i in prange(b.shape[0] - 2):
            for j in range(b.shape[1] - 2):
                ux, uy = (u[i + 1, j + 2] - u[i + 1, j]) * per_x, (u[i + 2, j + 1] - u[i, j + 1]) * per_y
                vx, vy = (v[i + 1, j + 2] - v[i + 1, j]) * per_x, (v[i + 2, j + 1] - v[i, j + 1]) * per_y
                b[i + 1, j + 1] = rho * ((ux + vy) * per_t - ux * ux - 2 * uy * vx - vy * vy)

    @jit
    def relax(p: Array, old: Array, b: Array, dx: float, dy: float) -> None:
        share = 0.5 / (dx * dx + dy * dy)
        along_x, along_y, of_source = dy * dy * share, dx * dx * share, dx * dx * dy * dy * share
        for i in prange(p.shape[0] - 2):
            for j in range(p.shape[1] - 2):
                across, down = old[i + 1, j + 2] + old[i + 1, j], old[i + 2, j + 1] + old[i, j + 1]
                p[i + 1, j + 1] = across * along_x + down * along_y - of_source * b[i + 1, j + 1]
            p[i + 1, 0], p[i + 1, -1] = p[i + 1, 1], p[i + 1, -2]
        for j in range(p.shape[1]):
            p[0, j], p[-1, j] = p[1, j], 0.0

    @jit
    def advance(new: Array, f: Array, u: Array, v: Array, p: Array, rates: tuple[float, ...], lid: float) -> None:
        carry_x, carry_y, spread_x, spread_y, push_x, push_y = rates
        for i in prange(f.shape[0] - 2):
            for j in range(f.shape[1] - 2):
                here, left, previous = f[i + 1, j + 1], f[i + 1, j], f[i, j + 1]
                new[i + 1, j + 1] = (
                    here
                    - u[i + 1, j + 1] * carry_x * (here - left)
                    - v[i + 1, j + 1] * carry_y * (here - previous)
                    + spread_x * (f[i + 1, j + 2] - 2 * here + left)
                    + spread_y * (f[i + 2, j + 1] - 2 * here + previous)
                    - push_x * (p[i + 1, j + 2] - p[i + 1, j])
                    - push_y * (p[i + 2, j + 1] - p[i, j + 1])
                )
            new[i + 1, 0] = new[i + 1, -1] = 0.0
        for j in range(f.shape[1]):
            new[0, j], new[-1, j] = 0.0, lid

    @serial
    def run(
        u: Array, v: Array, p: Array, steps: int, sweeps: int, dt: float, dx: float, dy: float, rho: float, nu: float
    ) -> None:
        rates = dt / dx, dt / dy, nu * dt / (dx * dx), nu * dt / (dy * dy)
        b, old_u, old_v, old_p = np.empty_like(p), np.empty_like(u), np.empty_like(v), np.empty_like(p)
        new_u, new_v, new_p = u, v, p
        for _ in range(steps):
            source(b, new_u, new_v, dt, dx, dy, rho)
            for _ in range(sweeps):
                new_p, old_p = old_p, new_p
                relax(new_p, old_p, b, dx, dy)
            new_u, old_u, new_v, old_v = old_u, new_u, old_v, new_v
            advance(new_u, old_u, old_u, old_v, new_p, (*rates, dt / (2 * rho * dx), 0.0), 1.0)
            advance(new_v, old_v, old_u, old_v, new_p, (*rates, 0.0, dt / (2 * rho * dy)), 0.0)
        for i, j in np.ndindex(p.shape):
            u[i, j], v[i, j], p[i, j] = new_u[i, j], new_v[i, j], new_p[i, j]

    return run


def arc_distance(jit: Jit) -> Program:
    @jit
    def run(theta_1: Array, phi_1: Array, theta_2: Array, phi_2: Array) -> Array:
        out = np.empty_like(theta_1)
        for i in prange(len(out)):
            t1, t2 = theta_1[i], theta_2[i]
            h = np.sin((t2 - t1) / 2) ** 2 + np.cos(t1) * np.cos(t2) * np.sin((phi_2[i] - phi_1[i]) / 2) ** 2
            out[i] = 2 * np.arctan2(np.sqrt(h), np.sqrt(1 - h))
        return out

    return run


def compute(jit: Jit) -> Program:
    @jit
    def fill(out: Array, x: Array, y: Array, a: int, b: int, c: int) -> Array:
        for i in prange(x.shape[0]):
            for j in range(x.shape[1]):
                out[i, j] = min(max(x[i, j], 2), 10) * a + y[i, j] * b + c
        return out

    # NumPy's allocator asks for huge pages, and Numba's does not.
    return lambda x, *rest: fill(np.empty_like(x), x, *rest)


def nbody(jit: Jit) -> Program:
    """Coordinates are rows here, so that the loops over bodies run on vectors."""

    @jit
    def accelerate(acc: Array, r: Array, mass: Array, g: float, softening: float) -> None:
        for i in prange(len(mass)):
            ax = ay = az = 0.0
            for j in range(len(mass)):
                dx, dy, dz = r[0, j] - r[0, i], r[1, j] - r[1, i], r[2, j] - r[2, i]
                r2 = dx * dx + dy * dy + dz * dz + softening * softening
                pull = mass[j] / (r2 * np.sqrt(r2))
                ax, ay, az = ax + pull * dx, ay + pull * dy, az + pull * dz
            acc[0, i], acc[1, i], acc[2, i] = g * ax, g * ay, g * az

    @serial
    def energies(r: Array, vel: Array, mass: Array, g: float) -> tuple[float, float]:
        kinetic = potential = 0.0
        for i in range(len(mass)):
            kinetic += mass[i] * (vel[i, 0] ** 2 + vel[i, 1] ** 2 + vel[i, 2] ** 2)
            for j in range(i):
                dx, dy, dz = r[0, j] - r[0, i], r[1, j] - r[1, i], r[2, j] - r[2, i]
                potential += mass[i] * mass[j] / np.sqrt(dx * dx + dy * dy + dz * dz)
        return 0.5 * kinetic, -g * potential

    @serial
    def run(pos: Array, vel: Array, mass: Array, steps: int, dt: float, g: float, soft: float) -> tuple[Array, Array]:
        n, kinetic, potential = len(mass), np.empty(steps + 1), np.empty(steps + 1)
        r, acc = np.empty((3, n)), np.empty((3, n))
        for k in range(3):
            momentum = total = 0.0
            for i in range(n):
                momentum, total = momentum + mass[i] * vel[i, k], total + mass[i]
            for i in range(n):
                r[k, i], vel[i, k] = pos[i, k], vel[i, k] - momentum / total
        accelerate(acc, r, mass, g, soft)
        kinetic[0], potential[0] = energies(r, vel, mass, g)
        for step in range(1, steps + 1):
            for k, i in np.ndindex(3, n):
                vel[i, k] += acc[k, i] * (dt / 2)
                pos[i, k] = r[k, i] = r[k, i] + vel[i, k] * dt
            accelerate(acc, r, mass, g, soft)
            for k, i in np.ndindex(3, n):
                vel[i, k] += acc[k, i] * (dt / 2)
            kinetic[step], potential[step] = energies(r, vel, mass, g)
        return kinetic, potential

    return run


def parts(jit: Jit) -> int:
    """How many partial results a reduction keeps, so that threads share none."""
    return 8 if jit is parallel else 1


def gemver(jit: Jit) -> Program:
    count = parts(jit)

    @jit
    def run(
        a: Array, x: Array, w: Array, u1: Array, v1: Array, u2: Array, v2: Array, y: Array, z: Array,
        alpha: float, beta: float,
    ) -> None:  # fmt: skip
        n = len(x)
        sums = np.zeros((count, n))
        for part in prange(count):
            for i in range(part * n // count, (part + 1) * n // count):
                left_1, left_2, weight = u1[i], u2[i], y[i]
                for j in range(n):
                    value = a[i, j] + left_1 * v1[j] + left_2 * v2[j]
                    a[i, j] = value
                    sums[part, j] += weight * value
        for j in range(n):
            x[j] += z[j]
            for k in range(count):
                x[j] += beta * sums[k, j]
        for i in prange(n):
            total = 0.0
            for j in range(n):
                total += a[i, j] * x[j]
            w[i] += alpha * total

    return run


def doitgen(jit: Jit) -> Program:
    @jit
    def run(a: Array, c4: Array) -> None:
        for r in range(a.shape[0]):
            product = a[r] @ c4
            for q in range(a.shape[1]):
                for p in range(a.shape[2]):
                    a[r, q, p] = product[q, p]

    return run


def softmax(jit: Jit) -> Program:
    @jit
    def fill(out: Array, x: Array) -> Array:
        for i in prange(x.shape[0]):
            largest, total = x[i, 0], np.float32(0)
            for j in range(x.shape[1]):
                largest = max(largest, x[i, j])
            for j in range(x.shape[1]):
                out[i, j] = np.exp(x[i, j] - largest)
                total += out[i, j]
            for j in range(x.shape[1]):
                out[i, j] /= total
        return out

    def run(x: Array) -> Array:
        rows = x.reshape(-1, x.shape[-1])
        return fill(np.empty_like(rows), rows).reshape(x.shape)

    return run


def mandelbrot1(jit: Jit) -> Program:
    @jit
    def run(xs: Array, ys: Array, iterations: int, horizon: float) -> tuple[Array, Array]:
        z, counts = np.empty((len(ys), len(xs)), np.complex128), np.empty((len(ys), len(xs)), np.int64)
        for i in prange(len(ys)):
            for j in range(len(xs)):
                re, im, n = 0.0, 0.0, 0
                while n < iterations and re * re + im * im < horizon * horizon:
                    re, im, n = re * re - im * im + xs[j], 2.0 * re * im + ys[i], n + 1
                z[i, j], counts[i, j] = complex(re, im), 0 if n == iterations else n - 1
        return z, counts

    return run


def azimint_hist(jit: Jit) -> Program:
    count = parts(jit)

    @jit
    def run(data: Array, radius: Array, bins: int) -> Array:
        n, low, high = len(radius), radius[0], radius[0]
        for i in prange(n):
            low = min(low, radius[i])
            high = max(high, radius[i])
        per_unit, totals, means = bins / (high - low), np.zeros((count, bins, 2)), np.empty(bins)
        for part in prange(count):
            start, end = part * n // count, (part + 1) * n // count
            radii, weights = radius[start:end], data[start:end]
            for k in range(len(radii)):
                at = np.uint64(min(int((radii[k] - low) * per_unit), bins - 1))
                totals[part, at, 0] += weights[k]
                totals[part, at, 1] += 1.0
        for j in range(bins):
            weight = hits = 0.0
            for k in range(count):
                weight, hits = weight + totals[k, j, 0], hits + totals[k, j, 1]
            means[j] = weight / hits
        return means

    return run


def lu(jit: Jit) -> Program:
    @jit
    def run(a: Array) -> None:
        for i in range(len(a)):
            for j in range(len(a)):
                total = 0.0
                for k in range(min(i, j)):
                    total += a[i, k] * a[k, j]
                a[i, j] = (a[i, j] - total) / a[j, j] if j < i else a[i, j] - total

    return run
