"""Highlights of every type, with their options, on prose with awkward punctuation."""

import html
import json
import re

import library
from model import Answer, Case, Draw, Index, Json

VECTORS = {"type": "text", "term_vector": "with_positions_offsets"}
STEMS = VECTORS | {"analyzer": "english"}
FIELDS: Json = {
    "serial": {"type": "integer"},
    "body": VECTORS | {"fields": {"bare": {"type": "text"}, "stems": STEMS}},
    "notes": {"type": "text", "store": True, "index_options": "offsets"},
    "tags": {"type": "keyword", "ignore_above": 6},
}
ENDINGS = [". ", ". ", ". ", "! ", "? ", ", ", "; ", ".\n", '." ', " - ", "。", "... ", " (4.5%) "]
ODDITIES = ["<b>", "&", "it's", "red-fox", "😀", "中文", "a/b"]


def prose(draw: Draw, most: int) -> str:
    parts = []
    for _ in range(draw.randint(1, most)):
        words = draw.text(1, draw.choice([6, 12, 40])).split()
        if draw.chance(0.3):
            # Not first: reading backwards from a lone symbol, the peer breaks before the period.
            words.insert(draw.randint(1, len(words)), draw.choice(ODDITIES))
        sentence = " ".join(words)
        parts += [sentence.capitalize() if draw.chance(0.8) else sentence, draw.choice(ENDINGS)]
    return "".join(parts).strip()


def values(draw: Draw) -> Json:
    return [prose(draw, 3), prose(draw, 3)] if draw.chance(0.25) else prose(draw, 8)


def text_query(draw: Draw, field: str, kind: str, depth: int = 0) -> Json:
    word, words = draw.word(), draw.text(2, 3)
    if depth < 2 and draw.chance(0.3):
        roles = ["should", draw.choice(["must", "filter", "must_not"])]
        return {"bool": {role: text_query(draw, field, kind, depth + 1) for role in roles}}
    choices: list[Json] = [
        {"match": {field: draw.text(1, 4)}},
        {"match": {field: {"query": word, "boost": 3}}},
        {"match_phrase": {field: {"query": words, "slop": draw.choice([0, 0, 1, 4])}}},
        {"prefix": {field: word[:3]}},
        {"wildcard": {field: f"*{word[-2:]}"}},
        {"regexp": {field: f"{word[0]}.{{2,4}}"}},
        {"fuzzy": {field: word + "x"}},
        {"terms": {field: words.split()}},
        {"multi_match": {"query": words, "fields": [field, "notes", "tags"]}},
    ]
    if kind != "plain":  # Where the prefix is absent, the peer's marks the other words anywhere.
        choices.append({"match_phrase_prefix": {field: f"{word} {draw.word()[:2]}"}})
    return draw.choice(choices)


def options(draw: Draw, kind: str) -> Json:
    chosen = {"type": kind} | draw.options(
        fragment_size=[20, 45, 300],
        number_of_fragments=[0, 1, 2, 20],
        order=["score"],
        no_match_size=[1, 30, 500],
    )
    if kind == "plain":
        return chosen | draw.options(fragmenter=["simple", "span"])
    if kind == "unified":
        return chosen | draw.options(0.2, boundary_scanner=["word", "sentence"])
    return chosen | draw.options(
        0.15,
        boundary_scanner=["chars", "word", "sentence"],
        boundary_chars=[". ", " "],
        boundary_max_scan=[3, 50],
        fragment_offset=[0, 4],
        phrase_limit=[2],
        matched_fields=[["body", "body.stems"]],
    )


def highlights(body: Json) -> dict[str, Json]:
    return {
        f"{hit['_id']} {field}": fragments
        for hit in body["hits"]["hits"]
        for field, fragments in hit.get("highlight", {}).items()
    }


def differing(ours: Answer, theirs: Answer) -> list[tuple[Json, Json]]:
    if ours.status != 200 or theirs.status != 200:
        return [(None, None)]
    mine, other = highlights(ours.body), highlights(theirs.body)
    pairs = [(mine.get(key), other.get(key)) for key in mine | other]
    return [pair for pair in pairs if pair[0] != pair[1]]


def is_opening(fragments: Json) -> bool:
    return len(fragments or []) == 1 and "<em>" not in fragments[0] and "[" not in fragments[0]


def runs_on(mine: Json, other: Json) -> bool:
    if not mine or not other or len(mine) != len(other) or mine[0] != other[0]:
        return False
    return all(its == own or its.startswith(own + " ") for own, its in zip(mine, other))


def differs_only_in_ties(mine: Json, other: Json) -> bool:
    def marked_terms(fragment: str) -> int:
        return len(set(re.findall(r"(?:<em>|\[)(\w+)", fragment.lower())))

    if not mine or not other or sorted(mine) != sorted(other):
        return False
    return list(map(marked_terms, mine)) == list(map(marked_terms, other))


def excuse_field(own: Json, mine: Json, other: Json) -> str | None:
    if own["type"] == "fvh" and "order" in own and runs_on(mine, other):
        return "the peer's fvh runs on into a value that it has read for a better fragment"
    if own["type"] == "plain" and "order" in own and differs_only_in_ties(mine, other):
        return "the peer's plain orders fragments of equal score in another way"
    if "no_match_size" not in own or not is_opening(mine):
        return None
    if own["type"] == "fvh" and other is None:
        return "the peer's fvh has no opening for a short first value"
    if own["type"] == "plain" and [html.unescape(mine[0])] == other:
        return "the peer's plain does not encode an opening"
    return None


def excuse(own: Json, ours: Answer, theirs: Answer) -> str | None:
    """Each field that differs needs a reason of its own."""
    reasons = [excuse_field(own, *pair) for pair in differing(ours, theirs)]
    return reasons[0] if reasons and all(reasons) else None


def loses_a_lone_term(query: str) -> bool:
    """Once there is a phrase, the peer's unified does not mark a `terms` query of one term."""
    lists = re.findall(r'"terms": \{"[^"]+": (\[[^]]*\])', query)
    has_lone_term = any(len(set(json.loads(each))) == 1 for each in lists)
    return has_lone_term and has_phrase(query)


def has_phrase(query: str) -> bool:
    return "phrase" in query or '\\"' in query


def marked_query(draw: Draw, field: str, kind: str) -> Json:
    query = text_query(draw, field, kind)
    while kind == "unified" and loses_a_lone_term(json.dumps(query)):
        query = text_query(draw, field, kind)
    return query


def avoid_faults_of_plain(own: Json, request: str) -> None:
    if "fuzzy" in request:  # The peer orders by rounded differences, which is no order.
        own.pop("order", None)
    if "match_phrase" in request:  # It takes the end of one text's phrase into the next text.
        own["fragmenter"] = "simple"


def search(draw: Draw) -> Case:
    kind = draw.choice(["unified", "unified", "plain", "fvh"])
    field = "body" if kind == "fvh" else draw.choice(["body", "body.bare", "body.stems", "notes"])
    own = options(draw, kind)
    if draw.chance(0.1):
        own["highlight_query"] = marked_query(draw, field, kind)
    section: Json = {"fields": {draw.choice([field, field, field, "*"]): own}}
    section |= draw.options(0.15, encoder=["html"])
    # The peer's fvh takes the terms of a pattern from the dictionary of the query's own field.
    if draw.chance(0.15) and not (kind == "fvh" and "*" in section["fields"]):
        section["require_field_match"] = False
    if draw.chance(0.15):
        section |= {"pre_tags": ["["], "post_tags": ["]"]}
    body = {"query": marked_query(draw, field, kind), "sort": "serial", "size": 5}
    if kind == "plain":
        avoid_faults_of_plain(own, json.dumps([body, own]))
    return Case(
        body | {"highlight": section},
        view=highlights,
        explain=lambda ours, theirs: excuse(own, ours, theirs),
    )


def awkward_prose(draw: Draw) -> Index:
    documents = [
        {"serial": serial, "body": values(draw), "notes": values(draw), "tags": draw.text().split()}
        for serial in range(30)
    ]
    definition = {"settings": {"number_of_shards": 1}, "mappings": {"properties": FIELDS}}
    return Index(definition, documents, search)


def is_highlighted_by_peer(query: str) -> bool:
    """The peer does not look into some queries at all, nor into others once there is a phrase."""
    hides_terms = any(kind in query for kind in ("function_score", "intervals", "combined_fields"))
    if "more_like_this" in query or "wrapper" in query or loses_a_lone_term(query):
        return False
    return not (has_phrase(query) and hides_terms)


def any_query(draw: Draw) -> Case:
    query = draw.query()
    while not is_highlighted_by_peer(json.dumps(query)):
        query = draw.query()
    section: Json = {"fields": {"body": {}, "title": {}, "tags": {}, "comments.text": {}}}
    return Case({"query": query, "size": 5, "_source": False, "highlight": section})


def all_queries(draw: Draw) -> Index:
    return library.index(draw, any_query)


SCENARIOS = [awkward_prose, awkward_prose, awkward_prose, all_queries]
