"""Pipeline aggregations, and the paths that they read."""

import library
from model import Draw, Json

METRICS: Json = {
    "mean": {"avg": {"field": "stars"}},
    "total": {"sum": {"field": "sizes"}},
    "spread": {"stats": {"field": "sizes"}},
    "few": {"filter": {"range": {"stars": {"lt": 8}}}, "aggs": {"hi": {"max": {"field": "sizes"}}}},
    "kinds": {"terms": {"field": "tags", "size": 100}},
}
PATHS = [
    "_count",
    "mean",
    "mean.value",
    "total",
    "spread.min",
    "spread[count]",
    "few>_count",
    "few>hi",
    "kinds._bucket_count",
]
POLICIES = ["skip", "insert_zeros"]


def steps(draw: Draw) -> Json:
    if draw.chance(0.5):
        return {"histogram": {"field": "stars", "interval": draw.randint(2, 9)}}
    return {"date_histogram": {"field": "added", "calendar_interval": "month"}}


def buckets(draw: Draw) -> Json:
    return steps(draw) if draw.chance(0.6) else {"terms": {"field": "tags", "size": 100}}


def reading(draw: Draw, path: str) -> Json:
    return {"buckets_path": path} | draw.options(0.3, gap_policy=POLICIES, format=["0.00"])


def bucket_metric(draw: Draw) -> Json:
    kind = draw.choice(["min", "max", "sum", "avg", "stats", "extended_stats", "percentiles"])
    body = reading(draw, f"each>{draw.choice(PATHS)}")
    if kind == "extended_stats":
        body |= draw.options(0.5, sigma=[0.5, 3])
    if kind == "percentiles":
        body |= draw.options(0.5, percents=[[0, 50, 99.9], [100]], keyed=[True, False])
    inner = {"each": buckets(draw) | {"aggs": METRICS}, "over": {f"{kind}_bucket": body}}
    return {"filters": {"filters": [{"match_all": {}}]}, "aggs": inner}


def series(draw: Draw) -> Json:
    made = {}
    path = draw.choice(PATHS)
    for name in ["first", "second"][: draw.randint(1, 2)]:
        kind = draw.choice(["derivative", "cumulative_sum", "serial_diff"])
        body = reading(draw, path)
        if kind == "cumulative_sum":
            body.pop("gap_policy", None)
        elif kind == "derivative":
            body |= draw.options(0.4, unit=["day", "1M", "90s"])
        else:
            body |= draw.options(0.5, lag=[1, 2, 5])
        made[name] = {kind: body}
        path = name
    return steps(draw) | {"aggs": dict(reversed(made.items())) | METRICS}


def bucket_sort(draw: Draw) -> Json:
    order = draw.choice(["asc", "desc"])
    path = draw.choice(PATHS)
    first = draw.choice([path, {path: order}, {path: {"order": order}}])
    body = {"sort": draw.choice([[first], [first, "_key"], [{"_key": order}]])}
    body |= draw.options(0.4, size=[1, 4], gap_policy=POLICIES, **{"from": [0, 2, 50]})
    return buckets(draw) | {"aggs": METRICS | {"sorted": {"bucket_sort": body}}}


AGGREGATIONS = [bucket_metric, series, bucket_sort]
SCENARIOS = [library.aggregating]
