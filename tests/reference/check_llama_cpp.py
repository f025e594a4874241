"""Checks Parlor against a checkout of llama.cpp. It writes nothing.

It converts the tiny checkpoints with that checkout's converter, and compares parlor-cli's logits for the new files
with transformers' committed ones. It then lists the architectures, weight types and pre-tokenizers that the checkout
has and that parlor-cli refuses. The exit status is 1 if a checkpoint fails; what Parlor lacks is only listed.
"""

import argparse
import contextlib
import io
import json
import logging
import re
import struct
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tiny_models.converter import Converter
from tiny_models.recipe import Recipe
from tiny_models.recipes import RECIPES

DATA = Path(__file__).parent / "data" / "models"
TOLERANCE = 5e-4  # As a share of the largest logit, as in families_test.
WIDTH = 256  # Whole blocks of any type.
# ggml has these for indices and activations, and no model's weights are stored in them.
NOT_FOR_WEIGHTS = {"I8", "I16", "I32", "I64", "F64", "Q8_1", "Q8_K", "COUNT"}

Value = int | float | str | list[str]


class CheckError(Exception):
    pass


def packed_text(text: str) -> bytes:
    return struct.pack("<Q", len(text.encode())) + text.encode()


def packed_value(value: Value) -> bytes:
    if isinstance(value, list):
        return struct.pack("<IIQ", 9, 8, len(value)) + b"".join(map(packed_text, value))
    if isinstance(value, str):
        return struct.pack("<I", 8) + packed_text(value)
    return struct.pack("<II", 4, value) if isinstance(value, int) else struct.pack("<If", 6, value)


def stub_gguf(keys: dict[str, Value], type_id: int = 0) -> bytes:
    """A file whose one tensor is the first that Parlor reads. The gguf package cannot write types newer than itself."""
    header = b"GGUF" + struct.pack("<IQQ", 3, 1, len(keys))
    header += b"".join(packed_text(key) + packed_value(value) for key, value in keys.items())
    header += packed_text("blk.0.attn_norm.weight") + struct.pack("<IQIQ", 1, WIDTH, type_id, 0)
    return header + bytes(-len(header) % 32 + 8 * WIDTH)


@dataclass(frozen=True)
class Parlor:
    """Asks the program itself what it supports, so that no list here can fall behind."""

    program: Path
    scratch: Path

    def error_of(self, *arguments: object, text: str = "") -> str:
        """Empty if the command succeeds."""
        command = [str(each) for each in (self.program, *arguments)]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        return "" if done.returncode == 0 else done.stderr.strip() or f"Exit status {done.returncode}"

    def stub(self, keys: dict[str, Value], type_id: int = 0) -> Path:
        path = self.scratch / "stub.gguf"
        path.write_bytes(stub_gguf(keys, type_id))
        return path

    def has_architecture(self, name: str) -> bool:
        """A family that it knows fails later, on what the stub lacks."""
        error = self.error_of("inspect", self.stub({"general.architecture": name}))
        return not re.search("has the architecture|cannot chat|vision|projector", error)

    def has_weight_type(self, type_id: int) -> bool:
        """A type that it knows gets as far as the second tensor."""
        sizes = {"block_count": 1, "attention.head_count": 1, "embedding_length": WIDTH, "feed_forward_length": WIDTH}
        settings = sizes | {"context_length": 64, "vocab_size": 8, "attention.layer_norm_rms_epsilon": 1e-5}
        keys: dict[str, Value] = {f"llama.{key}": value for key, value in settings.items()}
        keys["general.architecture"] = "llama"
        return "has no tensor" in self.error_of("inspect", self.stub(keys, type_id))

    def has_pre_tokenizer(self, name: str) -> bool:
        keys: dict[str, Value] = {
            "general.architecture": "llama",
            "tokenizer.ggml.pre": name,
            "tokenizer.ggml.tokens": ["a", "b", "ab"],
            "tokenizer.ggml.merges": ["a b"],
        }
        # Gemma 4's is also a kind of tokenizer, and goes with no other.
        stubs = (self.stub(keys | {"tokenizer.ggml.model": model}) for model in ("gpt2", name))
        return any(not self.error_of("tokenize", stub, "-", text="ab") for stub in stubs)

    def largest_error(self, model: Path, folder: Path) -> float:
        """Over all the runs that are recorded in the folder."""
        errors = []
        out = self.scratch / "logits.npy"
        for name, run in json.loads((folder / "runs.json").read_text()).items():
            options = ["--exact", "--threads", 1, "--context", run["context"], "--sinks", run["sinks"], "--out", out]
            if error := self.error_of("logits", model, "--tokens", "-", *options, text=json.dumps(run["tokens"])):
                raise CheckError(error)
            actual = np.load(out)[run["rows"]]
            expected = np.fromfile(folder / f"{name}.f32", "<f4").reshape(len(actual), -1)
            errors.append(np.abs(actual - expected).max() / np.abs(expected).max())
        return float(np.max(errors))


def check_checkpoint(parlor: Parlor, converter: Converter, recipe: Recipe) -> bool:
    model = parlor.scratch / f"{recipe.name}.gguf"
    try:
        with contextlib.redirect_stderr(io.StringIO()):  # Its progress bars.
            converter.convert(recipe, DATA / recipe.name, model)
        error = parlor.largest_error(model, DATA / recipe.name)
    except Exception as failure:  # The converter can fail in any way, and the other checkpoints should still run.
        print(f"{recipe.name:<28}FAILED  {type(failure).__name__}: {failure}", flush=True)
        return False
    print(f"{recipe.name:<28}{'ok' if error < TOLERANCE else 'FAILED':<8}{error:.1e}", flush=True)
    return error < TOLERANCE


def found_in(source: Path, pattern: str) -> list[re.Match[str]]:
    matches = list(re.finditer(pattern, source.read_text(encoding="utf-8"), re.MULTILINE))
    if not matches:
        raise CheckError(f"Nothing in {source} matches {pattern}. The list may have moved.")
    return matches


def print_lacking(things: str, supported: dict[str, bool]) -> None:
    lacking = sorted(name for name, is_supported in supported.items() if not is_supported)
    if len(lacking) == len(supported):
        raise CheckError(f"parlor-cli seems to have no {things} at all. Its messages may have changed.")
    print(f"\nParlor lacks {len(lacking)} of the {len(supported)} {things}.")
    print(textwrap.fill(" ".join(lacking), 120, break_on_hyphens=False), flush=True)


def list_what_parlor_lacks(parlor: Parlor, checkout: Path) -> None:
    if parlor.has_architecture("unheard-of"):
        raise CheckError("parlor-cli seems to have every architecture. Its messages may have changed.")
    found = found_in(checkout / "src/llama-arch.cpp", r'\{ *LLM_ARCH_\w+, *"([\w.-]+)" *\}')
    print_lacking("architectures", {match[1]: parlor.has_architecture(match[1]) for match in found})
    found = found_in(checkout / "ggml/include/ggml.h", r"^ *GGML_TYPE_(\w+) *= *(\d+)")
    types = {match[1]: int(match[2]) for match in found if match[1] not in NOT_FOR_WEIGHTS}
    print_lacking("weight types", {name: parlor.has_weight_type(type_id) for name, type_id in types.items()})
    found = found_in(checkout / "src/llama-vocab.cpp", r'tokenizer_pre *== *"([^"]+)"')
    print_lacking("pre-tokenizers", {match[1]: parlor.has_pre_tokenizer(match[1]) for match in found})


def main() -> int:
    recipes = {recipe.name: recipe for recipe in RECIPES if recipe.gguf}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="llama.cpp's folder")
    parser.add_argument("parlor", type=Path, help="parlor-cli")
    parser.add_argument("names", nargs="*", help="the checkpoints to convert (default: all)")
    arguments = parser.parse_args()
    script = arguments.checkout / "convert_hf_to_gguf.py"
    for path in (script, arguments.parlor):
        if not path.is_file():
            parser.error(f"there is no file {path}")
    if unknown := [name for name in arguments.names if name not in recipes]:
        parser.error(f"no checkpoint with a GGUF form is named {' or '.join(unknown)}")

    logging.disable(logging.WARNING)
    converter = Converter(script)
    with tempfile.TemporaryDirectory() as scratch:
        parlor = Parlor(arguments.parlor.resolve(), Path(scratch))
        passed = [check_checkpoint(parlor, converter, recipes[name]) for name in arguments.names or recipes]
        list_what_parlor_lacks(parlor, arguments.checkout)
    return 0 if all(passed) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
