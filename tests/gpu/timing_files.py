"""Writes GGUF files with a real model's shape, the types of Q4_K_M, and random weights. It needs no package."""

import random
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from pathlib import Path

VOCABULARY = 151_936
HEADS, HEAD_WIDTH = 32, 128
F32, Q4_K, Q6_K = 0, 12, 14
RANDOM = random.Random(1)


@dataclass(frozen=True)
class Shape:
    layers: int
    width: int
    units: int
    key_heads: int
    experts: int = 0


SHAPES = {"qwen3-4b": Shape(36, 2560, 9728, 8), "qwen3-moe-8l": Shape(8, 2048, 768, 4, 128)}


def tensors(shape: Shape) -> Iterator[tuple[str, int, list[int]]]:
    """Each with its type and its sizes, the fastest first."""
    width, queries, keys = shape.width, HEADS * HEAD_WIDTH, shape.key_heads * HEAD_WIDTH
    stack, suffix = ([shape.experts], "_exps") if shape.experts else ([], "")
    yield "token_embd", Q6_K, [width, VOCABULARY]
    yield "output_norm", F32, [width]
    for layer in range(shape.layers):
        finer = Q6_K if layer % 2 == 0 else Q4_K
        for name, kind, sizes in [
            ("attn_norm", F32, [width]),
            ("attn_q", Q4_K, [width, queries]),
            ("attn_k", Q4_K, [width, keys]),
            ("attn_v", finer, [width, keys]),
            ("attn_q_norm", F32, [HEAD_WIDTH]),
            ("attn_k_norm", F32, [HEAD_WIDTH]),
            ("attn_output", Q4_K, [queries, width]),
            ("ffn_norm", F32, [width]),
            *([("ffn_gate_inp", F32, [width, shape.experts])] if shape.experts else []),
            (f"ffn_gate{suffix}", Q4_K, [width, shape.units, *stack]),
            (f"ffn_up{suffix}", Q4_K, [width, shape.units, *stack]),
            (f"ffn_down{suffix}", finer, [shape.units, width, *stack]),
        ]:
            yield f"blk.{layer}.{name}", kind, sizes


def byte_count(kind: int, sizes: list[int]) -> int:
    return prod(sizes) * {F32: 1024, Q4_K: 144, Q6_K: 210}[kind] // 256


def contents(kind: int, sizes: list[int]) -> bytes:
    if kind == F32:
        numbers = [1.0 if len(sizes) == 1 else RANDOM.gauss(0, 0.02) for _ in range(prod(sizes))]
        return struct.pack(f"<{len(numbers)}f", *numbers)
    # A prime number of blocks, so that no two nearby rows are alike. Their scales give weights around 0.
    blocks = b"".join(
        struct.pack("<2e", 1e-4, 7.5e-4) + RANDOM.randbytes(140)
        if kind == Q4_K
        else RANDOM.randbytes(208) + struct.pack("<e", 1.5e-5)
        for _ in range(4099)
    )
    size = byte_count(kind, sizes)
    return (blocks * (size // len(blocks) + 1))[:size]


def text(words: str) -> bytes:
    return struct.pack("<Q", len(words)) + words.encode()


def entry(key: str, value: str | float) -> bytes:
    if isinstance(value, str):
        return text(key) + struct.pack("<I", 8) + text(value)
    return text(key) + (struct.pack("<II", 4, value) if isinstance(value, int) else struct.pack("<If", 6, value))


def write_timing_file(path: Path, shape: Shape) -> None:
    family = "qwen3moe" if shape.experts else "qwen3"
    settings: dict[str, float] = {
        "vocab_size": VOCABULARY,
        "block_count": shape.layers,
        "context_length": 32_768,
        "embedding_length": shape.width,
        "feed_forward_length": shape.units,
        "attention.head_count": HEADS,
        "attention.head_count_kv": shape.key_heads,
        "attention.key_length": HEAD_WIDTH,
        "attention.value_length": HEAD_WIDTH,
        "attention.layer_norm_rms_epsilon": 1e-6,
        "rope.freq_base": 1e6,
    }
    if shape.experts:
        settings |= {"expert_count": shape.experts, "expert_used_count": 8, "expert_feed_forward_length": shape.units}
    entries = [entry("general.architecture", family), entry("tokenizer.ggml.model", "none")]
    entries += [entry(f"{family}.{key}", value) for key, value in settings.items()]
    listed = list(tensors(shape))
    header = b"GGUF" + struct.pack("<IQQ", 3, len(listed), len(entries)) + b"".join(entries)
    offset = 0
    for name, kind, sizes in listed:
        header += text(f"{name}.weight") + struct.pack(f"<I{len(sizes)}QIQ", len(sizes), *sizes, kind, offset)
        offset += byte_count(kind, sizes)
    with path.open("wb") as file:
        file.write(header + bytes(-len(header) % 32))
        for _, kind, sizes in listed:
            file.write(contents(kind, sizes))
