#include "app/documents/web/style_sheet.h"

#include "app/documents/office/office_file.h"

#include <QRegularExpression>

#include <map>

namespace parlor::app {
namespace {

Declarations declarationsIn(QStringView block) {
    static const QStringList heeded{"display",     "visibility", "vertical-align", "text-decoration",
                                    "white-space", "top",        "font-size"};
    Declarations declarations;
    for (const QStringView each : block.tokenize(u';')) {
        const qsizetype colon = each.indexOf(u':');
        if (const QString name = each.left(colon).trimmed().left(30).toString().toLower().remove("-line");
            colon > 0 && heeded.contains(name))
            declarations[name] = each.mid(colon + 1, 100).toString().section(u'!', 0, 0).trimmed().toLower();
    }
    return declarations;
}

/// The selectors that match an element.
QStringList selectorsOf(const XmlNode& element) {
    constexpr qsizetype mostClasses = 50;
    const QStringList classes =
        element.attribute(u"class").simplified().split(u' ', Qt::SkipEmptyParts).mid(0, mostClasses);
    QStringList selectors{element.name};
    for (const QString& tag : {QString(), element.name})
        for (const QString& name : classes)
            selectors << tag + u'.' + name;
    if (const QString id = element.attribute(u"id"); !id.isEmpty())
        selectors << u'#' + id << element.name + u'#' + id;
    return selectors;
}

} // namespace

bool isForScreens(const XmlNode& element) {
    const QString media = element.attribute(u"media").trimmed().toLower();
    return media.isEmpty() || media == u"all" || media == u"screen";
}

void StyleSheet::read(QStringView css) {
    QString piece; // Since the last brace, without comments and strings.
    QString selectors;
    int depth = 0;
    for (qsizetype i = 0; i < css.size(); ++i) {
        const QChar character = css[i];
        const bool isComment = css.sliced(i).startsWith(u"/*");
        if (isComment || character == u'"' || character == u'\'') {
            i = isComment ? css.indexOf(u"*/", i + 2) : css.indexOf(character, i + 1);
            if (i < 0)
                return;
            i += isComment ? 1 : 0;
        } else if (character == u'\\') {
            piece += css.mid(++i, 1);
        } else if (character == u'{') {
            ++depth;
            selectors = std::exchange(piece, {}).section(u';', -1);
        } else if (character == u'}') {
            addRule(std::exchange(selectors, {}), declarationsIn(std::exchange(piece, {})), depth != 1);
            depth = std::max(depth - 1, 0);
        } else {
            piece += character;
        }
    }
}

void StyleSheet::addRule(QStringView selectors, const Declarations& declarations, bool isConditional) {
    static const QRegularExpression simple(R"(^[a-z0-9]*([.#][\w-]+)?$)");
    static const QRegularExpression name(R"([.#][\w-]+(:[\w-]+)?|(?<![^\s>+~])[a-z][a-z0-9]*$)");
    if (declarations.isEmpty() || rules_.size() + mayBeShown_.size() > mostNodes)
        return;
    const bool shows = declarations.value("display", "none") != u"none" || declarations["visibility"] == u"visible";
    for (const QStringView each : selectors.tokenize(u',')) {
        const QString selector = each.trimmed().toString();
        if (!isConditional && selector.contains(simple)) {
            Rule& rule = rules_[selector];
            rule.declarations.insert(declarations);
            rule.place = rulesRead_++;
        } else if (shows) {
            for (const QRegularExpressionMatch& match : name.globalMatch(selector))
                mayBeShown_ << match.captured() << match.captured().section(u':', 0, 0);
        }
    }
}

Declarations StyleSheet::of(const XmlNode& element, const QList<StyleSheet>& sheets) {
    Declarations all;
    bool mayBeShown = false;
    bool tagMayBeShown = false;
    // Of two rules that are equally specific, the later wins.
    std::map<std::tuple<int, qsizetype, qsizetype>, Declarations> matching;
    for (const QString& selector : selectorsOf(element)) {
        const int specificity = (selector.contains(u'#')   ? 4
                                 : selector.contains(u'.') ? 2
                                                           : 0) +
                                (selector.startsWith(element.name) ? 1 : 0);
        for (qsizetype index = 0; const StyleSheet& sheet : sheets) {
            if (const auto rule = sheet.rules_.find(selector); rule != sheet.rules_.end())
                matching[{specificity, index, rule->place}] = rule->declarations;
            (selector == element.name ? tagMayBeShown : mayBeShown) |= sheet.mayBeShown_.contains(selector);
            ++index;
        }
    }
    const auto hides = [](Declarations::iterator each) { return *each == u"none" || *each == u"hidden"; };
    for (const auto& [rank, declarations] : matching) {
        all.insert(declarations);
        // A rule such as ".menu p" is taken to overrule only one for "p", or it would show every hidden paragraph.
        if (tagMayBeShown && std::get<0>(rank) == 1)
            all.removeIf(hides);
    }
    // A page that hides all of itself does so until it has loaded.
    const bool isWhole = element.name == u"html" || element.name == u"body";
    if (isWhole || mayBeShown)
        all.removeIf(hides);
    if (!isWhole)
        all.insert(declarationsIn(element.attribute(u"style")));
    return all;
}

} // namespace parlor::app
