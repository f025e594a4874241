#pragma once

#include "app/documents/pdf/canvas.h"

namespace parlor::app::pdf {

/// Sorts lines and shapes into the rules of tables and formulas, and the parts of drawings.
class Path {
public:
    /// Returns false for an operator that does not add to a path.
    bool extend(const std::string& word, const std::vector<double>& numbers, const Matrix& matrix);
    /// Takes an operator that ends one.
    void finish(const std::string& word, bool fillsWhite, Canvas& canvas);

private:
    struct Figure {
        QRectF box;
        bool isCurved = false;
        bool isSlanted = false;
    };

    void addPoint(const QPointF& point, char kind);

    std::vector<Figure> figures_;
    QPointF point_;
};

bool endsPath(const std::string& word);

/// `matrix` puts the unit square in its place.
void paintPicture(const Matrix& matrix, Canvas& canvas);

} // namespace parlor::app::pdf
