"""Makes data/pictures/, and in data/sighted/ tiny models that see, with transformers' logits for chats about them."""

import argparse
import json
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
import transformers
from PIL import Image, ImageDraw, ImageOps
from safetensors.torch import load_file, save_file
from tiny_models.converter import Converter
from tiny_models.recipe import Json, Recipe
from tiny_models.sighted import SIGHTED, VOCABULARY, Sighted
from tiny_models.weights import randomise
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

DATA = Path(__file__).parent / "data"
PICTURES = DATA / "pictures"
SIZES = {"wide": (97, 41), "other_wide": (97, 41), "tall": (38, 120), "large": (200, 150), "tiny": (9, 7)}
# A message is a role and its parts, of which those that end in .png are pictures.
CHATS: dict[str, list[list[str]]] = {
    "wide": [["user", "wide.png", "What is this?"]],
    "tiny": [["system", "Be brief."], ["user", "tiny.png"]],
    "two": [["user", "See ", "tall.png", " and say."], ["assistant", "A tower."], ["user", "large.png", "And this?"]],
}
TEMPLATE = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{% if m.content is string %}{{ m.content }}{% else %}"
    "{% for part in m.content %}{{ 'SLOT' if part.type == 'image' else part.text }}{% endfor %}{% endif %}<|im_end|>\n"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
# From llama.cpp's names to those that Ollama's converter gives, by its `convert` package.
OLLAMAS_NAMES = {
    "gemma3": "patch_embd:patch_embedding position_embd:position_embedding post_ln:post_layernorm ln1:layer_norm1 "
    "ln2:layer_norm2 attn_out:attn_output ffn_up:mlp.fc1 ffn_down:mlp.fc2 mm.input:mm.mm_input mm.soft:mm.mm_soft",
    "gemma4": "",
    "qwen3_vl": "position_embd:pos_embed patch_embd:patch_embed post_ln:merger.norm .fc1:.linear_fc1 .fc2:.linear_fc2 "
    "mm.0:v.merger.linear_fc1 mm.2:v.merger.linear_fc2 ln1:norm1 ln2:norm2 ffn_up:mlp.linear_fc1 "
    "ffn_down:mlp.linear_fc2 deepstack.0:deepstack_merger.0 deepstack.2:deepstack_merger.1",
}


def draw_picture(name: str, size: tuple[int, int]) -> Any:
    """Hard edges show a wrong filter."""
    random = np.random.default_rng(zlib.crc32(name.encode()))
    picture = Image.new("RGB", size, "white")
    for _ in range(14):
        (left, right), (top, bottom) = (sorted(random.integers(0, side, 2)) for side in size)
        ImageDraw.Draw(picture).ellipse((left, top, right, bottom), fill=tuple(random.integers(0, 256, 3).tolist()))
    return picture


def write_pictures() -> None:
    PICTURES.mkdir(exist_ok=True)
    for name, size in SIZES.items():
        draw_picture(name, size).save(PICTURES / f"{name}.png")
    wide = Image.open(PICTURES / "wide.png")
    for suffix in ("webp", "gif", "bmp", "tiff"):
        wide.save(PICTURES / f"wide.{suffix}", lossless=True)
    clear = np.array(wide.convert("RGBA"))
    clear[(clear == 255).all(axis=-1)] = 0
    Image.fromarray(clear).save(PICTURES / "transparent.png")
    exif = Image.Exif()
    exif[0x0112] = 6
    exif.get_ifd(0x8825)[0x12] = "Secret place"  # The GPS block's datum.
    wide.rotate(90, expand=True).save(PICTURES / "turned.jpg", exif=exif, comment="Secret comment")
    ImageOps.exif_transpose(Image.open(PICTURES / "turned.jpg")).save(PICTURES / "turned_upright.png", exif=b"")
    wide.save(PICTURES / "scan.pdf", save_all=True, append_images=[Image.open(PICTURES / "tall.png")])


def make_tokenizer(model: Sighted) -> Any:
    special = ["<pad>", "<|im_start|>", "<|im_end|>", *model.tokens.values(), *model.more_tokens]
    spellings = special + sorted(pre_tokenizers.ByteLevel.alphabet()) + ["ĊĊ"]
    spellings += [f"unused{index}" for index in range(VOCABULARY - len(spellings))]
    tokenizer = Tokenizer(models.BPE({spelling: index for index, spelling in enumerate(spellings)}, [("Ċ", "Ċ")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(special)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer,
        bos_token="<|im_start|>",
        eos_token="<|im_end|>",
        pad_token="<pad>",
        extra_special_tokens=model.tokens,
        chat_template=TEMPLATE.replace("SLOT", model.slot),
    )


def make_network(config: Json, folder: Path) -> Any:
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n")
    kind = getattr(transformers, config["architectures"][0])
    network = kind._from_config(transformers.AutoConfig.from_pretrained(folder), attn_implementation="eager").float()
    for name, tensor in network.state_dict().items():
        if "std_" in name:
            tensor.fill_(1)
    bounds = {name: each for name, each in network.state_dict().items() if name.endswith(("_min", "_max"))}
    with mock.patch.object(
        network, "state_dict", return_value={k: v for k, v in network.state_dict().items() if k not in bounds}
    ):
        randomise(network, exact_in_q8=False)
    for name, bound in bounds.items():
        bound.copy_(((1 + torch.rand(())) * (-1 if name.endswith("_min") else 1)).bfloat16())
    for tensor in network.state_dict().values():
        if tensor.dim() > 3:  # A convolution, whose whole patch is its input.
            tensor.copy_((torch.randn(tensor.shape) / tensor[0].numel() ** 0.5).bfloat16())
    with tempfile.TemporaryDirectory() as scratch:
        network.to(torch.bfloat16).save_pretrained(scratch)
        tensors = load_file(Path(scratch) / "model.safetensors")
    if config["model_type"] in ("gemma3", "lfm2_vl"):  # As they were published, which is what the converter reads.
        tensors = {name.replace("vision_tower.", "vision_tower.vision_model."): each for name, each in tensors.items()}
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    return kind.from_pretrained(folder, dtype=torch.float32, attn_implementation="eager").eval()


def record(network: Any, processor: Any, name: str, folder: Path) -> Json:
    def part(text: str) -> Json:
        return {"type": "image"} if text.endswith(".png") else {"type": "text", "text": text}

    messages = [{"role": role, "content": [part(text) for text in parts]} for role, *parts in CHATS[name]]
    pictures = [Image.open(PICTURES / text) for message in CHATS[name] for text in message if text.endswith(".png")]
    prompt = processor.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    inputs = processor(text=[prompt], images=[pictures], return_tensors="pt")
    if network.config.model_type == "gemma4_unified":
        # Left to itself, forward() lets every layer see a whole picture, which generate() and llama.cpp do not.
        rows = network.get_input_embeddings()(inputs["input_ids"])
        kinds = inputs["mm_token_type_ids"]
        inputs["attention_mask"] = network.create_masks_for_generate(network.config, rows, None, None, None, kinds)
    logits = network(**inputs).logits[0]
    positions = sorted({*range(5, len(logits), len(logits) // 6), *range(len(logits) - 3, len(logits))})
    logits[positions].numpy().astype("<f4").tofile(folder / f"{name}.f32")
    return {"name": name, "messages": CHATS[name], "tokens": inputs["input_ids"][0].tolist(), "positions": positions}


def write_projector(converter: Converter, config: Json, folder: Path) -> None:
    kind = converter.conversion.get_model_class(config["architectures"][0], mmproj=True)
    settings = json.loads(json.dumps(config)) if config["model_type"].startswith("gemma4") else None
    if settings and config["model_type"] == "gemma4_unified":
        settings["audio_config"] = {"audio_embed_dim": 8}
        settings["vision_config"]["pooling_kernel_size"] = 3
    file_type = converter.gguf.LlamaFileType.MOSTLY_F16
    kind(folder, file_type, folder / "mmproj-F16.gguf", eager=True, hparams=settings).write()


def write_ollamas_file(gguf: Any, name: str, folder: Path) -> None:
    text, tower = (gguf.GGUFReader(folder / file) for file in ("model.gguf", "mmproj-F16.gguf"))
    architecture = text.fields["general.architecture"].contents()
    writer = gguf.GGUFWriter(folder / "ollama.gguf", architecture)
    fields = {key: field for key, field in text.fields.items() if not key.startswith(("GGUF.", "general.architecture"))}
    for key in ("block_count", "embedding_length", "patch_size", "image_size", "attention.head_count"):
        fields[f"{architecture}.vision.{key}"] = tower.fields[f"clip.vision.{key}"]
    epsilon = "vision.attention.layer_norm_epsilon"
    for key, field in (fields | {f"{architecture}.{epsilon}": tower.fields[f"clip.{epsilon}"]}).items():
        writer.add_key_value(key, field.contents(), field.types[0], field.types[-1] if field.types[1:] else None)
    for tensor in text.tensors:
        writer.add_tensor(tensor.name, tensor.data, raw_dtype=tensor.tensor_type)

    tensors = {tensor.name: tensor.data for tensor in tower.tensors}
    if name == "qwen3_vl":
        writer.add_array(f"{architecture}.vision.deepstack_visual_indexes", [0, 2])
        frames = np.stack([tensors["v.patch_embd.weight"], tensors.pop("v.patch_embd.weight.1")], axis=2)
        tensors["v.patch_embd.weight"] = frames.reshape(-1, *frames.shape[2:])
        for fused in [each for each in tensors if "attn_qkv" in each]:
            parts = np.split(tensors.pop(fused), 3)
            tensors |= {fused.replace("qkv", letter): part for letter, part in zip("qkv", parts, strict=True)}
    for key, data in tensors.items():
        for old, new in (pair.split(":") for pair in OLLAMAS_NAMES[name].split()):
            key = key.replace(old, new)
        writer.add_tensor(key, np.ascontiguousarray(data))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def make_model(model: Sighted, converter: Converter) -> None:
    folder = DATA / "sighted" / model.name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    torch.manual_seed(zlib.crc32(model.name.encode()))
    tokenizer = make_tokenizer(model)
    tokenizer.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    processor = model.processor(tokenizer)
    processor.image_processor.save_pretrained(folder)
    if model.name == "gemma3":
        (folder / "processor_config.json").write_text(json.dumps({"image_seq_length": 25}))
    config = model.config | {"image_token_id": tokenizer.image_token_id}
    network = make_network(config, folder)
    runs = [record(network, processor, name, folder) for name in CHATS]
    (folder / "chats.json").write_text(json.dumps(runs, separators=(",", ":")) + "\n")
    with mock.patch.object(converter.conversion.ModelBase, "no_mtp", True):
        converter.convert(Recipe(model.name, config, tokenizer=True), folder, folder / "model.gguf")
    write_projector(converter, config, folder)
    if model.name in OLLAMAS_NAMES:
        write_ollamas_file(converter.gguf, model.name, folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", type=Path, help="llama.cpp's convert_hf_to_gguf.py")
    parser.add_argument("names", nargs="*", help="the models to make (default: all, and the pictures)")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    converter = Converter(arguments.converter)
    if not arguments.names:
        write_pictures()
    for model in SIGHTED:
        if model.name in arguments.names or not arguments.names:
            print(model.name, flush=True)
            make_model(model, converter)


if __name__ == "__main__":
    main()
