"""Trains two small vocabularies, and records how transformers, tokenizers and sentencepiece encode text with them.

Usage: make_tokenizer_cases.py SMOLLM2_FOLDER
"""

import io
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import gguf
import sentencepiece
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import AutoTokenizer
from transformers.models.qwen2.tokenization_qwen2 import PRETOKENIZE_REGEX as QWEN2
from transformers.models.qwen3_5.tokenization_qwen3_5 import PRETOKENIZE_REGEX as QWEN35
from transformers.tokenization_utils_base import generate_merges

Json = dict[str, Any]
OUT = Path(__file__).parent / "data" / "tokenizers"

PLAIN = [
    "",
    " ",
    "Hello world",
    " Hello  world   ",
    "We'll see: I'M sure it's THEIR dog's camelCaseName, isn't it?!",
    "1 22 333 4444 55555 3.14159 a  1 ²½ ٣٤٥",
    "List:\n\n1. one\n2. two\r\n\r\n\tthree \n \n",
    "def f(x):\n    return x**2  # a/b\n\n        pass;\n/usr/bin",
    "café cafe\u0301 ﬁne Ångström naïve Ǆ",
    "Привет, мир! Γειά σου. Բարեւ",
    "東京はとうきょう、龘。한국어 abc中文123",
    "नमस्ते दुनिया สวัสดี",
    "🎄 👩\u200d👩\u200d👧 ok\u00a0no\u2003em \u180e x\u0085y\x00z",
    "<0x0A> <b>bold</b> zq concatzq zq. concat ▁mark",
]
TEMPLATED = [
    "<s>Hello</s> world</s>\n<s>",
    "<|user|>\n Hi  <|end|>  \n<think>a</think> b <|user|>",
]
TRAINING = [text.replace("龘", "").replace("🎄", "").replace("zq", "").replace("concat", "") for text in PLAIN if text]

TAIL = r"| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
UPPER, LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
CASED = [rf"[^\r\n\p{{L}}\p{{N}}]?{UPPER}*{LOWER}+", rf"[^\r\n\p{{L}}\p{{N}}]?{UPPER}+{LOWER}*"]
TEKKEN = "|".join(CASED) + r"|\p{N}" + TAIL
TEKKEN_THOUSANDS = "|".join(CASED) + r"|\p{N}{1,3}(?=(?:\p{N}{3})*(?!\p{N}))|\p{N}{1,2}" + TAIL
O200K = "|".join(word + "(?i:'s|'t|'re|'ve|'m|'ll|'d)?" for word in CASED) + r"|\p{N}{1,3}" + TAIL
CL100K = QWEN2.replace(r"|\p{N}|", r"|\p{N}{1,3}|")
KIMI_WORDS = [word.replace(r"\p{M}]", r"\p{M}&&[^\p{Han}]]") + "(?i:'s|'t|'re|'ve|'m|'ll|'d)?" for word in CASED]
KIMI = "|".join([r"[\p{Han}]+", *KIMI_WORDS]) + r"|\p{N}{1,3}" + TAIL.replace(r"\n/]", r"\n]")
MINICPM5 = [r"\p{N}{1,3}", QWEN2.replace(r"|\p{N}|", r"|\p{N}+|")]
DEEPSEEK3 = [
    r"\p{N}{1,3}",
    "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+"""
    r"| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
]
FLINT = [
    *DEEPSEEK3[:2],
    "|".join(word + "(?i:'s|'t|'re|'ve|'m|'ll|'d)?" for word in CASED)
    + r"| ?[\p{P}\p{S}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
]


def added_tokens() -> list[AddedToken]:
    return [
        *(AddedToken(name, special=True) for name in ("<s>", "</s>", "<|end|>", "<|user|>")),
        *(AddedToken(name, normalized=False) for name in ("<think>", "</think>", "<b>", "    ")),
    ]


def train_bytes() -> Json:
    """Trained on unsplit text, so that merges cross every boundary and a wrong split changes the ids."""
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=700, initial_alphabet=alphabet, max_token_length=8, show_progress=False)
    tokenizer.train_from_iterator(TRAINING, trainer)
    file: Json = json.loads(tokenizer.to_str())
    # No merge makes this token: only ignore_merges finds it.
    file["model"]["vocab"]["Ġconcat"] = len(file["model"]["vocab"])
    return with_added_tokens(Tokenizer.from_str(json.dumps(file)))


def with_added_tokens(tokenizer: Tokenizer) -> Json:
    tokenizer.add_tokens(added_tokens())
    file: Json = json.loads(tokenizer.to_str())
    return file


def train_pieces() -> sentencepiece.SentencePieceProcessor:
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TRAINING),
        model_writer=model,
        model_type="bpe",
        vocab_size=600,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
        split_by_unicode_script=False,
        minloglevel=2,
    )
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def pieces_as_json(pieces: sentencepiece.SentencePieceProcessor) -> Json:
    vocabulary = {pieces.id_to_piece(i): i for i in range(len(pieces))}
    merges = generate_merges(vocabulary, {piece: pieces.get_score(i) for piece, i in vocabulary.items()})
    tokenizer = Tokenizer(models.BPE(vocabulary, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True))
    tokenizer.add_special_tokens(["<unk>"])
    file = with_added_tokens(tokenizer)
    file["model"]["merges"] = [" ".join(pair) for pair in merges]  # The older of the two spellings.
    return file


def write_gguf(path: Path, file: Json, model: str, scores: list[float]) -> None:
    added = {token["content"]: token for token in file["added_tokens"]}
    ids = file["model"]["vocab"] | {name: token["id"] for name, token in added.items()}
    tokens = sorted(ids, key=ids.__getitem__)

    def type_of(token: str) -> gguf.TokenType:
        if token in added:
            return gguf.TokenType.CONTROL if added[token]["special"] else gguf.TokenType.USER_DEFINED
        return gguf.TokenType.BYTE if scores and token.startswith("<0x") and len(token) == 6 else gguf.TokenType.NORMAL

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_tokenizer_model(model)
    writer.add_token_list(tokens)
    writer.add_token_types([type_of(token) for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in file["model"]["merges"]])
    if scores:
        writer.add_token_scores(scores + [-1000.0] * (len(tokens) - len(scores)))
    writer.add_bos_token_id(ids["<s>"])
    writer.add_eos_token_id(ids["</s>"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()


def split(pattern: str, behavior: str = "Isolated", invert: bool = False) -> Json:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": behavior, "invert": invert}


def byte_level(*before: Json, regex: bool = False, prefix: bool = False) -> Json:
    last = {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": True, "use_regex": regex}
    return {"pre_tokenizer": {"type": "Sequence", "pretokenizers": [*before, last]}}


def metaspace(scheme: str, splits: bool = False) -> Json:
    return {"pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": splits}}


def normalizer(*steps: Json) -> Json:
    return {"normalizer": {"type": "Sequence", "normalizers": list(steps)}}


def starting_with_bos(file: Json) -> Json:
    bos = next(token["id"] for token in file["added_tokens"] if token["content"] == "<s>")
    single = [{"SpecialToken": {"id": "<s>", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}]
    special = {"<s>": {"id": "<s>", "ids": [bos], "tokens": ["<s>"]}}
    template = {"type": "TemplateProcessing", "single": single, "pair": single, "special_tokens": special}
    return {"post_processor": {"type": "Sequence", "processors": [template]}}


def with_flags(file: Json, flags: dict[str, Json], *extra: Json) -> Json:
    tokens = [token | flags.get(token["content"], {}) for token in file["added_tokens"]]
    first_id = tokens[-1]["id"] + 1
    tokens += [tokens[-1] | {"id": first_id + i} | more for i, more in enumerate(extra)]
    return {"added_tokens": tokens}


def folder_case(files: dict[str, Json], base: str, patch: Json, settings: Json | None = None, model: str = "") -> Json:
    """`patch` is a JSON merge patch of the base tokenizer.json."""
    file = files[base] | patch | {"model": files[base]["model"] | patch.get("model", {})}
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": "<s>"} | (settings or {})
    config = {"model_type": model or "llama"}
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {"tokenizer": file, "tokenizer_config": settings, "config": config}.items():
            Path(folder, f"{name}.json").write_text(json.dumps(content))
        tokenizer = AutoTokenizer.from_pretrained(folder)
    ids = [tokenizer.encode(text, add_special_tokens=False) for text in PLAIN + TEMPLATED]
    adds_bos = tokenizer.encode("") == [tokenizer.bos_token_id]
    return {"base": base, "patch": patch, "settings": settings, "config": config, "adds_bos": adds_bos, "ids": ids}


def folder_cases(files: dict[str, Json]) -> Json:
    whole_words = {"model": {"ignore_merges": True}}
    digits = {"type": "Digits", "individual_digits": True}
    nfc = normalizer({"type": "NFC"})
    mark_spaces = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
    prepending = normalizer({"type": "Prepend", "prepend": "▁"}, mark_spaces)
    strip = {"type": "Strip", "strip_left": True, "strip_right": True}
    gpt2, llama = {"tokenizer_class": "GPT2Tokenizer"}, {"tokenizer_class": "LlamaTokenizerFast"}
    stripping = {"<|user|>": {"rstrip": True}, "<|end|>": {"lstrip": True, "rstrip": True}}
    words = with_flags(
        files["bytes"], {}, {"content": "zq", "single_word": True}, {"content": "ﬁne", "normalized": True}
    )
    styles: dict[str, tuple[Any, ...]] = {
        "gpt-2": ("bytes", byte_level(regex=True)),
        "prefix space": ("bytes", byte_level(regex=True, prefix=True)),
        "smollm": ("bytes", byte_level(digits, regex=True)),
        "gpt-2 class": ("bytes", byte_level(digits, regex=True), gpt2),
        "gpt-2 class disregarded": ("bytes", byte_level(digits, regex=True), gpt2, "granite"),
        "llama 3": ("bytes", byte_level(split(CL100K)) | whole_words | starting_with_bos(files["bytes"])),
        "olmo 2": ("bytes", byte_level(split(CL100K, "Removed", invert=True))),
        "qwen2": ("bytes", byte_level(split(QWEN2)) | nfc),
        "qwen3.5": ("bytes", byte_level(split(QWEN35)) | nfc),
        "tekken": ("bytes", byte_level(split(TEKKEN)) | whole_words),
        "o200k": ("bytes", byte_level(split(O200K))),
        "tekken with thousands": ("bytes", byte_level(split(TEKKEN_THOUSANDS)) | whole_words),
        "llama 4": ("bytes", byte_level(split(O200K)) | whole_words),
        "flint": ("bytes", byte_level(*map(split, FLINT))),
        "deepseek 3": ("bytes", byte_level(*map(split, DEEPSEEK3)), llama | {"add_bos_token": True}),
        "kimi": ("bytes", byte_level(split(KIMI)) | whole_words),
        "minicpm 5": ("bytes", byte_level(*map(split, MINICPM5)) | whole_words),
        "punctuation": ("bytes", byte_level({"type": "Punctuation", "behavior": "Contiguous"})),
        "merged with previous": ("bytes", byte_level(split(r"\s", "MergedWithPrevious"))),
        "empty matches": ("bytes", byte_level(split(r"(?=(\d{3})+(?!\d))"))),
        "added words": ("bytes", byte_level(regex=True) | words | normalizer({"type": "NFKC"}, strip)),
        "prepending": ("pieces", prepending | starting_with_bos(files["pieces"])),
        "llama class": ("pieces", prepending, llama),
        "llama class, legacy": ("pieces", prepending, llama | {"legacy": True}),
        "llama class, no prefix": ("pieces", prepending, llama | {"add_prefix_space": False}),
        "phi-3": ("pieces", prepending | with_flags(files["pieces"], stripping), llama, "phi3"),
        "mistral": ("pieces", metaspace("first"), llama | {"legacy": True}, "mistral"),
        "metaspace words": ("pieces", metaspace("always", splits=True)),
        "gemma": ("pieces", normalizer(mark_spaces)),
        "unknown characters": ("pieces", metaspace("never") | {"model": {"byte_fallback": False}}),
    }
    return {name: folder_case(files, *arguments) for name, arguments in styles.items()}


def han_words() -> Json:
    """The vocabulary is too small for its ids to show each of these boundaries."""
    text = "你好、世界。「再见」々〇 iPhone手机's A&B [x] ー中^文"
    words = pre_tokenizers.Split(Regex(KIMI), "isolated").pre_tokenize_str(text)
    return {"pattern": KIMI, "text": text, "words": [word for word, _ in words]}


def main() -> None:
    pieces = train_pieces()
    files = {"bytes": train_bytes(), "pieces": pieces_as_json(pieces)}
    smollm2 = AutoTokenizer.from_pretrained(sys.argv[1])
    chat = "<|im_start|>user\nHi\n\n1. there<|im_end|>\n<|im_start|>assistant\n"
    # sentencepiece knows nothing of the added tokens.
    unadded = [text for text in PLAIN if not any(token.content in text for token in added_tokens())]
    cases = {
        "plain": PLAIN,
        "templated": TEMPLATED,
        "folders": folder_cases(files),
        "han": han_words(),
        "sentencepiece": {text: pieces.encode(text) for text in unadded},
        "smollm2": {text: smollm2.encode(text) for text in [*PLAIN, chat]},
    }
    OUT.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {"cases": cases}).items():
        (OUT / f"{name}.json").write_text(json.dumps(content, ensure_ascii=False, separators=(",", ":")) + "\n")
    write_gguf(OUT / "bytes.gguf", files["bytes"], "gpt2", [])
    write_gguf(OUT / "pieces.gguf", files["pieces"], "llama", [pieces.get_score(i) for i in range(len(pieces))])


if __name__ == "__main__":
    main()
