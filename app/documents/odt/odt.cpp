#include "app/documents/odt/odt.h"

#include "app/documents/odt/forms.h"
#include "app/documents/odt/shape.h"
#include "app/documents/odt/styles.h"
#include "app/documents/office/comments.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/table.h"
#include "app/documents/omissions.h"
#include "app/documents/refusal.h"

#include <QRegularExpression>
#include <QScopedValueRollback>

#include <optional>

namespace parlor::app {
namespace {

constexpr int mostRepeats = 1000;
constexpr int mostLevels = OdtNumbering::mostLevels;
constexpr int mostStart = OdtNumbering::mostStart;

/// What is kept for editing and never shown, such as the rules that make an index.
bool isUnseen(const QString& name) {
    static const QStringList names{"binary-data", "number", "script", "note-citation", "event-listeners"};
    return names.contains(name) || name.endsWith(u"-source");
}

class OdtReader {
public:
    OdtReader(const OfficeFile& file, Omissions& omissions) : file_(file), omissions_(omissions) {}

    QString document() {
        read(XmlPart(file_, "styles.xml"));
        const QString body = read(XmlPart(file_, "content.xml"));
        QStringList headers;
        QStringList footers;
        // Each page style may hand over to another.
        for (qsizetype i = 0; i < usedMasters_.size(); ++i) {
            const Master master = masters_.take(usedMasters_[i]);
            headers << master.headers;
            footers << master.footers;
            if (!master.next.isEmpty())
                usedMasters_ << master.next;
        }
        headers.removeDuplicates();
        footers.removeDuplicates();
        QString text = headers.join(u'\n');
        addLine(text, body);
        addLine(text, comments_.takeAll());
        addLine(text, footers.join(u'\n'));
        addLine(text += u'\n', notes_);
        return text;
    }

    void lendTo(const std::function<void(const OdfContent&)>& visit) {
        for (const char* part : {"styles.xml", "content.xml"}) {
            XmlPart xml(file_, part);
            const auto readBlock = [&](const OdtFormat& outer) {
                outer_ = outer;
                return apart([&] { return block(xml, xml.name()); });
            };
            xml.children([&](const QString& name) {
                if (name == u"body" || name == u"master-styles")
                    visit({xml, styles_, readBlock});
                else if (name.endsWith(u"styles"))
                    styles_.read(xml);
            });
        }
    }

private:
    struct Master {
        QStringList headers;
        QStringList footers;
        QString next;
    };

    QString read(XmlPart&& xml) {
        QString text;
        xml.children([&](const QString& name) {
            ground_ = name == u"body" ? styles_.paper() : QString();
            if (name == u"body")
                text = blocks(xml);
            else if (name == u"master-styles")
                xml.children([&](const QString&) { readMaster(xml); });
            else if (name.endsWith(u"styles"))
                styles_.read(xml);
        });
        return text;
    }

    void readMaster(XmlPart& xml) {
        const QString id = xml.attribute(u"name");
        Master master{{}, {}, xml.attribute(u"next-style-name")};
        xml.children([&](const QString& name) {
            const bool isHeader = name.startsWith(u"header");
            if ((isHeader || name.startsWith(u"footer")) && xml.attribute(u"display") != u"false")
                if (const QString text = blocks(xml); !text.isEmpty())
                    (isHeader ? master.headers : master.footers) << labelled(isHeader ? "Header" : "Footer", text);
        });
        masters_[id] = master;
        usedMasters_.clear();
    }

    void noteMaster(const QString& family, const QString& style) {
        if (const QString master = styles_.masterPage(family, style); !master.isEmpty() || usedMasters_.isEmpty())
            usedMasters_ << (master.isEmpty() ? "Standard" : master);
    }

    QString blocks(XmlPart& xml) {
        QString text;
        xml.children([&](const QString& name) { addLine(text, block(xml, name)); });
        return text;
    }

    /// `marker` is a list item's, and stands in for a heading's own number.
    QString block(XmlPart& xml, const QString& name, const std::optional<QString>& marker = std::nullopt) {
        if (name == u"p")
            return paragraph(xml, marker.value_or(QString()));
        if (name == u"h") {
            const int level = std::max(xml.number(u"outline-level", 1, mostLevels), 1);
            return paragraph(xml, headingMark(level) + (marker ? *marker : headingNumber(xml, level)));
        }
        if (name == u"list")
            return list(xml);
        if (name == u"numbered-paragraph")
            return item(xml, xml.attribute(u"style-name"), xml.attribute(u"list-id"),
                        std::max(xml.number(u"level", 1, mostLevels), 1));
        if (name == u"table")
            return table(xml);
        if (isOdtShape(name) || name == u"control" || name == u"annotation") {
            MarkedText text;
            addInline(xml, name, {}, text);
            return text.take();
        }
        if (name == u"forms")
            controls_.insert(controlTexts(xml.tree()));
        else if (name == u"tracked-changes")
            omissions_.add(Omission::Deletion, static_cast<int>(xml.tree().descendants(u"deletion").size()));
        else if (name == u"section" && (xml.attribute(u"display") == u"none" || xml.attribute(u"is-hidden") == u"true"))
            omissions_.add(Omission::HiddenText);
        else if (!isUnseen(name))
            return blocksOn(xml, "section");
        return {};
    }

    /// Reads the blocks of an element whose style may colour their background.
    QString blocksOn(XmlPart& xml, const QString& family) {
        const QScopedValueRollback outer(ground_, styles_.ground(family, xml.attribute(u"style-name"), ground_));
        return blocks(xml);
    }

    QString headingNumber(const XmlPart& xml, int level) {
        if (xml.attribute(u"is-list-header") == u"true")
            return {};
        const int start =
            xml.attribute(u"restart-numbering") == u"true" ? xml.number(u"start-value", 1, mostStart) : -1;
        const QString number = styles_.outline().next(headingCounts_, level, start);
        return number == u"- " ? QString() : number;
    }

    /// A list that goes on from another shares its counts.
    QString list(XmlPart& xml) {
        const QString style = xml.attribute(u"style-name");
        QString counter = listCounters_.value(xml.attribute(u"continue-list"));
        if (counter.isEmpty() && xml.attribute(u"continue-numbering") == u"true")
            counter = listCounters_.value("style " + style);
        if (counter.isEmpty())
            counter = QString::number(++listCount_);
        listCounters_["style " + style] = counter;
        if (const QString id = xml.attribute(u"id"); !id.isEmpty())
            listCounters_[id] = counter;
        return items(xml, style, counter, 1);
    }

    QString items(XmlPart& xml, const QString& style, const QString& counter, int level) {
        QString text;
        xml.children([&](const QString&) { addLine(text, item(xml, style, counter, level)); });
        return text;
    }

    QString item(XmlPart& xml, const QString& style, const QString& counter, int level) {
        const int start = xml.number(u"start-value", -1, mostStart);
        bool needsMarker = xml.name() != u"list-header";
        QString text;
        xml.children([&](const QString& name) {
            const QString own = xml.attribute(u"style-name");
            if (name == u"list") {
                addLine(text, items(xml, own.isEmpty() ? style : own, counter, level + 1));
            } else if (name == u"p" || name == u"h") {
                const OdtNumbering numbering = styles_.numbering(style.isEmpty() ? styles_.listStyle(own) : style);
                const QString marker =
                    std::exchange(needsMarker, false) ? numbering.next(listCounts_[counter], level, start) : "  ";
                addLine(text, block(xml, name, (name == u"p" ? QString(2 * (level - 1), u' ') : QString()) + marker));
            } else {
                addLine(text, block(xml, name));
            }
        });
        return text;
    }

    QString table(XmlPart& xml) {
        noteMaster("table", xml.attribute(u"style-name"));
        Table table;
        QString text;
        addRows(xml, table, text);
        return text;
    }

    void addRows(XmlPart& xml, Table& table, QString& text) {
        const QScopedValueRollback outer(ground_, styles_.ground("table", xml.attribute(u"style-name"), ground_));
        xml.children([&](const QString& name) {
            if (name != u"table-row")
                return addRows(xml, table, text);
            const int rows = xml.number(u"number-rows-repeated", 1, mostRepeats);
            const QScopedValueRollback behind(ground_,
                                              styles_.ground("table-row", xml.attribute(u"style-name"), ground_));
            int spanned = 0;
            xml.children([&](const QString& cell) {
                const int columns = xml.number(u"number-columns-repeated", 1, mostRepeats);
                const bool isCovered = cell == u"covered-table-cell";
                spanned = isCovered ? spanned : xml.number(u"number-columns-spanned", 1, mostRepeats) - 1;
                const QString content = isCovered ? QString() : blocksOn(xml, "table-cell");
                for (int i = 0; i < columns; ++i)
                    if (!isCovered)
                        table.addCell(content);
                    else if (spanned-- > 0)
                        table.mergeLeft();
                    else
                        table.mergeUp();
            });
            const QString row = table.finishRow();
            for (int i = 0; i < rows; ++i)
                addLine(text, row);
        });
    }

    QString paragraph(XmlPart& xml, const QString& marker) {
        const QString style = xml.attribute(u"style-name");
        noteMaster("paragraph", style);
        MarkedText marked;
        addInlines(xml,
                   styles_.format("paragraph", style, {.look = outer_.look, .font = outer_.font, .ground = ground_}),
                   marked);
        QString text = marked.take();
        if (std::exchange(hidesParagraph_, false)) {
            omissions_.add(Omission::HiddenText);
            return {};
        }
        if (!text.isEmpty())
            text.prepend(marker);
        addLine(text, comments_.take());
        return text;
    }

    void addText(const QString& words, const OdtFormat& format, MarkedText& text) {
        if (format.hidden ||
            (!format.colour.isEmpty() && format.colour == format.ground && !words.trimmed().isEmpty())) {
            omissions_.add(Omission::HiddenText, words.trimmed().isEmpty() ? 0 : 1);
            return;
        }
        text.add(words, format.look);
        comments_.addToSubjects(words);
    }

    void addInlines(XmlPart& xml, const OdtFormat& format, MarkedText& text) {
        // The format counts any run of white space as one space, and spells out the rest.
        static const QRegularExpression spaces(R"([ \t\r\n]+)");
        const auto addPiece = [&](QStringView piece) {
            const QString words =
                shownIn(format.font, piece.toString().replace(spaces, " ").remove(QChar(QChar::SoftHyphen)));
            addText(text.isEmpty() && words.startsWith(u' ') ? words.mid(1) : words, format, text);
        };
        xml.children([&](const QString& name) { addInline(xml, name, format, text); }, addPiece);
    }

    QString inlineText(XmlPart& xml) {
        MarkedText text;
        addInlines(xml, {}, text);
        return text.take();
    }

    void addInline(XmlPart& xml, const QString& name, OdtFormat format, MarkedText& text) {
        if (name == u"span") {
            addInlines(xml, styles_.format("text", xml.attribute(u"style-name"), format), text);
        } else if (name == u"s") {
            addText(QString(xml.number(u"c", 1, mostRepeats), u' '), format, text);
        } else if (name == u"tab" || name == u"line-break") {
            addText(name == u"tab" ? "\t" : "\n", format, text);
        } else if (name == u"note") {
            const QString mark = QString("[^%1]").arg(++noteCount_);
            text.add(mark);
            addLine(notes_, mark + ": " + apart([&] { return blocks(xml); }).trimmed());
        } else if (name == u"annotation") {
            readComment(xml);
        } else if (name == u"annotation-end") {
            comments_.endSubject(xml.attribute(u"name"));
        } else if (name == u"ruby-text") {
            addText(u'(' + inlineText(xml) + u')', format, text);
        } else if (name == u"placeholder" ||
                   (name == u"content-control" && xml.attribute(u"showing-place-holder") == u"true")) {
            addText(labelled("Not filled in", inlineText(xml)), format, text);
        } else if (name == u"control") {
            addText(controls_.value(xml.attribute(u"control")), format, text);
        } else if (name == u"fieldmark") {
            addText(fieldmarkText(xml.tree()), format, text);
        } else if (name == u"hidden-paragraph") {
            hidesParagraph_ |= xml.attribute(u"is-hidden") == u"true";
        } else if (isOdtShape(name)) {
            addShape(xml, format.look.link, text);
        } else if (!isUnseen(name)) {
            if (const QString target = xml.attribute(u"href"); name == u"a" && !target.startsWith(u'#'))
                format.look.link = target;
            format.hidden |= name == u"hidden-text" && xml.attribute(u"is-hidden") == u"true";
            addInlines(xml, format, text);
        }
    }

    /// Paragraphs inside a paragraph, which leave its comments alone.
    QString apart(const std::function<QString()>& read) {
        Comments outer = std::exchange(comments_, {});
        QString text = read();
        addLine(text, std::exchange(comments_, std::move(outer)).takeAll());
        return text;
    }

    void readComment(XmlPart& xml) {
        const QString id = xml.attribute(u"name");
        QString author;
        const QString text = apart([&] {
            QString lines;
            xml.children([&](const QString& name) {
                if (name == u"creator")
                    author = xml.text();
                else
                    addLine(lines, block(xml, name));
            });
            return lines;
        });
        // Only a comment with a name has a marked end, and so a subject.
        if (!id.isEmpty())
            comments_.beginSubject(id);
        comments_.add(id, author, text);
    }

    void addShape(XmlPart& xml, const QString& link, MarkedText& text) {
        const QScopedValueRollback unknown(ground_, QString());
        const OdtShape shape = readShape(xml, file_, omissions_,
                                         [&](const QString& name) { return apart([&] { return block(xml, name); }); });
        text.add(shape.mark, {.link = link});
        text.addBlock(shape.lines);
    }

    const OfficeFile& file_;
    Omissions& omissions_;
    OdtStyles styles_;
    QHash<QString, Master> masters_;
    QStringList usedMasters_;
    QHash<QString, QString> controls_;
    QHash<QString, QString> listCounters_; ///< By a list's id, and by the style of the latest.
    QHash<QString, QList<int>> listCounts_;
    QList<int> headingCounts_;
    int listCount_ = 0;
    Comments comments_;
    QString notes_;
    OdtFormat outer_;
    QString ground_; ///< The colour behind the present paragraph.
    int noteCount_ = 0;
    bool hidesParagraph_ = false;
};

} // namespace

QString readOdt(const OfficeFile& file, Omissions& omissions) {
    return OdtReader(file, omissions).document();
}

void readOdfContent(const OfficeFile& file, Omissions& omissions, const std::function<void(const OdfContent&)>& visit) {
    OdtReader(file, omissions).lendTo(visit);
}

} // namespace parlor::app
