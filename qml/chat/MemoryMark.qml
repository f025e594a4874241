import QtQuick
import QtQuick.Layouts
import Parlor

// Above the first message that the model still sees whole, or above the last if it sees none whole.
RowLayout {
    id: mark

    required property int row
    required property bool isLast
    required property int firstRemembered

    function wording(): string {
        if (firstRemembered > row)
            return qsTr("The model's memory now begins inside this reply");
        return isLast ? qsTr("The model's memory now begins inside the message above")
                      : qsTr("The model's memory begins about here");
    }

    height: 32
    spacing: 10

    Rule {
        Layout.fillWidth: true
        color: Theme.outline
    }

    Caption {
        objectName: "memoryMark"
        Layout.maximumWidth: mark.width - 40
        text: mark.wording()
        color: Theme.caution
    }

    Rule {
        Layout.fillWidth: true
        color: Theme.outline
    }
}
