"""Saves one minute model whole and in parts, with gguf and transformers, and files that people mistake for models."""

import shutil
from pathlib import Path

import gguf
import numpy as np
import torch
import transformers
from numpy.typing import NDArray

OUT = Path(__file__).parent / "data" / "files"
WIDTH = 8
Tensors = dict[str, NDArray[np.float32]]


def finish(writer: gguf.GGUFWriter, tensors: Tensors) -> None:
    for name, values in tensors.items():
        writer.add_tensor(name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def llama_writer(name: str, tensors_in_part: int = 0) -> gguf.GGUFWriter:
    writer = gguf.GGUFWriter(OUT / name, "llama", split_max_tensors=tensors_in_part)
    writer.add_block_count(1)
    writer.add_context_length(64)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(2 * WIDTH)
    writer.add_head_count(2)
    writer.add_layer_norm_rms_eps(1e-5)
    return writer


def main() -> None:
    shutil.rmtree(OUT, ignore_errors=True)
    torch.manual_seed(0)
    config = transformers.LlamaConfig(
        vocab_size=11, hidden_size=WIDTH, intermediate_size=2 * WIDTH, num_hidden_layers=1, num_attention_heads=2
    )
    model = transformers.LlamaForCausalLM(config)
    model.save_pretrained(OUT / "whole")
    model.save_pretrained(OUT / "sharded", max_shard_size=1400)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, 1)
    tensors = {str(names.get_name(name, [".weight"])): values.numpy() for name, values in model.state_dict().items()}
    norm = tensors["output_norm.weight"]
    finish(llama_writer("whole.gguf"), tensors)
    finish(llama_writer("split.gguf", tensors_in_part=4), tensors)
    finish(llama_writer("unused-tensor.gguf"), tensors | {"blk.0.mystery.weight": norm})

    writer = llama_writer("unknown-type.gguf")
    kind = gguf.GGMLQuantizationType.Q8_K
    writer.add_tensor("output.weight", np.zeros((11, gguf.GGML_QUANT_SIZES[kind][1]), np.uint8), raw_dtype=kind)
    finish(writer, {name: values for name, values in tensors.items() if name != "output.weight"})

    writer = llama_writer("embedder.gguf")
    writer.add_pooling_type(gguf.PoolingType.LAST)
    finish(writer, tensors)

    writer = gguf.GGUFWriter(OUT / "adapter.gguf", "llama")
    writer.add_type(gguf.GGUFType.ADAPTER)
    finish(writer, {"blk.0.attn_q.weight.lora_a": norm})

    writer = gguf.GGUFWriter(OUT / "projector.gguf", "clip")
    writer.add_type(gguf.GGUFType.MMPROJ)
    finish(writer, {"mm.0.weight": norm})

    writer = gguf.GGUFWriter(OUT / "sampling.gguf", "llama")
    writer.add_sampling_temp(0.25)
    writer.add_sampling_top_k(20)
    writer.add_sampling_top_p(0.5)
    writer.add_sampling_min_p(0.125)
    writer.add_sampling_penalty_repeat(1.5)
    writer.add_sampling_penalty_last_n(128)
    finish(writer, {})

    torch.save({"weight": torch.zeros(1)}, OUT / "pytorch_model.bin")


if __name__ == "__main__":
    main()
