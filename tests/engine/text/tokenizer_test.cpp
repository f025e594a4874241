#include "engine/formats/checkpoint.h"
#include "engine/formats/ollama.h"
#include "engine/text/detokenizer.h"
#include "engine/text/tokenizers/steps.h"
#include "engine/text/tokenizers/unicode.h"
#include "tests/support/seeds.h"
#include "tests/support/test_data.h"

#include <QTemporaryDir>
#include <QTest>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <random>
#include <sstream>

using namespace parlor;
using namespace parlor::test;
using Json = nlohmann::json;
using Tokens = std::vector<Token>;

namespace {

Json referenceJson(const std::string& name) {
    return Json::parse(readFile(referenceData("tokenizers/" + name + ".json")));
}

const Json& cases() {
    static const Json all = referenceJson("cases");
    return all;
}

Tokenizer load(const std::filesystem::path& path) {
    return Tokenizer(openCheckpoint(path, Contents::TextOnly));
}

/// The files of one of the reference's styles, by name.
Json filesOf(const std::string& style) {
    const Json& entry = cases().at("folders").at(style);
    Json tokenizer = referenceJson(entry.at("base"));
    tokenizer.merge_patch(entry.at("patch"));
    return {{"tokenizer.json", tokenizer},
            {"tokenizer_config.json", entry.at("settings")},
            {"config.json", entry.at("config")}};
}

/// A string is written as it is.
Tokenizer fromFiles(const Json& files) {
    const QTemporaryDir temporary;
    const std::filesystem::path folder = temporary.path().toStdString();
    for (const auto& [name, content] : files.items())
        writeFile(folder / name, content.is_string() ? content.get<std::string>() : content.dump());
    return load(folder);
}

Checkpoint gguf(const std::string& name, const Json& changedKeys = Json::object()) {
    Checkpoint checkpoint = openCheckpoint(referenceData("tokenizers/" + name + ".gguf"), Contents::TextOnly);
    Json keys = checkpoint.config.json();
    keys.merge_patch(changedKeys);
    checkpoint.config = Metadata(keys, checkpoint.config.source());
    return checkpoint;
}

Checkpoint byteLevelGguf(const std::string& pre) {
    return gguf("bytes", {{"tokenizer.ggml.pre", pre}});
}

Tokenizer fromOllama(Checkpoint checkpoint) {
    translateOllamasForm(checkpoint);
    return Tokenizer(checkpoint);
}

void respell(Checkpoint& checkpoint, std::string_view from, std::string_view to) {
    std::ranges::replace(checkpoint.stringLists.at("tokenizer.ggml.tokens"), from, to);
}

/// One of each kind, in each format.
std::vector<Tokenizer> everyKind() {
    return {fromFiles(filesOf("llama 3")), fromFiles(filesOf("prepending")), Tokenizer(byteLevelGguf("gpt-4o")),
            Tokenizer(gguf("pieces"))};
}

Tokens asTemplate(const Tokenizer& tokenizer, const std::string& text) {
    return tokenizer.encode(MarkedText{{text, false}});
}

Token idOf(const Tokenizer& tokenizer, std::string_view spelling) {
    return tokenizer.find(spelling).value_or(-1);
}

std::string decode(const Tokenizer& tokenizer, const Tokens& tokens, bool startsText = true) {
    Detokenizer detokenizer(tokenizer, startsText);
    std::string text;
    for (const Token token : tokens)
        text += detokenizer.push(token);
    return text + detokenizer.finish();
}

Tokens structureOf(const Tokenizer& tokenizer, Tokens tokens) {
    std::erase_if(tokens, [&](Token token) { return !tokenizer.isControl(token) && !tokenizer.isMarker(token); });
    return tokens;
}

/// Runs of characters from all over Unicode, white space, and the spellings of the tokenizer's own tokens.
std::string randomText(std::mt19937& random, const Tokenizer& tokenizer) {
    constexpr auto ranges = std::to_array<std::pair<char32_t, char32_t>>({{0, 0x20},
                                                                          {' ', ' '},
                                                                          {'\t', '\r'},
                                                                          {'0', '9'},
                                                                          {'!', '~'},
                                                                          {0x7F, 0x36F},
                                                                          {0x400, 0x6FF},
                                                                          {0x2000, 0x206F},
                                                                          {0x3000, 0xD7FF},
                                                                          {0xE000, 0xFFFF},
                                                                          {0x1F300, 0x1FAFF},
                                                                          {0x10000, 0x10FFFF}});
    std::string text;
    for (auto runs = random() % 12; runs > 0; --runs) {
        if (random() % 4 == 0)
            text += tokenizer.spelling(static_cast<Token>(random() % tokenizer.size()));
        const auto [first, last] = ranges[random() % ranges.size()];
        for (auto length = random() % 6; length > 0; --length)
            text += QStringView(QChar::fromUcs4(first + random() % (last - first + 1))).toUtf8().toStdString();
    }
    // Such a tokenizer is lossy in transformers too: its mark is a space, and it puts one after each added token.
    if (tokenizer.addsSpace())
        for (const std::string_view lossy : {spaceMark, std::string_view("<b>"), std::string_view("    ")})
            text = replaceAll(text, lossy, "_");
    return text;
}

void compareIds(const std::string& text, const Tokens& actual, const Json& expected) {
    QVERIFY2(Json(actual) == expected,
             (Json(text).dump() + " gave " + Json(actual).dump() + ", not " + expected.dump()).c_str());
}

void compareWithStyle(const Tokenizer& tokenizer, const std::string& style) {
    auto expected = cases().at("folders").at(style).at("ids").begin();
    for (const auto& text : cases().at("plain").get<std::vector<std::string>>())
        compareIds(text, tokenizer.encode(text), *expected++);
    for (const auto& text : cases().at("templated").get<std::vector<std::string>>())
        compareIds(text, asTemplate(tokenizer, text), *expected++);
}

} // namespace

class TokenizerTest : public QObject {
    Q_OBJECT

private slots:
    void folderMatchesTransformers_data() {
        QTest::addColumn<QString>("style");
        for (const auto& style : cases().at("folders").items())
            QTest::newRow(style.key().c_str()) << QString::fromStdString(style.key());
    }

    void folderMatchesTransformers() {
        QFETCH(QString, style);
        const Tokenizer tokenizer = fromFiles(filesOf(style.toStdString()));
        compareWithStyle(tokenizer, style.toStdString());
        QCOMPARE(tokenizer.addsBos(), cases().at("folders").at(style.toStdString()).at("adds_bos").get<bool>());
        QCOMPARE(tokenizer.bos(), tokenizer.find("<s>"));
    }

    void ggufMatchesTransformers_data() {
        QTest::addColumn<QString>("style");
        const std::map<const char*, QString> styleOfPre{{"gpt-2", "gpt-2"},
                                                        {"smollm", "smollm"},
                                                        {"llama-bpe", "llama 3"},
                                                        {"dbrx", "olmo 2"},
                                                        {"qwen2", "qwen2"},
                                                        {"qwen35", "qwen3.5"},
                                                        {"tekken", "tekken"},
                                                        {"gpt-4o", "o200k"},
                                                        {"deepseek-v3", "deepseek 3"},
                                                        {"glm4", "llama 3"},
                                                        {"minicpm5", "minicpm 5"},
                                                        {"kimi-k2", "kimi"},
                                                        {"pixtral", "tekken"},
                                                        {"tekken-num3", "tekken with thousands"},
                                                        {"llama4", "llama 4"},
                                                        {"flint", "flint"}};
        for (const auto& [pre, style] : styleOfPre)
            QTest::newRow(pre) << style;
    }

    void ggufMatchesTransformers() {
        QFETCH(QString, style);
        compareWithStyle(Tokenizer(byteLevelGguf(QTest::currentDataTag())), style.toStdString());
    }

    void ggufWithScoresMatchesSentencePiece() {
        const Tokenizer tokenizer(gguf("pieces"));
        for (const auto& [text, ids] : cases().at("sentencepiece").items())
            compareIds(text, tokenizer.encode(text), ids);
        QVERIFY(tokenizer.addsBos());
        QVERIFY(!Tokenizer(gguf("pieces", {{"tokenizer.ggml.add_bos_token", false}})).addsBos());
    }

    void gemmaGgufMatchesTransformers() {
        compareWithStyle(Tokenizer(gguf("pieces", {{"tokenizer.ggml.add_space_prefix", false}})), "gemma");
        compareWithStyle(Tokenizer(gguf("pieces", {{"tokenizer.ggml.model", "gemma4"}})), "gemma");
    }

    void kimiGgufNeedsNoMerges() {
        Checkpoint checkpoint = byteLevelGguf("kimi-k2");
        checkpoint.stringLists.erase("tokenizer.ggml.merges");
        compareWithStyle(Tokenizer(checkpoint), "kimi");
    }

    void patternsKnowHanAndIntersectionsAsTheReferenceDoes() {
        const Json& han = cases().at("han");
        Json words;
        splitting(Pattern::regex(han.at("pattern").get<std::string>()))(
            han.at("text").get<std::string>(), true, [&](std::string_view word) { words.push_back(word); });
        QCOMPARE(words.dump(), han.at("words").dump());
        VERIFY_CONTAINS(errorFrom([] { Pattern::regex("[a-z&&b-c]"); }), "intersects");
    }

    void anIntersectionTakesAWordOfAnyLength() {
        const Pattern pattern = Pattern::regex(cases().at("han").at("pattern").get<std::string>());
        for (const char* unit : {"ACGT", "acgt", "กาก"}) {
            const std::string word = QByteArray(unit).repeated(250000).toStdString();
            QCOMPARE(pattern.find(word + "中", 0).value_or(Pattern::Match{}).end, word.size());
        }
    }

    void ollamasGemma4MergesByRankAndNotByScore() {
        std::vector<int> ids(gguf("pieces").stringLists.at("tokenizer.ggml.tokens").size());
        std::iota(ids.begin(), ids.end(), 0);
        const Tokenizer tokenizer = fromOllama(gguf("pieces", {{"general.architecture", "gemma4"},
                                                               {"tokenizer.ggml.pre", "gemma4"},
                                                               {"tokenizer.ggml.add_bos_token", false},
                                                               {"tokenizer.ggml.scores", ids}}));
        compareWithStyle(tokenizer, "gemma");
        QVERIFY(tokenizer.addsBos());
    }

    void ollamasGemma3AddsNoSpaceAndKeepsItsTagsWhole() {
        const Tokenizer usual(gguf("pieces"));
        Json keys = gguf("pieces").config.json();
        keys["general.architecture"] = "gemma3";
        for (const char* tag : {"<b>", "<think>", "</think>"}) {
            keys["tokenizer.ggml.token_type"][idOf(usual, tag)] = 1;
            keys["tokenizer.ggml.scores"][idOf(usual, tag)] = 0.0;
        }
        compareWithStyle(fromOllama(gguf("pieces", keys)), "gemma");
        compareWithStyle(
            fromOllama(gguf("pieces", {{"general.architecture", "gemma3"}, {"tokenizer.ggml.model", "gpt2"}})),
            "gemma");
    }

    void ollamasUnnamedPreTokenizersAreTheFamilys() {
        for (const auto& [architecture, style] : {std::pair{"gptoss", "o200k"},
                                                  {"lfm2", "llama 3"},
                                                  {"mistral3", "tekken"},
                                                  {"nemotron_h_moe", "tekken"}}) {
            compareWithStyle(
                fromOllama(gguf("bytes", {{"general.architecture", architecture}, {"tokenizer.ggml.pre", "default"}})),
                style);
        }
        Checkpoint llama3 = gguf("bytes");
        llama3.stringLists.at("tokenizer.ggml.tokens").emplace_back("<|start_header_id|>");
        translateOllamasForm(llama3);
        QCOMPARE(llama3.config.get<std::string>("tokenizer.ggml.pre"), "llama-bpe");
    }

    void ofOllamasTekkenVocabulariesMistralsAloneAddsBos() {
        const auto addsBos = [](Json keys) {
            keys["tokenizer.ggml.pre"] = "default";
            return fromOllama(gguf("bytes", keys)).addsBos();
        };
        QVERIFY(addsBos({{"general.architecture", "mistral3"}, {"tokenizer.ggml.add_bos_token", false}}));
        QVERIFY(!addsBos({{"general.architecture", "nemotron_h"}, {"tokenizer.ggml.add_bos_token", nullptr}}));
    }

    void ggufFollowsTheStepsThatItRecords() {
        compareWithStyle(Tokenizer(gguf("pieces", {{"tokenizer.ggml.metaspace.prepend_scheme", "first"}})), "mistral");
        const Tokenizer composing(
            gguf("bytes", {{"tokenizer.ggml.pre", "gpt-2"}, {"tokenizer.ggml.normalizer.nfc", true}}));
        QCOMPARE(decode(composing, composing.encode("cafe\u0301")), "caf\u00e9");
        VERIFY_CONTAINS(errorFrom([] { Tokenizer(gguf("pieces", {{"tokenizer.ggml.normalizer.lowercase", true}})); }),
                        "lowercase");
    }

    void aNumberOfAnyLengthIsGroupedFromTheRight() {
        const Tokenizer tokenizer(byteLevelGguf("tekken-num3"));
        Tokens expected = tokenizer.encode("3");
        const Tokens group = tokenizer.encode("333");
        constexpr int groups = 300'000;
        for (int count = 0; count < groups; ++count)
            expected.insert(expected.end(), group.begin(), group.end());
        QVERIFY(tokenizer.encode(std::string(1 + 3 * groups, '3')) == expected);
    }

    void museGgufEndsAReplyWithItsTurnAndNotWithAMessage() {
        Checkpoint checkpoint = byteLevelGguf("llama4");
        respell(checkpoint, "<|end|>", "<|eom|>");
        respell(checkpoint, "<|user|>", "<|eot|>");
        const Tokenizer muse(checkpoint);
        QVERIFY(muse.endsReply(idOf(muse, "<|eot|>")) && !muse.endsReply(idOf(muse, "<|eom|>")));
    }

    void glmAndFlintGgufsEndAReplyAtTheNextTurn() {
        Checkpoint checkpoint = byteLevelGguf("glm4");
        const Token user = idOf(Tokenizer(checkpoint), "<|user|>");
        QVERIFY(!Tokenizer(checkpoint).endsReply(user));
        respell(checkpoint, "<|end|>", "[gMASK]");
        QVERIFY(Tokenizer(checkpoint).endsReply(user));
        QVERIFY(Tokenizer(byteLevelGguf("flint")).endsReply(user));
    }

    void ggufAddsOneSpaceAfterAControlToken() {
        const Tokenizer tokenizer(gguf("pieces"));
        const Json& expected = cases().at("folders").at("llama class, legacy").at("ids");
        const auto text = cases().at("templated").at(0).get<std::string>();
        compareIds(text, asTemplate(tokenizer, text), expected.at(cases().at("plain").size()));
    }

    void phi3GgufSwallowsSpaceAfterMarkers() {
        const Tokenizer tokenizer(gguf("pieces", {{"general.architecture", "phi3"}}));
        const std::string text = "<s>\n<|user|>\n Hello<|end|>\n";
        QCOMPARE(asTemplate(tokenizer, text), asTemplate(fromFiles(filesOf("phi-3")), text));
    }

    void publicVocabulariesGiveTheirPublishedIds_data() {
        QTest::addColumn<bool>("unused");
        for (const char* name : {"deepseek-llm", "gpt-2", "llama-spm", "starcoder"})
            QTest::newRow(name);
    }

    void publicVocabulariesGiveTheirPublishedIds() {
        const std::string file = publicData("vocabularies/ggml-vocab-").string() + QTest::currentDataTag() + ".gguf";
        SKIP_WITHOUT_PUBLIC_DATA("vocabularies");
        const Tokenizer tokenizer = load(file);
        const std::string texts = readFile(file + ".inp");
        const std::string_view separator = "\n__ggml_vocab_test__\n";
        std::istringstream lines(readFile(file + ".out"));
        std::size_t start = 0;
        for (std::string line; std::getline(lines, line);) {
            const std::string text = texts.substr(start, texts.find(separator, start) - start);
            start += text.size() + separator.size();
            std::istringstream numbers(line);
            const Tokens expected(std::istream_iterator<Token>{numbers}, {});
            compareIds(text, tokenizer.encode(text), expected);
            QCOMPARE(decode(tokenizer, expected), text);
        }
        QCOMPARE(start, texts.size());
    }

    void realModelMatchesTransformers() {
        SKIP_WITHOUT_REAL_MODEL();
        const Tokenizer tokenizer = load(realModel());
        for (const auto& [text, ids] : cases().at("smollm2").items())
            compareIds(text, asTemplate(tokenizer, text), ids);
        QVERIFY(tokenizer.endsReply(idOf(tokenizer, "<|im_end|>")));
        QVERIFY(!tokenizer.endsReply(idOf(tokenizer, "<|im_start|>")));
        QVERIFY(!tokenizer.addsBos());
    }

    void typedMarkersStayText() {
        const std::string typed = "a<|end|><s></s><unk> <think>b</think><|user|>";
        for (const Tokenizer& tokenizer : everyKind()) {
            QCOMPARE(structureOf(tokenizer, tokenizer.encode(typed)), Tokens{});
            QCOMPARE(decode(tokenizer, tokenizer.encode(typed)), typed);
            const MarkedText prompt{{"<|user|><think>", false},
                                    {typed, true},
                                    {"<|end", false},
                                    {"|>", true},
                                    {"<|e", false},
                                    {"nd|>", false}};
            QCOMPARE(structureOf(tokenizer, tokenizer.encode(prompt)),
                     (Tokens{idOf(tokenizer, "<|user|>"), idOf(tokenizer, "<think>"), idOf(tokenizer, "<|end|>")}));
        }
    }

    void mergesNeverMakeAControlToken() {
        Json files = filesOf("gemma");
        Json& model = files["tokenizer.json"]["model"];
        model["ignore_merges"] = true;
        model["vocab"]["<s"] = 900;
        model["merges"].insert(model["merges"].begin(), {Json("< s"), Json("<s >")});
        const Tokenizer tokenizer = fromFiles(files);
        QCOMPARE(tokenizer.encode("<s>"), (Tokens{900, idOf(tokenizer, ">")}));
    }

    void runsAreEncodedAsOneText() {
        for (const Tokenizer& tokenizer : everyKind())
            QCOMPARE(tokenizer.encode(MarkedText{{"Hello ", false}, {"wor", true}, {"ld", false}}),
                     tokenizer.encode("Hello world"));
    }

    void markersAreShownAndControlTokensAreNot() {
        for (const Tokenizer& tokenizer : everyKind()) {
            QCOMPARE(tokenizer.bytes(idOf(tokenizer, "<think>")), "<think>");
            QCOMPARE(tokenizer.bytes(idOf(tokenizer, "<|user|>")), "");
            QCOMPARE(tokenizer.spelling(idOf(tokenizer, "<|user|>")), "<|user|>");
        }
    }

    void turnMarkerThatAGgufCallsNormalIsControl() {
        Checkpoint checkpoint = gguf("pieces");
        checkpoint.stringLists.at("tokenizer.ggml.tokens")[300] = "<end_of_turn>";
        const Tokenizer tokenizer(checkpoint);
        QCOMPARE(asTemplate(tokenizer, "<end_of_turn>"), Tokens{300});
        QVERIFY(tokenizer.isControl(300) && tokenizer.endsReply(300));
    }

    void idsBeyondTheVocabularyAreSilent() {
        const Tokenizer tokenizer(gguf("pieces"));
        for (const Token token : {-1, static_cast<Token>(tokenizer.size()), 1 << 30}) {
            QCOMPARE(decode(tokenizer, {token}), "");
            QCOMPARE(tokenizer.spelling(token), "");
            QVERIFY(!tokenizer.isControl(token) && !tokenizer.endsReply(token));
        }
    }

    void characterSplitOverTokensArrivesWhole() {
        Checkpoint checkpoint = byteLevelGguf("gpt-2");
        respell(checkpoint, "Ġconcat", "ðŁ"); // F0 9F
        const Tokenizer tokenizer(checkpoint);
        Detokenizer whole(tokenizer, false);
        QCOMPARE(whole.push(idOf(tokenizer, "ðŁ")), "");
        QCOMPARE(whole.push(idOf(tokenizer, "İ")), "");   // 8E
        QCOMPARE(whole.push(idOf(tokenizer, "Ħ")), "🎄"); // 84
        QCOMPARE(decode(tokenizer, {idOf(tokenizer, "a"), idOf(tokenizer, "ðŁ")}), "a");
    }

    void bytePiecesDecodeAndCannotBeTyped() {
        for (const Tokenizer& tokenizer : {Tokenizer(gguf("pieces")), fromFiles(filesOf("prepending"))}) {
            const auto pieces = [&](std::initializer_list<const char*> spellings) {
                Tokens tokens;
                for (const char* spelling : spellings)
                    tokens.push_back(idOf(tokenizer, spelling));
                return decode(tokenizer, tokens);
            };
            QCOMPARE(pieces({"<0xE9>", "<0xBE>", "<0x98>", "<0x0A>"}), "龘\n");
            QCOMPARE(decode(tokenizer, tokenizer.encode("<0x0A>")), "<0x0A>");
            // As Python's bytes.decode(errors="replace").
            QCOMPARE(pieces({"<0xE9>", "<0xBE>", "a", "<0xFF>", "<0xED>", "<0xA0>", "a"}),
                     "\uFFFDa\uFFFD\uFFFD\uFFFDa");
        }
    }

    void onlyTheStartOfATextDropsItsSpace() {
        const Tokenizer tokenizer(gguf("pieces"));
        QCOMPARE(decode(tokenizer, asTemplate(tokenizer, "<s>Hello world"), true), "Hello world");
        QCOMPARE(decode(tokenizer, tokenizer.encode("Hello world"), false), " Hello world");
        const Tokenizer gemma = fromFiles(filesOf("gemma"));
        QCOMPARE(decode(gemma, gemma.encode(" Hello"), true), " Hello");
    }

    /// Quadratic work would run into the test's time limit.
    void aMillionCopiesDecodeExactly() {
        std::vector<Tokenizer> tokenizers{fromFiles(filesOf("llama 3")), fromFiles(filesOf("gemma"))};
        for (const char* pre : {"llama-bpe", "gpt-4o", "kimi-k2", "deepseek-llm", ""}) {
            Checkpoint checkpoint = *pre != 0 ? byteLevelGguf(pre) : gguf("pieces");
            // This added token would cut the run of spaces up before the pattern and the merges see it.
            respell(checkpoint, "    ", "<spaces>");
            tokenizers.emplace_back(checkpoint);
        }
        for (const char* unit : {"q", " ", "中"}) {
            const std::string text = "1" + QByteArray(unit).repeated(1000000).toStdString() + "1";
            for (const Tokenizer& tokenizer : tokenizers)
                QVERIFY(decode(tokenizer, tokenizer.encode(text)) == text);
        }
    }

    void anyTextSurvivesTokenisingAndDecoding_data() {
        QTest::addColumn<unsigned>("seed");
        addSeededRows(4);
    }

    void anyTextSurvivesTokenisingAndDecoding() {
        QFETCH(unsigned, seed);
        std::mt19937 random(seed);
        for (const Tokenizer& tokenizer : everyKind()) {
            for (int round = 0; round < 5000; ++round) {
                const std::string text = randomText(random, tokenizer);
                const Tokens tokens = tokenizer.encode(text);
                QCOMPARE(structureOf(tokenizer, tokens), Tokens());
                QCOMPARE(QByteArray::fromStdString(decode(tokenizer, tokens)), QByteArray::fromStdString(text));
            }
        }
    }

    void everyConfiguredEndTokenEndsAReply() {
        Json files = filesOf("gpt-2");
        const Tokenizer plain = fromFiles(files);
        const Token first = idOf(plain, "<|end|>");
        const Token second = idOf(plain, "</think>");
        files["config.json"]["eos_token_id"] = first;
        files["generation_config.json"]["eos_token_id"] = {first, second};
        files["tokenizer_config.json"]["eos_token"] = {{"content", "</s>"}};
        const Tokenizer tokenizer = fromFiles(files);
        for (const Token token : {first, second, idOf(plain, "</s>")}) {
            QVERIFY(tokenizer.endsReply(token) && !plain.endsReply(token));
            QCOMPARE(tokenizer.bytes(token), "");
        }
        QVERIFY(!tokenizer.endsReply(idOf(plain, "<|user|>")));
    }

    void ggufEndsOfTurn() {
        const Tokenizer plain(byteLevelGguf("gpt-4o"));
        const Token end = idOf(plain, "<|end|>");
        const Token user = idOf(plain, "<|user|>");
        QVERIFY(plain.endsReply(idOf(plain, "</s>")) && plain.endsReply(end) && !plain.endsReply(user));
        QVERIFY(Tokenizer(gguf("bytes", {{"tokenizer.ggml.pre", "gpt-2"}, {"tokenizer.ggml.eom_token_id", user}}))
                    .endsReply(user));

        Checkpoint checkpoint = byteLevelGguf("gpt-4o");
        respell(checkpoint, "</s>", "<|return|>");
        respell(checkpoint, "<|user|>", "<|call|>");
        const Tokenizer gptOss(checkpoint);
        QVERIFY(!gptOss.endsReply(end) && gptOss.endsReply(user));
    }

    void invalidTextIsRefused() {
        const Tokenizer tokenizer(gguf("pieces"));
        VERIFY_CONTAINS(errorFrom([&] { tokenizer.encode("caf\xE9 noir"); }), "not valid UTF-8 (byte 4 is 0xE9)");
    }

    void badGgufIsRefusedByName() {
        const auto error = [](const Checkpoint& checkpoint) { return errorFrom([&] { Tokenizer{checkpoint}; }); };
        VERIFY_CONTAINS(error(byteLevelGguf("chameleon")), "pre-tokenizer \"chameleon\"");
        VERIFY_CONTAINS(error(gguf("bytes")), "does not name its pre-tokenizer");
        VERIFY_CONTAINS(error(gguf("bytes", {{"tokenizer.ggml.model", "rwkv"}})), "\"rwkv\"");
        VERIFY_CONTAINS(error(gguf("pieces", {{"tokenizer.ggml.scores", {1, 2}}})), "has 2 values");
        Checkpoint withoutMerges = byteLevelGguf("gpt-2");
        withoutMerges.stringLists.erase("tokenizer.ggml.merges");
        VERIFY_CONTAINS(error(withoutMerges), "tokenizer.ggml.merges");
    }

    void badFolderIsRefusedByName() {
        const auto error = [](const Json& patch) {
            Json files = filesOf("gpt-2");
            files.merge_patch({{"tokenizer.json", patch}});
            return errorFrom([&] { fromFiles(files); });
        };
        VERIFY_CONTAINS(error(nullptr), "has no tokenizer.json");
        VERIFY_CONTAINS(error(referenceJson("bytes").dump().substr(0, 5000)), "tokenizer.json is not valid JSON");
        VERIFY_CONTAINS(error("version https://git-lfs.github.com/spec/v1\n"), "LFS");
        VERIFY_CONTAINS(error("[]"), "has no vocabulary");
        VERIFY_CONTAINS(error(R"({"model": {"type": "WordLevel", "vocab": {"a": 0}}})"_json), "\"WordLevel\"");
        VERIFY_CONTAINS(error(R"({"model": {"vocab": {"a": 4000000000}}})"_json), "the id 4000000000");
        VERIFY_CONTAINS(error(R"({"model": {"merges": [["a"]]}})"_json), "merge 1 is not a pair");
        VERIFY_CONTAINS(error(R"({"model": {"merges": ["q Z"]}})"_json), "\"qZ\"");
        VERIFY_CONTAINS(error(R"({"normalizer": {"type": "Nmt"}})"_json), "normalizer \"Nmt\"");
        VERIFY_CONTAINS(error(R"({"pre_tokenizer": {"type": "Whitespace"}})"_json), "pre-tokenizer \"Whitespace\"");
        VERIFY_CONTAINS(error(R"({"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "+a"}}})"_json),
                        "pattern +a");
    }

    void byteOrderMarkIsAccepted() {
        Json files = filesOf("gpt-2");
        files["tokenizer.json"] = "\uFEFF" + files["tokenizer.json"].dump() + "\r\n";
        compareWithStyle(fromFiles(files), "gpt-2");
    }
};

QTEST_APPLESS_MAIN(TokenizerTest)
#include "tokenizer_test.moc"
