#include "app/content/highlighter.h"

#include "app/content/script_thread.h"
#include "app/storage/shared_data.h"

#include <QColor>
#include <QFile>
#include <QHash>
#include <QJSEngine>
#include <QPromise>
#include <QRegularExpression>
#include <memory>

namespace parlor::app {
namespace {

constexpr qsizetype longestCode = 60'000;

QString kindOf(const QString& cssClass) {
    static const QHash<QString, QString> kinds = [] {
        QHash<QString, QString> all;
        for (const QString& names :
             QStringList{"keyword selector-tag meta-keyword doctag template-tag deletion",
                         "string regexp meta-string addition link", "number literal symbol bullet", "comment quote",
                         "name title section attr attribute selector-id selector-class",
                         "type built_in builtin-name meta variable template-variable"}) {
            for (const QString& name : names.split(u' '))
                all["hljs-" + name] = names.section(u' ', 0, 0);
        }
        return all;
    }();
    return kinds.value(cssClass);
}

/// highlight.js answers in HTML that has only spans and entities.
CodeTokens tokensOf(const QString& html) {
    static const QRegularExpression piece(R"re(<span class="([^"]*)">|(</span>)|(&\w+;)|(\n)|[^<&\n]+)re");
    CodeTokens lines(1);
    QStringList kinds{QString()};
    int column = 0;
    for (const QRegularExpressionMatch& match : piece.globalMatch(html)) {
        if (match.hasCaptured(1)) {
            const QString kind = kindOf(match.captured(1));
            kinds << (kind.isEmpty() && match.captured(1) != u"hljs-subst" ? kinds.last() : kind);
        } else if (match.hasCaptured(2)) {
            kinds.resize(std::max<qsizetype>(kinds.size() - 1, 1));
        } else if (match.hasCaptured(4)) {
            lines.emplaceBack();
            column = 0;
        } else {
            const int length = match.hasCaptured(3) ? 1 : int(match.capturedLength());
            if (!kinds.last().isEmpty())
                lines.last().append({column, length, kinds.last()});
            column += length;
        }
    }
    return lines;
}

/// Lives on the highlighter's thread.
struct Script : QObject {
    Highlighter highlighter;
};

} // namespace

QVariantMap tokenColours(bool dark) {
    const auto colour = [dark](QRgb onLight, QRgb onDark) { return QColor(dark ? onDark : onLight); };
    return {{"comment", colour(0x77736b, 0x8d9194)}, {"keyword", colour(0x9339a8, 0xd9a0e8)},
            {"string", colour(0x26753a, 0x8fd0a0)},  {"number", colour(0xad4f10, 0xf0ab78)},
            {"name", colour(0x1f5fb5, 0x86b9f2)},    {"type", colour(0x86620a, 0xe3c57d)}};
}

Highlighter::Highlighter() = default;

Highlighter::~Highlighter() = default;

CodeTokens Highlighter::run(const QString& language, const QString& code) {
    if (!engine_)
        load();
    if (code.size() > longestCode || !highlight_.isCallable())
        return {};
    const QJSValue html = highlight_.call({language, code});
    return html.isString() ? tokensOf(html.toString()) : CodeTokens();
}

void Highlighter::load() {
    excuseMinifiedScripts();
    engine_ = std::make_unique<QJSEngine>();
    QFile file(findSharedData(
        {"javascript/highlight.js/highlight.min.js", "../lib/node_modules/@highlightjs/cdn-assets/highlight.min.js"}));
    if (!file.exists() || !file.open(QIODevice::ReadOnly)) {
        qInfo("Code is not coloured, since highlight.js is not installed");
        return;
    }
    engine_->evaluate("var window = this, self = this, console = {log() {}, warn() {}, error() {}};");
    engine_->evaluate(QString::fromUtf8(file.readAll()));
    highlight_ = engine_->evaluate(
        "(language, code) => hljs.getLanguage(language) && hljs.highlight(language, code, true).value");
}

QFuture<CodeTokens> highlight(const QString& language, const QString& code) {
    static auto* const script = static_cast<Script*>(startScriptThread("highlighter", new Script));
    const auto promise = std::make_shared<QPromise<CodeTokens>>();
    promise->start();
    QMetaObject::invokeMethod(script, [promise, language, code] {
        promise->addResult(script->highlighter.run(language, code));
        promise->finish();
    });
    return promise->future();
}

} // namespace parlor::app
