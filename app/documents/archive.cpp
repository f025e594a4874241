#include "app/documents/archive.h"

#include "app/documents/attachment.h"
#include "app/documents/docx/docx.h"
#include "app/documents/odt/odt.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/refusal.h"
#include "app/documents/sheets/ods.h"
#include "app/documents/sheets/xlsx.h"
#include "app/documents/slides/odp.h"
#include "app/documents/slides/pptx.h"
#include "app/documents/web/epub.h"

namespace parlor::app {

void readArchive(const QByteArray& bytes, Attachment& attachment, const std::stop_token& stop) {
    const OfficeFile file(bytes, stop);
    if (file.bytes("META-INF/manifest.xml").contains("encryption-data"))
        throw Refusal(Refusal::tr("It is protected by a password. Save a copy without one, and attach that."));
    const QByteArray type = file.bytes("mimetype");
    const QString mainPart = Relationships(file, {}).ofType("officeDocument");
    const auto setPages = [&](const QStringList& pages) {
        attachment.text = pages.join(Attachment::pageBreak);
        attachment.pageCount = static_cast<int>(pages.size());
    };

    if (type.startsWith("application/vnd.oasis.opendocument.text"))
        attachment.text = readOdt(file, attachment.omissions);
    else if (type.startsWith("application/vnd.oasis.opendocument.spreadsheet"))
        attachment.text = readOds(file, attachment.omissions);
    else if (type.startsWith("application/vnd.oasis.opendocument.presentation"))
        setPages(readOdp(file, attachment.omissions));
    else if (mainPart.startsWith("word/"))
        attachment.text = readDocx(file, mainPart, attachment.omissions);
    else if (mainPart.startsWith("xl/") && mainPart.endsWith(".bin"))
        throw Refusal(Refusal::tr("It is a binary workbook (XLSB). Save it as XLSX, and attach that."));
    else if (mainPart.startsWith("xl/"))
        attachment.text = readXlsx(file, mainPart, attachment.omissions);
    else if (mainPart.startsWith("ppt/"))
        setPages(readPptx(file, mainPart, attachment.omissions));
    else if (const QString package = epubPackage(file); !package.isEmpty())
        attachment.text = readEpub(file, package, attachment.omissions, stop);
    else
        throw Refusal(Refusal::tr("It is an archive, or a kind of document that Parlor does not read. Unpack it, or "
                                  "export it as PDF, and attach that."));
}

} // namespace parlor::app
