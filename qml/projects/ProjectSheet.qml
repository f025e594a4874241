pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// Edits the project of the chat in view. Each change is saved at once.
Sheet {
    id: sheet

    required property OpenProject project
    required property Library library

    // Until it is accepted with Done.
    property bool isNew: false

    // A new project's sheet was closed in another way.
    signal abandoned

    function show(ofNew: bool): void {
        isNew = ofNew;
        nameField.text = project.name;
        page.contentY = 0;
        project.refresh();
        open();
        nameField.forceActiveFocus();
        nameField.selectAll();
    }

    width: Math.min(Theme.scaled(620), roomAcross)
    height: Math.min(Theme.scaled(640), roomDown)
    title: qsTr("Project")

    onClosed: {
        if (isNew)
            abandoned();
    }

    ColumnLayout {
        anchors.fill: parent
        spacing: 12

        ScrollingPage {
            id: page

            Layout.fillWidth: true
            Layout.fillHeight: true
            contentHeight: form.implicitHeight
            Accessible.name: sheet.title

            Column {
                id: form

                width: page.width - 12
                spacing: 14

                RowLayout {
                    width: form.width
                    spacing: 10

                    LineField {
                        id: nameField

                        objectName: "projectName"
                        Layout.fillWidth: true
                        maximumLength: 200
                        placeholderText: qsTr("A name")
                        Accessible.name: qsTr("Name")
                        onTextEdited: sheet.project.name = text
                    }

                    PushButton {
                        id: modelButton

                        objectName: "projectModel"
                        Layout.preferredWidth: Theme.scaled(240)
                        iconName: "model"
                        label: sheet.project.modelName || qsTr("Any model")
                        hint: qsTr("The model that its new chats use")
                        opensMenu: true
                        onClicked: modelMenu.popup(modelButton, mirrored ? 0 : width - modelMenu.width, height + 4)
                    }
                }

                TextRow {
                    width: form.width
                    label: qsTr("Instructions")
                    value: sheet.project.instructions
                    placeholder: qsTr("Such as: Answer briefly, and name the file that you use.")
                    explanation: qsTr("The model is told these in each of the project's chats, before the chat's own system prompt.")
                    onEdited: text => sheet.project.instructions = text
                }

                ProjectSources {
                    width: form.width
                    project: sheet.project
                }

                Caption {
                    objectName: "searchKind"
                    width: form.width
                    text: sheet.project.embedder ? qsTr("Passages are found by words and by meaning, with %1. A model that you download takes its place.").arg(sheet.project.embedder)
                                                 : qsTr("Passages are found by their words alone. A small model also finds them by meaning:")
                    color: Theme.text
                }

                MeaningOffers {
                    width: form.width
                    offers: sheet.library.embedderOffers
                }
            }

            DropArea {
                anchors.fill: form
                onDropped: drop => {
                    drop.accept(Qt.CopyAction);
                    for (const location of drop.urls)
                        sheet.project.addDropped(location);
                }
            }
        }

        RowLayout {
            PushButton {
                id: deleteButton

                objectName: "deleteProject"
                flat: true
                iconName: "trash"
                label: qsTr("Delete the project…")
                onClicked: confirmation.popup(deleteButton, 0, -confirmation.implicitHeight - 4)
            }

            Item {
                Layout.fillWidth: true
            }

            PushButton {
                objectName: "projectDone"
                label: qsTr("Done")
                highlighted: true
                onClicked: {
                    sheet.isNew = false;
                    sheet.close();
                }
            }
        }
    }

    PopupMenu {
        id: modelMenu

        width: Math.min(Theme.scaled(340), sheet.width)

        MenuAction {
            text: qsTr("Any model: whichever is loaded")
            onTriggered: sheet.project.model = ""
        }

        Instantiator {
            model: sheet.library.local
            onObjectAdded: (index, object) => modelMenu.insertItem(index + 1, object as Item)
            onObjectRemoved: (index, object) => modelMenu.removeItem(object as Item)

            delegate: MenuAction {
                required property int index
                required property string name
                required property bool canChat

                objectName: "projectModelChoice"
                height: canChat ? implicitHeight : 0
                visible: canChat
                enabled: canChat
                text: name
                onTriggered: sheet.project.model = sheet.library.local.pathToOpen(index)
            }
        }
    }

    PopupMenu {
        id: confirmation

        width: Theme.scaled(330)

        MenuAction {
            objectName: "confirmDeleteProject"
            text: qsTr("Delete it, and keep its chats and files")
            iconName: "trash"
            onTriggered: {
                sheet.isNew = false;
                sheet.close();
                sheet.project.remove();
            }
        }

        MenuAction {
            text: qsTr("Keep it")
            iconName: "close"
        }
    }
}
