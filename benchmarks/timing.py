"""Timing a job beside its peer, and printing the result as a row of a Markdown table."""

import statistics
import time
from collections.abc import Callable
from typing import Any

HEADER = "| job | ours | peer | peer's time | ratio | target |\n|---|---|---|---|---|---|"
TURNS = 5
ONCE = 8  # seconds, which is more than a peer needs to start its processes


def measure(job: Callable[[], Any], seconds: float = 2.0) -> tuple[Any, float]:
    """The job's answer and its median time."""
    return in_turns([job], seconds)[0]


def in_turns(jobs: list[Callable[[], Any]], seconds: float) -> list[tuple[Any, float]]:
    """Each job's answer and median time. They take turns, so a slow spell falls on all alike.

    A job's first run is not counted, unless it takes over ONCE; then it is the only one.
    """
    answers, firsts = zip(*map(_timed, jobs), strict=True)
    times = [[first] if first > ONCE else [] for first in firsts]
    for _ in range(TURNS):
        for job, first, taken in zip(jobs, firsts, times, strict=True):
            if first <= ONCE:
                time.sleep(0.2)  # the last job's idle threads spin for a while
                end = time.perf_counter() + seconds / TURNS
                while time.perf_counter() < end:
                    taken.append(_timed(job)[1])
    return list(zip(answers, map(statistics.median, times), strict=True))


def _timed(job: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    answer = job()
    return answer, time.perf_counter() - start


def race(
    name: str,
    ours: Callable[[], Any],
    peers: dict[str, Callable[[], Any]],
    agree: Callable[[Any, Any], bool],
    target: float | None = None,
    seconds: float = 2.0,
) -> None:
    """Time our job and each set-up of the peer, check the answers, and report the peer's best."""
    (answer, our_time), *results = in_turns([ours, *peers.values()], seconds)
    times = {}
    for peer, (theirs, their_time) in zip(peers, results, strict=True):
        times[peer] = their_time
        if not agree(answer, theirs):
            raise SystemExit(f"{name}: our answer differs from that of {peer}.")
    best = min(times, key=times.__getitem__)
    report(name, our_time, best, times[best], target)


def report(name: str, ours: float, peer: str, theirs: float, target: float | None) -> None:
    ratio = theirs / ours
    verdict = f"{target:g}×, {'met' if ratio >= target else 'missed'}" if target else ""
    shown = f"{ratio:,.{0 if ratio >= 20 else 1}f}×"
    print(
        f"| {name} | {clock(ours)} | {peer} | {clock(theirs)} | {shown} | {verdict} |", flush=True
    )


def clock(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
