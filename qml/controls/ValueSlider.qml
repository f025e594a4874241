import QtQuick
import QtQuick.Controls.Basic
import Parlor

Slider {
    id: slider

    implicitHeight: 20
    padding: 0
    snapMode: Slider.SnapAlways
    // The field beside it is the keyboard's way in.
    focusPolicy: Qt.NoFocus

    background: Meter {
        y: (slider.height - height) / 2
        width: slider.width
        height: 4
        value: slider.position
        Accessible.ignored: true
    }

    handle: Rectangle {
        x: Math.round(slider.visualPosition * (slider.width - width))
        y: (slider.height - height) / 2
        width: 16
        height: 16
        radius: 8
        color: slider.pressed ? Theme.accentSoft : Theme.surface
        border.color: Theme.accent
        border.width: 2
    }
}
