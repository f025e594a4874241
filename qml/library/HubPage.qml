pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

// The catalogue, until a search or a repository takes its place.
ColumnLayout {
    id: page

    required property Library library
    required property Speeds speeds

    readonly property HubBrowser hub: library.hub

    signal openRequested(string path)

    function takeFocus(): void {
        query.forceActiveFocus();
    }

    function find(words: string): void {
        query.text = words;
        hub.find(words);
    }

    spacing: 10

    RowLayout {
        spacing: 8

        SearchField {
            id: query

            objectName: "hubQuery"
            Layout.fillWidth: true
            placeholderText: qsTr("Search the hub, or enter owner/name or a link")
            onAccepted: page.hub.find(text)
            Keys.onDownPressed: if (results.visible) results.forceActiveFocus()
        }

        PushButton {
            objectName: "hubSearch"
            label: qsTr("Search")
            enabled: query.text.trim() !== ""
            onClicked: page.hub.find(query.text)
        }
    }

    RowLayout {
        visible: page.hub.view !== HubBrowser.Start
        spacing: 6

        PushButton {
            objectName: "hubBack"
            flat: true
            iconName: "chevron-left"
            hint: qsTr("Back")
            onClicked: {
                page.hub.goBack();
                page.takeFocus();
            }
        }

        PlainLabel {
            Layout.fillWidth: true
            text: page.hub.view === HubBrowser.Results ? qsTr("GGUF models for “%1”").arg(page.hub.subject)
                                                       : page.hub.subject
            font.weight: Font.DemiBold
            elide: Text.ElideMiddle
        }
    }

    Card {
        Layout.fillWidth: true
        Layout.fillHeight: true
        border.color: results.activeFocus ? Theme.accent : Theme.outline

        OfferRows {
            anchors.fill: parent
            anchors.margins: 5
            visible: page.hub.view === HubBrowser.Start
            offers: page.library.catalogue
            speeds: page.speeds
            onOpenRequested: path => page.openRequested(path)
        }

        OfferRows {
            id: variants

            anchors.fill: parent
            anchors.margins: 5
            visible: page.hub.view === HubBrowser.Variants
            offers: page.hub.variants
            speeds: page.speeds
            onOpenRequested: path => page.openRequested(path)
        }

        ScrollingList {
            id: results

            function open(row: int): void {
                page.takeFocus();
                page.hub.openResult(row);
            }

            anchors.fill: parent
            anchors.margins: 5
            visible: page.hub.view === HubBrowser.Results
            model: page.hub
            activeFocusOnTab: true
            Accessible.role: Accessible.List
            Accessible.name: qsTr("Search results")
            onCountChanged: currentIndex = 0
            Keys.onReturnPressed: open(currentIndex)
            Keys.onEnterPressed: open(currentIndex)

            delegate: PickerRow {
                required property int index
                required property string name
                required property string popularity

                objectName: "hubResult"
                width: results.width
                height: Theme.controlHeight + 6
                label: name
                aside: popularity
                iconName: "model"
                highlighted: ListView.isCurrentItem && results.activeFocus
                onClicked: results.open(index)
            }
        }

        PlainLabel {
            objectName: "hubStatus"
            anchors.centerIn: parent
            width: Math.min(parent.width - 2 * Theme.margin, 460)
            text: page.hub.busy ? page.hub.wait || qsTr("Asking %1…").arg(page.library.hubHost)
                : page.hub.problem || (results.visible && results.count === 0
                                       ? qsTr("Nothing was found. Try fewer words, such as a family and a size.") : "")
            visible: text !== ""
            color: page.hub.problem ? Theme.danger : Theme.muted
            horizontalAlignment: Text.AlignHCenter
            wrapMode: Text.Wrap
        }
    }

    Caption {
        Layout.fillWidth: true
        text: variants.visible && variants.count > 1
              ? qsTr("A smaller file is faster, and a larger one is closer to the original. Q4_K_M suits most people.")
              : qsTr("Models come from %1, each under its own licence. A download goes on if you close this.")
                .arg(page.library.hubHost)
    }
}
