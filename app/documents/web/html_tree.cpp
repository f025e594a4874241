#include "app/documents/web/html_tree.h"

#include "app/documents/refusal.h"

#include <libxml/HTMLparser.h>

#include <cstring>

namespace parlor::app {
namespace {

constexpr std::size_t mostHtmlDepth = 500;
constexpr int mostAttributes = 1000;

QString fromXml(const xmlChar* text) {
    return text != nullptr ? QString::fromUtf8(reinterpret_cast<const char*>(text)) : QString("");
}

/// libxml2 knows only HTML 4's elements, and would put what follows these inside them.
bool isVoid(const QString& name) {
    return name == u"wbr" || name == u"source" || name == u"track" || name == u"embed";
}

/// Takes libxml2's calls, which no exception may cross. Past a limit, it ends the input.
class TreeBuilder {
public:
    TreeBuilder(const QString& html, std::stop_token stop) : input_(html.toUtf8()), stop_(std::move(stop)) {}

    XmlNode tree() {
        [[maybe_unused]] static const bool isReady = (xmlInitParser(), true);
        const std::unique_ptr<htmlParserCtxt, void (*)(htmlParserCtxt*)> parser(htmlNewParserCtxt(),
                                                                                htmlFreeParserCtxt);
        parser_ = parser.get();
        parser->_private = this;
        htmlSAXHandler& calls = *parser->sax = {};
        calls.startElement = [](void* self, const xmlChar* name, const xmlChar** attributes) {
            of(self).open(fromXml(name), attributes);
        };
        calls.endElement = [](void* self, const xmlChar* name) { of(self).close(fromXml(name)); };
        calls.characters = calls.ignorableWhitespace = [](void* self, const xmlChar* text, int length) {
            of(self).addText(QString::fromUtf8(reinterpret_cast<const char*>(text), length));
        };
        const auto read = [](void* self, char* buffer, int room) {
            return static_cast<TreeBuilder*>(self)->feed(buffer, room);
        };
        htmlCtxtReadIO(parser_, read, nullptr, this, nullptr, "UTF-8",
                       HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET |
                           HTML_PARSE_IGNORE_ENC | static_cast<int>(XML_PARSE_HUGE));
        if (stop_.stop_requested())
            throw Cancelled();
        if (!excess_.isEmpty())
            throw Refusal(excess_ + u' ' + Refusal::tr("Print it as PDF, and attach that."));
        if (fed_ < input_.size())
            refuseAsDamaged();
        return std::move(root_);
    }

private:
    static TreeBuilder& of(void* parser) {
        return *static_cast<TreeBuilder*>(static_cast<htmlParserCtxt*>(parser)->_private);
    }

    int feed(char* buffer, int room) {
        // libxml2 compares each attribute with all before it. It keeps two places for each, and doubles their number.
        if (parser_->maxatts > 4 * (mostAttributes + 1))
            excess_ = Refusal::tr("It has an element with more than %L1 attributes.").arg(mostAttributes);
        if (!excess_.isEmpty() || stop_.stop_requested())
            return 0;
        const qsizetype count = std::min<qsizetype>(room, input_.size() - fed_);
        std::memcpy(buffer, input_.constData() + fed_, count);
        fed_ += count;
        return static_cast<int>(count);
    }

    bool hasRoom() {
        if (++nodes_ > mostNodes)
            excess_ = Refusal::tr("It has more than %L1 elements, attributes and texts.").arg(mostNodes);
        else if (open_.size() > mostHtmlDepth)
            excess_ = Refusal::tr("Its elements are nested more than %L1 deep.").arg(mostHtmlDepth);
        return excess_.isEmpty();
    }

    void open(const QString& qualifiedName, const xmlChar** attributes) {
        if (!hasRoom())
            return;
        XmlNode node{qualifiedName.section(u':', -1), {}, {}, {}};
        for (; attributes != nullptr && *attributes != nullptr && hasRoom(); attributes += 2)
            if (const QString name = fromXml(attributes[0]); name != u"src" && !name.startsWith(u"data-"))
                node.attributes.append({}, name, fromXml(attributes[1]));
        XmlNode& parent = *open_.back();
        parent.children.push_back(std::move(node));
        openFormulas_ += parent.children.back().name == u"math" ? 1 : 0;
        open_.push_back(isVoid(qualifiedName) ? &parent : &parent.children.back());
    }

    void close(const QString& qualifiedName) {
        if (!excess_.isEmpty() || open_.size() == 1)
            return;
        openFormulas_ -= open_.back()->name == u"math" && !isVoid(qualifiedName) ? 1 : 0;
        open_.pop_back();
    }

    void addText(const QString& text) {
        XmlNode& parent = *open_.back();
        if (openFormulas_ > 0)
            parent.text += text;
        else if (!parent.children.empty() && !parent.children.back())
            parent.children.back().text += text;
        else if (hasRoom())
            parent.children.push_back({{}, {}, text, {}});
    }

    QByteArray input_;
    std::stop_token stop_;
    htmlParserCtxt* parser_ = nullptr;
    qsizetype fed_ = 0;
    XmlNode root_;
    std::vector<XmlNode*> open_{&root_};
    int openFormulas_ = 0;
    int nodes_ = 0;
    QString excess_; ///< The limit that it is past.
};

} // namespace

XmlNode parseHtml(const QString& html, const std::stop_token& stop) {
    return TreeBuilder(html, stop).tree();
}

} // namespace parlor::app
