#include "app/settings/chat_values.h"

namespace parlor::app {

ChatValues::ChatValues() {
    setRecommended({});
    for (const NumberSetting* setting : numbers_)
        connect(setting, &NumberSetting::edited, this, [this, setting] { emit edited(setting->name()); });
}

void ChatValues::setRecommended(const Sampling& sampling) {
    temperature_.setDefault(sampling.temperature);
    topK_.setDefault(sampling.topK);
    topP_.setDefault(sampling.topP);
    minP_.setDefault(sampling.minP);
    repeatPenalty_.setDefault(sampling.repeatPenalty);
    repeatLastN_.setDefault(sampling.repeatLastN);
    presencePenalty_.setDefault(sampling.presencePenalty);
    frequencyPenalty_.setDefault(sampling.frequencyPenalty);
}

QJsonObject ChatValues::toJson() const {
    QJsonObject values{{systemPromptName, systemPrompt_}};
    for (const NumberSetting* setting : numbers_)
        if (const auto chosen = setting->chosen())
            values[setting->name()] = *chosen;
    return values;
}

void ChatValues::show(const QJsonObject& values) {
    for (NumberSetting* setting : numbers_)
        setting->show(values[setting->name()].toVariant());
    systemPrompt_ = systemPromptIn(values);
    emit systemPromptChanged();
}

void ChatValues::choose(const QJsonObject& values) {
    for (NumberSetting* setting : numbers_) {
        const QJsonValue number = values[setting->name()];
        setting->choose(number.isDouble() ? std::optional(number.toDouble()) : std::nullopt);
    }
    setSystemPrompt(systemPromptIn(values));
}

void ChatValues::setSystemPrompt(const QString& prompt) {
    if (std::exchange(systemPrompt_, prompt) == prompt)
        return;
    emit systemPromptChanged();
    emit edited(systemPromptName);
}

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
    ReplyOptions options{.sampling = sampling};
    if (values["replyLimit"].isDouble())
        options.maxTokens = values["replyLimit"].toInt(ReplyOptions::defaultMaxTokens);
    if (values["thinkingBudget"].isDouble())
        options.thinkingBudget = values["thinkingBudget"].toInt();
    return options;
}

} // namespace parlor::app
