import QtQuick
import Parlor

// Never markup: much of what the window shows comes from a file, a model or the user.
Text {
    textFormat: Text.PlainText
    color: Theme.text
    font.pixelSize: Theme.bodySize
    // By the layout, which mirrors it, and not by the script of each text.
    horizontalAlignment: Text.AlignLeft
    Accessible.role: Accessible.StaticText
    Accessible.name: text
}
