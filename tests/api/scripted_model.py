"""Writes a tiny Qwen2 checkpoint that replies to any prompt with the tokens of a script.

Its one attention head looks at the token before the latest, so the two together pick the next. Prompts are a token for
each byte. Without a script, every token is as likely as any other.
"""

import json
import math
import os
import struct
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any

END = "<|im_end|>"
CHATML = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)

WIDTH = 128
HALF = WIDTH // 2
ROPE_THETA = 100.0

Tensor = tuple[list[int], dict[int, float]]  # Its shape, and its values that are not zero.


def byte_alphabet() -> list[str]:
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    return [chr(byte if byte in printable else 256 + others.index(byte)) for byte in range(256)]


def write_tokenizer(folder: Path, script: Sequence[str | bytes], controls: list[str], markers: list[str]) -> list[int]:
    """Returns the script's ids, then the vocabulary's size."""
    alphabet = byte_alphabet()
    added = list(dict.fromkeys([*controls, *markers]))

    def spelling(piece: str | bytes) -> str:
        return "".join(alphabet[byte] for byte in (piece.encode() if isinstance(piece, str) else piece))

    plain = list(dict.fromkeys([*alphabet, *(spelling(piece) for piece in script if piece not in added)]))
    steps = {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False}
    tokenizer = {
        "added_tokens": [
            {"id": len(plain) + index, "content": text, "special": text in controls, "normalized": False}
            for index, text in enumerate(added)
        ],
        "pre_tokenizer": steps,
        "decoder": steps,
        "model": {"type": "BPE", "vocab": {text: index for index, text in enumerate(plain)}, "merges": []},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    ids = [len(plain) + added.index(str(piece)) if piece in added else plain.index(spelling(piece)) for piece in script]
    return [*ids, len(plain) + len(added)]


def tensors_for(script: list[int], size: int) -> dict[str, Tensor]:
    # The first half of a row is the token, one-hot, with 0 for any outside the script. The second is the one before.
    place = {token: index + 1 for index, token in enumerate(dict.fromkeys(script))}
    assert len(place) < HALF
    places = [0, 0, *(place[token] for token in script)]
    head = {}
    for index, token in enumerate(script):
        head[token * WIDTH + places[index + 1]] = 4.0
        head[token * WIDTH + HALF + places[index]] = 2.0

    # Once they are turned by their positions, a query lines up with the key of the position before.
    angles = [-(ROPE_THETA ** (-index / HALF)) for index in range(HALF)]
    query = [8 * turn(angle) for turn in (math.cos, math.sin) for angle in angles]
    square = [WIDTH, WIDTH]
    ones: Tensor = ([WIDTH], dict.fromkeys(range(WIDTH), 1.0))
    layer: dict[str, Tensor] = {
        "input_layernorm.weight": ones,
        "post_attention_layernorm.weight": ones,
        "self_attn.q_proj.weight": (square, {}),
        "self_attn.q_proj.bias": ([WIDTH], dict(enumerate(query))),
        "self_attn.k_proj.weight": (square, {}),
        "self_attn.k_proj.bias": ([WIDTH], dict.fromkeys(range(HALF), 8.0)),
        "self_attn.v_proj.weight": (square, {index * WIDTH + index: WIDTH**-0.5 for index in range(HALF)}),
        "self_attn.v_proj.bias": ([WIDTH], {}),
        "self_attn.o_proj.weight": (square, {(HALF + index) * WIDTH + index: 1.0 for index in range(HALF)}),
        **{f"mlp.{name}_proj.weight": (square, {}) for name in ("gate", "up", "down")},
    }
    return {
        "model.embed_tokens.weight": ([size, WIDTH], {token * WIDTH + place.get(token, 0): 1 for token in range(size)}),
        "model.norm.weight": ones,
        "lm_head.weight": ([size, WIDTH], head),
        **{f"model.layers.0.{name}": tensor for name, tensor in layer.items()},
    }


def header_of(shapes: dict[str, list[int]]) -> tuple[bytes, int]:
    """The start of a safetensors file, and the size of the rest."""
    header = {}
    size = 0
    for name, shape in shapes.items():
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [size, size := size + 4 * math.prod(shape)]}
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text, size


def write_tensors(file: Path, tensors: dict[str, Tensor]) -> None:
    data, _ = header_of({name: shape for name, (shape, _) in tensors.items()})
    for shape, values in tensors.values():
        dense = array("f", bytes(4 * math.prod(shape)))
        for index, value in values.items():
            dense[index] = value
        data += dense.tobytes()
    file.write_bytes(data)


def write_model(
    folder: Path,
    script: Sequence[str | bytes],
    template: str = CHATML,
    controls: Sequence[str] = (),
    markers: Sequence[str] = (),
    **config: Any,
) -> Path:
    """The last token of a prompt must not be in the script, so keep single bytes such as a line break out of it."""
    folder.mkdir(parents=True)
    *ids, size = write_tokenizer(folder, script, ["<|im_start|>", END, *controls], list(markers))
    write_tensors(folder / "model.safetensors", tensors_for(ids, size))
    shape = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 1}
    usual = {"model_type": "qwen2", "vocab_size": size, "num_key_value_heads": 1, "max_position_embeddings": 8192}
    rest = {"rms_norm_eps": 1e-9, "rope_theta": ROPE_THETA, "tie_word_embeddings": False}
    (folder / "config.json").write_text(json.dumps({**shape, **usual, **rest, **config}))
    settings = {"bos_token": "<|im_start|>", "eos_token": END, "add_bos_token": False, "chat_template": template}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    return folder


def write_huge_model(folder: Path) -> None:
    """A sound model with more weights than this computer has memory. They are a hole in its file."""
    width = 500_000
    layers = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // (8 * WIDTH * width) + 1
    write_model(folder, [], intermediate_size=width, num_hidden_layers=layers)
    shapes = {name: shape for name, (shape, _) in tensors_for([], 258).items()}
    shapes |= {name: [WIDTH, width] if "down" in name else [width, WIDTH] for name in shapes if "mlp" in name}
    shapes = {name.replace(".0.", f".{layer}."): shape for layer in range(layers) for name, shape in shapes.items()}
    header, size = header_of(shapes)
    (folder / "model.safetensors").write_bytes(header)
    os.truncate(folder / "model.safetensors", len(header) + size)
