"""The networks of `bots/_network.py` as training runs them: on many positions at once, with their weights in a dict."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from chickensim.bots._features import NUMBER_FEATURES, TABLE_FEATURES
from chickensim.bots._network import POOLING, Shape, Weights, hops_in
from chickensim.learning.descent import on_cpu, padded

# The spread of each kind of fresh weights, times the root of the count of their inputs. Biases start at 0.
_GAINS = {"node": 1, "context": 0.5, "own": 0.7, "linked": 0.2, "summary": 0.4}
_GAINS |= {"move": 0.8, "table": 0.6, "narrow": 1, "rating": 0.1}
# So few positions stay in the CPU's cache, and JAX compiles for only one count.
_POSITIONS_AT_ONCE = 128


def without_graph(context: Any, nodes: Any) -> tuple[Any, Any]:
    """The part of some graphs that a network with no encoder reads."""
    return context[:, :TABLE_FEATURES], nodes[..., :NUMBER_FEATURES]


def embed(weights: Any, context: Any, nodes: Any, links: Any) -> tuple[Any, Any]:
    """For each graph, a row for the table and one for each number."""
    if not hops_in(weights):
        return without_graph(context, nodes)
    count, numbers, _ = nodes.shape

    def layer(by_number: Any, shared: Any) -> Any:
        return jax.nn.relu(by_number.reshape(count, numbers, -1) + shared[:, None])

    def summary(states: Any) -> Any:
        pooled = sum(states[:, number] for number in range(numbers)) * (POOLING / numbers)
        return jnp.concatenate([context, pooled], axis=1)

    states = layer(nodes.reshape(count * numbers, -1) @ weights["node"], context @ weights["context"])
    for hop in range(hops_in(weights)):
        own, linked = (each.reshape(count * numbers, -1) for each in (states, links @ states))
        by_number = own @ weights[f"own_{hop}"] + linked @ weights[f"linked_{hop}"]
        states += layer(by_number, summary(states) @ weights[f"summary_{hop}"])
    return summary(states), states


def rate_pairs(weights: Any, table: Any, numbers: Any, owners: Any, halves: Any, features: Any, xp: Any = jnp) -> Any:
    """The rating of each pair of numbers, such as a move. `owners` has its graph, and `xp` is JAX's NumPy or NumPy."""
    ends = numbers.reshape(-1, numbers.shape[2])[owners[:, None] * numbers.shape[1] + halves]
    inputs = xp.concatenate([ends.reshape(len(owners), -1), features], axis=1)
    return _ratings(weights, inputs @ weights["move"] + (table @ weights["table"] + weights["wide_bias"])[owners], xp)


def values_of(critic: Any, context: Any, nodes: Any, links: Any) -> Any:
    table, _ = embed(critic, context, nodes, links)
    return _ratings(critic, table @ critic["table"] + critic["wide_bias"], jnp)


def _ratings(weights: Any, wide: Any, xp: Any) -> Any:
    relu = jax.nn.relu if xp is jnp else lambda values: np.maximum(values, 0, out=values)
    return relu(relu(wide) @ weights["narrow"] + weights["narrow_bias"]) @ weights["rating"]


def in_chunks(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function of some weights and of arrays with a row for each position, compiled once for any number of those."""
    compiled = on_cpu(function)

    def call(weights: Any, *arrays: np.ndarray) -> Any:
        count, size = len(arrays[0]), _POSITIONS_AT_ONCE
        chunks = [
            compiled(weights, *(padded(each[at : at + size], size) for each in arrays)) for at in range(0, count, size)
        ]
        return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *chunks)

    return call


def new_weights(rng: np.random.Generator, shape: Shape) -> Weights:
    def drawn(name: str, size: tuple[int, ...]) -> np.ndarray:
        gain = 0 if name.endswith("bias") else _GAINS[name.partition("_")[0]]
        return (rng.standard_normal(size) * gain / size[0] ** 0.5).astype(np.float32)

    return {name: drawn(name, size) for name, size in shape.arrays().items()}
