"""Writes a checkpoint as its family is published, and reads it back through transformers."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file, save_file

from .mxfp4 import with_packed_experts, with_unpacked_experts
from .recipe import Recipe, Tensors
from .tokenizer import write_tokenizer
from .weights import randomise

NOT_BFLOAT16 = ("A_log", "e_score_correction_bias", "_blocks", "_scales")


def is_vision(name: str) -> bool:
    return any(part in name for part in ("vision", "visual", "multi_modal_projector"))


def model_class(recipe: Recipe) -> Any:
    return getattr(transformers, recipe.config["architectures"][0])


def nemotron_prediction_layer(recipe: Recipe, tensors: Tensors) -> Tensors:
    """It has two blocks, like the last two of the model."""
    first, width = len(recipe.config["layers_block_type"]) - 2, recipe.config["hidden_size"]
    layer = {"mtp.layers.0.eh_proj.weight": torch.randn(width, 2 * width)}
    layer |= {f"mtp.layers.{norm}.weight": torch.randn(width) for norm in ("0.enorm", "0.hnorm", "1.final_layernorm")}
    for block in (0, 1):
        model = f"backbone.layers.{first + block}."
        layer |= {name.replace(model, f"mtp.layers.{block}."): -each for name, each in tensors.items() if model in name}
    return layer


def prediction_layer(recipe: Recipe, tensors: Tensors) -> Tensors:
    """The multi-token prediction layer, which is published and which transformers leaves out."""
    config = recipe.text_config
    if "mtp_layers_block_type" in config:
        return nemotron_prediction_layer(recipe, tensors)
    layers, width = config["num_hidden_layers"], config["hidden_size"]
    if config.get("mtp_num_hidden_layers") or config["model_type"] == "qwen3_next":
        prefix, joint = "mtp.layers.0.", "mtp.fc"
        norms = ["mtp.norm", "mtp.pre_fc_norm_embedding", "mtp.pre_fc_norm_hidden"]
    elif config.get("num_nextn_predict_layers"):
        prefix, joint = f"model.layers.{layers}.", f"model.layers.{layers}.eh_proj"
        norms = [prefix + name for name in ("enorm", "hnorm", "shared_head.norm")]
    else:
        return {}
    last = f".layers.{layers - 1}."
    layer = {prefix + name.split(last)[1]: -tensor for name, tensor in tensors.items() if last in name}
    layer |= {f"{norm}.weight": torch.randn(width) for norm in norms}
    return layer | {f"{joint}.weight": torch.randn(width, 2 * width)}


def saved_tensors(model: Any, folder: Path, original_names: bool) -> Tensors:
    """With only the smallest tensor of any vision tower."""
    model.save_pretrained(folder, save_original_format=original_names)
    tensors = load_file(folder / "model.safetensors")
    vision = sorted(filter(is_vision, tensors), key=lambda name: (tensors[name].numel(), name))
    return {name: tensor.clone() for name, tensor in tensors.items() if name not in vision[1:]}


def write_tensors(tensors: Tensors, folder: Path) -> None:
    stored = {name: value if name.endswith(NOT_BFLOAT16) else value.bfloat16() for name, value in tensors.items()}
    save_file(stored, folder / "model.safetensors", metadata={"format": "pt"})


def write_folder(recipe: Recipe, folder: Path) -> None:
    """Also writes resaved/, with the files that transformers 5 saves in their place."""
    resaved = folder / "resaved"
    resaved.mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(recipe.config, indent=1) + "\n")
    if recipe.tokenizer:
        write_tokenizer(folder, recipe.text_config["vocab_size"])

    model = model_class(recipe)(transformers.AutoConfig.from_pretrained(folder)).float()
    randomise(model, exact_in_q8=recipe.gguf == "Q8_0")
    with tempfile.TemporaryDirectory() as scratch:
        tensors = recipe.as_published(saved_tensors(model, Path(scratch), original_names=True))
        if recipe.is_mxfp4:
            tensors = with_packed_experts(tensors)
        write_tensors(tensors | prediction_layer(recipe, tensors), folder)
        shutil.copy(Path(scratch) / "config.json", resaved)
        if recipe.resave_weights:
            write_tensors(saved_tensors(model, Path(scratch), original_names=False), resaved)


def read_folder(recipe: Recipe, folder: Path) -> Any:
    source: dict[str, Any] = {"pretrained_model_name_or_path": folder}
    if recipe.is_mxfp4:
        # transformers' own MXFP4 loader needs more packages, so only its decoder is used.
        config = transformers.AutoConfig.from_pretrained(folder)
        del config.quantization_config
        tensors = with_unpacked_experts(load_file(folder / "model.safetensors"))
        source = {"pretrained_model_name_or_path": None, "config": config, "state_dict": tensors}
    model, report = model_class(recipe).from_pretrained(
        **source,
        dtype=torch.float32,
        attn_implementation="eager",
        experts_implementation="eager",
        output_loading_info=True,
    )
    assert all(map(is_vision, report["missing_keys"])), report["missing_keys"]
    return model.eval()
