"""The programs as whole-array NumPy. Arguments come in the order of src/inputs.rs."""

import numpy as np

Array = np.ndarray


def jacobi_2d(a: Array, b: Array, steps: int) -> None:
    for old, new in [(a, b), (b, a)] * steps:
        new[1:-1, 1:-1] = 0.2 * (old[1:-1, 1:-1] + old[1:-1, :-2] + old[1:-1, 2:] + old[2:, 1:-1] + old[:-2, 1:-1])


def heat_3d(a: Array, b: Array, steps: int) -> None:
    for old, new in [(a, b), (b, a)] * steps:
        centre = old[1:-1, 1:-1, 1:-1]
        new[1:-1, 1:-1, 1:-1] = (
            0.125 * (old[2:, 1:-1, 1:-1] - 2.0 * centre + old[:-2, 1:-1, 1:-1])
            + 0.125 * (old[1:-1, 2:, 1:-1] - 2.0 * centre + old[1:-1, :-2, 1:-1])
            + 0.125 * (old[1:-1, 1:-1, 2:] - 2.0 * centre + old[1:-1, 1:-1, :-2])
            + centre
        )


def hdiff(out: Array, field: Array, coeff: Array) -> None:
    def limited(flux: Array, slope: Array) -> Array:
        return np.where(flux * slope > 0, 0, flux)

    inner = field[1:-1, 1:-1]
    laplacian = 4.0 * inner - (field[2:, 1:-1] + field[:-2, 1:-1] + field[1:-1, 2:] + field[1:-1, :-2])
    down = limited(laplacian[1:, 1:-1] - laplacian[:-1, 1:-1], inner[1:, 1:-1] - inner[:-1, 1:-1])
    across = limited(laplacian[1:-1, 1:] - laplacian[1:-1, :-1], inner[1:-1, 1:] - inner[1:-1, :-1])
    out[:] = inner[1:-1, 1:-1] - coeff * (down[1:] - down[:-1] + across[:, 1:] - across[:, :-1])


def fdtd_2d(ex: Array, ey: Array, hz: Array, source: Array) -> None:
    for value in source:
        ey[0] = value
        ey[1:] -= 0.5 * (hz[1:] - hz[:-1])
        ex[:, 1:] -= 0.5 * (hz[:, 1:] - hz[:, :-1])
        hz[:-1, :-1] -= 0.7 * (ex[:-1, 1:] - ex[:-1, :-1] + ey[1:, :-1] - ey[:-1, :-1])


def cross(grid: Array) -> tuple[Array, ...]:
    """The inner points and their neighbours: centre, left, right, previous row, next row."""
    return grid[1:-1, 1:-1], grid[1:-1, :-2], grid[1:-1, 2:], grid[:-2, 1:-1], grid[2:, 1:-1]


def cavity_flow(
    u: Array, v: Array, p: Array, steps: int, sweeps: int, dt: float, dx: float, dy: float, rho: float, nu: float
) -> None:
    def slopes(field: Array) -> tuple[Array, Array]:
        _, left, right, previous, following = cross(field)
        return (right - left) / (2 * dx), (following - previous) / (2 * dy)

    def moved(field: Array) -> Array:
        here, left, right, previous, following = cross(field)
        return (
            here
            - u[1:-1, 1:-1] * (dt / dx) * (here - left)
            - v[1:-1, 1:-1] * (dt / dy) * (here - previous)
            + nu * dt / dx**2 * (right - 2 * here + left)
            + nu * dt / dy**2 * (following - 2 * here + previous)
        )

    share = 0.5 / (dx**2 + dy**2)
    for _ in range(steps):
        (ux, uy), (vx, vy) = slopes(u), slopes(v)
        b = rho * ((ux + vy) / dt - ux**2 - 2 * uy * vx - vy**2)
        for _ in range(sweeps):
            p[1:-1, 1:-1] = (
                (p[1:-1, 2:] + p[1:-1, :-2]) * (dy**2 * share)
                + (p[2:, 1:-1] + p[:-2, 1:-1]) * (dx**2 * share)
                - dx**2 * dy**2 * share * b
            )
            p[:, 0], p[:, -1] = p[:, 1], p[:, -2]
            p[0], p[-1] = p[1], 0
        px, py = slopes(p)
        u[1:-1, 1:-1], v[1:-1, 1:-1] = moved(u) - dt / rho * px, moved(v) - dt / rho * py
        for field, lid in (u, 1), (v, 0):
            field[0] = field[:, 0] = field[:, -1] = 0
            field[-1] = lid


def arc_distance(theta_1: Array, phi_1: Array, theta_2: Array, phi_2: Array) -> Array:
    h = np.sin((theta_2 - theta_1) / 2) ** 2 + np.cos(theta_1) * np.cos(theta_2) * np.sin((phi_2 - phi_1) / 2) ** 2
    return 2 * np.arctan2(np.sqrt(h), np.sqrt(1 - h))


def compute(x: Array, y: Array, a: int, b: int, c: int) -> Array:
    return x.clip(2, 10) * a + y * b + c


def nbody(pos: Array, vel: Array, mass: Array, steps: int, dt: float, g: float, softening: float) -> tuple[Array, ...]:
    def separations() -> list[Array]:
        return [coordinate - coordinate[:, None] for coordinate in pos.T]

    def accelerations() -> Array:
        dx, dy, dz = separations()
        r2 = dx**2 + dy**2 + dz**2 + softening**2
        pull = g / (r2 * np.sqrt(r2))
        return np.stack([(d * pull) @ mass for d in (dx, dy, dz)], axis=1)

    def energies() -> tuple[float, float]:
        dx, dy, dz = separations()
        r = np.sqrt(dx**2 + dy**2 + dz**2)
        np.fill_diagonal(r, np.inf)
        return 0.5 * (mass @ vel**2).sum(), -0.5 * g * (mass @ (1 / r) @ mass)

    vel -= mass @ vel / mass.sum()
    acc, history = accelerations(), [energies()]
    for _ in range(steps):
        vel += acc * (dt / 2)
        pos += vel * dt
        acc = accelerations()
        vel += acc * (dt / 2)
        history.append(energies())
    return tuple(np.array(history).T)


def gemver(
    a: Array, x: Array, w: Array, u1: Array, v1: Array, u2: Array, v2: Array, y: Array, z: Array,
    alpha: float, beta: float,
) -> None:  # fmt: skip
    a += np.outer(u1, v1) + np.outer(u2, v2)
    x += beta * (y @ a) + z
    w += alpha * (a @ x)


def doitgen(a: Array, c4: Array) -> None:
    a[:] = a @ c4


def softmax(x: Array) -> Array:
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def mandelbrot1(xs: Array, ys: Array, iterations: int, horizon: float) -> tuple[Array, Array]:
    c = xs + 1j * ys[:, None]
    z, counts = np.zeros_like(c), np.zeros(c.shape, np.int64)
    for n in range(iterations):
        inside = abs(z) < horizon
        counts[inside] = n
        z[inside] = z[inside] ** 2 + c[inside]
    counts[counts == iterations - 1] = 0
    return z, counts


def azimint_hist(data: Array, radius: Array, bins: int) -> Array:
    return np.histogram(radius, bins, weights=data)[0] / np.histogram(radius, bins)[0]


def lu(a: Array) -> None:
    for i, row in enumerate(a):
        for j in range(i):
            row[j] = (row[j] - row[:j] @ a[:j, j]) / a[j, j]
        for j in range(i, len(a)):
            row[j] -= row[:i] @ a[:i, j]
