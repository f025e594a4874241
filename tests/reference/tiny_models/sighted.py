"""Tiny models that see: the text model of a recipe, a tower, and the family's own processor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import transformers as tf

from .recipe import Json
from .recipes import RECIPES

VOCABULARY = 320
HALVES: Json = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
SIGLIP: Json = {"hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 3, "num_attention_heads": 2}
SIGLIP |= {"layer_norm_eps": 0.01}


@dataclass(frozen=True)
class Sighted:
    name: str
    config: Json
    tokens: Json  # The special tokens that the processor asks its tokenizer for, by their roles.
    slot: str  # What the template writes for a picture.
    processor: Callable[[Any], Any]
    more_tokens: tuple[str, ...] = ()


def wrap(architecture: str, model_type: str, recipe: str, vision: Json, text: Json | None = None, **rest: Any) -> Json:
    inner = next(each for each in RECIPES if each.name == recipe).text_config | {"vocab_size": VOCABULARY}
    inner = {key: value for key, value in inner.items() if key != "architectures" and not key.startswith("mtp")}
    whole = {"architectures": [architecture], "model_type": model_type, "vision_config": vision}
    return (
        whole
        | {"text_config": inner | (text or {}), "tie_word_embeddings": inner.get("tie_word_embeddings", True)}
        | rest
    )


def grid_tokens(pattern: str, side: int) -> tuple[str, ...]:
    return tuple(pattern.format(row + 1, column + 1) for row in range(side) for column in range(side))


def qwen(name: str, architecture: str, model_type: str, taps: Json, text: Json) -> Sighted:
    vision = {"depth": 3, "hidden_size": 32, "intermediate_size": 40, "num_heads": 2, "out_hidden_size": 36}
    vision |= {"patch_size": 4, "num_position_embeddings": 144, "spatial_merge_size": 2} | taps
    size = {"shortest_edge": 64 * 8 * 8, "longest_edge": 1 << 24}
    return Sighted(
        name,
        wrap(architecture, model_type, name, vision, text),
        {"image_token": "<|image_pad|>", "vision_start_token": "<|vision_start|>"},
        "<|vision_start|><|image_pad|><|vision_end|>",
        lambda tokenizer: tf.Qwen3VLProcessor(
            tf.Qwen2VLImageProcessor(size=size, patch_size=4, **HALVES), tokenizer, tf.Qwen3VLVideoProcessor()
        ),
        ("<|vision_end|>", "<|video_pad|>", "<|endoftext|>"),
    )


def gemma4(name: str, recipe: str, vision: Json, text: Json) -> Sighted:
    kind = "Gemma4Unified" if "unified" in name else "Gemma4"
    model_type = "gemma4_unified" if "unified" in name else "gemma4"
    audio = {"audio_token": "<|audio|>", "boa_token": "<|audio>", "eoa_token": "<audio|>"}
    return Sighted(
        name,
        wrap(f"{kind}ForConditionalGeneration", model_type, recipe, vision | {"patch_size": 2}, text),
        {"image_token": "<|image|>", "boi_token": "<|image>", "eoi_token": "<image|>"} | audio,
        "<|image|>",
        lambda tokenizer: getattr(tf, f"{kind}Processor")(
            getattr(tf, f"{kind}AudioFeatureExtractor")(),
            getattr(tf, f"{kind}ImageProcessor")(patch_size=2),
            tokenizer,
            getattr(tf, f"{kind}VideoProcessor")(),
        ),
        ("<|video|>",),
    )


GEMMA4_TOWER: Json = {"hidden_size": 24, "intermediate_size": 40, "num_hidden_layers": 2, "num_attention_heads": 2}
GEMMA4_TOWER |= {"num_key_value_heads": 2, "head_dim": 12, "position_embedding_size": 128}

SIGHTED = [
    Sighted(
        "smolvlm",
        wrap(
            "Idefics3ForConditionalGeneration",
            "idefics3",
            "llama",
            SIGLIP | {"image_size": 34, "patch_size": 4},  # As in the 2B model, the patches leave a margin.
            {"architectures": ["VLlama3ForCausalLM"]},
            scale_factor=4,
        ),
        {"image_token": "<image>"},
        "<image>",
        lambda tokenizer: tf.Idefics3Processor(
            tf.Idefics3ImageProcessor(size={"longest_edge": 102}, max_image_size={"longest_edge": 34}), tokenizer, 4
        ),
        ("<fake_token_around_image>", "<global-img>", "<end_of_utterance>", *grid_tokens("<row_{}_col_{}>", 3)),
    ),
    qwen(
        "qwen3_vl",
        "Qwen3VLForConditionalGeneration",
        "qwen3_vl",
        {"deepstack_visual_indexes": [0, 2]},
        {"num_hidden_layers": 3},
    ),
    qwen("qwen35", "Qwen3_5ForConditionalGeneration", "qwen3_5", {}, {}),
    Sighted(
        "gemma3",
        wrap(
            "Gemma3ForConditionalGeneration",
            "gemma3",
            "gemma3",
            SIGLIP | {"image_size": 40, "patch_size": 2, "vision_use_head": False},
            mm_tokens_per_image=25,
        ),
        {"image_token": "<image_soft_token>", "boi_token": "<start_of_image>", "eoi_token": "<end_of_image>"},
        "<start_of_image>",
        lambda tokenizer: tf.Gemma3Processor(
            tf.Gemma3ImageProcessor(size={"height": 40, "width": 40}), tokenizer, image_seq_length=25
        ),
    ),
    gemma4(
        "gemma4", "gemma4", GEMMA4_TOWER | {"use_clipped_linears": True}, {"vocab_size_per_layer_input": VOCABULARY}
    ),
    gemma4(
        "gemma4_large",
        "gemma4_moe",
        GEMMA4_TOWER | {"standardize": True},
        {"use_bidirectional_attention": "vision", "enable_moe_block": False}
        | dict.fromkeys(["num_experts", "top_k_experts", "moe_intermediate_size"]),
    ),
    gemma4("gemma4_unified", "gemma4_unified", {"mm_embed_dim": 24, "mm_posemb_size": 48, "output_proj_dims": 24}, {}),
    Sighted(
        "lfm2_vl",
        wrap(
            "Lfm2VlForConditionalGeneration",
            "lfm2_vl",
            "lfm2",
            SIGLIP
            | {"model_type": "siglip2_vision_model", "num_patches": 256, "patch_size": 16, "vision_use_head": False},
            {"architectures": ["Lfm2ForCausalLM"]},
            projector_hidden_size=48,
        ),
        {"image_token": "<image>"},
        "<image>",
        lambda tokenizer: tf.Lfm2VlProcessor(
            tf.Lfm2VlImageProcessor(tile_size=64, max_tiles=6, max_pixels_tolerance=0.0625, resample=3), tokenizer
        ),
        ("<|image_start|>", "<|image_end|>", "<|img_thumbnail|>", *grid_tokens("<|img_row_{}_col_{}|>", 3)),
    ),
]
