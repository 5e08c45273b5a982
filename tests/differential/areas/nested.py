"""Nested queries at any depth, their inner hits, named queries and stored fields."""

import copy
import json
from collections.abc import Iterator

import library
from model import Case, Draw, Index, Json

MODES = ["none", "avg", "sum", "min", "max"]
LEAVES: Json = {
    "text": {"type": "text"},
    "author": {"type": "keyword", "store": True},
    "votes": {"type": "integer"},
}
PATHS = ["posts", "posts.replies", "posts.replies.meta.edits", "links"]


def leaf(draw: Draw, path: str) -> Json:
    choices: list[Json] = [
        {"match": {f"{path}.text": {"query": draw.text(1, 3)} | name(draw)}},
        {"match_phrase": {f"{path}.text": draw.text(1, 2)}},
        {"term": {f"{path}.author": {"value": draw.word()} | name(draw)}},
        {"range": {f"{path}.votes": {"gte": draw.randint(0, 9)}}},
        {"match_all": name(draw)},
    ]
    return draw.choice(choices)


def name(draw: Draw) -> Json:
    return {"_name": f"n{draw.randrange(10**6)}"} if draw.chance(0.2) else {}


def inner_hits(draw: Draw, path: str) -> Json:
    chosen = draw.options(
        0.25,
        size=[0, 1, 10],
        sort=[[{f"{path}.votes": "desc"}], [f"{path}.author", "_score"], ["_doc"]],
        version=[True],
        _source=[False, [f"{path}.text"], {"excludes": ["*.votes"]}, ["nothing"]],
        stored_fields=[["*"], [f"{path}.author"]],
        docvalue_fields=[[f"{path}.votes"]],
        highlight=[{"fields": {f"{path}.text": {}}}, {"fields": {f"{path}.a*": {}}}],
        **{"from": [1, 2]},
    )
    if "_score" in chosen.get("sort", []):  # Under other sorts, the peer tracks scores of 0.
        chosen |= draw.options(0.5, track_scores=[True])
    if path.endswith("edits"):
        # The peer cannot find the source of a nested object that lies in a plain one.
        chosen.pop("highlight", None)
        chosen["_source"] = False
    return {"name": f"h{draw.randrange(10**6)}"} | chosen


def clause(draw: Draw, path: str) -> Json:
    deeper = [each for each in PATHS if each.startswith(f"{path}.")]
    if deeper and draw.chance(0.35):
        return nested(draw, draw.choice(deeper))
    if draw.chance(0.3):
        kinds = draw.sample(["must", "should", "filter", "must_not"], 2)
        return {"bool": {kind: clause(draw, path) for kind in kinds}}
    return leaf(draw, path)


def nested(draw: Draw, path: str) -> Json:
    body = {"path": path, "query": clause(draw, path)} | name(draw)
    if draw.chance(0.7):
        body["inner_hits"] = inner_hits(draw, path)
    return {"nested": body | draw.options(0.5, score_mode=MODES, boost=[0.5, 3])}


def objects_in(value: Json) -> Iterator[dict[str, Json]]:
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for each in value if isinstance(value, list) else []:
        yield from objects_in(each)


def with_own_names(query: Json, body: Json) -> Json:
    """The peer lists names in the order of a hash table. In inner hits it scores them NaN, and adds
    those of whichever other inner hits it happened to prepare before."""
    clauses = {
        each["inner_hits"]["name"]: json.dumps(each["query"])
        for each in objects_in(query)
        if "inner_hits" in each
    }
    body = copy.deepcopy(body)
    for hit in body["hits"]["hits"]:
        if isinstance(hit.get("matched_queries"), list):
            hit["matched_queries"].sort()
    for outer in objects_in(body):
        for key, inner in outer.get("inner_hits", {}).items():
            for hit in inner["hits"]["hits"]:
                names = hit.get("matched_queries", [])
                hit["matched_queries"] = sorted(n for n in names if f'"{n}"' in clauses[key])
    return body


def search(draw: Draw) -> Case:
    query = nested(draw, draw.choice(PATHS))
    if draw.chance(0.4):
        other = {"match": {"title": {"query": draw.text()} | name(draw)}}
        others = [other, nested(draw, draw.choice(PATHS))]
        query = {"bool": {"should": query, draw.choice(["must", "filter", "must_not"]): others}}
    body = {"query": query, "size": draw.choice([2, 10]), "_source": False}
    body |= draw.options(0.2, stored_fields=[["title"], ["t*"]])
    path = draw.choice(["_search", "_search", "_search?include_named_queries_score=true"])
    return Case(body, path, view=lambda answer: with_own_names(query, answer))


def several(draw: Draw, more: Json = None) -> Json:
    """A list of objects, or one alone."""
    objects = [
        library.comment(draw) | {key: make(draw) for key, make in (more or {}).items()}
        for _ in range(draw.choice([0, 1, 1, 2, 4]))
    ]
    return objects[0] if len(objects) == 1 and draw.chance(0.5) else objects


def replies(draw: Draw) -> Json:
    return several(draw, {"meta": lambda each: [{"edits": several(each)} for _ in range(2)]})


def level(**more: Json) -> Json:
    return {"type": "nested", "properties": LEAVES | more}


def threads(draw: Draw) -> Index:
    fields = {
        "title": {"type": "text", "store": True},
        "posts": level(replies=level(meta={"properties": {"edits": level()}})),
        "links": level(),
    }
    documents = [
        {"title": draw.text(), "posts": several(draw, {"replies": replies}), "links": several(draw)}
        for _ in range(draw.choice([15, 150]))
    ]
    definition = {"settings": {"number_of_shards": 1}, "mappings": {"properties": fields}}
    return Index(definition, documents, search)


def in_comments(draw: Draw) -> Json:
    body = {"path": "comments", "query": {"match": {"comments.text": draw.text(1, 3)}}}
    if draw.chance(0.4):
        votes = {"range": {"comments.votes": {"lt": draw.randint(1, 9)}}}
        body["query"] = {"bool": {draw.choice(["must", "should"]): body["query"], "filter": votes}}
    return {"nested": body | draw.options(0.5, score_mode=MODES, boost=[0.5, 3])}


QUERIES = [in_comments]
SCENARIOS = [threads] * 2
