#include "app/system/fonts.h"

namespace parlor::app {

QStringList familiesForPrint() {
    return {};
}

} // namespace parlor::app
