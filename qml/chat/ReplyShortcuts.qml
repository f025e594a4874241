import QtQuick
import Parlor

// The keys that act on the last reply. Tab reaches the same buttons under any other.
Item {
    id: keys

    required property Chat chat
    required property int lastRow

    signal insideToggled
    signal editRequested
    signal copyRequested

    Shortcut {
        sequence: "Ctrl+."
        enabled: keys.chat.replying
        onActivated: keys.chat.answerNow()
    }

    Shortcut {
        sequence: "Ctrl+R"
        enabled: keys.enabled && !keys.chat.replying
        onActivated: keys.chat.regenerate(keys.lastRow)
    }

    Shortcut {
        sequence: "Alt+C"
        enabled: keys.enabled && !keys.chat.replying
        onActivated: keys.chat.continueReply()
    }

    Shortcut {
        sequence: "Alt+Left"
        enabled: keys.enabled
        onActivated: keys.chat.stepBranch(keys.lastRow, keys.LayoutMirroring.enabled ? 1 : -1)
    }

    Shortcut {
        sequence: "Alt+Right"
        enabled: keys.enabled
        onActivated: keys.chat.stepBranch(keys.lastRow, keys.LayoutMirroring.enabled ? -1 : 1)
    }

    Shortcut {
        sequence: "Ctrl+I"
        enabled: keys.enabled
        onActivated: keys.insideToggled()
    }

    Shortcut {
        sequence: "Alt+E"
        enabled: keys.enabled
        onActivated: keys.editRequested()
    }

    Shortcut {
        sequence: "Ctrl+Shift+C"
        enabled: keys.enabled
        onActivated: keys.copyRequested()
    }
}
