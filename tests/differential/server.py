"""One of the two servers."""

import copy
import http.client
import json
from typing import NamedTuple
from urllib.parse import urlsplit

from model import Answer, Case, Index, Json


class Loading(NamedTuple):
    # The ids of the documents that were refused, or None if the index was.
    outcome: list[str] | None
    detail: str


def score_keywords(definition: Json) -> None:
    if definition.get("type") == "keyword":
        definition["use_similarity"] = True
    for group in ("properties", "fields"):
        for child in definition.get(group, {}).values():
            score_keywords(child)


def as_elasticsearch_scores(definition: Json) -> Json:
    """OpenSearch leaves out BM25's factor k1 + 1, and does not score keywords, unless asked."""
    changed = copy.deepcopy(definition)
    similarities = changed.setdefault("settings", {}).setdefault("similarity", {})
    similarities.setdefault("default", {"type": "BM25"})
    for similarity in similarities.values():
        if similarity["type"] == "BM25":
            similarity["type"] = "LegacyBM25"
    score_keywords(changed.get("mappings", {}))
    return changed


class Server:
    def __init__(self, url: str, is_peer: bool) -> None:
        self._connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)
        self._is_peer = is_peer

    def send(self, method: str, path: str, body: str | None = None) -> Answer:
        data = None if body is None else body.encode()
        self._connection.request(method, path, data, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        return Answer(response.status, json.loads(response.read()))

    def load(self, name: str, index: Index) -> Loading:
        self.send("DELETE", f"/{name}")
        definition = copy.deepcopy(index.definition)
        if self._is_peer:
            definition = as_elasticsearch_scores(index.peer_definition or definition)
        definition.setdefault("settings", {}).update(number_of_replicas=0, refresh_interval=-1)
        created = self.send("PUT", f"/{name}", json.dumps(definition))
        if created.status != 200:
            return Loading(None, json.dumps(created.body))
        if not index.documents:
            return Loading([], "created")
        lines = "".join(
            f'{{"index":{{"_id":"{number}"}}}}\n{json.dumps(document)}\n'
            for number, document in enumerate(index.documents)
        )
        items = self.send("POST", f"/{name}/_bulk?refresh=true", lines).body["items"]
        refused = {i["index"]["_id"]: i["index"]["error"] for i in items if "error" in i["index"]}
        return Loading(list(refused), f"refused {json.dumps(refused)[:2000]}")

    def ask(self, name: str, case: Case) -> Answer:
        path = case.path if case.path.startswith("/") else f"/{name}/{case.path}"
        body = case.peer_body if self._is_peer and case.peer_body is not None else case.body
        answer = self.send(case.method, path, None if body is None else json.dumps(body))
        # Troupe fails a search in which any shard fails.
        if self._is_peer and answer.body.get("_shards", {}).get("failed"):
            return Answer(400, answer.body["_shards"])
        return answer
