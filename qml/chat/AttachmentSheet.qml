pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Controls.Basic
import QtQuick.Layouts
import Parlor

// An attachment's text as the model reads it and, until it is sent, the choice of its pages.
Sheet {
    id: sheet

    required property var attachments
    required property UnsentFiles unsentFiles

    property int index: -1
    property string fault

    readonly property var attachment: attachments[index]
    readonly property string chosenPages: attachment?.pages ?? ""
    readonly property bool offersPages: unsentFiles !== null && attachment?.pageCount > 1

    function show(shown: int): void {
        index = shown;
        fault = "";
        pages.text = chosenPages;
        list.model = attachment.sections();
        open();
        (offersPages ? pages : list).forceActiveFocus();
    }

    function choosePages(): void {
        pause.stop();
        const before = chosenPages;
        fault = offersPages ? unsentFiles.choosePages(index, pages.text) : "";
        if (chosenPages !== before)
            list.model = attachment.sections();
    }

    function finish(): void {
        choosePages();
        if (fault === "")
            close();
    }

    width: Math.min(760, parent.width - 2 * Theme.margin)
    height: Math.min(620, parent.height - 2 * Theme.margin)
    title: attachment?.name ?? ""

    onAboutToHide: choosePages()
    onClosed: list.model = []

    ColumnLayout {
        anchors.fill: parent
        spacing: 10

        Keys.onUpPressed: scroller.scrollBy(-40)
        Keys.onDownPressed: scroller.scrollBy(40)
        Keys.onPressed: event => {
            event.accepted = event.key === Qt.Key_PageUp || event.key === Qt.Key_PageDown;
            if (event.accepted)
                scroller.scrollBy((event.key === Qt.Key_PageUp ? -0.85 : 0.85) * list.height);
        }

        RowLayout {
            visible: sheet.offersPages
            spacing: 10

            PlainLabel {
                text: qsTr("Pages")
            }

            LineField {
                id: pages

                objectName: "pages"
                Layout.preferredWidth: 16 * Theme.bodySize
                invalid: sheet.fault !== ""
                placeholderText: qsTr("All, or such as 1-3, 7")
                Accessible.name: qsTr("Pages")
                onTextEdited: pause.restart()
                onAccepted: sheet.finish()

                Timer {
                    id: pause

                    interval: 400
                    onTriggered: sheet.choosePages()
                }
            }

            Caption {
                objectName: "pagesFault"
                Layout.fillWidth: true
                text: sheet.fault
                color: Theme.danger
            }
        }

        Caption {
            Layout.fillWidth: true
            visible: text !== ""
            text: [sheet.attachment?.caution, sheet.attachment?.leftOut].filter(Boolean).join("\n")
            color: Theme.text
        }

        Card {
            Layout.fillWidth: true
            Layout.fillHeight: true
            radius: Theme.radius
            border.color: list.activeFocus ? Theme.faint : Theme.outline

            ListView {
                id: list

                anchors.fill: parent
                anchors.margins: 1
                topMargin: 10
                bottomMargin: 10
                clip: true
                activeFocusOnTab: true
                keyNavigationEnabled: false
                currentIndex: -1
                boundsBehavior: Flickable.StopAtBounds
                Accessible.role: Accessible.Document
                Accessible.name: qsTr("The text that the model reads")

                delegate: SelectableText {
                    required property string modelData

                    objectName: "extractedText"
                    width: list.width
                    leftPadding: 12
                    rightPadding: 16
                    text: modelData
                }

                ScrollBar.vertical: ThinScrollBar {}
            }

            WheelScroller {
                id: scroller

                view: list
            }
        }

        RowLayout {
            Caption {
                Layout.fillWidth: true
                text: (sheet.attachment?.searched ? qsTr("The model reads some of this text for each reply. %1")
                                                  : qsTr("This is the text that the model reads. %1"))
                      .arg(sheet.attachment?.summary ?? "")
            }

            PushButton {
                label: qsTr("Done")
                highlighted: true
                onClicked: sheet.finish()
            }
        }
    }
}
