#include "app/documents/attachment.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QRegularExpression>

namespace parlor::app {
namespace {

struct Text {
    Q_DECLARE_TR_FUNCTIONS(Attachment)
};

QList<int> chosenPages(const Attachment& attachment) {
    return parsePages(attachment.pages, attachment.pageCount).value_or(QList<int>());
}

const QStringList& useNames() {
    static const QStringList names{"whole", "passages", "parts", "excerpt"};
    return names;
}

const QStringList& detailNames() {
    static const QStringList names{"low", "standard", "high"};
    return names;
}

bool holdsPassages(const Attachment& attachment) {
    return attachment.use == Attachment::Use::Excerpt && attachment.instalment == 0;
}

} // namespace

QString Attachment::summary() const {
    QStringList parts;
    if (isPicture())
        parts << Text::tr("%1 × %2").arg(picture.size().width()).arg(picture.size().height());
    if (instalment > 0)
        parts << Text::tr("Part %L1").arg(instalment);
    else if (use != Use::Whole)
        parts << (use == Use::Instalments ? Text::tr("Part by part")
                  : use == Use::Passages  ? Text::tr("Searched")
                                          : Text::tr("Passages"));
    if (!lines.isEmpty())
        parts << (lines.toInt() > 0 ? Text::tr("Line %1") : Text::tr("Lines %1")).arg(lines);
    else if (pageCount > 0 && pages.isEmpty())
        parts << (pageCount == 1 ? Text::tr("1 page") : Text::tr("%L1 pages").arg(pageCount));
    else if (pageCount > 0)
        parts << (chosenPages(*this).size() == 1 ? Text::tr("Page %1 of %L2") : Text::tr("Pages %1 of %L2"))
                     .arg(pages)
                     .arg(pageCount);
    if (!encoding.isEmpty())
        parts << encoding;
    if (tokens > 0)
        parts << (tokensEstimated ? Text::tr("about %L1 tokens (estimate)") : Text::tr("%L1 tokens")).arg(tokens);
    return parts.join(" · ");
}

QString Attachment::caution() const {
    if (pageCount == 0)
        return {};
    const QList<QStringView> texts = QStringView(text).split(pageBreak);
    QList<int> blank = chosenPages(*this);
    blank.removeIf([&](int page) { return !texts.value(page - 1).isEmpty(); });
    if (blank.isEmpty())
        return {};
    return (blank.size() == 1 ? Text::tr("Page %1 has no text, so the model will not see it. If it is a scan, put the "
                                         "file through text recognition (OCR) first.")
                              : Text::tr("Pages %1 have no text, so the model will not see them. If they are scans, "
                                         "put the file through text recognition (OCR) first."))
        .arg(describePages(blank));
}

QString Attachment::leftOut() const {
    return omissions.on(chosenPages(*this)).description();
}

// The wording is part of every prompt that is rebuilt from a saved chat, so it is never translated.
QString Attachment::promptText() const {
    if (isPicture())
        return QString("[A picture that you cannot see: %1]").arg(name.simplified());
    QStringList parts;
    if (pageCount == 0) {
        parts << text;
    } else {
        const QList<QStringView> texts = QStringView(text).split(pageBreak);
        for (const int page : chosenPages(*this))
            if (const QStringView words = texts.value(page - 1); !words.isEmpty())
                parts << QString("[Page %1]\n%2").arg(QString::number(page), words);
    }
    return QString("<document name=\"%1\">\n%2\n</document>")
        .arg(name.simplified().replace(u'"', u'\''), parts.join("\n\n"));
}

QStringList Attachment::sections() const {
    constexpr qsizetype longest = 3000;
    const QString whole = promptText();
    QStringList pieces;
    QStringView rest = whole;
    while (rest.size() > longest) {
        const qsizetype lineEnd = rest.first(longest).lastIndexOf(u'\n');
        const qsizetype end = lineEnd >= 0 ? lineEnd : longest - (rest[longest].isLowSurrogate() ? 1 : 0);
        pieces << rest.first(end).toString();
        rest = rest.sliced(lineEnd >= 0 ? end + 1 : end);
    }
    return pieces << rest.toString();
}

Attachment Attachment::chosenPart() const {
    Attachment chosen = *this;
    if (!pages.isEmpty()) {
        const QStringList texts = text.split(pageBreak);
        QStringList kept(pageCount);
        for (const int page : chosenPages(*this))
            kept[page - 1] = texts.value(page - 1);
        chosen.text = kept.join(pageBreak);
        chosen.omissions = omissions.on(chosenPages(*this));
    }
    return chosen;
}

QJsonObject Attachment::details() const {
    if (isPicture())
        return {{"tokens", tokens}, {"detail", detailNames()[static_cast<int>(detail)]}};
    QJsonObject json{
        {"pageCount", pageCount}, {"pages", pages}, {"tokens", tokens}, {"tokensEstimated", tokensEstimated}};
    if (use != Use::Whole)
        json["use"] = useNames()[static_cast<int>(use)];
    if (use == Use::Excerpt) {
        json["lines"] = lines;
        json["part"] = instalment;
        json["next"] = next;
    }
    if (!encoding.isEmpty())
        json["encoding"] = encoding;
    if (!omissions.isEmpty())
        json["leftOut"] = omissions.toJson();
    return json;
}

Attachment Attachment::from(const QString& name, const QString& text, const QJsonObject& details) {
    const int pageCount = details["pageCount"].toInt() > 0 ? static_cast<int>(text.count(pageBreak)) + 1 : 0;
    const QString pages = details["pages"].toString();
    return {.name = name,
            .text = text,
            .pageCount = pageCount,
            .pages = parsePages(pages, pageCount) ? pages : QString(),
            .tokens = details["tokens"].toInt(),
            .tokensEstimated = details["tokensEstimated"].toBool(),
            .use = static_cast<Use>(std::max<qsizetype>(useNames().indexOf(details["use"].toString()), 0)),
            .lines = details["lines"].toString(),
            .instalment = details["part"].toInt(),
            .next = std::max<qint64>(details["next"].toInteger(), 0),
            .encoding = details["encoding"].toString(),
            .omissions = Omissions::fromJson(details["leftOut"].toArray())};
}

Attachment Attachment::from(const QString& name, const PictureFile& picture, const QJsonObject& details) {
    const qsizetype detail = detailNames().indexOf(details["detail"].toString());
    return {.name = name,
            .text = {},
            .tokens = details["tokens"].toInt(),
            .picture = picture,
            .detail = detail >= 0 ? static_cast<Detail>(detail) : Detail::Standard};
}

QVariantList toVariants(const Attachments& attachments) {
    QVariantList list;
    for (const Attachment& attachment : attachments)
        list << QVariant::fromValue(attachment);
    return list;
}

QString promptText(const Attachments& attachments, const QString& text) {
    QStringList parts;
    for (const Attachment& attachment : attachments)
        if (!attachment.isSearched())
            parts << attachment.promptText();
    if (std::ranges::any_of(attachments, holdsPassages))
        parts << "Those are passages from a longer text. Cite the page or lines that you use.";
    if (!text.isEmpty())
        parts << text;
    return parts.join("\n\n");
}

Message messageWithPictures(Attachments attachments, const QString& text) {
    Message message{"user", {}};
    for (const Attachment& attachment : std::as_const(attachments))
        if (attachment.isPicture())
            message.pictures.push_back(attachment.picture.forModel(attachment.detail));
    attachments.removeIf(std::mem_fn(&Attachment::isPicture));
    message.content = promptText(attachments, text).toStdString();
    return message;
}

bool hasPictures(const Attachments& attachments) {
    return std::ranges::any_of(attachments, &Attachment::isPicture);
}

std::optional<QList<int>> parsePages(const QString& choice, int pageCount) {
    static const QRegularExpression dash(R"(\s*\p{Pd}\s*)");
    static const QRegularExpression separator(R"([,;、،\s]+)");
    static const QRegularExpression range(R"(^(?=.*\d)(\d*)(-?)(\d*)$)");
    // The compatibility form has the digits and commas of an East Asian keyboard in ASCII.
    const QStringList ranges =
        choice.normalized(QString::NormalizationForm_KC).replace(dash, "-").split(separator, Qt::SkipEmptyParts);
    QList<bool> chosen(pageCount, ranges.isEmpty());
    for (const QString& each : ranges) {
        const QRegularExpressionMatch match = range.match(each);
        const int first = match.capturedLength(1) > 0 ? match.captured(1).toInt() : 1;
        const int last = match.capturedLength(2) == 0  ? first
                         : match.capturedLength(3) > 0 ? match.captured(3).toInt()
                                                       : pageCount;
        if (!match.hasMatch() || first < 1 || last < first || last > pageCount)
            return std::nullopt;
        std::fill(chosen.begin() + first - 1, chosen.begin() + last, true);
    }
    QList<int> pages;
    for (int page = 1; page <= pageCount; ++page)
        if (chosen[page - 1])
            pages << page;
    return pages;
}

QString describePages(const QList<int>& pages) {
    QStringList ranges;
    for (qsizetype i = 0; i < pages.size(); ++i) {
        const int first = pages[i];
        while (pages.value(i + 1) == pages[i] + 1)
            ++i;
        ranges << (first == pages[i] ? QString::number(first) : QString("%1-%2").arg(first).arg(pages[i]));
    }
    return ranges.join(", ");
}

} // namespace parlor::app
