"""gpt-oss's experts as they are published: blocks of 32 four-bit values, each block with a power of two."""

import math
from typing import Any

import torch
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

from .recipe import Tensors

ROOT_MEAN_SQUARE = 2.9  # Of the sixteen values.


def random_blocks(name: str, experts: Any) -> Tensors:
    """Of about the same size as the given weights."""
    count, inputs, outputs = experts.shape
    exponent = 127 + round(math.log2(experts.std().item() / ROOT_MEAN_SQUARE))
    return {
        f"{name}_blocks": torch.randint(256, (count, outputs, inputs // 32, 16), dtype=torch.uint8),
        f"{name}_scales": torch.randint(exponent - 1, exponent + 1, (count, outputs, inputs // 32), dtype=torch.uint8),
    }


def with_packed_experts(tensors: Tensors) -> Tensors:
    packed: Tensors = {}
    for name, tensor in tensors.items():
        packed |= random_blocks(name, tensor) if name.endswith("_proj") else {name: tensor}
    return packed


def with_unpacked_experts(tensors: Tensors) -> Tensors:
    unpacked = dict(tensors)
    for name in [name.removesuffix("_blocks") for name in tensors if name.endswith("_blocks")]:
        unpacked[name] = convert_moe_packed_tensors(unpacked.pop(f"{name}_blocks"), unpacked.pop(f"{name}_scales"))
    return unpacked
