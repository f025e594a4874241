"""The checkpoints. Sizes are odd wherever a family allows, so that no two can be confused and no tile is full."""

from .recipe import Json, Recipe, Run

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
]

MISTRALS = [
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
]


def qwen35(kind: str, layers: int, fields: Json) -> Json:
    text = {
        "num_hidden_layers": layers,
        "full_attention_interval": layers,
        "layer_types": ["linear_attention"] * (layers - 1) + ["full_attention"],
        "head_dim": 24,
        "num_attention_heads": 3,
        "num_key_value_heads": 1,
        "attn_output_gate": True,
        "linear_conv_kernel_dim": 4,
        "linear_key_head_dim": 7,
        "linear_value_head_dim": 5,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 6,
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
    vision = {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 2, "out_hidden_size": 8}
    return multimodal(
        f"Qwen3_5{kind}ForConditionalGeneration",
        model_type,
        config("", f"{model_type}_text", text | fields, without),
        vision,
    )


QWEN35_EXPERTS: Json = {
    "num_experts": 5,
    "num_experts_per_tok": 2,
    "moe_intermediate_size": 11,
    "shared_expert_intermediate_size": 13,
}
QWEN35_BLOCKS: Json = {"linear_key_head_dim": 16, "linear_value_head_dim": 32, "linear_num_value_heads": 4}

HYBRIDS = [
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
    text = {
        "num_hidden_layers": len(pattern),
        "layer_types": [{"s": "sliding_attention", "f": "full_attention"}[letter] for letter in pattern],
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

DEEPSEEKS = [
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

OTHERS = [
    Recipe("olmo2", config("Olmo2ForCausalLM", "olmo2", {})),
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
    Recipe(
        "granite",
        config(
            "GraniteForCausalLM",
            "granite",
            {
                "attention_multiplier": 0.25,
                "embedding_multiplier": 3.0,
                "residual_multiplier": 0.6,
                "logits_scaling": 8.0,
                "tie_word_embeddings": True,
            },
        ),
    ),
    Recipe("gpt_oss", config("GptOssForCausalLM", "gpt_oss", GPT_OSS)),
    Recipe(
        "gpt_oss_truncated",
        config(
            "GptOssForCausalLM", "gpt_oss", GPT_OSS | {"rope_scaling": GPT_OSS["rope_scaling"] | {"truncate": True}}
        ),
    ),
    Recipe("gpt_oss_mxfp4", config("GptOssForCausalLM", "gpt_oss", GPT_OSS | BLOCKS | MXFP4)),
]

RECIPES = LLAMAS + MISTRALS + QWENS + HYBRIDS + PHIS + GEMMAS + DEEPSEEKS + OTHERS
