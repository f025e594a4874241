#include "app/documents/sheets/ods.h"

#include "app/documents/omissions.h"
#include "app/documents/sheets/ods_cells.h"
#include "app/documents/sheets/workbook.h"

namespace parlor::app {
namespace {

/// Reads one table element into the workbook.
class OdsSheetReader {
public:
    OdsSheetReader(const OdfContent& content, OdsCellStyles& styles, Workbook& workbook, Omissions& omissions)
        : content_(content), xml_(content.xml), styles_(styles), workbook_(workbook), omissions_(omissions) {}

    void read() {
        const QString name = xml_.attribute(u"name");
        readParts();
        workbook_.finishSheet(name, drawings_);
    }

private:
    struct Row {
        int count;
        QString style;
        QList<std::pair<int, QString>> cells = {};
    };

    bool isHidden() const { return QStringList{"collapse", "filter"}.contains(xml_.attribute(u"visibility")); }
    int count(QStringView attribute, int most) const { return std::max(xml_.number(attribute, 1, most), 1); }

    void readParts() {
        xml_.children([&](const QString& name) {
            if (name == u"table-row")
                readRow();
            else if (name == u"table-column")
                readColumn();
            else if (name == u"shapes")
                addLine(drawings_, content_.block({}));
            else if (name.startsWith(u"table-")) // Groups of rows or columns.
                readParts();
        });
    }

    void readColumn() {
        const int columns = count(u"number-columns-repeated", Workbook::mostColumns);
        columnStyles_[nextColumn_] = xml_.attribute(u"default-cell-style-name");
        if (isHidden())
            workbook_.hideColumns(nextColumn_, columns);
        nextColumn_ = std::min(nextColumn_ + columns, Workbook::mostColumns);
    }

    void readRow() {
        const bool hidden = isHidden();
        Row row{count(u"number-rows-repeated", Workbook::mostRows), xml_.attribute(u"default-cell-style-name")};
        int column = 0;
        xml_.children([&](const QString& name) {
            if (!name.endsWith(u"table-cell"))
                return;
            const int columns = count(u"number-columns-repeated", Workbook::mostColumns);
            if (name == u"table-cell")
                readCell(row, column, columns);
            column = std::min(column + columns, Workbook::mostColumns);
        });
        for (int i = 0; i < row.count && !row.cells.isEmpty(); ++i) {
            if (i > 0)
                for (const auto& [place, text] : std::as_const(row.cells))
                    workbook_.setCell(nextRow_ + i, place, text);
            if (hidden)
                workbook_.hideRow(nextRow_ + i);
        }
        nextRow_ = std::min(nextRow_ + row.count, Workbook::mostRows);
    }

    void readCell(Row& row, int column, int columns) {
        const QString own = xml_.attribute(u"style-name");
        const auto styleAt = [&](int place) {
            return !own.isEmpty()         ? own
                   : !row.style.isEmpty() ? row.style
                                          : std::prev(columnStyles_.upper_bound(place))->second;
        };
        const CellRange span{nextRow_, column, nextRow_ + count(u"number-rows-spanned", Workbook::mostRows) - 1,
                             column + count(u"number-columns-spanned", Workbook::mostColumns) - 1};
        if (span.bottom > span.top || span.right > span.left)
            workbook_.merge(span);

        OdsCell cell(xml_);
        const QString stated = xml_.attribute(u"string-value");
        const auto [author, comment] = readInside(cell, styles_.format(styleAt(column)));
        if (cell.paragraphs.isEmpty())
            cell.paragraphs = stated;
        if (!cell.formula.isEmpty() && !cell.value && !hasParagraph_ && stated.isNull()) {
            omissions_.add(Omission::Result);
            cell.paragraphs = uncalculated(cell.formula.section(u'=', 1));
        }
        QString text;
        for (int place = column; place < column + columns; ++place) {
            if (place == column || (own.isEmpty() && columnStyles_.contains(place)))
                text = styles_.shown(cell, styleAt(place));
            if (text.trimmed().isEmpty())
                break;
            workbook_.setCell(nextRow_, place, text);
            row.cells.emplaceBack(place, text);
        }
        if (!comment.isEmpty())
            workbook_.addComment(nextRow_, column, author, comment);
    }

    /// Reads a cell's paragraphs and shapes. Returns its comment's author and text.
    std::pair<QString, QString> readInside(OdsCell& cell, const OdtFormat& format) {
        QString author;
        QString comment;
        hasParagraph_ = false;
        xml_.children([&](const QString& name) {
            if (name == u"annotation") {
                xml_.children([&](const QString& part) {
                    if (part == u"creator")
                        author = xml_.text();
                    else
                        addLine(comment, content_.block({}));
                });
            } else if (name == u"p" || name == u"h" || name == u"list") {
                hasParagraph_ = true;
                addLine(cell.paragraphs, content_.block(format));
            } else {
                addLine(drawings_, content_.block({}));
            }
        });
        return {author, comment};
    }

    const OdfContent& content_;
    XmlPart& xml_;
    OdsCellStyles& styles_;
    Workbook& workbook_;
    Omissions& omissions_;
    std::map<int, QString> columnStyles_{{0, {}}}; ///< By the first column that has each.
    int nextColumn_ = 0;
    int nextRow_ = 0;
    bool hasParagraph_ = false; ///< In the present cell. An empty one is the result of a formula that gives no text.
    QString drawings_;
};

} // namespace

QString readOds(const OfficeFile& file, Omissions& omissions) {
    Workbook workbook(omissions);
    readOdfContent(file, omissions, [&](const OdfContent& content) {
        OdsCellStyles styles(content.styles);
        XmlPart& xml = content.xml;
        xml.children([&](const QString& kind) {
            xml.children([&](const QString& name) {
                if (kind != u"spreadsheet" || name != u"table")
                    return;
                if (content.styles.hides("table", xml.attribute(u"style-name")))
                    omissions.add(Omission::HiddenSheet);
                else
                    OdsSheetReader(content, styles, workbook, omissions).read();
            });
        });
    });
    return workbook.text();
}

} // namespace parlor::app
