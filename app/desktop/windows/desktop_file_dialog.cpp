// Through Qt's platform plugin, which runs Windows' dialog on a thread of its own. The public way there needs Widgets.

#include "app/desktop/desktop_file_dialog.h"

#include <QDir>
#include <QWindow>
#include <QtGui/private/qguiapplication_p.h>
#include <qpa/qplatformdialoghelper.h>
#include <qpa/qplatformtheme.h>

namespace parlor::app {

/// A dialog that is open, of which nothing more is heard once this is gone.
class DesktopFileDialog::Request {
public:
    explicit Request(QPlatformDialogHelper* shown) : helper(static_cast<QPlatformFileDialogHelper*>(shown)) {}
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;

    ~Request() {
        helper->disconnect();
        helper->hide();
        // It may be in the middle of a signal.
        helper->deleteLater();
    }

    QPlatformFileDialogHelper* const helper;
};

DesktopFileDialog::DesktopFileDialog(QObject* parent) : QObject(parent) {}

DesktopFileDialog::~DesktopFileDialog() = default;

void DesktopFileDialog::lookFor() {
    close();
    if (QGuiApplicationPrivate::platformTheme()->usePlatformNativeDialog(QPlatformTheme::FileDialog))
        emit found();
    else
        emit failed();
}

void DesktopFileDialog::open(Purpose purpose, const QString& folder, const QString& name) {
    const auto options = QFileDialogOptions::create();
    options->setWindowTitle(title_);
    if (!action_.isEmpty())
        options->setLabelText(QFileDialogOptions::Accept, action_);
    if (QDir::isAbsolutePath(folder) && QFileInfo(folder).isDir())
        options->setInitialDirectory(QUrl::fromLocalFile(folder));
    if (purpose == SaveFile) {
        options->setAcceptMode(QFileDialogOptions::AcceptSave);
        options->setInitiallySelectedFiles({QUrl::fromLocalFile(name)});
        // Explorer hides endings, so people do not type them.
        const QString ending = QFileInfo(name).suffix();
        options->setDefaultSuffix(ending);
        options->setNameFilters({ending.toUpper() + " (*." + ending + u')'});
    } else if (purpose == OpenFolders) {
        options->setFileMode(QFileDialogOptions::Directory);
    } else {
        options->setFileMode(several_ ? QFileDialogOptions::ExistingFiles : QFileDialogOptions::ExistingFile);
        if (!patterns_.isEmpty())
            options->setNameFilters(
                {tr("Supported files") + " (" + patterns_.join(u' ') + u')', tr("All files") + " (*)"});
    }

    request_ = std::make_unique<Request>(
        QGuiApplicationPrivate::platformTheme()->createPlatformDialogHelper(QPlatformTheme::FileDialog));
    QPlatformFileDialogHelper* helper = request_->helper;
    const auto end = [this](const QList<QUrl>& chosen) {
        QStringList paths;
        for (const QUrl& location : chosen)
            paths << QDir::cleanPath(location.toLocalFile());
        close();
        // A phone's files, for one, have no path.
        paths.removeAll(QString());
        emit finished(paths);
    };
    connect(helper, &QPlatformDialogHelper::accept, this, [helper, end] { end(helper->selectedFiles()); });
    connect(helper, &QPlatformDialogHelper::reject, this, [end] { end({}); });
    helper->setOptions(options);
    if (!helper->show(Qt::Dialog, Qt::WindowModal, QGuiApplication::topLevelWindows().value(0))) {
        close();
        emit failed();
    }
}

void DesktopFileDialog::close() {
    request_.reset();
}

} // namespace parlor::app
