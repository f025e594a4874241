#include "app/cli/documents.h"

#include "app/cli/arguments.h"
#include "app/cli/files.h"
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

app::Attachment readFile(const std::string& name) {
    QFile file(QString::fromStdString(name));
    if (name == "-" && file.open(stdin, QIODevice::ReadOnly))
        return app::readAttachment("standard input", file);
    // A shell's <(command) names a pipe, which the window would not wait for.
    const QFileInfo info(file);
    if (info.exists() && !info.isFile() && file.open(QIODevice::ReadOnly))
        return app::readAttachment(info.fileName(), file);
    return app::readAttachment(file.fileName());
}

/// An `optional` file may be empty, and then so is its text.
app::Attachment readAndReport(const std::string& name, bool optional = false) try {
    app::Attachment attachment = readFile(name);
    const auto note = [&](const QString& text) {
        std::cerr << "Note: " << label(name) << ": " << text.toStdString() << '\n';
    };
    if (!attachment.encoding.isEmpty())
        note("Read as " + attachment.encoding + u'.');
    if (const QString caution = attachment.caution(); !caution.isEmpty())
        note(caution);
    if (const QString leftOut = attachment.leftOut(); !leftOut.isEmpty())
        note(leftOut + u'.');
    return attachment;
} catch (const Error& error) {
    if (optional && dynamic_cast<const app::EmptyFile*>(&error) != nullptr)
        return {};
    fail("{}: {}", label(name), error.what());
}

} // namespace

std::string attachedText(const std::vector<std::string>& files, bool takesPipe) {
    app::Attachments attachments;
    for (const std::string& name : files)
        attachments << readAndReport(name);
    if (takesPipe && std::ranges::count(files, "-") == 0)
        if (const app::Attachment piped = readAndReport("-", true); !piped.text.isEmpty())
            attachments << piped;
    return app::promptText(attachments, {}).toStdString();
}

void readDocument(const Arguments& arguments) {
    const app::Attachment attachment = readAndReport(arguments.file);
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
