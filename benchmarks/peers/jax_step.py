"""Time one Adam step of the published consolidation set-up in hand-tuned JAX."""

import time
from itertools import pairwise
from typing import cast

import jax
import jax.numpy as jnp
import numpy as np
import optax

jax.config.update("jax_enable_x64", True)

Layers = list[tuple[jax.Array, jax.Array]]
SIZES = [2, 50, 50, 50, 50, 50, 1]
STEPS = 40

rng = np.random.default_rng(0)
interior, edge = rng.random((10_000, 2)), rng.random((2_103, 2))
optimizer = optax.adam(1e-3)


def value(layers: Layers, x: jax.Array) -> jax.Array:
    for weights, bias in layers[:-1]:
        x = jnp.tanh(x @ weights + bias)
    return x @ layers[-1][0] + layers[-1][1]


def residual(layers: Layers, x: jax.Array) -> jax.Array:
    """Carry u_z, u_t and u_zz forward with the value: no nested differentiation."""
    d_z, d_t, d_zz = jnp.array([[1.0, 0.0]]), jnp.array([[0.0, 1.0]]), jnp.zeros((1, 2))
    for weights, bias in layers[:-1]:
        x, d_z, d_t, d_zz = (
            jnp.tanh(x @ weights + bias),
            d_z @ weights,
            d_t @ weights,
            d_zz @ weights,
        )
        slope = 1 - x * x
        d_z, d_t, d_zz = slope * d_z, slope * d_t, slope * (d_zz - 2 * x * d_z * d_z)
    last = layers[-1][0]
    return (d_t - d_zz) @ last - 0.4 * (d_z @ last) ** 2


def loss(layers: Layers) -> jax.Array:
    return jnp.mean(residual(layers, interior) ** 2) + jnp.mean(
        (value(layers, edge) - 1) ** 2
    )


@jax.jit
def step(layers: Layers, state: optax.OptState) -> tuple[Layers, optax.OptState]:
    updates, state = optimizer.update(jax.grad(loss)(layers), state)
    return cast(Layers, optax.apply_updates(layers, updates)), state


def main() -> None:
    shapes = pairwise(SIZES)
    layers = [
        (jnp.asarray(rng.normal(size=(m, n)) * (2 / (m + n)) ** 0.5), jnp.zeros(n))
        for m, n in shapes
    ]
    layers, state = jax.block_until_ready(step(layers, optimizer.init(layers)))
    start = time.perf_counter()
    for _ in range(STEPS):
        layers, state = step(layers, state)
    jax.block_until_ready(layers)
    print(f"{(time.perf_counter() - start) / STEPS * 1e3:.1f} ms per step")


if __name__ == "__main__":
    main()
