"""Significant terms, rare terms and samples."""

from operator import itemgetter

import library
from model import Case, Draw, Index, Json

FIELDS = ["tags", "title.raw", "stars", "sizes", "added", "unmapped"]


def selection(draw: Draw) -> Json:
    words = [draw.word() for _ in range(8)]
    return draw.choice([{}, {}, {"include": words}, {"exclude": words}, {"include": "[a-m].*"}])


def terms_of_a_field(draw: Draw) -> Json:
    field = draw.choice(FIELDS)
    return {"field": field} | (selection(draw) if field == "tags" else {})


def rare_terms(draw: Draw) -> Json:
    body = terms_of_a_field(draw) | draw.options(0.6, max_doc_count=[1, 2, 10])
    return {"rare_terms": body, "aggs": {"top": {"max": {"field": "price"}}}}


def scoring(draw: Draw) -> Json:
    """Asks for all terms, since OpenSearch breaks ties in no fixed way."""
    heuristic = draw.choice(["jlh", "percentage", "chi_square", "mutual_information", "gnd"])
    body: Json = {heuristic: {}, "size": 2000} | draw.options(0.5, min_doc_count=[1, 2])
    if heuristic in ("chi_square", "mutual_information"):
        body[heuristic] |= draw.options(0.5, include_negatives=[True])
    if draw.chance(0.3):
        body["background_filter"] = {"range": {"stars": {"lt": draw.randint(5, 20)}}}
        if heuristic not in ("jlh", "percentage"):
            body[heuristic]["background_is_superset"] = False
    return body


def significant(draw: Draw) -> Json:
    if draw.chance(0.6):
        return {"significant_terms": terms_of_a_field(draw) | scoring(draw)}
    body = {"field": draw.choice(["body", "title"])} | selection(draw) | scoring(draw)
    return {"significant_text": body}


def by_key(answer: Json) -> Json:
    """Lists the buckets by key, whatever their scores."""
    if not isinstance(answer, dict):
        return answer
    return {
        name: sorted(value, key=itemgetter("key")) if name == "buckets" else by_key(value)
        for name, value in answer.items()
    }


def found_terms(answer: Json) -> Json:
    return by_key(answer["aggregations"])


def telling_terms(draw: Draw) -> Case:
    made = significant(draw)
    if draw.chance(0.3):
        made = {"sampler": draw.options(0.8, shard_size=[1, 5, 30]), "aggs": {"inner": made}}
    body = {"size": 0, "query": {"match": {"body": draw.word()}}, "aggs": {"found": made}}
    return Case(body, draw.choice(["_search", "_search?typed_keys=true"]), view=found_terms)


def against_a_background(draw: Draw) -> Index:
    """Has one shard, since scores and so samples differ on more."""
    return library.index(draw, telling_terms, 1)


AGGREGATIONS = [rare_terms]
SCENARIOS = [library.aggregating, against_a_background]
