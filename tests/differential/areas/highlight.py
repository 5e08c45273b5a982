"""Highlights of every type, with their options, on prose with awkward punctuation."""

import library
from model import Case, Draw, Index, Json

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
            words.insert(draw.randrange(len(words)), draw.choice(ODDITIES))
        sentence = " ".join(words)
        parts += [sentence.capitalize() if draw.chance(0.8) else sentence, draw.choice(ENDINGS)]
    return "".join(parts).strip()


def values(draw: Draw) -> Json:
    return [prose(draw, 3), prose(draw, 3)] if draw.chance(0.25) else prose(draw, 8)


def text_query(draw: Draw, field: str, depth: int = 0) -> Json:
    word, words = draw.word(), draw.text(2, 3)
    if depth < 2 and draw.chance(0.3):
        kinds = ["should", draw.choice(["must", "filter", "must_not"])]
        return {"bool": {kind: text_query(draw, field, depth + 1) for kind in kinds}}
    choices: list[Json] = [
        {"match": {field: draw.text(1, 4)}},
        {"match": {field: {"query": word, "boost": 3}}},
        {"match_phrase": {field: {"query": words, "slop": draw.choice([0, 0, 1, 4])}}},
        {"match_phrase_prefix": {field: f"{word} {draw.word()[:2]}"}},
        {"prefix": {field: word[:3]}},
        {"wildcard": {field: f"*{word[-2:]}"}},
        {"regexp": {field: f"{word[0]}.{{2,4}}"}},
        {"fuzzy": {field: word + "x"}},
        {"terms": {field: words.split()}},
        {"multi_match": {"query": words, "fields": [field, "notes", "tags"]}},
    ]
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


def search(draw: Draw) -> Case:
    kind = draw.choice(["unified", "unified", "plain", "fvh"])
    field = "body" if kind == "fvh" else draw.choice(["body", "body.bare", "body.stems", "notes"])
    own = options(draw, kind)
    if draw.chance(0.1):
        own["highlight_query"] = text_query(draw, field)
    section: Json = {"fields": {draw.choice([field, field, field, "*"]): own}}
    section |= draw.options(0.15, encoder=["html"], require_field_match=[False])
    if draw.chance(0.15):
        section |= {"pre_tags": ["["], "post_tags": ["]"]}
    body = {"query": text_query(draw, field), "sort": "serial", "size": 5, "_source": False}
    return Case(body | {"highlight": section})


def awkward_prose(draw: Draw) -> Index:
    documents = [
        {"serial": serial, "body": values(draw), "notes": values(draw), "tags": draw.text().split()}
        for serial in range(30)
    ]
    definition = {"settings": {"number_of_shards": 1}, "mappings": {"properties": FIELDS}}
    return Index(definition, documents, search)


def any_query(draw: Draw) -> Case:
    section: Json = {"fields": {"body": {}, "title": {}, "tags": {}, "comments.text": {}}}
    return Case({"query": draw.query(), "size": 5, "_source": False, "highlight": section})


def all_queries(draw: Draw) -> Index:
    return library.index(draw, any_query)


SCENARIOS = [awkward_prose, awkward_prose, awkward_prose, all_queries]
