"""Exact queries on every type of field, the fields of hits, and `_field_caps`."""

import copy

import library
from model import Case, Draw, Index, Json, Maker

NANOS_FORMAT = "strict_date_optional_time_nanos||epoch_millis"


def address(draw: Draw) -> str:
    return f"10.0.{draw.randint(0, 3)}.{draw.randint(0, 9)}" if draw.chance(0.8) else "2001:db8::7"


def nanos(draw: Draw) -> str:
    digits = draw.choice(["", ".5", ".123", ".123456", ".123456789", ".000000001"])
    return f"2024-03-0{draw.randint(1, 3)}T10:00:0{draw.randint(0, 2)}{digits}Z"


def french_date(draw: Draw) -> str:
    return f"{draw.randint(1, 28)} {draw.choice(['janvier', 'août', 'décembre'])} 2024"


def shouted(draw: Draw) -> str:
    return draw.word().capitalize() if draw.chance(0.3) else draw.word()


VALUES: dict[str, Maker[Json]] = {
    "scaled": lambda draw: draw.randint(-30, 130) / 100,
    "unsigned": lambda draw: draw.choice([0, 2**63 - 5, 2**64 - 10]) + draw.randint(0, 9),
    "half": lambda draw: draw.randint(-20, 20) / 4,
    "small": lambda draw: draw.randint(-9, 9),
    "nanos": nanos,
    "french": french_date,
    "host": address,
    "flag": lambda draw: draw.chance(0.5),
    "tag": shouted,
    "pattern": shouted,
    "note": lambda draw: draw.word(),
}

BOUNDS: dict[str, Maker[Json]] = {
    "integer_range": lambda draw: draw.randint(-20, 20),
    "long_range": lambda draw: draw.randint(-20, 20) * 2**40,
    "float_range": lambda draw: draw.randint(-20, 20) / 10,
    "double_range": lambda draw: draw.randint(-20, 20) / 10,
    "date_range": library.date,
    "ip_range": lambda draw: f"10.0.{draw.randint(0, 3)}.{draw.randint(0, 9)}",
}


def properties(draw: Draw) -> Json:
    words = {"type": "token_count", "analyzer": "stop"}
    return {name: {"type": name} for name in BOUNDS} | {
        "serial": {"type": "integer"},
        # No `null_value`: OpenSearch leaves it out of `fields` for this type alone.
        "scaled": {"type": "scaled_float", "scaling_factor": 100},
        "unsigned": {"type": "unsigned_long"},
        "half": {"type": "half_float"},
        "small": {"type": "byte", "ignore_malformed": True} | draw.options(null_value=[3]),
        "nanos": {"type": "date_nanos", "format": NANOS_FORMAT},
        "french": {"type": "date", "format": "d MMMM yyyy", "locale": "fr"},
        "host": {"type": "ip"},
        "flag": {"type": "boolean"},
        "tag": {"type": "keyword", "copy_to": "box.copy"}
        | draw.options(normalizer=["lowercase"], null_value=["none"]),
        "label": {"type": "alias", "path": "tag"},
        "pattern": {"type": "wildcard", "doc_values": True},
        "kind": {"type": "constant_keyword", "value": "fox"},
        "note": {"type": "match_only_text"},
        "title": {
            "type": "text",
            "fields": {"words": words | draw.options(0.5, enable_position_increments=[False])},
        },
        "place": {"type": "geo_point"},
        "box": {"properties": {"copy": {"type": "keyword"}, "size": {"type": "double"}}},
        "labels": {"type": "flattened"},
    }


def span(draw: Draw, name: str) -> Json:
    low, high = sorted(BOUNDS[name](draw) for _ in range(2))
    ends = {draw.choice(["gt", "gte"]): low, draw.choice(["lt", "lte"]): high}
    return {key: value for key, value in ends.items() if draw.chance(0.85)}


def some(draw: Draw, make: Maker[Json]) -> Json:
    return [make(draw) for _ in range(draw.randint(0, 3))] if draw.chance(0.3) else make(draw)


def document(draw: Draw, serial: int, has_several_ranges: bool) -> Json:
    whole = {name: some(draw, make) if draw.chance(0.9) else None for name, make in VALUES.items()}
    for name in BOUNDS:
        spans = [span(draw, name) for _ in range(draw.randint(1, 3))]
        whole[name] = spans if has_several_ranges else spans[0]
    whole |= {
        "title": draw.text(1, 5),
        "place": some(draw, library.point),
        "box.size": draw.randint(0, 999) / 40,
        "labels": {"color": draw.word(), "deep": {"name": draw.word()}},
    }
    kept = {key: value for key, value in whole.items() if draw.chance(0.8)}
    return {"serial": serial, "kind": "fox"} | kept


def on_values(draw: Draw) -> Json:
    name = draw.choice(list(VALUES))
    make = VALUES[name]
    field = "label" if name == "tag" and draw.chance(0.5) else name
    ends = {draw.choice(["gt", "gte"]): make(draw), draw.choice(["lt", "lte"]): make(draw)}
    choices: list[Json] = [
        {"term": {field: make(draw)}},
        {"terms": {field: [make(draw) for _ in range(3)]}},
        {"exists": {"field": field}},
    ]
    if name not in ("flag", "pattern"):
        choices.append({"range": {field: dict(draw.sample(sorted(ends.items()), 1))}})
    return draw.choice(choices)


def on_ranges(draw: Draw) -> Json:
    name = draw.choice(list(BOUNDS))
    if draw.chance(0.2):
        return {"term": {name: BOUNDS[name](draw)}}
    relation = draw.options(0.8, relation=["within", "contains", "INTERSECTS"])
    return {"range": {name: span(draw, name) | relation}}


def on_others(draw: Draw) -> Json:
    any_case = {"value": draw.word().upper(), "case_insensitive": True}
    choices = [
        {"term": {draw.choice(["tag", "title", "note"]): any_case}},
        {"term": {"kind": draw.word()}},
        {"range": {"title.words": {"gte": draw.randint(0, 5)}}},
        {"term": {draw.choice(["labels", "labels.color", "labels.deep.name"]): draw.word()}},
        {"exists": {"field": draw.choice(["labels", "labels.color", "box", "ip_r*", "place"])}},
        {"term": {"box.copy": draw.word()}},
        {"match_phrase": {"note": draw.text(1, 1)}},
    ]
    return draw.choice(choices)


def exact_search(draw: Draw) -> Case:
    clauses = [draw.choice([on_values, on_ranges, on_others])(draw) for _ in range(2)]
    query = {"bool": {"filter": clauses[: draw.choice([1, 1, 2])]}}
    return Case({"query": query, "sort": "serial", "size": 30, "_source": False})


def comparable_hits(body: Json) -> Json:
    """OpenSearch has no `ignored_field_values`, orders unsigned doc values as signed, reads a
    wildcard field from doc values, and puts a constant in an array of its own."""
    found = [hit.get("fields", {}) for hit in body["hits"]["hits"]]
    for fields in found:
        fields.update({name: sorted(fields[name]) for name in {"unsigned"} & fields.keys()})
        fields.update({name: sorted(set(fields[name])) for name in {"pattern"} & fields.keys()})
        if fields.get("kind") == [["fox"]]:
            fields["kind"] = ["fox"]
    return found


def fetching_search(draw: Draw) -> Case:
    dated = {"field": "nanos", "format": draw.choice(["epoch_millis", "yyyy/DDD HH:mm:ss.SSSSS"])}
    both = [*VALUES, "label", "title.words", "box.s*", "place", "missing", dated]
    wkt = {"field": "place", "format": "wkt"}
    decimal = {
        "field": draw.choice(["box.size", "scaled", "small"]),
        "format": draw.choice(["#.0", "0.00", "#,##0.#", "0.0E0", "#%", "000"]),
    }
    body: Json = {"sort": "serial", "from": draw.randint(0, 15), "size": 5, "_source": False}
    if draw.chance(0.5):
        body["fields"] = draw.sample([*both, *BOUNDS, "title", "kind", wkt], 3)
    else:
        body["docvalue_fields"] = draw.sample([name for name in both if name != "note"], 2)
        body["docvalue_fields"] += [decimal] if draw.chance(0.4) else []
    return Case(body, view=comparable_hits)


def comparable_capabilities(body: Json) -> Json:
    """OpenSearch does not say which fields are metadata."""
    for types in body["fields"].values():
        for capability in types.values():
            capability.pop("metadata_field", None)
    return body


def capabilities(draw: Draw) -> Case:
    names = draw.sample(["s*", "*_range", "t*", "label", "box.*", "place", "nanos", "none"], 2)
    dates = {"range": {"nanos": {draw.choice(["gt", "lt"]): draw.choice(["2020", "2030"])}}}
    body = {"index_filter": draw.choice([dates, {"term": {"none": 1}}, {"term": {"tag": "x"}}])}
    path = f"_field_caps?fields={','.join(names)}"
    return Case(body if draw.chance(0.5) else None, path, view=comparable_capabilities)


def typed_fields(draw: Draw) -> Index:
    definition: Json = {"mappings": {"properties": properties(draw)}}
    peer = copy.deepcopy(definition)
    peer["mappings"]["properties"]["labels"] = {"type": "flat_object"}
    has_several_ranges = draw.chance(0.5)
    count = draw.choice([30, 200])
    documents = [document(draw, serial, has_several_ranges) for serial in range(count)]
    cases = [exact_search] * 6 + [fetching_search] * 3 + [capabilities]
    return Index(definition, documents, lambda each: each.choice(cases)(each), peer)


def typed_search(draw: Draw) -> Case:
    field = draw.choice(["name", "name._2gram", "name._3gram", "name._index_prefix"])
    text = draw.text(1, 3)
    fields = ["name", "name._2gram", "name._3gram"]
    choices = [
        {"match": {field: text}},
        {"prefix": {field: text[: draw.randint(1, 9)]}},
        {"multi_match": {"query": text[:-1], "type": "bool_prefix", "fields": fields}},
    ]
    return Case({"query": draw.choice(choices), "_source": False})


def search_as_you_type(draw: Draw) -> Index:
    name = {"type": "search_as_you_type"} | draw.options(max_shingle_size=[2, 4])
    documents = [{"name": draw.text(1, 6)} for _ in range(80)]
    return Index({"mappings": {"properties": {"name": name}}}, documents, typed_search)


SCENARIOS = [typed_fields, typed_fields, typed_fields, search_as_you_type]
