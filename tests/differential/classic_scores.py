#!/usr/bin/python3
"""Compares the bits of Troupe's classic TF/IDF scores with those of Lucene's ClassicSimilarity.

OpenSearch no longer offers that similarity, so this runs Lucene itself. It needs a JDK 21.
"""

import argparse
import struct
import subprocess
import sys
from pathlib import Path

from model import Case, Draw, Index, Json
from server import Server

PROGRAM = Path(__file__).resolve().parent / "ClassicScores.java"
SIZE = 20
DEFINITION = {
    "settings": {"number_of_shards": 1, "similarity": {"default": {"type": "classic"}}},
    "mappings": {"properties": {"body": {"type": "text", "analyzer": "whitespace"}}},
}


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jars", type=Path, help="the folder of Lucene's jars: OpenSearch's lib/")
    parser.add_argument("--java", default="java")
    parser.add_argument("--ours", default="http://127.0.0.1:9200", help="Troupe's address")
    parser.add_argument("--index", default="classic-scores", help="is replaced")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--queries", type=int, default=1000)
    return parser.parse_args()


def clause(draw: Draw) -> str:
    phrase = f'"{draw.text(2, 3)}"'
    text = draw.choice([draw.word(), draw.word(), phrase, f"{phrase}~{draw.randint(1, 5)}"])
    return draw.choice(["", "", "", "+"]) + text + draw.choice(["", "", "^0.3", "^2"])


def search(text: str) -> Case:
    wanted = {"query_string": {"query": text, "default_field": "body"}}
    return Case({"query": wanted, "size": SIZE, "_source": False, "track_total_hits": False})


def spelled(hit: Json) -> str:
    return f"{hit['_id']}:{struct.unpack('i', struct.pack('f', hit['_score']))[0]}"


def main() -> None:
    arguments = read_arguments()
    draw = Draw(arguments.seed, [], [])
    texts = [draw.text(1, draw.choice([4, 30, 300])) for _ in range(3000)]
    queries = [
        " ".join(clause(draw) for _ in range(draw.randint(1, 4))) for _ in range(arguments.queries)
    ]
    command = [arguments.java, "-cp", str(arguments.jars / "*"), str(PROGRAM), str(SIZE)]
    lines = "\n".join(texts + [""] + queries)
    expected = subprocess.check_output(command, input=lines, encoding="utf-8").splitlines()

    ours = Server(arguments.ours, is_peer=False)
    documents = [{"body": text} for text in texts]
    loading = ours.load(arguments.index, Index(DEFINITION, documents, lambda _: search("")))
    if loading.outcome != []:
        sys.exit(loading.detail)
    differences = 0
    for text, theirs in zip(queries, expected, strict=True):
        answer = ours.ask(arguments.index, search(text))
        hits = [spelled(hit) for hit in answer.body["hits"]["hits"]]
        if hits != theirs.split():
            differences += 1
            print(f"{text}\n    {' '.join(hits)}\n    Lucene: {theirs}")
    print(f"{len(queries) - differences} of {len(queries)} queries gave the same hits and bits")
    sys.exit(1 if differences else 0)


if __name__ == "__main__":
    main()
