import QtQuick
import Parlor

// The keys for the size of the text and for the list of keys.
Item {
    id: keys

    required property NumberSetting textSize

    signal listClosed

    function showList(): void {
        list.open();
    }

    Binding {
        target: Theme
        property: "textScale"
        value: keys.textSize.value / 100
    }

    ShortcutsSheet {
        id: list

        onClosed: keys.listClosed()
    }

    Shortcut {
        sequences: ["F1", "Ctrl+/"]
        onActivated: keys.showList()
    }

    Shortcut {
        sequences: ["Ctrl++", "Ctrl+="]
        onActivated: keys.textSize.set(keys.textSize.value + 10)
        // Some layouts make both of these from one key.
        onActivatedAmbiguously: activated()
    }

    Shortcut {
        sequence: "Ctrl+-"
        onActivated: keys.textSize.set(keys.textSize.value - 10)
    }

    Shortcut {
        sequence: "Ctrl+0"
        onActivated: keys.textSize.reset()
    }
}
