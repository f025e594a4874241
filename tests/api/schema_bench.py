"""Checks replies against ten schemas, and times each against a free reply of as many tokens.

Usage: PARLOR_CLI=... schema_bench.py MODEL SEEDS MAX_TOKENS [OPTION OF parlor-cli serve...]
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import jsonschema
from sample_schemas import SAMPLES, response_format
from serving import CHAT, Served


def timed(served: Served, **body: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    _, text = served.send("POST", CHAT, body)
    return time.perf_counter() - start, json.loads(text)


def main() -> None:
    model, seeds, max_tokens, *options = sys.argv[1:]
    free_seconds = held_seconds = 0.0
    tokens = completed = valid = 0
    with Served(Path(model), "--speculate", "off", *options) as served:
        for question, schema in SAMPLES.items():
            messages = [{"role": "user", "content": f"{question} Answer in JSON."}]
            wanted = {"response_format": response_format(schema), "max_tokens": int(max_tokens)}
            timed(served, messages=messages, max_tokens=2, response_format={"type": "json_object"})
            for seed in range(int(seeds)):
                seconds, reply = timed(served, messages=messages, seed=seed, **wanted)
                choice = reply["choices"][0]
                is_complete = choice["finish_reason"] == "stop"
                # The end token takes a pass too.
                count = reply["usage"]["completion_tokens"] + is_complete
                held_seconds += seconds
                free_seconds += timed(served, messages=messages, seed=seed, max_tokens=count, ignore_eos=True)[0]
                tokens += count
                completed += is_complete
                validator = jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())
                valid += is_complete and validator.is_valid(json.loads(choice["message"]["content"]))
    print(f"{len(SAMPLES) * int(seeds)} replies, {completed} completed, {valid} valid")
    print(f"{tokens / held_seconds:.1f} tokens/s with a schema and {tokens / free_seconds:.1f} without")
    print(f"{free_seconds / held_seconds:.1%} of the free speed")


if __name__ == "__main__":
    main()
