"""Newton's method for a small SVM dual, in the notation of `smo.py`.

SMO zigzags when C is large. Newton's method moves all the free points at once, but has to know
which they are, and K may be singular. A penalty ½ ε |d - a|², which ties the change d in β to an
anchor a, cures both. The best change is then d = clip(wish), with wish = a + (r - Kd - b) / ε:
that says who is free, and K + εI has an inverse. Moving the anchor to that change and repeating
with a smaller ε (the proximal point method) reaches the true optimum.
"""

import numpy as np
from scipy.linalg.lapack import dposv

from .arrays import Indices, Matrix, Vector
from .blocks import stop_if_cancelled
from .smo import Dual

MAX_STEPS = 300  # ten or twenty are usual
SHRINK = 5  # divides ε when the anchor moves


def improve(K: Matrix, dual: Dual, tol: float, epsilon: float, guess: Vector | None = None) -> None:
    """Improve `dual` in place, until its violation is at most tol or rounding prevents it.

    `guess` is a β, in the box or not, whose boundary is thought to be nearly right.
    """
    smallest = max(1e-14 * K.trace(), 1e-200)  # K + εI must be positive definite in float64
    epsilon = max(epsilon, smallest)
    down, up = bounds = np.array([dual.low - dual.beta, dual.high - dual.beta])
    anchor = np.zeros(len(K))
    d = np.zeros(len(K)) if guess is None else guess - dual.beta
    r = dual.r - K.dot(d)
    wish = (r - Dual(dual.beta, r, dual.low, dual.high).intercept()) / epsilon
    best = None  # the last exact solution of a penalised problem
    shrink = 0.0  # if not 0, the next step moves the anchor, and divides ε by this
    for step in range(MAX_STEPS):
        stop_if_cancelled()
        aim = np.minimum(np.maximum(wish, down), up)
        free = (aim == wish).nonzero()[0]
        if shrink:
            shrink = min(shrink, epsilon / smallest)
            wish, anchor, epsilon = aim + shrink * (wish - anchor), aim.copy(), epsilon / shrink
            aim[free] = wish[free]  # the best guess is that the same points stay free

        # Newton's step: every point moves to its aim, and the free ones correct theirs so that
        # they are still their wishes afterwards, and the changes sum to zero.
        move, total = aim - d, float(aim.sum())
        balanced = len(free) or abs(total) <= 1e-13 * np.abs(dual.beta + aim).sum()
        if len(free):
            solved = _solve_with_intercept(K, free, epsilon, move, total)
            if solved is None:
                break
            correction, move_b = solved
            move[free] -= correction
        elif balanced:
            correction, move_b = np.zeros(0), 0.0
        else:  # with no free point, only the intercept can balance the sum
            correction, move, move_b = np.zeros(0), np.zeros(len(K)), np.sign(total)
        K_move = K.dot(move)
        drift = (K_move + move_b) / epsilon  # a step of length t lowers the wishes by t * drift
        slope = d.dot(K_move) / epsilon - drift.dot(aim)
        landing = wish - drift
        aim[free] = landing[free] = aim[free] - correction

        if balanced and not np.count_nonzero(np.minimum(np.maximum(landing, down), up) != aim):
            # The same points are clipped after the step, so it was exact.
            best = aim
            if epsilon * Dual(aim, landing - anchor, down, up).violation() <= tol:
                break
            d, wish, shrink = aim, landing, SHRINK**2 if shrink else SHRINK
        elif shrink:  # follow the guess all the way; the next steps will mend it
            if balanced:
                d, wish = aim, landing
            shrink = 0
        else:
            t = _line_search(wish - bounds, drift, slope, move.dot(K_move) / epsilon)
            d, wish = d + t * move, wish - t * drift
            if balanced and step < 50:  # at first, a nearly exact solution may be the anchor
                aim = np.minimum(np.maximum(wish, down), up)
                error, progress = aim - d, aim - anchor
                shrink = SHRINK if 200 * error.dot(error) < progress.dot(progress) else 0

    if best is not None:
        _apply(K, dual, best)


def _apply(K: Matrix, dual: Dual, d: Vector) -> None:
    """Add d to β. A β that only rounding keeps off a bound would pass for free, and so pin b."""
    beta = dual.beta + d
    rounding = 1e-13 * np.maximum(np.abs(beta), np.abs(dual.beta)).max()
    for bound in (dual.low, dual.high):
        np.copyto(beta, bound, where=np.abs(beta - bound) <= rounding)
    dual.r -= K.dot(beta - dual.beta)
    dual.beta[:] = beta


def _solve_with_intercept(
    K: Matrix, free: Indices, epsilon: float, move: Vector, total: float
) -> tuple[Vector, float] | None:
    """x and b such that (K + εI) x - b = K move on the free points, and Σ x = total."""
    rows = K.take(free, 0)
    A = rows.take(free, 1)
    A.ravel()[:: len(A) + 1] += epsilon
    sides = np.empty((2, len(A)))
    sides[0], sides[1] = rows.dot(move), 1
    _, solutions, failed = dposv(A.T, sides.T, lower=True, overwrite_a=True)
    if failed:
        return None
    for_move, for_ones = sides[1].dot(solutions).tolist()
    b = (total - for_move) / for_ones
    return solutions.dot((1, b)), b


def _line_search(gaps: Matrix, drift: Vector, slope: float, curvature: float) -> float:
    """The length of step at which the objective, whose slope and curvature are given, is lowest.

    `gaps` holds each wish minus its lower and its upper bound. A point adds drift² to the curvature
    while it is free, so the slope is linear between the lengths at which a gap closes, and sorting
    those finds its zero exactly.
    """
    if slope >= 0:
        return 1.0  # rounding hides the descent, so the step is tiny
    breaks = np.maximum(gaps / (drift + 1e-100), 0).ravel()
    order = breaks.argsort()
    t, bend = breaks[order], drift * np.abs(drift)
    bends = np.concatenate([-bend, bend])[order]
    curvatures, offsets = bends.cumsum(), (bends * t).cumsum()
    # Just after break i, the slope at length s is slope - offsets[i] + s * curvatures[i].
    curvatures += curvature
    last = int((t * curvatures - offsets >= -slope).argmax()) - 1  # the last break before the zero
    if t[0] * curvature >= -slope:
        return -slope / curvature
    return float((offsets[last] - slope) / curvatures[last] if curvatures[last] > 0 else t[last])
