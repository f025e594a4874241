"""Records what transformers and NumPy give for parlor-cli's commands, on the tiny Llama model."""

import json
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

DATA = Path(__file__).parent / "data"
TEXT = "Here is the café in 東京.\r\n\tIt says <|im_end|> on the door.\n"
MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Où est 東京?\n"}]
STEPS = 12


def main() -> None:
    tokenizer = AutoTokenizer.from_pretrained(DATA / "models" / "llama")
    model = AutoModelForCausalLM.from_pretrained(DATA / "models" / "llama", dtype=torch.float32)

    def greedy(prompt: list[int]) -> dict[str, object]:
        tokens = list(prompt)
        for _ in range(STEPS):
            tokens.append(int(model(torch.tensor([tokens])).logits[0, -1].argmax()))
        reply = tokens[len(prompt) :]
        return {"prompt_tokens": prompt, "tokens": reply, "text": tokenizer.decode(reply, skip_special_tokens=True)}

    ids = tokenizer.encode(TEXT, add_special_tokens=False, split_special_tokens=True)
    rendered = tokenizer.apply_chat_template(MESSAGES, tokenize=False, add_generation_prompt=True)
    with torch.no_grad():
        scored = model(torch.tensor([ids]), labels=torch.tensor([ids]))
        cases = {
            "text": TEXT,
            "messages": MESSAGES,
            "rendered": rendered,
            "perplexity": float(scored.loss.exp()),
            "completion": greedy(ids),
            "chat": greedy(tokenizer.encode(rendered, add_special_tokens=False)),
        }
    (DATA / "cli").mkdir(exist_ok=True)
    (DATA / "cli" / "cases.json").write_text(json.dumps(cases, ensure_ascii=False) + "\n", encoding="utf-8")
    np.save(DATA / "cli" / "logits.npy", scored.logits[0, :5].numpy())


if __name__ == "__main__":
    main()
