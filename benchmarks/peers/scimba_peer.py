"""Benchmark ScimBa's JAX back end, in float64, with its second-order optimisers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import Array
from scimba_jax.domains.meshless_domains.domains_2d import Square2D
from scimba_jax.nonlinear_approximation.approximation_spaces.approximation_spaces import (  # noqa: E501
    ApproximationSpace,
)
from scimba_jax.nonlinear_approximation.integration.monte_carlo import (
    DomainSampler,
    TensorizedSampler,
)
from scimba_jax.nonlinear_approximation.model_class.funcparam_matrix import (
    ParamVecFunction,
)
from scimba_jax.nonlinear_approximation.networks.mlp import MLP
from scimba_jax.nonlinear_approximation.numerical_solvers.projectors import Projector
from scimba_jax.physical_models.abstract_physical_model import AbstractPhysicalModel
from scimba_jax.physical_models.abstract_residuals import InteriorResidual

import cases

jax.config.update("jax_enable_x64", True)

SQUARE = Square2D([(0.0, 1.0), (0.0, 1.0)], is_main_domain=True)


@dataclass(frozen=True)
class Setup:
    """Tuned settings for one case and recipe."""

    hidden: tuple[int, ...]
    activation: str
    points: int
    weight: float  # of the boundary, initial and observed values
    optimizer: str
    options: dict[str, Any]
    gain: float = 1.0  # inputs are scaled to [-gain, gain]


ADAPTIVE = {
    "linesearch": "armijo",
    "matrix_regularization": 1e-3,
    "adaptive_matrix_regularization": True,
    "adaptive_matrix_regularization_increase": 4.0,
    "adaptive_matrix_regularization_min": 1e-15,
}
DAMPED = ADAPTIVE | {"nb_max_steps": 2}  # stiffen the ridge rather than backtrack far
SETUPS = {
    ("large-strain", "natural-gradient"): Setup(
        (12,) * 3, "tanh", 768, 30, "ENG", DAMPED
    ),
    ("large-strain", "dsgnar"): Setup((12,) * 3, "tanh", 768, 30, "DSGNAR", {}),
    ("dual-porosity", "natural-gradient"): Setup(
        (64,), "sin", 200, 100, "ENG", ADAPTIVE, 5
    ),
    ("dual-porosity", "dsgnar"): Setup((64,), "sin", 200, 100, "DSGNAR", {}, 5),
}


class Term(InteriorResidual):
    """The residual ``operator(fields) - target`` on a fixed set of points."""

    def __init__(
        self, operator: Callable, size: int, target: Callable | None = None
    ) -> None:
        super().__init__(SQUARE, size=size, model_type="x", f_rhs=target)
        self.operator = operator

    def construct_residual(self, *fields: ParamVecFunction) -> ParamVecFunction:
        return self.operator(*fields)


Problem = dict[str, tuple[Term, cases.Array, float]]


def large_strain(setup: Setup, seed: int) -> Problem:
    """Return each term with its points and weight; a point is ``(z, t)``."""

    def equation(u: ParamVecFunction) -> ParamVecFunction:
        u_z, u_t = u.partial_derivative("x", 0), u.partial_derivative("x", 1)
        return u_t - u_z.partial_derivative("x", 0) - cases.STRAIN * u_z * u_z

    z, t = cases.chebyshev(64), jnp.linspace(0, 1, 64) ** 2
    edges = jnp.vstack([cases.line(z, 0), cases.line(0, t), cases.line(1, t)])
    values = Term(lambda u: u, 1, lambda x: jnp.exp(-(2 + x[:1]) * x[1:]))
    inside = cases.interior("large-strain", setup.points, seed)
    return {
        "equation": (Term(equation, 1), inside, 1.0),
        "edges": (values, edges, 3 * setup.weight),
    }


def dual_porosity(setup: Setup, seed: int) -> Problem:
    """Return each term with its points and weight, on the folded square."""

    def equations(fields: ParamVecFunction) -> ParamVecFunction:
        p, u, v, fracture, matrix = fields.components()
        p_x, u_x, v_x = (f.partial_derivative("x", 0) for f in (p, u, v))
        p_s, u_s, v_s = (f.partial_derivative("x", 1) for f in (p, u, v))
        rows = [
            u * u_x + v * u_s - u.laplacian("x") + p_x,
            u * v_x + v * v_s - v.laplacian("x") + p_s,
            u_x + v_s,
            fracture - matrix - fracture.laplacian("x"),
            matrix - fracture - matrix.laplacian("x"),
        ]
        return ParamVecFunction.cat(rows)

    def coupling(fields: ParamVecFunction) -> ParamVecFunction:
        p, u, v, fracture, _ = fields.components()
        d_s = [f.partial_derivative("x", 1) for f in fields.components()]
        return ParamVecFunction.cat(
            [d_s[4], d_s[3] - v, p - d_s[2] - fracture, d_s[1] - u]
        )

    flow = Term(equations, 5, partial(cases.dual_porosity_source, xp=jnp))
    seen = Term(
        lambda fields: ParamVecFunction.cat(fields.components()[cases.OBSERVED]),
        4,
        lambda x: cases.dual_porosity_exact(x, jnp)[cases.OBSERVED],
    )
    return {
        "equations": (flow, cases.interior("dual-porosity", setup.points, seed), 1.0),
        "interface": (Term(coupling, 4), cases.line(cases.chebyshev(32), 0), 10.0),
        "data": (seen, cases.observed_box(128), setup.weight),
    }


def run(case: str, recipe: str, seconds: float, seed: int, target: float) -> None:
    """Take compiled optimiser steps until the time is spent."""
    setup = SETUPS[case, recipe]
    if case == "large-strain":
        terms, kind, outputs = large_strain(setup, seed), "scalar", 1
    else:
        terms, kind, outputs = dual_porosity(setup, seed), "vec", 5
    net = MLP(2, outputs, setup.hidden, setup.activation, key=jax.random.PRNGKey(seed))
    space = ApproximationSpace(
        {"x": 2},
        [(net, kind, outputs)],
        "x",
        pre_processing=lambda x: (setup.gain * (2 * x - 1),),
    )
    model = AbstractPhysicalModel(SQUARE)
    model.physical_residuals = {name: term for name, (term, _, _) in terms.items()}
    sample = {name: (jnp.asarray(x),) for name, (_, x, _) in terms.items()}
    weights = {name: [float(w)] * term.size for name, (term, _, w) in terms.items()}
    sampler = TensorizedSampler([DomainSampler(SQUARE)], model_type="x")
    projector = Projector(
        model, space, sampler, setup.optimizer, weights=weights, **setup.options
    )
    method = projector.optimizer
    step = jax.jit(lambda method, space: method.update(space, sample))
    evaluate = jax.jit(projector.evaluator.evaluate_variables)

    def predict(points: cases.Array) -> Array:
        return evaluate(space, points)

    _, warm_space, warm_method = step(method, space)
    jax.block_until_ready(step(warm_method, warm_space))
    trace, iteration = cases.Trace("scimba", case, recipe, seconds, target), 0
    while trace.record(iteration, predict):
        _, space, method = jax.block_until_ready(step(method, space))
        iteration += 1


if __name__ == "__main__":
    run(**vars(cases.command_line(__doc__, SETUPS).parse_args()))
