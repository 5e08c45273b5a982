"""The mappings that dynamic templates give to new fields."""

from model import Case, Draw, Index, Json, Maker

# A name always holds one kind of value, so that the order of documents decides nothing.
LEAVES: dict[str, Maker[Json]] = {
    "text_a": lambda draw: draw.text(),
    "text_b": lambda draw: [draw.word(), None],
    "count_a": lambda draw: draw.randint(0, 99),
    "ratio_b": lambda draw: draw.randint(0, 99) + 0.5,
    "day_a": lambda draw: f"2024-01-{draw.randint(10, 28)}",
    "day_b": lambda draw: f"2024/01/{draw.randint(10, 28)}",
    "flag_a": lambda draw: draw.chance(0.5),
}

MAPPINGS: dict[str, list[Json]] = {
    "string": [{"type": "keyword"}, {"norms": False}, {"type": "text", "copy_to": "{name}_all"}],
    "long": [{"type": "integer"}, {"type": "{dynamic_type}", "index": False}],
    "double": [{"store": True}, {"type": "scaled_float", "scaling_factor": 10}],
    "date": [{"type": "date", "store": True}, {"type": "keyword"}],
    "boolean": [{"type": "keyword", "fields": {"{name}": {"type": "boolean"}}}],
    "object": [{"type": "nested"}, {"enabled": False}, {"type": "object", "dynamic": False}],
}


def template(draw: Draw) -> Json:
    detected = draw.choice(list(MAPPINGS))
    rules = {"match_mapping_type": detected, "mapping": draw.choice(MAPPINGS[detected])}
    if draw.chance(0.2):
        return rules | {"match_pattern": "regex", "match": draw.choice([r"\w+_a", "(in|out)er"])}
    return rules | draw.options(
        0.2,
        match=["*_a", "*er", "t*"],
        unmatch=["*_b", "outer"],
        path_match=["outer.*", "*.inner.*"],
        path_unmatch=["*.inner", "outer.text_*"],
    )


def members(draw: Draw, objects: list[str]) -> Json:
    made = {name: make(draw) for name, make in LEAVES.items() if draw.chance(0.5)}
    if objects and draw.chance(0.7):
        inner = members(draw, objects[1:])
        made[objects[0]] = [inner] if draw.chance(0.3) else inner
    return made


def without_print_formats(body: Json) -> Json:
    """Elasticsearch has no `print_format`."""
    if not isinstance(body, dict):
        return body
    return {key: without_print_formats(each) for key, each in body.items() if key != "print_format"}


def look(draw: Draw) -> Case:
    if draw.chance(0.1):
        return Case(None, "_mapping", "GET", view=without_print_formats)
    field = draw.choice(["", "outer.", "outer.inner."]) + draw.choice([*LEAVES, "text_a_all"])
    return Case({"query": {"exists": {"field": field}}}, "_count")


def templated(draw: Draw) -> Index:
    templates = [{f"rule_{place}": template(draw)} for place in range(draw.randint(1, 6))]
    documents = [members(draw, ["outer", "inner"]) for _ in range(6)]
    return Index({"mappings": {"dynamic_templates": templates}}, documents, look)


SCENARIOS = [templated]
