"""Prints how near `parlor-cli embed` comes to sentence-transformers on a downloaded model. It commits nothing."""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cli", type=Path)
    parser.add_argument("texts", type=Path, help="a JSON array of strings")
    parser.add_argument("gguf", type=Path, nargs="?", help="the same model, to run in place of the folder")
    arguments = parser.parse_args()
    reference = SentenceTransformer(str(arguments.folder), device="cpu")
    if arguments.gguf:  # It does not record the folder's shorter length.
        reference.max_seq_length = json.loads((arguments.folder / "config.json").read_text())["max_position_embeddings"]
    expected = reference.encode(json.loads(arguments.texts.read_text()), normalize_embeddings=True)
    for options in (["--exact"], []):
        command = [arguments.cli, "embed", arguments.gguf or arguments.folder, arguments.texts, *options]
        vectors = np.array(json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))
        cosines = (vectors * expected).sum(axis=1) / np.linalg.norm(vectors, axis=1)
        print(f"{' '.join(options) or 'default'}: the least cosine is {cosines.min():.6f}")


if __name__ == "__main__":
    main()
