#include "app/documents/sheets/xlsx.h"

#include "app/documents/drawingml/shapes.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/omissions.h"
#include "app/documents/refusal.h"
#include "app/documents/sheets/workbook.h"
#include "app/documents/sheets/xlsx_cells.h"

namespace parlor::app {
namespace {

/// Such as "B7".
CellRange cellAt(QStringView reference) {
    int column = 0;
    for (int letters = 0; letters < 3 && !reference.isEmpty() && reference[0].isLetter(); ++letters) {
        column = 26 * column + reference[0].toUpper().unicode() - u'A' + 1;
        reference = reference.sliced(1);
    }
    const int row = reference.toInt();
    if (column < 1 || row < 1)
        refuseAsDamaged();
    return {row - 1, column - 1};
}

/// Such as "B7:C9", or one cell.
CellRange rangeAt(QString reference) {
    reference.remove(u'$');
    const CellRange first = cellAt(reference.section(u':', 0, 0));
    const CellRange last = cellAt(reference.section(u':', -1));
    return {first.top, first.left, last.top, last.left};
}

class XlsxReader {
public:
    XlsxReader(const OfficeFile& file, const Relationships& related, const XmlNode& workbook, Omissions& omissions)
        : file_(file), omissions_(omissions), cells_(file, related, workbook, omissions), workbook_(omissions) {
        XmlPart xml(file, related.ofType("person"));
        xml.children([&](const QString&) { people_[xml.attribute(u"id")] = xml.attribute(u"displayName"); });
    }

    void readSheet(const QString& sheetName, const QString& part) {
        const Relationships related(file_, part);
        XmlPart xml(file_, part);
        omissions_.add(Omission::Damage, xml.name().isEmpty() ? 1 : 0);
        xml.children([&](const QString& list) {
            if (list == u"sheetData")
                readRows(xml);
            else
                xml.children([&](const QString& name) { readItem(xml, name, related); });
        });
        readComments(related);
        workbook_.finishSheet(sheetName, drawings(related.ofType("drawing")));
    }

    QString text() const { return workbook_.text(); }

private:
    /// A row or a cell without a reference follows the one before.
    void readRows(XmlPart& xml) {
        int row = -1;
        xml.children([&](const QString&) {
            row = std::max(xml.number(u"r", row + 2, Workbook::mostRows + 1) - 1, 0);
            const bool isHidden = isTrue(xml.attribute(u"hidden"));
            int column = -1;
            xml.children([&](const QString& name) {
                if (name != u"c")
                    return;
                const QString reference = xml.attribute(u"r");
                column = reference.isEmpty() ? column + 1 : cellAt(reference).left;
                workbook_.setCell(row, column, cells_.shown(xml));
            });
            if (isHidden)
                workbook_.hideRow(row);
        });
    }

    void readItem(const XmlPart& xml, const QString& name, const Relationships& related) {
        if (name == u"col" && isTrue(xml.attribute(u"hidden"))) {
            const int first = std::max(xml.number(u"min", 1, Workbook::mostColumns), 1);
            workbook_.hideColumns(first - 1, xml.number(u"max", first, Workbook::mostColumns) - first + 1);
        } else if (name == u"mergeCell") {
            workbook_.merge(rangeAt(xml.attribute(u"ref")));
        } else if (name == u"hyperlink") {
            const CellRange range = rangeAt(xml.attribute(u"ref"));
            workbook_.link(range.top, range.left, related.withId(xml.attribute(u"id")));
        }
    }

    void readComments(const Relationships& related) {
        const XmlNode notes = XmlPart(file_, related.ofType("comments")).tree();
        const XmlNode& authors = notes.child(u"authors");
        for (const XmlNode& note : notes.child(u"commentList").children) {
            const QString author = authors.child(note.attribute(u"authorId").toUInt()).text;
            // Such an author marks the copy of a thread for older readers.
            if (!author.startsWith(u"tc="))
                addComment(note, author, xlsxText(note.child(u"text")));
        }
        const XmlNode threads = XmlPart(file_, related.ofType("threadedComment")).tree();
        for (const XmlNode* comment : threads.descendants(u"threadedComment"))
            addComment(*comment, people_.value(comment->attribute(u"personId")), comment->child(u"text").text);
    }

    void addComment(const XmlNode& comment, const QString& author, const QString& text) {
        const CellRange range = rangeAt(comment.attribute(u"ref"));
        workbook_.addComment(range.top, range.left, author, text);
    }

    /// From the top of the sheet down.
    QString drawings(const QString& part) const {
        if (part.isEmpty())
            return {};
        const Relationships related(file_, part);
        XmlNode anchors = XmlPart(file_, part).tree();
        std::ranges::stable_sort(anchors.children, {}, [](const XmlNode& anchor) {
            const XmlNode& corner = anchor.child(0);
            return std::pair(corner.child(u"row").text.toInt(), corner.child(u"col").text.toInt());
        });
        return ShapeReader{file_, related, omissions_}.allIn(anchors);
    }

    const OfficeFile& file_;
    Omissions& omissions_;
    XlsxCells cells_;
    Workbook workbook_;
    QHash<QString, QString> people_;
};

} // namespace

QString readXlsx(const OfficeFile& file, const QString& mainPart, Omissions& omissions) {
    const Relationships related(file, mainPart);
    const XmlNode workbook = XmlPart(file, mainPart).tree();
    XlsxReader reader(file, related, workbook, omissions);
    for (const XmlNode& sheet : workbook.child(u"sheets").children) {
        if (sheet.attribute(u"state").endsWith(u"hidden", Qt::CaseInsensitive))
            omissions.add(Omission::HiddenSheet);
        else
            reader.readSheet(sheet.attribute(u"name"), related.withId(sheet.relationship()));
    }
    return reader.text();
}

} // namespace parlor::app
