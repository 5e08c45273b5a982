"""Prefixes, wildcards, regular expressions and fuzzy terms."""

import library
from model import Case, Draw, Index, Json

REWRITES = (
    "constant_score constant_score_boolean scoring_boolean top_terms_3 top_terms_boost_4 "
    "top_terms_blended_freqs_5"
).split()
LETTERS = "aabbcd01é語😀A"


def misspelled(draw: Draw, word: str, letters: str = "aeioursté") -> str:
    for _ in range(draw.randint(0, 2)):
        at = draw.randrange(len(word))
        head, tail = word[:at], word[at:]
        edits = [draw.choice(letters) + tail, draw.choice(letters) + tail[1:], tail[1:]]
        word = head + draw.choice(edits + [tail[1:2] + tail[:1] + tail[2:]]) or word
    return word


def wildcard_of(draw: Draw, word: str) -> str:
    blurred = "".join(draw.choice("*?") if draw.chance(0.25) else letter for letter in word)
    cut = draw.randrange(len(word))
    return draw.choice([blurred, blurred, "*" + word[cut:], f"*{word[cut:][:2]}*", "\\" + word])


def operand(draw: Draw, depth: int) -> str:
    if depth > 0 and draw.chance(0.3):
        return f"({regexp_of(draw, depth - 1)})"
    low = draw.choice(["0", "1", "01", "10", "007"])
    special = [".", ".", "@", "[a-c]", "[^ab]", "[é-語]", r"\d", r"\W", r"[\w語]", '"ab"', "()", "#"]
    special.append(f"<{low}-{draw.choice(['1', '11', '100'])}>")
    return draw.choice(list(LETTERS) + special)


def repeated(draw: Draw, part: str) -> str:
    # In Lucene, a star after what matches nothing does not even match the empty text.
    star = "" if set(part) & set("#&~") else "*"
    return part + draw.choice(["", "", "", "", star, "+", "?", "{2}", "{1,}", "{0,2}"])


def regexp_of(draw: Draw, depth: int = 2) -> str:
    parts = [repeated(draw, operand(draw, depth)) for _ in range(draw.randint(1, 3))]
    if depth > 0 and draw.chance(0.3):
        parts += [draw.choice("||&"), regexp_of(draw, depth - 1)]
    whole = "".join(parts)
    return f"~({whole})" if draw.chance(0.1) else whole


def common_options(draw: Draw) -> dict[str, Json]:
    return draw.options(0.4, rewrite=REWRITES) | draw.options(0.15, boost=[0.5, 3])


def fuzzy_options(draw: Draw) -> dict[str, Json]:
    options = common_options(draw) | draw.options(
        fuzziness=[0, 1, 2, "AUTO", "auto:2,4"],
        prefix_length=[1, 2, 9],
        max_expansions=[1, 3, 200],
        transpositions=[False],
    )
    # Two edits to a term of one letter give it a negative boost, on which Lucene then fails.
    if options.get("rewrite") in ("scoring_boolean", "constant_score_boolean"):
        options["fuzziness"] = draw.choice([0, 1])
    return options


def pattern(draw: Draw) -> Json:
    word = draw.word()
    cut = draw.randint(1, 3)
    kind, value = draw.choice(
        [
            ("prefix", word[:cut]),
            ("wildcard", wildcard_of(draw, word)),
            ("regexp", draw.choice([f"{word[:cut]}.*", f"[a-r]+{word[cut:]}", f"{word}|f.x(es)?"])),
        ]
    )
    return {kind: {draw.choice(["body", "title", "tags"]): {"value": value} | common_options(draw)}}


def fuzzy(draw: Draw) -> Json:
    options = {"value": misspelled(draw, draw.word())} | fuzzy_options(draw)
    return {"fuzzy": {draw.choice(["body", "title", "tags"]): options}}


def code(draw: Draw) -> str:
    return "".join(draw.choices(LETTERS, k=draw.randint(1, 7)))


def code_query(draw: Draw) -> Json:
    kind = draw.choice(["prefix", "wildcard", "regexp", "regexp", "fuzzy"])
    field = draw.choice(["code", "words", "prefixed" if kind == "prefix" else "words"])
    if kind == "fuzzy":
        value = misspelled(draw, code(draw), LETTERS)
        return {kind: {field: {"value": value} | fuzzy_options(draw)}}
    values = {
        "prefix": code(draw)[: draw.randint(1, 5)],
        "wildcard": wildcard_of(draw, code(draw)),
        "regexp": regexp_of(draw),
    }
    # OpenSearch measures a prefix in UTF-16, and so looks for one that `index_prefixes` lacks.
    if field == "prefixed" and "😀" in values[kind]:
        field = "words"
    options = {"value": values[kind]} | common_options(draw)
    # When OpenSearch ignores case, an empty group matches nothing.
    if field != "prefixed" and "()" not in values[kind]:
        options |= draw.options(0.2, case_insensitive=[True])
    if kind == "regexp":
        # In OpenSearch, unlike Elasticsearch 8, ALL leaves the complement out.
        if "~" in values[kind]:
            options["flags"] = "COMPLEMENT|INTERSECTION|INTERVAL|ANYSTRING|EMPTY"
        options |= draw.options(0.2, flags=["NONE", "INTERVAL|ANYSTRING", "intersection|empty"])
    # The two allow different numbers of clauses.
    if options.get("rewrite", "").endswith("boolean") and kind != "prefix":
        del options["rewrite"]
    return {kind: {field: options}}


def codes(draw: Draw) -> Index:
    """Dictionaries of a few thousand terms, close together and in all widths of UTF-8."""
    words = {"type": "text", "analyzer": "whitespace"}
    prefixed = words | {"index_prefixes": {"min_chars": 2, "max_chars": 4}}
    fields = {"code": {"type": "keyword"}, "words": words, "prefixed": prefixed}
    documents = [
        {name: " ".join(code(draw) for _ in range(draw.randint(1, 6))) for name in fields}
        | {"code": [code(draw) for _ in range(draw.randint(0, 4))]}
        for _ in range(draw.choice([50, 700]))
    ]
    definition = {"settings": {"number_of_shards": 1}, "mappings": {"properties": fields}}
    return Index(definition, documents, lambda d: Case({"query": code_query(d), "_source": False}))


def words(draw: Draw) -> Index:
    def case(draw: Draw) -> Case:
        return Case({"query": draw.choice([pattern, fuzzy])(draw), "_source": False})

    return library.index(draw, case)


QUERIES = [pattern, fuzzy]
SCENARIOS = [codes, words]
