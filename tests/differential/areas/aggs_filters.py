"""Aggregations whose buckets the request fixes."""

import library
from model import Case, Draw, Index, Json


def named_queries(draw: Draw) -> Json:
    return {draw.word(): draw.query() for _ in range(draw.randint(1, 4))}


def one_filter(draw: Draw) -> Json:
    return {"filter": draw.query()} | library.sub_aggregations(draw)


def filters(draw: Draw) -> Json:
    named = named_queries(draw)
    body = {"filters": named if draw.chance(0.6) else list(named.values())}
    body |= draw.options(0.3, other_bucket=[True, False], other_bucket_key=["rest"])
    return {"filters": body} | library.sub_aggregations(draw)


def adjacency_matrix(draw: Draw) -> Json:
    body = {"filters": named_queries(draw)} | draw.options(0.3, separator=["+", " and "])
    return {"adjacency_matrix": body} | library.sub_aggregations(draw)


def missing(draw: Draw) -> Json:
    field = draw.choice(["tags", "stars", "sizes", "price", "added", "place", "unmapped"])
    return {"missing": {"field": field}} | library.sub_aggregations(draw)


def nested(draw: Draw) -> Json:
    back = {"back": {"reverse_nested": {}} | library.sub_aggregations(draw)}
    liked = {"filter": {"range": {"comments.votes": {"gte": draw.randint(0, 9)}}}, "aggs": back}
    authors = {"terms": {"field": "comments.author", "size": 1000}, "aggs": back}
    inner = draw.choice([back, {"liked": liked}, {"authors": authors}])
    return {"nested": {"path": "comments"}, "aggs": inner}


def everything(draw: Draw) -> Case:
    aggregations = {"all": {"global": {}} | library.sub_aggregations(draw)}
    return Case({"size": 0, "query": draw.query(), "aggs": aggregations})


def ignoring_the_query(draw: Draw) -> Index:
    return library.index(draw, everything)


AGGREGATIONS = [one_filter, filters, adjacency_matrix, missing, nested]
SCENARIOS = [library.aggregating, ignoring_the_query]
