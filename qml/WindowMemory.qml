import QtQuick
import Parlor

// Shows the window as it was left, as far as its screen has room.
Item {
    id: memory

    required property Window target
    required property Settings settings

    // Less a title bar, whose height is unknown until the window is shown. The desktop may span several screens.
    readonly property int roomAcross: Math.min(Screen.width, Screen.desktopAvailableWidth)
    readonly property int roomDown: Math.min(Screen.height, Screen.desktopAvailableHeight) - 40

    function restore(): void {
        target.width = Math.max(Math.min(settings.windowSize.width, roomAcross), target.minimumWidth);
        target.height = Math.max(Math.min(settings.windowSize.height, roomDown), target.minimumHeight);
        if (settings.windowMaximized)
            target.showMaximized();
        else
            target.showNormal();
    }

    function keep(): void {
        if (target.visibility === Window.Windowed)
            settings.windowSize = Qt.size(target.width, target.height);
    }

    // A window that is being maximised may learn its new size before its new state.
    Timer {
        id: settling

        interval: 500
        onTriggered: memory.keep()
    }

    Connections {
        target: memory.target

        function onWidthChanged(): void {
            if (memory.target.visible)
                settling.restart();
        }

        function onHeightChanged(): void {
            onWidthChanged();
        }

        function onVisibilityChanged(visibility: int): void {
            if (visibility === Window.Maximized || visibility === Window.Windowed)
                memory.settings.windowMaximized = visibility === Window.Maximized;
        }
    }
}
