"""Runs llama.cpp's converter in this process. Its vocabulary step is replaced, for want of a known tokenizer."""

import importlib
import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest import mock

from .recipe import Json, Recipe


def keep_latent_unsplit(model: Any, config: Json) -> None:
    """Undoes the converter's split of kv_b, and the keys that came with it."""
    modify_tensors, set_parameters, writer = model.modify_tensors, model.set_gguf_parameters, model.gguf_writer

    def modify(tensor: Any, name: str, layer: int | None) -> Any:
        return [(model.map_tensor_name(name), tensor)] if "kv_b_proj" in name else modify_tensors(tensor, name, layer)

    def set_older_parameters() -> None:
        set_parameters()
        for key in ("key_length_mla", "value_length_mla"):
            del writer.kv_data[0][f"deepseek2.attention.{key}"]
        writer.add_head_count_kv(config["num_attention_heads"])
        writer.add_key_length(config["qk_nope_head_dim"] + config["qk_rope_head_dim"])
        writer.add_value_length(config["v_head_dim"])

    model.modify_tensors, model.set_gguf_parameters = modify, set_older_parameters


class Converter:
    def __init__(self, script: Path) -> None:
        sys.path[:0] = [str(script.parent), str(script.parent / "gguf-py")]
        self.conversion = importlib.import_module("conversion")
        self.gguf = importlib.import_module("gguf")

    def convert(
        self, recipe: Recipe, folder: Path, target: Path, fuses_qkv: bool = False, suppressed: Sequence[int] = ()
    ) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(shutil.copytree(folder, Path(scratch) / recipe.name))
            if not recipe.tokenizer:
                # Gemma's converter cuts the embedding to the length of this list.
                stub = {"model": {"vocab": list(range(recipe.text_config["vocab_size"]))}, "added_tokens": []}
                (source / "tokenizer.json").write_text(json.dumps(stub))

            # transformers 5 renames Gemma 4's head sizes. The release that the converter pins does not know the
            # family, and leaves it config.json as it is.
            # The same holds for Nemotron-H, to which transformers 5 always gives experts.
            is_newer = recipe.config["model_type"].startswith(("gemma4", "nemotron_h"))
            settings = dict(recipe.config) if is_newer else None
            architecture = self.conversion.get_model_architecture(recipe.config, self.conversion.ModelType.TEXT)
            kind = self.conversion.get_model_class(architecture)
            file_type = self.gguf.LlamaFileType[f"MOSTLY_{recipe.gguf}"]
            model = kind(source, file_type, target, eager=True, hparams=settings, fuse_qkv=fuses_qkv)
            model = getattr(model, "impl", model)  # Mistral 3's class only chooses another.
            if suppressed:
                model.gguf_writer.add_suppress_tokens(suppressed)  # It does so itself only for a few families.
            if recipe.unsplit_latent:
                keep_latent_unsplit(model, recipe.config)
            vocabulary = model._set_vocab_gpt2 if recipe.tokenizer else model._set_vocab_none
            # The converter knows a pre-tokenizer by a hash of its vocabulary.
            with mock.patch.multiple(model, set_vocab=vocabulary, get_vocab_base_pre=lambda _: "gpt-2"):
                model.write()
