"""Numbers the cells of a large CSV file without making a string of each. Counting its rows takes far less than that."""

from typing import Any

import numpy as np

from fmebn.reasoner.inference.arrays import Ints, unsigned
from fmebn.reasoner.inference.compiler import kernel

NEWLINE = ord("\n")

# spellings[n]: its column; its number in that column; where it starts and ends in the text.
COLUMN, CODE, START, END = range(4)


@kernel
def number_cells(text: Any, start: int, delimiter: int, codes: Any, spellings: Ints, slots: Any) -> int:
    """Fill `codes`, a (columns, rows) array, and list each column's different spellings in order of appearance.

    Return how many there are, or -1 if there are too many or a line has another number of cells. The text ends in a
    line feed. `slots` is a hash table of -1s, whose size is a power of two and more than that of `spellings`.
    """
    width, rows = codes.shape
    counts, found, mask = np.zeros(width, np.int64), 0, len(slots) - 1
    for row in range(rows):
        for column in range(width):
            end, digest = start, column
            while text[unsigned(end)] != delimiter and text[unsigned(end)] != NEWLINE:
                digest = digest * 1_000_003 + text[unsigned(end)]
                end += 1
            if (text[end] == NEWLINE) != (column == width - 1):
                return -1
            slot = (digest ^ digest >> 20) & mask
            while slots[slot] >= 0:
                known = slots[slot]
                place, shift = start, spellings[known, START] - start
                if spellings[known, COLUMN] == column and spellings[known, END] == end + shift:
                    while place < end and text[unsigned(place)] == text[unsigned(place + shift)]:
                        place += 1
                    if place == end:
                        break
                slot = (slot + 1) & mask
            if slots[slot] < 0:
                if found == len(spellings):
                    return -1
                spellings[found, COLUMN], spellings[found, CODE] = column, counts[column]
                spellings[found, START], spellings[found, END] = start, end
                slots[slot], counts[column], found = found, counts[column] + 1, found + 1
            codes[column, row], start = spellings[slots[slot], CODE], end + 1
    return found
