"""GPTQ, with GPTQModel's scales, packing and decoding. It rounds to nearest, without calibration."""

from typing import Any

import torch
from gptqmodel.nn_modules.qlinear.torch import TorchLinear
from gptqmodel.quantization import QuantizeConfig, Quantizer
from gptqmodel.utils.model import convert_gptq_v1_to_v2_format_module, convert_gptq_v2_to_v1_format_module
from tiny_models.recipe import Tensors

from .quantized import Quantized, projections


def pack(matrix: Any, config: Any) -> Any:
    rows, columns = matrix.shape
    order = torch.randperm(columns) if config.desc_act else torch.arange(columns)
    groups = order // (config.group_size if config.group_size > 0 else columns)
    linear = torch.nn.Linear(columns, rows, bias=False)
    scales, zeros = [], []
    for group in groups.unique():
        quantizer = Quantizer(config)
        quantizer.configure(perchannel=True)
        quantizer.find_params(matrix[:, groups == group], weight=True)
        linear.weight[:, groups == group] = quantizer.quantize(matrix[:, groups == group])
        scales.append(quantizer.scale)
        zeros.append(quantizer.zero)
    layer = TorchLinear(config.bits, config.group_size, config.sym, config.desc_act, columns, rows, bias=False)
    layer.pack_original(linear, torch.cat(scales, 1), torch.cat(zeros, 1), groups.int())
    return layer


def gptq(tensors: Tensors, with_zero_of_zero: bool = False, **settings: Any) -> Quantized:
    config = QuantizeConfig(**({"bits": 4, "act_group_aware": False, "offload_to_disk": False} | settings))
    result = Quantized({key: value for key, value in config.to_dict().items() if key != "meta"})
    for name, matrix in projections(tensors).items():
        if with_zero_of_zero:  # The first version then borrows from the next row's zero.
            matrix[2] = matrix[2].abs()
        layer = pack(matrix, config)
        if config.format == "gptq":
            convert_gptq_v2_to_v1_format_module(layer, config)
        for key in ("qweight", "qzeros", "scales", "g_idx"):
            result.stored[name.removesuffix("weight") + key] = getattr(layer, key).clone().contiguous()
        if config.format == "gptq":
            convert_gptq_v1_to_v2_format_module(layer, config.bits, config.pack_dtype)
        layer.scales = layer.scales.float()  # It decodes into its scales' type.
        result.values[name] = layer.dequantize_weight().T.contiguous()
    return result
