import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import QtQuick.Templates as T
import Parlor

// A modal dialog in the middle of the window.
Dialog {
    id: sheet

    // The most that it may take. A low window has no margin to spare.
    readonly property real roomAcross: parent.width - 2 * Theme.margin
    readonly property real roomDown: parent.height - (parent.height < 480 ? 8 : 2 * Theme.margin)
    readonly property Item titleRow: RowLayout {
        // Beside the background, since what lies in that gets no clicks.
        parent: sheet.background.parent
        x: sheet.mirrored ? 12 : 20
        width: sheet.width - 32
        height: 56

        PlainLabel {
            Layout.fillWidth: true
            text: sheet.title
            font.pixelSize: Theme.headingSize
            font.weight: Font.DemiBold
        }

        PushButton {
            objectName: "closeSheet"
            flat: true
            iconName: "close"
            hint: qsTr("Close")
            onClicked: sheet.close()
        }
    }

    parent: T.Overlay.overlay
    x: Math.round((parent.width - width) / 2)
    y: Math.round((parent.height - height) / 2)
    padding: 20
    topPadding: 60
    modal: true
    focus: true
    // A header takes no room while it is hidden, so the content would be resized as the sheet opens. That makes Qt 6.4
    // forget to place what has appeared in a nested layout meanwhile.
    header: null

    background: Card {
        radius: 14
        color: Theme.background
    }

    T.Overlay.modal: Rectangle {
        color: Theme.scrim
    }
}
