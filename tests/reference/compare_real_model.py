"""Check a real checkpoint's greedy reply against transformers. It writes nothing.

    python compare_real_model.py FOLDER PARLOR_CLI

Parlor writes the reply under --exact. One float32 pass of transformers over the prompt and that reply then shows
whether it would have chosen each token too, which is the same as its own greedy run and much quicker.
"""

import json
import subprocess
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

MESSAGES = [{"role": "user", "content": "Why is the sky blue? Answer in two sentences."}]
STEPS = 32


def main(folder: str, parlor: str) -> int:
    command = [parlor, "generate", folder, "--messages", "-", "--exact", "--json", "--max-tokens", str(STEPS)]
    greedy = ["--temperature", "0", "--repeat-penalty", "1"]
    reply = json.loads(subprocess.check_output(command + greedy, input=json.dumps(MESSAGES), text=True))

    tokenizer = AutoTokenizer.from_pretrained(folder)
    prompt = tokenizer.apply_chat_template(MESSAGES, add_generation_prompt=True, return_dict=False)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with torch.no_grad():
        logits = model(torch.tensor([prompt + reply["tokens"]])).logits[0, len(prompt) - 1 : -1]
    agreed = int((logits.argmax(-1) == torch.tensor(reply["tokens"])).sum())

    print(f"Thinking: {reply['thinking']!r}\nAnswer: {reply['text']!r}")
    print(f"Same prompt ids: {prompt == reply['prompt_tokens']}. Same tokens: {agreed} of {len(reply['tokens'])}.")
    return 0 if prompt == reply["prompt_tokens"] and agreed == len(reply["tokens"]) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
