#include "app/printing/html.h"

#include "app/printing/html_prose.h"
#include "app/printing/html_text.h"
#include "app/printing/palette.h"
#include "engine/base/fail.h"

#include <QFile>

namespace parlor::app {
namespace {

constexpr auto pageStart = R"(<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%1</title>
<style>
%2</style>
</head>
<body>
<header><h1 dir="auto">%1</h1><p>%3</p></header>
<main>
)";

QString colourRule(bool dark) {
    QString rule = dark ? ":root { color-scheme: dark;" : ":root { color-scheme: light;";
    const QVariantMap colours = printedColours(dark);
    for (const auto& [name, colour] : colours.asKeyValueRange())
        rule += " --" + name + ": " + colour.value<QColor>().name() + u';';
    return rule + " }";
}

QString styleSheet() {
    QFile file(":/printing/chat.css");
    if (!file.open(QIODevice::ReadOnly))
        fail("The page's style sheet cannot be read: {}.", file.errorString().toStdString());
    return colourRule(false) + "\n@media screen and (prefers-color-scheme: dark) { " + colourRule(true) + " }\n" +
           QString::fromUtf8(file.readAll());
}

QString markupOfPiece(const Turn::Piece& piece, HtmlFormulas& formulas) {
    return std::visit(
        Cases{[&](const Prose& prose) -> QString {
                  return "<div class=\"words\">\n" + htmlOf(prose, formulas) + "</div>\n";
              },
              [&](const Thinking& thinking) {
                  return QString("<details><summary>%1</summary><div>\n%2</div></details>\n")
                      .arg(asHtmlText(thinking.label), htmlOf(thinking.prose, formulas));
              },
              [](const NamedFile& file) {
                  return QString("<p class=\"note\">%1: <bdi>%2</bdi>%3</p>\n")
                      .arg(asHtmlText(file.label), asHtmlText(file.name),
                           file.summary.isEmpty() ? QString() : " · " + asHtmlText(file.summary));
              },
              [](const NamedPicture& picture) {
                  return QString("<figure class=\"picture\"><img alt=\"%1\" src=\"%2\">"
                                 "<figcaption class=\"note\"><bdi>%1</bdi></figcaption></figure>\n")
                      .arg(asHtmlText(picture.name), picture.file.dataUrl());
              },
              [](const Remark& remark) { return QString("<p class=\"note\">%1</p>\n").arg(asHtmlText(remark.text)); }},
        piece);
}

} // namespace

QByteArray toHtml(const Conversation& chat) try {
    const Manuscript manuscript = Manuscript::of(chat);
    HtmlFormulas formulas;
    QByteArray page =
        QString(pageStart).arg(asHtmlText(manuscript.title), styleSheet(), asHtmlText(manuscript.date)).toUtf8();
    for (const Turn& turn : manuscript.turns) {
        page += turn.typed ? "<section class=\"typed\">" : "<section>";
        page += "<h2><bdi>" + asHtmlText(turn.speaker).toUtf8() + "</bdi></h2>\n";
        for (const Turn::Piece& piece : turn.pieces)
            page += markupOfPiece(piece, formulas).toUtf8();
        page += "</section>\n";
    }
    return page + "</main>\n" + formulas.definitions().toUtf8() + "</body>\n</html>\n";
} catch (const std::bad_alloc&) {
    fail("There is not enough memory to make a web page of this chat.");
}

} // namespace parlor::app
