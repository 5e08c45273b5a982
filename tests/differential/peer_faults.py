"""Faults of OpenSearch that requests of any area can meet."""

import json
import re

from model import Answer, Case, Json


def has_half_a_character(body: Json) -> bool:
    return re.search("[\ud800-\udfff]", json.dumps(body, ensure_ascii=False)) is not None


def repeats_a_pattern(body: Json) -> bool:
    patterns = re.findall(r'"(?:prefix|wildcard|regexp|fuzzy)": \{[^{}]*\}', json.dumps(body))
    return len(set(patterns)) < len(patterns)


def same_totals(ours: Answer, theirs: Answer) -> bool:
    return bool(ours.body["hits"]["total"] == theirs.body["hits"]["total"])


def explain(case: Case, ours: Answer, theirs: Answer) -> str | None:
    if ours.status != 200 or theirs.status != 200:
        return None
    if has_half_a_character(theirs.body) and not has_half_a_character(ours.body):
        return "the peer cuts a character in two"
    if "hits" not in ours.body or not same_totals(ours, theirs):
        return None
    is_global = "dfs_query_then_fetch" in case.path
    if is_global and '"range"' in json.dumps(case.body) and theirs.body["_shards"]["total"] > 1:
        return "the peer takes no statistics from a shard on which a range matches nothing"
    is_phrase = case.body.get("query", {}).keys() == {"match_phrase"}
    is_rare = ours.body["hits"]["total"]["value"] < theirs.body["_shards"]["total"]
    if is_global and is_phrase and is_rare:
        return "the peer takes no statistics from a shard that has no word of a phrase"
    hides_terms = all(part in json.dumps(case.body) for part in ('"fuzzy"', '"replace"'))
    if is_global and hides_terms and theirs.body["_shards"]["total"] > 1:
        return "the peer takes no statistics from a shard that has only a replaced score's terms"
    if "highlight" in case.body and repeats_a_pattern(case.body):
        return "the peer weighs a passage twice for a repeated pattern"
    return None
