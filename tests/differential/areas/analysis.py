"""Tokens from `_analyze` for random chains of stages, and searches of fields that they index.

Troupe follows Elasticsearch 8 where OpenSearch 3 has moved on, so the positions of `path_hierarchy`
and `unique` are not compared, and Snowball's German and Romanian are left out.
"""

import json

from model import Answer, Case, Draw, Index, Json

BOTH = [True, False]
SETTINGS = {"max_ngram_diff": 4, "max_shingle_diff": 4}

PIECES = (
    "The THE a is of Wi-Fi PowerShot500 SD-500-x O'Neil's XMLHttp dog's j2se 3.14 1,000 x_y -- "
    "running Runs foxes l'avion L’été Straße café CAFÉ œuvre İstanbul ΟΔΌΣ ４２ ＡＢ ｶﾞｷ ١٢ 👍 "
    "北京大学 火 ひらがな カタカナ 한국어 /usr/local a|3 fooBarBaz aaa nAthair blåbær"
).split()
MARKUP = (
    "<b> </b> <p> </p> <br/> <DIV> <i> &amp; &eacute; &#233; &#x1F44D; &nbsp; &nope; & < > "
    "<!--x--> <![CDATA[c<d]]> <script>1<2</script> <style>p</style> <?pi?> <!DOCTYPE>"
).split() + ['<a href="x>y">', "<img alt='1' />", "< p >", "</ p >"]
ADDRESSES = (
    "http://example.com/a/b?c=d#e https://u:p@localhost:9200 www.example.org example.com. "
    "example.community a.bz9 john.smith@mail-host.co.uk mailto:x@y.de ftp://h/f;type=a "
    "file:///etc/x 10.0.0.1 10.0.0.1:80/x 1.2.3.400 http://[::1]/ x@y (a.io) foo.nope it's"
).split()
PATTERNS = [
    r"\W+", r"\s+", r"[aeiou]", r"(\d+)", r"(\p{Lu})(\p{Ll}+)", r"(?<=\p{Lower})(?=\p{Upper})",
    r"([^\p{L}\d]+)|(?<=\D)(?=\d)", r"(\w)\1", r"^(.)", r"(s)$", r"[\w-]+", r"\b(\w)", r"(?i)(t)h",
    r"[a-z&&[^aeiou]]+", r"(o*)", r"\p{Punct}", r"(\S{2})",
]
SYNONYMS = [
    "quick, fast", "new york, ny, big apple", "red fox => vixen", "dog => hound, lazy dog",
    "fox, foxes", "quick brown fox, qbf", "river => wide flowing water body", "# a comment",
]

# Each language has letters for stems, and endings that its stemmers look for.
LANGUAGES = {
    "english": (
        "abcdehilmnoprstuyy",
        "s es ies sses ed eed ing y ational tional izer bli alli logi ization ation iveness icate "
        "ative ful ness al ance ement ion sion ous e ll 's aes oes",
    ),
    "french": (
        "aeéèilmnorstuç",
        "s x aux eaux issement issant ivement ement ficatrice cateur atrice trice ième teuse teur "
        "euse ère ive folle nnelle ète ique esse inage ualisation ation ie r ée",
    ),
    "german": ("aäbeehklnoöqrsßtuüy", "ern em en er es e s st est nnen se ae ue"),
    "spanish": ("aáceéilnoórs", "o a e eses ces os as es mente ación"),
    "italian": ("aàcehilnorst", "e ie he i hi ii a ia o io mente"),
    "portuguese": ("aãcçeéilmnorsz", "res ns eis éis ais óis is ões ães mente s inha ona ora esa"),
    "russian": ("абвеиклмнорст", "иями ями его ому ая ию ов ый ми а ь и нн"),
    "swedish": ("aådeklnorst", "s elser heten arne ande are het ar er en t a"),
    "norwegian": ("aådeklnorst", "s heter heita leiken dom heit elser ende aste ane ene st ar a"),
    "czech": ("acčehikmnostůz", "atech ětem ích ého ami em ým ou a ě ov in ův čt št c ž"),
    "brazilian": (
        "aãcçeéÉgilmnorsu-",
        "amente mente uciones logias logia ências idade ação ismo ável oso eira eiras ira iras "
        "íssemos aremos ariam asse este ando ada ear ia ei ou os a i o e gue cie",
    ),
    "bulgarian": ("авдеиклнорстъя", "ища ият ът то ия ят овци ове еве та ци зи си и я а о е ен"),
    "estonian": (
        "aaäeiklmnoõpstuü",
        "gi ki nuksin ksid mata takse akse sime me da n b lane mist line sse st le ga t s l ikke "
        "ike sid te de d mai ma m i nu va kka tte",
    ),
    "latvian": ("aābčeēijkļmnņpsšuž", "ajiem ajai ajām iem ais ei ām um us os ij u a i e s š kšu"),
    "arabic": ("الوبكفمنأىةَ", "ها ان ات ون ين يه ية ه ة ي"),
    "persian": ("الیکهۀمن\u200c", "ی ک ات ان ترين تر يي ي ها"),
    "hindi": ("कनखतरअआईािीुेो़्ँ", "ाएंगी ियों ाकर ता ों ी"),
    "danish": ("adeklnorstø", "erne heden ede er s"),
    "dutch": ("adeëklnorst", "heden en ing lijk baar s"),
    "finnish": ("aäehiklnostu", "ssa lla kin nsa en t"),
    "hungarian": ("aáeéklmnorst", "ban nak val ok ja"),
    "turkish": ("aeIıİiklmnorş", "lar ler den 'da ımız"),
    "catalan": ("aàceilnorst", "ament es ció s"),
    "irish": ("aAábhlntÓ", "acht eacht aíocht"),
    "serbian": ("абвдђжиклљčš", "има ом ски"),
    "lithuanian": ("aąeiklmnosš", "ams uose as ių"),
    "basque": ("aeiklnortz", "aren etan tasun ak"),
    "armenian": ("աբեիկնորտ", "ները ում ով"),
}
STEMMERS = {
    "english": "english porter porter2 minimal_english possessive_english",
    "french": "french light_french minimal_french",
    "german": "light_german minimal_german german2",
    "spanish": "spanish light_spanish",
    "italian": "italian light_italian",
    "portuguese": "portuguese light_portuguese",
    "russian": "russian light_russian",
    "swedish": "swedish light_swedish",
    "norwegian": "light_norwegian minimal_norwegian light_nynorsk minimal_nynorsk",
    "serbian": "serbian",
    "brazilian": "brazilian",
}
NORMALIZATIONS = {
    "german": "german_normalization",
    "norwegian": "scandinavian_folding scandinavian_normalization",
    "arabic": "arabic_normalization",
    "persian": "persian_normalization persian_stem",
    "hindi": "hindi_normalization indic_normalization",
    "serbian": "serbian_normalization",
}


def text(draw: Draw, extras: list[str] = PIECES) -> str:
    pieces = [
        draw.choice(extras) if draw.chance(0.5) else draw.word() for _ in range(draw.randint(1, 9))
    ]
    if draw.chance(0.3):
        pieces.insert(draw.randrange(len(pieces)), draw.choice(["new york", "quick brown fox"]))
    return "".join(piece + draw.choice([" "] * 6 + [", ", "-", ""]) for piece in pieces)


def typed(draw: Draw, kind: str, **choices: list[Json]) -> Json:
    return {"type": kind} | draw.options(0.4, **choices)


def gram_sizes(draw: Draw) -> Json:
    least = draw.randint(1, 3)
    return {"min_gram": least, "max_gram": least + draw.randint(0, 3)}


def replacing(draw: Draw) -> Json:
    pattern = draw.choice(PATTERNS)
    replacements = ["", "_", "<$0>"] + (["$1 ", "$1$1"] if pattern.startswith(r"(\d") else [])
    return {"type": "pattern_replace", "pattern": pattern, "replacement": draw.choice(replacements)}


def char_filter(draw: Draw) -> Json:
    rules = ["ph => f", "o => 0", "fox => a wolf", "é => e", "- => \\u0020", "ee =>", "京 => jing"]
    mapping = {"type": "mapping", "mappings": draw.sample(rules, 3)}
    return draw.choice([mapping, replacing(draw) | draw.options(flags=["CASE_INSENSITIVE"])])


def tokenizer(draw: Draw) -> Json:
    classes = [["letter"], ["letter", "digit"], ["punctuation", "symbol", "uppercase_letter"]]
    choices = [
        "letter",
        "lowercase",
        "keyword",
        typed(draw, "whitespace", max_token_length=[3, 10]),
        typed(draw, "ngram", token_chars=classes) | gram_sizes(draw),
        typed(draw, "edge_ngram", token_chars=classes) | gram_sizes(draw),
        {"type": "edge_ngram", "token_chars": ["digit", "custom"], "custom_token_chars": "-ox"},
        typed(draw, "pattern", pattern=PATTERNS, group=[-1, 0]),
        {"type": "simple_pattern", "pattern": draw.choice(["[a-z]{2,3}", "[0-9]+|fo*", "[^ ]+"])},
        {"type": "simple_pattern_split", "pattern": draw.choice([" +", "[-,]", "o|ox"])},
        {"type": "char_group", "tokenize_on_chars": ["whitespace", draw.choice(["-", "digit"])]},
    ]
    return draw.choice(choices if draw.chance(0.4) else ["standard", "standard", "whitespace"])


def term_filter(draw: Draw) -> Json:
    names = (
        "lowercase uppercase asciifolding trim reverse apostrophe cjk_width decimal_digit "
        "porter_stem snowball stop remove_duplicates"
    )
    choices = [
        {"type": "lowercase", "language": draw.choice(["greek", "irish", "turkish"])},
        {"type": "truncate", "length": draw.randint(2, 5)},
        {"type": "length", "min": draw.randint(0, 3), "max": draw.randint(3, 7)},
        {"type": "keep", "keep_words": ["the", "fox", "red"], "keep_words_case": draw.chance(0.5)},
        typed(draw, "keep_types", mode=["exclude"]) | {"types": ["<NUM>", "<IDEOGRAPHIC>", "word"]},
        typed(draw, "stop", stopwords=["_french_", ["fox", "_english_"]], ignore_case=BOTH),
        {"type": "elision", "articles": ["l", "o"], "articles_case": draw.chance(0.5)},
        typed(draw, "keyword_marker", ignore_case=BOTH) | {"keywords": ["foxes", "runs"]},
        {"type": "keyword_marker", "keywords_pattern": ".*s"},
        {"type": "stemmer_override", "rules": ["foxes, running => vulpes"]},
        {"type": "unique", "only_on_same_position": True},
        replacing(draw) | draw.options(all=BOTH),
    ]
    return draw.choice(choices if draw.chance(0.5) else names.split())


def delimiter_filter(draw: Draw) -> Json:
    flags = (
        "generate_word_parts generate_number_parts catenate_words catenate_numbers catenate_all "
        "split_on_case_change split_on_numerics stem_english_possessive preserve_original "
        "adjust_offsets"
    )
    kind = draw.choice(["word_delimiter", "word_delimiter_graph"])
    tables: list[Json] = [["- => ALPHA"], [". => DIGIT", "x => SUBWORD_DELIM"]]
    return typed(draw, kind, **{flag: BOTH for flag in flags.split()}) | draw.options(
        0.2, type_table=tables, protected_words=[["Wi-Fi"]]
    )


def shingle_filter(draw: Draw, least: int) -> Json:
    sizes = {"min_shingle_size": least, "max_shingle_size": least + draw.randint(0, 1)}
    options = draw.options(output_unigrams=BOTH, token_separator=["", "+"], filler_token=["", "?"])
    return {"type": "shingle"} | sizes | options


def synonym_filter(draw: Draw) -> Json:
    kind = draw.choice(["synonym", "synonym_graph"])
    rules = {"synonyms": draw.sample(SYNONYMS, 4), "lenient": draw.chance(0.8)}
    return typed(draw, kind, expand=BOTH) | rules


def adding_filter(draw: Draw) -> Json:
    """One that makes more tokens than it is given."""
    branches = ["lowercase", "lowercase, porter_stem", "uppercase", "reverse", "asciifolding"]
    choices = [
        "keyword_repeat",
        {"type": "asciifolding", "preserve_original": True},
        typed(draw, "ngram", preserve_original=BOTH) | gram_sizes(draw),
        typed(draw, "edge_ngram", preserve_original=BOTH, side=["back"]) | gram_sizes(draw),
        typed(draw, "cjk_bigram", output_unigrams=BOTH, ignored_scripts=[["han"], ["hangul"]]),
        typed(draw, "common_grams", query_mode=BOTH, ignore_case=BOTH)
        | {"common_words": ["the", "of"]},
        typed(draw, "pattern_capture", preserve_original=BOTH)
        | {"patterns": draw.sample(PATTERNS, 2)},
        typed(draw, "dictionary_decompounder", only_longest_match=BOTH, min_word_size=[3])
        | {"word_list": ["river", "riv", "fox", "fo", "light"]},
        typed(draw, "multiplexer", preserve_original=BOTH) | {"filters": draw.sample(branches, 2)},
        typed(draw, "fingerprint", separator=["+"], max_output_size=[20]),
        shingle_filter(draw, draw.randint(2, 3)),
        delimiter_filter(draw),
        delimiter_filter(draw),
        synonym_filter(draw),
        synonym_filter(draw),
    ]
    return draw.choice(choices)


def filters(draw: Draw) -> list[Json]:
    chain = [term_filter(draw) for _ in range(draw.randint(0, 2))]
    if draw.chance(0.8):
        adding = adding_filter(draw)
        chain.append(adding)
        if isinstance(adding, dict) and adding["type"].endswith("_graph") and draw.chance(0.5):
            chain.append("flatten_graph")
    return chain + [term_filter(draw) for _ in range(draw.randint(0, 1))]


def lost_ending(ours: Answer, theirs: Answer) -> str | None:
    """Lucene ends a text at a hole that too few words follow to make a shingle."""
    if ours.status != 200 or theirs.status != 200:
        return None
    mine, other = (json.dumps(answer.body).count('"token"') for answer in (ours, theirs))
    shingles = [json.dumps(answer.body).count('"shingle"') for answer in (ours, theirs)]
    is_lost = mine > other and shingles[0] == shingles[1]
    return "the peer's shingle filter loses words after a hole" if is_lost else None


def chain_case(draw: Draw) -> Case:
    body = {"tokenizer": tokenizer(draw), "filter": filters(draw), "text": text(draw)}
    if draw.chance(0.2):
        body["char_filter"] = [char_filter(draw) for _ in range(draw.randint(1, 2))]
    if draw.chance(0.15):
        body |= {"explain": True} | draw.options(attributes=[["keyword"], ["bytes"]])
    # The peer's multiplexer forgets the positions of the words removed from the end of a text.
    if draw.chance(0.1) and "multiplexer" not in json.dumps(body):
        body["text"] = [body["text"], text(draw)]
    spelled = json.dumps(body)
    if "char_group" in spelled:
        body["attributes"] = ["bytes", "keyword"]  # The peer's tokens have no `termFrequency`.
    if "(o*)" in spelled:
        body["text"] = draw.text(1, 9)  # Java finds an empty match between two surrogates.
    has_long_shingles = '"min_shingle_size": 3' in spelled
    return Case(body, "_analyze", explain=lost_ending if has_long_shingles else None)


def without_positions(body: Json) -> Json:
    return [token | {"position": None} for token in body["tokens"]]


def special_case(draw: Draw) -> Case:
    """Stages that need a text of their own, or a view of their own."""
    html = typed(draw, "html_strip", escaped_tags=[["b"], ["P", "br", "script"]])
    path = typed(draw, "path_hierarchy", skip=[1, 2], reverse=BOTH, replacement=["é"])
    levels = "".join(draw.choice(["/", "/", "a", "bé"]) for _ in range(draw.randint(0, 8)))
    limit = {"type": "limit", "max_token_count": draw.randint(1, 4)}
    last_stop = {"type": "stop", "remove_trailing": False}
    page = text(draw, MARKUP) + " "  # The peer loses a `<` and a word that end the text.
    bodies: list[Json] = [
        {"char_filter": [html], "tokenizer": "whitespace", "text": page},
        {"tokenizer": "uax_url_email", "text": text(draw, ADDRESSES)},
        {"tokenizer": "standard", "filter": [limit], "text": text(draw)},
        {"tokenizer": "standard", "filter": [last_stop], "text": draw.text() + " the"},
        {"filter": ["lowercase", "asciifolding", "trim"], "text": text(draw)},
        {"tokenizer": "whitespace", "filter": ["delimited_payload"], "text": draw.text() + "|3"},
    ]
    unplaced: list[Json] = [
        {"tokenizer": path, "text": levels},
        {"tokenizer": "standard", "filter": ["unique"], "text": draw.text(3, 12)},
    ]
    if draw.chance(0.2):
        return Case(draw.choice(unplaced), "_analyze", view=without_positions)
    return Case(draw.choice(bodies + bodies[:2]), "_analyze")


def language_case(draw: Draw) -> Case:
    language = draw.choice(["english", "french", *LANGUAGES])
    letters, endings = LANGUAGES[language]
    words = [
        "".join(draw.choices(letters, k=draw.randint(1, 7)))
        + "".join(draw.choices(endings.split(), k=draw.randint(0, 2)))
        for _ in range(20)
    ]
    stages = [{"type": "stemmer", "language": name} for name in STEMMERS.get(language, "").split()]
    choices = stages + NORMALIZATIONS.get(language, "").split()
    # OpenSearch has no analyzer for Serbian, and its Persian one also stems.
    if choices and (draw.chance(0.5) or language in ("serbian", "persian")):
        body = {"tokenizer": "whitespace", "filter": [draw.choice(choices)]}
        return Case(body | {"text": " ".join(words)}, "_analyze")
    return Case({"analyzer": language, "text": " ".join(words) + " " + text(draw)}, "_analyze")


def analyzer_case(draw: Draw) -> Case:
    names = "standard simple stop pattern fingerprint snowball cjk english chosen".split()
    body = {"analyzer": draw.choice(names), "text": text(draw)}
    return Case(body | draw.options(0.2, explain=[True]), "_analyze")


def analyze(draw: Draw) -> Case:
    return draw.choice([chain_case] * 5 + [special_case, language_case] * 2 + [analyzer_case])(draw)


def analyses(draw: Draw) -> Index:
    chosen = [
        typed(draw, "standard", stopwords=["_english_"], max_token_length=[4]),
        typed(draw, "pattern", pattern=PATTERNS, lowercase=BOTH, stopwords=[["red"]]),
        typed(draw, "english", stem_exclusion=[["foxes"]], stopwords=["_none_"]),
        typed(draw, "fingerprint", separator=["/"], stopwords=["_english_"]),
        typed(draw, "snowball", language=["French", "Porter", "Turkish"]),
    ]
    analysis = {"analyzer": {"chosen": draw.choice(chosen)}}
    return Index({"settings": SETTINGS | {"analysis": analysis}}, [], analyze)


def search(draw: Draw) -> Case:
    kind = draw.choice(["match", "match", "match_phrase"])
    query = {kind: {"body": draw.text(1, 3)}}
    return Case({"query": query, "size": 50, "_source": False})


def analyzed_fields(draw: Draw) -> Index:
    """Scores show the positions, the frequencies and the lengths that were indexed."""
    added = [
        synonym_filter(draw) | {"type": "synonym"},
        shingle_filter(draw, 2),
        {"type": "edge_ngram"} | gram_sizes(draw),
        {"type": "multiplexer", "filters": ["porter_stem"]},
        {"type": "asciifolding", "preserve_original": True},
    ]
    first = draw.choice(["lowercase", "stop", "porter_stem"])
    analysis = {
        "filter": {"added": draw.choice(added)},
        "analyzer": {"mine": {"tokenizer": "standard", "filter": [first, "added"]}},
    }
    similarity = {"default": {"type": "BM25", "discount_overlaps": draw.chance(0.5)}}
    field = {"type": "text", "analyzer": draw.choice(["mine", "mine", "english", "cjk"])}
    definition = {
        "settings": SETTINGS | {"analysis": analysis, "similarity": similarity},
        "mappings": {"properties": {"body": field | draw.options(search_analyzer=["standard"])}},
    }
    documents = [{"body": [text(draw) for _ in range(draw.randint(1, 2))]} for _ in range(40)]
    return Index(definition, documents, search)


SCENARIOS = [analyses, analyses, analyses, analyzed_fields]
