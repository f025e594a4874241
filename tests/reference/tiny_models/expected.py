"""Records transformers' logits: runs.json describes each run, and NAME.f32 holds its rows."""

import json
import math
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .folder import read_folder
from .recipe import Json, Recipe, Run
from .ring import use_ring

MOST_LOGITS = 10_000
NARROWEST_MARGIN = 5e-5


class RouterWatch(TorchFunctionMode):  # type: ignore[misc]
    """Finds how near any choice of experts comes to a tie, which rounding alone could flip."""

    margin = math.inf

    def __torch_function__(self, function: Any, _types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        if function in (torch.topk, torch.Tensor.topk) and (chosen := result.values.shape[-1]) < args[0].shape[-1]:
            ranked = args[0].sort(descending=True).values
            self.margin = min(self.margin, (ranked[..., chosen - 1] - ranked[..., chosen]).min().item())
        return result


def logits_of(model: Any, tokens: list[int]) -> Any:
    return model(input_ids=torch.tensor([tokens]), use_cache=False).logits[0]


def draw_tokens(model: Any, count: int, vocabulary: int) -> tuple[list[int], Any]:
    for _ in range(200):
        tokens = torch.randint(vocabulary, (count,)).tolist()
        with RouterWatch() as watch:
            logits = logits_of(model, tokens)
        if watch.margin > NARROWEST_MARGIN:
            return tokens, logits
    raise RuntimeError("Every draw brings a router near a tie.")


def record(model: Any, run: Run, vocabulary: int, folder: Path) -> Json:
    if run.context:
        use_ring(model, run)
    tokens, logits = draw_tokens(model, run.tokens, vocabulary)
    if run.fresh_rows:
        model.set_attn_implementation("eager")
        rows = list(range(run.tokens - run.fresh_rows, run.tokens))
        held = [tokens[: run.sinks] + tokens[: row + 1][run.sinks - run.context :] for row in rows]
        kept = torch.stack([logits_of(model, each)[-1] for each in held])
        # With one layer the two are the same, which checks ring.py.
        torch.testing.assert_close(logits[rows], kept, rtol=0, atol=5e-4)
    else:
        rows = sorted(range(run.tokens - 1, -1, -math.ceil(logits.numel() / MOST_LOGITS)))
        kept = logits[rows]
    kept.numpy().astype("<f4").tofile(folder / f"{run.name}.f32")
    return {"context": run.context or run.tokens, "sinks": run.sinks, "tokens": tokens, "rows": rows}


def write_expected(recipe: Recipe, folder: Path) -> None:
    # A model for each run, because LongRoPE remembers which factors it last used.
    vocabulary = recipe.text_config["vocab_size"]
    runs = {run.name: record(read_folder(recipe, folder), run, vocabulary, folder) for run in recipe.runs}
    (folder / "runs.json").write_text(json.dumps(runs, separators=(",", ":")) + "\n")
