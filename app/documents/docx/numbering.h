#pragma once

#include <QHash>
#include <QString>

#include <array>
#include <optional>

namespace parlor::app {

class XmlPart;
struct XmlNode;

/// Word stores no paragraph's number, only the rules that make it.
class DocxNumbering {
public:
    static constexpr int lastLevel = 8;

    /// Takes numbering.xml.
    explicit DocxNumbering(XmlPart&& xml);

    /// Counts a paragraph, and returns what goes before it, such as "  2.1. ". Empty for an unknown list.
    QString next(const QString& list, int level);
    /// The level that a list gives to paragraphs of a style, which need not say so itself.
    int levelOf(const QString& list, const QString& style) const;

private:
    struct Level {
        int start = 1;
        QString format;
        QString pattern; ///< Such as "%1.%2."
        QString bullet = "-";
        QString style;
        bool inDigits = false;         ///< Whatever formats the levels above have.
        int restartsAfter = lastLevel; ///< How many of the first levels make it start again.
    };
    using Levels = std::array<Level, lastLevel + 1>;

    /// Lists of one definition share its counts.
    struct List {
        QString definition;
        Levels levels;
        QList<int> restarts; ///< The levels that start again when it is first used.
    };

    static void readLevel(const XmlNode& node, Levels& levels);
    void readList(XmlPart& xml);

    QHash<QString, Levels> definitions_;
    QHash<QString, QString> styleDefinitions_; ///< The definition of each list style.
    QHash<QString, QString> borrowedStyles_;   ///< The list style of each definition that only refers to one.
    QHash<QString, List> lists_;
    QHash<QString, std::array<std::optional<int>, lastLevel + 1>> counts_;
};

} // namespace parlor::app
