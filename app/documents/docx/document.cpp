#include "app/documents/docx/document.h"

#include "app/documents/docx/fields.h"
#include "app/documents/docx/graphic.h"
#include "app/documents/maths/formulas.h"
#include "app/documents/maths/latex.h"
#include "app/documents/office/comments.h"
#include "app/documents/office/table.h"
#include "app/documents/omissions.h"

#include <QScopedValueRollback>

namespace parlor::app {
namespace {

constexpr int mostColumns = 63;

class PartReader {
public:
    PartReader(DocxDocument& document, const QString& part)
        : document_(document), related_(document.file, part), xml_(document.file, part) {}

    QString whole() {
        QString text = closedBlocks();
        addLine(text, comments_.takeAll());
        return text;
    }

    /// Visits each note or comment, whose text whole() then gives.
    void items(const std::function<void(const XmlPart&)>& visit) {
        xml_.children([&](const QString&) { visit(xml_); });
    }

private:
    QString blocks() {
        QString text;
        xml_.children([&](const QString& name) { addLine(text, block(name)); });
        return text;
    }

    QString block(const QString& name) {
        if (name == u"p")
            return paragraph();
        if (name == u"tbl")
            return table();
        if (name == u"oMath" || name == u"oMathPara") {
            addInline(name, {}, {});
            return text_.take();
        }
        if (name == u"sectPr")
            noteMargins(xml_.tree());
        else if (name == u"altChunk" || name == u"subDoc")
            document_.omissions.add(Omission::Object);
        else if (name == u"sdt")
            return blockControl();
        else if (!isPassedOver(name))
            return blocks();
        return {};
    }

    /// The text of the blocks, including a last paragraph that would have run on into the next.
    QString closedBlocks() {
        QString text = blocks();
        addLine(text, text_.take());
        return text;
    }

    /// Deals with what may stand between paragraphs and between runs alike, and has no text to show.
    bool isPassedOver(const QString& name) {
        if (name == u"commentRangeStart")
            comments_.beginSubject(xml_.attribute(u"id"));
        else if (name == u"commentRangeEnd")
            comments_.endSubject(xml_.attribute(u"id"));
        else if (name == u"del")
            document_.omissions.add(Omission::Deletion);
        else // The second copy of something for older readers.
            return name == u"Fallback" || name == u"moveFrom" || name.endsWith(u"Pr");
        return true;
    }

    void noteMargins(const XmlNode& section) {
        for (const XmlNode& each : section.children)
            if (each.name.endsWith(u"Reference"))
                document_.margins[each.name.chopped(9) + each.attribute(u"type")] =
                    related_.withId(each.attribute(u"id"));
        for (const QString& kind : QStringList{"header", "footer"}) {
            const auto show = [&](const char* type) {
                document_.shownMargins[kind] << document_.margins.value(kind + type);
            };
            if (section.isOn(u"titlePg"))
                show("first");
            show("default");
            if (document_.evenPagesDiffer)
                show("even");
        }
    }

    QString paragraph() {
        XmlNode properties;
        DocxFormat format = document_.styles.ofParagraph(properties);
        xml_.children([&](const QString& name) {
            if (name != u"pPr")
                return addInline(name, format, {});
            properties = xml_.tree();
            format = document_.styles.ofParagraph(properties);
            isDropCap_ = QStringList{"drop", "margin"}.contains(properties.child(u"framePr").attribute(u"dropCap"));
        });
        if (const XmlNode& section = properties.child(u"sectPr"))
            noteMargins(section);
        // A paragraph runs on into the next if its end is deleted or hidden, or if it only holds a large first letter.
        const XmlNode& end = properties.child(u"rPr");
        if (std::exchange(isDropCap_, false) || end.child(u"del") || end.child(u"moveFrom"))
            return {};
        if (text_.isEmpty() && document_.styles.ofRun(end, format).hidden.value_or(false))
            return {};

        const QString list = format.list.value_or(QString());
        const QString marker =
            document_.numbering.next(list, format.level.value_or(document_.numbering.levelOf(list, format.style)));
        QString text = text_.take();
        if (const int heading = format.heading.value_or(0); !text.isEmpty())
            text = heading > 0 ? headingMark(heading) + (marker + text).trimmed() : marker + text;
        addLine(text, comments_.take());
        return text;
    }

    void addInlines(const DocxFormat& paragraph, const QString& link) {
        xml_.children([&](const QString& name) { addInline(name, paragraph, link); });
    }

    void addInline(const QString& name, const DocxFormat& paragraph, const QString& link) {
        if (name == u"r") {
            addRun(paragraph, link);
        } else if (name == u"oMath") {
            addText(latex::delimited(latexFromOmml(xml_.tree()), false), {});
        } else if (name == u"oMathPara") {
            const XmlNode display = xml_.tree();
            for (const XmlNode* formula : display.descendants(u"oMath"))
                text_.addBlock(latex::delimited(latexFromOmml(*formula), true));
        } else if (name == u"hyperlink") {
            const QString target = related_.withId(xml_.attribute(u"id"));
            const QString anchor = xml_.attribute(u"anchor");
            addInlines(paragraph, target.isEmpty() || anchor.isEmpty() ? target : target + u'#' + anchor);
        } else if (name == u"fldSimple") {
            const QString target = DocxFields::linkOf(xml_.attribute(u"instr"));
            addInlines(paragraph, target.isEmpty() ? link : target);
        } else if (name == u"sdt") {
            readControl([&] { addInlines(paragraph, link); },
                        [&] { text_.add(labelled(unfilled, apart([&] { addInlines(paragraph, link); }))); });
        } else if (!isPassedOver(name)) {
            addInlines(paragraph, link);
        }
    }

    /// A content control that shows its prompt has no answer.
    void readControl(const std::function<void()>& readAnswer, const std::function<void()>& readPrompt) {
        bool showsPrompt = false;
        xml_.children([&](const QString& name) {
            if (name == u"sdtPr")
                showsPrompt = xml_.tree().isOn(u"showingPlcHdr");
            else if (name == u"sdtContent")
                (showsPrompt ? readPrompt : readAnswer)();
        });
    }

    QString blockControl() {
        QString text;
        readControl([&] { text = blocks(); }, [&] { text = labelled(unfilled, blocks()); });
        return text;
    }

    /// What `read` adds to a paragraph of its own.
    QString apart(const std::function<void()>& read) {
        MarkedText outer = std::exchange(text_, {});
        read();
        return std::exchange(text_, std::move(outer)).take();
    }

    void addText(const QString& text, const Look& look) {
        if (fields_.hidesText())
            return;
        text_.add(text, look);
        comments_.addToSubjects(text);
    }

    void addRun(const DocxFormat& paragraph, const QString& link) {
        DocxFormat format = document_.styles.ofRun({}, paragraph);
        xml_.children([&](const QString& name) {
            if (name == u"rPr")
                format = document_.styles.ofRun(xml_.tree(), paragraph);
            else
                addToRun(name, format, link);
        });
    }

    void addToRun(const QString& name, const DocxFormat& format, const QString& link) {
        Look look = isDropCap_ ? Look() : format.look();
        look.link = link.isEmpty() ? fields_.link() : link;
        if (name == u"instrText") {
            fields_.addInstruction(xml_.text());
        } else if (name == u"fldChar") {
            const QString drawn = fields_.mark(xml_.tree(), document_.omissions);
            addText(format.hidden.value_or(false) ? QString() : drawn, look);
        } else if (name == u"commentReference") {
            const auto [author, text] = document_.comments.value(xml_.attribute(u"id"));
            comments_.endSubject(xml_.attribute(u"id"));
            comments_.add(xml_.attribute(u"id"), author, text);
        } else if (name == u"t" && !format.hidden.value_or(false) && format.blendsInto(ground_)) {
            const QString text = xml_.text();
            document_.omissions.add(Omission::HiddenText, text.trimmed().isEmpty() ? 0 : 1);
            addText(text.isEmpty() ? text : " ", {});
        } else if (format.hidden.value_or(false)) {
            if (name == u"t" && !xml_.text().trimmed().isEmpty())
                document_.omissions.add(Omission::HiddenText);
        } else if (name == u"footnoteReference" || name == u"endnoteReference") {
            int& number = document_.noteNumbers[name.chopped(9) + xml_.attribute(u"id")];
            number = number > 0 ? number : static_cast<int>(document_.noteNumbers.size());
            text_.add(QString("[^%1]").arg(number));
        } else if (name == u"drawing" || name == u"pict" || name == u"object") {
            addGraphic(look.link);
        } else if (name == u"ruby") {
            addRuby(format, link);
        } else if (name == u"contentPart") {
            document_.omissions.add(Omission::Drawing);
        } else if (name == u"AlternateContent" || name == u"Choice") {
            xml_.children([&](const QString& child) { addToRun(child, format, link); });
        } else {
            addText(characters(name, format), look);
        }
    }

    QString characters(const QString& name, const DocxFormat& format) {
        if (name == u"t")
            return shownIn(format.font.value_or(SymbolFont::None), xml_.text());
        if (name == u"sym" || name == u"symEx") {
            const char32_t code = xml_.attribute(u"char").toUInt(nullptr, 16);
            return shownIn(symbolFontNamed(xml_.attribute(u"font")), QString::fromUcs4(&code, 1));
        }
        static const QHash<QString, QString> others{
            {"tab", "\t"}, {"ptab", "\t"}, {"br", "\n"}, {"cr", "\n"}, {"noBreakHyphen", "-"}};
        return others.value(name);
    }

    void addGraphic(const QString& link) {
        const DocxGraphic graphic = readGraphic(xml_, document_.file, related_, document_.omissions, [&] {
            const QScopedValueRollback unknown(ground_, QString());
            QString box;
            apart([&] { box = closedBlocks(); });
            return box;
        });
        text_.add(graphic.mark, {.link = link});
        text_.addBlock(graphic.lines);
    }

    void addRuby(const DocxFormat& format, const QString& link) {
        QString reading;
        xml_.children([&](const QString& name) {
            if (name == u"rt")
                reading = apart([&] { addInlines({}, {}); });
            else if (name == u"rubyBase")
                addInlines(format, link);
        });
        if (!reading.isEmpty())
            text_.add(QString(u'(' + reading + u')'), {.link = link});
    }

    QString table() {
        QString text = text_.take();
        const QScopedValueRollback outer(ground_);
        Table table;
        addRows(table, text);
        return text;
    }

    static bool isWrapper(const QString& name) {
        return name == u"sdt" || name == u"sdtContent" || name == u"customXml";
    }

    void addRows(Table& table, QString& text) {
        xml_.children([&](const QString& name) {
            if (isWrapper(name)) {
                addRows(table, text);
            } else if (name == u"tblPr") {
                const XmlNode properties = xml_.tree();
                ground_ = document_.styles.shadesCells(properties.value(u"tblStyle"))
                              ? QString()
                              : groundOf(properties).value_or(ground_);
            } else if (name == u"tr" && addCells(table)) {
                addLine(text, table.finishRow());
            } else {
                table.dropRow();
            }
        });
    }

    /// Returns whether the row is shown.
    bool addCells(Table& table, bool showsPrompt = false) {
        bool isShown = true;
        xml_.children([&](const QString& name) {
            if (name == u"tc") {
                addCell(table, showsPrompt);
            } else if (name == u"trPr") {
                const XmlNode properties = xml_.tree();
                isShown = !properties.child(u"del");
                for (int i = std::min(properties.value(u"gridBefore").toInt(), mostColumns); i > 0; --i)
                    table.addCell({});
            } else if (name == u"sdt") {
                readControl([&] { addCells(table); }, [&] { addCells(table, true); });
            } else if (isWrapper(name)) {
                addCells(table);
            }
        });
        return isShown;
    }

    void addCell(Table& table, bool showsPrompt) {
        const QScopedValueRollback outer(ground_);
        XmlNode properties;
        QString text;
        xml_.children([&](const QString& name) {
            if (name != u"tcPr")
                return addLine(text, block(name));
            properties = xml_.tree();
            ground_ = groundOf(properties).value_or(ground_);
        });
        addLine(text, text_.take());
        const auto continues = [&](QStringView merge) {
            return properties.child(merge) && properties.value(merge) != u"restart";
        };
        if (continues(u"vMerge") && text.isEmpty())
            table.mergeUp();
        else if (continues(u"hMerge") && text.isEmpty())
            table.mergeLeft();
        else
            table.addCell(showsPrompt ? labelled(unfilled, text) : text);
        for (int i = std::min(properties.value(u"gridSpan").toInt(), mostColumns); i > 1; --i)
            table.mergeLeft();
    }

    static constexpr auto unfilled = "Not filled in";

    DocxDocument& document_;
    Relationships related_;
    XmlPart xml_;
    DocxFields fields_;
    Comments comments_;
    MarkedText text_;
    QString ground_ = document_.paper; ///< The colour behind the present paragraph.
    bool isDropCap_ = false;
};

} // namespace

QString readDocxPart(DocxDocument& document, const QString& part) {
    return PartReader(document, part).whole();
}

void readDocxItems(DocxDocument& document, const QString& part,
                   const std::function<void(const XmlPart&, const std::function<QString()>&)>& visit) {
    PartReader reader(document, part);
    reader.items([&](const XmlPart& xml) { visit(xml, [&] { return reader.whole(); }); });
}

} // namespace parlor::app
