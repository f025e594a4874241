#include "app/content/markdown.h"

#include "app/content/repairs/shield.h"

#include <QCoreApplication>
#include <QRegularExpression>
#include <QTextDocumentFragment>
#include <QUrl>
#include <md4c.h>

namespace parlor::app {
namespace {

constexpr unsigned parserFlags = MD_DIALECT_GITHUB | MD_FLAG_NOHTML;

/// A line is laid out whole for each token, so one this long ends with its sentence, or at worst with its word.
constexpr qsizetype longLine = 1500;
constexpr qsizetype longestLine = 2000;

QString decodedEntity(const QString& entity) {
    const QString text = QTextDocumentFragment::fromHtml("<pre>" + entity + "</pre>").toPlainText();
    return text.isEmpty() || !(text[0].isPrint() || text[0].isSurrogate()) ? entity : text;
}

bool mayOpen(const QString& address) {
    const QString scheme = QUrl(address).scheme();
    return scheme == u"http" || scheme == u"https" || scheme == u"mailto";
}

Qt::Alignment alignmentOf(MD_ALIGN align) {
    return align == MD_ALIGN_RIGHT ? Qt::AlignRight : align == MD_ALIGN_CENTER ? Qt::AlignHCenter : Qt::AlignLeft;
}

/// Flattens md4c's tree of callbacks into lines.
class Builder {
public:
    explicit Builder(const Shielded& source) : source_(source.markdown), formulas_(source.formulas) {}

    Blocks blocks;

    void enterBlock(MD_BLOCKTYPE type, const void* detail) {
        inLine_ = false;
        switch (type) {
        case MD_BLOCK_QUOTE:
            placeMarker();
            nesting_ += Shape::inQuote;
            break;
        case MD_BLOCK_UL:
        case MD_BLOCK_OL:
            placeMarker();
            numbers_ << (type == MD_BLOCK_OL ? qint64(static_cast<const MD_BLOCK_OL_DETAIL*>(detail)->start) : bullets);
            nesting_ += Shape::inList;
            break;
        case MD_BLOCK_LI:
            marker_ = nextMarker(*static_cast<const MD_BLOCK_LI_DETAIL*>(detail));
            break;
        case MD_BLOCK_H:
            open({.kind = Shape::Heading, .headingLevel = int(static_cast<const MD_BLOCK_H_DETAIL*>(detail)->level)});
            break;
        case MD_BLOCK_HR:
            placeMarker();
            open({.kind = Shape::Rule});
            // An empty line after a table would get no height.
            add(" ");
            break;
        case MD_BLOCK_CODE:
            placeMarker();
            open({.kind = Shape::Code, .language = textOf(static_cast<const MD_BLOCK_CODE_DETAIL*>(detail)->lang)});
            break;
        case MD_BLOCK_TABLE:
            placeMarker();
            open({.kind = Shape::Table});
            break;
        case MD_BLOCK_TH:
            blocks.last().shape.columns << alignmentOf(static_cast<const MD_BLOCK_TD_DETAIL*>(detail)->align);
            [[fallthrough]];
        case MD_BLOCK_TD:
            blocks.last().cells.emplaceBack();
            inLine_ = true;
            break;
        default:
            break;
        }
    }

    void leaveBlock(MD_BLOCKTYPE type, const void*) {
        if (type == MD_BLOCK_LI)
            placeMarker();
        if (type == MD_BLOCK_UL || type == MD_BLOCK_OL)
            numbers_.removeLast();
        if (type == MD_BLOCK_UL || type == MD_BLOCK_OL || type == MD_BLOCK_QUOTE)
            nesting_.chop(1);
        if (type == MD_BLOCK_TH || type == MD_BLOCK_TD)
            breakCellLines();
        if (type == MD_BLOCK_CODE)
            readMathsFence();
        spans_.resize(1);
        inLine_ = false;
        lineEnded_ = false;
    }

    void enterSpan(MD_SPANTYPE type, const void* detail) {
        Run span = spans_.last();
        span.text.clear();
        span.style |= type == MD_SPAN_EM       ? Run::Italic
                      : type == MD_SPAN_STRONG ? Run::Bold
                      : type == MD_SPAN_DEL    ? Run::Struck
                      : type == MD_SPAN_CODE   ? Run::Code
                      : type == MD_SPAN_IMG    ? Run::Picture
                                               : 0;
        if (type == MD_SPAN_A || type == MD_SPAN_IMG) {
            const QString address = textOf(type == MD_SPAN_A ? static_cast<const MD_SPAN_A_DETAIL*>(detail)->href
                                                             : static_cast<const MD_SPAN_IMG_DETAIL*>(detail)->src);
            if (mayOpen(address))
                span.link = QString::fromLatin1(QUrl(address).toEncoded());
            else if (type == MD_SPAN_A && !address.isEmpty())
                span.text = " (" + address + ")";
        }
        spans_ << span;
        if (type == MD_SPAN_IMG) {
            add(u'[' + QCoreApplication::translate("Markdown", "Image") + ": ");
            spans_.last().text = "]";
        }
    }

    void leaveSpan(MD_SPANTYPE, const void*) {
        // md4c 0.4 can close a span that it never opened, where emphasis crosses the end of an address.
        if (spans_.size() == 1)
            return;
        add(spans_.last().text);
        spans_.removeLast();
    }

    void addText(MD_TEXTTYPE type, QByteArrayView bytes) {
        QString text = QString::fromUtf8(bytes).remove(Shielded::filler);
        if (inLine_ && blocks.last().shape.kind == Shape::Code) {
            if (std::exchange(lineEnded_, text == u"\n"))
                open({.kind = Shape::Code, .opens = false});
            if (!lineEnded_) {
                restoreTabs(bytes.data());
                if (isInSource(bytes.data()))
                    afterCode_ = QByteArrayView(bytes.end(), source_.end());
                append(blocks.last().runs, {text});
            }
        } else if (type == MD_TEXT_BR || type == MD_TEXT_SOFTBR) {
            lineEnded_ = true;
        } else if (type == MD_TEXT_ENTITY) {
            add(decodedEntity(text));
        } else {
            // A bar is escaped for the table's sake, even in code.
            if (type == MD_TEXT_CODE && inTable())
                text.replace("\\|", "|");
            const QStringList parts = text.split(Shielded::mark);
            for (qsizetype i = 0; i < parts.size(); ++i) {
                if (i % 2 == 0)
                    add(parts[i]);
                else
                    addFormula(formulas_.value(parts[i].toInt()));
            }
        }
    }

private:
    static constexpr qint64 bullets = -1;

    static void append(Runs& runs, const Run& run) {
        if (!runs.isEmpty() && runs.last().style == run.style && runs.last().link == run.link &&
            !(run.style & Run::Maths))
            runs.last().text += run.text;
        else
            runs << run;
    }

    QString textOf(const MD_ATTRIBUTE& attribute) const {
        QStringList parts = QString::fromUtf8(attribute.text, attribute.size).split(Shielded::mark);
        for (qsizetype i = 1; i < parts.size(); i += 2)
            parts[i] = formulas_.value(parts[i].toInt()).typed;
        return parts.join(QString()).remove(Shielded::filler).replace("&amp;", "&");
    }

    bool isInSource(const char* text) const {
        return !std::less()(text, source_.begin()) && std::less()(text, source_.end());
    }

    /// md4c turns the indent of code into spaces, which would break a copied Makefile. `text` follows the indent.
    void restoreTabs(const char* text) {
        Runs& line = blocks.last().runs;
        if (line.isEmpty() || !isInSource(text))
            return;
        const QByteArrayView before = source_.first(text - source_.begin());
        const QByteArrayView indent = before.sliced(before.lastIndexOf('\n') + 1);
        if (!indent.contains('\t') || !line[0].text.trimmed().isEmpty())
            return;
        QList<qsizetype> columns{0};
        for (const char space : indent)
            columns << (space == '\t' ? (columns.last() / 4 + 1) * 4 : columns.last() + 1);
        const qsizetype start = columns.indexOf(columns.last() - line[0].text.size());
        if (start >= 0)
            line[0].text = QString::fromUtf8(indent.sliced(start));
    }

    QString nextMarker(const MD_BLOCK_LI_DETAIL& item) {
        const qint64 number = numbers_.last() == bullets ? bullets : numbers_.last()++;
        if (item.is_task)
            return item.task_mark == ' ' ? "☐" : "✓";
        if (number != bullets)
            return QString::number(number) + u'.';
        return numbers_.size() % 2 == 1 ? "•" : "◦";
    }

    /// Gives a line of its own to the marker of an item that does not start with text.
    void placeMarker() {
        if (!marker_.isEmpty())
            open({});
        inLine_ = false;
    }

    void open(Shape shape) {
        shape.nesting = nesting_;
        shape.marker = std::exchange(marker_, {});
        blocks.append({std::move(shape)});
        inLine_ = true;
        lineLength_ = 0;
    }

    bool inTable() const { return inLine_ && blocks.last().shape.kind == Shape::Table; }

    /// A displayed formula that starts a line is centred, until more than punctuation follows it there.
    void addFormula(const Formula& formula) {
        if (formula.displayed && !formula.latex.isEmpty() && (!inLine_ || lineEnded_) && marker_.isEmpty()) {
            open({.kind = Shape::Formula});
            lineEnded_ = false;
        }
        continueLine();
        const unsigned style = spans_.last().style | Run::Maths | (formula.displayed ? Run::Displayed : 0);
        Run run{formula.typed, style, spans_.last().link, formula.latex};
        run.text.replace(u'\n', QChar::LineSeparator);
        // A \| without a partner, in the formula or in its brackets, is a plain bar that was escaped for the table's
        // sake. In pairs they make a norm.
        static const QRegularExpression lone(R"((?|(^[^|]*)\\\|(?=[^|]*$)|(\([^()|]*)\\\|(?=[^()|]*\))))");
        if (inTable())
            run.latex.replace(lone, "\\1|");
        append(inTable() ? blocks.last().cells.last() : blocks.last().runs, run);
        lineLength_ += std::min<qsizetype>(run.text.size(), 40);
    }

    /// GitHub's third way to display a formula. It is code until it is closed, or it would be typeset at every length.
    void readMathsFence() {
        qsizetype first = blocks.size() - 1;
        while (!blocks[first].shape.opens)
            --first;
        if (blocks[first].shape.language != u"math" || !(afterCode_.contains("```") || afterCode_.contains("~~~")))
            return;
        QStringList lines;
        for (qsizetype i = first; i < blocks.size(); ++i)
            lines << blocks[i].code();
        blocks.resize(first);
        inLine_ = lineEnded_ = false;
        const QString latex = lines.join(u'\n');
        addFormula({"$$\n" + latex + "\n$$", latex, true});
    }

    void continueLine() {
        if (!inLine_ || (lineEnded_ && blocks.last().shape.kind == Shape::Formula))
            open({});
        else if (lineEnded_)
            open({.kind = blocks.last().shape.kind, .opens = false, .headingLevel = blocks.last().shape.headingLevel});
        lineEnded_ = false;
    }

    void add(const QString& text) {
        static const QRegularExpression sentenceEnd(R"([.!?] |[。！？])");
        if (text.isEmpty())
            return;
        continueLine();
        if (blocks.last().shape.kind == Shape::Formula &&
            std::ranges::any_of(text, [](QChar c) { return c.isLetter(); }))
            blocks.last().shape.kind = Shape::Text;

        Run run{text, spans_.last().style, spans_.last().link};
        while (!inTable() && lineLength_ + run.text.size() > longLine) {
            const qsizetype limit = std::max<qsizetype>(longestLine - lineLength_, 0);
            qsizetype cut =
                sentenceEnd.match(run.text.left(limit), std::max<qsizetype>(longLine - lineLength_, 0)).capturedEnd();
            if (cut < 0)
                cut = run.text.indexOf(u' ', limit) + 1;
            if (cut == 0 || cut == run.text.size()) {
                lineEnded_ = cut != 0;
                break;
            }
            append(blocks.last().runs, {run.text.left(cut), run.style, run.link});
            run.text.remove(0, cut);
            open({.opens = false});
        }
        append(inTable() ? blocks.last().cells.last() : blocks.last().runs, run);
        lineLength_ += run.text.size();
    }

    /// A table's cell has no other way to hold two lines.
    void breakCellLines() {
        static const QRegularExpression tag(" *<br ?/?> *", QRegularExpression::CaseInsensitiveOption);
        for (Run& run : blocks.last().cells.last()) {
            if (!(run.style & (Run::Code | Run::Maths)) && run.text.contains(u'<'))
                run.text.replace(tag, QChar(QChar::LineSeparator));
        }
    }

    QByteArrayView source_;
    /// What follows the last line of code so far.
    QByteArrayView afterCode_;
    QList<Formula> formulas_;
    QByteArray nesting_;
    /// The next number of each open list, or `bullets`.
    QList<qint64> numbers_;
    QString marker_;
    /// The open spans, each with the text that closes it.
    Runs spans_{Run{}};
    bool inLine_ = false;
    bool lineEnded_ = false;
    qsizetype lineLength_ = 0;
};

template <auto method>
constexpr auto callback = [](auto type, void* detail, void* builder) {
    (static_cast<Builder*>(builder)->*method)(type, detail);
    return 0;
};

} // namespace

Blocks parseMarkdown(const QString& markdown) {
    const auto addText = [](MD_TEXTTYPE type, const char* text, MD_SIZE size, void* builder) {
        static_cast<Builder*>(builder)->addText(type, QByteArrayView(text, size));
        return 0;
    };
    const MD_PARSER parser{
        .abi_version = 0,
        .flags = parserFlags,
        .enter_block = callback<&Builder::enterBlock>,
        .leave_block = callback<&Builder::leaveBlock>,
        .enter_span = callback<&Builder::enterSpan>,
        .leave_span = callback<&Builder::leaveSpan>,
        .text = addText,
        .debug_log = nullptr,
        .syntax = nullptr,
    };
    const Shielded shielded = shield(markdown, parserFlags);
    Builder builder(shielded);
    md_parse(shielded.markdown.constData(), shielded.markdown.size(), &parser, &builder);
    return builder.blocks;
}

} // namespace parlor::app
