"""Random weights, at scales where every mechanism shows in the logits. All are exact in bfloat16."""

import math
from typing import Any

import torch

# A matrix keeps its input's variance, times the square of its gain. The first name that matches applies.
GAINS = {
    "mlp.gate.weight": 1.5,  # Routers with favourites.
    "router": 1.5,
    "q_proj": 1.5,  # Attention that is far from uniform.
    "q_a_proj": 0.3,  # Small latents, which tell the fixed epsilon of their norms from the model's.
    "kv_a_proj": 0.6,
}
# gpt-oss clamps its units at 7.
GPT_OSS_GAINS = {"experts.gate_up_proj": 4.0, "experts.down_proj": 0.1}


def draw(name: str, initial: Any, model_type: str) -> Any:
    noise = torch.randn(initial.shape)
    if name.endswith("A_log"):
        return noise - 2  # Some heads remember a few tokens, and some hundreds.
    if name.endswith("dt_bias"):
        return noise - 1
    if name.endswith("sinks"):
        return noise + 2
    if name.endswith("e_score_correction_bias"):
        return 0.15 * noise
    if name.endswith("bias"):
        return 0.3 * noise
    if name.endswith("q_norm.weight") and model_type.startswith("gemma4"):
        return 0.4 + 0.1 * noise  # Its scores are not scaled down otherwise.
    if initial.dim() == 1:
        return initial + 0.25 * noise.clamp(-2, 2)  # A norm or a scale, around what leaves its input alone.
    if "embed_tokens" in name:
        return 0.25 * noise
    is_transposed = model_type == "gpt_oss" and "experts" in name
    gain = next((gain for part, gain in (GPT_OSS_GAINS if is_transposed else GAINS).items() if part in name), 1.0)
    return gain * noise / math.sqrt(initial.shape[-2 if is_transposed else -1])


def on_q8_grid(matrix: Any) -> Any:
    """A similar matrix that Q8_0 holds exactly, along either axis: each block has a 127 and a scale of 2^n."""
    step = 2.0 ** round(math.log2(matrix.std().item() / 36))
    rows, columns = matrix.shape[-2:]
    diagonals = (torch.arange(rows)[:, None] - torch.arange(columns)) % 32 == 0
    return step * torch.where(diagonals, 127 * matrix.sign(), (matrix / step).round().clamp(-127, 127))


def randomise(model: Any, exact_in_q8: bool) -> None:
    for name, tensor in model.state_dict().items():
        if name == "lm_head.weight" and model.config.tie_word_embeddings:
            continue
        values = draw(name, tensor, model.config.get_text_config().model_type)
        if exact_in_q8 and values.dim() > 1 and values.shape[-1] % 32 == 0:
            values = on_q8_grid(values)
        tensor.copy_(values.bfloat16())
