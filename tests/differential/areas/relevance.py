"""Similarities, compound scores, explanations, rescoring and the limits of a search."""

import json
import re

import library
from model import Case, Draw, Index, Json

TEXT = ["title", "body"]
EXTRA = ["plain", "flat", "counted", "stacked"]
SYNONYMS = ["fox, dog", "red, brown, bright", "city => cities, york"]
SEARCH_TYPES = ["_search", "_search", "_search?search_type=dfs_query_then_fetch"]


def boost(draw: Draw) -> dict[str, Json]:
    return draw.options(0.2, boost=[0.5, 2, 0])


def dis_max(draw: Draw) -> Json:
    clauses = [draw.query() for _ in range(draw.randint(1, 4))]
    options = draw.options(0.6, tie_breaker=[0, 0.1, 0.7, 1])
    return {"dis_max": {"queries": clauses} | options | boost(draw)}


def boosting(draw: Draw) -> Json:
    clauses = {"positive": draw.query(), "negative": draw.query()}
    return {"boosting": clauses | {"negative_boost": draw.choice([0, 0.2, 1, 3])} | boost(draw)}


def sloppy(draw: Draw) -> Json:
    options = {"query": draw.text(2, 4), "slop": draw.choice([1, 2, 3, 8, 150])}
    return {"match_phrase": {draw.choice(TEXT): options | boost(draw)}}


def weighed(draw: Draw) -> Json:
    """A query that a similarity scores, in the index of `similarities`."""
    field = draw.choice(TEXT + EXTRA)
    positional = draw.choice(TEXT + ["plain", "stacked"])
    text = {"query": draw.text(1, 3)} | draw.options(0.5, analyzer=["alike"]) | boost(draw)
    both = {"query": draw.text(1, 3), "fields": [f"title^{draw.choice([1, 2.5])}", "body"]}
    choices = [
        {"match": {field: text}},
        {"match_phrase": {positional: text | draw.options(0.6, slop=[1, 4])}},
        # If two words share a spelling, the peer gives it the blended frequency of either.
        {"match": {field: {"query": draw.word() + draw.choice(["", " serch"]), "fuzziness": 1}}},
        {"multi_match": both | {"type": "cross_fields"} | draw.options(tie_breaker=[0.3])},
        {"multi_match": both | draw.options(tie_breaker=[0.3])},
        # The peer takes no global statistics from a shard that has none of these words.
        {"combined_fields": both | {"query": f"{both['query']} the"}},
    ]
    return draw.choice(choices)


def compound(draw: Draw) -> Json:
    one, other = weighed(draw), weighed(draw)
    choices = [
        one,
        one,
        {"bool": {"must": one, draw.choice(["should", "filter", "must_not"]): other}},
        {"dis_max": {"queries": [one, other], "tie_breaker": draw.choice([0, 0.4])}},
        {"boosting": {"positive": one, "negative": other, "negative_boost": 0.5} | boost(draw)},
    ]
    return draw.choice(choices)


def outline(why: Json) -> Json:
    """Lucene lists merged clauses in a hash table's order, and words other queries its own way."""
    words = re.sub(r"^(weight)\(.*|^(Matched).*|.*ConstantScore.*", r"\1\2", why["description"])
    is_filter = words.startswith("match on required clause")
    details = [] if is_filter else [outline(each) for each in why["details"]]
    if words.startswith("max ") and len(details) == 1:
        return details[0]  # Troupe drops a `dis_max` of which only one clause can match.
    if words.startswith(("sum of", "max ")):
        details.sort(key=lambda each: (round(each[0], 4), json.dumps(each[1:])))
    return [float(why["value"]), words, details]


def outlined(body: Json) -> Json:
    for hit in body["hits"]["hits"]:
        hit["_explanation"] = outline(hit["_explanation"])
    return body


def scored_search(draw: Draw) -> Case:
    body: Json = {"query": compound(draw), "size": draw.choice([3, 20]), "_source": False}
    if draw.chance(0.3):
        return Case(body | {"explain": True}, view=outlined)
    # Under global statistics, OpenSearch keeps one frequency for a term that is blended in one
    # clause and plain in another.
    is_mixed = not body["query"].keys() & {"match", "multi_match", "combined_fields"}
    is_blended = re.search("cross_fields|fuzziness", json.dumps(body))
    return Case(body, "_search" if is_mixed and is_blended else draw.choice(SEARCH_TYPES))


def similarities(draw: Draw) -> Index:
    index = library.index(draw, scored_search)
    parameters = draw.options(0.5, k1=[0, 0.4, 2], b=[0, 0.3, 1])
    index.definition["settings"] |= {
        "similarity": {"default": {"type": "BM25"} | parameters},
        "analysis": {
            "analyzer": {"alike": {"tokenizer": "standard", "filter": ["alike"]}},
            "filter": {"alike": {"type": "synonym", "synonyms": SYNONYMS}},
        },
    }
    index.definition["mappings"]["properties"] |= {
        "plain": {"type": "text", "similarity": "boolean"},
        "flat": {"type": "text", "norms": False},
        "counted": {"type": "text", "index_options": "docs"},
        "stacked": {"type": "text", "analyzer": "alike"},
    }
    # Where there are nested fields, OpenSearch explains a filter for root documents as well.
    del index.definition["mappings"]["properties"]["comments"]
    for document in index.documents:
        document.pop("comments", None)
        document |= {name: draw.text(1, 9) for name in EXTRA}
    return index


def rescorer(draw: Draw) -> Json:
    options = draw.options(
        0.5,
        query_weight=[0.5, 2],
        rescore_query_weight=[0, 0.3, 4],
        score_mode=["total", "multiply", "avg", "max", "min"],
    )
    window = draw.options(0.7, window_size=[0, 3, 30])
    return {"query": {"rescore_query": draw.query()} | options} | window


def limited_search(draw: Draw) -> Case:
    body = {"query": draw.query(), "size": draw.choice([3, 10, 50]), "_source": False}
    body |= draw.options(0.4, min_score=[0.47, 1.3, 3.1], post_filter=[draw.query()])
    if draw.chance(0.4):
        # Ties at the edge of a window would be settled by the low bits of scores.
        body["query"] = {"match": {"body": draw.text(1, 3)}}
        body["rescore"] = [rescorer(draw) for _ in range(draw.randint(1, 2))]
    elif draw.chance(0.3):
        body["sort"] = ["serial"]
    return Case(body, draw.choice(SEARCH_TYPES))


def limits(draw: Draw) -> Index:
    return library.index(draw, limited_search)


def terminated_search(draw: Draw) -> Case:
    # OpenSearch counts the matches of a lone term from its dictionary, whatever the limit.
    wanted = {"bool": {"must": draw.query(), "must_not": {"term": {"serial": 0}}}}
    body = {"query": wanted, "terminate_after": draw.choice([1, 4, 30]), "_source": False}
    return Case(body | draw.options(0.3, sort=[["serial"]], min_score=[1.3]))


def terminations(draw: Draw) -> Index:
    return library.index(draw, terminated_search)


QUERIES = [dis_max, boosting, sloppy]
SCENARIOS = [similarities, similarities, limits, terminations]
