import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import QtQuick.Templates as T
import Parlor

// A modal dialog in the middle of the window.
Dialog {
    id: sheet

    parent: T.Overlay.overlay
    x: Math.round((parent.width - width) / 2)
    y: Math.round((parent.height - height) / 2)
    padding: 20
    topPadding: 4
    modal: true
    focus: true

    background: Card {
        radius: 14
        color: Theme.background
    }

    header: Item {
        implicitHeight: 56

        RowLayout {
            anchors.fill: parent
            anchors.leftMargin: 20
            anchors.rightMargin: 12

            PlainLabel {
                Layout.fillWidth: true
                text: sheet.title
                font.pixelSize: Theme.headingSize
                font.weight: Font.DemiBold
            }

            PushButton {
                flat: true
                iconName: "close"
                hint: qsTr("Close")
                onClicked: sheet.close()
            }
        }
    }

    T.Overlay.modal: Rectangle {
        color: Theme.scrim
    }
}
