#pragma once

#include "app/documents/sheets/xlsx_styles.h"

namespace parlor::app {

class OfficeFile;
class Omissions;
class Relationships;

/// The characters of a shared string, an inline string or a comment, with the marks of their runs.
QString xlsxText(const XmlNode& item);

/// Gives what the cells of a workbook show.
class XlsxCells {
public:
    XlsxCells(const OfficeFile& file, const Relationships& related, const XmlNode& workbook, Omissions& omissions);

    /// Reads the c element at which `xml` stands.
    QString shown(XmlPart& xml);

private:
    struct Text {
        QString text;
        bool hasRuns = false; ///< Then the cell's font does not count.
    };

    QString shownText(const Text& text, int style);
    QString shownValue(const QString& value, const QString& type, int style);

    Omissions& omissions_;
    XlsxStyles styles_;
    QList<Text> strings_;
    bool countsFrom1904_;
    bool awaitsCalculation_;
};

} // namespace parlor::app
