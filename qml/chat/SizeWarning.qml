pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// Holds back a message that is larger than the context, and offers the ways to send it.
Card {
    id: warning

    required property Outbox outbox

    signal answered

    visible: outbox.warning !== ""
    implicitHeight: column.implicitHeight + 16
    border.color: Theme.caution
    Accessible.role: Accessible.AlertMessage
    Accessible.name: outbox.warning

    ColumnLayout {
        id: column

        x: 6
        y: 10
        width: parent.width - 12
        spacing: 0

        RowLayout {
            Layout.leftMargin: 10
            Layout.bottomMargin: 6
            spacing: 10

            Icon {
                name: "warning"
                color: Theme.caution
            }

            PlainLabel {
                objectName: "sizeWarning"
                Layout.fillWidth: true
                text: warning.outbox.warning
                wrapMode: Text.Wrap
            }

            PushButton {
                objectName: "sendAnyway"
                label: qsTr("Send anyway")
                onClicked: {
                    warning.answered();
                    warning.outbox.sendAnyway();
                }
            }

            PushButton {
                flat: true
                iconName: "close"
                hint: qsTr("Dismiss")
                onClicked: {
                    warning.answered();
                    warning.outbox.holdBack();
                }
            }
        }

        RepeatedLayout {
            Layout.fillWidth: true
            // By number, so that a new prediction leaves the focus where it is.
            model: warning.outbox.ways.length

            delegate: WayRow {
                required property int index

                Layout.fillWidth: true
                facts: warning.outbox.ways[index]
                iconName: ["sliders", "search", "document"][index]
                onClicked: {
                    warning.answered();
                    warning.outbox.sendBy(index);
                }
            }
        }
    }
}
