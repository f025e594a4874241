"""Runs llama.cpp's converter in this process. Only its vocabulary step is replaced."""

import importlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from .recipe import Recipe


class Converter:
    def __init__(self, script: Path) -> None:
        sys.path[:0] = [str(script.parent), str(script.parent / "gguf-py")]
        self.conversion = importlib.import_module("conversion")
        self.gguf = importlib.import_module("gguf")

    def convert(self, recipe: Recipe, folder: Path) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(shutil.copytree(folder, Path(scratch) / recipe.name))
            if not recipe.tokenizer:
                # Gemma's converter cuts the embedding to the length of this list.
                stub = {"model": {"vocab": list(range(recipe.text_config["vocab_size"]))}, "added_tokens": []}
                (source / "tokenizer.json").write_text(json.dumps(stub))

            # transformers 5 renames Gemma 4's head sizes. The release that the converter pins does not know the
            # family, and leaves it config.json as it is.
            settings = recipe.config if recipe.config["model_type"] == "gemma4" else None
            kind = self.conversion.get_model_class(recipe.config["architectures"][0])
            file_type = self.gguf.LlamaFileType[f"MOSTLY_{recipe.gguf}"]
            model = kind(source, file_type, folder / "model.gguf", eager=True, hparams=settings)
            vocabulary = model._set_vocab_gpt2 if recipe.tokenizer else model._set_vocab_none
            # The converter knows a pre-tokenizer by a hash of its vocabulary.
            with mock.patch.multiple(model, set_vocab=vocabulary, get_vocab_base_pre=lambda _: "gpt-2"):
                model.write()
