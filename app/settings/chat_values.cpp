#include "app/settings/chat_values.h"

namespace parlor::app {

QString systemPromptIn(const QJsonObject& values) {
    return values[systemPromptName].toString();
}

ReplyOptions replyOptionsFrom(const QJsonObject& values, const Sampling& recommended) {
    const auto real = [&](const char* name, float usual) { return static_cast<float>(values[name].toDouble(usual)); };
    Sampling sampling = recommended;
    sampling.temperature = real("temperature", sampling.temperature);
    sampling.topK = values["topK"].toInt(sampling.topK);
    sampling.topP = real("topP", sampling.topP);
    sampling.minP = real("minP", sampling.minP);
    sampling.repeatPenalty = real("repeatPenalty", sampling.repeatPenalty);
    sampling.repeatLastN = values["repeatLastN"].toInt(sampling.repeatLastN);
    sampling.presencePenalty = real("presencePenalty", sampling.presencePenalty);
    sampling.frequencyPenalty = real("frequencyPenalty", sampling.frequencyPenalty);
    if (values.contains("seed"))
        sampling.seed = values["seed"].toInteger();
    ReplyOptions options{.sampling = sampling, .maxTokens = values["replyLimit"].toInt(ReplyOptions::defaultMaxTokens)};
    if (values["thinkingBudget"].isDouble())
        options.thinkingBudget = values["thinkingBudget"].toInt();
    return options;
}

} // namespace parlor::app
