#include "app/cli/documents.h"

#include "app/cli/arguments.h"
#include "app/cli/files.h"
#include "app/documents/folder.h"
#include "app/documents/reader.h"
#include "app/documents/refusal.h"
#include "engine/base/fail.h"

#include <QFile>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>

#include <iostream>

namespace parlor::cli {
namespace {

/// `read` takes a path, or a name and what is open.
app::Attachments readFile(const std::string& name, const auto& read) {
    QFile file(QString::fromStdString(name));
    // Given stdin itself, Qt for Windows takes the end of a pipe for an error.
    if (name == "-" && file.open(fileno(stdin), QIODevice::ReadOnly))
        return read("standard input", file);
    // A shell's <(command) names a pipe, which the window would not wait for.
    const QFileInfo info(file);
    if (info.exists() && !info.isFile() && file.open(QIODevice::ReadOnly))
        return read(info.fileName(), file);
    return read(file.fileName());
}

/// An `optional` file may be empty, and then gives nothing.
app::Attachments readAndReport(const std::string& name, const auto& read, bool optional = false) try {
    const app::Attachments attachments = readFile(name, read);
    const auto note = [&](const QString& text) {
        std::cerr << "Note: " << label(name) << ": " << text.toStdString() << '\n';
    };
    for (const app::Attachment& attachment : attachments) {
        if (!attachment.encoding.isEmpty())
            note("Read as " + attachment.encoding + u'.');
        if (const QString caution = attachment.caution(); !caution.isEmpty())
            note(caution);
        if (const QString leftOut = attachment.leftOut(); !leftOut.isEmpty())
            note(leftOut + u'.');
    }
    return attachments;
} catch (const Error& error) {
    if (optional && dynamic_cast<const app::EmptyFile*>(&error) != nullptr)
        return {};
    fail("{}: {}", label(name), error.what());
}

/// A file that cannot be read is noted and left out.
app::Attachments readFolder(const std::string& name, const auto& read) try {
    app::Attachments attachments;
    for (const app::FolderEntry& entry : app::filesToAttach(QString::fromStdString(name)))
        try {
            attachments << app::namedAfter(entry, readAndReport(entry.file.filePath().toStdString(), read));
        } catch (const Error& error) {
            std::cerr << "Note: Left out " << error.what() << '\n';
        }
    if (attachments.isEmpty())
        fail("None of its files can be read.");
    return attachments;
} catch (const Error& error) {
    fail("{}: {}", name, error.what());
}

} // namespace

Message attachedMessage(const std::vector<std::string>& files, bool takesPipe) {
    // The model is not loaded yet, and one that does not see must still get a file's text.
    const auto read = [](auto&&... source) { return app::readAttachments(source..., app::Scans::OfFilesWithoutText); };
    app::Attachments attachments;
    for (const std::string& name : files)
        attachments << (QFileInfo(QString::fromStdString(name)).isDir() ? readFolder(name, read)
                                                                        : readAndReport(name, read));
    if (takesPipe && std::ranges::count(files, "-") == 0)
        attachments << readAndReport("-", read, true);
    return app::messageWithPictures(attachments, {});
}

void readDocument(const Arguments& arguments) {
    const app::Attachment attachment = readAndReport(arguments.file, [](auto&&... source) {
                                           return app::Attachments{app::readAttachment(source...)};
                                       }).constFirst();
    if (!arguments.json) {
        std::cout << attachment.promptText().toStdString() << '\n';
        return;
    }
    const QJsonObject json{{"name", attachment.name},
                           {"text", attachment.promptText()},
                           {"pages", attachment.pageCount},
                           {"encoding", attachment.encoding},
                           {"left_out", attachment.omissions.toJson()}};
    std::cout << QJsonDocument(json).toJson(QJsonDocument::Compact).toStdString() << '\n';
}

} // namespace parlor::cli
