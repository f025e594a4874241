#pragma once

#include "app/settings/number_setting.h"
#include "engine/session/session.h"

#include <QJsonObject>

namespace parlor::app {

/// A chat's own system prompt, limits and sampling values, for the user to edit.
class ChatValues : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Owned by Chat")

    Q_PROPERTY(parlor::app::NumberSetting* temperature READ temperature CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* topK READ topK CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* topP READ topP CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* minP READ minP CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* repeatPenalty READ repeatPenalty CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* repeatLastN READ repeatLastN CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* presencePenalty READ presencePenalty CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* frequencyPenalty READ frequencyPenalty CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* seed READ seed CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* replyLimit READ replyLimit CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* thinkingBudget READ thinkingBudget CONSTANT)
    Q_PROPERTY(QString systemPrompt READ systemPrompt WRITE setSystemPrompt NOTIFY systemPromptChanged)

public:
    ChatValues();

    NumberSetting* temperature() { return &temperature_; }
    NumberSetting* topK() { return &topK_; }
    NumberSetting* topP() { return &topP_; }
    NumberSetting* minP() { return &minP_; }
    NumberSetting* repeatPenalty() { return &repeatPenalty_; }
    NumberSetting* repeatLastN() { return &repeatLastN_; }
    NumberSetting* presencePenalty() { return &presencePenalty_; }
    NumberSetting* frequencyPenalty() { return &frequencyPenalty_; }
    NumberSetting* seed() { return &seed_; }
    NumberSetting* replyLimit() { return &replyLimit_; }
    NumberSetting* thinkingBudget() { return &thinkingBudget_; }
    QString systemPrompt() const { return systemPrompt_; }
    void setSystemPrompt(const QString& prompt);

    /// The system prompt and each number that the user has chosen, as chats, presets and exported files keep them.
    QJsonObject toJson() const;
    /// Takes stored values, which is no edit.
    void show(const QJsonObject& values);
    /// Takes values as if the user had chosen each.
    void choose(const QJsonObject& values);
    /// The model's values, which each number follows until it is chosen.
    void setRecommended(const Sampling& sampling);

signals:
    /// The name is the value's key in toJson().
    void edited(const QString& name);
    void systemPromptChanged();

private:
    NumberSetting temperature_{"temperature", {0, 2, 2}, 0};
    NumberSetting topK_{"topK", {0, 1000}, 0};
    NumberSetting topP_{"topP", {0.01, 1, 2}, 0};
    NumberSetting minP_{"minP", {0, 1, 2}, 0};
    NumberSetting repeatPenalty_{"repeatPenalty", {0.5, 2, 2}, 0};
    NumberSetting repeatLastN_{"repeatLastN", {-1, mostTokens}, 0};
    NumberSetting presencePenalty_{"presencePenalty", {-2, 2, 2}, 0};
    NumberSetting frequencyPenalty_{"frequencyPenalty", {-2, 2, 2}, 0};
    NumberSetting seed_{"seed", {0, 0xFFFFFFFF}, 0};
    NumberSetting replyLimit_{"replyLimit", {1, mostTokens}, ReplyOptions::defaultMaxTokens};
    NumberSetting thinkingBudget_{"thinkingBudget", {0, mostTokens}, 0};
    const QList<NumberSetting*> numbers_{
        &temperature_,      &topK_, &topP_,       &minP_,          &repeatPenalty_, &repeatLastN_, &presencePenalty_,
        &frequencyPenalty_, &seed_, &replyLimit_, &thinkingBudget_};
    QString systemPrompt_;
};

constexpr auto systemPromptName = "systemPrompt";

/// These two read what ChatValues::toJson() gave. A number that is not among the values is the model's.
QString systemPromptIn(const QJsonObject& values);
ReplyOptions replyOptionsFrom(const QJsonObject& values, const Sampling& recommended);

} // namespace parlor::app
