"""Benchmark DeepXDE on PyTorch: the published Adam set-up, or tuned L-BFGS."""

import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass

import numpy as np
import torch
from scipy.stats import qmc
from torch import Tensor

import cases

os.environ["DDE_BACKEND"] = "pytorch"

import deepxde as dde


@dataclass(frozen=True)
class Setup:
    """Settings for one case and recipe."""

    hidden: tuple[int, ...]
    activation: str
    points: int
    weight: float = 1.0  # of the boundary, initial and observed values
    rate: float = 1e-3
    warm_up: int = 0  # Adam steps before L-BFGS
    gain: float = 1.0  # L-BFGS inputs are scaled to [-gain, gain]


SETUPS = {
    ("large-strain", "adam"): Setup((50,) * 5, "tanh", 10000),
    ("dual-porosity", "adam"): Setup((32,) * 3, "swish", 4000),
    ("large-strain", "lbfgs"): Setup((20,) * 3, "tanh", 768, 10, 5e-3, 50),
    ("dual-porosity", "lbfgs"): Setup((64,), "sin", 200, 10, 5e-3, 50, 4),
}
# PyTorch's L-BFGS drops curvature pairs below a fixed 1e-10; a large loss avoids that.
LBFGS_SCALE = 1e8

Problem = tuple[dde.data.PDE, list[float]]


def large_strain(setup: Setup, published: bool, seed: int) -> Problem:
    """Return the training data and the loss weights."""

    def equation(x: Tensor, u: Tensor) -> Tensor:
        u_z, u_t = dde.grad.jacobian(u, x, j=0), dde.grad.jacobian(u, x, j=1)
        return u_t - dde.grad.hessian(u, x, i=0, j=0) - cases.STRAIN * u_z**2

    def edge(x: cases.Array) -> cases.Array:
        return np.exp(-(2 + x[:, :1]) * x[:, 1:])

    domain = dde.geometry.GeometryXTime(
        dde.geometry.Interval(0, 1), dde.geometry.TimeDomain(0, 1)
    )
    if published:
        sides = dde.icbc.DirichletBC(domain, edge, lambda _, on: on)
        start = dde.icbc.IC(domain, edge, lambda _, on: on)
        # DeepXDE's own "LHS" runs a maximin search, too slow for 10000 points.
        inside = qmc.LatinHypercube(2, seed=seed).random(setup.points)
        data = dde.data.TimePDE(
            domain, equation, [sides, start], 0, 2002, 101, "uniform", anchors=inside
        )
        return data, [1.0, 1.0, 1.0]
    z, t = cases.chebyshev(64), np.linspace(0, 1, 64) ** 2
    edges = np.vstack([cases.line(z, 0), cases.line(0, t), cases.line(1, t)])
    values = dde.icbc.PointSetBC(edges, edge(edges))
    inside = cases.interior("large-strain", setup.points, seed)
    data = dde.data.TimePDE(domain, equation, [values], anchors=inside)
    return data, [1.0, 3 * setup.weight]


def dual_porosity(setup: Setup, published: bool, seed: int) -> Problem:
    """Return the training data and the loss weights, on the folded square."""

    def equations(x: Tensor, y: Tensor, source: Tensor) -> list[Tensor]:
        _, u, v, fracture, matrix = y.split(1, dim=1)
        d_x, d_s = ([dde.grad.jacobian(y, x, i, j) for i in range(3)] for j in (0, 1))
        laplacian = {
            i: dde.grad.hessian(y, x, i, 0, 0) + dde.grad.hessian(y, x, i, 1, 1)
            for i in range(1, 5)
        }
        rows = [
            u * d_x[1] + v * d_s[1] - laplacian[1] + d_x[0],
            u * d_x[2] + v * d_s[2] - laplacian[2] + d_s[0],
            d_x[1] + d_s[2],
            fracture - matrix - laplacian[3],
            matrix - fracture - laplacian[4],
        ]
        return [row - f for row, f in zip(rows, source.split(1, dim=1), strict=True)]

    def coupling(x: Tensor, y: Tensor, _: cases.Array) -> Tensor:
        p, u, v, fracture, _ = y.split(1, dim=1)
        d_s = [dde.grad.jacobian(y, x, i, 1) for i in range(5)]
        return torch.hstack([d_s[4], d_s[3] - v, p - d_s[2] - fracture, d_s[1] - u])

    box = cases.observed_box(800 if published else 128)
    seam = cases.line(np.linspace(0, 1, 800) if published else cases.chebyshev(32), 0)
    seen = cases.dual_porosity_exact(box)[:, cases.OBSERVED]
    data = dde.data.PDE(
        dde.geometry.Rectangle([0, 0], [1, 1]),
        equations,
        [
            dde.icbc.PointSetOperatorBC(seam, 0.0, coupling),
            dde.icbc.PointSetBC(box, seen, component=[1, 2, 3, 4]),
        ],
        num_domain=setup.points if published else 0,
        anchors=None
        if published
        else cases.interior("dual-porosity", setup.points, seed),
        auxiliary_var_function=cases.dual_porosity_source,
    )
    # Both point sets average over four columns, hence the factor 4.
    return data, [1.0] * 5 + [4.0 if published else 40.0, 4 * setup.weight]


class Checkpoint(dde.callbacks.Callback):
    """Report to the trace after every step and stop when the time is spent."""

    def __init__(self, trace: cases.Trace, predict: Callable) -> None:
        super().__init__()
        self.trace, self.predict = trace, predict

    def on_epoch_end(self) -> None:
        step = self.model.train_state.step
        self.model.stop_training = not self.trace.record(step, self.predict)


def run(
    case: str, recipe: str, seconds: float, seed: int, target: float, float32: bool
) -> None:
    """Train until the time is spent or L-BFGS can make no more progress."""
    setup, published = SETUPS[case, recipe], recipe == "adam"
    with redirect_stdout(sys.stderr):
        dde.config.set_default_float("float32" if float32 else "float64")
    dde.config.set_random_seed(seed)
    build, outputs = (large_strain, 1) if case == "large-strain" else (dual_porosity, 5)
    data, weights = build(setup, published, seed)
    net = dde.nn.FNN([2, *setup.hidden, outputs], setup.activation, "Glorot normal")
    if not published:
        net.apply_feature_transform(lambda x: setup.gain * (2 * x - 1))
    model = dde.Model(data, net)
    model.compile("adam", lr=setup.rate, loss_weights=weights, verbose=0)
    model.train(iterations=1, verbose=0)  # pays for PyTorch's lazy initialisation

    trace = cases.Trace("deepxde", case, recipe, seconds, target)
    options = {"callbacks": [Checkpoint(trace, model.predict)], "display_every": 10**9}
    model.train(iterations=10**9 if published else setup.warm_up, verbose=0, **options)
    if model.stop_training:
        return
    dde.optimizers.set_LBFGS_options(maxcor=100, gtol=0, maxiter=10**9)
    dde.optimizers.LBFGS_options.update(iter_per_step=50, fun_per_step=500)
    model.compile("L-BFGS", loss_weights=[LBFGS_SCALE * w for w in weights], verbose=0)
    model.train(verbose=0, **options)
    if not model.stop_training:
        trace.record(model.train_state.step, model.predict, last=True)


if __name__ == "__main__":
    parser = cases.command_line(__doc__, SETUPS)
    parser.add_argument("--float32", action="store_true")
    run(**vars(parser.parse_args()))
