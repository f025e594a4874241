"""Writes data/conversions/MODEL.FORM.gguf: other GGUF files of the tiny checkpoints, which must give their logits."""

import argparse
import importlib
import json
from pathlib import Path

from tiny_models.converter import Converter
from tiny_models.recipes import RECIPES

DATA = Path(__file__).parent / "data"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", type=Path, help="a convert_hf_to_gguf.py of llama.cpp's that has --fuse-qkv")
    converter = Converter(parser.parse_args().converter)
    recipes = {recipe.name: recipe for recipe in RECIPES}
    out = DATA / "conversions"
    out.mkdir(exist_ok=True)

    fused = [(name, "fused") for name in ("qwen35_q8", "gemma4", "qwen2", "muse_glimmer")]
    for name, form in [("qwen35", "merged"), *fused]:
        converter.convert(recipes[name], DATA / "models" / name, out / f"{name}.{form}.gguf", fuses_qkv=form == "fused")
    rules = json.loads((DATA / "generation.json").read_text())["rules"]["cases"]["suppress_tokens"]["settings"]
    target = out / "llama.suppressing.gguf"
    converter.convert(recipes["llama"], DATA / "models" / "llama", target, suppressed=rules["suppress_tokens"])

    # Not before the converter has brought its own release of the gguf package.
    ollama = importlib.import_module("tiny_models.ollama")
    for name, form, rewrite in ollama.FORMS:
        file = ollama.File(DATA / "models" / name)
        rewrite(file)
        file.write(out / f"{name}.{form}.gguf")


if __name__ == "__main__":
    main()
