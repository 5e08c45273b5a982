"""Points in every spelling, and the queries that find them."""

import math

import library
from model import Case, Draw, Index, Json

GEOHASH = "0123456789bcdefghjkmnpqrstuvwxyz"
# Crowded places: a city, both sides of the date line, and a pole.
CENTERS = [(48.85, 2.35), (-17.0, 179.9), (-17.0, -179.9), (89.5, 30.0), (0.0, 0.0)]


def spelled(draw: Draw, point: Json) -> Json:
    lat, lon = point["lat"], point["lon"]
    geo_json = {"type": "Point", "coordinates": [lon, lat]}
    texts = [f"{lat}, {lon}", f"POINT ({lon} {lat})"]
    return draw.choice([point, point, [lon, lat], geo_json, *texts])


def geohash(draw: Draw, longest: int) -> str:
    return "".join(draw.choice(GEOHASH) for _ in range(draw.randint(1, longest)))


def clustered(draw: Draw) -> Json:
    lat, lon = draw.choice(CENTERS)
    spread = draw.choice([0.01, 0.5, 20])
    return {
        "lat": round(max(-90.0, min(90.0, draw.gauss(lat, spread))), 5),
        "lon": round(math.remainder(draw.gauss(lon, spread), 360), 5),
    }


def any_point(draw: Draw) -> Json:
    return clustered(draw) if draw.chance(0.5) else library.point(draw)


def origin(draw: Draw) -> Json:
    """In the spellings that every query takes."""
    point = any_point(draw)
    lat, lon = point["lat"], point["lon"]
    return draw.choice([point, [lon, lat], f"{lat},{lon}", geohash(draw, 7)])


def common_options(draw: Draw) -> Json:
    return draw.options(0.15, boost=[0.5, 3], ignore_unmapped=[True])


def distance(draw: Draw) -> Json:
    length = draw.choice(["500m", "30km", "300mi", "2500km", "5000nmi", 9e6, "21000km"])
    body = {"distance": length, "place": origin(draw)}
    if draw.chance(0.1):
        far = {"lat": draw.randint(-300, 300) + 0.5, "lon": draw.randint(-500, 500) + 0.5}
        body |= {"place": far, "validation_method": "COERCE"}
    return {"geo_distance": body | common_options(draw) | draw.options(distance_type=["plane"])}


def bounding_box(draw: Draw) -> Json:
    first, second = any_point(draw), any_point(draw)
    bottom, top = sorted([first["lat"], second["lat"]])
    left, right = first["lon"], second["lon"]
    cell = geohash(draw, 2)
    boxes = [
        {"top": top, "bottom": bottom, "left": left, "right": right},
        {"top_left": {"lat": top, "lon": left}, "bottom_right": [right, bottom]},
        {"top_right": f"{top},{right}", "bottom_left": f"POINT ({left} {bottom})"},
        {"wkt": f"BBOX ({left}, {right}, {top}, {bottom})"},
        {"top_left": cell, "bottom_right": cell},
    ]
    return {"geo_bounding_box": {"place": draw.choice(boxes)} | common_options(draw)}


def polygon(draw: Draw) -> Json:
    """A star around a point, so that no edges cross."""
    lat, lon = draw.choice([(48.85, 2.35), (0.0, 0.0), (-30.0, 100.0)])
    reach, count = draw.choice([0.05, 2, 40]), draw.choice([3, 5, 40])
    corners = []
    for corner in range(count):
        angle, radius = math.tau * corner / count, reach * draw.uniform(0.2, 1)
        corners.append([lon + 2 * radius * math.cos(angle), lat + radius * math.sin(angle)])
    return {"geo_polygon": {"place": {"points": corners}} | common_options(draw)}


def search(draw: Draw) -> Case:
    query = draw.choice(QUERIES)(draw)
    if draw.chance(0.3):
        query = {"bool": {"filter": [query, {"range": {"serial": {"lt": draw.randint(1, 900)}}}]}}
    measure = draw.options(0.5, distance_type=["plane"], unit=["km"])
    nearest = {"_geo_distance": {"place": origin(draw)} | measure}
    sort = draw.choice([["serial"], [nearest, "serial"]])
    return Case({"query": query if draw.chance(0.9) else {"match_all": {}}, "sort": sort})


def points(draw: Draw) -> Index:
    def place() -> Json:
        return geohash(draw, 12) if draw.chance(0.05) else spelled(draw, any_point(draw))

    documents: list[Json] = [
        {"serial": serial, "place": place() if draw.chance(0.8) else [place(), place()]}
        for serial in range(draw.choice([50, 6000]))
    ]
    field = {"type": "geo_point"} | draw.options(0.15, index=[False])
    definition = {
        "settings": {"number_of_shards": draw.choice([1, 1, 2])},
        "mappings": {"properties": {"serial": {"type": "integer"}, "place": field}},
    }
    return Index(definition, documents + [{"serial": -1}], search)


QUERIES = [distance, bounding_box, polygon]
SCENARIOS = [points]
