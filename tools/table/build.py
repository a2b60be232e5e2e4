"""Rebuilds data/table.bin. See docs/routing.md for what it needs."""

from pathlib import Path

import numpy as np
from scipy.special import softmax

import corpus
import pack
from fit import bags, fit, prior, unit
from teacher import ENGLISH, MULTILINGUAL, embed

DIMENSIONS = 256
NEIGHBOURS = 8
FITTED_WORDS, KEPT_WORDS, DENSE_WORDS, ANCHOR_WORDS = 40_000, 32_000, 13_500, 8000
# Each language's number in the keys, its words, and the rows that make up each.
FOREIGN = {"de": (1, 20_000, 3), "fr": (2, 10_000, 2), "zh": (3, 11_000, 2)}

english = corpus.frequent("en", FITTED_WORDS)


def centred(vectors):
    return unit(vectors - vectors.mean(0))


def foreign_words(language):
    """Those that are commoner there than in English, which every language falls back to."""
    count = FOREIGN[language][1]
    words = corpus.frequent(language, 2 * count, f"[{corpus.HAN}]{{1,4}}" if language == "zh" else "[a-z]{2,}")
    return dict([(word, entry) for word, entry in words.items() if entry[1] > 2 * english.get(word, ("", 0))[1]][:count])


def embed_foreign():
    spelt = lambda words: [spelling for spelling, _ in words.values()]
    return {language: embed(MULTILINGUAL, spelt(foreign_words(language))) for language in FOREIGN} | {
        "en": embed(MULTILINGUAL, list(english)[:ANCHOR_WORDS])
    }


def fit_english():
    parts = [corpus.english(english), corpus.messages(), corpus.questions(english)]
    texts, targets = sum(parts, []), centred(np.concatenate([embed(ENGLISH, part) for part in parts]))
    vectors = fit(bags(texts, english), targets, prior(centred(embed(ENGLISH, list(english))), english), ridge=1.5)
    # The rotation spreads the variance evenly over the dimensions, as two bits each need.
    principal = np.linalg.eigh(targets.T @ targets)[1][:, -DIMENSIONS:]
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    return (vectors @ principal @ rotation).astype(np.float32)


def borrow(foreign, anchors, anchor_vectors):
    """For each foreign word, the mean vector and length of the English words that are nearest by the teacher."""
    # As in CSLS, an anchor that is near to many words counts for less.
    crowding = -np.partition(-anchors @ foreign[:ANCHOR_WORDS].T, 10)[:, :10].mean(1)
    lengths, borrowed = np.linalg.norm(anchor_vectors, axis=1), []
    for block in np.array_split(foreign, 10):
        scores = block @ anchors.T - crowding / 2
        nearest = np.argpartition(-scores, NEIGHBOURS)[:, :NEIGHBOURS]
        shares = softmax(np.take_along_axis(scores, nearest, 1) / 0.03, axis=1)
        borrowed.append((np.einsum("wn,wnd->wd", shares, anchor_vectors[nearest]), (shares * lengths[nearest]).sum(1)))
    return map(np.concatenate, zip(*borrowed))


def guess_foreign(words, foreign, anchors, anchor_vectors):
    """The multilingual teacher's vectors among the English ones: half by a linear map, and half by their neighbours."""
    foreign, anchors = centred(foreign), centred(anchors)
    mapping = np.linalg.solve(anchors.T @ anchors + np.eye(anchors.shape[1]), anchors.T @ unit(anchor_vectors))
    neighbours, lengths = borrow(foreign, anchors, anchor_vectors)
    guess = prior(unit(foreign @ mapping) + unit(neighbours), words)
    return (unit(guess) * np.sqrt(np.linalg.norm(guess, axis=1) * lengths)[:, None]).astype(np.float32)


def fit_foreign(language, english_vectors, multilingual):
    """Starts from the multilingual teacher's guess, and fits to translations."""
    words = foreign_words(language)
    start = guess_foreign(words, multilingual[language], multilingual["en"], english_vectors[:ANCHOR_WORDS])
    is_known = lambda word: word in words or word in english or word.isdigit() or not word.isascii()
    sources, translations = zip(*(pair for pair in corpus.translations(language) if all(map(is_known, corpus.words(pair[0])))))
    # English words stay whole, so that they are not read as foreign pieces.
    counts, targets = bags(sources, words | english)[:, : len(words)], bags(translations, english) @ english_vectors
    usable = (counts.getnnz(1) > 0) & targets.any(1)
    return words, fit(counts[usable], unit(targets[usable]), start, ridge=0.6)


def most_needed(vectors):
    """The words that get a row of their own: common and weighty ones that no commoner word resembles."""
    directions, likeness = unit(vectors), np.zeros(len(vectors))
    for start in range(0, len(vectors), 2000):
        block = directions[start : start + 2000] @ directions[: start + 2000].T
        likeness[start : start + 2000] = np.tril(block, start - 1).max(1)
    frequencies = np.array([frequency for _, frequency in english.values()])[: len(vectors)]
    return np.argsort(-(frequencies**0.6) * (vectors * vectors).sum(1) * np.maximum(0.88 - likeness**2, 0.02))


if __name__ == "__main__":
    vectors, multilingual = fit_english(), embed_foreign()
    keys = np.array([pack.key(0, word) for word in english])
    dense, rest = np.split(most_needed(vectors[:KEPT_WORDS]), [DENSE_WORDS])
    others = [(keys[rest], vectors[rest], 3)]
    for language, (number, _, atoms) in FOREIGN.items():
        words, fitted = fit_foreign(language, vectors, multilingual)
        others.append(([pack.key(number, word) for word in words], fitted, atoms))
    (Path(__file__).resolve().parents[2] / "data" / "table.bin").write_bytes(pack.pack((keys[dense], vectors[dense]), others))
