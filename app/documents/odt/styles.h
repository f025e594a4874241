#pragma once

#include "app/documents/office/office_file.h"
#include "app/documents/text/markup.h"
#include "app/documents/text/symbol_fonts.h"

#include <QHash>

namespace parlor::app {

/// How a stretch of text is shown, by its own style and those around it.
struct OdtFormat {
    Look look;
    SymbolFont font = SymbolFont::None;
    bool hidden = false;
    QString colour = {}; ///< Such as "#ffffff". Empty if it is automatic.
    QString ground = {}; ///< Empty if it is unknown.
};

/// A list style.
class OdtNumbering {
public:
    static constexpr int mostLevels = 10;
    static constexpr int mostStart = 1'000'000;

    void read(XmlPart& xml);
    /// Counts an item in `counts`, and returns its number or bullet and a space. `start` is its own number, or -1.
    QString next(QList<int>& counts, int level, int start) const;

private:
    struct Level {
        QString format;
        QString prefix;
        QString suffix;
        QString bullet = "-"; ///< Empty for a number.
        int start = 1;
        int shownLevels = 1;
    };

    QHash<int, Level> levels_;
};

class OdtStyles {
public:
    /// Takes an element of styles. A later style replaces one of the same name.
    void read(XmlPart& xml);

    OdtFormat format(const QString& family, const QString& style, OdtFormat outer) const;
    /// The colour behind a table, a row, a cell, a section or a paragraph. `outer` is the one behind that.
    QString ground(const QString& family, const QString& style, const QString& outer) const;
    /// Empty if a page has a colour, or a shape or a picture may lie behind its text.
    QString paper() const { return hasPlainPaper_ ? "#ffffff" : ""; }
    /// The page style that a paragraph or a table starts, if any.
    QString masterPage(const QString& family, const QString& style) const;
    /// The list style that a paragraph's style asks for.
    QString listStyle(const QString& paragraphStyle) const;
    OdtNumbering numbering(const QString& listStyle) const { return lists_.value(listStyle); }
    const OdtNumbering& outline() const { return outline_; }
    /// Whether the style of a sheet or a slide hides it.
    bool hides(const QString& family, const QString& style) const;
    /// Whether a slide's style shows its "footer", "header" or "date-time".
    bool showsOnSlide(const QString& style, const QString& part) const;
    /// The name of the data style that a cell's style asks for.
    QString dataStyleOf(const QString& cellStyle) const;
    /// How numbers, dates and times are shown, by the style's name.
    const QHash<QString, XmlNode>& dataStyles() const { return dataStyles_; }

private:
    /// The attributes of the style and of its text properties, with those that it inherits.
    QHash<QString, QString> properties(const QString& family, QString style) const;

    QHash<QString, QHash<QString, QString>> styles_;
    QHash<QString, OdtNumbering> lists_;
    QHash<QString, XmlNode> dataStyles_;
    int dataStyleNodes_ = 0;
    OdtNumbering outline_;
    bool hasPlainPaper_ = true;
};

} // namespace parlor::app
