"""The best hits of buckets."""

import library
from model import Case, Draw, Index, Json


def sorted_hits(draw: Draw) -> Json:
    fields = ["tags", "stars", "sizes", "price", "added", "title.raw"]
    keys = [{draw.choice(fields): draw.choice(["asc", "desc"])} for _ in range(draw.randint(0, 2))]
    body = {"sort": [*keys, {"serial": draw.choice(["asc", "desc"])}]}
    body |= draw.options(
        0.3,
        size=[1, 2, 20],
        _source=[False, ["stars", "tags"]],
        docvalue_fields=[["stars"]],
        fields=[["added"]],
        version=[True],
    )
    return {"top_hits": body | ({"from": draw.randint(0, 3)} if draw.chance(0.2) else {})}


def scored_case(draw: Draw) -> Case:
    body = {"sort": ["_score", "serial"]} | draw.options(
        0.4, track_scores=[True], highlight=[{"fields": {"title": {}}}]
    )
    best = {"best": {"top_hits": body}}
    aggregations = draw.choice([best, {"some": {"filter": draw.query(), "aggs": best}}])
    return Case({"size": 0, "query": {"match": {"title": draw.text(1, 3)}}, "aggs": aggregations})


def nested_case(draw: Draw) -> Case:
    best = {"top_hits": {"sort": [{"comments.votes": "desc"}, "comments.author"]}}
    one = {"term": {"serial": draw.randint(0, 30)}}
    comments = {"nested": {"path": "comments"}, "aggs": {"best": best}}
    return Case({"size": 0, "query": one, "aggs": {"comments": comments}})


def scored_hits(draw: Draw) -> Index:
    return library.index(draw, scored_case)


def nested_hits(draw: Draw) -> Index:
    return library.index(draw, nested_case)


AGGREGATIONS = [sorted_hits]
SCENARIOS = [library.aggregating, scored_hits, nested_hits]
