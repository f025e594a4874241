import QtQuick
import Parlor

PlainLabel {
    color: Theme.muted
    font.pixelSize: Theme.smallSize
    wrapMode: Text.Wrap
}
