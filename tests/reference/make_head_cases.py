"""Records transformers' draft logits for the tiny checkpoints' prediction heads, in data/heads/.

MODEL.json has a text, and the greedy guesses after some of its lengths. MODEL.f32 has the logits of each guess. Gemma
4's assistant is made here, in both formats, as is a GGUF file of Qwen3.5's head alone.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import torch
import transformers
from tiny_models.converter import Converter
from tiny_models.expected import NARROWEST_MARGIN, RouterWatch
from tiny_models.folder import model_class, read_folder, write_tensors
from tiny_models.recipe import Json, Recipe
from tiny_models.recipes import RECIPES
from tiny_models.weights import randomise
from transformers.cache_utils import MtpCache
from transformers.conversion_mapping import get_checkpoint_conversion_mapping
from transformers.modeling_layers import MtpModel

DATA = Path(__file__).parent / "data"
HEADS = DATA / "heads"
WITH_A_LAYER = ("qwen35", "qwen35_moe", "qwen3_next", "deepseek_v3", "glm4_moe_lite")
LENGTHS = (9, 12, 100)
GUESSES = 3


def prediction_layer_of(model: Any) -> Any:
    """transformers finds the layer by the published models' sizes, and does not know that Qwen's is of this kind."""
    config = model.config.get_text_config()
    config.num_mtp_layers = 1
    config.mtp_layer_types, config.mtp_mlp_layer_types = ["full_attention"], ["sparse"]
    model._keys_to_ignore_on_load_unexpected = [r"^mtp\.", rf"^model\.layers\.{config.num_hidden_layers}\."]
    model._weight_conversions = get_checkpoint_conversion_mapping("qwen2_moe")  # Stacks the experts.
    return MtpModel.from_pretrained(model, device_map={"": "cpu"}).float().eval()


def guesses_of_layer(model: Any, head: Any, text: list[int]) -> Iterator[Any]:
    rows = model(input_ids=torch.tensor([text[:-1]]), output_hidden_states=True, use_cache=False).hidden_states[-1]
    tokens, positions = torch.tensor([text[1:]]), torch.arange(1, len(text))[None]
    cache = MtpCache(config=head.config)
    for _ in range(GUESSES):
        rows = head.forward_layer(0, rows, positions, cache, input_ids=tokens)[:, -1:]
        logits = head.shared_head(rows)[0, 0]
        yield logits
        tokens, positions = logits.argmax().view(1, 1), positions[:, -1:] + 1


def guesses_of_assistant(model: Any, head: Any, text: list[int]) -> Iterator[Any]:
    """After a step of decoding, so that the sliding layers hold one window and no more."""
    cache = transformers.DynamicCache(config=model.config)
    for part in (text[:-2], text[-2:-1]):
        result = model.get_decoder()(input_ids=torch.tensor([part]), cache=cache, return_shared_kv_states=True)
    row, token = result.last_hidden_state, torch.tensor([text[-1:]])
    for _ in range(GUESSES):
        guess = head(
            inputs_embeds=torch.cat([model.get_input_embeddings()(token), row], dim=-1),
            position_ids=torch.tensor([[len(text) - 1]]),
            shared_kv_states=result.shared_kv_states,
        )
        yield guess.logits[0, 0]
        row, token = guess.last_hidden_state, guess.logits.argmax(dim=-1)


def make_assistant(main: Recipe, converter: Converter) -> Any:
    text = main.text_config | {"hidden_size": 20, "intermediate_size": 33, "num_attention_heads": 2}
    text |= {"num_hidden_layers": 3, "layer_types": ["sliding_attention"] * 2 + ["full_attention"]}
    text |= {"num_kv_shared_layers": 3, "hidden_size_per_layer_input": 0, "vocab_size_per_layer_input": 0}
    text |= {"use_double_wide_mlp": False, "final_logit_softcapping": None}
    config: Json = {
        "architectures": ["Gemma4AssistantForCausalLM"],
        "model_type": "gemma4_assistant",
        "text_config": text,
    }
    config |= {"backbone_hidden_size": main.text_config["hidden_size"], "tie_word_embeddings": True}
    recipe, folder = Recipe("gemma4_assistant", config), HEADS / "gemma4_assistant"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(config, indent=1) + "\n")
    head = model_class(recipe)(transformers.AutoConfig.from_pretrained(folder)).float()
    randomise(head, exact_in_q8=False)
    write_tensors({name: each for name, each in head.state_dict().items() if name != "lm_head.weight"}, folder)
    (folder / "model.gguf").unlink(missing_ok=True)
    converter.convert(recipe, folder, folder / "model.gguf")
    return read_folder(recipe, folder)


def record(recipe: Recipe, model: Any, head: Any, guesses_of: Any) -> None:
    for _ in range(200):
        text = torch.randint(recipe.text_config["vocab_size"], (LENGTHS[-1],)).tolist()
        with RouterWatch() as watch:
            logits = torch.stack([row for length in LENGTHS for row in guesses_of(model, head, text[:length])])
        if watch.margin > NARROWEST_MARGIN:
            break
    else:
        raise RuntimeError("Every draw brings a router near a tie.")
    logits.numpy().astype("<f4").tofile(HEADS / f"{recipe.name}.f32")
    case = {"text": text, "lengths": LENGTHS, "guesses": logits.argmax(dim=-1).view(-1, GUESSES).tolist()}
    (HEADS / f"{recipe.name}.json").write_text(json.dumps(case, separators=(",", ":")) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", type=Path, help="llama.cpp's convert_hf_to_gguf.py")
    converter = Converter(parser.parse_args().converter)
    torch.set_grad_enabled(False)
    torch.set_num_threads(1)
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    torch.manual_seed(1)
    HEADS.mkdir(exist_ok=True)
    recipes = {recipe.name: recipe for recipe in RECIPES}
    for name in WITH_A_LAYER:
        model = read_folder(recipes[name], DATA / "models" / name)
        record(recipes[name], model, prediction_layer_of(model), guesses_of_layer)

    gemma = recipes["gemma4"]
    model = read_folder(gemma, DATA / "models" / gemma.name)
    record(gemma, model, make_assistant(gemma, converter), guesses_of_assistant)

    qwen = recipes["qwen35"]
    with mock.patch.object(converter.conversion.get_model_class(qwen.config["architectures"][0]), "mtp_only", True):
        converter.convert(qwen, DATA / "models" / qwen.name, HEADS / "mtp-qwen35.gguf")


if __name__ == "__main__":
    main()
