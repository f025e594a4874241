#pragma once

#include "app/library/library.h"
#include "tests/app/mock_hub.h"
#include "tests/app/temporary_home.h"
#include "tests/support/warnings.h"

#include <QAbstractItemModelTester>

namespace parlor::test {

inline QStringList column(const QAbstractItemModel* model, int role) {
    QStringList values;
    for (int row = 0; row < model->rowCount(); ++row)
        values << model->index(row, 0).data(role).toString();
    return values;
}

/// A library in an empty home, with a hub of its own and every list under a tester. Any warning fails a test.
class LibraryFixture {
protected:
    void setUp() {
        failOnAnyWarning();
        QLocale::setDefault(QLocale("en_US"));
        home_ = std::make_unique<TemporaryHome>();
        hub_ = std::make_unique<MockHub>();
        qputenv("HF_ENDPOINT", hub_->endpoint().toUtf8() + '/');
        restart();
    }

    app::Catalogue* catalogue() const { return library_->catalogue(); }
    app::LocalModels* local() const { return library_->local(); }
    app::OfferList* variants() const { return library_->hub()->variants(); }
    QStringList localNames() const { return column(local(), app::LocalModels::Name); }
    QString localRole(app::LocalModels::Role role, const QString& name) const {
        return column(local(), role).value(localNames().indexOf(name), "(no " + name + ")");
    }

    void settle() {
        WAIT_UNTIL(!catalogue()->isDownloading() && !local()->isSearching() && !library_->hub()->isBusy());
    }

    void restart() {
        library_.reset();
        library_ = std::make_unique<app::Library>();
        catalogue()->suit({8'000'000'000, 30e9});
        for (QAbstractItemModel* model : QList<QAbstractItemModel*>{catalogue(), local(), variants(), library_->hub(),
                                                                    library_->unfinished(), library_->draftOffer()})
            new QAbstractItemModelTester(model, model);
        settle();
    }

    std::unique_ptr<TemporaryHome> home_;
    std::unique_ptr<MockHub> hub_;
    std::unique_ptr<app::Library> library_;
};

} // namespace parlor::test
