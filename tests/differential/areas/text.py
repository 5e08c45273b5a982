"""Queries for text: the `match` family, query strings and `more_like_this`."""

import base64
import json
import re
from urllib.parse import urlencode

import library
from comparison import compare
from model import Answer, Case, Draw, Index, Json

MINIMUMS: list[Json] = [1, 2, -1, "50%", "75%", "-25%", "2<60%"]
FUZZY: dict[str, list[Json]] = {
    "fuzziness": [0, 1, 2, "AUTO", "AUTO:2,4"],
    "prefix_length": [0, 1, 3],
    "max_expansions": [2, 50],
    "fuzzy_transpositions": [False],
    "fuzzy_rewrite": ["constant_score", "top_terms_3"],
}
LIBRARY_FIELDS = ["title", "body", "tags", "title.raw"]
ANALYZED_FIELDS = "plain english stacked graph split paired prefixed typed whole".split()
ANALYSIS: Json = {
    "filter": {
        "same": {"type": "synonym", "synonyms": ["fast, quick", "fox, foxes, dog"]},
        "parts": {"type": "word_delimiter_graph", "catenate_words": True},
        "longer": {
            "type": "synonym_graph",
            "synonyms": ["city, new york", "fast, quick", "fox, red dog, lazy brown dog"],
        },
    },
    "analyzer": {
        "stacking": {"tokenizer": "standard", "filter": ["lowercase", "same"]},
        "branching": {"tokenizer": "standard", "filter": ["lowercase", "longer"]},
        "splitting": {"tokenizer": "whitespace", "filter": ["parts", "lowercase"]},
        "shingling": {"tokenizer": "standard", "filter": ["lowercase", "shingle"]},
    },
}


def weighted(draw: Draw, fields: list[str]) -> list[str]:
    chosen = draw.sample(fields, draw.randint(1, 3))
    return [name + draw.choice(["", "", "^2", "^1.5"]) for name in chosen]


def unfinished(draw: Draw) -> str:
    """A text whose last word may be cut short."""
    text = draw.text(1, 3)
    return text[: len(text) - draw.randint(0, 1)] + draw.choice(["", "", "", " "])


def misspelled(draw: Draw) -> str:
    """Near one word only. The spellings of a fuzzy term share a document frequency, and if another
    clause has one of them too, the peer's hash seed decides which frequency counts."""
    return draw.choice(["search", "saerch", "serch", "zearch", "jumps", "jmups", "naive", "naïev"])


def fuzzy(draw: Draw) -> Json:
    text = " ".join(misspelled(draw) for _ in range(draw.randint(1, 3)))
    return {"query": text, "fuzziness": "AUTO"} | draw.options(0.3, **FUZZY)


def logic(draw: Draw) -> Json:
    return draw.options(0.25, operator=["and", "OR"], minimum_should_match=MINIMUMS)


def one_field(draw: Draw, fields: list[str]) -> Json:
    kind, text, options = draw.choice(
        [
            ("match", draw.text(), logic(draw)),
            (draw.choice(["match", "match_bool_prefix"]), "", logic(draw) | fuzzy(draw)),
            ("match", draw.text(), draw.options(auto_generate_synonyms_phrase_query=[False])),
            ("match_phrase", draw.text(1, 3), draw.options(slop=[1, 3], zero_terms_query=["all"])),
            ("match_phrase_prefix", unfinished(draw), draw.options(slop=[2])),
            ("match_bool_prefix", unfinished(draw), logic(draw)),
        ]
    )
    options |= draw.options(0.1, boost=[0.5, 3], analyzer=["stop", "whitespace"])
    return {kind: {draw.choice(fields): {"query": text} | options}}


def many_fields(draw: Draw, fields: list[str]) -> Json:
    kind = draw.choice(
        ["best_fields", "most_fields", "cross_fields", "phrase", "phrase_prefix", "bool_prefix"]
    )
    body = {"query": unfinished(draw) if "prefix" in kind else draw.text(), "type": kind}
    options = logic(draw) | draw.options(tie_breaker=[0.3, 1], lenient=[True], boost=[2])
    if kind in ("best_fields", "most_fields", "bool_prefix") and draw.chance(0.2):
        options |= fuzzy(draw)
    if kind.startswith("phrase"):
        options |= draw.options(slop=[1, 2])
    if kind == "phrase_prefix":
        options["lenient"] = True
    return {"multi_match": body | {"fields": weighted(draw, fields)} | options}


def piece(draw: Draw) -> str:
    word = draw.word()
    plain = [word, word, word, word.upper(), f"{word}-{draw.word()}"]
    return draw.choice(
        [
            *plain,
            f'"{draw.text(1, 3)}"' + draw.choice(["", "", "~1", "~3"]),
            word[: draw.randint(1, 4)].capitalize() + "*",
            misspelled(draw) + draw.choice(["~", "~1", "~2"]),
        ]
    )


def lucene_clause(draw: Draw, fields: list[str], depth: int) -> str:
    word = draw.word()
    low, high = sorted([draw.word(), draw.word()])
    rare = [
        f"{word[0]}?{word[2:].upper()}",
        f"*{word[1:]}",
        f"/{word[:2]}[a-z]*/",
        f"{draw.choice('[{')}{low.upper()} TO {draw.choice([high, '*'])}{draw.choice(']}')}",
        "*",
    ]
    if draw.chance(0.1):
        return draw.choice(
            [
                f"stars:{draw.choice(['', '>', '>=', '<', '<='])}{draw.randint(0, 20)}",
                f"stars:[{draw.randint(0, 9)} TO {draw.randint(5, 20)}}}",
                f"added:[* TO {library.date(draw)[:10]}]",
                f"_exists_:{draw.choice(fields)}",
            ]
        )
    if depth < 2 and draw.chance(0.2):
        body = f"({lucene(draw, fields, depth + 1)})"
    else:
        body = draw.choice(rare) if draw.chance(0.15) else piece(draw)
    field = f"{draw.choice(fields)}:" if draw.chance(0.25) else ""
    return field + body + (draw.choice(["^2", "^0.5"]) if draw.chance(0.15) else "")


def lucene(draw: Draw, fields: list[str], depth: int = 0) -> str:
    parts = []
    for place in range(draw.randint(1, 4)):
        joint = draw.choice([" "] * 5 + [" AND ", " OR ", " && ", " || "]) if place else ""
        mark = draw.choice([""] * 8 + ["+", "-", "NOT ", "!"])
        parts.append(joint + mark + lucene_clause(draw, fields, depth))
    return "".join(parts)


def simple(draw: Draw, depth: int = 0) -> str:
    parts = []
    for _ in range(draw.randint(1, 4)):
        body = f"({simple(draw, depth + 1)})" if depth < 2 and draw.chance(0.15) else piece(draw)
        parts.append(draw.choice([""] * 6 + ["-", "--"]) + body)
        parts.append(draw.choice([" ", " ", " + ", " | ", "|", "+"]))
    return "".join(parts[:-1])


def garbled(draw: Draw, text: str) -> str:
    """Sometimes with a stray operator."""
    place = draw.randint(0, len(text))
    stray = draw.choice('()"+-|*\\ ') if draw.chance(0.15) else ""
    return text[:place] + stray + text[place:]


def string_options(draw: Draw) -> Json:
    return draw.options(default_operator=["and", "or"]) | draw.options(
        0.12,
        minimum_should_match=MINIMUMS,
        analyze_wildcard=[True],
        fuzzy_prefix_length=[1],
        fuzzy_max_expansions=[3],
        fuzzy_transpositions=[False],
        quote_field_suffix=[".raw"],
        auto_generate_synonyms_phrase_query=[False],
        boost=[2],
    )


def query_string(draw: Draw, fields: list[str]) -> Json:
    places: list[Json] = [{"fields": weighted(draw, fields)}, {"default_field": fields[1]}]
    options = string_options(draw) | draw.options(
        0.12,
        type=["most_fields", "cross_fields", "phrase"],
        tie_breaker=[0.4],
        phrase_slop=[2],
        fuzziness=[1],
        fuzzy_rewrite=["constant_score"],
        rewrite=["scoring_boolean", "constant_score"],
        time_zone=["+05:00"],
        enable_position_increments=[False],
        lenient=[True],
    )
    options |= draw.options(0.03, escape=[True], allow_leading_wildcard=[False])
    if "typed" in fields:  # Unless told, the peer scores prefixes there, and only there, by BM25.
        options.setdefault("rewrite", "constant_score")
    return {"query_string": {"query": lucene(draw, fields)} | draw.choice(places) | options}


def simple_query_string(draw: Draw, fields: list[str]) -> Json:
    body = {"query": garbled(draw, simple(draw)), "fields": weighted(draw, fields)}
    flags = draw.options(0.2, flags=["NONE", "AND|OR|WHITESPACE", "PHRASE|PREFIX|NOT|WHITESPACE"])
    return {"simple_query_string": body | string_options(draw) | flags}


def full_text(draw: Draw) -> Json:
    if draw.chance(0.3):
        return one_field(draw, ["title", "body"])
    return draw.choice([many_fields, query_string, simple_query_string])(draw, LIBRARY_FIELDS)


def combined_fields(draw: Draw) -> Json:
    """Not for other areas: the peer's global statistics leave out shards that lack the term. It
    also applies `minimum_should_match` to a lone word, as Elasticsearch does not."""
    fields = ["title" + draw.choice(["", "^2"]), "body"]
    return {"combined_fields": {"query": draw.text(2), "fields": fields} | logic(draw)}


def wrapper(draw: Draw) -> Json:
    return {"wrapper": {"query": base64.b64encode(json.dumps(draw.query()).encode()).decode()}}


def example(draw: Draw) -> Json:
    stored = {"_id": str(draw.randint(0, 25))}
    return draw.choice([draw.text(3, 20), stored, {"doc": {"body": draw.text(3, 20)}}])


def more_like_this(draw: Draw) -> Json:
    """There are fewer words than `max_query_terms`, since the peer breaks ties by hash."""
    body = {
        "like": [example(draw) for _ in range(draw.randint(1, 3))],
        "fields": draw.sample(LIBRARY_FIELDS, draw.randint(1, 3)),
        "min_term_freq": draw.choice([1, 1, 2]),
        "max_query_terms": 40,
    }
    options = draw.options(
        0.25,
        unlike=[example(draw)],
        min_doc_freq=[1, 3],
        max_doc_freq=[15],
        min_word_length=[4],
        max_word_length=[5],
        stop_words=[["the", "fox"]],
        minimum_should_match=MINIMUMS,
        boost_terms=[1, 2.5],
        include=[True],
    )
    return {"more_like_this": body | options}


def counts_only_terms(ours: Answer, theirs: Answer) -> str | None:
    """OpenSearch finds a text of only stop words, but leaves it out of the total."""
    if ours.status != 200 or theirs.status != 200:
        return None
    mine, other = ours.body["hits"], theirs.body["hits"]
    same_hits = compare(".hits.hits", mine["hits"], other["hits"]) is None
    is_short = other["total"]["value"] < mine["total"]["value"]
    return "OpenSearch counts too few for `exists`" if same_hits and is_short else None


def search_for(wanted: Json) -> Case:
    text = str(wanted.get("query_string", {}).get("query"))
    is_exists = re.fullmatch(r"[+(]*((\w+:)?\*|_exists_:\w+)[)^.\d]*", text)
    explain = counts_only_terms if is_exists else None
    return Case({"query": wanted, "size": 20, "_source": False}, explain=explain)


def library_case(draw: Draw) -> Case:
    if draw.chance(0.15):
        asked = {"q": garbled(draw, lucene(draw, LIBRARY_FIELDS))}
        asked |= draw.options(df=["body"], default_operator=["AND"], analyzer=["simple"])
        return Case({"_source": False}, f"_search?{urlencode(asked)}")
    if draw.chance(0.1):
        kind = draw.choice(["multi_match", "query_string", "simple_query_string"])
        fields = draw.options(0.5, fields=[["*"], ["t*"], ["title*^2", "*"]])
        return search_for({kind: {"query": draw.choice([piece(draw), "7", "2024"])} | fields})
    if draw.chance(0.05):
        return search_for({"match": {"body": fuzzy(draw) | {"query": draw.word()}}})
    if draw.chance(0.1):
        text = garbled(draw, lucene(draw, LIBRARY_FIELDS))
        wanted = {"query_string": {"query": text, "default_field": "body"}}
        return Case({"query": wanted}, "_validate/query")
    return search_for(draw.choice([full_text] * 6 + [combined_fields, more_like_this])(draw))


def library_texts(draw: Draw) -> Index:
    return library.index(draw, library_case)


def analyzed_case(draw: Draw) -> Case:
    if draw.chance(0.5):
        return search_for(one_field(draw, ANALYZED_FIELDS + ["typed._2gram"]))
    make = draw.choice([many_fields, query_string, simple_query_string])
    return search_for(make(draw, ANALYZED_FIELDS))


def analyzed_texts(draw: Draw) -> Index:
    """Fields with synonyms, stop words, shingles, and indices of word pairs and prefixes."""
    properties = {
        "plain": {"type": "text"},
        "english": {"type": "text", "analyzer": "english"},
        "stacked": {"type": "text", "analyzer": "simple", "search_analyzer": "stacking"},
        "graph": {"type": "text", "analyzer": "simple", "search_analyzer": "branching"},
        "split": {"type": "text", "search_analyzer": "splitting", "analyzer": "standard"},
        "paired": {"type": "text", "index_phrases": True},
        "prefixed": {"type": "text", "index_prefixes": {}},
        "typed": {"type": "search_as_you_type"},
        "whole": {"type": "text", "analyzer": "shingling"},
    }
    definition = {
        "settings": {"number_of_shards": 1, "analysis": ANALYSIS},
        "mappings": {"properties": properties},
    }
    documents = [{name: draw.text(1, 12) for name in properties} for _ in range(150)]
    return Index(definition, documents, analyzed_case)


QUERIES = [full_text, full_text, wrapper]
SCENARIOS = [library_texts, library_texts, analyzed_texts]
