#include "app/library/library.h"

#include "app/library/core/support.h"

#include <QCoro/QCoroFuture>
#include <QJsonArray>
#include <QPointer>
#include <QUrl>
#include <QtConcurrentRun>

namespace parlor::app {
namespace {

QString problemOf(const std::function<void()>& action) {
    try {
        action();
        return {};
    } catch (const Error& error) {
        return QString::fromUtf8(error.what());
    }
}

QList<Offer> embeddersIn(const QString& catalogue) {
    const bool readsEnglish = QLocale().language() == QLocale::English || QLocale().language() == QLocale::C;
    QList<Offer> offers;
    for (const QJsonValue entry : jsonObjectIn(catalogue).value("embedders").toArray())
        offers.insert(entry["isEnglish"].toBool() == readsEnglish ? 0 : offers.size(), offerFrom(entry));
    return offers;
}

} // namespace

Library::Library() {
    embedderOffers_.setOffers(embeddersIn(":/catalogue.json"));
    connect(&local_, &LocalModels::found, &downloads_, &Downloads::adopt);
    connect(&downloads_, &Downloads::changed, this, &Library::listUnfinished);
    connect(&downloads_, &Downloads::ended, this, [this](const QString& path, const QString& problem) {
        local_.refresh();
        if (!path.isEmpty())
            emit downloaded(path);
        if (!problem.isEmpty())
            emit downloadFailed(problem);
    });
    local_.refresh();
}

void Library::removeLocal(int row) {
    if (const auto download = local_.downloadAt(row))
        remove(*download);
}

void Library::removeUnfinished(int row) {
    if (const auto state = downloads_.stateOf(unfinished_.modelAt(row)); state.remains)
        remove(*state.remains);
}

QCoro::Task<> Library::remove(OwnDownload download) {
    const QPointer self(this);
    const QFuture<QString> deleting =
        QtConcurrent::run([download] { return problemOf([&] { deleteDownload(download); }); });
    const QString problem = co_await deleting;
    if (self)
        report(problem);
}

void Library::adopt(const QString& path) {
    // A download is opened as soon as it ends, before any search has found it.
    if (!local_.has(path) && !path.startsWith(downloadFolder() + u'/'))
        change([&] { settings_.addOpenedModel(path); });
}

void Library::setDownloadFolder(const QString& folder) {
    change([&] { settings_.setDownloadFolder(folder); });
}

void Library::addFolder(const QString& folder) {
    change([&] { settings_.addFolder(folder); });
}

void Library::removeFolder(const QString& folder) {
    change([&] { settings_.removeFolder(folder); });
}

void Library::setToken(const QString& token) {
    change([&] { settings_.setToken(token); });
}

bool Library::tokenIsFromEnvironment() const {
    return settings_.tokenFor(client_.endpoint()).source == AccessToken::Source::Variable;
}

QString Library::tokenStatus() const {
    const AccessToken::Source source = settings_.tokenFor(client_.endpoint()).source;
    if (source == AccessToken::Source::Saved)
        return tr("A token is saved");
    if (source == AccessToken::Source::Login)
        return tr("The token of “hf auth login” is in use");
    return hasToken() ? tr("The saved token is for another hub") : tr("Paste a token with read access");
}

QString Library::hubHost() const {
    return QUrl(client_.endpoint()).host();
}

void Library::change(const std::function<void()>& setting) {
    report(problemOf(setting));
    emit settingsChanged();
}

/// Whatever came of an action, the lists may be out of date.
void Library::report(const QString& problem) {
    problem_ = problem;
    emit problemChanged();
    local_.refresh();
}

void Library::listUnfinished() {
    QList<Offer> offers;
    for (const Downloads::State& state : downloads_.unfinished())
        offers << Offer{state.model, state.model.id()};
    unfinished_.setOffers(offers);
}

} // namespace parlor::app
