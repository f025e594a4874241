import QtQuick
import Parlor

Rectangle {
    implicitWidth: 1
    implicitHeight: 1
    color: Theme.line
}
