#include "app/content/attachments/odt.h"

#include "app/content/attachments/office_file.h"
#include "app/content/attachments/refusal.h"

#include <QHash>
#include <QRegularExpression>

namespace parlor::app {
namespace {

constexpr int mostLevels = 10;
constexpr int mostRepeats = 1000;
constexpr int mostStart = 1'000'000;

/// Deleted text, comments, what describes a picture or an index, and the readings above Japanese.
bool isLeftOut(const QString& name) {
    static const QStringList names{"tracked-changes", "annotation", "binary-data", "desc", "ruby-text", "number"};
    return names.contains(name) || name.endsWith(u"-source");
}

class OdtReader {
public:
    /// Takes styles.xml, which has no body, and then content.xml.
    QString read(XmlPart&& xml) {
        QString text;
        xml.children([&](const QString& name) {
            if (name == u"body")
                text = blocks(xml);
            else if (name.endsWith(u"styles"))
                readListStyles(xml);
        });
        addLine(text += u'\n', notes_);
        return text;
    }

private:
    struct Level {
        QString format; ///< Empty for a bullet.
        QString prefix;
        QString suffix;
        int start = 1;
        int shownLevels = 1;
    };

    struct ListStyle {
        QHash<int, Level> levels;
        QList<int> counts; ///< Of each level, from the first to the latest item's.
    };

    void readListStyles(XmlPart& xml) {
        xml.children([&](const QString& name) {
            if (name != u"list-style" && name != u"outline-style")
                return;
            ListStyle& style = name == u"list-style" ? listStyles_[xml.attribute(u"name")] : outline_;
            xml.children([&](const QString&) {
                style.levels[xml.number(u"level", 1, mostLevels)] = {
                    xml.attribute(u"num-format"), xml.attribute(u"num-prefix"), xml.attribute(u"num-suffix"),
                    xml.number(u"start-value", 1, mostStart), xml.number(u"display-levels", 1, mostLevels)};
            });
        });
    }

    /// Counts an item. `start` is its own number, or -1. Empty for a bullet.
    static QString nextNumber(ListStyle& style, int level, int start) {
        const bool isFirst = style.counts.size() < level;
        while (style.counts.size() < level)
            style.counts << style.levels.value(static_cast<int>(style.counts.size()) + 1).start;
        style.counts.resize(level);
        style.counts.last() = start >= 0 ? start : style.counts.last() + (isFirst ? 0 : 1);
        const Level own = style.levels.value(level);
        if (own.format.isEmpty())
            return {};
        QStringList numbers;
        for (int each = std::max(level - own.shownLevels + 1, 1); each <= level; ++each)
            numbers << listNumber(style.counts[each - 1], style.levels.value(each).format);
        return own.prefix + numbers.join(u'.') + own.suffix + u' ';
    }

    QString blocks(XmlPart& xml) {
        QString text;
        xml.children([&](const QString& name) { addLine(text, block(xml, name)); });
        return text;
    }

    QString block(XmlPart& xml, const QString& name) {
        if (name == u"p")
            return paragraph(xml);
        if (name == u"h") {
            const int level = std::max(xml.number(u"outline-level", 1, mostLevels), 1);
            const bool isCounted = xml.attribute(u"is-list-header") != u"true";
            const QString mark = headingMark(level) + (isCounted ? nextNumber(outline_, level, -1) : QString());
            const QString text = paragraph(xml);
            return text.isEmpty() ? text : mark + text;
        }
        if (name == u"list")
            return list(xml, {}, 1);
        if (name == u"table-row")
            return row(xml);
        return isLeftOut(name) ? QString() : blocks(xml);
    }

    QString list(XmlPart& xml, const QString& outerStyle, int level) {
        const QString style = level == 1 ? xml.attribute(u"style-name") : outerStyle;
        if (level == 1 && xml.attribute(u"continue-numbering") != u"true" && xml.attribute(u"continue-list").isEmpty())
            listStyles_[style].counts.clear();
        QString text;
        xml.children([&](const QString& item) {
            const int start = xml.number(u"start-value", -1, mostStart);
            bool needsMarker = item == u"list-item";
            xml.children([&](const QString& name) {
                if (name == u"list") {
                    addLine(text, list(xml, style, level + 1));
                } else if (const QString line = block(xml, name); !line.isEmpty()) {
                    const QString number = needsMarker ? nextNumber(listStyles_[style], level, start) : "  ";
                    addLine(text, QString(2 * (level - 1), u' ') + (number.isEmpty() ? "- " : number) + line);
                    needsMarker = false;
                }
            });
        });
        return text;
    }

    QString row(XmlPart& xml) {
        const int rows = xml.number(u"number-rows-repeated", 1, mostRepeats);
        QStringList cells;
        xml.children([&](const QString&) {
            const int columns = xml.number(u"number-columns-repeated", 1, mostRepeats);
            cells << QStringList(columns, blocks(xml));
            checkLength(cells.size());
        });
        QString text;
        for (int i = 0; i < rows; ++i)
            addLine(text, tableRow(cells));
        return text;
    }

    QString paragraph(XmlPart& xml) {
        QString text;
        addInlines(xml, text);
        return withoutOuterBreaks(text);
    }

    void addInlines(XmlPart& xml, QString& text) {
        // The format counts any run of white space as one space, and spells out the rest.
        static const QRegularExpression spaces(R"([ \t\r\n]+)");
        const auto addText = [&](QStringView piece) {
            const QString words = piece.toString().replace(spaces, " ");
            text += text.isEmpty() && words.startsWith(u' ') ? words.mid(1) : words;
        };
        xml.children([&](const QString& name) { addInline(xml, name, text); }, addText);
    }

    void addInline(XmlPart& xml, const QString& name, QString& text) {
        if (name == u"s") {
            text += QString(xml.number(u"c", 1, mostRepeats), u' ');
        } else if (name == u"tab") {
            text += u'\t';
        } else if (name == u"line-break") {
            text += u'\n';
        } else if (name == u"note") {
            const QString mark = QString("[^%1]").arg(++noteCount_);
            text += mark;
            addLine(notes_, mark + ": " + blocks(xml).trimmed());
        } else if (name == u"frame" || name == u"custom-shape") {
            text += boxed(blocks(xml));
        } else if (!isLeftOut(name)) {
            addInlines(xml, text);
        }
        checkLength(text.size());
    }

    QHash<QString, ListStyle> listStyles_;
    ListStyle outline_;
    QString notes_;
    int noteCount_ = 0;
};

} // namespace

QString readOdt(const OfficeFile& file) {
    if (file.bytes("META-INF/manifest.xml").contains("encryption-data"))
        throw Refusal(Refusal::tr("It is protected by a password. Save a copy without one, and attach that."));
    OdtReader reader;
    reader.read(XmlPart(file, "styles.xml"));
    return reader.read(XmlPart(file, "content.xml"));
}

} // namespace parlor::app
