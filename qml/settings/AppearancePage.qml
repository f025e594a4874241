import QtQuick
import Parlor

SettingsPage {
    id: page

    required property Settings settings

    scope: qsTr("For the whole app, with every chat and model.")

    ChoiceRow {
        label: qsTr("Theme")
        explanation: qsTr("System follows your desktop's choice.")
        options: [qsTr("System"), qsTr("Light"), qsTr("Dark")]
        current: page.settings.appearance
        onChosen: index => page.settings.appearance = index
    }

    NumberRow {
        setting: page.settings.textSize
        label: qsTr("Text size")
        explanation: qsTr("In percent. Ctrl++ and Ctrl+− change it too.")
    }

    ChoiceRow {
        label: qsTr("Titles")
        explanation: qsTr("What a new chat is called in the list. The model writes a title only while it is idle.")
        options: [qsTr("Written by the model"), qsTr("The first line")]
        current: page.settings.writesTitles ? 0 : 1
        onChosen: index => page.settings.writesTitles = index === 0
    }

    ChoiceRow {
        objectName: "menuEntry"
        visible: MenuEntry.state !== MenuEntry.NotOurs
        label: qsTr("Applications menu")
        explanation: MenuEntry.problem || qsTr("With its entry there, Parlor also opens .gguf files.")
        options: [qsTr("No entry"), qsTr("An entry")]
        current: MenuEntry.state === MenuEntry.Added ? 1 : 0
        onChosen: index => {
            page.settings.offersMenuEntry = index === 1;
            MenuEntry.setAdded(index === 1);
        }
    }
}
