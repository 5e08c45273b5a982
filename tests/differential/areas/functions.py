"""function_score and distance_feature."""

import library
from model import Case, Draw, Index, Json

MODIFIERS = ["none", "log1p", "log2p", "ln1p", "ln2p", "square", "sqrt"]


def value_factor(draw: Draw) -> Json:
    options = {"field": draw.choice(["stars", "price", "serial", "unmapped"])}
    return {
        "field_value_factor": options
        | {"missing": draw.choice([0, 1, 2.5])}
        | draw.options(0.6, factor=[0.1, 1.2, 7], modifier=list(MODIFIERS))
    }


def decay(draw: Draw) -> Json:
    kinds: list[tuple[str, Json, list[Json]]] = [
        ("stars", draw.randint(0, 20), [1, 4.5, "10"]),
        ("sizes", draw.randint(0, 900), [100, 700]),
        ("price", draw.uniform(0, 100), [5, 30]),
        ("added", library.date(draw) + draw.choice(["", "||/M"]), ["20d", "2000h"]),
        ("place", library.point(draw), ["2000km", "4000mi"]),
    ]
    field, origin, lengths = draw.choice(kinds)
    options = {"origin": origin, "scale": draw.choice(lengths)}
    options |= draw.options(offset=lengths, decay=[0.2, 0.9])
    mode = draw.options(multi_value_mode=["min", "max", "avg", "sum"])
    return {draw.choice(["gauss", "exp", "linear"]): {field: options} | mode}


def entry(draw: Draw) -> Json:
    weight = {"weight": draw.choice([0, 0.3, 2, 11])}
    function = draw.choice([value_factor(draw), decay(draw), decay(draw), weight])
    picked = {"filter": draw.query()} if draw.chance(0.5) else {}
    return function | picked | (weight if draw.chance(0.4) else {})


def function_score(draw: Draw) -> Json:
    functions = {"functions": [entry(draw) for _ in range(draw.randint(0, 3))]}
    body = draw.choice([functions, functions, value_factor(draw), decay(draw), {"weight": 1.5}])
    if draw.chance(0.8):
        body |= {"query": draw.query()}
    body |= draw.options(
        0.5,
        score_mode=["multiply", "sum", "avg", "first", "max", "min"],
        boost_mode=["multiply", "replace", "sum", "avg", "max", "min"],
    )
    body |= draw.options(0.15, max_boost=[0.7, 5], boost=[0.5, 3])
    return {"function_score": body}


def distance_feature(draw: Draw) -> Json:
    near = [
        {"field": "added", "origin": library.date(draw), "pivot": draw.choice(["7d", "90m"])},
        {"field": "added", "origin": "2024-06-01||/M", "pivot": "30d"},
        {"field": "place", "origin": library.point(draw), "pivot": draw.choice(["1km", "900mi"])},
    ]
    return {"distance_feature": draw.choice(near) | draw.options(boost=[0.5, 4])}


def search(draw: Draw) -> Case:
    query = draw.choice(QUERIES)(draw)
    # Only here: under a boosted query, what a filter's `min_score` sees is an accident of Lucene's.
    if "function_score" in query and draw.chance(0.3):
        query["function_score"]["min_score"] = draw.choice([0.43, 1.71])
    if draw.chance(0.4):
        query = {"bool": {"must": draw.query(), draw.choice(["should", "should", "filter"]): query}}
    return Case({"query": query, "size": draw.choice([3, 30]), "_source": False})


def scored(draw: Draw) -> Index:
    return library.index(draw, search)


QUERIES = [function_score, function_score, distance_feature]
SCENARIOS = [scored]
