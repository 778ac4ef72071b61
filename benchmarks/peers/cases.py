"""Exact solutions, point sets, error measures and the timer shared by all peers.

``large-strain``
    ``u_t = u_zz + 0.4 u_z^2`` on the unit square, with ``u = exp(-(2 + z) t)``
    on ``t = 0``, ``z = 0`` and ``z = 1``. Points are ``(z, t)``.

``dual-porosity``
    Steady Navier-Stokes on ``[0, 1] x [1, 2]`` coupled to two porous pressures
    on ``[0, 1]^2``, continued from data on two inner boxes. Both regions are
    folded onto the unit square: a point ``(x, s)`` means ``y = 1 + s`` for the
    fluid and ``y = 1 - s`` for the rock. Fields are ordered
    ``(p, u, v, fracture, matrix)``; all but ``p`` are observed.

``burgers``
    ``u_t + u u_x = 0.01 / pi u_xx``, with ``u = -sin(pi x)`` at first and zero
    at both ends. A point ``(s, t)`` means ``x = 2 s - 1``.

``kovasznay``
    Steady Navier-Stokes at Re 40 with the velocity given on the boundary. A point
    ``(a, b)`` means ``x = 1.5 a - 0.5`` and ``y = 2 b - 0.5``. Fields are ordered
    ``(p, u, v)``, and ``p`` is scored against its value at ``x = y = 0``.
"""

import argparse
import json
import time
from collections.abc import Callable, Collection
from functools import cache
from math import factorial
from types import ModuleType

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import roots_hermite
from scipy.stats import qmc

Array = NDArray[np.float64]

STRAIN = 0.4
OBSERVED = slice(1, 5)
VISCOSITY = 0.01 / np.pi
REYNOLDS = 40.0
KOVASZNAY_SIDES = (1.5, 2.0)


def large_strain_exact(points: Array) -> Array:
    """Return ``u``, from the sine series of the heat solution ``exp(0.4 u)``."""
    z, t = points.T
    n = np.pi * np.arange(1, 4001)
    parity = (-1.0) ** np.arange(1, 4001)
    w = np.zeros_like(z)
    modes = np.exp(STRAIN) * 2 * (1 - parity) / n
    for decay, s, sign in ((2, 1 - z, 1.0), (3, z, -parity)):
        for k in range(30):
            c, rate = STRAIN**k / factorial(k), k * decay
            shape = np.sin(rate**0.5 * s) / np.sin(rate**0.5) if k else s
            w += c * np.exp(-rate * t) * shape
            modes -= c * sign * 2 * n / (n * n - rate)
    for frequency, mode in zip(n, modes, strict=True):
        damping = np.exp(-(frequency**2) * t)
        if damping[t > 0].max(initial=0) < 1e-18:
            break
        w += mode * damping * np.sin(frequency * z)
    return (np.log(np.where(t > 0, w, np.exp(STRAIN))) / STRAIN)[:, None]


def dual_porosity_exact(points: Array, xp: ModuleType = np) -> Array:
    """Return the five manufactured fields; ``xp`` is NumPy or ``jax.numpy``."""
    x, s = points[..., 0], points[..., 1]
    a = 2 - np.pi * xp.sin(np.pi * x)
    wave = xp.cos(np.pi * s)
    u, v = x**2 * s**2 + 1 + s, a - 2 / 3 * x * s**3
    return xp.stack([a * xp.cos(np.pi * s / 2), u, v, a * (s + wave), a * wave], -1)


def dual_porosity_source(points: Array, xp: ModuleType = np) -> Array:
    """Return the sources of: two momenta, continuity, fracture, matrix."""
    x, s, pi = points[..., 0], points[..., 1], np.pi
    a, a_x = 2 - pi * xp.sin(pi * x), -(pi**2) * xp.cos(pi * x)
    a_xx, wave = pi**3 * xp.sin(pi * x), xp.cos(pi * s)
    u, v = x**2 * s**2 + 1 + s, a - 2 / 3 * x * s**3
    carry_u = u * 2 * x * s**2 + v * (2 * x**2 * s + 1)
    carry_v = u * (a_x - 2 / 3 * s**3) - v * 2 * x * s**2
    rows = [
        carry_u - 2 * (x**2 + s**2) + a_x * xp.cos(pi * s / 2),
        carry_v - a_xx + 4 * x * s - pi / 2 * a * xp.sin(pi * s / 2),
        0 * x,
        (pi**2 * a - a_xx) * wave + (a - a_xx) * s,
        (pi**2 * a - a_xx) * wave - a * s,
    ]
    return xp.stack(rows, -1)


def burgers_exact(points: Array) -> Array:
    """Return ``u``, from the Cole-Hopf integrals by Gauss-Hermite quadrature."""
    nodes, weights = roots_hermite(200)
    x, t = 2 * points[:, :1] - 1, points[:, 1:]
    angle = np.pi * (x - np.sqrt(4 * VISCOSITY * t) * nodes)
    heat = np.exp(-np.cos(angle) / (2 * np.pi * VISCOSITY))
    return np.asarray(-(np.sin(angle) * heat @ weights) / (heat @ weights))[:, None]


def kovasznay_exact(points: ArrayLike, xp: ModuleType = np) -> Array:
    """Return the three fields; ``xp`` is NumPy or ``jax.numpy``."""
    x, y = xp.moveaxis(points * xp.array(KOVASZNAY_SIDES) - 0.5, -1, 0)
    rate = REYNOLDS / 2 - (REYNOLDS**2 / 4 + 4 * np.pi**2) ** 0.5
    decay, angle = xp.exp(rate * x), 2 * np.pi * y
    u, v = 1 - decay * xp.cos(angle), rate / (2 * np.pi) * decay * xp.sin(angle)
    return xp.stack([(1 - decay**2) / 2, u, v], -1)


def chebyshev(n: int) -> Array:
    """Return ``n`` points of ``[0, 1]`` that crowd towards both ends."""
    return (1 - np.cos(np.linspace(0, np.pi, n))) / 2


def line(first: ArrayLike, second: ArrayLike) -> Array:
    """Return the points of an axis-parallel line, given a vector and a scalar."""
    return np.stack(np.broadcast_arrays(first, second), -1).astype(float)


def interior(case: str, n: int, seed: int) -> Array:
    """Return Sobol points, half of them drawn towards the hard parts of the case."""
    points = qmc.Sobol(2, seed=seed).random_base2((n - 1).bit_length())[:n]
    crowded = points[n // 2 :]
    crowded[:] = (1 - np.cos(np.pi * crowded)) / 2
    if case == "large-strain":
        crowded[:, 1] = np.arccos(1 - 2 * crowded[:, 1]) ** 3 / np.pi**3
    return points


def observed_box(n: int) -> Array:
    """Return ``n`` points on the boundary of ``[0.1, 0.9] x [0, 0.9]``."""
    x, s = np.linspace(0.1, 0.9, n // 4), np.linspace(0, 0.9, n // 4)
    return np.vstack([line(x, 0), line(x, 0.9), line(0.1, s), line(0.9, s)])


@cache
def validation(case: str) -> tuple[Array, Array]:
    """Return the scored points of a grid, and the exact fields there."""
    if case == "burgers":
        mesh = np.meshgrid(np.linspace(0, 1, 256), np.linspace(0, 0.99, 100))
        points = np.stack(mesh, -1).reshape(-1, 2)
        return points, burgers_exact(points)
    axis = np.linspace(0, 1, 101)
    grid = np.stack(np.meshgrid(axis, axis), -1).reshape(-1, 2)
    if case == "large-strain":
        return grid, large_strain_exact(grid)
    if case == "kovasznay":
        return grid, kovasznay_exact(grid)
    unseen = grid[(abs(grid[:, 0] - 0.5) > 0.4001) | (grid[:, 1] > 0.9001)]
    return unseen, dual_porosity_exact(unseen)


def error(case: str, predict: Callable[[Array], ArrayLike]) -> float:
    """Return the worst field's relative L2 error, or its RMS for dual-porosity."""
    points, exact = validation(case)
    miss = np.asarray(predict(points), float).reshape(exact.shape) - exact
    if case == "kovasznay":
        miss[:, 0] -= np.asarray(predict(0.5 / np.array([KOVASZNAY_SIDES])))[0, 0]
    size = 1.0 if case == "dual-porosity" else np.mean(exact**2, axis=0)
    return float(np.sqrt(np.max(np.mean(miss**2, axis=0) / size)))


def command_line(
    summary: str | None, setups: Collection[tuple[str, str]]
) -> argparse.ArgumentParser:
    """Return a parser for the options that every peer takes."""
    names, recipes = (sorted(set(column)) for column in zip(*setups, strict=True))
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("case", choices=names)
    parser.add_argument("--recipe", choices=recipes, required=True)
    parser.add_argument("--seconds", type=float, default=30.0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--target", type=float, default=0.0, help="error to stop at")
    return parser


class Trace:
    """Print error against training time, one JSON line per checkpoint.

    Create it after compilation: the clock starts at once, and it stands still
    while an error is evaluated. Checkpoints are at least 2% apart in time.
    """

    def __init__(
        self, peer: str, case: str, recipe: str, budget: float, target: float
    ) -> None:
        self.labels = {"peer": peer, "case": case, "recipe": recipe}
        self.budget = budget
        self.target = target
        self.seconds = 0.0
        self.due = 0.0
        self.resumed = time.perf_counter()

    def record(
        self, iteration: int, predict: Callable[[Array], ArrayLike], last: bool = False
    ) -> bool:
        """Print a checkpoint if one is due; return whether to go on training."""
        self.seconds += time.perf_counter() - self.resumed
        last = last or self.seconds >= self.budget
        if last or self.seconds >= self.due:
            value = error(self.labels["case"], predict)
            last = last or value <= self.target
            row = {
                "seconds": round(self.seconds, 4),
                "iteration": iteration,
                "error": value if np.isfinite(value) else None,
            }
            print(json.dumps(self.labels | row), flush=True)
            self.due = 1.02 * self.seconds
        self.resumed = time.perf_counter()
        return not last
