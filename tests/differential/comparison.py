"""Says where two answers differ. Hits whose scores tie may come in either order."""

import json
import math

from model import Answer, Case, Json

TOLERANCE = 1e-5
UNCOMPARED = {"took", "_shards", "num_reduce_phases", "_shard", "_node"}


def difference(ours: Answer, theirs: Answer, case: Case) -> str | None:
    if ours.status >= 400 or theirs.status >= 400:
        # OpenSearch answers some bad requests with a 500. Troupe never may.
        if 400 <= ours.status < 500 and theirs.status >= 400:
            return None
        return mismatch("status", [ours.status, ours.body], [theirs.status, theirs.body])
    bodies = [ours.body, theirs.body]
    if "aggregations" in theirs.body:
        bodies = [without_noise(body) for body in bodies]
    return compare("", case.view(bodies[0]), case.view(bodies[1]))


def without_noise(body: Json) -> Json:
    """OpenSearch calls a count by a shortcut an early end, and adds an empty `meta` at times."""
    if isinstance(body, list):
        return [without_noise(each) for each in body]
    if not isinstance(body, dict):
        return body
    return {
        key: without_noise(value)
        for key, value in body.items()
        if key != "terminated_early" and (key, value) != ("meta", {})
    }


def mismatch(path: str, ours: Json, theirs: Json) -> str:
    shown = [json.dumps(each)[:600] for each in (ours, theirs)]
    return f"{path}: {shown[0]}\n    peer: {shown[1]}"


def is_close(left: Json, right: Json) -> bool:
    if isinstance(left, float) and isinstance(right, float):
        return math.isclose(left, right, rel_tol=TOLERANCE, abs_tol=1e-12)
    return bool(left == right)


def compare(path: str, ours: Json, theirs: Json) -> str | None:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        keys = sorted((ours.keys() | theirs.keys()) - UNCOMPARED)
        pairs = [(key, ours.get(key, "(absent)"), theirs.get(key, "(absent)")) for key in keys]
    elif isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        if path.endswith(".hits.hits"):
            return compare_hits(path, ours, theirs)
        pairs = [(str(place), each, theirs[place]) for place, each in enumerate(ours)]
    else:
        return None if is_close(ours, theirs) else mismatch(path, ours, theirs)
    found = (compare(f"{path}.{key}", mine, other) for key, mine, other in pairs)
    return next(filter(None, found), None)


def rank_of(hit: Json) -> Json:
    return hit.get("sort", hit.get("_score"))


def identity_of(hit: Json) -> str:
    return json.dumps([hit.get("_id"), hit.get("_nested")], sort_keys=True)


def compare_hits(path: str, ours: list[Json], theirs: list[Json]) -> str | None:
    ranks = [rank_of(hit) for hit in theirs]
    if compare("", [rank_of(hit) for hit in ours], ranks):
        listed = [[(hit.get("_id"), rank_of(hit)) for hit in hits] for hits in (ours, theirs)]
        return mismatch(path, *listed)
    by_identity = {identity_of(hit): hit for hit in theirs}
    for place, hit in enumerate(ours):
        twin = by_identity.get(identity_of(hit)) if "_id" in hit else theirs[place]
        if twin is None and not compare("", rank_of(hit), ranks[-1]):
            continue  # The page ends within a tie.
        if found := compare(f"{path}[{hit.get('_id')}]", hit, twin):
            return found
    return None
