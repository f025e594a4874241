import QtQuick
import Parlor

Rectangle {
    radius: Theme.cardRadius
    color: Theme.surface
    border.color: Theme.outline
}
