import QtQuick
import QtQuick.Layouts
import Parlor

// Says whose the settings under it are.
RowLayout {
    id: heading

    required property string title
    required property string remark

    spacing: 8

    PlainLabel {
        Layout.alignment: Qt.AlignBaseline
        text: heading.title
        font.pixelSize: Theme.headingSize
        font.weight: Font.DemiBold
        Accessible.role: Accessible.Heading
    }

    Caption {
        Layout.fillWidth: true
        Layout.alignment: Qt.AlignBaseline
        text: heading.remark
    }
}
