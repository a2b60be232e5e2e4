"""The general text that the table is fitted on: WordNet, translations and word frequencies, and no routing benchmark."""

import os
import random
import re
import struct
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import wordfreq

# Where Debian's packages are installed or unpacked.
USR = Path(os.environ.get("TABLE_SOURCES", "/")) / "usr"
WORDNET = USR / "share/wordnet"
CLDR = USR / "share/unicode/cldr/common"
CHROMIUM = USR / "lib/chromium/locales"
HAN = "\u4e00-\u9fff"


def fold(text):
    """As the router folds text: compatibility forms, lower case, and no accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).lower()).replace("ß", "ss")


def words(text):
    return re.findall(f"[a-z]+|[0-9]+|[{HAN}]+", fold(text))


def frequent(language, count, pattern="[a-z]+"):
    """The most frequent folded words, each with its commonest spelling and its frequency."""
    found = {}
    for word, frequency in wordfreq.get_frequency_dict(language).items():
        if len(found) < count and re.fullmatch(pattern, fold(word)):
            found.setdefault(fold(word), (word, frequency))
    return found


def wordnet():
    """Its example sentences, and its definitions behind their headwords."""
    examples, definitions = [], []
    for part in ["noun", "verb", "adj", "adv"]:
        for line in (WORDNET / f"data.{part}").read_text("latin1").splitlines():
            if "|" in line and not line.startswith(" "):
                head, gloss = line.split("|", 1)
                examples += re.findall('"([^"]+)"', gloss)
                definitions.append((re.sub(r"\(.*", "", head.split()[4]).replace("_", " "), gloss.split('"')[0].strip(" ;")))
    return examples, definitions


def cldr(language):
    """The names and keywords of emoji and symbols, and the names of places, dates and units, each by its path."""

    def walk(node, path):
        path = (*path, node.tag, *sorted(item for item in node.items() if item[0] != "draft"))
        if len(node) == 0 and node.text and not any(re.search("[fF]ormat(Item|Length|s)|[eE]xemplar|Pattern$", str(step)) for step in path):
            yield path, re.sub(r"\{\d}", "", node.text)
        for child in node:
            yield from walk(child, path)

    roots = (ElementTree.parse(CLDR / part / f"{language}.xml").getroot() for part in ["annotations", "main"])
    return {path: text for root in roots for path, text in walk(root, ())}


def chromium(language):
    """The messages of Chromium's interface by their numbers, from a version 5 `.pak` file."""
    data = (CHROMIUM / f"{ {'en': 'en-GB', 'zh': 'zh-CN'}.get(language, language) }.pak").read_bytes()
    (count,) = struct.unpack_from("<H", data, 8)
    index = list(struct.iter_unpack("<HI", data[12 : 18 + 6 * count]))
    texts = {number: data[start:end].decode(errors="replace") for (number, start), (_, end) in zip(index, index[1:])}
    clean = lambda text: " ".join(re.sub(r"<[^>]*>|\$\d|\(&.\)|&", "", text).split())
    # Braces hold plural forms, and what is not UTF-8 is compressed.
    return {number: clean(text) for number, text in texts.items() if not re.search("[{\ufffd]", text)}


def translations(language):
    """Pairs of a foreign text and its English."""
    pairs = set()
    for source in [cldr, chromium]:
        originals = source("en")
        pairs |= {(text, originals[name]) for name, text in source(language).items() if name in originals}
    return sorted(pair for pair in pairs if all(1 <= len(words(text)) <= 30 for text in pair))


def english(vocabulary):
    """Sentences, and random bags of words, which show how much each word weighs beside others."""
    draw, generator = random.Random(1), np.random.default_rng(1)
    examples, definitions = wordnet()
    is_common = lambda head: wordfreq.zipf_frequency(head, "en") >= 3.2
    texts = [*examples, *(f"{head}: {gloss}" for head, gloss in definitions if is_common(head))]
    texts = [text for text in texts if 4 <= len(text.split()) <= 22]

    chance = np.array([frequency for _, frequency in vocabulary.values()]) ** 0.35
    drawn = iter(generator.choice(list(vocabulary), 400_000, p=chance / chance.sum()))
    texts += [" ".join(next(drawn) for _ in range(draw.randint(3, 6))) for _ in range(50_000)]
    draw.shuffle(texts)
    return texts


def messages():
    """Chromium's English sentences, which have the requests and the recent words that WordNet lacks."""
    return sorted({text for text in chromium("en").values() if 4 <= len(text.split()) <= 22})


def questions(vocabulary):
    """Random words in the first and second person, of which a dictionary has little."""
    draw = random.Random(2)
    verbs = ["tell me", "show me", "give me", "help me", "find", "get", "know", "see", "make", "have", "use", "", "", "", ""]
    subjects = ["can you", "could you", "would you", "please", "can I", "do you", "do I", "should I", "how do I", "where can I", "let's"]
    subjects += ["I want to", "I need to", "I'd like to", "I would like you to", "I'm trying to", "I don't", "I can't", "we will"]
    openings = ["what is", "what's", "what are", "how many", "how much", "how is", "when is", "where is", "why is", "who is", "which"]
    openings += ["is there", "are there", "is it", "are you", "I need", "I have", "I am", "what was"]
    articles, links = ["my", "my", "the", "the", "a", "some", "any", "this", "your", ""], ["for", "in", "on", "about", "to", "of", "with", "and"]
    common = list(vocabulary)[150:10_000]
    drawn = iter(draw.choices(common, [vocabulary[word][1] ** 0.5 for word in common], k=60_000))

    def question():
        parts = [draw.choice(subjects), draw.choice(verbs) or next(drawn)] if draw.random() < 0.6 else [draw.choice(openings)]
        parts += [draw.choice(articles), *(next(drawn) for _ in range(draw.randint(1, 2)))]
        if draw.random() < 0.5:
            parts += [draw.choice(links), draw.choice(articles), next(drawn)]
        return " ".join(filter(None, parts))

    return [question() for _ in range(10_000)]
