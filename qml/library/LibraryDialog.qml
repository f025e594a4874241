import QtQuick
import Parlor

Sheet {
    id: dialog

    required property Library library
    required property ModelController models

    readonly property LibraryPages pages: loader.item as LibraryPages

    signal fileRequested

    width: Math.min(760, roomAcross)
    height: Math.min(620, roomDown)
    title: qsTr("Models")

    onAboutToShow: {
        // Made on first use, so that it costs the launch nothing.
        if (!pages)
            loader.setSource("LibraryPages.qml", {library, models});
        library.local.refresh();
    }
    onOpened: pages.show(models.loaded || library.local.usableCount > 0 || library.unfinished.rowCount() > 0 ? 0 : 1)
    onClosed: pages.clear()

    Loader {
        id: loader

        anchors.fill: parent
        focus: true
    }

    Connections {
        target: dialog.pages

        function onFinished(): void {
            dialog.close();
        }

        function onFileRequested(): void {
            dialog.close();
            dialog.fileRequested();
        }
    }

    Connections {
        target: dialog.library

        function onDownloadFailed(problem: string): void {
            if (!dialog.visible)
                dialog.models.problem = qsTr("The download stopped. %1").arg(problem);
        }
    }

    Connections {
        target: dialog.models

        function onLoadingChanged(): void {
            if (dialog.models.loading)
                dialog.close();
        }
    }
}
