// qmllint disable unqualified

import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// Set `label`, never `text`, which Qt parses for markup and mnemonics. `highlighted` marks the main action.
Button {
    id: button

    property string label
    property string iconName
    property string hint
    property bool opensMenu: false
    property int radius: Theme.radius

    readonly property bool filled: highlighted && enabled
    readonly property color ink: !enabled ? Theme.faint : highlighted ? Theme.accentText : Theme.text

    implicitHeight: Theme.controlHeight
    implicitWidth: label ? Math.ceil(implicitContentWidth) + leftPadding + rightPadding : implicitHeight
    padding: 0
    horizontalPadding: !label ? 0 : flat ? 10 : 14
    font.weight: Font.Medium
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.name: label || hint
    Accessible.description: label ? hint : ""

    Keys.onReturnPressed: clicked()
    Keys.onEnterPressed: clicked()

    contentItem: RowLayout {
        spacing: 7

        Icon {
            Layout.alignment: Qt.AlignCenter
            visible: name !== ""
            name: button.iconName
            color: button.highlighted || !button.enabled ? button.ink : Theme.muted
        }

        PlainLabel {
            Layout.fillWidth: true
            visible: text !== ""
            text: button.label
            font: button.font
            color: button.ink
            horizontalAlignment: Text.AlignHCenter
            elide: Text.ElideMiddle
            Accessible.ignored: true
        }

        Icon {
            visible: button.opensMenu
            name: button.opensMenu ? "chevron-down" : ""
            size: 14
        }
    }

    background: Rectangle {
        readonly property color base: button.filled ? Theme.accent : button.highlighted ? Theme.press
                                                                   : button.flat ? "transparent" : Theme.surface

        radius: button.radius
        color: base
        border.width: button.flat || button.highlighted ? 0 : 1
        border.color: Theme.outline

        Rectangle {
            anchors.fill: parent
            radius: button.radius
            visible: button.enabled && (button.hovered || button.down || button.checked)
            color: button.down ? Theme.press : Theme.hover
        }

        FocusRing {
            radius: button.radius + 3
            visible: button.visualFocus
        }
    }

    Loader {
        anchors.fill: parent
        active: (button.hovered || (button.visualFocus && !button.label)) && !button.down && button.hint !== ""
        onLoaded: (item as Hint).open()

        sourceComponent: Hint {
            text: button.hint
        }
    }
}
