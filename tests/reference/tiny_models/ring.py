"""The ring's rule as an attention function for transformers.

With capacity C and S sinks, position p sees the first S tokens and the latest C - S, itself included. The sinks are
scored by the query as if it stood at min(p, C - 1). A layer with a window under C keeps that window and has no sinks.
Scores that grow with the position grow no further than at C - 1.
"""

from typing import Any

import torch
from transformers import AttentionInterface
from transformers.models.ministral3.modeling_ministral3 import get_llama_4_attn_scale

from .recipe import Run


def turned(query: Any, angles: Any, start: int) -> Any:
    """Rotates further the dimensions from `start`, which transformers holds as two halves."""
    pairs = angles.shape[-1]
    first, second = slice(start, start + pairs), slice(start + pairs, start + 2 * pairs)
    result = query.clone()
    result[..., first] = query[..., first] * angles.cos() - query[..., second] * angles.sin()
    result[..., second] = query[..., second] * angles.cos() + query[..., first] * angles.sin()
    return result


def growth(config: Any, positions: Any) -> Any:
    """What Ministral 3 multiplies its queries by."""
    rope = config.rope_parameters
    if "llama_4_scaling_beta" not in rope:
        return 1
    return get_llama_4_attn_scale(
        positions[None], rope["llama_4_scaling_beta"], rope["original_max_position_embeddings"]
    )


def rotates(config: Any, layer: int) -> bool:
    if config.model_type == "flint":
        return bool(config.layer_types[layer] == "sliding_attention")
    return bool(config.layer_rope_theta[layer]) if hasattr(config, "layer_rope_theta") else True


def use_ring(model: Any, run: Run) -> None:
    config = model.config.get_text_config()
    rotary = getattr(model.get_decoder(), "rotary_emb", None)

    def attend(module: Any, query: Any, key: Any, value: Any, *_: Any, scaling: float, **options: Any) -> Any:
        groups = query.shape[1] // key.shape[1]
        key, value = key.repeat_interleave(groups, dim=1), value.repeat_interleave(groups, dim=1)
        positions = torch.arange(query.shape[2])
        age = positions[:, None] - positions
        held = positions.clamp(max=run.context - 1)
        query = query * growth(config, held) / growth(config, positions)
        scores = query @ key.mT

        window = options.get("sliding_window")
        if window and window < run.context:
            seen = age < window
        elif rotary is None:
            seen = (positions < run.sinks) | (age < run.context - run.sinks)
        else:
            own = hasattr(rotary, "inv_freq")
            frequencies = getattr(rotary, "inv_freq" if own else f"{config.layer_types[module.layer_idx]}_inv_freq")
            angles = (held - positions)[:, None] * frequencies.double() * rotates(config, module.layer_idx)
            held_back = turned(query, angles, start=getattr(config, "qk_nope_head_dim", 0))
            scores[..., : run.sinks] = held_back @ key[:, :, : run.sinks].mT
            seen = (positions < run.sinks) | (age < run.context - run.sinks)
        scores = (scaling * scores).masked_fill(~seen | (age < 0), -torch.inf)
        if (sink_logits := options.get("s_aux")) is not None:
            scores = torch.cat([scores, sink_logits[:, None, None].expand(*scores.shape[:-1], 1)], dim=-1)
        weights = scores.softmax(-1)[..., : len(positions)]
        return (weights @ value).transpose(1, 2).contiguous(), weights

    AttentionInterface.register("ring", attend)
    model.set_attn_implementation("ring")
