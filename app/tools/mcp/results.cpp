#include "app/tools/mcp/results.h"

#include "app/tools/mcp/support.h"

#include <QStringList>

namespace parlor::app::mcp {
namespace {

constexpr qsizetype mostPictures = 16;

/// The brackets are for the model, and so are not translated.
class ResultReader {
public:
    void read(const Json& item) {
        const QString type = textIn(item, "type");
        if (type == "text")
            texts << textIn(item, "text");
        else if (type == "image")
            readPicture(textIn(item, "data"));
        else if (type == "resource")
            readResource(memberOf(item, "resource"));
        else if (type == "resource_link")
            texts << "[Link: " + describe(item, {"name", "uri", "description"}) + u']';
        else
            leaveOut(describe(item, {"type", "mimeType"}));
    }

    QStringList texts;
    QList<PictureFile> pictures;

private:
    static QString describe(const Json& item, std::initializer_list<const char*> keys) {
        QStringList facts;
        for (const char* key : keys)
            if (const QString fact = textIn(item, key); !fact.isEmpty())
                facts << fact.left(2000);
        return facts.isEmpty() ? "content of an unknown kind" : facts.join(", ");
    }

    void leaveOut(const QString& what) { texts << "[Left out: " + what + u']'; }

    void readPicture(const QString& base64) {
        if (pictures.size() == mostPictures)
            return leaveOut(QString("a picture after the first %1").arg(mostPictures));
        try {
            pictures << PictureFile(QByteArray::fromBase64(base64.toLatin1()));
        } catch (const BadPicture& error) {
            leaveOut("a picture. " + QString::fromUtf8(error.what()));
        }
    }

    void readResource(const Json& resource) {
        if (resource.contains("text"))
            texts << "[Resource: " + describe(resource, {"uri"}) + "]\n" + textIn(resource, "text");
        else if (textIn(resource, "mimeType").startsWith("image/"))
            readPicture(textIn(resource, "blob"));
        else
            leaveOut("a file, " + describe(resource, {"uri", "mimeType"}));
    }
};

bool isRepeated(const Json& structured, const QByteArray& compact, const QStringList& texts) {
    if (texts.isEmpty())
        return false;
    // The SDKs wrap whatever is not an object in one, and give the bare value as the text.
    if (structured.is_object() && structured.size() == 1) {
        const auto only = structured.begin();
        const QString whole = texts.join(u'\n');
        const auto isInText = [&](const Json& value) {
            return value.is_string() && whole == QString::fromStdString(value.get<std::string>());
        };
        if (only.key() == "result" || isInText(*only))
            return true;
    }
    return std::ranges::any_of(texts, [&](const QString& text) {
        try {
            return bytesOf(parseJson({}, text.toUtf8())) == compact;
        } catch (const Error&) {
            return false;
        }
    });
}

} // namespace

ToolResult resultFrom(const Json& result) {
    const QString type = textIn(result, "resultType");
    if (type == "input_required")
        refuse(Text::tr("It asked for more input during the call, which Parlor does not give."));
    const Json& content = memberOf(result, "content");
    if ((!type.isEmpty() && type != "complete") || (!content.is_array() && !content.is_null()))
        refuse(Text::tr("Its result is of a kind that Parlor does not know."));
    ResultReader reader;
    QStringList plainTexts;
    for (const Json& item : content) {
        reader.read(item);
        if (textIn(item, "type") == "text" && !reader.texts.last().isEmpty())
            plainTexts << reader.texts.last();
    }
    if (const Json& structured = memberOf(result, "structuredContent"); !structured.is_null())
        if (const QByteArray compact = bytesOf(structured); !isRepeated(structured, compact, plainTexts))
            reader.texts << QString::fromUtf8(compact);
    return {reader.texts.join(u'\n'), reader.pictures, isTrueIn(result, "isError")};
}

} // namespace parlor::app::mcp
