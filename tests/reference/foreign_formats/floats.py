"""8-bit floats by compressed-tensors, transformers and torch, and MXFP4 as gpt-oss is published."""

from types import SimpleNamespace
from typing import Any

import mlx.core as mx
import numpy
import torch
from compressed_tensors.compressors import compress_module, decompress_module
from compressed_tensors.quantization import (
    QuantizationArgs,
    QuantizationConfig,
    QuantizationScheme,
    initialize_module_for_quantization,
)
from compressed_tensors.quantization.utils import calculate_qparams
from tiny_models.recipe import Tensors
from transformers import FineGrainedFP8Config
from transformers.integrations.finegrained_fp8 import Fp8Dequantize, Fp8Quantize
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

from .quantized import Quantized, projections


def peaks(matrix: Any, arguments: Any) -> Any:
    """The largest magnitude under each scale."""
    rows, columns = matrix.shape
    tile = {
        "tensor": (rows, columns),
        "channel": (1, columns),
        "group": (1, arguments.group_size),
        "block": arguments.block_structure,
    }[arguments.strategy]
    largest = torch.nn.functional.max_pool2d(matrix.abs()[None], tile, ceil_mode=True)[0]
    return largest.flatten() if arguments.strategy == "tensor" else largest


def compressed(tensors: Tensors, scale_type: Any = torch.bfloat16, **weights: Any) -> Quantized:
    """With one scale for a tensor, the inputs have a fixed scale too, as in the published models."""
    arguments = QuantizationArgs(**({"num_bits": 8, "type": "float"} | weights))
    is_static = arguments.strategy == "tensor"
    scheme = QuantizationScheme(
        targets=["Linear"],
        weights=arguments,
        input_activations=QuantizationArgs(num_bits=8, type="float", strategy="tensor") if is_static else None,
    )
    result = Quantized({})
    for name, matrix in projections(tensors).items():
        layer = torch.nn.Linear(*reversed(matrix.shape), bias=False, dtype=scale_type)
        layer.weight.copy_(matrix)
        initialize_module_for_quantization(layer, scheme)
        largest = peaks(matrix, arguments)
        layer.weight_scale.copy_(calculate_qparams(-largest, largest, arguments)[0])
        if is_static:
            layer.input_scale.fill_(0.05)
        compress_module(layer)
        for key, value in layer.state_dict().items():
            result.stored[name.removesuffix("weight") + key] = value.clone().contiguous()
        layer.weight_scale.data = layer.weight_scale.float()  # It decodes into its scales' type.
        decompress_module(layer)
        result.values[name] = layer.weight.data.contiguous()
    config = QuantizationConfig(
        config_groups={"group_0": scheme}, format=scheme.format, ignore=["lm_head"], quantization_status="compressed"
    )
    result.config = config.model_dump(mode="json")
    return result


def deepseek_blocks(tensors: Tensors, block: list[int]) -> Quantized:
    """DeepSeek's names for compressed-tensors' numbers: transformers has no blocks that overhang the matrix."""
    result = compressed(tensors, torch.float32, strategy="block", block_structure=block)
    result.stored = {name.replace("weight_scale", "weight_scale_inv"): value for name, value in result.stored.items()}
    result.config = {"activation_scheme": "dynamic", "fmt": "e4m3", "quant_method": "fp8", "weight_block_size": block}
    return result


def transformers_blocks(tensors: Tensors, block: tuple[int, int]) -> Quantized:
    """It leaves alone a matrix that is not whole blocks."""
    owner = SimpleNamespace(quantization_config=FineGrainedFP8Config(weight_block_size=block))
    result = Quantized(owner.quantization_config.to_dict())
    for name, matrix in projections(tensors).items():
        if len(stored := Fp8Quantize(owner).convert({name: matrix})) == 2:
            result.stored |= stored
            result.values[name] = Fp8Dequantize(owner)._dequantize_one(*stored.values(), torch.float32)
    return result


def e5m2(tensors: Tensors) -> Quantized:
    result = Quantized({"activation_scheme": "static", "fmt": "e5m2", "quant_method": "fp8"})
    for name, matrix in projections(tensors).items():
        scale = matrix.abs().max() / torch.finfo(torch.float8_e5m2).max
        numbers = (matrix / scale).to(torch.float8_e5m2)
        activation_scale = name.removesuffix("weight") + "activation_scale"
        result.stored |= {name: numbers, name + "_scale_inv": scale, activation_scale: torch.tensor(0.05)}
        result.values[name] = Fp8Dequantize(None)._dequantize_one(numbers, scale, torch.float32)
    return result


def mxfp4(tensors: Tensors) -> Quantized:
    """MLX encodes, because transformers needs a GPU for that, and transformers decodes."""
    kept = ["model.layers.*.self_attn", "model.layers.*.mlp.router", "model.embed_tokens", "lm_head"]
    result = Quantized({"modules_to_not_convert": kept, "quant_method": "mxfp4"})
    for name, stack in projections(tensors).items():
        if "experts" in name:
            words, exponents = mx.quantize(mx.array(stack.mT.contiguous().numpy()), mode="mxfp4")
            scales = torch.from_numpy(numpy.array(exponents))
            blocks = torch.from_numpy(numpy.array(words).view(numpy.uint8)).reshape(*scales.shape, 16)
            result.stored |= {name + "_blocks": blocks, name + "_scales": scales}
            result.values[name] = convert_moe_packed_tensors(blocks, scales, dtype=torch.float32)
    return result
