"""Writes data/published.json: the settings of published models, with the shapes that transformers gives their tensors.

Only the settings that bear on the text model's arithmetic are here, and no weight is needed.
"""

import json
import re
import tempfile
from pathlib import Path

import torch
import transformers
from tiny_models.folder import is_vision
from tiny_models.recipe import Json
from tiny_models.recipes import layer_types

TARGET = Path(__file__).parent / "data" / "published.json"


def sizes(model_type: str, *numbers: int) -> Json:
    names = ("vocab_size", "max_position_embeddings", "num_hidden_layers", "hidden_size", "intermediate_size")
    heads = ("num_attention_heads", "num_key_value_heads")
    return {"model_type": model_type} | dict(zip(names + heads, numbers, strict=True))


def yarn(factor: float, original: int) -> Json:
    return {"rope_type": "yarn", "factor": factor, "original_max_position_embeddings": original}


def wrapped(model_type: str, text: Json) -> Json:
    return {"model_type": model_type, "tie_word_embeddings": False, "text_config": text}


def experts(count: int, chosen: int, units: int, name: str = "num_experts") -> Json:
    return {name: count, "num_experts_per_tok": chosen, "moe_intermediate_size": units, "norm_topk_prob": True}


QWEN3_VL: Json = {
    "head_dim": 128,
    "rope_theta": 5000000,
    "rope_scaling": {"rope_type": "default", "mrope_interleaved": True, "mrope_section": [24, 20, 20]},
}
DEVSTRAL_ROPE: Json = {"rope_theta": 1e8, "mscale": 1.0, "mscale_all_dim": 1.0, "llama_4_scaling_beta": 0.1}

MODELS: dict[str, Json] = {
    "Devstral-Small-2-24B-Instruct-2512": wrapped(
        "mistral3",
        sizes("ministral3", 131072, 262144, 40, 5120, 32768, 32, 8)
        | {"head_dim": 128, "rms_norm_eps": 1e-5, "rope_parameters": yarn(48.0, 8192) | DEVSTRAL_ROPE},
    ),
    "Mistral-Small-3.1-24B-Instruct-2503": wrapped(
        "mistral3",
        sizes("mistral", 131072, 131072, 40, 5120, 32768, 32, 8)
        | {"head_dim": 128, "rms_norm_eps": 1e-5, "rope_theta": 1e9, "sliding_window": None},
    ),
    "Olmo-3-7B-Instruct": sizes("olmo3", 100278, 65536, 32, 4096, 11008, 32, 32)
    | layer_types("sssf" * 8)
    | {"rope_theta": 500000, "rope_scaling": yarn(8.0, 8192) | {"attention_factor": 1.2079441541679836}}
    | {"sliding_window": 4096, "rms_norm_eps": 1e-6},
    "Qwen3-Coder-Next": sizes("qwen3_next", 151936, 262144, 48, 2048, 5120, 16, 2)
    | experts(512, 10, 512)
    | {"shared_expert_intermediate_size": 512, "mlp_only_layers": [], "full_attention_interval": 4}
    | {"head_dim": 256, "partial_rotary_factor": 0.25, "rope_theta": 5000000, "rope_scaling": None}
    | {"linear_num_key_heads": 16, "linear_num_value_heads": 32, "linear_conv_kernel_dim": 4}
    | {"linear_key_head_dim": 128, "linear_value_head_dim": 128},
    "Qwen3-VL-8B-Instruct": wrapped(
        "qwen3_vl", sizes("qwen3_vl_text", 151936, 262144, 36, 4096, 12288, 32, 8) | QWEN3_VL
    ),
    "Qwen3-VL-30B-A3B-Instruct": wrapped(
        "qwen3_vl_moe",
        sizes("qwen3_vl_moe_text", 151936, 262144, 48, 2048, 6144, 32, 4) | QWEN3_VL | experts(128, 8, 768),
    ),
    "LFM2-8B-A1B": sizes("lfm2_moe", 65536, 128000, 24, 2048, 7168, 32, 8)
    | layer_types("ccf" + "cccf" * 4 + "ccfcc")
    | experts(32, 4, 1792)
    | {"num_dense_layers": 2, "use_expert_bias": True, "conv_L_cache": 3, "rope_theta": 1e6},
    "LFM3-1.7B": sizes("lfm3", 128000, 262144, 24, 2048, 7680, 16, 4)
    | layer_types("ccfc" + "scfc" * 5)
    | {"head_dim": 128, "conv_L_cache": 7, "sliding_window": 256, "use_sandwich_norm": True}
    | {
        "rope_parameters": {
            "full_attention": {"rope_type": "default", "rope_theta": 1e6, "partial_rotary_factor": 0.5},
            "sliding_attention": {"rope_type": "default", "rope_theta": 10000},
        }
    },
    "GLM-4.7-Flash": sizes("glm4_moe_lite", 154880, 202752, 47, 2048, 10240, 20, 20)
    | experts(64, 4, 1536, "n_routed_experts")
    | {"n_shared_experts": 1, "first_k_dense_replace": 1, "routed_scaling_factor": 1.8, "topk_method": "noaux_tc"}
    | {"q_lora_rank": 768, "kv_lora_rank": 512, "qk_nope_head_dim": 192, "qk_rope_head_dim": 64, "v_head_dim": 256}
    | {"rope_theta": 1e6, "rope_scaling": None, "partial_rotary_factor": 1.0, "num_nextn_predict_layers": 1},
    "flint": sizes("flint", 150144, 262144, 49, 2048, 6144, 32, 4)
    | layer_types("ff" + "sssf" * 11 + "ssf")
    | experts(256, 6, 512)
    | {"shared_expert_intermediate_size": 1024, "mlp_only_layers": [0, 1], "router_expert_bias": False}
    | {"head_dim": 128, "rope_theta": 1e4, "sliding_window": 513, "use_sliding_window": True},
    "Muse-Glimmer-30B": wrapped(
        "muse_glimmer",
        sizes("muse_glimmer_text", 202048, 131072, 52, 6656, 19968, 32, 2)
        | layer_types("sssf" * 13)
        | {"head_dim": 128, "sliding_window": 2048, "layer_rope_theta": [5e5, 5e5, 5e5, 0] * 13}
        | {"rope_parameters": {"rope_type": "default", "rope_theta": 5e5}, "qk_scale_factor": 3.87},
    ),
    "MiniCPM5-2B": sizes("llama", 130560, 131072, 42, 2048, 6144, 16, 2) | {"head_dim": 128, "rope_theta": 5000000},
    "MiniCPM5 MoE": sizes("minicpm5_moe", 130560, 524288, 28, 2048, 8192, 32, 2)
    | experts(160, 16, 512, "n_routed_experts")
    | {"n_shared_experts": 1, "first_k_dense_replace": 1, "routed_scaling_factor": 3.66}
    | {"head_dim": 128, "rope_theta": 5000000, "use_gated_attention": True},
}


def describe(config: Json) -> Json:
    """Tensors that differ only in their layer's number share an entry, with {} in its name."""
    kind = transformers.AutoModelForImageTextToText if "text_config" in config else transformers.AutoModelForCausalLM
    with tempfile.TemporaryDirectory() as folder, torch.device("meta"):
        (Path(folder) / "config.json").write_text(json.dumps(config))
        model = kind.from_config(transformers.AutoConfig.from_pretrained(folder))
    tensors: Json = {}
    weights = 0
    for name, tensor in model.state_dict().items():
        if is_vision(name) or (name == "lm_head.weight" and model.config.tie_word_embeddings):
            continue
        entry = tensors.setdefault(re.sub(r"\.\d+\.", ".{}.", name), {"shape": list(tensor.shape), "layers": []})
        entry["layers"] += map(int, re.findall(r"\.(\d+)\.", name))
        is_convolution = name.endswith(("conv1d.weight", "conv.conv.weight"))
        weights += tensor.numel() if tensor.dim() > 1 and not is_convolution else 0
    return {"config": config, "tensors": tensors, "matrix_weights": weights}


if __name__ == "__main__":
    lines = [
        f"{json.dumps(name)}:{json.dumps(describe(config), separators=(',', ':'))}" for name, config in MODELS.items()
    ]
    TARGET.write_text("{\n" + ",\n".join(lines) + "\n}\n")
