#include "app/documents/text/markup.h"

#include "app/documents/refusal.h"

namespace parlor::app {

void MarkedText::add(QStringView piece, const Look& look) {
    checkLength(text_.size() + space_.size() + piece.size());
    const QStringView words = piece.trimmed();
    if (words.isEmpty()) {
        // A mark goes on over a space only if the space has it too.
        if (look != look_ || piece.contains(u'\n') || piece.contains(u'\t'))
            if (!piece.isEmpty() && look_ != Look())
                changeTo({.struck = look_.struck && look.struck,
                          .highlighted = look_.highlighted && look.highlighted,
                          .link = look_.link == look.link ? look.link : QString()});
        space_ += piece;
        return;
    }
    space_ += QStringView(piece.begin(), words.begin());
    changeTo(look);
    text_ += std::exchange(space_, QStringView(words.end(), piece.end()).toString());
    text_ += words;
}

void MarkedText::addBlock(const QString& block) {
    if (!block.isEmpty())
        add((space_.endsWith(u'\n') ? block : u'\n' + block) + u'\n');
}

QString MarkedText::take() {
    changeTo({});
    const QString whole = std::exchange(text_, {}) + std::exchange(space_, {});
    QStringView rest = whole;
    while (rest.startsWith(u'\n'))
        rest = rest.sliced(1);
    while (rest.endsWith(u'\n'))
        rest.chop(1);
    return rest.toString();
}

// Marks nest, with the link outermost, so a change to one closes those inside it.
void MarkedText::changeTo(const Look& look) {
    const bool link = look.link != look_.link;
    const bool highlight = link || look.highlighted != look_.highlighted;
    const bool strike = highlight || look.struck != look_.struck;
    if (!strike && look.height == look_.height)
        return;
    if (look_.height != Look::Height::Normal)
        text_ += u'}';
    if (strike && look_.struck)
        text_ += "~~";
    if (highlight && look_.highlighted)
        text_ += "==";
    if (link && !look_.link.isEmpty())
        closeLink();

    QString opening = link && !look.link.isEmpty() ? "[" : "";
    if (highlight && look.highlighted)
        opening += "==";
    if (strike && look.struck)
        opening += "~~";
    if (look.height != Look::Height::Normal)
        opening += look.height == Look::Height::Raised ? "^{" : "_{";
    if (link)
        linkStart_ = text_.size() + space_.size();
    if (!opening.isEmpty())
        text_ += std::exchange(space_, {}) + opening;
    look_ = look;
}

void MarkedText::closeLink() {
    const QString shown = text_.mid(linkStart_ + 1);
    const QString target = look_.link.endsWith(u'/') && !shown.endsWith(u'/') ? look_.link.chopped(1) : look_.link;
    if (target == shown || target == "mailto:" + shown || target.endsWith("://" + shown))
        text_.remove(linkStart_, 1);
    else
        text_ += "](" + look_.link + u')';
}

QString marked(QStringView text, const Look& look) {
    MarkedText whole;
    whole.add(text, look);
    return whole.take();
}

QString labelled(const QString& label, const QString& text) {
    const QString words = text.trimmed();
    return u'[' + label + (words.isEmpty() ? words : ": " + words) + u']';
}

QString commentLine(const QString& author, const QString& subject, const QString& text) {
    QString label = "Comment";
    if (const QString name = author.simplified(); !name.isEmpty())
        label += " by " + name;
    if (QString quote = subject.simplified(); !quote.isEmpty()) {
        if (quote.size() > longestSubject)
            quote = quote.first(longestSubject - (quote[longestSubject].isLowSurrogate() ? 1 : 0)) + u'…';
        label += " on \"" + quote + u'"';
    }
    return labelled(label, text);
}

QString checkBox(bool checked) {
    return checked ? "☒" : "☐";
}

void addLine(QString& text, const QString& line) {
    if (QStringView(line).trimmed().isEmpty())
        return;
    checkLength(text.size() + line.size());
    text += text.isEmpty() ? line : u'\n' + line;
}

QString tableRow(const QStringList& cells) {
    QString row = "|";
    for (const QString& cell : cells) {
        row += u' ' + cell.trimmed().replace(u'\n', "<br>").simplified().replace(u'|', "\\|") + " |";
        checkLength(row.size());
    }
    return row;
}

QString headingMark(int level) {
    return level > 0 ? QString(std::min(level, 6), u'#') + u' ' : QString();
}

} // namespace parlor::app
