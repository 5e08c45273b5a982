"""The `intervals` query."""

import re

import library
from model import Case, Draw, Index, Json

RELATIONS = (
    "containing contained_by overlapping not_containing not_contained_by not_overlapping before "
    "after"
).split()


def arrangement(draw: Draw) -> dict[str, Json]:
    mode = draw.options(0.7, mode=["ordered", "ordered", "unordered", "unordered_no_overlap"])
    order = mode or draw.options(0.5, ordered=[True, False])
    return order | draw.options(0.5, max_gaps=[-1, 0, 1, 3, 10])


def pattern(draw: Draw) -> Json:
    word = draw.word()
    spelling = draw.options(fuzziness=[1, 2], prefix_length=[1], transpositions=[False])
    choices = [
        {"prefix": {"prefix": word[: draw.randint(1, 3)].upper()}},
        {"wildcard": {"pattern": draw.choice([f"*{word[-2:]}", f"?{word[1:]}"])}},
        {"regexp": {"pattern": f"{word[0]}.*[{word[-1]}s]"}},
        {"fuzzy": {"term": word + draw.choice(["", "s"])} | spelling},
    ]
    return draw.choice(choices)


def rule(draw: Draw, depth: int) -> Json:
    if draw.chance(0.12):
        return pattern(draw)
    if depth == 0 or draw.chance(0.4):
        kind = "match"
        options = {"query": draw.text(1, 3 if depth > 0 else 2)} | arrangement(draw)
        options |= draw.options(0.07, analyzer=["english", "stop"], use_field=["title"])
        if "analyzer" in options:
            options["query"] += " fox"  # OpenSearch fails on a text of which no term is left.
    else:
        kind = draw.choice(["all_of", "any_of"])
        options = {"intervals": [rule(draw, depth - 1) for _ in range(draw.choice([1, 2, 2, 3]))]}
        options |= arrangement(draw) if kind == "all_of" else {}
    if depth > 0 and draw.chance(0.35):
        options["filter"] = {draw.choice(RELATIONS): rule(draw, depth - 1)}
    return {kind: options}


def intervals(draw: Draw) -> Json:
    return {"intervals": {"body": rule(draw, 2) | draw.options(0.2, boost=[0.5, 3])}}


def search(draw: Draw) -> Case:
    return Case({"query": intervals(draw), "size": 30, "_source": False})


def searches(draw: Draw) -> Index:
    return library.index(draw, search)


def synonym_search(draw: Draw) -> Case:
    text = f"{draw.text(0, 2)} {draw.choice(['fox', 'new york', 'city'])} {draw.text(0, 1)}"
    options = {"query": text, "analyzer": "alike"} | arrangement(draw)
    # OpenSearch miscounts the gaps of a repeated rule that matches several words.
    if re.search(r"(?:(?:new york|city) ){2}|(?:(?:quick brown|red) ){2}", text + " "):
        options.pop("max_gaps", None)
    return Case({"query": {"intervals": {"body": {"match": options}}}, "_source": False})


def synonyms(draw: Draw) -> Index:
    index = library.index(draw, synonym_search)
    # Beside synonyms of several words, OpenSearch keeps only the first of those of one word.
    rules = ["new york, city", "quick brown, red"]
    index.definition["settings"]["analysis"] = {
        "analyzer": {"alike": {"tokenizer": "standard", "filter": ["alike"]}},
        "filter": {"alike": {"type": "synonym_graph", "synonyms": rules}},
    }
    return index


QUERIES = [intervals]
SCENARIOS = [searches, searches, synonyms]
