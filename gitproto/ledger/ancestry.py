"""Answers "does this entry descend from that one?" in constant time.

Entries are numbered parents first and dealt into lanes, so that within a lane each descends from the one before. An
entry then needs only the highest number that it reaches in each lane. A ledger has about as many lanes as it ever had
clones appending at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest


@dataclass(frozen=True, slots=True)
class Place:
    number: int
    lane: int
    reach: tuple[int, ...]

    def reaches(self, other: "Place") -> bool:
        """Whether this entry is the other or descends from it."""
        if other.lane == self.lane:
            return other.number <= self.number
        return other.lane < len(self.reach) and other.number <= self.reach[other.lane]


def next_place(parents: Sequence[Place], lane_ends: list[int]) -> Place:
    """Place a new entry, and make it the end of its lane."""
    number = max(lane_ends, default=0) + 1
    if len(parents) == 1 and lane_ends[parents[0].lane] == parents[0].number:
        lane, reach = parents[0].lane, parents[0].reach
    else:
        merged = [max(each) for each in zip_longest([0] * len(lane_ends), *(p.reach for p in parents), fillvalue=0)]
        for parent in parents:
            merged[parent.lane] = max(merged[parent.lane], parent.number)
        lane = next((lane for lane, end in enumerate(lane_ends) if merged[lane] == end), len(lane_ends))
        reach = tuple(merged)
    lane_ends[lane : lane + 1] = [number]
    return Place(number, lane, reach)
