//! The board as text, and as SVG with arrows.

use cozy_chess::{Board, Color, File, Rank, Square};

use crate::Declaration;

/// The side of a square, and the margin for the coordinates, in pixels.
const SQUARE: f64 = 48.0;
const MARGIN: f64 = 18.0;
const LEGEND_LINE: f64 = 20.0;

/// One colour a pattern. They stay apart for the colour-blind.
const COLOURS: [&str; 5] = ["#d55e00", "#0072b2", "#009e73", "#cc79a7", "#7a5c00"];

/// The board as White sees it, with White's pieces in capitals.
pub fn diagram(board: &Board) -> String {
    let cell = |square: Square| match (board.piece_on(square), board.color_on(square)) {
        (Some(piece), Some(Color::White)) => char::from(piece).to_ascii_uppercase(),
        (Some(piece), _) => char::from(piece),
        (None, _) => '.',
    };
    let row = |&rank: &Rank| {
        let cells: String = File::ALL.into_iter().flat_map(|file| [' ', cell(Square::new(file, rank))]).collect();
        format!("{rank} {cells}\n")
    };
    Rank::ALL.iter().rev().map(row).collect::<String>() + "   a b c d e f g h\n"
}

/// The board as SVG, with the first few `patterns` drawn on it and named beneath it. A pattern is the name of a
/// declared concept and its squares: a ring marks the first, and an arrow runs from it to each of the others.
pub fn drawing<'a>(board: &Board, patterns: impl IntoIterator<Item = (&'a Declaration, &'a [Square])>) -> String {
    let patterns: Vec<_> = patterns.into_iter().filter(|(_, squares)| !squares.is_empty()).zip(COLOURS).collect();
    let side = 8.0 * SQUARE + MARGIN;
    let height = side + LEGEND_LINE * patterns.len() as f64 + 4.0;
    let mut svg = format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {side} {height}" width="{side}" height="{height}" "#
    );
    svg += &format!(r#"role="img" aria-label="{board}" font-size="12" fill="currentColor" text-anchor="middle">"#);
    svg += &squares();
    svg.extend(Square::ALL.into_iter().filter_map(|square| piece(board, square)));
    for (at, ((concept, squares), colour)) in patterns.into_iter().enumerate() {
        svg += &format!(r#"<g stroke="{colour}" fill="{colour}">{}"#, marks(squares, at));
        let (y, args) = (side + LEGEND_LINE * at as f64 + 4.0, Vec::from_iter(squares.iter().map(Square::to_string)));
        svg += &format!(r#"<rect x="{MARGIN}" y="{y}" width="12" height="12"/></g>"#);
        let (x, y, name, args) = (MARGIN + 20.0, y + 11.0, &concept.name, args.join(","));
        svg += &format!(r#"<text x="{x}" y="{y}" text-anchor="start" font-family="monospace">{name}({args})</text>"#);
    }
    svg + "</svg>"
}

fn centre(square: Square) -> (f64, f64) {
    (MARGIN + SQUARE * (f64::from(square.file() as u8) + 0.5), SQUARE * (7.5 - f64::from(square.rank() as u8)))
}

/// The empty board with its coordinates. Each dash of a line as wide as a square is one dark square.
fn squares() -> String {
    let side = 8.0 * SQUARE;
    let mut svg = format!(r##"<rect x="{MARGIN}" width="{side}" height="{side}" fill="#efe3cf"/>"##);
    for (file, rank) in File::ALL.into_iter().zip(Rank::ALL) {
        let (x, y) = centre(Square::new(file, rank));
        let offset = SQUARE * f64::from(rank as u8 % 2);
        svg += &format!(r##"<path d="M{MARGIN} {y}h{side}" stroke="#bfa583" stroke-width="{SQUARE}" "##);
        svg += &format!(r#"stroke-dasharray="{SQUARE}" stroke-dashoffset="{offset}"/>"#);
        svg += &format!(r#"<text x="8" y="{}">{rank}</text><text x="{x}" y="{}">{file}</text>"#, y + 4.0, side + 13.0);
    }
    svg
}

fn piece(board: &Board, square: Square) -> Option<String> {
    let glyph = ['♟', '♞', '♝', '♜', '♛', '♚'][board.piece_on(square)? as usize];
    let (fill, (x, y)) = (["#fff", "#111"][board.color_on(square)? as usize], centre(square));
    let paint = format!(r##"font-size="42" fill="{fill}" stroke="#111" stroke-width="1.6" paint-order="stroke""##);
    // The variation selector keeps the pawn from becoming an emoji.
    Some(format!("<text x=\"{x}\" y=\"{}\" {paint}>{glyph}\u{fe0e}</text>", y + 14.0))
}

/// A pattern's ring and arrows. Those of later patterns are smaller, so that they hide no earlier one.
fn marks(squares: &[Square], earlier: usize) -> String {
    let ((x, y), radius) = (centre(squares[0]), 23.0 - 2.0 * earlier as f64);
    let mut svg = format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="none" stroke-width="2.5"/>"#);
    for (to_x, to_y) in squares[1..].iter().map(|&square| centre(square)) {
        let (angle, tip) = ((to_y - y).atan2(to_x - x).to_degrees(), (to_x - x).hypot(to_y - y) - 8.0);
        let (neck, half) = (tip - 13.0, 3.5 - 0.6 * earlier as f64);
        svg += &format!(r#"<path transform="translate({x} {y}) rotate({angle:.1})" stroke="none" opacity="0.85" "#);
        svg += &format!(r#"d="M{radius} -{half:.1}H{neck:.1}V-8L{tip:.1} 0L{neck:.1} 8V{half:.1}H{radius}z"/>"#);
    }
    svg
}
