import QtQuick
import Parlor

SelectableText {
    id: body

    property alias source: document.source
    /// Whether `source` is Markdown. Otherwise it is shown literally.
    property bool markdown: false

    objectName: "messageText"
    font.pixelSize: Theme.readingSize
    Accessible.role: Accessible.StaticText

    MessageDocument {
        id: document

        property int start
        property int end

        target: body.textDocument

        onAboutToGrow: {
            start = body.selectionStart;
            end = body.selectionEnd;
        }
        onGrown: {
            if (start !== end && body.selectionEnd !== end)
                body.select(start, end);
        }
    }
}
