"""Records how the gguf package decodes random blocks of each weight type, its code books, and how it encodes Q8_0.

It needs the package in llama.cpp's gguf-py, which has more types than the published one.
"""

from pathlib import Path

import gguf
import numpy as np
from gguf import GGMLQuantizationType
from numpy.typing import NDArray

OUT = Path(__file__).parent / "data" / "weight_types.gguf"
NAMES = "F32 F16 BF16 Q8_0 Q4_0 Q4_1 Q5_0 Q5_1 Q4_K Q5_K Q6_K Q2_K Q3_K IQ4_NL IQ4_XS MXFP4"
NAMES += " NVFP4 Q1_0 Q2_0 TQ1_0 TQ2_0 IQ1_S IQ1_M IQ2_XXS IQ2_XS IQ2_S IQ3_XXS IQ3_S"


def random_block(random: np.random.Generator, kind: GGMLQuantizationType) -> NDArray[np.uint8]:
    """Any bytes that decode to finite values, so that scales of every size and sign occur."""
    while True:
        block = random.integers(0, 256, gguf.GGML_QUANT_SIZES[kind][1], dtype=np.uint8)
        with np.errstate(all="ignore"):
            if np.isfinite(gguf.dequantize(block, kind)).all():
                return block


def encoder_input(random: np.random.Generator) -> NDArray[np.float32]:
    """Blocks of many sizes, one of zeros, and two whose scale is 1, with ties and their neighbours."""
    ties = np.array([127, *np.arange(-15.5, 15)], dtype=np.float32)
    under_ties = np.concatenate([ties[:1], np.nextafter(ties[1:], np.float32(0))])
    sizes = np.logspace(-8, 5, 29)[:, None]
    return np.vstack([random.normal(size=(29, 32)) * sizes, np.zeros(32), ties, under_ties]).astype(np.float32)


def main() -> None:
    random = np.random.default_rng(0)
    writer = gguf.GGUFWriter(OUT, "none")
    for name in NAMES.split():
        kind = GGMLQuantizationType[name]
        block_size = gguf.GGML_QUANT_SIZES[kind][0]
        blocks = np.stack([random_block(random, kind) for _ in range(min(32, 1024 // block_size))])
        if kind == GGMLQuantizationType.MXFP4:
            blocks[:3, 0] = [0, 1, 2]  # The smallest exponents, which give subnormal scales.
        writer.add_tensor(name, blocks, raw_dtype=kind)
        writer.add_tensor(f"{name}.values", gguf.dequantize(blocks, kind))
    for name in ("IQ1_S", "IQ2_XXS", "IQ2_XS", "IQ2_S", "IQ3_XXS", "IQ3_S"):
        book = getattr(gguf.quants, name)
        writer.add_tensor(f"{name}.book", book.grid.reshape(book.grid_shape).astype(np.float16))
    values = encoder_input(random)
    writer.add_tensor("encoder.input", values)
    writer.add_tensor(
        "encoder.output", gguf.quantize(values, GGMLQuantizationType.Q8_0), raw_dtype=GGMLQuantizationType.Q8_0
    )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
