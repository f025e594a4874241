#include "app/tools/mcp/config_file.h"

#include "app/storage/saving.h"
#include "app/tools/mcp/snippet.h"
#include "app/tools/mcp/support.h"

#include <QFile>
#include <QStringDecoder>

namespace parlor::app::mcp {
namespace {

class ConfigDocument {
public:
    ConfigDocument(const QString& label, const QByteArray& contents) {
        QStringDecoder decode(QStringConverter::encodingForData(contents, u'{').value_or(QStringConverter::Utf8));
        const TidyJson tidy = tidied(decode(contents));
        if (decode.hasError())
            refuse(Text::tr("%1 is not in UTF-8. Save it in that encoding.").arg(label));
        hasComments_ = tidy.hadComments;
        whole_ = tidy.text.trimmed().isEmpty() ? Json::object() : parseJson(label, tidy.text);
        const bool hasBareServers = std::any_of(whole_.begin(), whole_.end(), [](const Json& member) {
            return member.contains("command") || member.contains("url");
        });
        servers_ = serversIn(whole_);
        if (servers_ == nullptr && whole_.is_object() && !hasBareServers && !whole_.contains("command"))
            servers_ = &(whole_["mcpServers"] = Json::object());
        if (servers_ == nullptr || !servers_->is_object())
            refuse(Text::tr("%1 must have the shape {\"mcpServers\": {\"name\": {…}}}.").arg(label));
    }
    Q_DISABLE_COPY_MOVE(ConfigDocument)

    Json& servers() { return *servers_; }

    void saveAs(const QString& path) const {
        if (hasComments_)
            refuse(Text::tr("%1 has comments, which would be lost. Change it in an editor.").arg(path));
        saveFile(path, bytesOf(whole_, 2) + '\n');
    }

private:
    Json whole_;
    Json* servers_ = nullptr;
    bool hasComments_ = false;
};

} // namespace

QByteArray contentsOf(const QString& path) {
    QFile file(path);
    if (!file.exists())
        return {};
    if (!file.open(QIODevice::ReadOnly))
        refuse(Text::tr("%1 cannot be read: %2.").arg(path, file.errorString()));
    if (file.size() > mostMessageBytes)
        refuse(Text::tr("%1 has more than %2 MB.").arg(path).arg(mostMessageBytes / megabyte));
    return file.readAll();
}

QList<Entry> entriesOf(const QString& label, const QByteArray& contents) {
    ConfigDocument document(label, contents);
    QList<Entry> entries;
    for (auto server = document.servers().begin(); server != document.servers().end(); ++server)
        if (!isTrueIn(*server, "disabled"))
            entries << Entry::from(QString::fromStdString(server.key()), *server);
    return entries;
}

void addServers(const QString& path, const QString& snippet) {
    const Json added = serversOfSnippet(snippet);
    ConfigDocument document(path, contentsOf(path));
    for (auto server = added.begin(); server != added.end(); ++server) {
        const Entry entry = Entry::from(QString::fromStdString(server.key()), *server);
        if (!entry.problem.isEmpty())
            refuse(Text::tr("The server \"%1\" cannot be added. %2").arg(entry.name, entry.problem));
        if (isTrueIn(*server, "disabled"))
            refuse(Text::tr("The server \"%1\" is \"disabled\". Take that line out.").arg(entry.name));
        if (document.servers().contains(server.key()))
            refuse(Text::tr("There is a server named \"%1\" already. Remove it, or give this one another name.")
                       .arg(entry.name));
        document.servers()[server.key()] = *server;
    }
    document.saveAs(path);
}

void removeServer(const QString& path, const QString& name) {
    ConfigDocument document(path, contentsOf(path));
    if (document.servers().erase(name.toStdString()) > 0)
        document.saveAs(path);
}

} // namespace parlor::app::mcp
