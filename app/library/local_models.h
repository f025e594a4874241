#pragma once

#include "app/library/core/verdicts.h"

#include <QAbstractListModel>
#include <QThreadPool>
#include <QTimer>
#include <QtQmlIntegration/qqmlintegration.h>

namespace parlor::app {

/// The models on this computer: those that run first, and each kind by name. They are found and checked on a thread of
/// their own.
class LocalModels : public QAbstractListModel {
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("Passed in by the application")

    /// Words that a row must have, in its name or its facts.
    Q_PROPERTY(QString filter READ filter WRITE setFilter NOTIFY changed)
    Q_PROPERTY(bool searching READ isSearching NOTIFY changed)
    /// How many models run or are still to be checked, whatever the filter.
    Q_PROPERTY(int usableCount READ usableCount NOTIFY changed)
    /// The `name` and `path` of the largest that sees pictures and fits in memory; empty if there is none.
    Q_PROPERTY(QVariantMap modelThatSees READ modelThatSees NOTIFY changed)
    /// Where they were looked for. Each has a source, a folder and whether it is removable.
    Q_PROPERTY(QVariantList places READ places NOTIFY placesChanged)

public:
    enum Role {
        Name = Qt::UserRole,
        Facts,
        Location,
        Status,
        Fits,
        Problem,
        Current,
        Removable,
        OpenedAs,
        ActiveBytes,
        Chats
    };

    explicit LocalModels(const LibrarySettings& settings);
    ~LocalModels() override;

    QVariantMap modelThatSees() const;
    /// The path of the model that searches by meaning: the latest that Parlor downloaded, or else the smallest. Empty
    /// if there is none.
    QString embedder() const;
    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QHash<int, QByteArray> roleNames() const override;

    Q_INVOKABLE void refresh();

    /// A model whose file has no telling name is opened through a link that has one, which this makes.
    Q_INVOKABLE QString pathToOpen(int row) const;
    std::optional<OwnDownload> downloadAt(int row) const { return rows_.value(row).model.download; }

    /// Whether the last search found a model there.
    bool has(const QString& path) const;
    /// The path of the model in use.
    void setCurrent(const QString& path);

    QString filter() const { return filter_; }
    void setFilter(const QString& filter);
    bool isSearching() const { return searching_; }
    int usableCount() const;
    QVariantList places() const;

signals:
    void changed();
    void placesChanged();
    void found(const parlor::app::Findings& findings);

private:
    struct Row {
        FoundModel model;
        std::optional<Verdict> verdict;

        bool isUsable() const { return !verdict || verdict->runs(); }
        bool isAt(const QString& path) const;
        QString facts() const;
    };

    void search(const std::stop_token& stop);
    void post(const std::stop_token& stop, const std::function<void()>& update);
    void showRows();

    const LibrarySettings& settings_;
    QList<Place> places_;
    QList<Row> all_;
    QList<Row> rows_;
    QString filter_;
    QString current_;
    qint64 currentBytes_ = 0;
    bool searching_ = false;
    QTimer verdictsTimer_; ///< Verdicts are shown in batches, since each showing goes through every row.
    std::stop_source stop_;
    QThreadPool thread_; ///< Last, so that it ends before the rest.
};

} // namespace parlor::app
