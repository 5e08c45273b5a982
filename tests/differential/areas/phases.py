"""The members of a search around its query: collapsing, paging, filters, boosts and counts."""

import library
from model import Case, Draw, Index, Json

GROUP_FIELDS = ["stars", "title.raw", "price"]
SORT_FIELDS = ["stars", "price", "added", "title.raw"]


def sort(draw: Draw) -> list[Json]:
    """Ends with a unique key, so that no tie decides which hit stands for a group."""
    first = {draw.choice(SORT_FIELDS): draw.choice(["asc", "desc"])}
    last = {"serial": draw.choice(["asc", "desc"])}
    return [first, last] if draw.chance(0.7) else [last]


def base(draw: Draw) -> Json:
    body: Json = {"_source": False, "size": draw.choice([1, 4, 15])}
    if draw.chance(0.85):
        body |= {"query": draw.query()}
    if draw.chance(0.25):
        body |= {"post_filter": draw.query()}
    if draw.chance(0.15):
        body |= {"indices_boost": [{"*": draw.choice([0.5, 3])}]}
    return body | draw.options(0.15, min_score=[0.37, 1.13, 2.41], track_scores=[True])


def inner_hits(draw: Draw, name: str) -> Json:
    inner: Json = {"name": name, "sort": sort(draw), "_source": ["serial"]}
    if draw.chance(0.3):
        inner |= {"collapse": {"field": draw.choice(GROUP_FIELDS)}}
    choices: Json = {"size": [0, 1, 5], "from": [1], "version": [True], "fields": [["stars"]]}
    return inner | draw.options(**choices)


def collapse(draw: Draw) -> Case:
    groups: Json = {"field": draw.choice(GROUP_FIELDS)}
    if draw.chance(0.6):
        groups["inner_hits"] = [inner_hits(draw, name) for name in "ab"[: draw.randint(1, 2)]]
    body = base(draw) | {"collapse": groups, "sort": sort(draw), "from": draw.choice([0, 0, 2])}
    body.pop("track_scores", None)  # OpenSearch gives no best score for groups.
    return Case(body)


def page(draw: Draw) -> Case:
    body = base(draw) | {"sort": [{"stars": draw.choice(["asc", "desc"])}, "serial"]}
    if draw.chance(0.7):
        body["search_after"] = [draw.randint(0, 20), draw.randint(0, 60)]
    return Case(body, draw.choice(["_search", "_search?rest_total_hits_as_int"]))


def scored(draw: Draw) -> Case:
    return Case(base(draw), draw.choice(["_search", "_search?search_type=dfs_query_then_fetch"]))


def first_scroll_page(draw: Draw) -> Case:
    body = base(draw) | {"sort": sort(draw)}
    if draw.chance(0.7):
        count = draw.randint(2, 7)
        body["slice"] = {"id": draw.randrange(count), "max": count, "field": "stars"}
    return Case(body, "_search?scroll=1s", view=lambda answer: {"hits": answer["hits"]})


def count(draw: Draw) -> Case:
    if draw.chance(0.3):
        return Case(None, f"_count?q=red+OR+title:fox&df={draw.choice(['body', 'tags'])}")
    return Case({"query": draw.query()}, draw.choice(["_count", "_count?min_score=1.13"]))


def explanation(draw: Draw) -> Case:
    def verdict(answer: Json) -> Json:
        return answer | {"explanation": float(answer["explanation"]["value"])}

    shown = draw.choice(["", "?_source=title,stars", "?_source_excludes=c*", "?_source=false"])
    return Case({"query": draw.query()}, f"_explain/{draw.randint(0, 21)}{shown}", view=verdict)


def request(draw: Draw) -> Case:
    # OpenSearch keeps an expired scroll for up to a minute, and takes only so many.
    if draw.chance(0.04):
        return first_scroll_page(draw)
    return draw.choice([collapse, collapse, page, scored, count, explanation])(draw)


def requests(draw: Draw) -> Index:
    return library.index(draw, request)


SCENARIOS = [requests] * 2
