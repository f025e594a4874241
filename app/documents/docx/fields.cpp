#include "app/documents/docx/fields.h"

#include "app/documents/office/office_file.h"
#include "app/documents/omissions.h"
#include "app/documents/text/markup.h"
#include "app/documents/text/symbol_fonts.h"

#include <QRegularExpression>

namespace parlor::app {
namespace {

constexpr int mostDepth = 20;
constexpr qsizetype longestInstruction = 4000;

QRegularExpression instructionLike(const char* pattern) {
    return QRegularExpression(QString(R"(^\s*)") + pattern, QRegularExpression::CaseInsensitiveOption);
}

QString answerIn(const XmlNode& form) {
    if (const XmlNode& box = form.child(u"checkBox"))
        return checkBox(box.isOn(box.child(u"checked") ? u"checked" : u"default"));
    const XmlNode& list = form.child(u"ddList");
    const XmlNode* entry =
        list.descendants(u"listEntry").value(list.value(list.child(u"result") ? u"result" : u"default").toInt());
    return entry != nullptr ? entry->attribute(u"val") : QString();
}

QString drawnFor(const QString& instruction, Omissions& omissions) {
    static const auto symbol = instructionLike(R"re(SYMBOL\s+(\w+)(?:.*\\f\s*"([^"]*)")?)re");
    static const auto button = instructionLike(R"((?:MACRO|GOTO)BUTTON\s+\S+\s+(.*))");
    static const auto ruby = instructionLike(R"(EQ\s.*\\o\\a\w\(\\s\\up\s*\d+\(([^()]*)\)[,;]([^()]*)\))");
    static const auto fraction = instructionLike(R"(EQ\s+\\f\s*\(([^(),;\\]*)[,;]([^(),;\\]*)\)\s*$)");
    static const auto equation = instructionLike(R"(EQ\s+(.*))");
    if (const auto match = symbol.match(instruction); match.hasMatch())
        return shownIn(symbolFontNamed(match.captured(2)), QChar(match.captured(1).toUShort(nullptr, 0)));
    if (const auto match = button.match(instruction); match.hasMatch())
        return match.captured(1).trimmed();
    if (const auto match = ruby.match(instruction); match.hasMatch())
        return match.captured(2) + u'(' + match.captured(1) + u')';
    if (const auto match = fraction.match(instruction); match.hasMatch())
        return QString("$\\frac{%1}{%2}$").arg(match.captured(1), match.captured(2));
    if (const auto match = equation.match(instruction); match.hasMatch()) {
        omissions.add(Omission::Formula);
        return labelled("Formula in Word's EQ notation", match.captured(1));
    }
    return {};
}

} // namespace

QString DocxFields::mark(const XmlNode& character, Omissions& omissions) {
    const QString type = character.attribute(u"fldCharType");
    if (type == u"begin") {
        if (open_.size() == mostDepth)
            open_.removeFirst();
        open_ << Field{{}, answerIn(character.child(u"ffData")), {}};
    } else if (type == u"separate" && !open_.isEmpty()) {
        open_.last().hasResult = true;
        open_.last().link = linkOf(open_.last().instruction);
    } else if (type == u"end" && !open_.isEmpty()) {
        const Field field = open_.takeLast();
        return field.answer.isEmpty() ? drawnFor(field.instruction, omissions) : field.answer;
    }
    return {};
}

void DocxFields::addInstruction(const QString& text) {
    if (!open_.isEmpty() && open_.last().instruction.size() < longestInstruction)
        open_.last().instruction += text.left(longestInstruction);
}

bool DocxFields::hidesText() const {
    if (open_.isEmpty())
        return false;
    return !open_.last().answer.isEmpty() ||
           std::any_of(open_.begin(), open_.end() - 1, [](const Field& field) { return !field.hasResult; });
}

QString DocxFields::link() const {
    for (const Field& field : open_)
        if (!field.link.isEmpty())
            return field.link;
    return {};
}

QString DocxFields::linkOf(const QString& instruction) {
    static const auto link = instructionLike(R"re(HYPERLINK\s+(?|"([^"]+)"|([^\s"\\]+))(?:.*\\l\s*"([^"]+)")?)re");
    const QRegularExpressionMatch match = link.match(instruction);
    return match.captured(2).isEmpty() ? match.captured(1) : match.captured(1) + u'#' + match.captured(2);
}

} // namespace parlor::app
