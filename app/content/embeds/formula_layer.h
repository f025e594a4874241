#pragma once

#include "app/content/embeds/formula_item.h"

#include <QQmlComponent>
#include <QQuickTextDocument>

namespace parlor::app {

/// Lies over a text document, and has an item for each of its formulas that is in the window.
class FormulaLayer : public QQuickItem {
    Q_OBJECT
    QML_ELEMENT

    Q_PROPERTY(QQuickTextDocument* target READ target WRITE setTarget NOTIFY changed)
    /// Makes a FormulaItem.
    Q_PROPERTY(QQmlComponent* delegate MEMBER delegate_ NOTIFY changed)
    Q_PROPERTY(QColor colour MEMBER colour_ NOTIFY changed)

public:
    explicit FormulaLayer(QQuickItem* parent = nullptr);

    QQuickTextDocument* target() const { return target_; }
    void setTarget(QQuickTextDocument* target);

signals:
    void changed();

private:
    void follow(QQuickWindow* window);
    void arrange();
    FormulaItem* create();

    QQuickTextDocument* target_ = nullptr;
    QQmlComponent* delegate_ = nullptr;
    QColor colour_;
    QMetaObject::Connection frames_;
    /// Most texts have no formula, and need no search for one.
    bool hasFormulas_ = false;
    bool stale_ = false;
    QRectF arrangedFor_;
    double pixelRatio_ = 0;
    /// By position in the document.
    QHash<int, FormulaItem*> items_;
};

} // namespace parlor::app
