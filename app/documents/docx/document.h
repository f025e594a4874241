#pragma once

#include "app/documents/docx/numbering.h"
#include "app/documents/docx/styles.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"

#include <QMap>

namespace parlor::app {

class Omissions;

/// What the parts of a document share.
struct DocxDocument {
    const OfficeFile& file;
    Omissions& omissions;
    Relationships related;
    DocxStyles styles{XmlPart(file, related.ofType("styles"))};
    DocxNumbering numbering{XmlPart(file, related.ofType("numbering"))};
    bool evenPagesDiffer = XmlPart(file, related.ofType("settings")).tree().isOn(u"evenAndOddHeaders");

    QString paper = {}; ///< Its colour. Empty if a shape or a picture may lie behind the text.
    QHash<QString, std::pair<QString, QString>> comments = {}; ///< The author and the text.
    QHash<QString, int> noteNumbers = {};
    QMap<QString, QString> margins = {}; ///< The latest header and footer of each type, which sections inherit.
    QMap<QString, QStringList> shownMargins = {};
};

/// The text of the body, a header or a footer.
QString readDocxPart(DocxDocument& document, const QString& part);

/// Visits each note or comment of a part. `read` gives its text, after which `xml` has moved on.
void readDocxItems(DocxDocument& document, const QString& part,
                   const std::function<void(const XmlPart& xml, const std::function<QString()>& read)>& visit);

} // namespace parlor::app
