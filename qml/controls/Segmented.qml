pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import Parlor

Rectangle {
    id: segmented

    required property var options
    required property int current

    signal chosen(int index)

    implicitHeight: Theme.controlHeight
    radius: Theme.radius
    color: Theme.hover

    Row {
        id: row

        anchors.fill: parent
        anchors.margins: 2

        Repeater {
            model: segmented.options

            AbstractButton {
                id: segment

                required property int index
                required property string modelData

                objectName: modelData
                width: Math.floor(row.width / segmented.options.length)
                height: row.height
                text: modelData
                checked: index === segmented.current
                focusPolicy: Qt.TabFocus
                Accessible.role: Accessible.RadioButton
                Accessible.name: modelData
                onClicked: segmented.chosen(index)

                contentItem: PlainLabel {
                    text: segment.text
                    color: segment.checked ? Theme.text : Theme.muted
                    font.weight: Font.Medium
                    horizontalAlignment: Text.AlignHCenter
                    verticalAlignment: Text.AlignVCenter
                }

                background: Card {
                    radius: Theme.radius - 2
                    visible: segment.checked || segment.visualFocus
                    color: !segment.checked ? "transparent" : Theme.dark ? Theme.outline : Theme.surface
                    border.color: segment.visualFocus ? Theme.accent : Theme.outline
                }
            }
        }
    }
}
