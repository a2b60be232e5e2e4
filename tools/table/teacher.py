"""Sentence vectors from a public model, kept on disk between runs."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

CACHE = Path(__file__).resolve().parents[2] / "target" / "table"
CHUNK = 10_000
ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def embed(name, texts):
    return np.concatenate([cached(name, texts[start : start + CHUNK]) for start in range(0, len(texts), CHUNK)])


def cached(name, texts):
    path = CACHE / f"{hashlib.sha256(repr((name, texts)).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        np.save(path, run(name, texts))
    return np.load(path).astype(np.float32)


@cache
def load(name):
    """A tokenizer, and a function from a batch of tokens to their vectors."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    if name == ENGLISH:
        # It reads most of the text, and is faster in 8 bits.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(hf_hub_download(name, "onnx/model_quantized.onnx"), options)
        inputs = lambda ids: {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return tokenizer, lambda ids: session.run(None, inputs(ids))[0]
    import torch

    model = AutoModel.from_pretrained(name).requires_grad_(False)
    return tokenizer, lambda ids: model(torch.from_numpy(ids)).last_hidden_state.numpy()


def run(name, texts):
    tokenizer, model = load(name)
    tokens = tokenizer(texts, truncation=True, max_length=64)["input_ids"]
    vectors = np.zeros((len(texts), 384), np.float16)
    lengths = np.array([len(ids) for ids in tokens])
    # Batches of one length need no padding.
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, len(rows) * length // 500 + 1):
            means = model(np.array([tokens[row] for row in batch])).mean(1)
            vectors[batch] = means / np.linalg.norm(means, axis=1, keepdims=True)
    return vectors
