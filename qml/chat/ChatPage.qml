pragma ComponentBehavior: Bound

import QtQuick
import QtQuick.Layouts
import Parlor

FocusScope {
    id: page

    required property Chat chat
    required property Outbox outbox
    required property Forecast forecast
    required property ChatList chats
    required property Settings settings
    required property ModelController models
    required property Catalogue catalogue
    required property OpenProject project
    required property OfferList embedderOffers
    required property bool sidebarShown

    // Made on first use, to keep the launch short.
    property OtherModelSheet otherModelSheet
    property ComparisonSheet comparisonSheet

    readonly property int columnWidth: Math.min(Theme.readingWidth, width - 2 * Theme.margin)

    signal openRequested
    signal fileRequested
    signal projectRequested
    signal serversRequested

    function focusComposer(): void {
        composer.forceActiveFocus();
    }

    // Keys that reach the page: paging, and typing after a click on a message.
    Keys.onPressed: event => {
        if (event.key === Qt.Key_PageUp || event.key === Qt.Key_PageDown) {
            transcript.turnPage(event.key === Qt.Key_PageUp ? -1 : 1);
            event.accepted = true;
        } else if (!composer.activeFocus && event.text > " " && event.key !== Qt.Key_Delete) {
            composer.type(event.text);
            event.accepted = true;
        }
    }

    FindBar {
        id: findBar

        width: parent.width
        messages: page.chat.messages
        found: page.chats.foundText
        foundRow: transcript.foundRow
        onClosed: page.focusComposer()
    }

    Item {
        width: parent.width
        anchors.top: findBar.bottom
        anchors.bottom: lower.top
        anchors.bottomMargin: 6

        Transcript {
            id: transcript

            anchors.fill: parent
            chat: page.chat
            outbox: page.outbox
            finder: findBar.finder
            waitingForModel: page.models.loading
            columnWidth: page.columnWidth
            onEditEnded: page.focusComposer()
            onOtherModelRequested: row => {
                page.otherModelSheet = page.otherModelSheet ?? otherModelComponent.createObject(page);
                page.otherModelSheet.askFor(row);
            }
            onComparisonRequested: (row, version) => {
                page.comparisonSheet = page.comparisonSheet ?? comparisonComponent.createObject(page);
                page.comparisonSheet.compare(row, version);
            }
        }

        Welcome {
            anchors.fill: parent
            visible: transcript.empty && page.outbox.warning === ""
            models: page.models
            catalogue: page.catalogue
            columnWidth: page.columnWidth
            spreads: page.settings.hosts.on
            onOpenRequested: page.openRequested()
            onFileRequested: page.fileRequested()
        }
    }

    // The software renderer leaves behind the picture of a row that is hidden as its column moves.
    Rectangle {
        anchors.fill: lower
        color: Theme.background
    }

    ColumnLayout {
        id: lower

        x: Math.round((page.width - width) / 2)
        anchors.bottom: parent.bottom
        anchors.bottomMargin: Theme.scaled(22)
        width: page.columnWidth
        spacing: 8

        Banner {
            objectName: "modelProblem"
            Layout.fillWidth: true
            problem: true
            text: page.models.problem
            onDismissed: page.models.problem = ""
        }

        HostChoices {
            Layout.alignment: Qt.AlignRight
            models: page.models
            onChosen: page.focusComposer()
        }

        Banner {
            Layout.fillWidth: true
            problem: true
            text: page.chat.problem
            onDismissed: page.chat.problem = ""
        }

        LastingBanner {
            objectName: "chatsNotSaved"
            Layout.fillWidth: true
            cause: page.chats.savingProblem
        }

        LastingBanner {
            objectName: "settingsNotSaved"
            Layout.fillWidth: true
            cause: page.settings.file.problem
        }

        Banner {
            Layout.fillWidth: true
            text: page.models.notice
            onDismissed: page.models.notice = ""
        }

        Banner {
            Layout.fillWidth: true
            problem: true
            text: page.chats.problem
            onDismissed: page.chats.problem = ""
        }

        Banner {
            Layout.fillWidth: true
            text: page.chats.notice
            onDismissed: page.chats.notice = ""
        }

        MenuOffer {
            Layout.fillWidth: true
            settings: page.settings
        }

        TransferCard {
            Layout.fillWidth: true
            transfers: page.chats.transfers
        }

        RowLayout {
            visible: page.chat.awaitedModel !== "" && !page.models.loading

            Caption {
                objectName: "awaitedModel"
                Layout.fillWidth: true
                Layout.leftMargin: 4
                text: qsTr("This chat uses %1, which loads when you send.").arg(page.chat.awaitedModel)
            }

            PushButton {
                implicitHeight: Theme.scaled(28)
                visible: page.models.loaded
                label: qsTr("Use the loaded model")
                onClicked: {
                    page.models.problem = "";
                    page.chat.useLoadedModel();
                }
            }
        }

        RowLayout {
            visible: page.chat.messages.forgottenDocuments.length > 0

            Caption {
                readonly property var names: page.chat.messages.forgottenDocuments

                objectName: "forgottenDocuments"
                Layout.fillWidth: true
                Layout.leftMargin: 4
                text: qsTr("The model no longer remembers all of %1.").arg(names.join(", "))
                color: Theme.caution
                maximumLineCount: 2
                elide: Text.ElideRight
            }

            PushButton {
                objectName: "usePassages"
                implicitHeight: Theme.scaled(28)
                label: qsTr("Use the best passages")
                hint: qsTr("Give each question the passages that match it")
                onClicked: {
                    page.focusComposer();
                    page.chat.searchForgottenDocuments();
                }
            }
        }

        LoadingCard {
            Layout.fillWidth: true
            visible: page.models.loading
            models: page.models
        }

        BlindnessNote {
            Layout.fillWidth: true
            unsentFiles: page.outbox.files
            models: page.models
            local: page.catalogue.local
            onLibraryRequested: page.openRequested()
        }

        MeaningOffers {
            Layout.fillWidth: true
            Layout.leftMargin: 4
            // A project's own sheet has the offer.
            visible: page.project.wantsEmbedder && page.project.projectId === 0
            offers: page.embedderOffers
            showsAll: false
        }

        ReplyNote {
            Layout.leftMargin: 4
            visible: page.chat.tools.askingElsewhere
            text: qsTr("A reply that is out of view waits for your consent to a tool.")
            action: qsTr("Show it")
            onTriggered: page.chat.tools.showAskingReply()
        }

        UndoCard {
            Layout.fillWidth: true
            undoName: "undoRemoval"
            deed: page.chat.removal.lastDeed
            onUndone: page.chat.removal.undo()
            onDismissed: page.chat.removal.settle()
        }

        UndoCard {
            Layout.fillWidth: true
            undoName: "undoDelete"
            deed: page.sidebarShown ? "" : page.chats.tidying.lastDeed
            onUndone: page.chats.tidying.undo()
            onDismissed: page.chats.tidying.lastDeed = ""
        }

        TemporaryBar {
            chat: page.chat
            onEnded: page.focusComposer()
        }

        ProjectBar {
            project: page.project
            onEditRequested: page.projectRequested()
        }

        Composer {
            id: composer

            Layout.fillWidth: true
            focus: true
            chat: page.chat
            outbox: page.outbox
            settings: page.settings
            canToggleThinking: page.models.canToggleThinking
            maximumHeight: Math.round(page.height * 0.4)
            onServersRequested: page.serversRequested()
            onUndoRequested: {
                if (page.chat.removal.lastDeed !== "")
                    page.chat.removal.undo();
                else if (page.chats.tidying.lastDeed !== "")
                    page.chats.tidying.undo();
            }
        }
    }

    Component {
        id: otherModelComponent

        OtherModelSheet {
            chat: page.chat
            local: page.catalogue.local
            onLibraryRequested: page.openRequested()
            onClosed: page.focusComposer()
        }
    }

    Component {
        id: comparisonComponent

        ComparisonSheet {
            chat: page.chat
            onClosed: page.focusComposer()
        }
    }

    Caption {
        objectName: "forecast"
        anchors.top: lower.bottom
        anchors.topMargin: 3
        x: lower.x + 14
        width: lower.width - 28
        text: page.forecast.text
        horizontalAlignment: Text.AlignRight
        wrapMode: Text.NoWrap
        elide: Text.ElideRight
    }
}
