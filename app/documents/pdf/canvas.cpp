#include "app/documents/pdf/canvas.h"

namespace parlor::app::pdf {

Matrix Matrix::of(const std::vector<double>& numbers) {
    return numbers.size() == 6 ? Matrix{numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]}
                               : Matrix();
}

Matrix Matrix::then(const Matrix& next) const {
    const QPointF origin = next.map(e, f);
    return {a * next.a + b * next.c,
            a * next.b + b * next.d,
            c * next.a + d * next.c,
            c * next.b + d * next.d,
            origin.x(),
            origin.y()};
}

QRectF Matrix::bounds(const std::vector<double>& points) const {
    QRectF box;
    for (std::size_t i = 0; i + 1 < points.size(); i += 2) {
        const QPointF point = map(points[i], points[i + 1]);
        box = i == 0 ? QRectF(point, point) : around(box, point);
    }
    return box;
}

void Canvas::add(const Patch& patch) {
    if (!patch.box.isEmpty() && patches.size() < mostPatches)
        patches.push_back(patch);
}

QRectF around(const QRectF& box, const QPointF& point) {
    return {QPointF(std::min(box.left(), point.x()), std::min(box.top(), point.y())),
            QPointF(std::max(box.right(), point.x()), std::max(box.bottom(), point.y()))};
}

} // namespace parlor::app::pdf
