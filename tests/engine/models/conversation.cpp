#include "tests/engine/models/conversation.h"

#include "engine/formats/checkpoint.h"
#include "tests/support/test_data.h"

#include <QTest>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <random>

namespace parlor::test {
namespace {

ModelFile prepared(const ModelCopy& copy, const std::function<void(const ModelCopy&)>& prepare) {
    copy.addTokenizer();
    if (prepare)
        prepare(copy);
    return ModelFile(copy.path());
}

} // namespace

FinishedReply finishReply(Session& session, const std::stop_token& stop) {
    FinishedReply reply;
    while (true) {
        const Step step = session.step(stop);
        if (step.token)
            reply.tokens.push_back(*step.token);
        reply.text += step.text;
        if (step.stop) {
            reply.stop = *step.stop;
            return reply;
        }
    }
}

void saveWhole(Session& session, const std::filesystem::path& file, std::uint64_t mostBytes) {
    while (!session.save(file, mostBytes)) {
    }
}

Conversation::Conversation(const std::string& model, int context, int batch,
                           const std::function<void(const ModelCopy&)>& prepare)
    : copy(model), engine(prepared(copy, prepare), {.compute = Compute::Blas, .threads = 1}),
      tokenizer(openCheckpoint(copy.path())),
      session(engine, {.context = context, .batch = batch, .cache = CacheType::F32}) {}

void Conversation::start() {
    session.startChat(messages, options, chat);
}

FinishedReply Conversation::reply() {
    start();
    return finishReply(session);
}

FinishedReply Conversation::ask(const std::string& question) {
    messages.push_back({"user", question});
    FinishedReply answer = reply();
    messages.push_back({"assistant", answer.text});
    return answer;
}

std::string Conversation::spell(std::span<const Token> tokens) const {
    std::string text;
    for (const Token token : tokens)
        text += tokenizer.isControl(token) ? tokenizer.spelling(token) : tokenizer.bytes(token);
    return text;
}

std::vector<Token> Conversation::wholePrompt() {
    Session fresh(engine, {.context = 8192});
    fresh.startChat(messages, options, chat);
    return fresh.progress().prompt;
}

double Conversation::errorAgainstColdRead(const FinishedReply& latest) {
    std::vector<Token> read = progress().prompt;
    read.resize(progress().reusedTokens + progress().readTokens);
    // The newest token is chosen and not yet read.
    if (!latest.tokens.empty())
        read.insert(read.end(), latest.tokens.begin(), latest.tokens.end() - 1);

    constexpr std::array<Token, 3> probe{11, 47, 29};
    const std::vector<Row> warm = logitsOf(session, probe);
    Session cold(engine, {.context = session.capacity(), .cache = CacheType::F32, .sinks = session.pinnedTokens()});
    cold.evaluate(read, Session::Logits::None);
    return largestError(warm, logitsOf(cold, probe));
}

void addEachKindOfCache() {
    QTest::addColumn<std::string>("model");
    QTest::addColumn<int>("context");
    for (const char* model : {"qwen3", "gemma3_text", "deepseek_v3", "qwen35", "lfm2", "nemotron_h"}) {
        QTest::addRow("%s", model) << std::string(model) << 1024;
        QTest::addRow("%s, wrapped", model) << std::string(model) << 96;
    }
}

void allowOnlyWords(const ModelCopy& copy) {
    const Tokenizer tokenizer(openCheckpoint(copy.path()));
    const auto isLetter = [](char byte) { return byte == ' ' || (byte >= 'a' && byte <= 'z'); };
    std::vector<std::size_t> others;
    for (std::size_t token = 0; token < tokenizer.size(); ++token)
        if (const auto bytes = tokenizer.bytes(static_cast<Token>(token));
            bytes.empty() || !std::ranges::all_of(bytes, isLetter))
            others.push_back(token);
    copy.editTensors("lm_head", [&](std::span<float> weights) {
        const std::size_t width = weights.size() / tokenizer.size();
        for (const std::size_t token : others)
            std::ranges::fill(weights.subspan(token * width, width), 0);
    });
    // A logit of 0 is never the best, but sampling can still draw it.
    writeFile(copy.path() / "generation_config.json", nlohmann::json{{"suppress_tokens", others}}.dump());
}

std::string chatMl(const std::vector<Message>& messages) {
    std::string text;
    for (const Message& message : messages)
        if (message.role != "assistant" || message.content.find_first_not_of(" \t\n\v\f\r") != std::string::npos)
            text += "<|im_start|>" + message.role + "\n" + message.content + "<|im_end|>\n";
    return text + "<|im_start|>assistant\n";
}

std::string digits(std::size_t count, unsigned seed) {
    std::mt19937 random(seed);
    std::string text(count, '0');
    for (char& digit : text)
        digit = static_cast<char>('0' + random() % 10);
    return text;
}

} // namespace parlor::test
