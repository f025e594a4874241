#include "app/system/fonts.h"

namespace parlor::app {

// Here, Qt writes a font that is not installed as outlines, which no reader can search or copy.
QStringList familiesForPrint() {
    return {"Segoe UI", "Tahoma"};
}

} // namespace parlor::app
