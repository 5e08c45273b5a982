"""Sorts by every type of field, in plain and in sorted indices."""

import library
from model import Case, Draw, Index, Json

NUMBERS = ["small", "large", "ratio", "amount", "scaled"]
FIELDS: Json = {
    "serial": {"type": "integer"},
    "small": {"type": "short"},
    "large": {"type": "long"},
    "ratio": {"type": "float"},
    "amount": {"type": "double"},
    # OpenSearch misreads this type's index when a sort skips by it, and loses the best hits.
    "scaled": {"type": "scaled_float", "scaling_factor": 100, "index": False},
    "huge": {"type": "unsigned_long"},
    "flag": {"type": "boolean"},
    "day": {"type": "date"},
    "instant": {"type": "date_nanos"},
    "word": {"type": "keyword"},
    "address": {"type": "ip"},
    "place": {"type": "geo_point"},
}
PARTS: Json = {"type": "nested", "properties": {"cost": {"type": "long"}}}
OFFERS: Json = {
    "type": "nested",
    "properties": {
        "cost": {"type": "long"},
        "seller": {"type": "keyword"},
        "place": {"type": "geo_point"},
        "parts": PARTS,
    },
}


def values(draw: Draw) -> Json:
    return {
        "small": draw.randint(-9, 9),
        "large": draw.randint(-(10**12), 10**12),
        "ratio": draw.randint(-400, 400) / 8,
        "amount": draw.uniform(-50, 50),
        "scaled": round(draw.uniform(-9, 9), 2),
        "huge": draw.randint(1, 2**64 - 2),
        "flag": draw.chance(0.5),
        "day": library.date(draw),
        "instant": library.date(draw).replace("Z", f".{draw.randint(0, 10**9 - 1):09}Z"),
        "word": draw.word(),
        "address": f"10.0.{draw.randint(0, 3)}.{draw.randint(0, 20)}",
        "place": library.point(draw),
    }


def document(draw: Draw, serial: int) -> Json:
    several = [values(draw) for _ in range(4)]
    counts = {name: draw.choice([0, 1, 1, 1, 2, 4]) for name in several[0]}
    own = {name: [each[name] for each in several[:count]] for name, count in counts.items()}
    return own | {"serial": serial}


def offer(draw: Draw) -> Json:
    parts = [{"cost": draw.randint(0, 99)} for _ in range(draw.randint(0, 2))]
    whole = {"cost": draw.randint(0, 99), "seller": draw.word(), "place": library.point(draw)}
    return {key: value for key, value in whole.items() if draw.chance(0.8)} | {"parts": parts}


def direction(draw: Draw) -> Json:
    return draw.options(0.5, order=["asc", "desc"], missing=["_first", "_last"])


def by_number(draw: Draw) -> Json:
    options = direction(draw) | draw.options(0.6, mode=["min", "max", "sum", "avg", "median"])
    options |= draw.options(0.2, numeric_type=["long", "double"], missing=[3, "-2"])
    return {draw.choice(NUMBERS): options}


def by_date(draw: Draw) -> Json:
    options = direction(draw) | draw.options(mode=["min", "max"])
    name = draw.choice(["day", "instant"])
    # OpenSearch fails later shards if it reads nanoseconds as plain numbers.
    plain = ["long", "double"] if name == "day" else []
    options |= draw.options(0.4, numeric_type=["date", "date_nanos", *plain])
    # With several shards, OpenSearch never answers if missing nanoseconds are the least value.
    if name == "instant" or options.get("numeric_type") == "date_nanos":
        options["missing"] = "_first" if options.get("order") == "desc" else "_last"
    return {name: options}


def by_other(draw: Draw) -> Json:
    name = draw.choice(["word", "address", "flag", "huge", "absent"])
    unmapped = {"unmapped_type": draw.choice(["long", "keyword", "date", "double"])}
    modes = {} if name == "huge" else draw.options(mode=["min", "max"])
    return {name: direction(draw) | modes | unmapped}


def by_distance(draw: Draw) -> Json:
    origins = [library.point(draw) for _ in range(draw.choice([1, 1, 3]))]
    options = draw.options(
        order=["asc", "desc"],
        unit=["km", "mi"],
        mode=["min", "max", "avg", "median"],
        distance_type=["arc", "plane"],
    )
    return {"_geo_distance": {"place": origins} | options}


def by_nested(draw: Draw) -> Json:
    nested: Json = {"path": "offers"}
    if draw.chance(0.6):
        nested["filter"] = {"range": {"offers.cost": {"gte": draw.randint(0, 80)}}}
    parts: Json = {"path": "offers.parts"}
    if draw.chance(0.5):
        parts["filter"] = {"range": {"offers.parts.cost": {"lt": draw.randint(20, 99)}}}
    summed = direction(draw) | draw.options(0.6, mode=["min", "max", "sum", "avg"])
    return draw.choice(
        [
            {"offers.cost": summed | {"nested": nested | draw.options(max_children=[1, 2])}},
            {"offers.seller": direction(draw) | {"nested": nested}},
            {"offers.parts.cost": summed | {"nested": nested | {"nested": parts}}},
            {"offers.parts.cost": summed | {"nested": parts}},
            {"_geo_distance": {"offers.place": library.point(draw), "nested": nested}},
        ]
    )


def sorted_by(draw: Draw, keys: list[Json]) -> Case:
    query = draw.choice([{"match_all": {}}, {"range": {"small": {"gte": draw.randint(-9, 9)}}}])
    size = draw.choice([4, 30, 500])
    return Case({"query": query, "sort": keys + ["serial"], "size": size, "_source": False})


def search(draw: Draw) -> Case:
    kinds = [by_number, by_number, by_date, by_other, by_distance, by_nested, by_nested]
    case = sorted_by(draw, [draw.choice(kinds)(draw) for _ in range(draw.choice([1, 1, 2]))])
    if draw.chance(0.15):
        case = sorted_by(draw, [by_number(draw)])
        case.body["search_after"] = [draw.randint(-5, 5), draw.randint(0, 50)]
    return case


def sorts(draw: Draw) -> Index:
    documents = [
        document(draw, serial) | {"offers": [offer(draw) for _ in range(draw.randint(0, 3))]}
        for serial in range(draw.choice([30, 300]))
    ]
    definition = {
        "settings": {"number_of_shards": draw.choice([1, 3])},
        "mappings": {"properties": FIELDS | {"offers": OFFERS}},
    }
    return Index(definition, documents, search)


def sorted_index(draw: Draw) -> Index:
    names = draw.sample(["small", "ratio", "amount", "flag", "day", "word"], draw.randint(1, 2))
    options = {
        "order": [draw.choice(["asc", "desc"]) for _ in names],
        "mode": [draw.choice(["min", "max"]) for _ in names],
        "missing": [draw.choice(["_first", "_last"]) for _ in names],
    }
    keys = [
        {name: {option: each[place] for option, each in options.items()}}
        for place, name in enumerate(names)
    ]

    def search_in_order(draw: Draw) -> Case:
        return sorted_by(draw, draw.choice([keys, keys[:1], ["_doc"], [by_distance(draw)]]))

    definition = {
        "settings": {"number_of_shards": 1, "sort": {"field": names} | options},
        "mappings": {"properties": dict(FIELDS)},
    }
    return Index(definition, [document(draw, serial) for serial in range(400)], search_in_order)


SCENARIOS = [sorts, sorts, sorted_index]
