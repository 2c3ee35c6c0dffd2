"""The entries of a sorted column. Each is one integer: the rank of a value, and below it the member that has it."""

import numpy as np

RANK_SHIFT = 32
MEMBER_MASK = (1 << RANK_SHIFT) - 1
RANK_MASK = ~MEMBER_MASK
#: Missing values rank last.
FIRST_MISSING = int(np.iinfo(np.int32).max) << RANK_SHIFT
#: Entries name members in random order, so a pass over them starts to load what the one so far ahead will need.
AHEAD = np.uintp(96)
#: Spare entries after each column, for that reading ahead and for the one that a partition writes past its end.
PADDING = int(AHEAD) + 1
