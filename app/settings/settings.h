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

/// What the user has chosen, saved as it changes. A chat has its own ChatValues: here are only those that new chats
/// start with, and the presets. They are kept among the notes, and the rest in an INI file.
class Settings : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(parlor::app::NumberSetting* textSize READ textSize CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* threads READ threads CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* context READ context CONSTANT)
    Q_PROPERTY(parlor::app::SettingsFile* file READ file CONSTANT)
    Q_PROPERTY(int cores READ cores CONSTANT)
    Q_PROPERTY(bool thinking READ thinking WRITE setThinking NOTIFY thinkingChanged)
    Q_PROPERTY(parlor::app::TemplateSetting* chatTemplate READ chatTemplate CONSTANT)
    Q_PROPERTY(parlor::app::SpeedSettings* speed READ speed CONSTANT)
    Q_PROPERTY(parlor::app::HostSettings* hosts READ hosts CONSTANT)
    Q_PROPERTY(QStringList presets READ presets NOTIFY presetsChanged)
    Q_PROPERTY(bool sidebarOpen READ isSidebarOpen WRITE setSidebarOpen NOTIFY sidebarOpenChanged)
    Q_PROPERTY(bool blasOnly READ blasOnly WRITE setBlasOnly NOTIFY blasOnlyChanged)
    Q_PROPERTY(Appearance appearance READ appearance WRITE setAppearance NOTIFY appearanceChanged)
    Q_PROPERTY(QSize windowSize READ windowSize WRITE setWindowSize NOTIFY windowSizeChanged)
    Q_PROPERTY(bool windowMaximized READ isWindowMaximized WRITE setWindowMaximized NOTIFY windowMaximizedChanged)
    Q_PROPERTY(bool writesTitles READ writesTitles WRITE setWritesTitles NOTIFY writesTitlesChanged)
    Q_PROPERTY(bool offersMenuEntry READ offersMenuEntry WRITE setOffersMenuEntry NOTIFY offersMenuEntryChanged)

public:
    static constexpr int formatVersion = 2;

    enum Appearance { System, Light, Dark };
    Q_ENUM(Appearance)

    Settings(const QString& file, Notes& notes);

    SettingsFile* file() { return &store_; }
    /// In percent.
    NumberSetting* textSize() { return &textSize_; }
    NumberSetting* threads() { return &threads_; }
    NumberSetting* context() { return &context_; }
    static int cores();

    /// Shows the user's settings for a model, which takes over any that were chosen while there was none.
    void adoptModel(const ModelInfo& model);
    void dropModel();
    /// 0 for the model's default.
    int contextFor(const QString& model) const;
    QStringList modelsWithOwnContext() const;

    /// What a new chat starts with: the latest choices made with that model. No path is the model yet to come.
    QJsonObject defaultsFor(const QString& model) const;
    /// An undefined value removes the default.
    void keepAsDefault(const QString& model, const QString& name, const QJsonValue& value);

    QStringList presets() const;
    Q_INVOKABLE void savePreset(const QString& name, parlor::app::ChatValues* values);
    Q_INVOKABLE void applyPreset(const QString& name, parlor::app::ChatValues* values) const;
    Q_INVOKABLE void removePreset(const QString& name);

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
    /// While it is not maximised.
    QSize windowSize() const;
    void setWindowSize(QSize size);
    bool isWindowMaximized() const;
    void setWindowMaximized(bool maximized);
    /// Whether the model names a new chat, which otherwise keeps its first line as its title.
    bool writesTitles() const;
    void setWritesTitles(bool writes);
    bool offersMenuEntry() const;
    void setOffersMenuEntry(bool offers);

    bool isSidebarOpen() const;
    void setSidebarOpen(bool open);

    QString lastModel() const;
    void setLastModel(const QString& path);

    /// On the disk before the setter returns, so that the next start knows of a crash.
    QString modelBeingLoaded() const;
    void setModelBeingLoaded(const QString& path);

signals:
    void presetsChanged();
    void sidebarOpenChanged();
    void thinkingChanged();
    void blasOnlyChanged();
    void appearanceChanged();
    void windowSizeChanged();
    void windowMaximizedChanged();
    void writesTitlesChanged();
    void offersMenuEntryChanged();

private:
    void showModel(const QString& path, int longestContext);
    QJsonObject storedObject(const QString& note) const;

    SettingsFile store_;
    Notes& notes_;
    TemplateSetting chatTemplate_{store_};
    SpeedSettings speed_{store_};
    HostSettings hosts_{store_};
    NumberSetting textSize_{store_, "window/textSize", {80, 200}, 100};
    NumberSetting threads_{store_, "engine/threads", {1, 1.0 * maxThreads()}, 1.0 * defaultThreads()};
    NumberSetting context_{"context", {32, mostTokens}, 4096};
    QString model_;
    bool thinksByDefault_ = false;
};

} // namespace parlor::app
