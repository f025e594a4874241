"""Converts with mlx-lm, which also renames, stacks and shifts tensors, and so runs the result too."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

import mlx.core as mx
import numpy
from mlx_lm import convert
from mlx_lm.utils import load_model
from tiny_models.tokenizer import write_tokenizer


def convert_folder(source: Path, folder: Path, **options: Any) -> None:
    write_tokenizer(source, 301)  # The converter wants one.
    with tempfile.TemporaryDirectory() as scratch:
        converted = Path(scratch) / "model"
        convert(str(source), converted, quantize=True, **options)
        for name in ("config.json", "model.safetensors"):
            shutil.copy(converted / name, folder)


def values_and_logits(folder: Path, tokens: list[int]) -> tuple[dict[str, Any], Any]:
    mx.disable_compile()
    model, _ = load_model(folder)
    model.set_dtype(mx.float32)
    values = {
        name: numpy.array(
            mx.dequantize(
                layer.weight, layer.scales, layer.get("biases"), layer.group_size, layer.bits, layer.mode
            ).astype(mx.float32)
        )
        for name, layer in model.named_modules()
        if "scales" in layer
    }
    return values, numpy.array(model(mx.array([tokens]))[0])
