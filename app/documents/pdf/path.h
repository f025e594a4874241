#pragma once

#include "app/documents/pdf/brush.h"

namespace parlor::app::pdf {

/// Sorts lines and shapes into the rules of tables and formulas, and the parts of drawings.
class Path {
public:
    /// Returns false for an operator that does not add to a path.
    bool extend(const std::string& word, const std::vector<double>& numbers, const Matrix& matrix);
    /// Takes an operator that ends one.
    void finish(const std::string& word, const Matrix& matrix, Brush& brush, Canvas& canvas);

private:
    struct Figure {
        QRectF box;
        bool isCurved = false;
        bool isSlanted = false;
        int corners = 0;
    };

    void addPoint(const QPointF& point, char kind);
    bool isRectangle() const;

    std::vector<Figure> figures_;
    bool clips_ = false;
    QPointF point_;
};

bool endsPath(const std::string& word);

/// `matrix` puts the unit square in its place.
void paintPicture(const Matrix& matrix, const Brush& brush, Canvas& canvas);

} // namespace parlor::app::pdf
