#pragma once

#include <QObject>
#include <QSqlDatabase>
#include <QSqlQuery>

#include <functional>

namespace parlor::app {

/// The SQLite file of the chats, and its schema. A damaged file is set aside. Where the file cannot be used, as when a
/// later version wrote it, it is left alone and the chats are kept in memory.
class ChatDatabase : public QObject {
    Q_OBJECT

public:
    static constexpr int schemaVersion = 2;

    explicit ChatDatabase(QString file);
    ~ChatDatabase() override;

    /// What went wrong as the file was opened; usually empty.
    QString openingProblem() const { return openingProblem_; }

    /// A statement that fails emits failed(), and has no rows.
    QSqlQuery run(const QString& statement, const QVariantList& values = {});
    /// Keeps all of the statements that `work` runs or, if one fails, none.
    bool transact(const std::function<void()>& work);

signals:
    void failed(const QString& problem);

private:
    enum class Opening { Done, Damaged, Newer, Failed };

    Opening open(const QString& name);
    void setAside();
    QString damageMarker() const { return file_ + ".damage-found"; }

    QString file_;
    QSqlDatabase connection_;
    QString openingProblem_;
    QString error_; ///< The first of the transaction.
    bool inTransaction_ = false;
    bool isDamaged_ = false;
};

} // namespace parlor::app
