#include "app/content/attachments/docx.h"

#include "app/content/attachments/docx_numbering.h"
#include "app/content/attachments/office_file.h"
#include "app/content/attachments/refusal.h"

#include <QDir>

namespace parlor::app {
namespace {

/// The parts that a part refers to, by the last word of their type, such as "footnotes".
QHash<QString, QString> relatedParts(const OfficeFile& file, const QString& part) {
    const QString folder = part.left(part.lastIndexOf(u'/') + 1);
    XmlPart xml(file, folder + "_rels/" + part.mid(folder.size()) + ".rels");
    QHash<QString, QString> parts;
    xml.children([&](const QString&) {
        const QString target = xml.attribute(u"Target");
        parts[xml.attribute(u"Type").section(u'/', -1)] =
            QDir::cleanPath(target.startsWith(u'/') ? target.mid(1) : folder + target);
    });
    return parts;
}

/// Deleted text, the second copy of a text box for older readers, and the readings above Japanese.
bool isLeftOut(const QString& name) {
    return name == u"del" || name == u"moveFrom" || name == u"Fallback" || name == u"rt";
}

class DocxReader {
public:
    DocxReader(const OfficeFile& file, const QString& mainPart)
        : file_(file), parts_(relatedParts(file, mainPart)), numbering_(XmlPart(file, parts_.value("numbering"))) {
        XmlPart xml(file, parts_.value("styles"));
        xml.children([&](const QString& name) {
            if (name == u"style")
                readStyle(xml);
        });
    }

    QString blocks(XmlPart& xml) {
        QString text;
        xml.children([&](const QString& name) {
            if (name == u"p")
                addLine(text, paragraph(xml));
            else if (name == u"tr")
                addLine(text, row(xml));
            else if (!isLeftOut(name))
                addLine(text, blocks(xml));
        });
        addLine(text, std::exchange(runOn_, {}));
        return text;
    }

    /// Those that the text read so far refers to.
    QString notes() {
        QMap<int, QString> lines;
        for (const QString& kind : QStringList{"footnote", "endnote"}) {
            XmlPart xml(file_, parts_.value(kind + u's'));
            xml.children([&](const QString&) {
                if (const int number = noteNumbers_.value(kind + xml.attribute(u"id")); number > 0)
                    lines[number] = QString("[^%1]: %2").arg(QString::number(number), blocks(xml).trimmed());
            });
        }
        return lines.values().join(u'\n');
    }

private:
    struct Look {
        QString list;
        int level = 0;
        int heading = 0;
        bool runsOn = false; ///< Its end was deleted, which joins it to the next paragraph.
    };

    void readStyle(XmlPart& xml) {
        const QString id = xml.attribute(u"styleId");
        Look look;
        xml.children([&](const QString& name) {
            if (name == u"basedOn")
                look = styles_.value(xml.attribute(u"val"));
            else if (name == u"pPr")
                readLook(xml, look);
        });
        styles_[id] = look;
    }

    void readLook(XmlPart& xml, Look& look) {
        constexpr int bodyText = 9;
        xml.children([&](const QString& name) {
            if (name == u"pStyle")
                look = styles_.value(xml.attribute(u"val"));
            else if (name == u"outlineLvl")
                look.heading = (xml.number(u"val", bodyText, bodyText) + 1) % (bodyText + 1);
            else if (name == u"numId")
                look.list = xml.attribute(u"val");
            else if (name == u"ilvl")
                look.level = xml.number(u"val", 0, DocxNumbering::lastLevel);
            else if (name == u"del" || name == u"moveFrom")
                look.runsOn = true;
            else if (name == u"numPr" || name == u"rPr")
                readLook(xml, look);
        });
    }

    QString paragraph(XmlPart& xml) {
        Look look;
        QString text = std::exchange(runOn_, {});
        xml.children([&](const QString& name) {
            if (name == u"pPr")
                readLook(xml, look);
            else
                addInline(xml, name, text);
        });
        if (look.runsOn) {
            runOn_ = text;
            return {};
        }
        const QString marker = numbering_.next(look.list, look.level);
        text = withoutOuterBreaks(text);
        if (text.isEmpty())
            return {};
        return look.heading > 0 ? headingMark(look.heading) + (marker + text).trimmed() : marker + text;
    }

    void addInline(XmlPart& xml, const QString& name, QString& text) {
        if (name == u"t") {
            text += xml.text();
        } else if (name == u"tab" || name == u"ptab") {
            text += u'\t';
        } else if (name == u"br" || name == u"cr") {
            text += u'\n';
        } else if (name == u"noBreakHyphen") {
            text += u'-';
        } else if (name == u"footnoteReference" || name == u"endnoteReference") {
            noteNumbers_[name.chopped(9) + xml.attribute(u"id")] = ++noteCount_;
            text += QString("[^%1]").arg(noteCount_);
        } else if (name == u"txbxContent") {
            text += boxed(blocks(xml));
        } else if (name == u"f") {
            addFraction(xml, text);
        } else if (name == u"sup" || name == u"sub") {
            if (const QString script = inlineText(xml); !script.isEmpty())
                text += (name == u"sup" ? "^(" : "_(") + script + u')';
        } else if (!isLeftOut(name)) {
            text += inlineText(xml);
        }
        checkLength(text.size());
    }

    QString inlineText(XmlPart& xml) {
        QString text;
        bool isHidden = false;
        xml.children([&](const QString& name) {
            if (name != u"rPr") {
                addInline(xml, name, text);
                return;
            }
            xml.children([&](const QString& property) {
                isHidden |= property == u"vanish" && !QStringList{"0", "false", "off"}.contains(xml.attribute(u"val"));
            });
        });
        return isHidden ? QString() : text;
    }

    void addFraction(XmlPart& xml, QString& text) {
        xml.children([&](const QString& name) {
            if (name == u"num" || name == u"den")
                text += (name == u"num" ? "(" : "/(") + inlineText(xml) + u')';
        });
    }

    QString row(XmlPart& xml) {
        QStringList cells;
        bool isDeleted = false;
        addCells(xml, cells, isDeleted);
        return isDeleted ? QString() : tableRow(cells);
    }

    void addCells(XmlPart& xml, QStringList& cells, bool& isDeleted) {
        constexpr int mostColumns = 63;
        xml.children([&](const QString& name) {
            if (name == u"tc") {
                int span = 1;
                QString text;
                xml.children([&](const QString& child) {
                    if (child != u"tcPr") {
                        addLine(text, child == u"p" ? paragraph(xml) : blocks(xml));
                        return;
                    }
                    xml.children([&](const QString& property) {
                        if (property == u"gridSpan")
                            span = std::max(xml.number(u"val", 1, mostColumns), 1);
                    });
                });
                cells << text + std::exchange(runOn_, {}) << QStringList(span - 1);
                checkLength(cells.size());
            } else if (name == u"del") {
                isDeleted = true;
            } else if (name == u"gridBefore") {
                cells << QStringList(xml.number(u"val", 0, mostColumns));
            } else if (name == u"trPr" || name == u"sdt" || name == u"sdtContent" || name == u"customXml") {
                addCells(xml, cells, isDeleted);
            }
        });
    }

    const OfficeFile& file_;
    QHash<QString, QString> parts_;
    DocxNumbering numbering_;
    QHash<QString, Look> styles_;
    QHash<QString, int> noteNumbers_;
    int noteCount_ = 0;
    QString runOn_;
};

} // namespace

QString docxMainPart(const OfficeFile& file) {
    const QString part = relatedParts(file, {}).value("officeDocument");
    return part.startsWith("word/") ? part : QString();
}

QString readDocx(const OfficeFile& file, const QString& mainPart) {
    DocxReader reader(file, mainPart);
    XmlPart xml(file, mainPart);
    QString text = reader.blocks(xml) + u'\n';
    addLine(text, reader.notes());
    return text;
}

} // namespace parlor::app
