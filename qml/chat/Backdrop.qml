import QtQuick
import Parlor

// A bar or line behind a message's text.
Rectangle {
    required property int kind
    required property rect area

    x: area.x
    y: area.y
    width: area.width
    height: area.height
    radius: kind === Backdrops.QuoteBar ? 1 : 0
    color: kind === Backdrops.QuoteBar ? Theme.outline : Theme.line
}
