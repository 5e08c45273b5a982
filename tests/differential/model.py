"""What an area of the differential test is made of.

An area may list SCENARIOS, each of which makes an index and the requests for it, and QUERIES,
each of which makes a query that fits `library.index` and that any scenario may draw. AGGREGATIONS
are the same for aggregations.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

Json = Any
Made = TypeVar("Made")
Maker = Callable[["Draw"], Made]

WORDS = (
    "the of red fox quick brown dog lazy jumps over foxes box fix river rivers driver night light "
    "right bright quack quiet new york city cities search engine engines fast faster café naïve 42"
).split()


class Answer(NamedTuple):
    status: int
    body: Json


@dataclass
class Case:
    """One request. `path` follows the index's name, unless it begins with a slash."""

    body: Json
    path: str = "_search"
    method: str = "POST"
    # For a request that OpenSearch spells in another way.
    peer_body: Json = None
    # Picks what to compare from a successful answer.
    view: Callable[[Json], Json] = lambda body: body
    # Given our answer and the peer's, says why they rightly differ, if they do.
    explain: Callable[[Answer, Answer], str | None] | None = None


@dataclass
class Index:
    definition: Json
    documents: list[Json]
    case: Maker[Case]
    # For types that OpenSearch names in another way.
    peer_definition: Json = None


class Draw(random.Random):
    """The random choices of one scenario."""

    MAX_DEPTH = 3

    def __init__(self, seed: int, queries: list[Maker[Json]], aggregations: list[Maker[Json]]):
        super().__init__(seed)
        self._queries = queries
        self._aggregations = aggregations
        self._depth = 0
        self._aggregation_depth = 0

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def word(self) -> str:
        """Early words are the commonest."""
        return WORDS[int(len(WORDS) * self.random() ** 2)]

    def text(self, least: int = 1, most: int = 4) -> str:
        return " ".join(self.word() for _ in range(self.randint(least, most)))

    def options(self, probability: float = 0.3, **choices: list[Json]) -> dict[str, Json]:
        """Some of the options, each with one of its values."""
        return {key: self.choice(each) for key, each in choices.items() if self.chance(probability)}

    def query(self) -> Json:
        """A query of any area."""
        if self._depth >= self.MAX_DEPTH or not self._queries or self.chance(0.15 * self._depth):
            return {"match": {"body": self.text(1, 2)}}
        self._depth += 1
        made = self.choice(self._queries)(self)
        self._depth -= 1
        return made

    def aggregations(self, least: int) -> dict[str, Json]:
        """Up to two aggregations of any area, by name."""
        self._aggregation_depth += 1
        count = 0 if self._aggregation_depth > self.MAX_DEPTH else self.randint(least, 2)
        names = [f"{letter}{self._aggregation_depth}" for letter in "ab"[:count]]
        made = {name: self.choice(self._aggregations)(self) for name in names}
        self._aggregation_depth -= 1
        return made
