//! Line plots, drawn as SVG.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use serde::Serialize;

use super::table::number;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

#[derive(Clone, Debug, Serialize)]
struct Axis {
    label: String,
    log: bool,
}

impl Axis {
    fn shows(&self, value: f64) -> bool {
        value.is_finite() && (value > 0.0 || !self.log)
    }

    /// The span of the values, with a margin.
    fn range(&self, values: impl Iterator<Item = f64>) -> Range<f64> {
        let (low, high) = values.minmax().into_option().unwrap_or((1.0, 1.0));
        let margin = if low < high { 0.04 * (high - low) } else { 1.0 };
        if self.log { low / 1.2..high * 1.2 } else { low - margin..high + margin }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Line {
    name: String,
    points: Vec<(f64, f64)>,
}

/// A line plot. Points that an axis cannot show, such as zero on a logarithmic one, are left out of the drawing.
#[derive(Clone, Debug, Serialize)]
pub struct Plot {
    pub(super) title: String,
    x: Axis,
    y: Axis,
    lines: Vec<Line>,
}

impl Plot {
    /// A plot with no lines, and the labels of its axes.
    pub fn new(title: impl Into<String>, x: impl Into<String>, y: impl Into<String>) -> Plot {
        let axis = |label| Axis { label, log: false };
        Plot { title: title.into(), x: axis(x.into()), y: axis(y.into()), lines: Vec::new() }
    }

    /// Makes the horizontal axis logarithmic.
    pub fn log_x(mut self) -> Plot {
        self.x.log = true;
        self
    }

    /// Makes the vertical axis logarithmic.
    pub fn log_y(mut self) -> Plot {
        self.y.log = true;
        self
    }

    /// Adds a line through `(x, y)` points.
    pub fn line(mut self, name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Plot {
        self.lines.push(Line { name: name.into(), points: points.into_iter().collect() });
        self
    }

    /// The drawing.
    pub fn svg(&self) -> anyhow::Result<String> {
        let points = || self.lines.iter().flat_map(|line| self.visible(line));
        let (x, y) = (self.x.range(points().map(|point| point.0)), self.y.range(points().map(|point| point.1)));
        let mut svg = String::new();
        match (self.x.log, self.y.log) {
            (false, false) => self.draw(&mut svg, x, y),
            (false, true) => self.draw(&mut svg, x, y.log_scale()),
            (true, false) => self.draw(&mut svg, x.log_scale(), y),
            (true, true) => self.draw(&mut svg, x.log_scale(), y.log_scale()),
        }?;
        Ok(svg)
    }

    fn visible(&self, line: &Line) -> impl Iterator<Item = (f64, f64)> {
        line.points.iter().copied().filter(|&(x, y)| self.x.shows(x) && self.y.shows(y))
    }

    fn draw<X, Y>(&self, svg: &mut String, x: X, y: Y) -> anyhow::Result<()>
    where
        X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
        Y: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
    {
        let root = SVGBackend::with_string(svg, (900, 440)).into_drawing_area();
        root.fill(&WHITE)?;
        let (area, legend) = root.split_horizontally(680);
        let mut chart = ChartBuilder::on(&area);
        chart.caption(&self.title, ("sans-serif", 20)).margin(14).x_label_area_size(44).y_label_area_size(96);
        let mut chart = chart.build_cartesian_2d(x, y)?;
        let (tick, font) = (|value: &f64| number((value * 1e9).round() / 1e9), ("sans-serif", 15));
        let mut mesh = chart.configure_mesh();
        mesh.x_desc(&self.x.label).y_desc(&self.y.label).x_labels(7).label_style(font).max_light_lines(0);
        mesh.bold_line_style(BLACK.mix(0.1)).x_label_formatter(&tick).y_label_formatter(&tick).draw()?;
        for ((line, colour), top) in self.lines.iter().zip(COLOURS.iter().cycle()).zip((60..).step_by(22)) {
            chart.draw_series(LineSeries::new(self.visible(line), colour.filled().stroke_width(2)).point_size(2))?;
            legend.draw(&PathElement::new([(0, top), (20, top)], colour.stroke_width(3)))?;
            legend.draw(&Text::new(line.name.as_str(), (26, top - 5), font))?;
        }
        Ok(root.present()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_odd_points_are_left_out() {
        let plot = Plot::new("t", "x", "y").log_x().log_y().line("<b>", [(0.0, 1.0), (1.0, f64::NAN), (2.0, 3.0)]);
        let svg = plot.line("empty", []).svg().unwrap();
        assert!(svg.contains("&lt;b&gt;") && !svg.contains("<b>"));
        assert_eq!(svg.matches("<circle").count(), 1);
    }
}
