"""Finds the rows in which a rater reads an item again."""

import numpy as np
from numpy.typing import NDArray

from agreement.arrays import Codes, Mask, blocks, narrow, ordering, run_starts

NEAR = (5, 10, 20)


def later_readings(item: Codes, rater: Codes, items: int, raters: int) -> Mask | None:
    """None where there are none, which is the usual case and quicker to show."""
    if not _has_repeats(item, rater, items, raters):
        return None
    keys = item * raters + rater
    order = ordering(keys, items * raters)
    later = np.empty(len(keys), np.bool_)
    later[order] = ~run_starts(keys[order])
    return later


def _has_repeats(item: Codes, rater: Codes, items: int, raters: int) -> bool:
    def keys(rows: slice) -> tuple[NDArray[np.signedinteger], NDArray[np.signedinteger]]:
        of_item = narrow(item[rows], items * raters)
        return of_item, of_item * raters + narrow(rater[rows], items * raters)

    # Files mostly list an item's few ratings together, and then a repeat is among the next few rows.
    for rows in blocks(len(item), 1 << 16):
        of_item, both = keys(slice(rows.start, rows.stop + NEAR[-1]))
        steps = NEAR if (of_item[1:] >= of_item[:-1]).all() else ()
        reach = next((step for step in steps if (of_item[step:] != of_item[:-step]).all()), 0)
        if not reach:
            break
        if any((both[step:] == both[:-step]).any() for step in range(1, reach)):
            return True
    else:
        return False
    ranked = np.concatenate([keys(rows)[1] for rows in blocks(len(item))])
    ranked.sort()
    return not run_starts(ranked).all()
