import QtQuick
import Parlor

// The pointer, once it rests, and the arrow keys both pick a token, whose alternatives then show beside it.
TextEdit {
    id: tokens

    required property ReplyInspector inspector

    property int place: -1

    signal branchRequested(int token, int choice)
    signal revealRequested(Item item)

    function pick(wanted: int): void {
        place = wanted;
        mark.area = inspector.areaOf(place);
        alternatives.show(inspector.choicesAt(place));
        alternatives.visible = inspector.tokenAt(place) >= 0;
    }

    function moveTo(wanted: int): void {
        const next = Math.max(0, Math.min(wanted, inspector.places - 1));
        mark.area = inspector.areaOf(next);
        revealRequested(mark);
        pick(next);
    }

    function branch(choice: int): void {
        if (!alternatives.canBranch)
            return;
        alternatives.close();
        branchRequested(inspector.tokenAt(place), choice);
    }

    // Returns whether the key meant anything.
    function obey(key: int, jumps: bool): bool {
        if (key === Qt.Key_Left || key === Qt.Key_Right) {
            const direction = (key === Qt.Key_Right) === (effectiveHorizontalAlignment === TextEdit.AlignLeft) ? 1 : -1;
            moveTo(jumps ? inspector.nextDoubt(place, direction) : place + direction);
        } else if (key === Qt.Key_Home || key === Qt.Key_End) {
            moveTo(key === Qt.Key_Home ? 0 : inspector.places);
        } else if (key === Qt.Key_Up || key === Qt.Key_Down) {
            if (alternatives.visible)
                alternatives.step(key === Qt.Key_Down ? 1 : -1);
            else
                moveTo(place);
        } else if (alternatives.visible && (key === Qt.Key_Return || key === Qt.Key_Enter)) {
            branch(alternatives.current);
        } else if (alternatives.visible && key === Qt.Key_Escape) {
            alternatives.close();
        } else {
            return false;
        }
        return true;
    }

    objectName: "tokenText"
    visible: inspector.places > 0 || inspector.note === ""
    readOnly: true
    selectByMouse: false
    activeFocusOnTab: true
    textFormat: TextEdit.PlainText
    wrapMode: TextEdit.Wrap
    color: Theme.text
    font.pixelSize: Theme.readingSize
    Accessible.role: Accessible.StaticText
    Accessible.name: alternatives.visible ? alternatives.spoken : qsTr("The reply's tokens")
    Accessible.description: qsTr("Left and Right pick a token, Up and Down an alternative, and Enter branches from it.")

    onWidthChanged: pick(-1)
    onActiveFocusChanged: {
        if (!activeFocus)
            alternatives.close();
    }
    Keys.onShortcutOverride: event => event.accepted = alternatives.visible && event.key === Qt.Key_Escape
    Keys.onPressed: event => event.accepted = obey(event.key, event.modifiers & Qt.ControlModifier)

    ShortcutPassage {}

    FocusRing {
        anchors.margins: -6
        border.width: 1
        border.color: Theme.outline
        visible: tokens.activeFocus
    }

    Rectangle {
        id: mark

        property rect area

        objectName: "tokenMark"
        x: area.x - 1
        y: area.y - 1
        width: area.width + 2
        height: area.height + 2
        visible: alternatives.visible
        radius: 3
        color: "transparent"
        border.color: Theme.accent
        border.width: 2

        AlternativesPopup {
            id: alternatives

            needsItsModel: tokens.inspector.needsItsModel
            onChosen: choice => tokens.branch(choice)
            onPointedAtChanged: rest.restart()
        }
    }

    MouseArea {
        id: pointer

        readonly property int place: containsMouse ? tokens.inspector.placeAt(Qt.point(mouseX, mouseY)) : -1

        anchors.fill: parent
        hoverEnabled: true
        onPlaceChanged: rest.restart()
        onClicked: {
            tokens.forceActiveFocus();
            tokens.pick(place);
        }
    }

    // Long enough for the pointer to cross other tokens on its way to the alternatives.
    Timer {
        id: rest

        interval: 180
        onTriggered: {
            if (!alternatives.pointedAt)
                tokens.pick(pointer.place);
        }
    }
}
