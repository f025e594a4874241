#pragma once

#include "app/settings/number_setting.h"
#include "app/settings/settings_file.h"

namespace parlor::server {
class Dispatcher;
class Server;
struct Access;
} // namespace parlor::server

namespace parlor::app {

class EngineThread;

/// The API's settings, and the server that follows them. They have a file of their own.
class ApiController : public QObject {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    Q_PROPERTY(bool enabled READ isEnabled WRITE setEnabled NOTIFY changed)
    Q_PROPERTY(parlor::app::NumberSetting* port READ port CONSTANT)
    Q_PROPERTY(parlor::app::NumberSetting* parallel READ parallel CONSTANT)
    Q_PROPERTY(QString address READ address WRITE setAddress NOTIFY changed)
    Q_PROPERTY(QString key READ key WRITE setKey NOTIFY changed)
    Q_PROPERTY(QString origins READ origins WRITE setOrigins NOTIFY changed)
    Q_PROPERTY(QString hosts READ hosts WRITE setHosts NOTIFY changed)
    Q_PROPERTY(QString url READ url NOTIFY changed)
    Q_PROPERTY(QString problem READ problem NOTIFY changed)

public:
    static constexpr int formatVersion = 1;

    ApiController(EngineThread& engine, const QString& file);
    ~ApiController() override;

    bool isEnabled() const;
    void setEnabled(bool enabled);
    NumberSetting* port() { return &port_; }
    NumberSetting* parallel() { return &parallel_; }
    /// Empty for loopback.
    QString address() const;
    void setAddress(const QString& address);
    QString key() const;
    void setKey(const QString& key);
    Q_INVOKABLE void makeKey();
    /// These two are lists, parted by commas or spaces.
    QString origins() const;
    void setOrigins(const QString& origins);
    QString hosts() const;
    void setHosts(const QString& hosts);

    /// Empty unless it is listening.
    QString url() const;
    /// Why it is not, although it is enabled, or why the settings are not saved.
    QString problem() const { return problem_.isEmpty() ? store_.problem() : problem_; }
    /// A line for each request under way or waiting, with none of its text.
    Q_INVOKABLE QStringList describeRequests() const;

signals:
    void changed();

private:
    void store(const char* name, const QString& value);
    server::Access access() const;
    void apply();

    EngineThread& engine_;
    std::unique_ptr<server::Dispatcher> dispatcher_;
    SettingsFile store_;
    NumberSetting port_;
    NumberSetting parallel_;
    std::unique_ptr<server::Server> server_;
    QString problem_;
};

} // namespace parlor::app
