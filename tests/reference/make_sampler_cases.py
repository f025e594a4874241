"""Records the probabilities that transformers' logits processors give, for several settings."""

import json
from pathlib import Path

import torch
import transformers

OUT = Path(__file__).parent / "data" / "sampler.json"
OFF = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "min_p": 0.0, "repetition_penalty": 1.0}
CHANGES: list[dict[str, float]] = [
    {},
    {"temperature": 0.2},
    {"temperature": 5.0},
    {"top_k": 1},
    {"top_k": 7},
    {"top_k": 70},
    {"top_k": 1000},
    {"top_p": 0.0},
    {"top_p": 0.5},
    {"top_p": 0.99},
    {"min_p": 0.02},
    {"min_p": 1.0},
    {"repetition_penalty": 1.5},
    {"repetition_penalty": 0.8, "top_k": 10},
    {"temperature": 3.0, "top_k": 20, "top_p": 0.8},
    {"temperature": 2.0, "top_p": 0.9, "min_p": 0.1},
    {"temperature": 2.0, "top_p": 0.6, "min_p": 0.05},
    {"temperature": 0.7, "top_k": 40, "top_p": 0.95, "min_p": 0.05, "repetition_penalty": 1.1},
]


def main() -> None:
    torch.manual_seed(0)
    logits = (torch.randn(1, 203) * 2.5).double().mul(4096).round() / 4096
    order = logits[0].argsort(descending=True).tolist()
    history = [order[rank] for rank in (0, 2, 2, 5, 150, 2, 202)]

    # The model decides which processors apply, and in what order.
    sizes = transformers.LlamaConfig(vocab_size=8, hidden_size=8, num_hidden_layers=0, num_attention_heads=1)
    model = transformers.LlamaForCausalLM(sizes)
    cases = []
    for change in CHANGES:
        settings = OFF | change
        config = transformers.GenerationConfig(do_sample=True, num_beams=1, **settings)
        processors = model._get_logits_processor(config, input_ids_seq_length=len(history), device="cpu")
        weights = processors(torch.tensor([history]), logits.clone())[0].softmax(0).sort(descending=True)
        kept = weights.values > 0
        probabilities = [float(f"{value:.8g}") for value in weights.values[kept].tolist()]
        cases.append(settings | {"tokens": weights.indices[kept].tolist(), "probabilities": probabilities})
    OUT.write_text(json.dumps({"logits": logits[0].tolist(), "history": history, "cases": cases}) + "\n")


if __name__ == "__main__":
    main()
