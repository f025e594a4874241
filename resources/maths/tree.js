// Reduces KaTeX's parse tree to the few kinds of node that app/content/maths lays out. Its MathML would not do: that
// has lost TeX's classes of atom, which decide the spacing, and the tags and rules of arrays. Lengths are in ems.

const macros = {
    "\\label": "\\@firstoftwo{}{#1}",
    "\\eqref": "\\text{(#1)}",
    "\\mbox": "\\text{#1}",
    "\\textsc": "\\text{#1}",
    "\\emph": "\\textit{#1}",
    "\\textsuperscript": "\\raisebox{0.4em}{\\scriptsize #1}",
    "\\textsubscript": "\\raisebox{-0.2em}{\\scriptsize #1}",
    "\\mathds": "\\mathbb",
    "\\mathbbm": "\\mathbb",
    "\\pmb": "\\boldsymbol",
    "\\vdots": "\\mathord{\\char\"22EE}",
    "\\dddot": "\\overset{...}",
    "\\hfill": "\\quad",
    "\\celsius": "{}^\\circ\\mathrm{C}",
    "\\euro": "\\text{€}",
    "\\textdegree": "°",
    "\\textmu": "\\text{μ}",
    "\\upmu": "\\text{μ}",
    "\\ohm": "\\Omega",
    "\\permil": "\\text{‰}",
    "\\qed": "\\square",
    "\\vspace": "\\@firstoftwo{}{#1}",
    "\\overarc": "\\overgroup",
    "\\overparen": "\\overgroup",
    "\\wideparen": "\\overgroup",
    "\\cancelto": "\\cancel{#2}^{#1}",
    "\\sfrac": "\\tfrac",
    "\\nicefrac": "\\tfrac",
    "\\abs": "\\left|#1\\right|",
    "\\norm": "\\left\\|#1\\right\\|",
    "\\si": "\\mathrm{#1}",
    "\\SI": "\\text{#1}\\,\\mathrm{#2}",
    // KaTeX has no middle dot in text, where units have one.
    "·": "\\TextOrMath{\\char\"B7\\relax}{\\cdot}",
};
// Operators that authors declare for themselves, and that models use undeclared.
const operators = "sgn sign tr Tr rank diag lcm erf Var Cov sech csch arccot arcsec arccsc arcsinh arccosh arctanh";
for (const name of operators.split(" "))
    macros["\\" + name] = "\\operatorname{" + name + "}";

const ems = {em: 1, ex: 0.431, mu: 1 / 18, pt: 0.1, bp: 0.1004, px: 0.1004, pc: 1.2, mm: 0.2845, cm: 2.845, in: 7.227};
const levels = {display: 0, text: 1, script: 2, scriptscript: 3};
const sizes = [0.5, 0.6, 0.7, 0.8, 0.9, 1, 1.2, 1.44, 1.728, 2.074, 2.488];

// Where Unicode's mathematical alphabets start, and the letters that it keeps elsewhere.
const alphabets = {
    bold: {latin: 0x1D400, greek: 0x1D6A8, digits: 0x1D7CE},
    italic: {latin: 0x1D434, greek: 0x1D6E2, h: "ℎ"},
    boldItalic: {latin: 0x1D468, greek: 0x1D71C, digits: 0x1D7CE},
    script: {latin: 0x1D49C, B: "ℬ", E: "ℰ", F: "ℱ", H: "ℋ", I: "ℐ", L: "ℒ", M: "ℳ", R: "ℛ", e: "ℯ", g: "ℊ", o: "ℴ"},
    fraktur: {latin: 0x1D504, C: "ℭ", H: "ℌ", I: "ℑ", R: "ℜ", Z: "ℨ"},
    doubled: {latin: 0x1D538, digits: 0x1D7D8, C: "ℂ", H: "ℍ", N: "ℕ", P: "ℙ", Q: "ℚ", R: "ℝ", Z: "ℤ"},
    sans: {latin: 0x1D5A0, digits: 0x1D7E2},
    mono: {latin: 0x1D670, digits: 0x1D7F6},
    upright: {},
};
const letters = {
    latin: "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
    greek: "ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ",
    digits: "0123456789",
};
const fonts = {
    mathbf: "bold", textbf: "bold", mathit: "italic", textit: "italic", boldsymbol: "boldItalic", mathcal: "script",
    mathscr: "script", mathfrak: "fraktur", mathbb: "doubled", mathsf: "sans", textsf: "sans", mathtt: "mono",
    texttt: "mono", mathrm: "upright", textrm: "upright", textup: "upright", textnormal: "upright",
};

const accents = {
    hat: "\u0302", widehat: "\u0302", "^": "\u0302", tilde: "\u0303", widetilde: "\u0303", "~": "\u0303",
    check: "\u030C", widecheck: "\u030C", v: "\u030C", bar: "\u0304", "=": "\u0304", dot: "\u0307", ".": "\u0307",
    ddot: "\u0308", "\"": "\u0308", acute: "\u0301", "'": "\u0301", grave: "\u0300", "`": "\u0300", breve: "\u0306",
    u: "\u0306", mathring: "\u030A", r: "\u030A", H: "\u030B", c: "\u0327", vec: "\u20D7",
};
const spans = {
    overrightarrow: "\u20D7", overleftarrow: "\u20D6", overleftrightarrow: "\u20E1", Overrightarrow: "⇒",
    overrightharpoon: "\u20D1", overleftharpoon: "\u20D0", underrightarrow: "\u20D7", underleftarrow: "\u20D6",
    underleftrightarrow: "\u20E1", overgroup: "⏜", undergroup: "⏝", utilde: "\u0303", overbrace: "⏞", underbrace: "⏟",
};
const arrows = {
    xrightarrow: "→", xleftarrow: "←", xleftrightarrow: "↔", xRightarrow: "⇒", xLeftarrow: "⇐", xLeftrightarrow: "⇔",
    xmapsto: "↦", xhookrightarrow: "↪", xhookleftarrow: "↩", xtwoheadrightarrow: "↠", xtwoheadleftarrow: "↞",
    xrightharpoonup: "⇀", xrightharpoondown: "⇁", xleftharpoonup: "↼", xleftharpoondown: "↽", xlongequal: "=",
    xrightleftharpoons: "⇌", xleftrightharpoons: "⇋", xrightequilibrium: "⇌", xleftequilibrium: "⇌", xtofrom: "⇄",
    xrightleftarrows: "⇄",
};
const enclosures = {
    fbox: ["frame"], fcolorbox: ["frame"], colorbox: [], cancel: ["rising"], bcancel: ["falling"],
    xcancel: ["rising", "falling"], sout: ["level"],
};

function refuse() {
    throw new Error("Not supported");
}

const known = value => value === undefined ? refuse() : value;
const lengthOf = size => size ? size.number * known(ems[size.unit]) : 0;
const row = (items, atom) => ({kind: "row", items, atom});
const space = width => ({kind: "space", width});

// KaTeX does not export its table of symbols, so it is asked to render each once.
const characters = new Map([["math-", "−"], ["math*", "∗"], ["text`", "‘"], ["text'", "’"], ["text``", "“"],
                            ["text''", "”"], ["text--", "–"], ["text---", "—"]]);
function characterOf(name, mode) {
    if (!characters.has(mode + name)) {
        if (name[0] !== "\\" || name.length === 1)
            return name;
        const source = mode === "text" ? "\\text{" + name + "}" : name;
        const markup = katex.renderToString(source, {output: "mathml", strict: "ignore"});
        const text = markup.replace(/<annotation[^]*|<[^>]*>/g, "");
        characters.set(mode + name, text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"));
    }
    return characters.get(mode + name);
}

function delimiterOf(name) {
    const text = name && name !== "." ? characterOf(name, "math") : "";
    return {"<": "⟨", ">": "⟩", "∣": "|", "∥": "‖"}[text] || text;
}

function inFont(text, font) {
    const alphabet = alphabets[font];
    for (const set of ["latin", "greek", "digits"]) {
        if (alphabet[set] && text.length === 1 && letters[set].includes(text))
            return alphabet[text] || String.fromCodePoint(alphabet[set] + letters[set].indexOf(text));
    }
    return text;
}

function symbol(node, font) {
    const text = characterOf(node.text, node.mode);
    if (node.mode === "text")
        return {kind: "word", text: inFont(text, font || "upright")};
    const slants = /^[A-Za-zα-ω∂ϵϑϰϕϱϖ]$/.test(text);
    const chosen = font === "boldItalic" && !slants ? "bold" : font || (slants ? "italic" : "upright");
    return {kind: font === "upright" ? "word" : "symbol", text: inFont(text, chosen), atom: node.family};
}

// Letters of a text are joined, since some scripts shape them together, and \not joins what it strikes.
function list(nodes, font) {
    const items = [];
    for (const node of nodes) {
        const item = reduce(node, font);
        const last = items[items.length - 1] || {};
        if (last.text === "\u0338")
            items[items.length - 1] = negated(item);
        else if (item.kind === "word" && last.kind === "word" && !item.atom && !last.atom)
            last.text += item.text;
        else
            items.push(item);
    }
    return items;
}

function negated(item) {
    const text = ((item.text || "") + "\u0338").normalize("NFC");
    return item.text && text.length === 1 ? {kind: "symbol", text, atom: "rel"}
                                          : {kind: "enclosure", body: item, lines: ["slash"], atom: "rel"};
}

function group(node, font) {
    return !node ? undefined : Array.isArray(node) ? row(list(node, font)) : reduce(node, font);
}

function fraction(node, font) {
    const bar = node.hasBarLine && !(node.barSize && node.barSize.number === 0);
    let result = {kind: "fraction", over: group(node.numer, font), under: group(node.denom, font), bar};
    if (node.leftDelim || node.rightDelim)
        Object.assign(result, {left: delimiterOf(node.leftDelim), right: delimiterOf(node.rightDelim)});
    return node.size in levels ? row([{kind: "style", level: levels[node.size], items: [result]}]) : result;
}

function accent(node, font) {
    const name = node.label.slice(1);
    const body = group(node.base, font);
    if (name in spans)
        return {kind: "span", text: spans[name], body, below: name[0] === "u", gap: 0.08};
    const letter = node.mode === "text" && body.kind === "row" && body.items.length === 1 ? body.items[0] : body;
    if (node.mode === "text" && letter.kind === "word" && letter.text.length === 1)
        return {kind: "word", text: (letter.text + known(accents[name])).normalize("NFC")};
    return {kind: "accent", text: known(accents[name]), body, wide: node.isStretchy};
}

function table(node, font) {
    if (node.colSeparationType === "CD")
        refuse();
    const gap = node.colSeparationType === "small" ? 0.2 : 0.5;
    const columns = [];
    const bars = [];
    const add = column => columns.push({align: column.align, before: "pregap" in column ? column.pregap : gap,
                                        after: "postgap" in column ? column.postgap : gap});
    for (const column of node.cols || [])
        column.type === "separator" ? bars.push(columns.length) : add(column);
    const rows = node.body.map(cells => cells.map(cell => group(cell, font)));
    while (rows.some(cells => cells.length > columns.length) || columns.length === 0)
        add({align: "c"});
    if (!node.hskipBeforeAndAfter)
        columns[0].before = columns[columns.length - 1].after = 0;
    // Rows are not numbered unasked, since each formula would count from 1 again.
    if ((node.tags || []).some(Array.isArray)) {
        rows.forEach((cells, i) => {
            while (cells.length < columns.length)
                cells.push(row([]));
            cells.push(row(Array.isArray(node.tags[i]) ? list(node.tags[i]) : []));
        });
        columns.push({align: "r", before: 2, after: 0});
    }
    return {kind: "table", rows, columns, bars, stretch: node.arraystretch,
            rules: node.hLinesBeforeRow.map(lines => lines.length),
            gaps: rows.map((_, i) => lengthOf(node.rowGaps[i]) + (node.addJot && i + 1 < rows.length ? 0.3 : 0))};
}

const limitsOf = node => !node.limits ? undefined : node.alwaysHandleSupSub ? "always" : "displayed";
const adjusted = (node, font, changes) => Object.assign({kind: "adjusted", body: group(node.body, font)}, changes);

const reducers = {
    mathord: symbol,
    textord: symbol,
    atom: symbol,
    genfrac: fraction,
    accent,
    accentUnder: accent,
    array: table,
    spacing: node => /break$/.test(node.text) ? space(0) : {kind: "word", text: " "},
    kern: node => space(lengthOf(node.dimension)),
    cr: () => ({kind: "break"}),
    internal: () => space(0),
    ordgroup: (node, font) => node.semisimple ? {kind: "style", items: list(node.body, font)} : group(node.body, font),
    hbox: (node, font) => group(node.body, font),
    mclass: (node, font) => row(list(node.body, font), node.mclass.slice(1)),
    font: (node, font) => reduce(node.body, fonts[node.font]),
    text: (node, font) => group(node.body, fonts[(node.font || "").slice(1)] || (node.mode === "text" ? font : "")),
    verb: node => ({kind: "word", text: Array.from(node.body).map(each => inFont(each, "mono")).join("")}),
    styling: (node, font) => ({kind: "style", level: levels[node.style], items: list(node.body, font)}),
    sizing: (node, font) => ({kind: "style", size: sizes[node.size - 1], items: list(node.body, font)}),
    color: (node, font) => {
        // KaTeX writes a command that it may not run, such as \href, as its name alone in the colour of errors.
        if (node.color === "error")
            refuse();
        return {kind: "style", colour: node.color, items: list(node.body, font)};
    },
    mathchoice: (node, font) => ({kind: "choice", styles: Object.keys(levels).map(name => list(node[name], font))}),
    htmlmathml: (node, font) => {
        const items = list(node.mathml, font);
        return items.length === 1 ? items[0] : {kind: "style", items};
    },
    tag: (node, font) => ({kind: "style", items: list(node.body, font).concat([space(2)], list(node.tag))}),
    op: (node, font) => Object.assign(
        node.symbol ? {kind: "operator", text: characterOf(node.name, "math")}
                    : node.body ? group(node.body, font) : {kind: "word", text: node.name.slice(1)},
        {atom: "op", limits: node.limits && "suppressBaseShift" in node ? "always" : limitsOf(node)}),
    // The starred form has limits when displayed.
    operatorname: node => Object.assign(group(node.body, "upright"), {
        atom: "op", limits: node.limits ? "always" : node.alwaysHandleSupSub ? "displayed" : undefined}),
    supsub: (node, font) => {
        const body = group(node.base || [], font);
        return {kind: "scripts", body, over: group(node.sup, font), under: group(node.sub, font), atom: body.atom};
    },
    sqrt: (node, font) => ({kind: "root", body: group(node.body, font), index: group(node.index, font)}),
    leftright: (node, font) => ({kind: "fenced", left: delimiterOf(node.left), right: delimiterOf(node.right),
                                 items: list(node.body, font), atom: "inner"}),
    middle: node => ({kind: "delimiter", text: delimiterOf(node.delim)}),
    delimsizing: node => ({kind: "delimiter", text: delimiterOf(node.delim), height: 0.6 + 0.6 * node.size,
                           atom: node.mclass.slice(1)}),
    overline: (node, font) => ({kind: "line", body: group(node.body, font)}),
    underline: (node, font) => ({kind: "line", body: group(node.body, font), below: true}),
    horizBrace: (node, font) => ({kind: "span", text: known(spans[node.label.slice(1)]), below: !node.isOver, gap: 0.15,
                                  body: group(node.base, font), limits: "always"}),
    xArrow: (node, font) => ({kind: "arrow", text: known(arrows[node.label.slice(1)]), over: group(node.body, font),
                              under: group(node.below, font), atom: "rel"}),
    enclose: (node, font) => ({kind: "enclosure", body: group(node.body, font), fill: node.backgroundColor,
                               lines: known(enclosures[node.label.slice(1)])}),
    rule: node => ({kind: "rule", width: lengthOf(node.width), height: lengthOf(node.height),
                    raise: lengthOf(node.shift)}),
    phantom: (node, font) => adjusted(node, font, {hidden: true}),
    hphantom: (node, font) => adjusted(node, font, {hidden: true, noAscent: true, noDescent: true}),
    vphantom: (node, font) => adjusted(node, font, {hidden: true, overhang: 0}),
    smash: (node, font) => adjusted(node, font, {noAscent: node.smashHeight, noDescent: node.smashDepth}),
    lap: (node, font) => adjusted(node, font, {overhang: {rlap: 0, clap: 0.5, llap: 1}[node.alignment]}),
    raisebox: (node, font) => adjusted(node, font, {raise: lengthOf(node.dy)}),
    vcenter: (node, font) => adjusted(node, font, {centred: true}),
};

function reduce(node, font) {
    return known(reducers[node.type])(node, font);
}

// The signs that have a meaning in LaTeX are only signs among words, as in \text{learning_rate} or \text{R&D}.
function plainWords(found, command, words) {
    if (/\$.*\$|\\\(/.test(words.replace(/\\\$/g, "")))
        return found;
    const escaped = sign => sign.length > 1 ? sign : sign === "^" ? "\\textasciicircum{}" : "\\" + sign;
    return command + words.replace(/\\[^]|[_&#$^]/g, escaped) + "}";
}

// TeX would run the words of "Total cost = 5" together.
function spacedWords(found) {
    return found[0] !== "\\" && /[a-z]{4}/.test(found) ? found.replace(/ /g, "\\ ") : found;
}

// An array's columns, without the spaces that @{} asks for and with *{3}{c} written out.
function plainColumns(found, start, columns) {
    return start + columns.replace(/@\{[^{}]*\}/g, "")
        .replace(/\*\{(\d\d?)\}\{([lcr|]{1,3})\}/g, (all, count, each) => each.repeat(Number(count))) + "}";
}

// What LaTeX reads and KaTeX does not, and what models mean where neither reads it so: a dollar before a number is a
// price, and a percent sign would hide the rest of its line as a comment.
function mended(latex) {
    const lacksEnvironment = !latex.includes("\\begin") && /(^|[^\\])&\s*(=|\\[a-z])/.test(latex);
    return (lacksEnvironment ? "\\begin{aligned}" + latex + "\\end{aligned}" : latex)
        .replace(/(\\(?:text(?:bf|it|rm|tt|sf)?|mbox)\s*\{)([^{}]*)\}/g, plainWords)
        .replace(/\\[A-Za-z]+|[A-Za-z]{2,}( [A-Za-z]{2,})*/g, spacedWords)
        .replace(/(\\begin\{array\}\{)((?:[^{}]|\{[^{}]*\})*)\}/g, plainColumns)
        .replace(/\\(text\w*|mbox)\s*\{([^{}]|\{[^{}]*\})*\}|\\[^]|\$(?=\d)/g, found => found === "$" ? "\\$" : found)
        .replace(/\\cline\{[\d-]*\}/g, "\\hline ")
        .replace(/\\begin\{eqnarray\*?\}/g, "\\begin{darray}{rcl}")
        .replace(/\\end\{eqnarray\*?\}/g, "\\end{darray}")
        .replace(/\\(begin|end)\{multline\*?\}/g, "\\$1{gathered}")
        .replace(/\\(begin|end)\{flalign\*?\}/g, "\\$1{aligned}")
        .replace(/\\[^]|(^|[^\d\s]\s+)% .*\n|%/g, found => found === "%" ? "\\%" : found);
}

// Returns JSON, or throws.
function treeOf(latex) {
    // A macro, or a count of columns, lets a few characters stand for millions.
    if (/\\([gex]?def|let|futurelet|(re)?newcommand|providecommand)(?![A-Za-z])/.test(latex) ||
        /begin\s*\{align(ed)?at\*?\}(?!\s*\{\d\d?\})/.test(latex))
        refuse();
    const options = {displayMode: true, strict: "ignore", errorColor: "error", maxExpand: 5000,
                     macros: Object.assign({}, macros)};
    return JSON.stringify(list(katex.__parse(mended(latex), options)));
}
