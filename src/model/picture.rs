//! A picture of a match, in the model's own coordinates and no particular file format.

/// A place in a picture: across, then down. Both are drawn to the same scale.
pub type Spot = [f64; 2];

/// Layers of marks, drawn in order, with a legend made from their labels.
#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    /// What it shows.
    pub title: String,
    /// What the coordinates measure, for a scale bar; empty if they measure nothing.
    pub unit: &'static str,
    /// The top left and bottom right corners of what is shown. Marks outside are cut off.
    pub view: [Spot; 2],
    /// The marks, from the back to the front.
    pub layers: Vec<Layer>,
}

/// Marks of one colour and one meaning.
#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    /// Its entry in the legend; empty for none.
    pub label: String,
    /// The colour of its marks.
    pub colour: Colour,
    /// What to draw. The legend shows the kind of the first.
    pub marks: Vec<Mark>,
}

impl Layer {
    /// A layer of these marks.
    pub fn new(label: impl Into<String>, colour: Colour, marks: impl IntoIterator<Item = Mark>) -> Self {
        Self { label: label.into(), colour, marks: marks.into_iter().collect() }
    }
}

/// Something to draw. Areas and circles are to scale; the other marks keep their size on the page.
#[derive(Debug, Clone, PartialEq)]
pub enum Mark {
    /// A filled rectangle, by its top left and bottom right corners.
    Area(Spot, Spot),
    /// An outlined circle, by its centre and radius.
    Circle(Spot, f64),
    /// A thin line through these spots.
    Line(Vec<Spot>),
    /// A heavy line through these spots.
    Band(Vec<Spot>),
    /// A small round marker.
    Dot(Spot),
    /// A small cross.
    Cross(Spot),
    /// A square marker.
    Square(Spot),
    /// Lines of text, centred just above a spot.
    Label(Spot, String),
}

/// Colours that colour-blind readers can tell apart: Okabe and Ito's set, and greys.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Colour {
    Black,
    Grey,
    LightGrey,
    Orange,
    SkyBlue,
    Green,
    Yellow,
    Blue,
    Vermilion,
    Purple,
}

impl Colour {
    /// The colour for one of several things of a kind. They repeat after six.
    pub fn nth(index: usize) -> Self {
        [Self::Blue, Self::Vermilion, Self::Green, Self::Purple, Self::Orange, Self::SkyBlue][index % 6]
    }

    pub(crate) fn hex(self) -> &'static str {
        match self {
            Self::Black => "#1a1a1a",
            Self::Grey => "#777777",
            Self::LightGrey => "#d4d4d4",
            Self::Orange => "#e69f00",
            Self::SkyBlue => "#56b4e9",
            Self::Green => "#009e73",
            Self::Yellow => "#f0e442",
            Self::Blue => "#0072b2",
            Self::Vermilion => "#d55e00",
            Self::Purple => "#cc79a7",
        }
    }
}
