#include "app/documents/pdf/content.h"

#include "app/documents/pdf/path.h"
#include "app/documents/refusal.h"

#include <cmath>
#include <numbers>

namespace parlor::app::pdf {
namespace {

constexpr std::size_t mostGlyphs = 500'000;
constexpr std::size_t mostSavedStates = 1000;
constexpr std::size_t mostFormDepth = 30;

double length(const QPointF& vector) {
    return std::hypot(vector.x(), vector.y());
}

/// The four corners of a rectangle that is given by two.
std::vector<double> cornersOf(const std::vector<double>& box) {
    return box.size() == 4 ? std::vector{box[0], box[1], box[2], box[3], box[0], box[3], box[2], box[1]} : box;
}

/// Whether a glyph may serve as a shape, such as a disc on which a white number stands.
bool mayBeAShape(const QString& text) {
    return text.size() == 1 && (text[0].category() == QChar::Symbol_Other || text[0] == u'•');
}

class Painter {
public:
    Painter(Shared& shared, Canvas& canvas, const Matrix& matrix) : shared_(shared), canvas_(canvas) {
        state_.matrix = matrix;
        state_.brush.clip = canvas.page.box;
    }

    void draw(const std::string& program, const Object& resources) {
        const Object outer = resources_;
        if (resources)
            resources_ = resources;
        shared_.file.run(program, [&](const std::string& word, const Operands& operands) {
            numbers_.clear();
            for (const Operand& operand : operands)
                if (operand.kind == Operand::Kind::Number)
                    numbers_.push_back(operand.number);
            if (endsPath(word))
                path_.finish(isHidden() ? "n" : word, state_.matrix, state_.brush, canvas_);
            else if (!path_.extend(word, numbers_, state_.matrix) && !onText(word, operands) &&
                     !state_.brush.change(word, operands, numbers_, resources_))
                onOther(word, operands);
        });
        resources_ = outer;
    }

    void drawForm(const Object& form) {
        if (forms_.size() == mostFormDepth || std::ranges::count(forms_, form.id()) > 0)
            return;
        const auto [program, isNew] = programs_.try_emplace(form.id());
        if (isNew)
            program->second = shared_.file.data(form);
        const State outer = state_;
        std::vector<State> saved = std::exchange(saved_, {});
        forms_.push_back(form.id());
        state_.matrix = Matrix::of(form["Matrix"].numbers()).then(state_.matrix);
        if (const QRectF box = state_.matrix.bounds(cornersOf(form["BBox"].numbers())); !box.isEmpty())
            state_.brush.clipTo(box, true);
        // A group is drawn with settings of its own, and the outer ones apply to the result.
        state_.brush.isInClearGroup = !state_.brush.isOpaque();
        draw(program->second, form["Resources"]);
        forms_.pop_back();
        saved_ = std::move(saved);
        state_ = outer;
    }

private:
    struct State {
        Matrix matrix;
        std::shared_ptr<Font> font;
        double size = 0;
        double letterSpacing = 0;
        double wordSpacing = 0;
        double stretch = 1;
        double leading = 0;
        double rise = 0;
        int textMode = 0;
        Brush brush;
    };

    /// Marked content.
    struct Span {
        std::size_t firstGlyph = 0;
        std::optional<QString> actualText;
        bool isHidden = false;
    };

    double number(std::size_t index) const { return index < numbers_.size() ? numbers_[index] : 0; }
    bool isHidden() const { return !spans_.empty() && spans_.back().isHidden; }
    bool isOff(const Object& layer) const {
        const std::vector<Object> members = layer["OCGs"].items();
        const auto isOffItself = [&](const Object& each) { return shared_.hiddenLayers.contains(each.id()); };
        return isOffItself(layer) || isOffItself(layer["OCGs"]) ||
               (!members.empty() && std::ranges::all_of(members, isOffItself));
    }

    bool onText(const std::string& word, const Operands& operands) {
        if (word == "Tj" || word == "'" || word == "\"") {
            if (word == "\"")
                std::tie(state_.wordSpacing, state_.letterSpacing) = std::pair(number(0), number(1));
            if (word != "Tj")
                startLine(0, -state_.leading);
            show(operands.empty() ? std::string() : operands.back().bytes);
        } else if (word == "TJ" && !operands.empty()) {
            for (const Operand& item : operands.back().items)
                if (item.kind == Operand::Kind::Number)
                    advance(-item.number / 1000 * state_.size);
                else
                    show(item.bytes);
        } else if (word == "Td" || word == "TD") {
            state_.leading = word == "TD" ? -number(1) : state_.leading;
            startLine(number(0), number(1));
        } else if (word == "T*") {
            startLine(0, -state_.leading);
        } else if (word == "Tm" || word == "BT") {
            text_ = line_ = word == "Tm" ? Matrix::of(numbers_) : Matrix();
        } else if (word == "Tf" && !operands.empty()) {
            setFont(resources_["Font"][operands[0].bytes], number(0));
        } else if (word == "Tc" || word == "Tw" || word == "TL" || word == "Ts") {
            (word == "Tc"   ? state_.letterSpacing
             : word == "Tw" ? state_.wordSpacing
             : word == "TL" ? state_.leading
                            : state_.rise) = number(0);
        } else if (word == "Tz") {
            state_.stretch = number(0) / 100;
        } else if (word == "Tr") {
            state_.textMode = static_cast<int>(number(0));
        } else {
            return false;
        }
        return true;
    }

    void setFont(const Object& dictionary, double size) {
        std::shared_ptr<Font>& font = shared_.fonts[dictionary.id()];
        if (!font || dictionary.id() == 0)
            font = std::make_shared<Font>(shared_.file, dictionary, shared_.collections);
        state_.font = font;
        state_.size = size;
    }

    void startLine(double x, double y) { text_ = line_ = Matrix{1, 0, 0, 1, x, y}.then(line_); }

    void advance(double distance) {
        const bool isVertical = state_.font && state_.font->isVertical();
        text_ = Matrix{1, 0, 0, 1, isVertical ? 0 : distance * state_.stretch, isVertical ? distance : 0}.then(text_);
    }

    void show(std::string_view bytes) {
        if (!state_.font)
            return;
        Font& font = *state_.font;
        canvas_.hasLargeSigns |= font.isForLargeSigns();
        while (!bytes.empty()) {
            const std::string_view code = bytes.substr(0, font.codeLength(bytes));
            bytes.remove_prefix(code.size());
            const Font::Character& character = font.character(codeOf(code));
            const double width = font.isVertical() ? -1 : character.width;
            addGlyph(character.text, font, width);
            advance(width * state_.size + state_.letterSpacing + (code == " " ? state_.wordSpacing : 0));
        }
    }

    void addGlyph(const QString& text, const Font& font, double width) {
        const Matrix matrix =
            Matrix{state_.size * state_.stretch, 0, 0, state_.size, 0, state_.rise}.then(text_).then(state_.matrix);
        const QPointF origin = matrix.map(0, 0);
        const QPointF along = (font.isVertical() ? matrix.map(0, -1) : matrix.map(1, 0)) - origin;
        const double size = font.height() * std::abs(matrix.a * matrix.d - matrix.b * matrix.c) / length(along);
        if (!(size > 0 && size < 1e6) || !std::isfinite(origin.x() + origin.y()))
            return;
        const QPointF unit = along / length(along);
        const QPointF middle = origin + along * std::abs(width) / 2 + QPointF(-unit.y(), unit.x()) * size * 0.3;
        if (isHidden() || !state_.brush.clip.contains(middle)) {
            canvas_.hasHiddenText |= text != u" ";
            return;
        }
        layout::Glyphs& glyphs = canvas_.page.glyphs;
        if (glyphs.size() == mostGlyphs)
            throw Refusal(
                Refusal::tr("A page has more than %L1 characters. Attach a copy without it.").arg(mostGlyphs));
        // The lines of a scan lean a little, each in its own way.
        const double degrees = std::atan2(unit.y(), unit.x()) * 180 / std::numbers::pi;
        const int angle = (static_cast<int>(std::lround(degrees / 15)) * 15 + 360) % 360;
        const double cosine = std::cos(angle * std::numbers::pi / 180);
        const double sine = std::sin(angle * std::numbers::pi / 180);
        const double left = origin.x() * cosine + origin.y() * sine;
        // The other modes outline the letters, or show what is painted later through them.
        const bool isFilled = state_.textMode == 0;
        const bool isInvisible = state_.textMode == 3 || (isFilled && state_.brush.opacity <= 0);
        canvas_.inks.push_back(
            {isFilled && !state_.brush.blends ? state_.brush.colour : std::nullopt, canvas_.patches.size()});
        if (mayBeAShape(text) && !isInvisible)
            canvas_.add(
                {QRectF(middle.x() - size / 3, middle.y() - size / 3, size / 1.5, size / 1.5), state_.brush.colour});
        glyphs.push_back({text, left, left + std::abs(width) * length(along), origin.y() * cosine - origin.x() * sine,
                          size, angle, middle, isInvisible});
    }

    void onOther(const std::string& word, const Operands& operands) {
        if (word == "q" && saved_.size() < mostSavedStates) {
            saved_.push_back(state_);
        } else if (word == "Q" && !saved_.empty()) {
            state_ = saved_.back();
            saved_.pop_back();
        } else if (word == "cm") {
            state_.matrix = Matrix::of(numbers_).then(state_.matrix);
        } else if (word == "sh") {
            canvas_.add({state_.brush.clip});
        } else if (word == "gs" && !operands.empty()) {
            const Object settings = resources_["ExtGState"][operands[0].bytes];
            state_.brush.read(settings);
            if (const std::vector<Object> font = settings["Font"].items(); font.size() == 2)
                setFont(font[0], font[1].number());
        } else if (word == "BI") {
            addPicture();
        } else if (word == "Do" && !operands.empty()) {
            drawObject(resources_["XObject"][operands[0].bytes]);
        } else if ((word == "BMC" || word == "BDC") && !operands.empty() && spans_.size() < mostSavedStates) {
            beginSpan(operands.front().bytes, operands.back());
        } else if (word == "EMC" && !spans_.empty()) {
            endSpan();
        }
    }

    void drawObject(const Object& object) {
        const std::size_t depth = spans_.size();
        spans_.push_back({0, std::nullopt, isHidden() || isOff(object["OC"])});
        if (object["Subtype"].name() == "Image")
            addPicture();
        else
            drawForm(object);
        spans_.resize(depth);
    }

    void addPicture() {
        if (!isHidden())
            paintPicture(state_.matrix, state_.brush, canvas_);
    }

    void beginSpan(const std::string& tag, const Operand& properties) {
        const Object named =
            properties.kind == Operand::Kind::Name ? resources_["Properties"][properties.bytes] : Object();
        Span span{canvas_.page.glyphs.size(), std::nullopt, isHidden() || (tag == "OC" && isOff(named))};
        if (const Operand* text = properties.find("ActualText"))
            span.actualText = text->text();
        else if (named["ActualText"])
            span.actualText = named["ActualText"].text();
        spans_.push_back(span);
    }

    // The glyphs of a line give way to the text that they stand for.
    void endSpan() {
        const Span span = spans_.back();
        spans_.pop_back();
        layout::Glyphs& glyphs = canvas_.page.glyphs;
        if (!span.actualText || span.firstGlyph >= glyphs.size())
            return;
        layout::Glyph& first = glyphs[span.firstGlyph];
        first.text = *span.actualText == QChar(QChar::SoftHyphen)
                         ? "-"
                         : span.actualText->normalized(QString::NormalizationForm_C);
        for (std::size_t i = span.firstGlyph + 1; i < glyphs.size(); ++i) {
            if (std::abs(glyphs[i].y - first.y) < first.size) {
                first.left = std::min(first.left, glyphs[i].left);
                first.right = std::max(first.right, glyphs[i].right);
            }
        }
        glyphs.resize(span.firstGlyph + 1);
        canvas_.inks.resize(glyphs.size());
    }

    Shared& shared_;
    Canvas& canvas_;
    Object resources_;
    std::vector<double> numbers_; ///< Among the present operands.
    State state_;
    std::vector<State> saved_;
    Matrix text_;
    Matrix line_;
    std::vector<Span> spans_;
    Path path_;
    std::vector<int> forms_; ///< Those being drawn.
    std::map<int, std::string> programs_;
};

} // namespace

Shared::Shared(File& owner) : file(owner) {
    const Object layers = file.catalogue()["OCProperties"];
    for (const Object& layer : (layers["D"]["BaseState"].name() == "OFF" ? layers["OCGs"] : layers["D"]["OFF"]).items())
        hiddenLayers.insert(layer.id());
    for (const Object& layer : layers["D"]["ON"].items())
        hiddenLayers.erase(layer.id());
    hiddenLayers.erase(0);
}

void drawPage(Shared& shared, const Object& page, Canvas& canvas) {
    const Object contents = page["Contents"];
    std::string program = contents.isStream() ? shared.file.data(contents) : std::string();
    for (const Object& stream : contents.items()) {
        program += shared.file.data(stream) + '\n';
        if (std::ssize(program) > mostPartBytes)
            refuseAsTooLarge(mostPartBytes);
    }
    Painter(shared, canvas, canvas.upright).draw(program, page.inherited("Resources"));
}

void drawAppearance(Shared& shared, const Object& appearance, const Object& rectangle, Canvas& canvas) {
    const QRectF from = Matrix::of(appearance["Matrix"].numbers()).bounds(appearance["BBox"].numbers());
    const QRectF to = Matrix().bounds(rectangle.numbers());
    if (!appearance.isStream() || from.isEmpty())
        return;
    const double across = to.width() / from.width();
    const double up = to.height() / from.height();
    const Matrix fit{across, 0, 0, up, to.left() - across * from.left(), to.top() - up * from.top()};
    Painter(shared, canvas, fit.then(canvas.upright)).drawForm(appearance);
}

} // namespace parlor::app::pdf
