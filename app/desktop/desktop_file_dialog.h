#pragma once

#include <QObject>
#include <QStringList>
#include <QtQmlIntegration/qqmlintegration.h>

#include <memory>

namespace parlor::app {

/// The desktop's own file dialog. Whatever goes wrong ends in failed(), and the window then shows a sheet instead.
class DesktopFileDialog : public QObject {
    Q_OBJECT
    QML_ELEMENT

    Q_PROPERTY(QString title MEMBER title_ NOTIFY changed)
    /// The label of the button that accepts.
    Q_PROPERTY(QString action MEMBER action_ NOTIFY changed)
    /// Such as "*.gguf", in any case. With none, every file is offered.
    Q_PROPERTY(QStringList patterns MEMBER patterns_ NOTIFY changed)
    Q_PROPERTY(bool several MEMBER several_ NOTIFY changed)

public:
    /// No desktop offers files and folders in one dialog.
    enum Purpose { OpenFiles, OpenFolders, SaveFile };
    Q_ENUM(Purpose)

    explicit DesktopFileDialog(QObject* parent = nullptr);
    ~DesktopFileDialog() override;

    /// Ends in found() or failed(), perhaps before it returns. Like open(), it closes a dialog that is still open.
    Q_INVOKABLE void lookFor();
    /// The desktop chooses where to start unless the folder is an absolute path. The name is that of a file to save.
    Q_INVOKABLE void open(parlor::app::DesktopFileDialog::Purpose purpose, const QString& folder, const QString& name);
    /// No signal follows.
    Q_INVOKABLE void close();

signals:
    void changed();
    void found();
    /// With no path if the user cancelled.
    void finished(const QStringList& paths);
    void failed();

private:
    class Request;

    QString title_;
    QString action_;
    QStringList patterns_;
    bool several_ = false;
    std::unique_ptr<Request> request_;
};

} // namespace parlor::app
