#include "app/content/maths.h"

#include <QHash>
#include <QRegularExpression>
#include <QStringList>
#include <algorithm>

namespace parlor::app {
namespace {

using Table = QHash<QString, QString>;

/// Reads "name=value name=value".
Table tableOf(const QString& pairs) {
    Table table;
    for (const QString& pair : pairs.split(u' '))
        table.insert(pair.section(u'=', 0, 0), pair.section(u'=', 1));
    return table;
}

const Table& symbols() {
    static const Table table = tableOf(
        "alpha=α beta=β gamma=γ delta=δ epsilon=ε varepsilon=ε zeta=ζ eta=η theta=θ vartheta=ϑ iota=ι kappa=κ lambda=λ "
        "mu=μ nu=ν xi=ξ pi=π rho=ρ sigma=σ tau=τ upsilon=υ phi=ϕ varphi=φ chi=χ psi=ψ omega=ω Gamma=Γ Delta=Δ Theta=Θ "
        "Lambda=Λ Xi=Ξ Pi=Π Sigma=Σ Phi=Φ Psi=Ψ Omega=Ω times=× cdot=· div=÷ pm=± mp=∓ ast=∗ star=⋆ circ=∘ bullet=• "
        "le=≤ leq=≤ ge=≥ geq=≥ ne=≠ neq=≠ approx=≈ sim=∼ simeq=≃ cong=≅ equiv=≡ propto=∝ ll=≪ gg=≫ lt=< gt=> infty=∞ "
        "partial=∂ nabla=∇ sum=∑ prod=∏ int=∫ iint=∬ iiint=∭ oint=∮ in=∈ notin=∉ subset=⊂ subseteq=⊆ supset=⊃ "
        "supseteq=⊇ cup=∪ cap=∩ bigcup=⋃ bigcap=⋂ setminus=∖ emptyset=∅ varnothing=∅ forall=∀ exists=∃ neg=¬ lnot=¬ "
        "land=∧ wedge=∧ lor=∨ vee=∨ oplus=⊕ otimes=⊗ to=→ rightarrow=→ longrightarrow=⟶ leftarrow=← gets=← "
        "leftrightarrow=↔ Rightarrow=⇒ Leftarrow=⇐ Leftrightarrow=⇔ implies=⇒ iff=⇔ mapsto=↦ rightleftharpoons=⇌ "
        "ldots=… dots=… cdots=⋯ vdots=⋮ ddots=⋱ angle=∠ triangle=△ perp=⊥ top=⊤ parallel=∥ mid=∣ degree=° prime=′ "
        "hbar=ℏ ell=ℓ therefore=∴ because=∵ langle=⟨ rangle=⟩ lfloor=⌊ rfloor=⌋ lceil=⌈ rceil=⌉ vert=| lvert=| "
        "rvert=| Vert=‖ |=‖ quad=\u2003 qquad=\u2003\u2003 ,=\u2009 ;=\u2005 :=\u2005 != big= Big= bigg= Bigg= bigl= "
        "bigr= Bigl= Bigr= limits= displaystyle= hline= nonumber=");
    return table;
}

bool among(const QString& name, QStringView names) {
    return names.split(u' ').contains(name);
}

/// Each character of `text` that is in `from` as its counterpart in `to`, or nothing if one has none.
QString mapped(const QString& text, QStringView from, QStringView to) {
    QString result;
    for (const QChar letter : text) {
        const qsizetype index = from.indexOf(letter);
        if (index >= 0)
            result += to[index];
        else if (!letter.isSpace())
            return {};
    }
    return result;
}

/// Brackets all but a single term, so that a/(2b) does not become a/2b.
QString term(const QString& text) {
    static const QRegularExpression single(R"(^(?:[∂d√]?(?:[\d.]+|\p{L})[\p{No}\p{Lm}!]*|.|\([^()]*\)\p{No}*)$)");
    return single.match(text).hasMatch() ? text : u'(' + text + u')';
}

QString raised(const QString& text) {
    if (text == u"∘" || text == u"′")
        return text == u"∘" ? "°" : text;
    const QString small = mapped(text, u"0123456789+-−=()abcdefghijklmnoprstuvwxyzABDEGHIJKLMNOPRTUVW⊤θ*",
                                 u"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵀᶿ*");
    return small.isEmpty() ? u'^' + term(text) : small;
}

QString lowered(const QString& text) {
    const QString small = mapped(text, u"0123456789+-−=()aehijklmnoprstuvx", u"₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ");
    return small.isEmpty() ? u'_' + term(text) : small;
}

class Reader {
public:
    explicit Reader(QStringView latex) : rest_(latex) {}

    /// Up to `closer`, or to the end.
    QString sequence(QChar closer = {}) {
        QString text;
        while (!rest_.isEmpty() && !skip(closer))
            text += next();
        return text;
    }

private:
    static constexpr int deepest = 64;

    bool skip(QChar letter) {
        const bool found = rest_.startsWith(letter);
        rest_ = rest_.mid(found ? 1 : 0);
        return found;
    }

    QString take(qsizetype count) { return std::exchange(rest_, rest_.mid(count)).left(count).toString(); }

    QString argument() {
        rest_ = rest_.trimmed();
        return next().trimmed();
    }

    QString next() {
        if (rest_.isEmpty() || depth_ == deepest)
            return take(rest_.size());
        ++depth_;
        QString text = element();
        --depth_;
        return text;
    }

    QString element() {
        if (skip(u'{'))
            return sequence(u'}');
        if (skip(u'\\'))
            return command();
        if (!inWords_) {
            if (skip(u'^'))
                return raised(argument());
            if (skip(u'_'))
                return lowered(argument());
            if (skip(u'-'))
                return "−";
            if (skip(u'\''))
                return "′";
        }
        const QString letter = take(1);
        return letter[0].isSpace() || letter == u"&" || letter == u"~" ? " " : letter;
    }

    QString words() {
        const bool before = std::exchange(inWords_, true);
        rest_ = rest_.trimmed();
        QString text = next();
        inWords_ = before;
        return text;
    }

    QString environment(bool begins) {
        const QString name = argument();
        if (begins && name == u"array")
            argument();
        inMatrix_ = begins && name.endsWith(u"matrix");
        if (!name.endsWith(u"matrix"))
            return begins && name == u"cases" ? "{ " : "";
        const QStringView brackets = name[0] == u'p' ? u"()" : name[0] == u'v' ? u"||" : u"[]";
        return brackets[begins ? 0 : 1];
    }

    QString command() {
        static const Table accents = tableOf("hat=\u0302 widehat=\u0302 bar=\u0304 overline=\u0305 vec=\u20d7 "
                                             "dot=\u0307 ddot=\u0308 tilde=\u0303 not=\u0338");
        const auto letters = std::find_if_not(rest_.begin(), rest_.end(), [](QChar c) { return c.isLetter(); });
        QString name = take(std::max<qsizetype>(letters - rest_.begin(), 1));
        if (symbols().contains(name))
            return symbols()[name];
        if (accents.contains(name))
            return argument() + accents[name];
        if (name == u"\\")
            return inMatrix_ ? "; " : "\n";
        if (among(name, u"frac dfrac tfrac cfrac binom")) {
            const QString above = argument();
            const QString below = argument();
            return name == u"binom" ? "C(" + above + ", " + below + ")" : term(above) + u'/' + term(below);
        }
        if (name == u"sqrt") {
            const QString degree = skip(u'[') ? raised(sequence(u']')) : QString();
            return degree + u'√' + term(argument());
        }
        if (among(name, u"left right")) {
            skip(u'.');
            return {};
        }
        if (among(name, u"begin end"))
            return environment(name == u"begin");
        if (among(name, u"text textbf textit textrm texttt mbox operatorname"))
            return words();
        if (among(name, u"mathrm mathbf mathit mathsf mathcal boldsymbol boxed underline"))
            return argument();
        if (name == u"mathbb") {
            const QString letter = argument();
            const QString doubled = mapped(letter, u"CNPQRZ", u"ℂℕℙℚℝℤ");
            return doubled.isEmpty() ? letter : doubled;
        }
        if (name == u"pmod")
            return "(mod " + argument() + ")";
        if (among(name, u"sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh log ln exp lim min max sup inf "
                        u"det dim gcd arg mod"))
            return rest_.startsWith(u'\\') || rest_.startsWith(u'{') ? name + u' ' : name;
        if (name.size() == 1 && !name[0].isLetter())
            return name;
        QString typed = u'\\' + name;
        while (rest_.startsWith(u'{'))
            typed += u'{' + next() + u'}';
        return typed;
    }

    QStringView rest_;
    int depth_ = 0;
    bool inWords_ = false;
    bool inMatrix_ = false;
};

} // namespace

QString readableMaths(QStringView latex) {
    QStringList lines = Reader(latex).sequence().split(u'\n');
    for (QString& line : lines)
        line = line.split(u' ', Qt::SkipEmptyParts).join(u' ').replace(" ;", ";");
    return lines.join(QChar::LineSeparator);
}

} // namespace parlor::app
