#pragma once

#include <QHash>
#include <QStringList>

namespace parlor::app {

class OfficeFile;

/// What a part refers to: other parts, by their paths, and the targets of links.
class Relationships {
public:
    /// An empty `part` is the file as a whole.
    Relationships(const OfficeFile& file, const QString& part);

    QString withId(const QString& id) const { return byId_.value(id); }
    /// By the last word of its type, such as "footnotes".
    QString ofType(const QString& type) const { return byType_.value(type); }
    QStringList all() const { return byId_.values(); }

private:
    QHash<QString, QString> byId_;
    QHash<QString, QString> byType_;
};

} // namespace parlor::app
