#pragma once

#include "app/settings/chat_values.h"
#include "app/settings/host_settings.h"
#include "app/settings/number_setting.h"
#include "app/settings/settings_file.h"
#include "app/settings/speed_settings.h"
#include "app/settings/template_setting.h"
#include "engine/session/session.h"

#include <QSize>

namespace parlor::app {

class Notes;

/// What the user has chosen, kept as it changes: the values of a chat among the notes, and the rest in an INI file.
class Settings : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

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
    Q_PROPERTY(parlor::app::NumberSetting* textSize READ textSize CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* threads READ threads CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* context READ context CONSTANT)
    Q_PROPERTY(parlor::app::SettingsFile* file READ file CONSTANT)
    Q_PROPERTY(int cores READ cores CONSTANT)
    Q_PROPERTY(QString systemPrompt READ systemPrompt WRITE setSystemPrompt NOTIFY systemPromptChanged)
    Q_PROPERTY(bool thinking READ thinking WRITE setThinking NOTIFY thinkingChanged)
    Q_PROPERTY(parlor::app::TemplateSetting* chatTemplate READ chatTemplate CONSTANT)
    Q_PROPERTY(parlor::app::SpeedSettings* speed READ speed CONSTANT)
    Q_PROPERTY(parlor::app::HostSettings* hosts READ hosts CONSTANT)
    Q_PROPERTY(QStringList presets READ presets NOTIFY presetsChanged)
    Q_PROPERTY(bool sidebarOpen READ isSidebarOpen WRITE setSidebarOpen NOTIFY sidebarOpenChanged)
    Q_PROPERTY(bool blasOnly READ blasOnly WRITE setBlasOnly NOTIFY blasOnlyChanged)
    Q_PROPERTY(Appearance appearance READ appearance WRITE setAppearance NOTIFY appearanceChanged)
    Q_PROPERTY(QSize windowSize READ windowSize WRITE setWindowSize NOTIFY windowSizeChanged)

public:
    static constexpr int formatVersion = 2;

    enum Appearance { System, Light, Dark };
    Q_ENUM(Appearance)

    Settings(const QString& file, Notes& notes);

    SettingsFile* file() { return &store_; }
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
    /// In percent.
    NumberSetting* textSize() { return &textSize_; }
    NumberSetting* threads() { return &threads_; }
    NumberSetting* context() { return &context_; }
    static int cores();

    /// Makes the model's own values the defaults, and shows the user's settings for it. It takes over any that were
    /// chosen while there was no model.
    void adoptModel(const ModelInfo& model);
    void dropModel();
    /// 0 for the model's default.
    int contextFor(const QString& model) const;
    QStringList modelsWithOwnContext() const;

    /// Those of the chat in view; see chat_values.h.
    QJsonObject chatValues() const;
    void showChatValues(const QJsonObject& values);
    /// What a new chat starts with: the latest choices made with that model. No path is the model yet to come.
    QJsonObject defaultsFor(const QString& model) const;
    void keepAsDefault(const QString& model, const QString& name);

    QStringList presets() const;
    Q_INVOKABLE void savePreset(const QString& name);
    Q_INVOKABLE void applyPreset(const QString& name);
    Q_INVOKABLE void removePreset(const QString& name);

    QString systemPrompt() const { return systemPrompt_; }
    void setSystemPrompt(const QString& prompt);
    /// For models that can be told whether to think. It is the template's default until chosen for the model.
    bool thinking() const;
    void setThinking(bool thinking);
    TemplateSetting* chatTemplate() { return &chatTemplate_; }
    SpeedSettings* speed() { return &speed_; }
    HostSettings* hosts() { return &hosts_; }
    /// Empty if it has none, or if speculation is off.
    QString draftModelFor(const QString& model) const;
    bool blasOnly() const;
    void setBlasOnly(bool only);
    Appearance appearance() const;
    void setAppearance(Appearance appearance);
    QSize windowSize() const;
    void setWindowSize(QSize size);

    bool isSidebarOpen() const;
    void setSidebarOpen(bool open);

    QString lastModel() const;
    void setLastModel(const QString& path);

    /// On the disk before the setter returns, so that the next start knows of a crash.
    QString modelBeingLoaded() const;
    void setModelBeingLoaded(const QString& path);

signals:
    void chatValueEdited(const QString& name);
    void presetsChanged();
    void sidebarOpenChanged();
    void systemPromptChanged();
    void thinkingChanged();
    void blasOnlyChanged();
    void appearanceChanged();
    void windowSizeChanged();

private:
    void setSamplingDefaults(const Sampling& sampling);
    void showModel(const QString& path, int longestContext);
    QJsonObject storedObject(const QString& note) const;

    static constexpr double mostTokens = 1 << 30;

    SettingsFile store_;
    Notes& notes_;
    TemplateSetting chatTemplate_{store_};
    SpeedSettings speed_{store_};
    HostSettings hosts_{store_};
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
    NumberSetting textSize_{store_, "window/textSize", {80, 200}, 100};
    NumberSetting threads_{store_, "engine/threads", {1, 1.0 * maxThreads()}, 1.0 * defaultThreads()};
    NumberSetting context_{"context", {32, mostTokens}, 4096};
    const QList<NumberSetting*> chatNumbers_{
        &temperature_,      &topK_, &topP_,       &minP_,          &repeatPenalty_, &repeatLastN_, &presencePenalty_,
        &frequencyPenalty_, &seed_, &replyLimit_, &thinkingBudget_};
    QString systemPrompt_;
    QString model_;
    bool thinksByDefault_ = false;
};

} // namespace parlor::app
