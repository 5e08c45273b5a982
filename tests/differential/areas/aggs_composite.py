"""The composite aggregation, ranges and geographic grids."""

import library
from model import Case, Draw, Index, Json


def source(draw: Draw) -> tuple[Json, Json]:
    """With a value for `after`."""
    kinds: list[tuple[str, Json, Json]] = [
        ("terms", {"field": "tags"}, draw.word()),
        ("terms", {"field": "title.raw"}, draw.word()),
        ("terms", {"field": "stars"}, draw.randint(0, 20)),
        ("terms", {"field": "price"}, draw.randint(0, 100) + 0.5),
        ("histogram", {"field": "price", "interval": draw.choice([2.5, 30])}, 30.0),
        (
            "date_histogram",
            {"field": "added", "calendar_interval": draw.choice(["day", "week", "month"])}
            | draw.options(0.4, time_zone=["Europe/Berlin", "-03:30"]),
            1717200000000,
        ),
        (
            "date_histogram",
            {"field": "added", "fixed_interval": "30d", "format": "yyyy-MM-dd"},
            "2024-05-01",
        ),
    ]
    kind, body, after = draw.choice(kinds)
    options = draw.options(0.4, order=["asc", "desc"], missing_bucket=[True])
    if "missing_bucket" in options:
        options |= draw.options(0.4, missing_order=["first", "last"])
    return {kind: body | options}, after


def composite(draw: Draw) -> Json:
    """The peer allows few parents, so this is only drawn for the top."""
    sources = {name: source(draw) for name in "abc"[: draw.randint(1, 3)]}
    body: Json = {"sources": [{name: made} for name, (made, _) in sources.items()]}
    after = {name: value for name, (_, value) in sources.items()}
    options = draw.options(0.5, size=[1, 3, 40, 1000], after=[after])
    return {"composite": body | options} | library.sub_aggregations(draw)


def ranges(draw: Draw, bounds: list[Json]) -> Json:
    made = []
    for place in range(draw.randint(1, 4)):
        ends = {"from": bounds[place], "to": draw.choice(bounds[place:])}
        made.append({side: end for side, end in ends.items() if place or side == "to"})
        made[-1] |= draw.options(0.3, key=[f"range {place}"])
    return {"ranges": made} | draw.options(0.3, keyed=[True])


def number_range(draw: Draw) -> Json:
    body: Json = {"field": draw.choice(["stars", "sizes", "price", "unmapped"])}
    body |= ranges(draw, [2, 7.5, 15, 60, 500]) | draw.options(0.2, missing=[8], format=["0.00"])
    draw.shuffle(body["ranges"])
    return {"range": body} | library.sub_aggregations(draw)


def date_range(draw: Draw) -> Json:
    days = ["2024-02-01", "2024-03-15||/M", "2024-06-01||+1w", "2024-09-30", "2025-01-01"]
    options = draw.options(
        0.3, format=["yyyy-MM-dd"], time_zone=["Asia/Tokyo"], missing=["2024-07-01"]
    )
    body: Json = {"field": "added"} | ranges(draw, days) | options
    return {"date_range": body} | library.sub_aggregations(draw)


def geo_distance(draw: Draw) -> Json:
    """The ranges ascend, because the peer miscounts any others."""
    body: Json = {"field": "place", "origin": library.point(draw)}
    body["unit"] = draw.choice(["km", "mi"])
    body |= ranges(draw, [900, 3000, 5000, 9000, 15000])
    body |= draw.options(0.3, distance_type=["arc", "plane"])
    return {"geo_distance": body} | library.sub_aggregations(draw)


def grid(draw: Draw) -> Json:
    body: Json = {"field": "place"} | draw.options(0.7, precision=[1, 2, 4, 12], size=[1, 5, 30])
    body["shard_size"] = 1000
    return {draw.choice(["geohash_grid", "geotile_grid"]): body} | library.sub_aggregations(draw)


def paging_case(draw: Draw) -> Case:
    body: Json = {"size": 0, "aggs": {"page": composite(draw)}}
    return Case(body | draw.options(0.4, query=[draw.query()]), "_search")


def paging(draw: Draw) -> Index:
    return library.index(draw, paging_case)


AGGREGATIONS = [number_range, date_range, geo_distance, grid]
SCENARIOS = [library.aggregating, paging]
