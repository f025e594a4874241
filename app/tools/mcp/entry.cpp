#include "app/tools/mcp/entry.h"

#include "app/tools/mcp/support.h"

#include <QRegularExpression>

namespace parlor::app::mcp {
namespace {

/// A port or a switch is often written without quotes.
QString settingOf(const Json& value, const char* key) {
    if (value.is_null())
        return {};
    if (value.is_structured())
        refuse(Text::tr("Its \"%1\" has a list or an object where a text belongs.").arg(key));
    QString text = value.is_string() ? QString::fromStdString(value.get<std::string>()) : bytesOf(value);
    static const QRegularExpression placeholder(R"(\$\{((input|env):[^}]*|workspaceFolder|userHome)\})");
    if (const QRegularExpressionMatch found = placeholder.match(text); found.hasMatch())
        refuse(Text::tr("Its \"%1\" has the placeholder %2. Put the value in its place.").arg(key, found.captured()));
    if (text.contains(QChar::Null))
        refuse(Text::tr("Its \"%1\" has a zero character.").arg(key));
    return text;
}

QMap<QString, QString> settingsIn(const Json& entry, const char* key) {
    const Json& object = memberOf(entry, key);
    if (!object.is_object() && !object.empty())
        refuse(Text::tr("Its \"%1\" must be an object, such as {\"NAME\": \"value\"}.").arg(key));
    QMap<QString, QString> settings;
    for (auto member = object.begin(); member != object.end(); ++member)
        if (!member->is_null())
            settings.insert(QString::fromStdString(member.key()), settingOf(*member, key));
    return settings;
}

void readProgram(Entry& entry, const Json& json) {
    if (const Json& given = memberOf(json, "args"); !given.is_array() && !given.is_null())
        refuse(Text::tr("Its \"args\" must be a list, such as [\"-y\", \"name\"]."));
    for (const Json& argument : arrayIn(json, "args"))
        entry.arguments << settingOf(argument, "args");
    entry.environment = settingsIn(json, "env");
    entry.folder = settingOf(memberOf(json, "cwd"), "cwd");
}

void readEndpoint(Entry& entry, const Json& json, const QString& address) {
    entry.url = QUrl(address);
    if (!entry.url.isValid() || entry.url.host().isEmpty() ||
        (entry.url.scheme() != "http" && entry.url.scheme() != "https")) {
        entry.url.clear();
        refuse(Text::tr("Its \"url\" must be an address that starts with http:// or https://."));
    }
    entry.headers = settingsIn(json, "headers");
    static const QRegularExpression control(R"([\x00-\x08\x0A-\x1F\x7F])");
    for (auto header = entry.headers.cbegin(); header != entry.headers.cend(); ++header) {
        if (!isHeaderName(header.key()))
            refuse(Text::tr("One of its \"headers\" has a name with a space, a colon or the like."));
        if (header->contains(control))
            refuse(Text::tr("Its header %1 has a line break or another control character.").arg(header.key()));
    }
}

void readEntry(Entry& entry, const Json& json) {
    entry.command = settingOf(memberOf(json, "command"), "command").trimmed();
    QString address;
    for (const char* key : {"url", "serverUrl", "httpUrl"})
        if (address.isEmpty())
            address = settingOf(memberOf(json, key), key).trimmed();
    if (entry.command.isEmpty() && address.isEmpty())
        refuse(Text::tr("It needs a \"command\" or a \"url\"."));
    if (!entry.command.isEmpty() && !address.isEmpty())
        refuse(Text::tr("It has both a \"command\" and a \"url\". Keep one."));
    if (address.isEmpty())
        readProgram(entry, json);
    else
        readEndpoint(entry, json, address);
}

QByteArray fingerprintOf(const Entry& entry) {
    Json lists;
    for (const QStringList& list :
         {QStringList{entry.command, entry.folder, entry.url.toString(QUrl::FullyEncoded), entry.problem},
          entry.arguments, entry.environment.keys(), entry.environment.values(), entry.headers.keys(),
          entry.headers.values()})
        lists.push_back((QString::number(list.size()) + list.join(QChar::Null).prepend(u' ')).toStdString());
    return hashOf(lists);
}

} // namespace

Entry Entry::from(const QString& name, const Json& json) {
    Entry entry;
    entry.name = name;
    try {
        if (name.trimmed().isEmpty())
            refuse(Text::tr("It needs a name."));
        readEntry(entry, json);
    } catch (const Error& error) {
        entry.problem = QString::fromUtf8(error.what());
    }
    entry.fingerprint = fingerprintOf(entry);
    return entry;
}

QString Entry::launch() const {
    // Some services put the key in the path.
    static const QRegularExpression key(R"((?=[^/]*\d)[^/]{24,})");
    if (command.isEmpty())
        return url.isEmpty() ? QString() : originOf(url) + url.path().replace(key, "…");
    QStringList words = QStringList(command) + arguments;
    for (QString& word : words)
        if (word.isEmpty() || word.contains(u' '))
            word = u'"' + word + u'"';
    return words.join(u' ');
}

bool isHeaderName(const QString& name) {
    static const QRegularExpression token(R"(\A[-!#$%&'*+.^_`|~0-9A-Za-z]+\z)");
    return name.contains(token);
}

QString originOf(const QUrl& url) {
    return url.toString(QUrl::RemoveUserInfo | QUrl::RemovePath | QUrl::RemoveQuery | QUrl::RemoveFragment);
}

} // namespace parlor::app::mcp
