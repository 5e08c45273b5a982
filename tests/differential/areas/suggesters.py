"""The term, phrase and completion suggesters."""

from areas.patterns import misspelled
from model import Answer, Case, Draw, Index, Json

DISTANCES = ["internal", "damerau_levenshtein", "levenshtein", "jaro_winkler", "ngram"]
SHINGLES = {"type": "shingle", "min_shingle_size": 2, "max_shingle_size": 3}
ANALYSIS = {
    "filter": {"grams": SHINGLES, "same": {"type": "synonym", "synonyms": ["quick, fast"]}},
    "analyzer": {
        "grams": {"tokenizer": "standard", "filter": ["lowercase", "grams"]},
        "backward": {"tokenizer": "standard", "filter": ["lowercase", "reverse"]},
        "same": {"tokenizer": "standard", "filter": ["lowercase", "same"]},
    },
}
COLOURS = ["red", "reddish", "green", "blue"]


def typed(draw: Draw, most: int, rate: float = 0.6) -> str:
    words = draw.text(1, most).split()
    return " ".join(misspelled(draw, word) if draw.chance(rate) else word for word in words)


def spelling_options(draw: Draw) -> dict[str, Json]:
    return draw.options(
        suggest_mode=["popular", "always"],
        size=[1, 3, 8],
        sort=["frequency"],
        string_distance=DISTANCES,
        accuracy=[0.1, 0.7],
        max_edits=[1],
        max_inspections=[1, 2],
        max_term_freq=[0.5, 5, 1000],
        min_doc_freq=[0.02, 2],
        prefix_length=[0, 2],
        min_word_length=[1, 3],
    )


def generator(draw: Draw) -> Json:
    backward = {"field": "body.backward", "pre_filter": "backward", "post_filter": "backward"}
    return draw.choice([{"field": "body"}, {"field": "body"}, backward]) | spelling_options(draw)


def phrase(draw: Draw) -> Json:
    lambdas = {"unigram_lambda": 0.2, "bigram_lambda": 0.3, "trigram_lambda": 0.5}
    source = {"match_phrase": {"{{field}}": "{{suggestion}}"}}
    collate = {"query": {"source": source}, "params": {"field": "body"}}
    options = draw.options(
        size=[1, 8],
        shard_size=[3, 12],
        gram_size=[1, 2, 3],
        confidence=[0, 0.5, 2],
        max_errors=[0.9, 1, 3],
        real_word_error_likelihood=[0.5],
        highlight=[{"pre_tag": "<", "post_tag": ">"}],
        smoothing=[{"laplace": {"alpha": 0.7}}, {"stupid_backoff": {"discount": 0.2}}]
        + [{"linear": lambdas}],
        collate=[collate, collate | {"prune": True}],
    )
    if draw.chance(0.6):
        options["direct_generator"] = [generator(draw) for _ in range(draw.randint(1, 2))]
    options |= draw.options(0.1, analyzer=["same"], token_limit=[3], force_unigrams=[False])
    return {"field": draw.choice(["body", "body.grams", "body.grams"])} | options


def correction(draw: Draw) -> Case:
    term = {"field": draw.choice(["body", "body", "tag"])} | spelling_options(draw)
    term |= draw.options(shard_size=[2, 9])
    chosen = draw.choice([{"term": term}, {"phrase": phrase(draw)}])
    body = {"suggest": {"text": typed(draw, 4), "fixed": chosen}}
    return Case(body, draw.choice(["_search", "_search?typed_keys"]))


def corrections(draw: Draw) -> Index:
    forms = {name: {"type": "text", "analyzer": name} for name in ("grams", "backward")}
    fields = {"body": {"type": "text", "fields": forms}, "tag": {"type": "keyword"}}
    settings = {"number_of_shards": draw.choice([1, 1, 3]), "analysis": ANALYSIS}
    documents = [{"body": typed(draw, 9, 0.15), "tag": typed(draw, 1)} for _ in range(150)]
    return Index({"settings": settings, "mappings": {"properties": fields}}, documents, correction)


def point(draw: Draw) -> Json:
    return {"lat": round(draw.uniform(50, 53), 3), "lon": round(draw.uniform(3, 7), 3)}


def wanted_contexts(draw: Draw) -> Json:
    colour = {"context": draw.choice(COLOURS)} | draw.options(boost=[2, 5], prefix=[True])
    place = {"context": point(draw)} | draw.options(boost=[3], precision=[2], neighbours=[[2]])
    return draw.choice([{"colour": [colour, "blue"]}, {"colour": colour}, {"place": [place]}])


def options_of(body: Json) -> list[Json]:
    """Which of a document's other contexts are listed depends on when each search stopped."""
    options = body["suggest"]["whole"][0]["options"]
    return [option | {"contexts": sorted(option.get("contexts", {}))} for option in options]


def found_fewer(ours: Answer, theirs: Answer) -> str | None:
    if ours.status != 200 or theirs.status != 200:
        return None
    mine, other = options_of(ours.body), options_of(theirs.body)
    if len(other) < len(mine) and other == mine[: len(other)]:
        return "Lucene spends several of its places on the inputs of one document"
    return None


def completion(draw: Draw, has_pairs: bool) -> Case:
    field = draw.choice(["name", "placed"])
    options = {"field": field} | draw.options(size=[1, 3, 12])
    # Lucene takes a document's second input as shown, and then skips other documents that have it.
    if field == "placed" or not has_pairs:
        options |= draw.options(skip_duplicates=[True])
    if field == "placed":
        options["contexts"] = wanted_contexts(draw)
    wanted = {"prefix": draw.text(1, 2)[: draw.randint(1, 8)]}
    if draw.chance(0.35):
        wanted = {"prefix": misspelled(draw, wanted["prefix"], "aeiou")}
        options["fuzzy"] = draw.options(
            fuzziness=[0, 2, "AUTO"],
            min_length=[1, 5],
            prefix_length=[0, 2],
            transpositions=[False],
            unicode_aware=[True],
        )
    elif draw.chance(0.2):
        wanted = {"regex": draw.choice(["[a-f]o", "qu(i|a)", "r.v", "(the|red).f", ".*ght"])}
    body = {"_source": draw.chance(0.2), "suggest": {"whole": wanted | {"completion": options}}}
    return Case(body, view=options_of, explain=found_fewer)


def completions(draw: Draw) -> Index:
    name = {"type": "completion"} | draw.options(
        0.4,
        analyzer=["stop", "standard"],
        preserve_separators=[False],
        preserve_position_increments=[False],
        max_input_length=[9],
    )
    contexts = [
        {"name": "colour", "type": "category", "path": "colour"},
        {"name": "place", "type": "geo", "precision": draw.choice([3, "150km"])},
    ]
    fields = {"name": name, "placed": name | {"contexts": contexts}, "colour": {"type": "keyword"}}
    shards = draw.choice([1, 1, 2])
    # What Lucene loses by a document's second input, another shard would hide from `found_fewer`.
    pairs = 0.3 if shards == 1 else 0
    weights = draw.sample(range(1, 100_000), 600)

    def entry() -> Json:
        return {"input": draw.text(1, 3).title(), "weight": weights.pop()}

    documents = [
        {
            "name": [entry(), entry()] if draw.chance(pairs) else entry(),
            "placed": entry() | {"contexts": {"place": point(draw)}},
            "colour": draw.choice(COLOURS),
        }
        for _ in range(140)
    ]
    settings = {"number_of_shards": shards}
    definition = {"settings": settings, "mappings": {"properties": fields}}
    return Index(definition, documents, lambda each: completion(each, pairs > 0))


SCENARIOS = [corrections, completions]
