#include "app/documents/maths/latex.h"

#include "app/documents/refusal.h"

#include <QHash>
#include <QRegularExpression>

namespace parlor::app::latex {
namespace {

/// Makes a table from words that each consist of a character and its command's name.
QHash<QChar, QString> tableOf(const QString& entries) {
    QHash<QChar, QString> table;
    for (const QString& entry : entries.split(u' '))
        table[entry[0]] = u'\\' + entry.mid(1);
    return table;
}

const QHash<QChar, QString>& commands() {
    static const auto table = tableOf(
        "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa λlambda μmu νnu ξxi "
        "πpi ρrho σsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega ΓGamma ΔDelta ∆Delta ΘTheta ΛLambda ΞXi ΠPi "
        "ΣSigma ΦPhi ΨPsi ΩOmega ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⋁bigvee ⋀bigwedge "
        "⨁bigoplus ⨂bigotimes ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∙cdot ∘circ ⊕oplus ⊗otimes ≤leq ≥geq ≠neq ≈approx "
        "≡equiv ∼sim ≃simeq ≅cong ∝propto ≪ll ≫gg ∈in ∉notin ⊂subset ⊃supset ⊆subseteq ⊇supseteq ∪cup ∩cap ∖setminus "
        "∅emptyset ∀forall ∃exists ¬neg ∧land ∨lor →to ←leftarrow ↔leftrightarrow ⇒Rightarrow ⇐Leftarrow "
        "⇔Leftrightarrow ↦mapsto ∞infty ∂partial ∇nabla ℏhbar ℓell ∠angle ⊥perp …ldots ⋯cdots ⋮vdots "
        "⋱ddots ⟨langle ⟩rangle \u2329langle \u232Arangle 〈langle 〉rangle ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ‖| {{ }} ## "
        "$$ %% && __ \\backslash ~sim ^hat{}");
    return table;
}

bool matches(const QString& text, const QRegularExpression& pattern) {
    return pattern.match(text).hasMatch();
}

bool isFunction(QStringView name) {
    static const QStringList names =
        QString("sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp ln lg log lim liminf limsup min "
                "max inf sup det dim ker gcd deg arg Pr")
            .split(u' ');
    return names.contains(name);
}

/// Whether what is written under it is its limit, as with a sum.
bool takesLimits(const QString& base) {
    static const QRegularExpression pattern(
        R"(^\\(sum|(co)?prod|o?i+nt|big\w+|lim\w*|min|max|inf|sup|(under|over)brace\{.*\})$)");
    return matches(base, pattern);
}

QString bracket(const QString& character) {
    if (character == u"<" || character == u">")
        return character == u"<" ? "\\langle" : "\\rangle";
    if (character == u"∣" || character == u"∥")
        return character == u"∣" ? "|" : "\\|";
    return character.isEmpty() ? "." : symbols(character);
}

} // namespace

QString symbols(const QString& characters) {
    QString formula;
    for (const char32_t code : characters.toUcs4()) {
        QString character = QString::fromUcs4(&code, 1);
        // Italic is how every letter of a formula is set anyway.
        const bool isItalic =
            (code >= 0x1D434 && code <= 0x1D467) || (code >= 0x1D6E2 && code <= 0x1D71B) || code == 0x210E;
        if (isItalic)
            character = character.normalized(QString::NormalizationForm_KC);
        if (code == u'−' || code == u'′' || code == u'∗')
            character = code == u'−' ? "-" : code == u'′' ? "'" : "*";
        else if (QChar::category(code) == QChar::Other_Format)
            continue;
        append(formula, commands().value(character[0], character[0].isSpace() ? " " : character));
    }
    return formula;
}

QString upright(const QString& characters) {
    static const QRegularExpression name("^[A-Za-z]{2,}$");
    const QString trimmed = characters.trimmed();
    if (isFunction(trimmed))
        return u'\\' + trimmed;
    return matches(trimmed, name) ? command("mathrm", trimmed) : symbols(characters);
}

QString words(const QString& characters) {
    static const QRegularExpression special(R"(([#$%&_{}]))");
    if (characters.isEmpty())
        return {};
    return command("text", QString(characters).replace(u'\\', "\\textbackslash ").replace(special, R"(\\1)"));
}

QString inAlphabet(const QString& alphabet, const QString& formula) {
    static const QHash<QString, QString> names{{"double-struck", "mathbb"},
                                               {"script", "mathcal"},
                                               {"fraktur", "mathfrak"},
                                               {"bold", "mathbf"},
                                               {"bold-italic", "boldsymbol"}};
    return names.contains(alphabet) && !formula.isEmpty() && formula[0].unicode() < 0x80
               ? command(names[alphabet], formula)
               : formula;
}

void append(QString& formula, const QString& more) {
    constexpr qsizetype longestCommand = 20;
    if (!more.isEmpty() && more[0].isLetterOrNumber()) {
        const QStringView end = QStringView(formula).right(longestCommand);
        const qsizetype start = end.lastIndexOf(u'\\') + 1;
        if (start > 0 && start < end.size() &&
            std::ranges::all_of(end.sliced(start), [](QChar each) { return each.isLetter(); }))
            formula += u' ';
    }
    formula += more;
    checkLength(formula.size());
}

QString command(const QString& name, const QString& argument) {
    return u'\\' + name + u'{' + argument + u'}';
}

QString command(const QString& name, const QString& first, const QString& second) {
    return command(name, first) + u'{' + second + u'}';
}

QString scripted(const QString& base, const QString& lower, const QString& upper) {
    static const QRegularExpression whole(R"(^(.|[\d.]+|\\[A-Za-z]+(\{[^{}]*\})?|\\left.*\\right\\?(.|[a-z]+))$)");
    if (lower.isEmpty() && upper.isEmpty())
        return base;
    QString formula = matches(base, whole) || takesLimits(base) ? base : u'{' + base + u'}';
    if (!lower.isEmpty())
        formula += "_{" + lower + u'}';
    if (!upper.isEmpty())
        formula += "^{" + upper + u'}';
    return formula;
}

QString root(const QString& degree, const QString& radicand) {
    return command(degree.isEmpty() ? QString("sqrt") : "sqrt[" + degree + u']', radicand);
}

QString stacked(const QString& base, const QString& mark, bool isOver) {
    static const auto over = tableOf(
        "\u0302hat ˆhat \u0303tilde ˜tilde \u0304bar ¯bar ˉbar \u0305overline ‾overline \u0307dot ˙dot \u0308ddot "
        "¨ddot "
        "\u20DBdddot \u0301acute ´acute \u0300grave `grave \u0306breve ˘breve \u030Ccheck ˇcheck \u030Amathring "
        "˚mathring \u20D7vec \u20D1vec \u20D6overleftarrow \u20E1overleftrightarrow ⏞overbrace ︷overbrace");
    static const auto under = tableOf("\u0332underline ¯underline ‾underline ⏟underbrace ︸underbrace");
    // Marks that are also ordinary symbols arrive as their commands.
    static const QHash<QString, QString> overCommands{{"\\hat{}", "hat"}, {"\\sim", "tilde"}, {"\\to", "vec"}};
    if (mark.isEmpty())
        return base;
    if (const QString name = (isOver ? over : under).value(mark[0]); mark.size() == 1 && !name.isEmpty())
        return command(name.mid(1), base);
    if (takesLimits(base))
        return isOver ? scripted(base, {}, mark) : scripted(base, mark, {});
    if (isOver && overCommands.contains(mark))
        return command(overCommands[mark], base);
    if (mark == u"\\_")
        return command(isOver ? "overline" : "underline", base);
    return command(isOver ? "overset" : "underset", mark, base);
}

QString bracketed(const QString& opening, const QString& inside, const QString& closing) {
    static const QHash<QString, QString> matrices{{"()", "pmatrix"}, {"[]", "bmatrix"}, {"{}", "Bmatrix"},
                                                  {"||", "vmatrix"}, {"‖‖", "Vmatrix"}, {"{", "cases"}};
    static const QRegularExpression matrix(R"(^\\begin\{(matrix|aligned|gathered)\}(.*)\\end\{\1\}$)");
    const QString name = opening.isEmpty() ? QString() : matrices.value(opening + closing);
    if (const QRegularExpressionMatch match = matrix.match(inside);
        match.hasMatch() && !name.isEmpty() && inside.count("\\begin") == 1)
        return command("begin", name) + match.captured(2) + command("end", name);
    QString formula = "\\left" + bracket(opening);
    append(formula, inside);
    return formula + "\\right" + bracket(closing);
}

QString grid(const QString& environment, const QList<QStringList>& rows) {
    QString lines;
    for (const QStringList& row : rows)
        append(lines, (&row == &rows.first() ? "" : " \\\\ ") + row.join(" & "));
    return command("begin", environment) + u' ' + lines + u' ' + command("end", environment);
}

QString delimited(const QString& formula, bool isDisplayed) {
    const QString mark = isDisplayed ? "$$" : "$";
    const QString trimmed = formula.trimmed();
    return trimmed.isEmpty() ? trimmed : mark + trimmed + mark;
}

} // namespace parlor::app::latex
