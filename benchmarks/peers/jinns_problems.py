"""The cases, stated for jinns, which orders a point in time as ``(t, x)``."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import jinns
from jax import Array
from jinns.nn import PINN
from jinns.parameters import Params

import cases

jax.config.update("jax_enable_x64", True)

# The initial parameters, and the problem's arguments to ``solve``.
Problem = tuple[Params, dict[str, Any]]


@dataclass(frozen=True)
class Setup:
    """Tuned settings for one case and recipe."""

    hidden: tuple[int, ...]
    activation: Callable[[Array], Array]
    points: int
    weight: float  # of the boundary, initial and observed values
    chunk: int  # iterations between looks at the clock
    gain: float = 1.0  # inputs are scaled to [-gain, gain]
    shortest: float = 0.25  # a natural-gradient step below this stiffens the ridge
    resample: int = 0  # chunks between fresh draws of points; zero for never


def along(field: Callable[[Array], Array], x: Array, axis: int) -> tuple[Array, Array]:
    """Return the first and second derivatives along one axis, in forward mode."""
    step = jnp.eye(2)[axis]
    return jax.jvp(lambda y: jax.jvp(field, (y,), (step,))[1], (x,), (step,))


def network(
    setup: Setup,
    outputs: int,
    kind: str,
    seed: int,
    constrain: Callable[[Array, Array, Params], Array] | None = None,
) -> tuple[PINN, Params]:
    """Return a multilayer perceptron on the unit square and its parameters."""
    layers: list[tuple[Any, ...]] = []
    for sizes in pairwise((2, *setup.hidden, outputs)):
        layers += [(eqx.nn.Linear, *sizes), (setup.activation,)]
    net, weights = jinns.nn.PINN_MLP.create(
        key=jax.random.PRNGKey(seed),
        eqx_list=tuple(layers[:-1]),
        eq_type=kind,
        input_transform=lambda x, _: setup.gain * (2 * x - 1),
        output_transform=constrain,
    )
    return net, Params(nn_params=weights, eq_params={})


def time_mesh(setup: Setup, seed: int) -> Any:
    """Return uniform points in time and one dimension of space."""
    return jinns.data.CubicMeshPDENonStatio(
        key=jax.random.PRNGKey(seed),
        n=setup.points,
        nb=128,
        ni=64,
        dim=1,
        min_pts=(0.0,),
        max_pts=(1.0,),
        tmin=0.0,
        tmax=1.0,
    )


def steady_mesh(case: str, setup: Setup, seed: int) -> Any:
    """Return the points of a steady case, with ``s = 0`` as the only facet."""
    data = jinns.data.CubicMeshPDEStatio(
        key=jax.random.PRNGKey(seed),
        n=setup.points,
        nb=4 * 32,
        dim=2,
        min_pts=(0.0, 0.0),
        max_pts=(1.0, 1.0),
    )
    points = (
        jnp.asarray(cases.interior(case, setup.points, seed)),
        jnp.asarray(cases.line(cases.chebyshev(32), 0)[..., None]),
    )
    return eqx.tree_at(lambda d: (d.omega, d.omega_border), data, points)


class Consolidation(jinns.loss.PDENonStatio):
    """The large-strain equation."""

    def equation(self, t_x: Array, u: PINN, params: Params) -> Array:
        field = partial(u, params=params)
        (u_t, _), (u_z, u_zz) = along(field, t_x, 0), along(field, t_x, 1)
        return u_t - u_zz - cases.STRAIN * u_z**2


class Drainage(jinns.loss.Dirichlet):
    """The decaying values at ``z = 0`` and ``z = 1``."""

    @jinns.loss.equation_on_all_facets_equal
    def equation_f(self, inputs: Array, params: Params, gridify: bool = False) -> Array:
        return jnp.exp(-(2 + inputs[1:]) * inputs[:1])


def large_strain(setup: Setup, seed: int) -> Problem:
    net, params = network(setup, 1, "PDENonStatio", seed)
    data = time_mesh(setup, seed)
    z, t = cases.chebyshev(64), jnp.linspace(0, 1, 64) ** 2
    points = (
        jnp.asarray(cases.interior("large-strain", setup.points, seed)[:, ::-1]),
        jnp.stack([cases.line(t, 0), cases.line(t, 1)], -1),
        jnp.asarray(z[:, None]),
    )
    data = eqx.tree_at(lambda d: (d.domain, d.border, d.initial), data, points)
    loss = jinns.loss.LossPDENonStatio(
        u=net,
        dynamic_loss=Consolidation(),
        boundary_condition=Drainage(),
        initial_condition_fun=jnp.ones_like,
        loss_weights=jinns.loss.LossWeightsPDENonStatio(
            dyn_loss=1.0, boundary_loss=setup.weight, initial_condition=setup.weight
        ),
        params=params,
    )
    return params, {"data": data, "loss": loss}


class Flow(jinns.loss.PDEStatio):
    """Navier-Stokes and the two porous equations on the folded square."""

    def equation(self, x: Array, u: PINN, params: Params) -> Array:
        field = partial(u, params=params)
        (d_x, d_xx), (d_s, d_ss) = along(field, x, 0), along(field, x, 1)
        _, flow_x, flow_y, fracture, matrix = field(x)
        transport, laplacian = flow_x * d_x + flow_y * d_s, d_xx + d_ss
        rows = [
            transport[1] - laplacian[1] + d_x[0],
            transport[2] - laplacian[2] + d_s[0],
            d_x[1] + d_s[2],
            fracture - matrix - laplacian[3],
            matrix - fracture - laplacian[4],
        ]
        return jnp.stack(rows) - cases.dual_porosity_source(x, jnp)


class Interface(jinns.loss.BoundaryConditionAbstract):
    """The four coupling conditions on ``s = 0``, the only facet supplied."""

    @jinns.loss.equation_on_all_facets_equal
    def equation_u(self, inputs: Array, u: PINN, params: Params) -> Array:
        field = partial(u, params=params)
        (p, flow_x, flow_y, fracture, _), (d_s, _) = (
            field(inputs),
            along(field, inputs, 1),
        )
        return jnp.stack(
            [d_s[4], d_s[3] - flow_y, p - d_s[2] - fracture, d_s[1] - flow_x]
        )

    @jinns.loss.equation_on_all_facets_equal
    def equation_f(self, inputs: Array, params: Params, gridify: bool = False) -> Array:
        return jnp.zeros(4)


def dual_porosity(setup: Setup, seed: int) -> Problem:
    net, params = network(setup, 5, "PDEStatio", seed)
    key, box = jax.random.PRNGKey(seed), jnp.asarray(cases.observed_box(128))
    data = steady_mesh("dual-porosity", setup, seed)
    seen = jinns.data.DataGeneratorObservations(
        key=key,
        observed_pinn_in=box,
        observed_values=cases.dual_porosity_exact(box, jnp)[:, cases.OBSERVED],
    )
    loss = jinns.loss.LossPDEStatio(
        u=net,
        dynamic_loss=Flow(),
        boundary_condition=Interface(),
        obs_slice=cases.OBSERVED,
        loss_weights=jinns.loss.LossWeightsPDEStatio(
            dyn_loss=1.0, boundary_loss=10.0, observations=setup.weight
        ),
        params=params,
    )
    return params, {"data": data, "loss": loss, "obs_data": seen}


class Burgers(jinns.loss.PDENonStatio):
    """Burgers' equation on the unit square, where ``x = 2 s - 1``."""

    def equation(self, t_x: Array, u: PINN, params: Params) -> Array:
        field = partial(u, params=params)
        (u_t, _), (u_s, u_ss) = along(field, t_x, 0), along(field, t_x, 1)
        return u_t + field(t_x) * u_s / 2 - cases.VISCOSITY * u_ss / 4


def burgers(setup: Setup, seed: int) -> Problem:
    """Build the initial and boundary values into the network, leaving one loss."""

    def constrain(t_x: Array, output: Array, _: Params) -> Array:
        t, x = t_x[0], 2 * t_x[1] - 1
        return t * (1 - x * x) * output - jnp.sin(jnp.pi * x)

    net, params = network(setup, 1, "PDENonStatio", seed, constrain)
    data = time_mesh(setup, seed)
    loss = jinns.loss.LossPDENonStatio(
        u=net,
        dynamic_loss=Burgers(),
        loss_weights=jinns.loss.LossWeightsPDENonStatio(dyn_loss=1.0),
        params=params,
    )
    return params, {"data": data, "loss": loss}


class NavierStokes(jinns.loss.PDEStatio):
    """The equations of Kovasznay's flow, mapped onto the unit square."""

    def equation(self, x: Array, u: PINN, params: Params) -> Array:
        field, (width, height) = partial(u, params=params), cases.KOVASZNAY_SIDES
        (d_a, d_aa), (d_b, d_bb) = along(field, x, 0), along(field, x, 1)
        d_x, d_y, (_, flow_x, flow_y) = d_a / width, d_b / height, field(x)
        friction = (d_aa / width**2 + d_bb / height**2) / cases.REYNOLDS
        balance = flow_x * d_x + flow_y * d_y - friction
        return jnp.stack([balance[1] + d_x[0], balance[2] + d_y[0], d_x[1] + d_y[2]])


def kovasznay(setup: Setup, seed: int) -> Problem:
    """Leave the level of the pressure free; the score takes it off."""
    net, params = network(setup, 3, "PDEStatio", seed)
    side = cases.chebyshev(40)
    edges = [cases.line(*ends) for at in (0, 1) for ends in ((side, at), (at, side))]
    boundary = jnp.vstack(edges)
    walls = jinns.data.DataGeneratorObservations(
        key=jax.random.PRNGKey(seed),
        observed_pinn_in=boundary,
        observed_values=cases.kovasznay_exact(boundary, jnp)[:, 1:],
    )
    loss = jinns.loss.LossPDEStatio(
        u=net,
        dynamic_loss=NavierStokes(),
        obs_slice=slice(1, 3),
        loss_weights=jinns.loss.LossWeightsPDEStatio(
            dyn_loss=1.0, observations=setup.weight
        ),
        params=params,
    )
    data = steady_mesh("kovasznay", setup, seed)
    return params, {"data": data, "loss": loss, "obs_data": walls}


PROBLEMS = {
    "large-strain": large_strain,
    "dual-porosity": dual_porosity,
    "burgers": burgers,
    "kovasznay": kovasznay,
}
