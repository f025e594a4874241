import QtQuick
import Parlor

// A card, bar or line behind a message's text.
Rectangle {
    required property int kind
    required property rect area

    x: area.x
    y: area.y
    width: area.width
    height: area.height
    radius: kind === Backdrops.Line ? 0 : kind === Backdrops.QuoteBar ? 1 : Theme.radius
    color: kind === Backdrops.QuoteBar ? Theme.outline : kind === Backdrops.Line ? Theme.line : Theme.panel
    border.width: kind === Backdrops.CodeCard ? 1 : 0
    border.color: Theme.line
}
