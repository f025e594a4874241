#pragma once

#include <QHash>
#include <QString>

#include <array>
#include <optional>

namespace parlor::app {

class XmlPart;

/// Word stores no paragraph's number, only the rules that make it.
class DocxNumbering {
public:
    static constexpr int lastLevel = 8;

    /// Takes numbering.xml.
    explicit DocxNumbering(XmlPart&& xml);

    /// Counts a paragraph, and returns what goes before it, such as "  2.1. ". Empty for an unknown list.
    QString next(const QString& list, int level);

private:
    struct Level {
        int start = 1;
        QString format;
        QString pattern; ///< Such as "%1.%2."
    };
    using Levels = std::array<Level, lastLevel + 1>;

    /// Lists of one definition share its counts.
    struct List {
        QString definition;
        Levels levels;
        QList<int> restarts; ///< The levels that start again when it is first used.
    };

    static void readLevel(XmlPart& xml, Levels& levels);
    void readList(XmlPart& xml);

    QHash<QString, Levels> definitions_;
    QHash<QString, List> lists_;
    QHash<QString, std::array<std::optional<int>, lastLevel + 1>> counts_;
};

} // namespace parlor::app
