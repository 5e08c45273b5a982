"""`terms` and `multi_terms`."""

import library
from model import Draw, Json

MISSING: Json = {
    "tags": "none",
    "title.raw": "a",
    "stars": 3,
    "sizes": -1,
    "price": 1.5,
    "added": "2024-01-01",
    "unmapped": "none",
}
# Enough for the peer's counts to be exact too.
ALL_TERMS = 10000


def source(draw: Draw) -> Json:
    field = draw.choice(["tags", "stars", *MISSING])
    return {"field": field} | draw.options(0.25, missing=[MISSING[field]])


def selection(draw: Draw, field: str) -> Json:
    if draw.chance(0.1):
        return {"include": {"partition": draw.randint(0, 2), "num_partitions": 3}}
    if field == "tags" and draw.chance(0.5):
        return draw.options(0.4, include=["[a-m].*", ".*e.*"], exclude=[".*s", "t.*"])
    if field == "tags":
        words = [[draw.word() for _ in range(count)] for count in (8, 2)]
        return draw.options(0.3, include=words[:1], exclude=words[1:])
    if field == "stars":
        return draw.options(0.2, include=[[1, 2, 3, "5", 8, 13]], exclude=[[2, 7]])
    return {}


def ordered(draw: Draw, kind: str, body: Json) -> Json:
    body |= {"shard_size": ALL_TERMS} | draw.options(0.5, size=[1, 3, 25])
    body |= draw.options(0.1, collect_mode=["depth_first", "breadth_first"])
    direction = draw.choice(["asc", "desc"])
    if draw.chance(0.25):
        path = draw.choice(["spread.sum", "spread[max]", "dear", "dear>most"])
        body["order"] = draw.choice([{path: direction}, [{"_count": "desc"}, {path: direction}]])
        dear = {
            "filter": {"range": {"price": {"gte": 50}}},
            "aggs": {"most": {"max": {"field": "serial"}}},
        }
        return {kind: body, "aggs": {"spread": {"stats": {"field": "stars"}}, "dear": dear}}
    orders = [{"_key": direction}, {"_count": direction}, [{"_count": "desc"}, {"_key": "desc"}]]
    return {kind: body | draw.options(0.5, order=orders)} | library.sub_aggregations(draw)


def terms(draw: Draw) -> Json:
    body = source(draw)
    body |= selection(draw, body["field"])
    if body["field"] in ("tags", "stars"):
        body |= draw.options(0.2, min_doc_count=[0, 2])
    if body["field"] == "added":
        body |= draw.options(0.3, format=["yyyy-MM-dd"])
    return ordered(draw, "terms", body)


def multi_terms(draw: Draw) -> Json:
    sources = [source(draw) for _ in range(draw.randint(2, 3))]
    mapped = [{"field": "tags"} if each["field"] == "unmapped" else each for each in sources]
    return ordered(draw, "multi_terms", {"terms": mapped})


AGGREGATIONS = [terms, terms, multi_terms]
SCENARIOS = [library.aggregating]
