"""Makes data/small_types/: one model whose matrices have each of the newer GGUF types, with transformers' logits.

The blocks are random, and transformers runs on what the gguf package decodes of them. It needs the package in
llama.cpp's gguf-py. prism.gguf has the same weights, with Q2_0 in Prism's blocks of 128.
"""

import json
from pathlib import Path

import gguf
import numpy as np
import torch
import transformers
from gguf import GGMLQuantizationType as Type
from numpy.typing import NDArray

OUT = Path(__file__).parent / "data" / "small_types"
WIDTH, HIDDEN, HEAD, LAYERS, VOCABULARY = 256, 128, 32, 2, 61
TYPES = {
    "token_embd": Type.IQ3_S,
    "output": Type.IQ3_XXS,
    "blk.0.attn_q": Type.IQ1_S,
    "blk.0.attn_k": Type.IQ1_M,
    "blk.0.attn_v": Type.Q2_0,
    "blk.0.attn_output": Type.F8_E4M3,
    "blk.0.ffn_gate": Type.IQ2_XXS,
    "blk.0.ffn_up": Type.TQ1_0,
    "blk.0.ffn_down": Type.NVFP4,
    "blk.1.attn_q": Type.IQ2_S,
    "blk.1.attn_k": Type.NVFP4,
    "blk.1.attn_v": Type.IQ2_XS,
    "blk.1.attn_output": Type.F8_E4M3,
    "blk.1.ffn_gate": Type.TQ2_0,
    "blk.1.ffn_up": Type.Q1_0,
    "blk.1.ffn_down": Type.Q2_0,
}
# These have a scale in a tensor of their own, as the converter writes it and as quantising again keeps it.
SCALES = {"blk.0.attn_output": 0.3, "blk.0.ffn_down": 0.4, "blk.1.ffn_gate": 0.7, "token_embd": 1.5}


def random_blocks(random: np.random.Generator, kind: Type, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    """Those whose largest weight is of a usual size."""
    size, block_bytes = gguf.GGML_QUANT_SIZES[kind]
    wanted = shape[0] * shape[1] // size
    blocks = np.empty((0, block_bytes), np.uint8)
    while len(blocks) < wanted:
        drawn = random.integers(0, 256, (4000, block_bytes), dtype=np.uint8)
        with np.errstate(all="ignore"):
            largest = np.abs(gguf.dequantize(drawn, kind)).max(axis=1)
        blocks = np.vstack([blocks, drawn[(largest > 0.05) & (largest < 0.2)]])
    blocks = blocks[:wanted]
    if kind == Type.Q2_0:
        blocks[1::2, :2] = blocks[::2, :2]  # So that each pair is also one of Prism's blocks.
    return blocks.reshape(shape[0], -1)


def write(name: str, matrices: dict[str, NDArray[np.uint8]], norms: dict[str, NDArray[np.float32]]) -> None:
    writer = gguf.GGUFWriter(OUT / name, "qwen3")
    writer.add_block_count(LAYERS)
    writer.add_context_length(64)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(HIDDEN)
    writer.add_head_count(1)
    writer.add_head_count_kv(1)
    writer.add_key_length(HEAD)
    writer.add_value_length(HEAD)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_freq_base(10000)
    for role, blocks in matrices.items():
        if name == "prism.gguf" and TYPES[role] == Type.Q2_0:
            wide = np.delete(blocks.reshape(-1, 36), [18, 19], axis=1).view(np.int8)
            shape = (len(blocks), blocks.shape[1] // 18 * 64)
            writer.add_tensor(f"{role}.weight", wide, raw_shape=shape, raw_dtype=Type.Q2_0)
        else:
            writer.add_tensor(f"{role}.weight", blocks, raw_dtype=TYPES[role])
    for role, scale in SCALES.items():
        writer.add_tensor(f"{role}.scale", np.array([scale], np.float32))
        writer.add_tensor(f"{role}.input_scale", np.array([7], np.float32))
    for role, weights in norms.items():
        writer.add_tensor(f"{role}.weight", weights)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    random = np.random.default_rng(0)
    config = transformers.Qwen3Config(
        vocab_size=VOCABULARY,
        hidden_size=WIDTH,
        intermediate_size=HIDDEN,
        num_hidden_layers=LAYERS,
        num_attention_heads=1,
        num_key_value_heads=1,
        head_dim=HEAD,
    )
    model = transformers.Qwen3ForCausalLM(config).eval()
    roles = gguf.get_tensor_name_map(gguf.MODEL_ARCH.QWEN3, LAYERS)
    matrices, norms = {}, {}
    for name, weights in model.state_dict().items():
        role = str(roles.get_name(name.removesuffix(".weight")))
        if role in TYPES:
            matrices[role] = random_blocks(random, TYPES[role], weights.shape)
            values = gguf.dequantize(matrices[role], TYPES[role]) * np.float32(SCALES.get(role, 1))
        else:
            values = norms[role] = random.uniform(0.5, 1.5, weights.shape).astype(np.float32)
        weights.copy_(torch.from_numpy(values))

    OUT.mkdir(exist_ok=True)
    write("model.gguf", matrices, norms)
    write("prism.gguf", matrices, norms)
    tokens = random.integers(0, VOCABULARY, 60).tolist()
    with torch.no_grad():
        model(torch.tensor([tokens])).logits.numpy().tofile(OUT / "plain.f32")
    run = {"context": len(tokens), "sinks": 0, "tokens": tokens, "rows": list(range(len(tokens)))}
    (OUT / "runs.json").write_text(json.dumps({"plain": run}, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
