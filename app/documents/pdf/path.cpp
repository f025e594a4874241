#include "app/documents/pdf/path.h"

#include <cmath>

namespace parlor::app::pdf {
namespace {

/// A page with more is a plot or a map, and its first are enough to tell.
constexpr std::size_t mostFigures = 10'000;
/// In points: no rule is thicker, and no drawing that says something is smaller.
constexpr double thickestRule = 2.5;
constexpr double smallestDrawing = 20;

/// Returns false if the box is too thick to be one.
bool addRule(const QRectF& box, layout::Page& page) {
    if (!(std::min(box.width(), box.height()) <= thickestRule))
        return false;
    if (box.width() > std::max(box.height(), 1.0) && page.rules.size() < mostFigures)
        page.rules.push_back({box.left(), box.right(), box.center().y()});
    else if (box.height() > thickestRule && page.dividers.size() < mostFigures)
        page.dividers.push_back({box.center().x(), box.top(), box.bottom()});
    return true;
}

void addEdges(const QRectF& box, layout::Page& page) {
    for (const QRectF& edge : {QRectF(box.topLeft(), box.topRight()), QRectF(box.bottomLeft(), box.bottomRight()),
                               QRectF(box.topLeft(), box.bottomLeft()), QRectF(box.topRight(), box.bottomRight())})
        addRule(edge, page);
}

} // namespace

bool Path::extend(const std::string& word, const std::vector<double>& numbers, const Matrix& matrix) {
    const std::size_t count = numbers.size();
    if (count >= 2 && (word == "m" || word == "l" || word == "c" || word == "v" || word == "y")) {
        addPoint(matrix.map(numbers[count - 2], numbers[count - 1]), word[0]);
    } else if (count == 4 && word == "re") {
        addPoint(matrix.map(numbers[0], numbers[1]), 'm');
        addPoint(matrix.map(numbers[0] + numbers[2], numbers[1] + numbers[3]), 'r');
        // The rectangle may be rotated, so its other two corners count too.
        addPoint(matrix.map(numbers[0] + numbers[2], numbers[1]), 'l');
        addPoint(matrix.map(numbers[0], numbers[1] + numbers[3]), 'r');
    } else if (word == "W" || word == "W*") {
        clips_ = true;
    } else {
        return false;
    }
    return true;
}

void Path::addPoint(const QPointF& point, char kind) {
    if ((kind == 'm' || figures_.empty()) && figures_.size() < mostFigures)
        figures_.push_back({QRectF(point, point)});
    Figure& figure = figures_.back();
    figure.box = around(figure.box, point);
    const QPointF step = point - std::exchange(point_, point);
    figure.isSlanted |= kind == 'l' && std::min(std::abs(step.x()), std::abs(step.y())) > thickestRule;
    ++figure.corners;
    figure.isCurved |= kind == 'c' || kind == 'v' || kind == 'y';
}

bool Path::isRectangle() const {
    return figures_.size() == 1 && !figures_[0].isCurved && !figures_[0].isSlanted && figures_[0].corners <= 5;
}

void Path::finish(const std::string& word, const Matrix& matrix, Brush& brush, Canvas& canvas) {
    const bool fills = word != "S" && word != "s";
    const bool strokes = word[0] != 'f' && word != "F";
    const bool fillsWhite = brush.colour == Colour{1, 1, 1};
    const bool isSolid = isRectangle() && brush.isClipExact && brush.isOpaque() && brush.colour;
    const double reach = brush.lineWidth * std::sqrt(std::abs(matrix.a * matrix.d - matrix.b * matrix.c)) / 2;
    const bool isBand = strokes && reach > thickestRule;
    QRectF bounds = figures_.empty() ? QRectF() : figures_[0].box;
    for (const Figure& figure : figures_) {
        bounds = around(around(bounds, figure.box.topLeft()), figure.box.bottomRight());
        if (word == "n")
            continue;
        if (fills && brush.opacity > 0)
            canvas.add({figure.box & brush.clip, brush.colour, isSolid});
        if (isBand)
            canvas.add({figure.box.adjusted(-reach, -reach, reach, reach) & brush.clip});
    }
    if (std::exchange(clips_, false) && !figures_.empty())
        brush.clipTo(bounds, isRectangle());

    for (const auto& [box, isCurved, isSlanted, corners] : std::exchange(figures_, {})) {
        const bool isLine = std::min(box.width(), box.height()) <= thickestRule;
        if (word == "n" || (isBand && isLine) || addRule(box, canvas.page))
            continue;
        if (strokes && !isCurved && !isSlanted)
            addEdges(box, canvas.page);
        if (std::max(box.width(), box.height()) < smallestDrawing ||
            std::min(box.width(), box.height()) < 2 * thickestRule)
            continue;
        if (isSlanted)
            canvas.hasSlantedLines = true;
        else if ((isCurved || (fills && !fillsWhite)) && canvas.shapes.size() < mostFigures)
            canvas.shapes.push_back(box);
    }
}

bool endsPath(const std::string& word) {
    return word == "n" || word == "S" || word == "s" || word == "f" || word == "f*" || word == "F" || word == "B" ||
           word == "B*" || word == "b" || word == "b*";
}

// Some programs draw rules as pictures.
void paintPicture(const Matrix& matrix, const Brush& brush, Canvas& canvas) {
    const QRectF box = matrix.bounds({0, 0, 1, 1, 0, 1, 1, 0});
    canvas.add({.box = box & brush.clip, .isPicture = true});
    if (!addRule(box, canvas.page))
        ++canvas.pictures;
}

} // namespace parlor::app::pdf
