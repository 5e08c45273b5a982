"""Searches with the queries of all areas, and the basic queries."""

import library
from model import Case, Draw, Index, Json


def boolean(draw: Draw) -> Json:
    kinds = [draw.choice(["must", "should", "should", "filter", "must_not"]) for _ in range(3)]
    clauses = {kind: [draw.query() for _ in range(kinds.count(kind))] for kind in sorted(kinds)}
    return {"bool": clauses | draw.options(0.2, boost=[0.5, 2], minimum_should_match=[1, "50%"])}


def constant(draw: Draw) -> Json:
    return {"constant_score": {"filter": draw.query()} | draw.options(boost=[0.5, 3])}


def exact(draw: Draw) -> Json:
    choices = [
        {"term": {draw.choice(["tags", "body"]): draw.word()}},
        {"terms": {"tags": [draw.word(), draw.word()]}},
        {"range": {"stars": {"gte": draw.randint(0, 10), "lt": draw.randint(5, 22)}}},
        {"range": {"added": {"lte": library.date(draw) + "||/M"}}},
        {"exists": {"field": draw.choice(["tags", "price", "place", "title"])}},
    ]
    return draw.choice(choices)


def search(draw: Draw) -> Case:
    body = {"query": draw.query(), "size": draw.choice([3, 10, 50]), "_source": False}
    return Case(body, draw.choice(["_search", "_search?search_type=dfs_query_then_fetch"]))


def searches(draw: Draw) -> Index:
    return library.index(draw, search)


QUERIES = [boolean, boolean, constant, exact]
SCENARIOS = [searches] * 4
