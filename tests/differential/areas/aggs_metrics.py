"""Metric aggregations."""

import library
from model import Draw, Json

NUMBERS = ["stars", "sizes", "price", "serial", "unmapped"]


def numbers(draw: Draw) -> Json:
    options = draw.options(0.2, missing=[0, 7, 2.5, "3"], format=["0.0", "#,##0.00", "000"])
    return {"field": draw.choice(NUMBERS)} | options


def dates(draw: Draw) -> Json:
    return {"field": "added"} | draw.options(0.3, format=["yyyy-MM-dd", "epoch_millis"])


def simple(draw: Draw) -> Json:
    kind = draw.choice(["min", "max", "sum", "avg", "stats"])
    return {kind: dates(draw) if draw.chance(0.2) else numbers(draw)}


def extended_stats(draw: Draw) -> Json:
    return {"extended_stats": numbers(draw) | draw.options(sigma=[0, 1.5, 3])}


def counted(draw: Draw) -> Json:
    field, missing = draw.choice(
        [
            ("tags", draw.word()),
            ("title.raw", "none"),
            ("sizes", 5),
            ("price", 1.5),
            ("added", library.date(draw)),
            ("unmapped", "none"),
        ]
    )
    return {"field": field} | draw.options(missing=[missing])


def value_count(draw: Draw) -> Json:
    return {"value_count": counted(draw)}


def cardinality(draw: Draw) -> Json:
    # With so high a threshold, OpenSearch's shortened hashes hardly ever collide.
    return {"cardinality": counted(draw) | {"precision_threshold": 40000}}


def weighted_avg(draw: Draw) -> Json:
    def source(fields: list[str]) -> Json:
        return {"field": draw.choice(fields)} | draw.options(missing=[2])

    return {"weighted_avg": {"value": source(NUMBERS), "weight": source(["stars", "price"])}}


def percentiles(draw: Draw) -> Json:
    """Only the ends: between them, OpenSearch does not interpolate as Elasticsearch does."""
    return {"percentiles": numbers(draw) | {"percents": [0, 100]} | draw.options(keyed=[False])}


def hdr(draw: Draw) -> Json:
    body = {
        "field": draw.choice(["stars", "price", "serial"]),
        "hdr": {"number_of_significant_value_digits": draw.randint(1, 3)},
    } | draw.options(keyed=[False])
    if draw.chance(0.5):
        return {"percentile_ranks": body | {"values": [draw.randint(1, 9), draw.randint(10, 90)]}}
    return {"percentiles": body | draw.options(0.7, percents=[[50], [10, 33.3, 99.9], [0, 100]])}


def geo(draw: Draw) -> Json:
    body = {"field": "place"} | draw.options(0.2, missing=["10,20"])
    if draw.chance(0.5):
        return {"geo_centroid": body}
    return {"geo_bounds": body | draw.options(0.5, wrap_longitude=[True, False])}


AGGREGATIONS = [
    simple,
    simple,
    simple,
    extended_stats,
    value_count,
    cardinality,
    weighted_avg,
    percentiles,
    hdr,
    geo,
]
SCENARIOS = [library.aggregating]
