#include "tests/engine/text/chat_support.h"
#include "tests/support/test_data.h"

#include <QCryptographicHash>
#include <QTest>
#include <nlohmann/json.hpp>

using namespace parlor;
using namespace parlor::test;
using Json = nlohmann::ordered_json;
using Messages = std::vector<Message>;

namespace {

/// A GGUF file of some architecture without a template, whose vocabulary has every family's tokens.
TinyModel modelOf(const std::string& architecture, const nlohmann::json& moreKeys = nlohmann::json::object()) {
    TinyModel model(
        {.controls = {"<start_of_turn>", "<|turn>", "<|im_start|>", "<|channel|>", "[SYSTEM_PROMPT]", "[gMASK]"},
         .markers = {"<think>"}});
    nlohmann::json keys = model.checkpoint.config.json();
    keys["general.architecture"] = architecture;
    keys.update(moreKeys);
    model.checkpoint.config = {keys, "tiny.gguf"};
    model.format = ChatFormat(model.checkpoint, model.tokenizer);
    return model;
}

std::string promptFor(const TinyModel& model, const Messages& messages = {{"user", "Hi"}}) {
    return model.format.render(messages, referenceTime());
}

} // namespace

class FamilyTemplatesTest : public QObject {
    Q_OBJECT

    const Json published_ = templateCases("published");

private slots:
    void aFileWithoutATemplateGetsThePublishedPrompts_data() {
        QTest::addColumn<std::string>("published");
        const auto add = [](const char* architecture, const std::string& file) { QTest::newRow(architecture) << file; };
        add("gemma3", "google-gemma-2-2b-it.jinja");
        add("gemma4", "google-gemma-4-31B-it.jinja");
        add("qwen35", "Qwen3.5-4B.jinja");
        add("qwen35moe", "Qwen3.5-4B.jinja");
        add("gptoss", "openai-gpt-oss-120b.jinja");
        add("gpt-oss", "openai-gpt-oss-120b.jinja");
        add("glm4moelite", "GLM-4.7-Flash.jinja");
        add("deepseek2", "GLM-4.7-Flash.jinja");
    }

    void aFileWithoutATemplateGetsThePublishedPrompts() {
        QFETCH(std::string, published);
        const TinyModel model = modelOf(QTest::currentDataTag());
        int compared = 0;
        for (const auto& [name, chat] : published_["chats"].items()) {
            const Json& digest = published_["digests"][published][name];
            if (digest.is_null())
                continue;
            Messages messages;
            for (const Json& message : chat["messages"])
                messages.push_back({message["role"], message["content"], message.value("thinking", "")});
            const std::string text = model.format.render(messages, referenceTime(),
                                                         {.variables = chat.value("variables", Json::object()).dump()});
            const QByteArray hash = QCryptographicHash::hash(QByteArrayView(text), QCryptographicHash::Sha256);
            QVERIFY2(hash.toHex().first(16).toStdString() == digest.get<std::string>(),
                     std::string(name).append(": ").append(text).c_str());
            ++compared;
        }
        QCOMPARE_GE(compared, 3);
        VERIFY_CONTAINS(model.prompt({{"user", "Hi"}}).notices.at(0), "layout is used as a fallback");
        QVERIFY(!model.format.hasOwnTools());
    }

    void gemma3PutsTheSystemPromptInTheFirstTurn() {
        QCOMPARE(promptFor(modelOf("gemma3"), {{"system", "Be brief."}, {"user", "Hi"}}),
                 "<s><start_of_turn>user\nBe brief.\n\nHi<end_of_turn>\n<start_of_turn>model\n");
    }

    void mistral3AndNemotron3GetThePublishedPrompts() {
        const Messages chat{{"system", "Be brief."}, {"user", "Hi"}, {"assistant", "Yes?"}, {"user", "Bye"}};
        QCOMPARE(promptFor(modelOf("mistral3"), chat),
                 "<s>[SYSTEM_PROMPT]Be brief.[/SYSTEM_PROMPT][INST]Hi[/INST]Yes?</s>[INST]Bye[/INST]");
        const TinyModel nemotron = modelOf("nemotron_h_moe");
        QCOMPARE(promptFor(nemotron, chat),
                 "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nHi<|im_end|>\n"
                 "<|im_start|>assistant\n<think></think>Yes?<|im_end|>\n<|im_start|>user\nBye<|im_end|>\n"
                 "<|im_start|>assistant\n<think>\n");
        QVERIFY(nemotron.format.render(chat, {}, {.thinking = false}).ends_with("assistant\n<think></think>"));
    }

    void theSmallSizesThinkOnlyWhenAsked() {
        const TinyModel gemma = modelOf("gemma4", {{"gemma4.embedding_length_per_layer_input", 256}});
        QCOMPARE(promptFor(gemma), "<s><|turn>user\nHi<turn|>\n<|turn>model\n");
        const TinyModel qwen = modelOf("qwen35", {{"qwen35.embedding_length", 1024}});
        QVERIFY(promptFor(qwen).ends_with("<think>\n\n</think>\n\n"));
        for (const TinyModel* model : {&gemma, &qwen})
            QVERIFY(model->format.canToggleThinking() && !model->format.thinksByDefault());
        QVERIFY(modelOf("qwen35").format.thinksByDefault());
    }

    void aTemplateOfItsOwnComesFirst() {
        QCOMPARE(promptFor(modelOf("gemma3", {{"tokenizer.chat_template", "{{ messages[0].content }}"}})), "Hi");
    }
};

QTEST_APPLESS_MAIN(FamilyTemplatesTest)
#include "family_templates_test.moc"
