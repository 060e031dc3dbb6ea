"""Update rules as pure functions from a gradient and a frozen state to a move and a new state."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class State:
    steps: int = 0
    first: np.ndarray | float = 0.0
    second: np.ndarray | float = 0.0


Move = tuple[np.ndarray, State]


def blend(old: np.ndarray | float, new: np.ndarray, memory: float) -> np.ndarray:
    return memory * old + (1 - memory) * new


def plain(grad: np.ndarray, state: State, options: dict) -> Move:
    return -options["learning_rate"] * grad, state


def heavy_ball(grad: np.ndarray, state: State, options: dict) -> Move:
    velocity = options["momentum"] * state.first - options["learning_rate"] * grad
    return velocity, replace(state, first=velocity)


def root_mean_square(grad: np.ndarray, state: State, options: dict) -> Move:
    second = blend(state.second, grad**2, options["decay_rate"])
    move = -options["learning_rate"] * grad / (second**0.5 + options["epsilon"])
    return move, replace(state, second=second)


def adaptive_moments(grad: np.ndarray, state: State, options: dict) -> Move:
    b1, b2 = options["beta1"], options["beta2"]
    new = State(state.steps + 1, blend(state.first, grad, b1), blend(state.second, grad**2, b2))
    mean, power = new.first / (1 - b1**new.steps), new.second / (1 - b2**new.steps)
    return -options["learning_rate"] * mean / np.sqrt(power + options["epsilon"]), new


RULES = {
    "sgd": plain,
    "momentum": heavy_ball,
    "rmsprop": root_mean_square,
    "adam": adaptive_moments,
}
