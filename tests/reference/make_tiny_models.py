"""Makes the tiny checkpoints in data/models/, with their GGUF files and expected logits."""

import argparse
import shutil
import zlib
from pathlib import Path

import torch
import transformers
from tiny_models.converter import Converter
from tiny_models.expected import write_expected
from tiny_models.folder import write_folder
from tiny_models.recipes import RECIPES

DATA = Path(__file__).parent / "data" / "models"


def main() -> None:
    recipes = {recipe.name: recipe for recipe in RECIPES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", type=Path, help="llama.cpp's convert_hf_to_gguf.py")
    parser.add_argument("names", nargs="*", help="the checkpoints to make (default: all)")
    arguments = parser.parse_args()

    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    converter = Converter(arguments.converter)
    for name in arguments.names or recipes:
        print(name, flush=True)
        recipe, folder = recipes[name], DATA / name
        shutil.rmtree(folder, ignore_errors=True)
        torch.manual_seed(zlib.crc32(name.encode()))
        write_folder(recipe, folder)
        if recipe.gguf:
            converter.convert(recipe, folder, folder / "model.gguf")
        write_expected(recipe, folder)


if __name__ == "__main__":
    main()
