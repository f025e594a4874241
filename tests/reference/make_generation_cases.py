"""Writes data/generation.json: transformers' greedy tokens across LongRoPE's boundary, and under each rule."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers
from tiny_models.expected import logits_of
from tiny_models.folder import read_folder
from tiny_models.recipe import Json
from tiny_models.recipes import RECIPES

DATA = Path(__file__).parent / "data"
REPLY_TOKENS = 40


def load(name: str) -> Any:
    return read_folder(next(recipe for recipe in RECIPES if recipe.name == name), DATA / "models" / name)


def across_the_boundary() -> Json:
    """Each token comes from a fresh pass over all before it. None is repeated, or the model would soon say only one."""
    model = load("phi3_chat")
    tokens = torch.randint(model.config.vocab_size, (24,)).tolist()
    prompt_length = len(tokens)
    while len(tokens) < 90:
        logits = logits_of(model, tokens)[-1]
        logits[tokens] = -torch.inf
        tokens.append(logits.argmax().item())
    return {"prompt_length": prompt_length, "tokens": tokens}


def under_rules() -> Json:
    model = load("llama")
    prompt = torch.randint(model.config.vocab_size, (6,)).tolist() * 2

    def reply(settings: Json) -> list[int]:
        config = transformers.GenerationConfig(max_new_tokens=REPLY_TOKENS, **{"eos_token_id": 2} | settings)
        tokens: list[int] = model.generate(torch.tensor([prompt]), generation_config=config)[0, len(prompt) :].tolist()
        return tokens[:-1] if tokens[-1] == config.eos_token_id else tokens

    free = reply({})
    rules: dict[str, Json] = {
        "suppress_tokens": {"suppress_tokens": [*free[:20:4], 100000]},
        "begin_suppress_tokens": {"begin_suppress_tokens": free[:1]},
        "bad words": {"bad_words_ids": [free[5:6], free[1:3], [prompt[0], free[0]]]},
        "a bad word that starts in the prompt": {"bad_words_ids": [[prompt[-1], free[0]]]},
        "sequence_bias": {"sequence_bias": [[[7], 1.5], [free[2:4], -9.0], [[7, 9], 20.0]]},
        "no_repeat_ngram_size": {"no_repeat_ngram_size": 1},
        "min_new_tokens": {"eos_token_id": free[3], "min_new_tokens": 4},
        "min_length": {"eos_token_id": free[3], "min_length": len(prompt) + 4},
    }
    cases = {name: {"settings": settings, "reply": reply(settings)} for name, settings in rules.items()}
    assert all(case["reply"] not in (free, free[:3]) for case in cases.values())
    idle: dict[str, Json] = {
        "none": {},
        "begin_suppress_tokens, after the first": {"begin_suppress_tokens": free[1:3]},
        "min_new_tokens, once reached": {"eos_token_id": free[3], "min_new_tokens": 3},
        "an end token as a bad word": {"eos_token_id": free[3], "bad_words_ids": [free[3:4], [0]]},
    }
    cases |= {name: {"settings": settings, "reply": reply(settings)} for name, settings in idle.items()}
    return {"prompt": prompt, "most_tokens": REPLY_TOKENS, "cases": cases}


def main() -> None:
    torch.set_grad_enabled(False)
    torch.manual_seed(0)
    cases = {"long_rope": across_the_boundary(), "rules": under_rules()}
    (DATA / "generation.json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
