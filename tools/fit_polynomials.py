"""Fits the approximations behind exp, ln, pow, erf, sin, cos, atan and asin, and writes src/element/math/tables.rs.

Needs mpmath, and rustfmt on the path. Run it from anywhere: python tools/fit_polynomials.py
"""

import struct
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mpmath import mp, mpf

mp.dps = 90
POINTS, ROUNDS = 96, 24
Function = Callable[[mpf], mpf]


@dataclass
class Format:
    """A float type, with the number of coefficients that each approximation needs in it."""

    name: str
    bits: int
    exp: int
    exp_quick: int
    ln: int
    erf: int
    tail: int
    sin: int
    cos: int
    atan: int
    asin: int
    bias: int
    trig_limit_log2: int
    half_pi_parts: int


FORMATS = [
    Format("f32", 24, exp=5, exp_quick=4, ln=3, erf=6, tail=5, sin=3, cos=3, atan=5, asin=5, bias=127,
           trig_limit_log2=15, half_pi_parts=5),
    Format("f64", 53, exp=10, exp_quick=10, ln=7, erf=11, tail=10, sin=6, cos=6, atan=12, asin=12, bias=1023,
           trig_limit_log2=26, half_pi_parts=4),
]  # fmt: skip


def fit(f: Function, weight: Function, nodes: list[mpf], above: int, below: int = 0) -> tuple[list[mpf], list[mpf]]:
    """P and Q, with Q(0) = 1, that come near the least maximum of weight * |P / Q - f|.

    Solves least squares on P - f * Q again and again, moving weight to the worst points (Lawson's method).
    """
    values, weights = [f(x) for x in nodes], [weight(x) for x in nodes]
    rows = [[x**k for k in range(above)] + [-y * x ** (k + 1) for k in range(below)] for x, y in zip(nodes, values)]
    emphasis, divisors = [mpf(1)] * len(nodes), [mpf(1)] * len(nodes)
    for turn in range(ROUNDS):
        scales = [mp.sqrt(e) * w / d for e, w, d in zip(emphasis, weights, divisors)]
        columns = [[s * v for s, v in zip(scales, column)] for column in [*zip(*rows), values]]
        normal = mp.matrix([[mp.fdot(a, b) for b in columns] for a in columns[:-1]])
        solution = list(mp.lu_solve(normal[:, : above + below], normal[:, above + below]))
        p, q = solution[:above], [mpf(1), *solution[above:]]
        divisors = [mp.polyval(q[::-1], x) for x in nodes]
        errors = [abs(w * (mp.polyval(p[::-1], x) / d - y)) for x, y, w, d in zip(nodes, values, weights, divisors)]
        if turn >= 4:  # The divisors have settled by now.
            total = mp.fdot(emphasis, errors)
            emphasis = [e * error / total for e, error in zip(emphasis, errors)]
    print(f"  {f.__name__} ({above}/{below}): relative error 2^{float(mp.log(max(errors), 2)):.1f}")
    return p, q


def chebyshev(low: mpf, high: mpf) -> list[mpf]:
    return [low + (high - low) * (1 - mp.cospi(mpf(2 * k + 1) / (2 * POINTS))) / 2 for k in range(POINTS)]


def exp_rest(r: mpf) -> mpf:
    return (mp.expm1(r) - r) / r**2


def ln_rest(z: mpf) -> mpf:
    return (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z


def ln_tail(z: mpf) -> mpf:
    return (ln_rest(z) - mpf(2) / 3) / z


def erf_rest(z: mpf) -> mpf:
    return mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1


def normal_tail(a: mpf) -> mpf:
    return mp.ncdf(-a) * mp.exp(a * a / 2)


def sin_rest(z: mpf) -> mpf:
    return (mp.sinc(mp.sqrt(z)) - 1) / z


def cos_rest(z: mpf) -> mpf:
    return (mp.cos(mp.sqrt(z)) - 1 + z / 2) / z**2


def atan_rest(z: mpf) -> mpf:
    return (mp.atan(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def asin_rest(z: mpf) -> mpf:
    return (mp.asin(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def split(value: mpf, widths: list[int]) -> list[mpf]:
    """Numbers with the given counts of significant bits, whose sum is nearest to the value."""
    parts: list[mpf] = []
    for width in widths:
        rest = value - mp.fsum(parts)
        with mp.workprec(width):
            parts.append(+rest)
    return parts


def literal(value: mpf, form: Format) -> str:
    """The shortest decimal that reads back as the nearest float."""
    code = "f" if form.bits == 24 else "d"
    packed = struct.pack(code, float(value))
    (nearest,) = struct.unpack(code, packed)
    shortened = (float(f"{nearest:.{digits}e}") for digits in range(17))
    return repr(next(x for x in shortened if struct.pack(code, x) == packed))


def tables(form: Format) -> str:
    print(form.name)
    reduced = chebyshev(-mp.ln2 * 0.501, mp.ln2 * 0.501)
    angles = chebyshev(mpf(0), (mp.pi / 4 * 1.005) ** 2)
    tail_end = mp.sqrt(2 * form.bias * mp.ln2)
    # Spaced evenly in a / (a + 3), in which the tail is nearly a polynomial.
    distances = [3 * t / (1 - t) for t in chebyshev(mpf(0), tail_end / (tail_end + 3))]
    above, below = fit(normal_tail, lambda a: 1 / normal_tail(a), distances, form.tail, form.tail)
    short = form.bits - form.trig_limit_log2
    lists = {
        "LN_2": split(mp.ln2, [form.bits * 2 // 3, form.bits]),
        "LOG10_2": split(mp.log10(2), [form.bits * 2 // 3, form.bits]),
        "EXP": fit(exp_rest, lambda r: r * r / mp.exp(r), reduced, form.exp)[0],
        "EXP_QUICK": fit(exp_rest, lambda r: r * r / mp.exp(r), reduced, form.exp_quick)[0],
        "LN": fit(ln_rest, lambda z: z / 2, chebyshev(mpf(0), (3 - mp.sqrt(8)) ** 2), form.ln)[0],
        "ERF": fit(erf_rest, lambda z: 1 / (1 + erf_rest(z)), chebyshev(mpf(0), mpf(0.875) ** 2), form.erf)[0],
        "TAIL_ABOVE": above,
        "TAIL_BELOW": below,
        "HALF_PI_FUSED": split(mp.pi / 2, [form.bits] * 3),
        "HALF_PI_SHORT": split(mp.pi / 2, [short] * (form.half_pi_parts - 1) + [form.bits]),
        "SIN": fit(sin_rest, lambda z: z, angles, form.sin)[0],
        "COS": fit(cos_rest, lambda z: z * z, angles, form.cos)[0],
        "QUARTER_PI": split(mp.pi / 4, [form.bits - 2, form.bits]),
        "ATAN": fit(atan_rest, lambda z: z, chebyshev(mpf(0), mpf(0.25)), form.atan)[0],
        "ASIN": fit(asin_rest, lambda z: z, chebyshev(mpf(0), mpf(0.25)), form.asin)[0],
    }
    lines = [
        f"const TAIL_END: Self = {literal(tail_end, form)};",
        f"const REDUCIBLE: Self = {2**form.trig_limit_log2}.0;",
    ]
    for name, values in lists.items():
        lines.append(f"const {name}: &[Self] = &[{', '.join(literal(value, form) for value in values)}];")
    return f"impl Tables for {form.name} {{\n" + "\n".join(lines) + "\n}\n"


def power_tables() -> str:
    """Both formats work out a power in f64."""
    print("pow")
    reduced, squares = chebyshev(-mp.ln2 * 0.501, mp.ln2 * 0.501), chebyshev(mpf(0), (3 - mp.sqrt(8)) ** 2)
    lists = [
        ("LN_FOR_F32", "`LN`, to what a power of an `f32` needs", fit(ln_rest, lambda z: z / 2, squares, 4)),
        ("EXP_FOR_F32", "`EXP`, likewise", fit(exp_rest, lambda r: r * r / mp.exp(r), reduced, 5)),
        ("LN_TAIL", "`(2 atanh(s) - 2 s - 2 s^3 / 3) / s^5` in `s^2`", fit(ln_tail, lambda z: z * z / 2, squares, 7)),
    ]
    return "".join(
        f"/// {doc}.\npub(super) const {name}: &[f64] = &[{', '.join(literal(value, FORMATS[1]) for value in values)}];\n"
        for name, doc, (values, _) in lists
    )


def two_over_pi() -> str:
    count = 19  # Words up to the end of the largest f64's window.
    with mp.workprec(64 * (count + 1)):
        bits = int(mp.ldexp(2 / mp.pi, 64 * count))
    words = ", ".join(f"{bits >> (64 * at) & (2**64 - 1):#018x}" for at in reversed(range(count)))
    return f"/// The bits of 2 / pi after the point.\npub(super) const TWO_OVER_PI: [u64; {count}] = [{words}];\n"


def main() -> None:
    head = (
        "//! Written by tools/fit_polynomials.py.\n\n#![allow(clippy::approx_constant)]\n\nuse super::format::Tables;\n"
    )
    path = Path(__file__).resolve().parent.parent / "src/element/math/tables.rs"
    path.write_text("\n".join([head, *map(tables, FORMATS), power_tables(), two_over_pi()]))
    subprocess.run(["rustfmt", path], check=True)


if __name__ == "__main__":
    main()
