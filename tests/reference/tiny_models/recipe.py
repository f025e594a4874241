"""What describes one tiny checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
Tensors = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """A sequence of random tokens whose logits are recorded."""

    name: str = "plain"
    tokens: int = 150
    context: int = 0  # If set, the cache wraps at this many tokens.
    sinks: int = 0
    fresh_rows: int = 0  # If set, only the last rows are recorded, each from a fresh pass over what the ring holds.


@dataclass(frozen=True)
class Recipe:
    name: str
    config: Json  # As the family's published config.json spells it.
    runs: tuple[Run, ...] = (Run(),)
    gguf: str | None = "BF16"  # None where GGUF drops a field that this checkpoint is there to test.
    unsplit_latent: bool = False  # The GGUF file has DeepSeek's kv_b whole, as older ones do.
    tokenizer: bool = False
    resave_weights: bool = False  # Also keep the tensors under the names that they have inside transformers.
    as_published: Callable[[Tensors], Tensors] = dict  # Where published tensors differ from what transformers saves.

    @property
    def is_mxfp4(self) -> bool:
        return "quantization_config" in self.config

    @property
    def text_config(self) -> Json:
        config: Json = self.config.get("text_config", self.config)
        return config
