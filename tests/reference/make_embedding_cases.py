"""Makes in data/embedders/ a tiny model of each kind, in both formats, with what sentence-transformers gives for it."""

import argparse
import json
import shutil
import tempfile
import zlib
from pathlib import Path
from typing import Any
from unittest import mock

import sentencepiece
import torch
import transformers
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentencepiece import sentencepiece_model_pb2
from tiny_models.converter import Converter
from tiny_models.recipe import Json
from tiny_models.weights import randomise
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

DATA = Path(__file__).parent / "data" / "embedders"
LONG = "The keeper climbed the stairs each night, and wrote down every ship that passed the rock. "
TEXTS = [
    "Where does the lighthouse stand?",
    "",
    "  Crème BRÛLÉE, naïve İstanbul;\tun-believable…\r\n$5 + 3½ ﬁne ",
    "Маяк стоит на скале. 東京の港に船が着きました。ｈｅｌｌｏ",
    "zero\u200bwidth\x07bell e\u0301 🙂🙂 " + "x" * 120,
    LONG * 20,
]
# Pairs that fit, and pairs in which the document, the query or both are too long.
QUERIES = [TEXTS[0], TEXTS[3], "", LONG * 4, LONG * 25]
DOCUMENTS = [*TEXTS, LONG, LONG * 4, LONG.upper() * 5]
EMBEDDERS = ["bert", "bert_cased", "xlm_roberta", "nomic_bert", "qwen3"]
RERANKERS = ["bert_reranker", "xlm_roberta_reranker"]
TRAINING = [*TEXTS[:4], LONG, LONG.upper()]
SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64, "num_hidden_layers": 2}
# What llama.cpp's converter asserts of Nomic's published settings.
NOMIC = {
    "n_embd": 32,
    "n_head": 2,
    "n_inner": 64,
    "n_layer": 2,
    "n_positions": 8192,
    "activation_function": "swiglu",
    "layer_norm_epsilon": 1e-12,
    "rotary_emb_base": 1000,
    "rotary_emb_fraction": 1.0,
    "rotary_emb_scale_base": None,
} | dict.fromkeys(
    ["causal", "qkv_proj_bias", "mlp_fc1_bias", "mlp_fc2_bias", "prenorm", "rotary_emb_interleaved"], False
)


def word_piece(lowers_case: bool) -> Any:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=lowers_case)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    tokenizer.train_from_iterator(TRAINING, trainers.WordPieceTrainer(vocab_size=220, special_tokens=special))
    return transformers.BertTokenizer(tokenizer.get_vocab(), do_lower_case=lowers_case)


def unigram(folder: Path) -> Any:
    """With rules of its own, since the map of all of NFKC is far larger than the model."""
    with tempfile.TemporaryDirectory() as scratch:
        rules = Path(scratch) / "rules.tsv"
        pairs = {"ﬁ": "fi", "…": "...", "ｈ": "h", "ｅ": "e", "e\u0301": "é", "\u200b": " ", "\t": " ", "\x07": ""}
        lines = ("\t".join(" ".join(f"{ord(each):X}" for each in side) for side in pair) for pair in pairs.items())
        rules.write_text("\n".join(lines) + "\n")
        with (folder / "sentencepiece.bpe.model").open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=iter(TRAINING * 3),
                model_writer=file,
                vocab_size=150,
                hard_vocab_limit=False,
                normalization_rule_tsv=rules,
                minloglevel=2,
            )
    model = sentencepiece_model_pb2.ModelProto.FromString((folder / "sentencepiece.bpe.model").read_bytes())
    pieces = [(piece.piece, piece.score) for piece in model.pieces[3:]]
    vocabulary = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")] + pieces + [("<mask>", 0.0)]
    return transformers.XLMRobertaTokenizer(
        vocabulary, _spm_precompiled_charsmap=model.normalizer_spec.precompiled_charsmap
    )


def byte_level() -> Any:
    spellings = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "<|endoftext|>"]
    tokenizer = Tokenizer(models.BPE({each: index for index, each in enumerate([*spellings, "th"])}, [("t", "h")]))
    tokenizer.normalizer = normalizers.NFC()
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.add_special_tokens(["<|endoftext|>"])
    tokenizer.post_processor = processors.TemplateProcessing(
        "$A <|endoftext|>", special_tokens=[("<|endoftext|>", 256)]
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="<|endoftext|>", pad_token="<|endoftext|>"
    )


def network_and_tokenizer(name: str, folder: Path) -> tuple[Any, Any]:
    if name == "qwen3":
        tokenizer = byte_level()
        sizes = SIZES | {"num_key_value_heads": 1, "head_dim": 16, "max_position_embeddings": 300}
        return transformers.Qwen3Model(transformers.Qwen3Config(vocab_size=len(tokenizer), **sizes)), tokenizer
    if name.startswith("xlm_roberta"):
        tokenizer = unigram(folder)
        config = transformers.XLMRobertaConfig(
            vocab_size=len(tokenizer), max_position_embeddings=130, type_vocab_size=1, layer_norm_eps=1e-5, **SIZES
        )
        if name in RERANKERS:
            config.num_labels = 1
            return transformers.XLMRobertaForSequenceClassification(config), tokenizer
        return transformers.XLMRobertaModel(config), tokenizer
    tokenizer = word_piece(lowers_case=name != "bert_cased")
    if name == "nomic_bert":
        config = transformers.NomicBertConfig(vocab_size=len(tokenizer), **SIZES, **NOMIC)
        return transformers.NomicBertModel(config), tokenizer
    config = transformers.BertConfig(vocab_size=len(tokenizer), max_position_embeddings=128, **SIZES)
    if name in RERANKERS:
        config.num_labels = 1
        return transformers.BertForSequenceClassification(config), tokenizer
    return transformers.BertModel(config), tokenizer


def write_conventions(name: str, folder: Path) -> None:
    def write(file: str, value: Any) -> None:
        (folder / file).write_text(json.dumps(value, indent=1) + "\n")

    steps = {"": "Transformer", "1_Pooling": "Pooling"} | ({} if name == "bert_cased" else {"2_Normalize": "Normalize"})
    modules = [
        {"idx": index, "name": str(index), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for index, (path, kind) in enumerate(steps.items())
    ]
    write("modules.json", modules)
    mode = {"qwen3": "lasttoken", "bert_cased": "cls_token"}.get(name, "mean_tokens")
    (folder / "1_Pooling").mkdir()
    modes = {f"pooling_mode_{each}": each == mode for each in ("cls_token", "mean_tokens", "lasttoken")}
    write("1_Pooling/config.json", {"word_embedding_dimension": 32} | modes)
    write("sentence_bert_config.json", {"max_seq_length": {"qwen3": 300, "nomic_bert": 2048}.get(name, 128)})
    if name in ("qwen3", "xlm_roberta"):
        write("config_sentence_transformers.json", {"prompts": {"query": "Where: ", "document": "the rock: "}})


def expectations(folder: Path) -> Json:
    model = SentenceTransformer(str(folder), device="cpu", model_kwargs={"dtype": torch.float32})

    def rounded(vectors: Any) -> list[list[float]]:
        return [[round(number, 6) for number in vector] for vector in vectors.tolist()]

    return {
        "texts": TEXTS,
        "tokens": [model.tokenizer(text, add_special_tokens=False)["input_ids"] for text in TEXTS[:-1]],
        "plain": rounded(model.encode(TEXTS, batch_size=1)),
        "query": rounded(model.encode_query(TEXTS[:1])),
        "passage": rounded(model.encode_document(TEXTS[:1])),
    }


def ranking_expectations(folder: Path) -> Json:
    model = CrossEncoder(str(folder), device="cpu", model_kwargs={"dtype": torch.float32})

    def case(query: str) -> Json:
        pairs = [(query, document) for document in DOCUMENTS]
        logits = model.predict(pairs, batch_size=1, activation_fn=torch.nn.Identity())
        whole, read = (
            [len(ids) for ids in model.tokenizer(pairs, truncation=cuts)["input_ids"]] for cuts in (False, True)
        )
        return {
            "query": query,
            "logits": [round(logit, 6) for logit in logits.tolist()],
            "tokens": read,
            "is_cut": [some < every for some, every in zip(read, whole, strict=True)],
        }

    return {"documents": DOCUMENTS, "cases": [case(query) for query in QUERIES]}


def make_model(name: str, converter: Converter) -> None:
    folder = DATA / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    torch.manual_seed(zlib.crc32(name.encode()))
    network, tokenizer = network_and_tokenizer(name, folder)
    randomise(network, exact_in_q8=False)
    network.to(torch.bfloat16).save_pretrained(folder)
    if name in RERANKERS:
        tokenizer.model_max_length = 128
    tokenizer.save_pretrained(folder)
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    if name in EMBEDDERS:
        write_conventions(name, folder)
    expected = expectations(folder) if name in EMBEDDERS else ranking_expectations(folder)
    (folder / "expected.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")

    architecture = "Qwen3ForCausalLM" if name == "qwen3" else type(network).__name__
    kind = converter.conversion.get_model_class(architecture)
    model = kind(folder, converter.gguf.LlamaFileType.MOSTLY_F16, folder / "model.gguf", eager=True)
    # The converter knows a pre-tokenizer by a hash of its vocabulary.
    with mock.patch.object(model, "get_vocab_base_pre", lambda _: "qwen2" if name == "qwen3" else "bert-bge"):
        model.write()
    (folder / "sentencepiece.bpe.model").unlink(missing_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("converter", type=Path, help="llama.cpp's convert_hf_to_gguf.py")
    parser.add_argument("names", nargs="*", default=EMBEDDERS + RERANKERS, help="the models to make; all by default")
    arguments = parser.parse_args()
    converter = Converter(arguments.converter)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    for name in arguments.names:
        make_model(name, converter)


if __name__ == "__main__":
    main()
