"""What every format's writer takes and gives."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tiny_models.folder import is_vision
from tiny_models.recipe import Json, Tensors


@dataclass
class Quantized:
    config: Json  # config.json's quantization_config.
    stored: Tensors = field(default_factory=dict)  # The tensors that take the matrices' places.
    values: Tensors = field(default_factory=dict)  # What the library decodes, by the matrices' original names.


Quantizer = Callable[[Tensors], Quantized]


def projections(tensors: Tensors) -> dict[str, Any]:
    """The matrices that published checkpoints quantise: not the embedding, the output or the routers."""
    return {
        name: tensor.float()
        for name, tensor in tensors.items()
        if "_proj" in name and tensor.dim() > 1 and not name.endswith("bias") and not is_vision(name)
    }
