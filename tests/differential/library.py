"""The index that the queries of all areas fit."""

from model import Case, Draw, Index, Json, Maker

FIELDS: Json = {
    "serial": {"type": "integer"},
    "title": {"type": "text", "fields": {"raw": {"type": "keyword"}}},
    "body": {"type": "text"},
    "tags": {"type": "keyword"},
    "stars": {"type": "integer"},
    "sizes": {"type": "long"},
    "price": {"type": "double"},
    "added": {"type": "date"},
    "place": {"type": "geo_point"},
    "comments": {
        "type": "nested",
        "properties": {
            "text": {"type": "text"},
            "author": {"type": "keyword"},
            "votes": {"type": "integer"},
        },
    },
}


def date(draw: Draw) -> str:
    day = f"2024-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
    return f"{day}T{draw.randint(0, 23):02}:{draw.randint(0, 59):02}:00Z"


def point(draw: Draw) -> Json:
    return {"lat": round(draw.uniform(-80, 80), 4), "lon": round(draw.uniform(-180, 180), 4)}


def comment(draw: Draw) -> Json:
    return {"text": draw.text(1, 8), "author": draw.word(), "votes": draw.randint(0, 9)}


def document(draw: Draw, serial: int) -> Json:
    sentences = [draw.text(2, 14).capitalize() + "." for _ in range(draw.randint(1, 5))]
    whole = {
        "title": draw.text(1, 4),
        "body": sentences if draw.chance(0.2) else " ".join(sentences),
        "tags": [draw.word() for _ in range(draw.randint(0, 3))],
        "stars": draw.randint(0, 20),
        "sizes": [draw.randint(-50, 1000) for _ in range(draw.randint(0, 3))],
        "price": round(draw.uniform(0, 100), 2),
        "added": date(draw),
        "place": [point(draw), point(draw)] if draw.chance(0.2) else point(draw),
        "comments": [comment(draw) for _ in range(draw.randint(0, 3))],
    }
    return {"serial": serial} | {key: value for key, value in whole.items() if draw.chance(0.9)}


def index(draw: Draw, case: Maker[Case], shards: int | None = None) -> Index:
    definition = {
        "settings": {"number_of_shards": shards or draw.choice([1, 1, 3])},
        "mappings": {"properties": dict(FIELDS)},
    }
    documents = [document(draw, serial) for serial in range(draw.choice([20, 60, 400]))]
    return Index(definition, documents, case)


def sub_aggregations(draw: Draw) -> Json:
    """To be joined to a bucket aggregation."""
    made = draw.aggregations(0) if draw.chance(0.5) else {}
    return {"aggs": made} if made else {}


def aggregation_case(draw: Draw) -> Case:
    body = {"size": 0, "aggs": draw.aggregations(1)} | draw.options(0.4, query=[draw.query()])
    path = draw.choice(["_search", "_search?typed_keys=true"])
    return Case(body, path)


def aggregating(draw: Draw) -> Index:
    return index(draw, aggregation_case)
