import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// One of the places where a model can run.
ItemDelegate {
    id: row

    required property string name
    required property string details
    required property bool chosen
    property string problem
    property string speeds
    property bool inUse: false

    objectName: name
    padding: 10
    hoverEnabled: true
    focusPolicy: Qt.TabFocus
    Accessible.role: Accessible.RadioButton
    Accessible.name: name
    Accessible.description: problem || details
    Accessible.checked: chosen

    contentItem: RowLayout {
        spacing: 10

        Tick {
            Layout.alignment: Qt.AlignTop
            Layout.topMargin: 2
            radius: width / 2
            ticked: row.chosen
        }

        ColumnLayout {
            spacing: 2

            RowLayout {
                PlainLabel {
                    Layout.fillWidth: true
                    text: row.name
                    color: row.enabled ? Theme.text : Theme.muted
                    font.weight: Font.Medium
                    elide: Text.ElideRight
                }

                Caption {
                    visible: row.inUse
                    text: qsTr("In use")
                    color: Theme.accent
                }
            }

            Caption {
                Layout.fillWidth: true
                text: row.details
            }

            Caption {
                Layout.fillWidth: true
                visible: text !== ""
                text: row.problem || row.speeds
                color: row.problem ? Theme.danger : Theme.text
            }
        }
    }

    background: Rectangle {
        radius: Theme.radius
        color: row.chosen ? Theme.accentSoft : row.hovered ? Theme.hover : "transparent"
        border.color: row.visualFocus ? Theme.accent : Theme.outline
    }
}
