import QtQuick
import Parlor

Image {
    property string name
    property int size: 16
    property color color: Theme.muted

    source: name ? "image://icon/" + name + "/" + String(color).slice(1) : ""
    sourceSize.width: size
    sourceSize.height: size
}
