#pragma once

#include <QXmlStreamReader>

#include <functional>
#include <memory>

struct zip;

/// What DOCX and ODT have in common. Whatever is wrong with a file is thrown as a Refusal.
namespace parlor::app {

/// A ZIP archive of parts.
class OfficeFile {
public:
    explicit OfficeFile(const QString& path);

    /// Empty if there is no such part.
    QByteArray bytes(const QString& part) const;

private:
    std::unique_ptr<zip, void (*)(zip*)> archive_;
};

/// Walks a part's elements by their local names, starting at its root. A part that is absent has none.
class XmlPart {
public:
    XmlPart(const OfficeFile& file, const QString& part);

    /// Visits each child of the present element, and each stretch of text between them. What a visit leaves unread of
    /// its child is skipped.
    void children(const std::function<void(const QString& name)>& visit,
                  const std::function<void(QStringView text)>& visitText = {});
    QString attribute(QStringView name) const;
    int number(QStringView name, int fallback, int most) const;
    QString text();

private:
    QXmlStreamReader::TokenType next();

    QXmlStreamReader reader_;
    int depth_ = 0;
};

/// Adds a line, if there is one, within the limit on length.
void addLine(QString& text, const QString& line);
/// Sets a text box apart from the paragraph that it is in.
QString boxed(const QString& text);
QString withoutOuterBreaks(QStringView paragraph);
/// As Markdown writes them.
QString tableRow(const QStringList& cells);
QString headingMark(int level);
/// `style` is "a", "A", "i" or "I", or anything else for digits.
QString listNumber(int number, QStringView style);

} // namespace parlor::app
