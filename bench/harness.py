"""What every benchmark shares: timing, comparing answers and printing tables."""

import os
import statistics
import time
from decimal import Decimal

import tpc

ALL_PEERS = ["duckdb", "polars", "pyspark"]
PEERS = os.environ.get("PEERS", " ".join(ALL_PEERS)).split()
TURNS = 3
PAUSE = 0.05
# A contender that has run for this many seconds gets no further turn.
BUDGET = 1.0
# Spark rounds decimal averages and quotients to six places or more; the peers use doubles for them.
TOLERANCE = 1e-6


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(contenders, runs):
    """Each contender's median in milliseconds. A contender is a function that returns the seconds it took.

    They take turns, so that a slow spell of the machine hits all alike. The first turn starts with a run that is not
    counted, and each with a pause, in which the threads of the one before stop spinning.
    """
    times = [[] for _ in contenders]
    for turn in range(TURNS):
        for contender, own in zip(contenders, times):
            if sum(own) < BUDGET:
                time.sleep(PAUSE)
                if turn == 0:
                    contender()
                own += [contender() for _ in range(runs)]
    return [1000 * statistics.median(own) for own in times]


def timed_cell(run, source, action="result.Collect()"):
    """Runs a cell that declares the DataFrame result, and returns the seconds to build it, plan it and run action."""
    return float(run(f"started := time.Now()\n{source}\n{action}\nfmt.Println(time.Since(started).Seconds())"))


def shown_rows(run, frame="result"):
    return tpc.table_cells(run(f"{frame}.Show(1000000, 0)"))[1:]


def agree(ours, theirs):
    """Compares shown rows with a peer's: exactly where both have exact numbers, and in any order, as ties may swap."""

    def same(cell, value):
        if isinstance(value, float):
            return tpc.same_cell(cell, repr(value), TOLERANCE)
        if isinstance(value, Decimal):
            return cell != "NULL" and Decimal(cell) == value
        if isinstance(value, bool):
            return cell == str(value).lower()
        return cell == ("NULL" if value is None else str(value).rstrip())

    theirs = list(theirs)
    for row in ours:
        match = next((i for i, other in enumerate(theirs) if all(map(same, row, other))), None)
        if match is None:
            return False
        del theirs[match]
    return not theirs


def print_header(title, header):
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))


def print_row(row):
    print("| " + " | ".join(f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row) + " |", flush=True)


def print_table(title, header, rows):
    print_header(title, header)
    for row in rows:
        print_row(row)
