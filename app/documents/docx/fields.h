#pragma once

#include <QList>
#include <QString>

namespace parlor::app {

class Omissions;
struct XmlNode;

/// The fields that are open at a point of a Word document. Most keep the text that they show, after their instruction.
/// Some keep none, and Word draws them afresh.
class DocxFields {
public:
    /// Takes an fldChar, and returns what is drawn there.
    QString mark(const XmlNode& character, Omissions& omissions);
    void addInstruction(const QString& text);

    /// Whether text is only the result of a field inside another's instruction.
    bool hidesText() const;
    QString link() const;
    /// The target of a HYPERLINK instruction. Empty for any other, and for a place in the document.
    static QString linkOf(const QString& instruction);

private:
    struct Field {
        QString instruction;
        QString answer; ///< Of a check box or a list in a form.
        QString link;
        bool hasResult = false;
    };

    QList<Field> open_;
};

} // namespace parlor::app
