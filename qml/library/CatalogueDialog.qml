import QtQuick
import QtQuick.Layouts
import Parlor

Sheet {
    id: dialog

    required property Catalogue catalogue
    required property ModelController models

    width: Math.min(680, parent.width - 2 * Theme.margin)
    title: qsTr("Get a model")

    contentItem: ColumnLayout {
        spacing: 14

        CatalogueCards {
            Layout.fillWidth: true
            catalogue: dialog.catalogue
            onOpenRequested: path => dialog.models.open(path)
        }

        Caption {
            Layout.fillWidth: true
            text: qsTr("Models come from Hugging Face, each under its own licence. A download goes on if you close this.")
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
