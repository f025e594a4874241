#include "app/tools/mcp/json.h"

#include "app/tools/mcp/support.h"
#include "engine/base/input_checks.h"

#include <QCryptographicHash>

namespace parlor::app::mcp {

Json parseJson(const QString& subject, const QByteArray& text) {
    constexpr JsonLimits limits{
        .bytes = mostMessageBytes, .values = 200'000, .members = 4000, .stretchBytes = mostMessageBytes};
    const std::string_view view(text.constData(), text.size());
    checkJson(subject.toStdString(), view, limits);
    // The parser would take it for the end.
    if (text.contains('\0'))
        refuse(Text::tr("%1 is not valid JSON: it holds a zero byte.").arg(subject));
    try {
        return Json::parse(withoutLoneSurrogates(view));
    } catch (const Json::exception& error) {
        const QString reason = QString::fromUtf8(error.what()).section("] ", 1).section("; last read", 0, 0);
        refuse(Text::tr("%1 is not valid JSON: %2.").arg(subject, reason.left(200)));
    }
}

QByteArray bytesOf(const Json& value, int indent) {
    return QByteArray::fromStdString(value.dump(indent, ' ', false, Json::error_handler_t::replace));
}

QByteArray hashOf(const Json& value) {
    return QCryptographicHash::hash(bytesOf(value), QCryptographicHash::Sha256).toHex();
}

const Json& memberOf(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found == object.end() ? none : *found;
}

const Json& arrayIn(const Json& object, const char* key) {
    static const Json none = Json::array();
    const Json& member = memberOf(object, key);
    return member.is_array() ? member : none;
}

QString textIn(const Json& object, const char* key) {
    const Json& member = memberOf(object, key);
    return member.is_string() ? QString::fromStdString(member.get_ref<const std::string&>()) : QString();
}

double numberIn(const Json& object, const char* key, double otherwise) {
    const Json& member = memberOf(object, key);
    return member.is_number() ? member.get<double>() : otherwise;
}

bool isTrueIn(const Json& object, const char* key) {
    const Json& member = memberOf(object, key);
    return member.is_boolean() && member.get<bool>();
}

} // namespace parlor::app::mcp
