import QtQuick
import QtQuick.Layouts
import Parlor

// A setting's name and, once it has been changed, the way back to its default.
RowLayout {
    id: header

    required property string label
    required property bool chosen
    property string defaultText

    signal resetRequested

    spacing: 4

    PlainLabel {
        Layout.fillWidth: true
        Layout.minimumHeight: reset.implicitHeight
        text: header.label
        font.weight: Font.Medium
        verticalAlignment: Text.AlignVCenter
        wrapMode: Text.Wrap
    }

    PushButton {
        id: reset

        objectName: header.label + " reset"
        implicitHeight: Theme.scaled(28)
        visible: header.chosen
        flat: true
        iconName: "reset"
        hint: header.defaultText ? qsTr("Reset to %1").arg(header.defaultText) : qsTr("Reset")
        Accessible.name: qsTr("Reset %1").arg(header.label)
        onClicked: {
            // The button is about to vanish.
            if (activeFocus)
                nextItemInFocusChain(true).forceActiveFocus(Qt.TabFocusReason);
            header.resetRequested();
        }
    }
}
