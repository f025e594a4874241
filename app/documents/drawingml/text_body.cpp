#include "app/documents/drawingml/text_body.h"

#include "app/documents/maths/formulas.h"
#include "app/documents/maths/latex.h"
#include "app/documents/office/list_numbers.h"
#include "app/documents/office/office_file.h"
#include "app/documents/office/relationships.h"
#include "app/documents/text/markup.h"

namespace parlor::app {
namespace {

std::optional<Bullet> bulletOf(const XmlNode& properties) {
    constexpr int mostStart = 32767;
    if (properties.child(u"buNone"))
        return Bullet();
    if (const XmlNode& number = properties.child(u"buAutoNum"))
        return Bullet{.scheme = number.attribute(u"type").left(50),
                      .start = std::clamp(number.attribute(u"startAt").toInt(), 1, mostStart)};
    if (properties.child(u"buChar") || properties.child(u"buBlip"))
        return Bullet{listBullet(properties.child(u"buChar").attribute(u"char"),
                                 symbolFontNamed(properties.child(u"buFont").attribute(u"typeface")))};
    return std::nullopt;
}

QString numberIn(const QString& scheme, int number) {
    static const QHash<QString, QString> formats{
        {"alphaLc", "a"}, {"alphaUc", "A"}, {"romanLc", "i"}, {"romanUc", "I"}, {"circleN", "①"}};
    const QString shown = listNumber(number, formats.value(scheme.left(7)));
    return scheme.endsWith(u"ParenBoth") ? u'(' + shown + u')'
           : scheme.endsWith(u"ParenR")  ? shown + u')'
           : scheme.endsWith(u"Period")  ? shown + u'.'
                                         : shown;
}

/// A number goes on from the last at its level, unless a shallower or a different paragraph came between them.
class ListCounter {
public:
    QString marker(int level, const Bullet& bullet) {
        levels_.resize(level + 1);
        auto& [last, count] = levels_.last();
        count = std::exchange(last, bullet) == bullet ? count + 1 : bullet.start;
        const QString sign = bullet.scheme.isEmpty() ? bullet.sign : numberIn(bullet.scheme, count);
        return QString(2 * level, u' ') + (sign.isEmpty() ? sign : sign + u' ');
    }

private:
    QList<std::pair<Bullet, int>> levels_;
};

void addRun(const XmlNode& run, const Relationships& related, MarkedText& text) {
    const XmlNode& properties = run.child(u"rPr");
    const int baseline = properties.attribute(u"baseline").remove(u'%').toInt();
    const XmlNode& link = properties.child(u"hlinkClick");
    // A link with an action leads to a slide or starts a program.
    text.add(shownIn(symbolFontNamed(properties.child(u"latin").attribute(u"typeface")), run.child(u"t").text),
             {.height = baseline > 0   ? Look::Height::Raised
                        : baseline < 0 ? Look::Height::Lowered
                                       : Look::Height::Normal,
              .struck = QStringList{"sngStrike", "dblStrike"}.contains(properties.attribute(u"strike")),
              .highlighted = static_cast<bool>(properties.child(u"highlight")),
              .link = link && link.attribute(u"action").isEmpty() ? related.withId(link.relationship()) : QString()});
}

void addRuns(const XmlNode& paragraph, const Relationships& related, MarkedText& text) {
    for (const XmlNode& each : paragraph.children) {
        if (each.name == u"r" || each.name == u"fld")
            addRun(each, related, text);
        else if (each.name == u"br")
            text.add(u"\n");
        else if (each.name == u"AlternateContent")
            addRuns(each.child(0), related, text);
        else if (each.name == u"m")
            for (const XmlNode* formula : each.descendants(u"oMath"))
                text.add(latex::delimited(latexFromOmml(*formula), false));
    }
}

} // namespace

Bullets bulletsOf(const XmlNode& listStyle) {
    Bullets bullets;
    for (std::size_t level = 0; level < bullets.size() && !listStyle.children.empty(); ++level)
        bullets[level] = bulletOf(listStyle.child(QString("lvl%1pPr").arg(level + 1)));
    return bullets;
}

Bullets withInherited(Bullets own, const Bullets& inherited) {
    for (std::size_t level = 0; level < own.size(); ++level)
        if (!own[level])
            own[level] = inherited[level];
    return own;
}

QString bodyText(const XmlNode& body, const Relationships& related, const Bullets& inherited) {
    const Bullets bullets = withInherited(bulletsOf(body.child(u"lstStyle")), inherited);
    ListCounter counter;
    QString lines;
    for (const XmlNode& paragraph : body.children) {
        MarkedText runs;
        addRuns(paragraph, related, runs);
        const QString text = runs.take();
        if (text.trimmed().isEmpty())
            continue;
        const XmlNode& properties = paragraph.child(u"pPr");
        const int level = std::clamp(properties.attribute(u"lvl").toInt(), 0, static_cast<int>(bullets.size()) - 1);
        addLine(lines, counter.marker(level, bulletOf(properties).value_or(bullets[level].value_or(Bullet()))) + text);
    }
    return lines;
}

} // namespace parlor::app
