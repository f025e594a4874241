"""Records SmolLM2-135M-Instruct's greedy replies in float32, in data/real_model.json.

Usage: make_real_model_cases.py SMOLLM2_FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

STEPS = 64
CHATS = {
    "question": [("user", "Why is the sky blue?")],
    "code": [("user", "Write a Python function that reverses a string.")],
    "system prompt": [("system", "You are a pirate."), ("user", "Tell me a long story about your ship.")],
    "numbers": [("user", "What is 12.5% of 3,840? Explain each step.")],
    "several turns": [
        ("user", "Où est 東京? 🎄"),
        ("assistant", "Tokyo is in Japan."),
        ("user", "List ten things to see there."),
    ],
}


def record(model: Any, tokenizer: Any, chat: list[tuple[str, str]]) -> dict[str, Any]:
    messages = [{"role": role, "content": content} for role, content in chat]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    reply: list[int] = []
    samples = []
    unread, cache = prompt, None
    for step in range(STEPS):
        output = model(torch.tensor([unread]), cache=cache)
        logits, cache = output.logits[0, -1], output.past_key_values
        unread = [int(logits.argmax())]
        reply += unread
        # The best, the worst, and a few that differ at each step.
        ids = [*unread, int(logits.argmin()), *range(97 * step, len(logits), 12289)]
        samples.append([[token, round(logits[token].item(), 5)] for token in ids])
    return {"messages": messages, "prompt": prompt, "reply": reply, "logits": samples}


def main() -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    model = AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
    cases = {name: record(model, tokenizer, chat) for name, chat in CHATS.items()}
    output = Path(__file__).parent / "data" / "real_model.json"
    output.write_text(json.dumps(cases, separators=(",", ":"), ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
