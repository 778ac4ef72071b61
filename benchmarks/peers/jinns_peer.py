"""Benchmark jinns, in float64, with its natural gradient or SSBroyden optimiser."""

from typing import Any

import equinox as eqx
import jax
import jax.numpy as jnp
import jinns
import numpy as np
import optax
from jax import Array
from jinns.parameters import Params
from jinns.solver import GetJinnsVariableName

import cases
from jinns_problems import PROBLEMS, Setup

SETUPS = {
    ("large-strain", "natural-gradient"): Setup((12,) * 3, jnp.tanh, 768, 30.0, 1),
    ("large-strain", "ssbroyden"): Setup((12,) * 3, jnp.tanh, 768, 30.0, 20),
    ("dual-porosity", "natural-gradient"): Setup(
        (64,), jnp.sin, 200, 100.0, 1, 5.0, 1e-3
    ),
    ("dual-porosity", "ssbroyden"): Setup((48,), jnp.sin, 160, 10.0, 20, 5.0),
    ("burgers", "natural-gradient"): Setup(
        (16,) * 3, jnp.tanh, 2048, 1.0, 1, 2.0, resample=10
    ),
    ("burgers", "ssbroyden"): Setup(
        (16,) * 3, jnp.tanh, 2048, 1.0, 20, 2.0, resample=10
    ),
    ("kovasznay", "natural-gradient"): Setup((64,), jnp.sin, 320, 10.0, 1, 5.0, 1e-3),
    ("kovasznay", "ssbroyden"): Setup((48,), jnp.sin, 256, 10.0, 20, 5.0),
}
# Resampling chooses among this many times the points that it keeps.
CANDIDATES = 16


def callback_value(params: Params, batch: Any, loss: Any) -> Array:
    """Return the loss; jinns requires the ``callback`` prefix."""
    return loss.evaluate(params, batch)[0]


def callback_gradient(params: Params, batch: Any, loss: Any) -> Params:
    """Return the gradient of the loss."""
    return jax.grad(callback_value)(params, batch, loss)


def optimiser(
    recipe: str,
) -> tuple[optax.GradientTransformation, dict[str, Any] | None]:
    """Return the optimiser and the extra arguments that its update needs."""
    if recipe == "natural-gradient":
        search = optax.scale_by_backtracking_linesearch(
            max_backtracking_steps=20, decrease_factor=0.5, increase_factor=1e9
        )
        return jinns.optimizers.vanilla_ngd(gram_reg=1e-2, linesearch=search), None
    return jinns.optimizers.scale_by_SSBroyden_family(), {
        "value": GetJinnsVariableName("train_loss_value"),
        "grad_pt": GetJinnsVariableName("grads"),
        "batch": GetJinnsVariableName("batch"),
        "loss": GetJinnsVariableName("loss"),
        "value_fn": callback_value,
        "grad_fn": callback_gradient,
    }


def adapt_ridge(state: Any, shortest: float) -> Any:
    """Relax the ridge after a long step and stiffen it after a short one."""
    step = float(state.tx_state[1].learning_rate)
    factor = 0.5 if step >= 0.5 else 1.0 if step >= shortest else 4.0
    ridge = max(factor * float(state.ridge_reg), 1e-14)
    return eqx.tree_at(lambda s: s.ridge_reg, state, ridge)


def resample(problem: dict[str, Any], params: Params, key: Array) -> Any:
    """Return data whose points are denser where the residual is large.

    This is the residual-based adaptive distribution of Wu et al. (2023), k = c = 1.
    """
    data, loss = problem["data"], problem["loss"]
    place, choose = jax.random.split(key)
    pool = jax.random.uniform(place, (CANDIDATES * len(data.domain), 2))
    (term,) = loss.dynamic_loss
    residuals = jax.vmap(lambda x: term.equation(x, loss.u, params))(pool)
    size = jnp.abs(residuals[:, 0])
    odds = size / size.mean() + 1
    points = jax.random.choice(
        choose, pool, (len(data.domain),), False, odds / odds.sum()
    )
    return eqx.tree_at(lambda d: d.domain, data, points)


def run(case: str, recipe: str, seconds: float, seed: int, target: float) -> None:
    """Train in compiled chunks until the time is spent or the target is met."""
    setup = SETUPS[case, recipe]
    params, problem = PROBLEMS[case](setup, seed)
    method, extras = optimiser(recipe)
    state = fresh = method.init(params)

    def advance(
        params: Params, state: Any, problem: dict[str, Any]
    ) -> tuple[Params, Any, Array]:
        result = jinns.solve(
            n_iter=setup.chunk,
            init_params=params,
            opt_state=state,
            optimizer=method,
            extra_optax_args_and_kwargs=extras,
            verbose=False,
            ahead_of_time=False,
            **problem,
        )
        return result[0], result[5], result[1][-1]

    def predict(points: cases.Array) -> cases.Array:
        is_timed = isinstance(problem["loss"], jinns.loss.LossPDENonStatio)
        return np.asarray(evaluate(points[:, ::-1] if is_timed else points, params))

    evaluate = jax.jit(jax.vmap(problem["loss"].u, (0, None)))
    compiled = jax.jit(advance).lower(params, state, problem).compile()
    jax.block_until_ready(compiled(params, state, problem))
    redraw, key = jax.jit(resample), jax.random.PRNGKey(seed)
    if setup.resample:
        jax.block_until_ready(redraw(problem, params, jax.random.fold_in(key, 0)))
    trace = cases.Trace("jinns", case, recipe, seconds, target)
    iteration = 0
    while trace.record(iteration, predict):
        params, state, loss = jax.block_until_ready(compiled(params, state, problem))
        iteration += setup.chunk
        if not float(loss) > 0:  # solve met a NaN and kept the last finite parameters
            state = fresh
        elif recipe == "natural-gradient":
            state = adapt_ridge(state, setup.shortest)
        if setup.resample and iteration % (setup.resample * setup.chunk) == 0:
            problem["data"] = redraw(
                problem, params, jax.random.fold_in(key, iteration)
            )


if __name__ == "__main__":
    run(**vars(cases.command_line(__doc__, SETUPS).parse_args()))
