"""Rewrites a file of llama.cpp's converter as the releases of Ollama's write the same checkpoint."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from safetensors.torch import load_file

PAIRED_MXFP4 = 4


class File:
    """Its keys go without the architecture's prefix."""

    def __init__(self, folder: Path) -> None:
        reader = gguf.GGUFReader(folder / "model.gguf")
        self.architecture: str = reader.fields["general.architecture"].contents()
        self.keys: dict[str, Any] = {
            name.removeprefix(f"{self.architecture}."): field.contents()
            for name, field in reader.fields.items()
            if name.startswith(f"{self.architecture}.")
        }
        self.tensors: dict[str, tuple[Any, int]] = {each.name: (each.data, each.tensor_type) for each in reader.tensors}
        self.source = load_file(folder / "model.safetensors")

    def drop(self, *starts: str) -> None:
        self.keys = {name: value for name, value in self.keys.items() if not name.startswith(starts)}

    def rename(self, part: str, replacement: str) -> None:
        self.tensors = {name.replace(part, replacement): tensor for name, tensor in self.tensors.items()}

    def add_towers(self, *names: str) -> None:
        self.keys["vision.block_count"] = 1
        self.tensors |= {name: (np.ones((8, 8), np.float16), gguf.GGMLQuantizationType.F16) for name in names}

    def write(self, path: Path) -> None:
        writer = gguf.GGUFWriter(path, self.architecture)
        for name, value in self.keys.items():
            writer.add_key_value(f"{self.architecture}.{name}", value, gguf.GGUFValueType.get_type(value))
        for name, (data, kind) in self.tensors.items():
            writer.add_tensor(name, data, raw_dtype=gguf.GGMLQuantizationType.MXFP4 if kind == PAIRED_MXFP4 else kind)
            writer.tensors[0][name].dtype = kind
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()


def gemma3_with_tower(file: File) -> None:
    file.drop("rope.", "attention.layer_norm_rms_epsilon")
    file.keys |= {"context_length": 131072, "mm.tokens_per_image": 256}
    file.add_towers("v.blk.0.attn_q.weight", "mm.mm_input_projection.weight")


def gemma3_text(file: File) -> None:
    bases = {
        "rope.global.freq_base": file.keys["rope.freq_base"],
        "rope.local.freq_base": file.keys["rope.freq_base_swa"],
    }
    file.drop("rope.")
    file.keys |= bases | {"final_logit_softcapping": 30.0}


def gemma4(file: File) -> None:
    file.add_towers("v.patch_embd.weight", "a.blk.0.attn_q.weight", "mm.a.fc.weight", "model.vision_tower.input_min")
    file.rename("ffn_down_exps.scale", "ffn_gate_inp.per_expert_scale")


def qwen35(file: File) -> None:
    """Its prediction layer keeps transformers' prefix, and is not counted."""
    layers = file.keys["block_count"] - file.keys["nextn_predict_layers"]
    file.drop("nextn_predict_layers", "full_attention_interval", "attention.recurrent_layers")
    heads = [0] * (layers - 1) + [file.keys["attention.head_count_kv"]]
    file.keys |= {"block_count": layers, "attention.head_count_kv": heads, "ssm.v_head_reordered": True}
    file.keys.setdefault("feed_forward_length", 0)
    file.rename(f"blk.{layers}.", "mtp.layers.0.")
    file.rename("ssm_dt.bias", "ssm_dt")
    file.add_towers("v.blk.0.attn_q.weight", "v.merger.linear_fc1.weight")


def gpt_oss(file: File) -> None:
    """From transformers' checkpoint, whose original context the converter does not find."""
    file.architecture = "gptoss"
    file.drop("expert_feed_forward_length", "rope.scaling.type", "rope.scaling.yarn_")
    file.keys["rope.scaling.original_context_length"] = 0
    file.rename("attn_output", "attn_out")
    file.rename("attn_sinks.weight", "attn_sinks")
    file.rename("post_attention_norm", "ffn_norm")


def gpt_oss_interleaved(file: File) -> None:
    gpt_oss(file)
    for layer in range(file.keys["block_count"]):
        for ending in ("weight", "bias"):
            (gate, kind), (up, _) = (
                file.tensors.pop(f"blk.{layer}.ffn_{role}_exps.{ending}") for role in ("gate", "up")
            )
            both = np.stack([gate, up], axis=2).reshape(len(gate), -1, *gate.shape[2:])
            file.tensors[f"blk.{layer}.ffn_gate_up_exps.{ending}"] = (both, kind)


def gpt_oss_first(file: File) -> None:
    """From OpenAI's checkpoint, with its fused projections and its own order of the codes in a block."""
    original_context = file.keys["rope.scaling.original_context_length"]
    gpt_oss_interleaved(file)
    file.keys["rope.scaling.original_context_length"] = original_context
    for layer in range(file.keys["block_count"]):
        for role in ("gate_up", "down"):
            name = f"model.layers.{layer}.mlp.experts.{role}_proj"
            scales, codes = (file.source[f"{name}_{part}"].numpy() for part in ("scales", "blocks"))
            blocks = np.concatenate([scales[..., None], codes], axis=3).reshape(*codes.shape[:2], -1)
            file.tensors[f"blk.{layer}.ffn_{role}_exps.weight"] = (blocks, PAIRED_MXFP4)
        for ending in ("weight", "bias"):
            parts = [file.tensors.pop(f"blk.{layer}.attn_{role}.{ending}") for role in "qkv"]
            file.tensors[f"blk.{layer}.attn_qkv.{ending}"] = (np.concatenate([data for data, _ in parts]), parts[0][1])


def lfm2(file: File) -> None:
    file.rename("token_embd_norm", "output_norm")
    file.keys["feed_forward_length"] = 58  # Before its adjustment.


def ministral3(file: File) -> None:
    names = {
        "rope.scaling.yarn_beta_fast": "rope.scaling.beta_fast",
        "rope.scaling.yarn_beta_slow": "rope.scaling.beta_slow",
        "rope.scaling.yarn_log_multiplier": "rope.scaling.mscale_all_dim",
        "attention.temperature_scale": "rope.scaling_beta",
    }
    file.keys = {names.get(name, name): value for name, value in file.keys.items()}
    file.add_towers("v.blk.0.attn_q.weight", "mm.linear_1.weight")


def ministral3_first(file: File) -> None:
    ministral3(file)
    file.drop("rope.scaling.type", "rope.scaling.factor", "rope.scaling.beta_", "rope.scaling.mscale")


def qwen3_vl_moe(file: File) -> None:
    file.drop("expert_feed_forward_length", "rope.dimension_sections", "n_deepstack_layers")
    file.add_towers("v.blk.0.attn_q.weight", "v.merger.linear_fc1.weight")


def glm4_moe_lite(file: File) -> None:
    file.architecture = "glm4moelite"
    file.drop("expert_group_")
    file.keys["attention.head_count_kv"] = file.keys["attention.head_count"]
    for name in ("attention.key_length", "attention.value_length"):
        file.keys[name], file.keys[f"{name}_mla"] = file.keys[f"{name}_mla"], file.keys[name]


def nemotron_h_moe(file: File) -> None:
    file.drop("moe_latent_size")
    file.rename("ffn_latent_down", "ffn_latent_in")
    file.rename("ffn_latent_up", "ffn_latent_out")


FORMS: list[tuple[str, str, Callable[[File], None]]] = [
    ("gemma3", "ollama", gemma3_with_tower),
    ("gemma3_small", "ollama", gemma3_text),
    ("gemma4", "ollama", gemma4),
    ("gemma4_moe", "ollama", gemma4),
    ("qwen35", "ollama", qwen35),
    ("qwen35_moe", "ollama", qwen35),
    ("gpt_oss_mxfp4", "ollama", gpt_oss),
    ("gpt_oss_mxfp4", "ollama_interleaved", gpt_oss_interleaved),
    ("gpt_oss_mxfp4", "ollama_first", gpt_oss_first),
    ("lfm2", "ollama", lfm2),
    ("ministral3", "ollama", ministral3),
    ("ministral3", "ollama_first", ministral3_first),
    ("qwen3_vl_moe", "ollama", qwen3_vl_moe),
    ("glm4_moe_lite", "ollama", glm4_moe_lite),
    ("nemotron_h_q8", "ollama", nemotron_h_moe),
]
