import QtQuick
import Parlor

// How fast a model would write, by the speeds measured on this computer. Hidden until there are any.
Caption {
    required property Speeds speeds
    required property string path
    required property real activeBytes

    readonly property real speed: speeds.revision >= 0 && activeBytes > 0 ? speeds.expectedTokensPerSecond(path, activeBytes) : 0

    objectName: "expectedSpeed"
    visible: speed > 0
    text: qsTr("About %L1 tokens/s").arg(Number(speed.toPrecision(2)))
    wrapMode: Text.NoWrap
}
