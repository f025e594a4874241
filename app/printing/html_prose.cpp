#include "app/printing/html_prose.h"

#include "app/content/run_writer.h"
#include "app/printing/html_text.h"

namespace parlor::app {
namespace {

/// A table with more may have its words broken to fit on paper.
constexpr qsizetype mostWholeColumns = 8;

QString colouredCode(const QString& line, const QList<CodeToken>& tokens) {
    QString html;
    qsizetype done = 0;
    for (const auto& [start, length, kind] : tokens) {
        html += asHtmlText(line.mid(done, start - done)) + "<span class=\"" + kind + "\">" +
                asHtmlText(line.mid(start, length)) + "</span>";
        done = start + length;
    }
    return html + asHtmlText(line.mid(done));
}

class ProseMarkup {
public:
    ProseMarkup(const Prose& prose, HtmlFormulas& formulas) : prose_(prose), formulas_(formulas) {}

    QString write() {
        const Blocks& blocks = prose_.blocks;
        for (qsizetype first = 0, end = 0; first < blocks.size(); first = end) {
            rightToLeft_ = blocks[first].runsRightToLeft().value_or(rightToLeft_);
            for (end = first + 1; end < blocks.size() && continues(blocks[first], blocks[end]);)
                ++end;
            enter(blocks[first].shape);
            writeLines(first, end);
        }
        leaveTo(0);
        return html_;
    }

private:
    bool continues(const Block& first, const Block& next) const {
        return !next.shape.opens && next.shape.kind == first.shape.kind &&
               next.runsRightToLeft().value_or(rightToLeft_) == rightToLeft_;
    }

    QString direction() const { return rightToLeft_ ? R"( dir="rtl")" : R"( dir="ltr")"; }

    void leaveTo(qsizetype depth) {
        while (open_.size() > depth) {
            const QString tag = open_.takeLast();
            html_ += (tag == u"blockquote" ? "</" : "</li></") + tag + ">\n";
        }
    }

    /// A marker starts an item of the innermost list.
    void enter(const Shape& shape) {
        const bool numbered = shape.marker.endsWith(u'.');
        const qsizetype item = shape.marker.isEmpty() ? -1 : shape.nesting.size() - 1;
        const auto tagAt = [&](qsizetype depth) -> QString {
            if (shape.nesting[depth] == Shape::inQuote)
                return "blockquote";
            return (depth == item ? numbered : open_.value(depth) == u"ol") ? "ol" : "ul";
        };
        qsizetype kept = 0;
        while (kept < std::min(open_.size(), shape.nesting.size()) && open_[kept] == tagAt(kept))
            ++kept;
        leaveTo(kept);
        if (item >= 0 && item < kept)
            html_ += "</li>";
        for (qsizetype depth = kept; depth < shape.nesting.size(); ++depth) {
            open_ << tagAt(depth);
            html_ += u'<' + open_.last() + direction() + (depth < TextStyle::deepestIndent ? ">" : " class=\"deep\">");
            if (depth != item && shape.nesting[depth] == Shape::inList)
                html_ += "<li>";
        }
        if (item >= 0 && numbered)
            html_ += "<li value=\"" + shape.marker.chopped(1) + "\">";
        else if (item >= 0)
            html_ += "<li style=\"list-style-type:'" + shape.marker + "&ensp;'\">";
    }

    void writeLines(qsizetype first, qsizetype end) {
        const Shape& shape = prose_.blocks[first].shape;
        const bool isCode = shape.kind == Shape::Code || shape.kind == Shape::TypedCode;
        QStringList lines;
        for (qsizetype i = first; i < end; ++i)
            lines << (isCode ? colouredCode(prose_.blocks[i].code(), prose_.tokens[i])
                             : markupOf(prose_.blocks[i].runs));

        switch (shape.kind) {
        case Shape::Text:
            // A last line that is empty would take no room.
            html_ += "<p" + direction() + (shape.opens ? ">" : " class=\"line\">") + lines.join("<br>") +
                     (lines.last().isEmpty() ? "<br></p>\n" : "</p>\n");
            break;
        case Shape::Heading:
            // The title and the speakers have the first two levels.
            html_ += QString("<h%1 class=\"level%2\"%3>%4</h%1>\n")
                         .arg(QString::number(std::min(shape.headingLevel + 2, 6)), QString::number(shape.headingLevel),
                              direction(), lines.join("<br>"));
            break;
        case Shape::Code:
            html_ += R"(<figure class="code" dir="ltr">)";
            if (!shape.language.isEmpty())
                html_ += "<figcaption>" + asHtmlText(shape.language) + "</figcaption>";
            html_ += "<pre><code>" + lines.join(u'\n') + "</code></pre></figure>\n";
            break;
        case Shape::TypedCode:
            html_ += "<pre dir=\"ltr\"><code>" + lines.join(u'\n') + "</code></pre>\n";
            break;
        case Shape::Formula:
            html_ += R"(<p class="displayed" dir="ltr">)" + lines.join("<br>") + "</p>\n";
            break;
        case Shape::Rule:
            html_ += "<hr>\n";
            break;
        case Shape::Table:
            writeTable(prose_.blocks[first]);
            break;
        }
    }

    void writeTable(const Block& table) {
        const qsizetype columns = table.shape.columns.size();
        html_ += QString(R"(<div class="table%1" dir="ltr"><table style="--columns:%2"><thead>)")
                     .arg(columns > mostWholeColumns ? " wide" : "", QString::number(columns));
        for (qsizetype i = 0; i < table.cells.size(); ++i) {
            const Qt::Alignment side = table.shape.columns[i % columns];
            const QString tag = i < columns ? "th" : "td";
            const bool rightToLeft = Block{{}, table.cells[i]}.runsRightToLeft().value_or(false);
            html_ += (i % columns == 0 ? "<tr><" : "<") + tag + (rightToLeft ? " dir=\"rtl\"" : "") +
                     (side == Qt::AlignLeft    ? ">"
                      : side == Qt::AlignRight ? " class=\"right\">"
                                               : " class=\"centre\">") +
                     markupOf(table.cells[i]) + "</" + tag + u'>';
            if ((i + 1) % columns == 0)
                html_ += i < columns ? "</tr></thead><tbody>\n" : "</tr>\n";
        }
        html_ += "</tbody></table></div>\n";
    }

    QString markupOf(const Runs& runs) {
        static const QList<std::pair<Run::Style, QString>> tags{{Run::Code, "code"},
                                                                {Run::Picture, "mark"},
                                                                {Run::Struck, "s"},
                                                                {Run::Italic, "em"},
                                                                {Run::Bold, "strong"}};
        QString html;
        for (const Run& run : runs) {
            QString text =
                run.typeset ? formulas_.markupOf(run) : asHtmlText(run.text).replace(QChar::LineSeparator, "<br>");
            for (const auto& [style, tag] : tags) {
                if (run.style & style)
                    text = QString("<%1>%2</%1>").arg(tag, text);
            }
            html += run.link.isEmpty() ? text : "<a href=\"" + asHtmlText(run.link) + "\">" + text + "</a>";
        }
        return html;
    }

    const Prose& prose_;
    HtmlFormulas& formulas_;
    QString html_;
    /// The tags of the lists and quotes around the last line.
    QStringList open_;
    bool rightToLeft_ = false;
};

} // namespace

QString htmlOf(const Prose& prose, HtmlFormulas& formulas) {
    return ProseMarkup(prose, formulas).write();
}

} // namespace parlor::app
