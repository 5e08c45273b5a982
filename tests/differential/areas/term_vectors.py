"""The terms of stored and made-up documents."""

import library
from model import Case, Draw, Index, Json


def vectors(draw: Draw) -> Case:
    flags = ["positions", "offsets", "field_statistics", "term_statistics"]
    body: Json = {flag: draw.chance(0.5) for flag in flags if draw.chance(0.5)}
    body["fields"] = draw.sample(["title", "title.raw", "body", "tags", "stars", "b*"], 2)
    # Not both: OpenSearch filters a term that the index lacks by another term's frequency.
    body |= draw.options(per_field_analyzer=[{"body": "whitespace"}]) or draw.options(
        filter=[{"min_term_freq": 2}, {"min_word_length": 4, "max_doc_freq": 15}]
    )
    if draw.chance(0.2):
        return Case({"ids": ["1", "3", "1000"], "parameters": body}, "_mtermvectors")
    return Case(body, f"_termvectors/{draw.randrange(22)}")


def term_vectors(draw: Draw) -> Index:
    return library.index(draw, vectors)


SCENARIOS = [term_vectors]
