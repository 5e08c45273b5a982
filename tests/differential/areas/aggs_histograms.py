"""Histograms of numbers and dates."""

import library
from model import Draw, Json

ZONES = ["+05:30", "-08:00", "Europe/Madrid", "America/Santiago", "Australia/Lord_Howe", "UTC"]
ORDERS: list[Json] = [{"_key": "desc"}, {"_count": "desc"}, [{"_count": "asc"}, {"_key": "desc"}]]


def shared_options(draw: Draw) -> Json:
    return draw.options(0.25, min_doc_count=[0, 1, 3], keyed=[True, False], order=ORDERS)


def histogram(draw: Draw) -> Json:
    field, scale = draw.choice([("stars", 1), ("price", 5), ("sizes", 50), ("unmapped", 1)])
    body = {"field": field, "interval": scale * draw.choice([1, 2.5, 7, 0.75, 30])}
    body |= shared_options(draw) | draw.options(0.2, missing=[0, 17], format=["0.00"])
    bounds = {"min": scale * draw.randint(-5, 8), "max": scale * draw.randint(8, 25)}
    # OpenSearch holds `hard_bounds` against the key less the offset.
    if draw.chance(0.2):
        body["hard_bounds"] = bounds
    else:
        body |= draw.options(0.3, offset=[1, -3, 0.25], extended_bounds=[bounds])
    return {"histogram": body} | library.sub_aggregations(draw)


def date_histogram(draw: Draw) -> Json:
    body: Json = {"field": draw.choice(["added"] * 9 + ["unmapped"])} | shared_options(draw)
    if draw.chance(0.6):
        body["calendar_interval"] = draw.choice(["week", "1M", "month", "quarter", "1y"])
    else:
        body["fixed_interval"] = draw.choice(["30d", "10d", "1000h", "77777m"])
    if draw.chance(0.3):
        body = {"field": "added", "min_doc_count": 1} | draw.choice(
            [{"calendar_interval": unit} for unit in ["day", "hour", "1m"]]
            + [{"fixed_interval": length} for length in ["90m", "12h", "1d"]]
        )
    # OpenSearch adds an offset in elapsed time, which shows where the clocks change. It also adds
    # it twice to the keys of empty buckets.
    if draw.chance(0.3):
        body["min_doc_count"] = 1
        body["offset"] = draw.choice(["+6h", "-1d", "90m"])
        body |= draw.options(time_zone=ZONES[:2])
    else:
        body |= draw.options(0.6, time_zone=ZONES)
    if draw.chance(0.3):
        start, end = sorted([library.date(draw), library.date(draw)])
        body[draw.choice(["hard_bounds", "extended_bounds"])] = {"min": start, "max": end}
    elif draw.chance(0.3):
        body["format"] = "yyyy-MM-dd HH:mm"
    else:
        body |= draw.options(missing=[library.date(draw)])
    return {"date_histogram": body} | library.sub_aggregations(draw)


def auto_date_histogram(draw: Draw) -> Json:
    body = {"field": "added"} | draw.options(
        0.5,
        buckets=[1, 3, 5, 12, 60],
        # OpenSearch fails on `year`.
        minimum_interval=["minute", "day", "month"],
        time_zone=ZONES[:3],
        format=["yyyy-MM-dd"],
    )
    return {"auto_date_histogram": body} | library.sub_aggregations(draw)


AGGREGATIONS = [histogram, date_histogram, auto_date_histogram]
SCENARIOS = [library.aggregating]
