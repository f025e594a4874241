#pragma once

#include <QHash>
#include <QStringList>

namespace parlor::app {

/// Gathers the text that comments are about, and holds them until their paragraph ends, so that they split no sentence.
class Comments {
public:
    void beginSubject(const QString& id);
    void addToSubjects(QStringView text);
    void endSubject(const QString& id);

    /// A comment whose subject is still open is held until that ends.
    void add(const QString& id, const QString& author, const QString& text);
    /// A line for each.
    QString take();
    /// Like take(), and with the comments whose subjects never ended.
    QString takeAll();

private:
    struct Comment {
        QString author;
        QString text;
    };

    QHash<QString, QString> subjects_;
    QStringList open_;
    QHash<QString, Comment> waiting_;
    QString lines_;
};

} // namespace parlor::app
