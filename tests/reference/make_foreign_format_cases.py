"""Makes data/foreign/: tiny checkpoints in FP8, GPTQ, MLX and MXFP4, with digests of their values and their logits.

Also needs mlx, mlx-lm, gptqmodel and compressed-tensors.
"""

import argparse
import hashlib
import json
import math
import shutil
import tempfile
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy
import torch
from foreign_formats import floats, mlx_models
from foreign_formats.gptq import gptq
from foreign_formats.quantized import Quantized, Quantizer
from safetensors.torch import load_file, save_file
from tiny_models import recipes
from tiny_models.expected import draw_tokens
from tiny_models.folder import read_folder, write_folder
from tiny_models.recipe import Json, Recipe

DATA = Path(__file__).parent / "data" / "foreign"
TOKENS = 24
VOCABULARY = recipes.BASE["vocab_size"]


@dataclass(frozen=True)
class Case:
    config: Json
    quantizer: Quantizer | None = None
    mlx: Json | None = None  # The options of mlx-lm's converter, which comes after any quantizer.


def like(name: str, **fields: Any) -> Json:
    """A family's tiny checkpoint, with rows that are whole groups."""
    recipe = next(recipe for recipe in recipes.RECIPES if recipe.name == name)
    sizes = {"vocab_size": VOCABULARY, "hidden_size": 64, "num_attention_heads": 4, "head_dim": 16}
    text = recipe.text_config | sizes | {"intermediate_size": 32} | fields
    return recipe.config | {"text_config": text, "vocab_size": VOCABULARY} if "text_config" in recipe.config else text


SMALL = like("llama", num_hidden_layers=1)
TINY = like("llama", num_hidden_layers=1, hidden_size=32, num_attention_heads=2)
# Wider than the panels in which Parlor decodes, and no whole number of groups of 128.
WIDE = like("llama", num_hidden_layers=1, hidden_size=32, intermediate_size=800)
QWEN2 = like("qwen2", num_hidden_layers=1, intermediate_size=96)
QWEN3_MOE = like("qwen3_moe_q8", num_hidden_layers=1, num_experts=4)
QWEN35_MOE = like(
    "qwen35_moe",
    num_experts=3,
    moe_intermediate_size=32,
    shared_expert_intermediate_size=32,
    mtp_num_hidden_layers=0,
    head_dim=24,
    linear_key_head_dim=32,
    linear_value_head_dim=16,
    linear_num_key_heads=1,
    linear_num_value_heads=2,
)
LATENT: Json = {"num_attention_heads": 2, "v_head_dim": 16, "n_routed_experts": 4, "hidden_size": 32}
DEEPSEEK_V3 = like("deepseek_v3_q8", **LATENT)
DEEPSEEK_V2 = like("deepseek_v2_lite", **(recipes.LATENT_BLOCKS | recipes.V2_LITE | LATENT))
GPT_OSS = like("gpt_oss", num_local_experts=3, num_experts_per_tok=2, experts_per_token=2)
# mlx-lm always truncates YaRN's range, where transformers and Parlor heed the setting.
GPT_OSS_TRUNCATED = GPT_OSS | {"rope_scaling": GPT_OSS["rope_scaling"] | {"truncate": True}}
GEMMA3 = like("gemma3", num_hidden_layers=2, sliding_window_pattern=2)
GEMMA4 = like("gemma4_moe", num_experts=3, moe_intermediate_size=32)
GEMMA4_SHARED = like("gemma4", hidden_size=32, num_hidden_layers=4, hidden_size_per_layer_input=32)
GEMMA4_SHARED["text_config"]["layer_types"] = ["sliding_attention", "full_attention"] * 2
GROUPS_OF_32: Json = {"q_group_size": 32}

CASES = {
    "fp8_tensor": Case(SMALL, partial(floats.compressed, strategy="tensor")),
    "fp8_row": Case(QWEN2, partial(floats.compressed, strategy="channel")),
    "fp8_block": Case(WIDE, partial(floats.compressed, strategy="block", block_structure=[24, 120])),
    "fp8_e5m2": Case(SMALL, floats.e5m2),
    "fp8_deepseek_v3": Case(DEEPSEEK_V3, partial(floats.deepseek_blocks, block=[20, 24])),
    "fp8_qwen35_moe": Case(QWEN35_MOE, partial(floats.transformers_blocks, block=(16, 32))),
    "gptq": Case(WIDE, partial(gptq, group_size=128, desc_act=False)),
    "gptq_act_order": Case(QWEN2, partial(gptq, group_size=32, desc_act=True, sym=False, with_zero_of_zero=True)),
    "gptq_v2": Case(SMALL, partial(gptq, group_size=-1, sym=False, format="gptq_v2", with_zero_of_zero=True)),
    "gptq_qwen3_moe": Case(QWEN3_MOE, partial(gptq, group_size=32, desc_act=False)),
    "mxfp4_gpt_oss": Case(GPT_OSS, floats.mxfp4),
    "mlx": Case(WIDE, mlx=GROUPS_OF_32),
    "mlx_8_bits": Case(QWEN2, mlx={"q_bits": 8, "dtype": "float16"}),
    "mlx_qwen3_moe": Case(QWEN3_MOE, mlx=GROUPS_OF_32),
    "mlx_qwen35_moe": Case(QWEN35_MOE, mlx=GROUPS_OF_32),
    "mlx_gemma3": Case(GEMMA3, mlx={}),
    "mlx_gemma4": Case(GEMMA4_SHARED, mlx=GROUPS_OF_32),
    "mlx_gemma4_moe": Case(GEMMA4, mlx=GROUPS_OF_32),
    "mlx_deepseek_v2": Case(DEEPSEEK_V2, mlx=GROUPS_OF_32),
    "mlx_deepseek_v3": Case(DEEPSEEK_V3, mlx=GROUPS_OF_32),
    "mlx_gpt_oss": Case(GPT_OSS_TRUNCATED, floats.mxfp4, mlx={}),
    "refused_gptq_8_bits": Case(TINY, partial(gptq, bits=8, group_size=32)),
    "refused_mlx_6_bits": Case(TINY, mlx=GROUPS_OF_32 | {"q_bits": 6}),
    "refused_mlx_nvfp4": Case(TINY, mlx={"q_mode": "nvfp4"}),
    "refused_packed": Case(TINY, partial(floats.compressed, type="int", num_bits=4, strategy="group", group_size=32)),
}


def quantize_folder(source: Path, folder: Path, quantizer: Quantizer) -> Quantized:
    tensors = load_file(source / "model.safetensors")
    result = quantizer(tensors)
    config = json.loads((source / "config.json").read_text()) | {"quantization_config": result.config}
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n")
    kept = {name: tensor for name, tensor in tensors.items() if name not in result.values}
    save_file(kept | result.stored, folder / "model.safetensors", metadata={"format": "pt"})
    return result


def describe(values: Any) -> Json:
    numbers = numpy.ascontiguousarray(values, "<f4") + numpy.float32(0)  # The sum makes -0 into 0.
    *stack, rows, columns = numbers.shape
    return {"shape": [math.prod(stack), rows, columns], "sha1": hashlib.sha1(numbers.tobytes()).hexdigest()}


def make(name: str, case: Case, source: Path, folder: Path) -> None:
    recipe = Recipe(name, case.config, resave_weights=case.config is QWEN35_MOE)
    write_folder(recipe, source)
    if recipe.resave_weights:  # Its experts are published in stacks.
        shutil.copy(source / "resaved" / "model.safetensors", source)
    result = quantize_folder(source, folder, case.quantizer) if case.quantizer else None
    if case.mlx is not None:
        shutil.copytree(folder, source, dirs_exist_ok=True)
        mlx_models.convert_folder(source, folder, **case.mlx)
    if name.startswith("refused"):
        return

    if result is None or case.mlx is not None:
        tokens = torch.randint(VOCABULARY, (TOKENS,)).tolist()
        values, logits = mlx_models.values_and_logits(folder, tokens)
    else:
        decoded = load_file(source / "model.safetensors") | result.values
        save_file(decoded, source / "model.safetensors", metadata={"format": "pt"})
        tokens, logits = draw_tokens(read_folder(recipe, source), TOKENS, VOCABULARY)
        # gpt-oss's blocks run along the other axis than its floats.
        values = {
            key.removesuffix(".weight"): (value.mT if key + "_blocks" in result.stored else value).numpy()
            for key, value in result.values.items()
        }
        logits = logits.numpy()
    logits.astype("<f4").tofile(folder / "plain.f32")
    runs = {"plain": {"context": TOKENS, "sinks": 0, "tokens": tokens, "rows": list(range(TOKENS))}}
    digests = {key: describe(value) for key, value in sorted(values.items())}
    for file, contents in (("runs.json", runs), ("values.json", digests)):
        (folder / file).write_text(json.dumps(contents, separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the checkpoints to make (default: all)")
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    for name in parser.parse_args().names or CASES:
        print(name, flush=True)
        folder = DATA / name
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        torch.manual_seed(zlib.crc32(name.encode()))
        with tempfile.TemporaryDirectory() as source:
            make(name, CASES[name], Path(source), folder)


if __name__ == "__main__":
    main()
