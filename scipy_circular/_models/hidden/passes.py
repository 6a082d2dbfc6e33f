"""Passes along a chain, with no loop over its steps in Python.

Every pass is a running product of one small operator for each step. Products are associative, so
stretches of the chain are multiplied side by side and joined afterwards.

Log terms have the axes (chains, states, times), and `firsts` marks where a series begins, time 0
among them.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..._core.elementwise import Real

# Products of so many probabilities, each at least `SMALLEST`, cannot underflow.
_UNSCALED, SMALLEST = 4, 1e-60
# Entries of the matrices that a pass in logs holds at once.
_ENTRIES = 2**16


def scan(first: Real, steps: Real, then: Callable[[Real, Real], Real]) -> Real:
    """Return `first` and what each of the steps makes of it in turn, on the first axis."""
    count = len(steps)
    if not count:
        return first
    evens = scan(first, then(steps[: count - 1 : 2], steps[1::2]) if count > 1 else steps[:0], then)
    odds = then(evens[: (count + 1) // 2], steps[::2])
    found = np.empty_like(odds, shape=(count + 1, *odds.shape[1:]))
    found[::2], found[1::2] = evens, odds
    return found


def _log_product(add: Any, left: Real, right: Real) -> Real:
    """Multiply matrices of logs. With `np.maximum` to add them, only the best path counts."""
    total = left[..., :1] + right[..., :1, :]
    for k in range(1, left.shape[-1]):
        add(total, left[..., k : k + 1] + right[..., k : k + 1, :], out=total)
    return total


def _normalised(logs: Real, axis: int) -> tuple[Real, Real]:
    """Return exponentials whose largest is 1, and the logs of their factors.

    Where every state is impossible, all count alike, so that a pass can go on.
    """
    peaks = logs.max(axis=axis, keepdims=True)
    odds = logs - peaks
    if not np.isfinite(peaks.sum()):
        odds = np.where(np.isfinite(peaks), odds, 0.0)
    return np.exp(odds, out=odds), peaks


def long_run(transitions: Real) -> Real:
    """Return the long-run shares of the states, in a row for each start. No step subtracts."""
    limit = 0.5 * (transitions + np.eye(transitions.shape[-1]))
    for _ in range(64):
        limit = limit @ limit
        limit /= limit.sum(axis=-1, keepdims=True)
    return limit


def _predicted(odds: Real, transitions: Real, initial: Real, firsts: Real) -> Real:
    """Return the states' probabilities at each time, given the odds before it."""
    chains, k, count = odds.shape
    # This length balances the loop within a block against the joining of the blocks.
    length = min(math.ceil(math.sqrt(count * chains * k**3 / 200)), count)
    blocks = -(-count // length)
    padded = np.ones((chains, k, blocks * length))
    padded[..., :count] = odds
    by_step = padded.reshape(chains, k, 1, blocks, length).transpose(4, 0, 1, 2, 3).copy()
    owners, places = np.divmod(np.flatnonzero(firsts), length)
    restarts = {step: owners[places == step] for step in set(places.tolist())}
    onward = transitions.mT.copy()

    def advanced(shares: Real, step: int) -> Real:
        """The axes are chains, states, the states before the block, and blocks."""
        ahead = (onward @ shares.reshape(chains, k, -1)).reshape(shares.shape)
        if step in restarts:
            totals = shares[..., restarts[step]].sum(axis=1, keepdims=True)
            ahead[..., restarts[step]] = initial[..., None, None] * totals
        return ahead

    shares, logs = np.tile(np.eye(k)[..., None], (chains, 1, 1, blocks)), np.zeros(1)
    for step in range(length):
        shares = advanced(shares, step)
        shares *= by_step[step]
        if step % _UNSCALED == 0:
            totals = shares.sum(axis=1, keepdims=True)
            shares /= totals
            logs = logs + np.log(totals)
    across = (np.log(shares) + (logs - logs.max(axis=2, keepdims=True))).transpose(3, 0, 2, 1)
    entering = scan(np.zeros((1, chains, 1, k)), across[:-1], partial(_log_product, np.logaddexp))
    shares = _normalised(entering.transpose(1, 3, 2, 0).copy(), axis=1)[0]
    for step in range(length):
        shares /= shares.sum(axis=1, keepdims=True)
        ahead = advanced(shares, step)
        shares = ahead * by_step[step]
        by_step[step] = ahead
    return by_step.transpose(1, 2, 3, 4, 0).reshape(chains, k, -1)[..., :count]


class Forward(NamedTuple):
    """The states' probabilities before and after each row, and the row's log term."""

    odds: Real
    predicted: Real
    filtered: Real
    terms: Real


def forward(terms: Real, transitions: Real, initial: Real, firsts: Real) -> Forward:
    """Filter chains whose probabilities are all at least `SMALLEST`."""
    odds, peaks = _normalised(terms, axis=1)
    predicted = _predicted(odds, transitions, initial, firsts)
    filtered = predicted * odds
    totals = filtered.sum(axis=1, keepdims=True)
    filtered /= totals
    return Forward(odds, predicted, filtered, (peaks + np.log(totals))[:, 0])


def _lasts(firsts: Real) -> Real:
    """Return where each series begins when time runs backwards."""
    return np.roll(firsts, -1)[::-1]


def backward(ahead: Forward, transitions: Real, firsts: Real) -> Real:
    """Return the factors by which each row and all after it change the predicted probabilities."""
    level = np.ones(transitions.shape[:2])
    later = _predicted(ahead.odds[..., ::-1], transitions.mT, level, _lasts(firsts))
    factors = later[..., ::-1] * ahead.odds
    factors /= (factors * ahead.predicted).sum(axis=1, keepdims=True)
    return factors


def log_predicted(
    terms: Real, transitions: Real, initial: Real, firsts: Real, add: Any = np.logaddexp
) -> Real:
    """Return the logs of one chain's predicted probabilities, up to a constant for each time.

    Nothing can underflow, even where some moves are impossible.
    """
    k, count = terms.shape
    moves, start = np.log(transitions)[..., None], np.log(initial)
    found, length = np.empty(terms.shape), max(_ENTRIES // k**2, 64)
    found[:, 0] = start
    for low in range(0, count - 1, length):
        high = min(low + length, count - 1)
        own = terms[:, None, low:high]
        steps = own + moves
        (restarts,) = firsts[low + 1 : high + 1].nonzero()
        steps[..., restarts] = start[:, None]
        first = (found[:, low] - found[:, low].max())[None, None]
        passed = scan(first, steps.transpose(2, 0, 1), partial(_log_product, add))
        found[:, low : high + 1] = passed[:, 0].T
    return found


def log_later(terms: Real, transitions: Real, firsts: Real) -> Real:
    """Return likewise the log-likelihood of the rows after each time, given its state."""
    level = np.ones(len(terms))
    return log_predicted(terms[:, ::-1], transitions.T, level, _lasts(firsts))[:, ::-1]


def _map_then(left: Real, right: Real) -> Real:
    found = np.broadcast_to(right[:, :1], left.shape).copy(order="F")
    for state in range(1, right.shape[1]):
        found += (left == state) * (right[:, state : state + 1] - right[:, :1])
    return found


def follow(maps: Real) -> Real:
    """Return the path on which state i is followed, at time t, by ``maps[i, t]``.

    The first map must be constant.
    """
    return scan(maps[:1, :1], maps.T[1:], _map_then)[:, 0].astype(np.intp)


def _highest(scores: Real) -> Real:
    """Return the argmax along the first axis, which is short."""
    best, places = scores[0], np.zeros(scores.shape[1:], np.int8)
    for state in range(1, len(scores)):
        places += (scores[state] > best) * (np.int8(state) - places)
        best = np.maximum(best, scores[state])
    return places


def likeliest_path(terms: Real, transitions: Real, initial: Real, firsts: Real) -> Real:
    """Return Viterbi's path, for one chain."""
    scores = log_predicted(terms, transitions, initial, firsts, np.maximum)
    scores += terms
    maps = np.array([_highest(scores + into[:, None]) for into in np.log(transitions).T])
    lasts = np.roll(firsts, -1)
    maps[:, lasts] = _highest(scores[:, lasts])
    return follow(maps[:, ::-1])[::-1]


def drawn_path(levels: Real, transitions: Real, initial: Real, firsts: Real) -> Real:
    """Return a path of one chain, given a uniform draw for each time."""
    maps = np.zeros((len(initial), len(levels)), np.int8)
    for own, edges in zip(maps, transitions.cumsum(axis=1), strict=True):
        for edge in edges[:-1] / edges[-1]:
            own += levels >= edge
    edges = initial.cumsum()
    maps[:, firsts] = (edges / edges[-1]).searchsorted(levels[firsts], "right")
    return follow(maps)
