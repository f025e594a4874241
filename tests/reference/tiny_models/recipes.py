"""The checkpoints. Sizes are odd wherever a family allows, so that no two can be confused and no tile is full."""

import torch

from .recipe import Json, Recipe, Run, Tensors

# The epsilon is large enough to show in the logits.
BASE: Json = {
    "vocab_size": 61,
    "hidden_size": 36,
    "intermediate_size": 43,
    "num_hidden_layers": 2,
    "num_attention_heads": 6,
    "num_key_value_heads": 2,
    "max_position_embeddings": 1024,
    "rms_norm_eps": 0.01,
    "rope_theta": 500.0,
    "tie_word_embeddings": False,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "torch_dtype": "bfloat16",
}

# Room for the tokenizer of `llama`, which the tests lend to these.
CHAT: Json = {"vocab_size": 301}
# Rows of whole Q8_0 blocks.
BLOCKS: Json = {"hidden_size": 64, "intermediate_size": 96, "num_attention_heads": 4}
RING = (Run(), Run("ring", tokens=230, context=40, sinks=5))


def config(architecture: str, model_type: str, fields: Json, without: tuple[str, ...] = ()) -> Json:
    base = {key: value for key, value in BASE.items() if key not in without}
    return {"architectures": [architecture], "model_type": model_type} | base | fields


def multimodal(architecture: str, model_type: str, text: Json, vision: Json) -> Json:
    return {
        "architectures": [architecture],
        "model_type": model_type,
        "tie_word_embeddings": text["tie_word_embeddings"],
        "text_config": {key: value for key, value in text.items() if key != "architectures"},
        "vision_config": vision,
    }


def layer_types(pattern: str) -> Json:
    names = {"s": "sliding_attention", "f": "full_attention", "c": "conv"}
    return {"num_hidden_layers": len(pattern), "layer_types": [names[letter] for letter in pattern]}


def llama(fields: Json) -> Json:
    return config("LlamaForCausalLM", "llama", {"hidden_act": "silu"} | fields)


LLAMA3_ROPE: Json = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}

LLAMAS = [
    Recipe("llama", llama(CHAT | BLOCKS | {"max_position_embeddings": 4096}), tokenizer=True),
    Recipe(
        "llama3",
        llama({"head_dim": 14, "rope_scaling": LLAMA3_ROPE, "tie_word_embeddings": True}),
        runs=(Run(tokens=256), Run("long", tokens=600)),
    ),
    Recipe(
        "llama_one_layer",
        llama({"num_hidden_layers": 1, "head_dim": 10}),
        runs=(Run("ring", tokens=24 * 31 + 70, context=24, sinks=4, fresh_rows=70),),
        gguf=None,
    ),
    Recipe("falcon3", llama({"head_dim": 10, "num_key_value_heads": 3, "rope_theta": 1000042})),
    Recipe("minicpm5", llama({"head_dim": 8, "rope_theta": 5000000, "rope_scaling": None}), runs=RING),
]


def mistral3(text: Json) -> Json:
    vision = {"model_type": "pixtral", "hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1}
    vision |= {"num_attention_heads": 2, "head_dim": 4, "image_size": 4, "patch_size": 2}
    return multimodal("Mistral3ForConditionalGeneration", "mistral3", text, vision)


# The scores grow three times before the ring wraps.
MINISTRAL3: Json = {
    "head_dim": 10,
    "sliding_window": None,
    "max_position_embeddings": 192,
    "tie_word_embeddings": True,
    "rope_parameters": {
        "rope_type": "yarn",
        "type": "yarn",
        "rope_theta": 500.0,
        "factor": 16.0,
        "original_max_position_embeddings": 12,
        "beta_fast": 32.0,
        "beta_slow": 1.0,
        "mscale": 1.0,
        "mscale_all_dim": 1.0,
        "llama_4_scaling_beta": 0.1,
    },
}

MISTRALS = [
    Recipe("ministral3", mistral3(config("", "ministral3", MINISTRAL3, without=("rope_theta",))), runs=RING),
    Recipe("mistral3", mistral3(config("", "mistral", {"head_dim": 10, "sliding_window": None})), runs=RING),
    Recipe("mistral", config("MistralForCausalLM", "mistral", {"head_dim": 10, "sliding_window": None})),
    Recipe("mistral_window", config("MistralForCausalLM", "mistral", {"sliding_window": 19}), gguf=None),
    Recipe(
        "mixtral",
        config(
            "MixtralForCausalLM",
            "mixtral",
            {"intermediate_size": 13, "num_local_experts": 5, "num_experts_per_tok": 2, "sliding_window": None},
        ),
        resave_weights=True,
    ),
]

QWEN3_EXPERTS: Json = {
    "head_dim": 10,
    "num_experts": 7,
    "num_experts_per_tok": 3,
    "moe_intermediate_size": 11,
    "norm_topk_prob": True,
    "decoder_sparse_step": 1,
    "mlp_only_layers": [],
}

QWEN_VISION: Json = {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 2, "out_hidden_size": 8}


def qwen3_vl(kind: str, fields: Json) -> Json:
    model_type = "qwen3_vl_moe" if kind else "qwen3_vl"
    rope = {"rope_type": "default", "mrope_interleaved": True, "mrope_section": [3, 1, 1]}
    text = config("", f"{model_type}_text", {"head_dim": 10, "rope_scaling": rope} | fields)
    vision = QWEN_VISION | {"deepstack_visual_indexes": [0]}
    whole = multimodal(f"Qwen3VL{kind}ForConditionalGeneration", model_type, text, vision)
    if kind:
        del whole["text_config"]["tie_word_embeddings"]  # transformers then saves it as true, though it is not.
    return whole


def with_transposed_experts(tensors: Tensors) -> Tensors:
    width = BASE["hidden_size"]
    axes = {"experts.gate_up_proj": 1, "experts.down_proj": 2}  # Where the published ones have the model's width.
    turned = [
        name
        for name, value in tensors.items()
        for end, axis in axes.items()
        if name.endswith(end) and value.shape[axis] != width
    ]
    return tensors | {name: tensors[name].mT.contiguous() for name in turned}


QWENS = [
    Recipe(
        "qwen2",
        config(
            "Qwen2ForCausalLM",
            "qwen2",
            {
                "num_attention_heads": 3,
                "num_key_value_heads": 1,
                "max_position_embeddings": 256,
                "rope_scaling": {"type": "yarn", "factor": 4.0, "original_max_position_embeddings": 64},
                "sliding_window": 16,
                "use_sliding_window": False,
                "max_window_layers": 1,
            },
        ),
    ),
    Recipe(
        "qwen3",
        config(
            "Qwen3ForCausalLM", "qwen3", CHAT | {"num_hidden_layers": 3, "head_dim": 10, "tie_word_embeddings": True}
        ),
        runs=RING,
    ),
    Recipe("qwen3_moe", config("Qwen3MoeForCausalLM", "qwen3_moe", QWEN3_EXPERTS), resave_weights=True),
    Recipe(
        "qwen3_moe_q8",
        config(
            "Qwen3MoeForCausalLM",
            "qwen3_moe",
            QWEN3_EXPERTS | BLOCKS | {"head_dim": 16, "num_experts": 5, "moe_intermediate_size": 32},
        ),
        gguf="Q8_0",
    ),
    Recipe("qwen3_vl", qwen3_vl("", {"tie_word_embeddings": True}), runs=RING),
    Recipe(
        "qwen3_vl_moe",
        qwen3_vl("Moe", QWEN3_EXPERTS | {"num_experts": 5}),
        runs=RING,
        resave_weights=True,
        as_published=with_transposed_experts,
    ),
]

GATED_DELTA: Json = {
    "head_dim": 24,
    "num_attention_heads": 3,
    "num_key_value_heads": 1,
    "linear_conv_kernel_dim": 4,
    "linear_key_head_dim": 7,
    "linear_value_head_dim": 5,
    "linear_num_key_heads": 2,
    "linear_num_value_heads": 6,
}


def qwen35(kind: str, layers: int, fields: Json) -> Json:
    text = GATED_DELTA | {
        "num_hidden_layers": layers,
        "full_attention_interval": layers,
        "layer_types": ["linear_attention"] * (layers - 1) + ["full_attention"],
        "attn_output_gate": True,
        "mtp_num_hidden_layers": 1,
        "rope_parameters": {
            "rope_type": "default",
            "rope_theta": 500.0,
            "partial_rotary_factor": 0.25,
            "mrope_interleaved": True,
            "mrope_section": [1, 1, 1],
        },
    }
    model_type = "qwen3_5_moe" if kind else "qwen3_5"
    without = ("rope_theta", "intermediate_size") if kind else ("rope_theta",)
    return multimodal(
        f"Qwen3_5{kind}ForConditionalGeneration",
        model_type,
        config("", f"{model_type}_text", text | fields, without),
        QWEN_VISION,
    )


QWEN35_EXPERTS: Json = {
    "num_experts": 5,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 11,
    "shared_expert_intermediate_size": 13,
}
QWEN35_BLOCKS: Json = {"linear_key_head_dim": 16, "linear_value_head_dim": 32, "linear_num_value_heads": 4}

QWEN3_NEXT: Json = {"full_attention_interval": 2, "partial_rotary_factor": 0.25, "norm_topk_prob": True}
QWEN3_NEXT_BLOCKS: Json = {
    "hidden_size": 32,
    "num_experts": 3,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 32,
    "shared_expert_intermediate_size": 32,
}
LFM2_MOE: Json = layer_types("cfc") | {
    "norm_eps": 0.01,
    "conv_L_cache": 3,
    "conv_bias": False,
    "num_dense_layers": 1,
    "num_experts": 5,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 11,
    "use_expert_bias": True,
    "norm_topk_prob": True,
    "routed_scaling_factor": 1.0,
}
LFM3: Json = layer_types("cfs") | {
    "norm_eps": 0.01,
    "head_dim": 12,
    "conv_L_cache": 7,
    "conv_bias": False,
    "sliding_window": 19,
    "use_sandwich_norm": True,
    "tie_word_embeddings": True,
    "rope_parameters": {
        "full_attention": {"rope_type": "proportional", "partial_rotary_factor": 0.5, "rope_theta": 900.0},
        "sliding_attention": {"rope_type": "default", "rope_theta": 70.0},
    },
}

HYBRIDS = [
    Recipe(
        "qwen3_next", config("Qwen3NextForCausalLM", "qwen3_next", GATED_DELTA | QWEN35_EXPERTS | QWEN3_NEXT), runs=RING
    ),
    Recipe(
        "qwen3_next_q8",
        config(
            "Qwen3NextForCausalLM", "qwen3_next", GATED_DELTA | QWEN3_NEXT | BLOCKS | QWEN35_BLOCKS | QWEN3_NEXT_BLOCKS
        ),
        gguf="Q8_0",
    ),
    Recipe(
        "lfm2_moe",
        config("Lfm2MoeForCausalLM", "lfm2_moe", LFM2_MOE, without=("rms_norm_eps", "tie_word_embeddings")),
        runs=RING,
        resave_weights=True,
    ),
    Recipe(
        "lfm3",
        config("Lfm3ForCausalLM", "lfm3", LFM3, without=("rms_norm_eps", "rope_theta")),
        runs=RING,
        resave_weights=True,
    ),
    Recipe(
        "lfm3_bare",
        config(
            "Lfm3ForCausalLM",
            "lfm3",
            LFM3 | layer_types("sf") | {"use_sandwich_norm": False},
            without=("rms_norm_eps", "rope_theta"),
        ),
    ),
    Recipe("qwen35", qwen35("", 3, CHAT | {"tie_word_embeddings": True}), runs=RING),
    Recipe("qwen35_moe", qwen35("Moe", 2, QWEN35_EXPERTS), resave_weights=True),
    Recipe("qwen35_q8", qwen35("", 2, BLOCKS | QWEN35_BLOCKS | {"intermediate_size": 32}), gguf="Q8_0"),
    Recipe(
        "lfm2",
        config(
            "Lfm2ForCausalLM",
            "lfm2",
            CHAT
            | {
                "num_hidden_layers": 3,
                "full_attn_idxs": [1],
                "norm_eps": 0.01,
                "conv_L_cache": 3,
                "conv_bias": False,
                "block_ff_dim": 58,
                "block_auto_adjust_ff_dim": True,
                "block_ffn_dim_multiplier": 1.0,
                "block_multiple_of": 7,
            },
            without=("rms_norm_eps", "intermediate_size", "tie_word_embeddings"),
        ),
        runs=RING,
    ),
]


GRANITE: Json = {
    "attention_multiplier": 0.25,
    "embedding_multiplier": 3.0,
    "residual_multiplier": 0.6,
    "logits_scaling": 8.0,
    "tie_word_embeddings": True,
}
GRANITE_EXPERTS: Json = {"num_local_experts": 5, "num_experts_per_tok": 2, "intermediate_size": 11}


def granite_hybrid(pattern: str, fields: Json) -> Json:
    shared = {
        "num_hidden_layers": len(pattern),
        "layer_types": [{"M": "mamba", "*": "attention"}[letter] for letter in pattern],
        "position_embedding_type": "nope",
        "num_local_experts": 0,
        "num_experts_per_tok": 0,
        "shared_intermediate_size": 29,
        "mamba_expand": 2,
        "mamba_n_heads": 4,
        "mamba_d_head": 18,
        "mamba_n_groups": 1,
        "mamba_d_state": 7,
        "mamba_d_conv": 4,
        "mamba_conv_bias": True,
        "mamba_proj_bias": False,
        "mamba_chunk_size": 64,
    }
    return config("GraniteMoeHybridForCausalLM", "granitemoehybrid", GRANITE | shared | fields)


def nemotron_h(fields: Json) -> Json:
    shared = {
        "head_dim": 10,
        "layer_norm_epsilon": 0.01,
        "mlp_hidden_act": "relu2",
        "mamba_hidden_act": "silu",
        "mamba_num_heads": 16,  # The converter wants a multiple of 64 in all.
        "mamba_head_dim": 4,
        "n_groups": 2,
        "ssm_state_size": 7,
        "conv_kernel": 4,
        "use_conv_bias": True,
        "chunk_size": 64,
    }
    without = ("rope_theta", "rms_norm_eps", "num_hidden_layers")
    return config("NemotronHForCausalLM", "nemotron_h", shared | fields, without)


GRANITE_GROUPS: Json = {"mamba_n_heads": 6, "mamba_d_head": 12, "mamba_n_groups": 3, "mamba_d_conv": 3}
NEMOTRON_EXPERTS: Json = {
    "n_routed_experts": 9,
    "n_shared_experts": 1,
    "num_experts_per_tok": 3,
    "moe_intermediate_size": 11,
    "moe_shared_expert_intermediate_size": 13,
    "n_group": 3,
    "topk_group": 2,
    "norm_topk_prob": True,
    "routed_scaling_factor": 2.5,
}
# As Nemotron 3 Super and 3.5: a latent space around the experts, listed layers and a prediction layer.
NEMOTRON_LATENT: Json = {
    "layers_block_type": ["mamba", "attention", "moe"],
    "num_nextn_predict_layers": 1,
    "mtp_layers_block_type": ["attention", "moe"],
    "moe_latent_size": 32,
    "moe_intermediate_size": 32,
    "moe_shared_expert_intermediate_size": 32,
    "n_routed_experts": 4,
    "num_experts_per_tok": 2,
    "n_group": 1,
    "topk_group": 1,
    "head_dim": 16,
    "mamba_num_heads": 2,
    "mamba_head_dim": 32,
    "ssm_state_size": 16,
}

MAMBAS = [
    Recipe("granite_moe", config("GraniteMoeForCausalLM", "granitemoe", GRANITE | GRANITE_EXPERTS)),
    Recipe("granite_hybrid", granite_hybrid("M*M", CHAT), runs=RING),
    Recipe("granite_hybrid_attention", granite_hybrid("**", {"position_embedding_type": "rope"})),
    Recipe(
        "granite_hybrid_moe",
        granite_hybrid("M*", GRANITE_EXPERTS | GRANITE_GROUPS | {"mamba_conv_bias": False, "mamba_proj_bias": True}),
        resave_weights=True,
    ),
    Recipe("nemotron_h", nemotron_h(CHAT | {"hybrid_override_pattern": "M-M*-", "num_hidden_layers": 5}), runs=RING),
    Recipe(
        "nemotron_h_moe",
        nemotron_h(NEMOTRON_EXPERTS | {"hybrid_override_pattern": "ME*E", "num_hidden_layers": 4}),
        resave_weights=True,
    ),
    Recipe("nemotron_h_q8", nemotron_h(NEMOTRON_EXPERTS | BLOCKS | NEMOTRON_LATENT), gguf="Q8_0"),
]


def phi(pairs: int, fields: Json) -> Json:
    rope = {
        "type": "longrope",
        "short_factor": [1 + 0.125 * (pair + 1) for pair in range(pairs)],
        "long_factor": [1.5 + 2.25 * pair for pair in range(pairs)],
    }
    shared = {"original_max_position_embeddings": 64, "rope_scaling": rope, "num_attention_heads": 3}
    return config("Phi3ForCausalLM", "phi3", shared | fields)


BOTH_SIDES = (Run(), Run("short", tokens=64), Run("just_long", tokens=65))

PHIS = [
    Recipe("phi3", phi(6, {"num_key_value_heads": 3, "sliding_window": 47}), runs=BOTH_SIDES),
    Recipe("phi3_chat", phi(6, CHAT | {"num_key_value_heads": 1}), runs=(*RING, Run("short", tokens=64))),
    Recipe(
        "phi4_mini",
        phi(
            6,
            {
                "hidden_size": 48,
                "num_key_value_heads": 1,
                "partial_rotary_factor": 0.75,
                "sliding_window": 262144,
                "tie_word_embeddings": True,
            },
        ),
        runs=BOTH_SIDES,
    ),
]

GEMMA: Json = {
    "hidden_size": 28,
    "intermediate_size": 27,
    "num_attention_heads": 4,
    "head_dim": 10,
    "hidden_activation": "gelu_pytorch_tanh",
    "sliding_window": 16,
    "tie_word_embeddings": True,
}
GEMMA3: Json = GEMMA | {"rope_theta": 1000000.0, "rope_local_base_freq": 10000.0, "rms_norm_eps": 1e-6}
GEMMA_VISION: Json = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2}


def gemma4_text(model_type: str, pattern: str, fields: Json) -> Json:
    text = layer_types(pattern) | {
        "global_head_dim": 24,
        "final_logit_softcapping": 3.0,
        "vocab_size_per_layer_input": BASE["vocab_size"],
        "rope_parameters": {
            "full_attention": {"rope_type": "proportional", "partial_rotary_factor": 0.25, "rope_theta": 900.0},
            "sliding_attention": {"rope_type": "default", "rope_theta": 70.0},
        },
    }
    return config("", model_type, GEMMA | text | fields, without=("rope_theta",))


def gemma4(pattern: str, fields: Json) -> Json:
    vision = GEMMA_VISION | {"num_key_value_heads": 2, "head_dim": 4, "position_embedding_size": 4}
    return multimodal("Gemma4ForConditionalGeneration", "gemma4", gemma4_text("gemma4_text", pattern, fields), vision)


GEMMAS = [
    Recipe(
        "gemma3",
        multimodal(
            "Gemma3ForConditionalGeneration",
            "gemma3",
            config(
                "",
                "gemma3_text",
                GEMMA3
                | {
                    "num_hidden_layers": 7,
                    "query_pre_attn_scalar": 10,
                    "rope_scaling": {"rope_type": "linear", "factor": 8.0},
                },
            ),
            GEMMA_VISION | {"model_type": "siglip_vision_model", "image_size": 32, "patch_size": 2},
        ),
        resave_weights=True,
    ),
    Recipe(
        "gemma2",
        config(
            "Gemma2ForCausalLM",
            "gemma2",
            GEMMA3
            | {
                "num_hidden_layers": 3,
                "query_pre_attn_scalar": 10,
                "rope_theta": 10000.0,  # GGUF drops it.
                "attn_logit_softcapping": 1.5,
                "final_logit_softcapping": 3.0,
            },
        ),
    ),
    Recipe(
        "gemma3_text",
        config(
            "Gemma3ForCausalLM",
            "gemma3_text",
            GEMMA3
            | CHAT
            | {
                "num_hidden_layers": 3,
                "sliding_window_pattern": 2,
                "query_pre_attn_scalar": 7,
                "rope_local_base_freq": 70.0,
                "attn_logit_softcapping": None,
                "final_logit_softcapping": 3.0,
            },
        ),
        runs=(*RING, Run("ring_within_window", tokens=90, context=13, sinks=4)),
        gguf=None,
    ),
    Recipe(
        "gemma3_small",
        config(
            "Gemma3ForCausalLM",
            "gemma3_text",
            GEMMA3
            | {"num_hidden_layers": 6, "query_pre_attn_scalar": 10, "rope_theta": 900.0, "rope_local_base_freq": 70.0},
        ),
    ),
    Recipe(
        "gemma4_unified",
        multimodal(
            "Gemma4UnifiedForConditionalGeneration",
            "gemma4_unified",
            gemma4_text(
                "gemma4_unified_text",
                "ssf",
                {"num_kv_shared_layers": 0, "attention_k_eq_v": True, "num_global_key_value_heads": 1},
            ),
            {"patch_size": 2, "mm_embed_dim": 8, "mm_posemb_size": 4, "output_proj_dims": 8},
        ),
    ),
    Recipe(
        "gemma4",
        gemma4(
            "sfsfsf",
            {
                "hidden_size_per_layer_input": 7,
                "num_kv_shared_layers": 2,
                "use_double_wide_mlp": True,
                "num_global_key_value_heads": None,
                "moe_intermediate_size": None,
            },
        ),
    ),
    Recipe(
        "gemma4_moe",
        gemma4(
            "ssf",
            {
                "hidden_size_per_layer_input": 0,
                "num_kv_shared_layers": 0,
                "attention_k_eq_v": True,
                "num_global_key_value_heads": 1,
                "enable_moe_block": True,
                "num_experts": 5,
                "top_k_experts": 2,
                "moe_intermediate_size": 11,
            },
        ),
    ),
]


def deepseek(version: int, mscale: float, fields: Json) -> Json:
    shared = {
        "num_hidden_layers": 3,
        "num_attention_heads": 3,
        "num_key_value_heads": 3,
        "q_lora_rank": 17,
        "kv_lora_rank": 22,
        "qk_nope_head_dim": 6,
        "qk_rope_head_dim": 10,
        "v_head_dim": 9,
        "first_k_dense_replace": 1,
        "moe_layer_freq": 1,
        "moe_intermediate_size": 5,
        "n_routed_experts": 12,
        "n_shared_experts": 2,
        "num_experts_per_tok": 4,
        "n_group": 4,
        "topk_group": 2,
        "scoring_func": "softmax",
        "norm_topk_prob": False,
        "max_position_embeddings": 2560,
        "rope_scaling": {
            "type": "yarn",
            "factor": 40,
            "original_max_position_embeddings": 64,
            "beta_fast": 32,
            "beta_slow": 1,
            "mscale": mscale,
            "mscale_all_dim": mscale,
        },
    }
    return config(f"DeepseekV{version}ForCausalLM", f"deepseek_v{version}", shared | fields)


V2_LITE: Json = {
    "q_lora_rank": None,
    "topk_method": "greedy",
    "n_group": 1,
    "topk_group": 1,
    "routed_scaling_factor": 1.0,
}
V3: Json = {
    "topk_method": "noaux_tc",
    "scoring_func": "sigmoid",
    "norm_topk_prob": True,
    "routed_scaling_factor": 2.5,
    "n_shared_experts": 1,
    "num_nextn_predict_layers": 1,
}
LATENT_BLOCKS: Json = {
    "num_hidden_layers": 2,
    "intermediate_size": 32,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "q_lora_rank": 32,
    "kv_lora_rank": 64,
    "qk_nope_head_dim": 32,
    "qk_rope_head_dim": 16,
    "v_head_dim": 48,
    "moe_intermediate_size": 32,
    "n_routed_experts": 6,
    "num_experts_per_tok": 2,
    "n_group": 2,
    "topk_group": 1,
    "num_nextn_predict_layers": 0,
}

# What these two families have of DeepSeek-V3's experts.
UNGROUPED: Json = {
    "num_hidden_layers": 2,
    "first_k_dense_replace": 1,
    "moe_intermediate_size": 5,
    "n_routed_experts": 7,
    "n_shared_experts": 1,
    "num_experts_per_tok": 3,
    "n_group": 1,
    "topk_group": 1,
    "norm_topk_prob": True,
}
GLM4_MOE_LITE: Json = {
    "num_attention_heads": 3,
    "num_key_value_heads": 3,
    "q_lora_rank": 17,
    "kv_lora_rank": 22,
    "qk_nope_head_dim": 6,
    "qk_rope_head_dim": 10,
    "v_head_dim": 16,
    "topk_method": "noaux_tc",
    "routed_scaling_factor": 1.8,
    "partial_rotary_factor": 1.0,
    "rope_scaling": None,
    "num_nextn_predict_layers": 1,
}
MINICPM5_MOE: Json = {"head_dim": 10, "use_gated_attention": True, "routed_scaling_factor": 3.66}

DEEPSEEKS = [
    Recipe("glm4_moe_lite", config("Glm4MoeLiteForCausalLM", "glm4_moe_lite", UNGROUPED | GLM4_MOE_LITE), runs=RING),
    # The converter does not know it.
    Recipe(
        "minicpm5_moe",
        config("MiniCPM5MoeForCausalLM", "minicpm5_moe", UNGROUPED | MINICPM5_MOE),
        runs=RING,
        gguf=None,
        resave_weights=True,
    ),
    Recipe("deepseek_v2_lite", deepseek(2, 0.707, V2_LITE), resave_weights=True),
    Recipe("deepseek_v2_unsplit", deepseek(2, 0.707, V2_LITE | {"num_hidden_layers": 2}), unsplit_latent=True),
    Recipe("deepseek_v2", deepseek(2, 0.707, {"topk_method": "group_limited_greedy", "routed_scaling_factor": 3.0})),
    Recipe("deepseek_v3", deepseek(3, 1.0, V3 | CHAT), runs=RING),
    Recipe("deepseek_v3_q8", deepseek(3, 1.0, V3 | BLOCKS | LATENT_BLOCKS), gguf="Q8_0"),
]

GPT_OSS: Json = {
    "head_dim": 14,
    "intermediate_size": 13,
    "num_local_experts": 5,
    "num_experts_per_tok": 3,
    "experts_per_token": 3,
    "attention_bias": True,
    "sliding_window": 19,
    "layer_types": ["sliding_attention", "full_attention"],
    "swiglu_limit": 7.0,
    "max_position_embeddings": 2048,
    "rope_scaling": {
        "rope_type": "yarn",
        "factor": 32.0,
        "original_max_position_embeddings": 64,
        "beta_fast": 32.0,
        "beta_slow": 1.0,
        "truncate": False,
    },
}
MXFP4: Json = {"intermediate_size": 32, "quantization_config": {"quant_method": "mxfp4"}}
EXAONE4: Json = {"head_dim": 10, "rope_scaling": LLAMA3_ROPE}
OLMO3: Json = layer_types("sf") | {
    "sliding_window": 19,
    "rope_theta": 500000,  # transformers gives the sliding layers this base, whatever this older form says.
    "rope_scaling": {
        "rope_type": "yarn",
        "factor": 8.0,
        "original_max_position_embeddings": 128,
        "attention_factor": 1.2079441541679836,
        "beta_fast": 32,
        "beta_slow": 1,
    },
}
FLINT: Json = (
    layer_types("fsf")
    | QWEN35_EXPERTS
    | {
        "head_dim": 10,
        "sliding_window": 19,
        "use_sliding_window": True,
        "no_rope_layer_indices": [0, 2],
        "mlp_only_layers": [0],
        "norm_topk_prob": True,
        "router_score_function": "sigmoid",
        "router_expert_bias": False,
    }
)
MUSE_GLIMMER: Json = layer_types("sf") | {
    "head_dim": 10,
    "hidden_activation": "silu",
    "sliding_window": 19,
    "rope_parameters": {"rope_type": "default", "rope_theta": 500.0},
    "layer_rope_theta": [500.0, 0],
    "qk_scale_factor": 1.4,
    "output_multiplier": 0.7,
    "final_logit_softcapping": 3.0,
    "post_norm_eps": 1e-8,  # GGUF drops it.
}


def with_unused_router_bias(tensors: Tensors) -> Tensors:
    routers = [name for name in tensors if name.endswith("mlp.gate.weight")]
    return tensors | {name.replace("weight", "expert_bias"): torch.randn(len(tensors[name])) for name in routers}


OTHERS = [
    Recipe("olmo2", config("Olmo2ForCausalLM", "olmo2", {})),
    Recipe("olmo3", config("Olmo3ForCausalLM", "olmo3", OLMO3), runs=RING),
    Recipe("flint", config("FlintForCausalLM", "flint", FLINT), runs=RING, as_published=with_unused_router_bias),
    Recipe(
        "muse_glimmer",
        multimodal(
            "MuseGlimmerForConditionalGeneration",
            "muse_glimmer",
            config("", "muse_glimmer_text", MUSE_GLIMMER, without=("rope_theta",)),
            GEMMA_VISION | {"patch_size": 2, "pos_emb_height": 2, "pos_emb_width": 2},
        )
        | {"out_hidden_size": 32, "projector_hidden_size": 8},
        runs=RING,
    ),
    Recipe(
        "exaone4",
        config(
            "Exaone4ForCausalLM",
            "exaone4",
            EXAONE4
            | {
                "num_hidden_layers": 4,
                "sliding_window": 19,
                "sliding_window_pattern": "LLLG",
                "layer_types": ["sliding_attention"] * 3 + ["full_attention"],
            },
        ),
    ),
    Recipe(
        "exaone4_global",
        config(
            "Exaone4ForCausalLM",
            "exaone4",
            EXAONE4 | {"sliding_window": None, "sliding_window_pattern": None, "layer_types": ["full_attention"] * 2},
        ),
    ),
    Recipe(
        "smollm3",
        config(
            "SmolLM3ForCausalLM",
            "smollm3",
            {"num_hidden_layers": 5, "no_rope_layers": [1, 1, 1, 0, 1], "tie_word_embeddings": True},
        ),
    ),
    Recipe("smollm3_listed", config("SmolLM3ForCausalLM", "smollm3", {"no_rope_layers": [0, 1]})),
    Recipe("granite", config("GraniteForCausalLM", "granite", GRANITE)),
    Recipe("gpt_oss", config("GptOssForCausalLM", "gpt_oss", GPT_OSS)),
    Recipe(
        "gpt_oss_truncated",
        config(
            "GptOssForCausalLM", "gpt_oss", GPT_OSS | {"rope_scaling": GPT_OSS["rope_scaling"] | {"truncate": True}}
        ),
    ),
    Recipe("gpt_oss_mxfp4", config("GptOssForCausalLM", "gpt_oss", GPT_OSS | BLOCKS | MXFP4)),
]

RECIPES = LLAMAS + MISTRALS + QWENS + HYBRIDS + MAMBAS + PHIS + GEMMAS + DEEPSEEKS + OTHERS
