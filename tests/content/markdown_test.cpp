#include "app/content/block_stream.h"
#include "app/content/markdown.h"

#include <QRandomGenerator>
#include <QTest>
#include <ctime>

using namespace parlor::app;

namespace {

/// Styles are spelt <b>, <i>, <s>, <c> for code, <m> for a formula and <M> for a displayed one.
QString outline(const Runs& runs) {
    QString all;
    for (const Run& run : runs) {
        QString text = run.latex.isEmpty() ? run.text : (run.style & Run::Displayed ? "<M " : "<m ") + run.latex + ">";
        for (const auto& [style, tag] :
             {std::pair{Run::Code, "<c "}, {Run::Struck, "<s "}, {Run::Italic, "<i "}, {Run::Bold, "<b "}}) {
            if (run.style & style)
                text = tag + text + ">";
        }
        all += text;
    }
    return all;
}

/// A line for each block. A table is [a;b/c;d], and code is `language>line`, then `>line`.
QString outline(const Blocks& blocks) {
    QStringList lines;
    for (const Block& block : blocks) {
        QString line = block.shape.marker;
        if (block.shape.kind == Shape::Code)
            line += block.shape.language + u'>';
        line += outline(block.runs);
        for (qsizetype i = 0; i < block.cells.size(); ++i)
            line += (i == 0 ? "[" : i % block.shape.columns.size() == 0 ? "/" : ";") + outline(block.cells[i]);
        lines << line + (block.cells.isEmpty() ? "" : "]");
    }
    return lines.join(u'\n');
}

void columns() {
    QTest::addColumn<QString>("source");
    QTest::addColumn<QString>("expected");
}

void row(const char* name, const char* source, const char* expected = nullptr) {
    QTest::newRow(name) << source << (expected != nullptr ? expected : source);
}

/// Whole, and a character at a time.
void check() {
    QFETCH(QString, source);
    QTEST(outline(parseMarkdown(source)), "expected");
    BlockStream stream(true);
    for (const QChar character : std::as_const(source))
        stream.append(character);
    QTEST(outline(stream.blocks()), "expected");
}

} // namespace

/// Markdown as models write it.
class MarkdownTest : public QObject {
    Q_OBJECT

private slots:
    void aTableIsWhole_data() {
        columns();
        row("under a sentence", "See:\n| a | b |\n|---|---|\n| 1 | 2 |", "See:\n[a;b/1;2]");
        row("under a bold line", "**T**\n| a | b |\n|---|---|\n| 1 | 2 |", "<b T>\n[a;b/1;2]");
        row("under an item", "- x\n| a | b |\n|---|---|\n| 1 | 2 |\n- y", "•x\n[a;b/1;2]\n•y");
        row("in an item", "1. x\n   | a | b |\n   |-|-|\n   | 1 | 2 |\n2. y", "1.x\n[a;b/1;2]\n2.y");
        row("on a bullet's line", "- | a | b |\n  |-|-|\n  | 1 | 2 |", "•\n[a;b/1;2]");
        row("indented", "See:\n    | a | b |\n    |-|-|\n    | 1 | 2 |", "See:\n[a;b/1;2]");
        row("in a quote", "> See:\n> | a | b |\n> |-|-|\n> | 1 | 2 |\n> End", "See:\n[a;b/1;2]\nEnd");
        row("above a sentence", "| a | b |\n|-|-|\n| 1 | 2 |\nThat is all.", "[a;b/1;2]\nThat is all.");
        row("short rule", "| a | b |\n| :- | -: |\n| 1 | 2 |", "[a;b/1;2]");
        row("long dashes", "| a | b |\n|—|–|\n| 1 | 2 |", "[a;b/1;2]");
        row("no outer bars", "See:\na | b\n- | -\n- | 2", "See:\n[a;b/-;2]");
        row("too few rules", "| a | b | c |\n|---|---|\n| 1 | 2 | 3 |", "[a;b;c/1;2;3]");
        row("a cell too many", "| a | b |\n|-|-|\n| 1 | 2 | 3 |", "[a;b;/1;2;3]");
        row("empty cells", "||b|c|\n|-|-|-|\n|1||3|", "[;b;c/1;;3]");
        row("bars in formulas", "| a | b |\n|-|-|\n| $|x|$ | $P(A | B)$ |\n| $\\|v\\|$ | \\(a\\|b\\) |",
            "[a;b/<m |x|>;<m P(A | B)>/<m \\|v\\|>;<m a|b>]");
        row("escaped bars", "|a|\n|-|\n|$P(A\\|B) = P(B\\|A)$|\n|$f(\\|v\\|)$|",
            "[a/<m P(A|B) = P(B|A)>/<m f(\\|v\\|)>]");
        row("bars in code", "| a | b |\n|-|-|\n| `x || y` | `p \\| q` |", "[a;b/<c x || y>;<c p | q>]");
        row("prices", "| a ($) | b_c ($) |\n|-|-|\n| $5 | $9 |\n| $$ | $ |\n| $ | $$ |",
            "[a ($);b_c ($)/$5;$9/$$;$/$;$$]");
        row("stray backticks", "| a | b |\n|-|-|\n| ` | y |\n| ` | z |", "[a;b/`;y/`;z]");
        row("not in code", "```\nx\n| a |\n|-|\n```", ">x\n>| a |\n>|-|");
        row("on a sentence's line", "See: | a | b |\n|-|-|\n| 1 | 2 |", "See:\n[a;b/1;2]");
        row("above bars in prose", "| a | b |\n|-|-|\n1 | 2\nSo |x| is 1.", "[a;b/1;2]\nSo |x| is 1.");
        row("above an item with a bar", "| a | b |\n|-|-|\n- ls | wc", "[a;b]\n•ls | wc");
        row("a formula after an address", "|a|b|\n|-|-|\n|https://a.org|$|x|$|", "[a;b/https://a.org;<m |x|>]");
        row("bars in prose", "a | b\nc | d");
    }
    void aTableIsWhole() { check(); }

    void aShortRuleAligns() {
        const QList<Qt::Alignment> expected{Qt::AlignLeft, Qt::AlignHCenter, Qt::AlignRight};
        QCOMPARE(parseMarkdown("a|b|c\n| :- | :-: | -: |").value(0).shape.columns, expected);
    }

    void emphasisHoldsBesidePunctuation_data() {
        columns();
        row("colon inside", "**要点：**明天出发。", "<b 要点：>明天出发。");
        row("quotes inside", "这是**“重点”**的，**「例」**です", "这是<b “重点”>的，<b 「例」>です");
        row("Korean", "**서울(Seoul)**은", "<b 서울(Seoul)>은");
        row("italic and struck", "见*《书》*和~~（旧）~~的***注：***好", "见<i 《书》>和<s （旧）>的<b <i 注：>>好");
        row("code inside", "用**`ls`**命令", "用<b <c ls>>命令");
        row("English", "**Note:**text, **50%**off, **Tip: **go", "<b Note:>text, <b 50%>off, <b Tip: >go");
        row("nested", "**a *b*** and ***c** d* **e**", "<b a ><b <i b>> and <b <i c>><i  d> <b e>");
        row("underscores", "__bold__, __two words__ and _italic_", "<b bold>, <b two words> and <i italic>");
        row("a link inside", "**[链接](https://a.org/x)**是，**第一**", "<b 链接>是，<b 第一>");
        row("after a link", "见[链接](https://a.org)，其中$x^2$和**要点：**好", "见链接，其中<m x^2>和<b 要点：>好");
        row("after an address", "见https://a.org/x，其中$x$和**要点：**好",
            "见https://a.org/x，其中<m x>和<b 要点：>好");
        row("a number after", "**Step 1**2 *Done.*", "<b Step 1>2 <i Done.>");
    }
    void emphasisHoldsBesidePunctuation() { check(); }

    void namesAndPathsStayAsWritten_data() {
        columns();
        row("special names",
            "pkg/__init__.py, __main__, __name__ == '__main__', x.__foo__, __bar__(), __FILE__, __getnewargs__");
        row("folders", "src/__tests__/_a_/b.js and self._x or y_");
        row("Windows", R"(C:\data\_old\.cache, \\server\share\#1, ..\_b\.git, %TEMP%\_x, D:\Program Files\_y)");
        row("bold path", R"(**C:\data\** and C:\*.txt)", R"(<b C:\data\> and C:\*.txt)");
        row("patterns", R"(src/**/*.js or lib/**/*.ts, *.py and test_*, \d+\.\d+, ^.*$ or .*?)");
        row("stars", R"(COUNT(*) or COUNT(*), "*" and "*", /* a */ b /* c */, f(*args, **kwargs), char*)");
        row("powers", "(a+b)**2 + (c)**2, x**y + y**x, a[i]*b[j]*c");
        row("products", "2*π*r, π*r*r, 3*-2*4");
        row("a schedule", "*/5 * * * *, a.*");
        row("a special name in a Windows path", R"(pkg\__init__.py)");
        row("calls", "table[key](x)");
        row("notes", "[^1]: Wikipedia\n\n[Note]: important", "[^1]: Wikipedia\n[Note]: important");
        row("an address", "https://example.org/pkg/__init__.py");
        row("escapes", R"(my\_name, \*a\*, 1\. b)", "my_name, *a*, 1. b");
    }
    void namesAndPathsStayAsWritten() { check(); }

    void anAddressEndsBeforeItsPunctuation() {
        QStringList links;
        const Blocks blocks = parseMarkdown("(https://a.org/b_(c)), https://a.org/d。然后 **https://a.org/__e__/f**.");
        for (const Run& run : blocks[0].runs) {
            if (!run.link.isEmpty())
                links << run.link;
        }
        QCOMPARE(links, QStringList({"https://a.org/b_(c)", "https://a.org/d", "https://a.org/__e__/f"}));
    }

    void aLinkKeepsItsAddress() {
        QCOMPARE(parseMarkdown("[a](https://a.org:8/b_(c)?u=http://d)。")[0].runs[0].link,
                 "https://a.org:8/b_(c)?u=http://d");
    }

    void codeEndsWhereItWasMeantTo_data() {
        columns();
        row("in Markdown", "```markdown\n# T\n\n```sh\nmake\n```\n\nEnd\n```\n\nAfter",
            "markdown># T\n>\n>```sh\n>make\n>```\n>\n>End\nAfter");
        row("twice", "```md\n```a\n1\n```\n```b\n2\n```\n```\nAfter\n```c\n3\n```",
            "md>```a\n>1\n>```\n>```b\n>2\n>```\nAfter\nc>3");
        row("unnamed, in Markdown", "```md\nRun:\n```\na\n\nb\nc\n```\n\n```\n\nAfter",
            "md>Run:\n>```\n>a\n>\n>b\n>c\n>```\n>\nAfter");
        row("in a string", "```py\ns = '''\n```json\n{}\n```\n\nx\n'''\n```\n\nAfter",
            "py>s = '''\n>```json\n>{}\n>```\n>\n>x\n>'''\nAfter");
        row("two pieces", "```md\n# T\n```\nIs:\n```\nT\n```\nAfter", "md># T\nIs:\n>T\nAfter");
        row("a longer fence", "````md\n```sh\nx\n````\nAfter", "md>```sh\n>x\nAfter");
        row("not closed before the next", "```a\n1\n```b\n2\n```\n\nAfter", "a>1\n>```b\n>2\nAfter");
        row("with text right after", "```\n# T\n```sh\nmake\n```\nEnd\n```\nAfter",
            "># T\n>```sh\n>make\n>```\n>End\nAfter");
        row("in an item", "1. x\n   ```md\n   ```sh\n   y\n   ```\n   ```\n2. z", "1.x\nmd>```sh\n>y\n>```\n2.z");
        row("out of its item", "1. x\n   ```py\nif a:\n    b\n```\n2. z", "1.x\npy>if a:\n>    b\n2.z");
        row("opened after text", "Run: ```sh\nmake\n```\nAfter", "Run:\nsh>make\nAfter");
        row("closed after code", "```json\n{}```\nAfter", "json>{}\nAfter");
    }
    void codeEndsWhereItWasMeantTo() { check(); }

    void formulasAreFound_data() {
        columns();
        row("each mark", "$a_1$, \\(é^2\\), $ x $, $$y$$\n\\[\n\\pi\n\\]\nend",
            "<m a_1>, <m é^2>, <m x>, <M y>\n<M \\pi>\nend");
        row("in a word", R"(H$_2$O, 5 $\mu$m, the $n$th, 设$x$为)", R"(H<m _2>O, 5 <m \mu>m, the <m n>th, 设<m x>为)");
        row("no marks", "So\n\\begin{align*}\na &= b \\\\\n\\end{align*}\nend",
            "So\n<M \\begin{align*}\na &= b \\\\\n\\end{align*}>\nend");
        row("lines like Markdown", "$$\na\n=\n    b\n- c\n> 0\n$$", "<M a\n=\nb\n- c\n> 0>");
        row("an empty line", "$$\na\n\nb\nc\n$$\n\nend", "<M a\n\nb\nc>\nend");
        row("in a quote", "> $$\n> a\n> > 0\n> $$", "<M a\n> 0>");
        row("in a fence", "```math\na\nb\n```\nend", "<M a\nb>\nend");
        row("in a fence that is still open", "```math\na\nb", "math>a\n>b");
        row("cut short", "So\n\\[\na_1 \\\\ *b* +", "So\n\\[\u2028a_1 \\\\ *b* +");
        row("a stray mark", "$$\n\nThis is a **sentence**.\n\n$$x$$", "$$\nThis is a <b sentence>.\n<M x>");
        row("a number first", "$2 + xy$", "<m 2 + xy>");
        row("a box with no marks", R"(It is \boxed{\frac{1}{2}}, in \boxed{}.)",
            R"(It is <m \boxed{\frac{1}{2}}>, in \boxed{}.)");
        row("an array with no marks", "\\begin{array}{c}a\\end{array}", "<M \\begin{array}{c}a\\end{array}>");
        row("spaced out", "$ ABC $, $ sin(x) $, $ α $, a $ sign and $ too",
            "<m ABC>, <m sin(x)>, <m α>, a $ sign and $ too");
        row("a quantity", "$3 cm$, $9.8 m/s$, $>$5 and $<$9", "<m 3 cm>, <m 9.8 m/s>, <m >>5 and <m <>9");
        row("signs between numbers", "$2√3$, $3−2$, $1，2$", "<m 2√3>, <m 3−2>, <m 1，2>");
        row("money in other scripts", "$5到10$，السعر $10 و 5$");
        row("in words", "$rate of change = 5$", "<m rate of change = 5>");
        row("brackets in a sentence", R"(So \[x - 1 > 0\], see \[1-3\].)", "So <M x - 1 > 0>, see [1-3].");
        row("long variables", "$XDG_CONFIG_HOME/a, $(pwd)\n\nSet $MY_VAR to \"$\".",
            "$XDG_CONFIG_HOME/a, $(pwd)\nSet $MY_VAR to \"$\".");
        row("money", "5 $ or 9 $, and $5 for the file_name or 7 $.");
        row("a shell", "${a}_${b}, $_GET/$_POST, $PATH=$HOME");
    }
    void formulasAreFound() { check(); }

    void anyMixtureStreamsAsItReadsWhole() {
        const QStringList pieces = QString("\n,\n,\n,\n\n,\n\n, ,  ,a,some words here,|,| a | b "
                                           "|\n,|-|-|\n,$,$$,\\[,\\],\\(,\\),\\,*,**,_,__init__,~~,`,"
                                           "\n```\n,```md\n,```sh\n,   ```sh\n,> ,- ,1. ,# "
                                           ",要：,C:\\,https://a.org/,(,),[,],\\begin{align},\\end{align}")
                                       .split(u',');
        QRandomGenerator random(14);
        for (int round = 0; round < 500; ++round) {
            QString text;
            BlockStream stream(true);
            for (int i = 0; i < 30; ++i) {
                const QString& piece = pieces[random.bounded(pieces.size())];
                text += piece;
                stream.append(piece);
            }
            QVERIFY2(stream.blocks() == parseMarkdown(text), qPrintable(text));
        }
    }

    void timeGrowsWithTheText() {
        for (const char* unit :
             {"$$ ", "\\[ ", "$a ", "**a ", "```a\n", "\\begin{align}\n", "a\\", "_", "[a", "|\n", "`a", "\\boxed{a"}) {
            const std::clock_t start = std::clock();
            parseMarkdown(QString(unit).repeated(20'000));
            QVERIFY2(std::clock() - start < 3 * CLOCKS_PER_SEC, unit);
        }
    }
};

QTEST_GUILESS_MAIN(MarkdownTest)
#include "markdown_test.moc"
