import QtQuick
import QtQuick.Controls.Basic
import Parlor

// Text from a model or a server, as it is. It scrolls once it is tall.
Card {
    id: box

    property alias text: content.text
    property alias textName: content.objectName
    property string label
    property real tallest: Theme.scaled(200)

    implicitHeight: Math.min(content.implicitHeight, tallest) + 2
    radius: Theme.radius
    color: Theme.panel
    border.color: content.activeFocus ? Theme.faint : Theme.line

    Flickable {
        id: view

        anchors.fill: parent
        anchors.margins: 1
        contentHeight: content.implicitHeight
        interactive: contentHeight > height
        boundsBehavior: Flickable.StopAtBounds
        clip: true

        ScrollBar.vertical: ThinScrollBar {}

        SelectableText {
            id: content

            width: view.width
            padding: 8
            rightPadding: 12
            font.family: "DejaVu Sans Mono"
            font.pixelSize: Theme.smallSize
            activeFocusOnTab: true
            selectByKeyboard: true
            LayoutMirroring.enabled: false
            horizontalAlignment: TextEdit.AlignLeft
            Accessible.role: Accessible.EditableText
            Accessible.readOnly: true
            Accessible.name: box.label
            onCursorRectangleChanged: {
                if (activeFocus)
                    view.contentY = Math.max(0, Math.min(cursorRectangle.y - 8, Math.max(view.contentY, cursorRectangle.bottom + 8 - view.height)));
            }
        }
    }
}
