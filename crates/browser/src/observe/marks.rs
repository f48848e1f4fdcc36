//! Draws numbered boxes on a screenshot. The page itself is never touched, so marks cannot change what it does.

use std::io::Cursor;

/// Each is dark enough for white digits.
const COLOURS: [[u8; 3]; 6] = [[200, 0, 0], [0, 90, 200], [0, 120, 40], [150, 0, 160], [170, 80, 0], [0, 110, 120]];
/// Seven rows of five dots, from the top.
const DIGITS: [[u8; 7]; 10] = [
    [14, 17, 17, 17, 17, 17, 14],
    [4, 12, 4, 4, 4, 4, 14],
    [14, 17, 1, 2, 4, 8, 31],
    [14, 17, 1, 6, 1, 17, 14],
    [2, 6, 10, 18, 31, 2, 2],
    [31, 16, 30, 1, 1, 17, 14],
    [6, 8, 16, 30, 17, 17, 14],
    [31, 1, 2, 4, 8, 8, 8],
    [14, 17, 17, 14, 17, 17, 14],
    [14, 17, 17, 15, 1, 2, 12],
];
/// In pixels: a dot of a digit, and the line of a box.
const DOT: i64 = 2;
const LABEL_HEIGHT: i64 = 9 * DOT;

/// Left, top, right and bottom.
type Area = [i64; 4];

struct Canvas {
    pixels: Vec<u8>,
    width: i64,
    height: i64,
    bytes_per_pixel: usize,
}

/// Each mark is an id, and a box as left, top, width and height.
pub(super) fn draw(screenshot: &[u8], marks: &[(u32, [f64; 4])]) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let mut reader = png::Decoder::new(Cursor::new(screenshot)).read_info()?;
    let mut pixels = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut pixels)?;
    let bytes_per_pixel = frame.color_type.samples();
    let mut canvas = Canvas { pixels, width: frame.width.into(), height: frame.height.into(), bytes_per_pixel };
    let colour = |id: u32| COLOURS[id as usize % COLOURS.len()];
    // Around the box, so that its line hides no letter.
    let area = |[left, top, width, height]: [f64; 4]| {
        let line = DOT as f64;
        [left - line, top - line, left + width + line, top + height + line].map(|at| at.round() as i64)
    };
    let mut labels = Vec::new();
    for (id, bounds) in marks {
        let width = (6 * id.to_string().len() as i64 + 1) * DOT;
        labels.push(canvas.free_place(area(*bounds), width, &labels));
    }
    marks.iter().for_each(|(id, bounds)| canvas.outline(area(*bounds), colour(*id)));
    marks.iter().zip(labels).for_each(|((id, _), place)| canvas.label(place, &id.to_string(), colour(*id)));

    let mut marked = Vec::new();
    let mut encoder = png::Encoder::new(&mut marked, frame.width, frame.height);
    encoder.set_color(frame.color_type);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header()?.write_image_data(&canvas.pixels)?;
    Ok(marked)
}

impl Canvas {
    fn fill(&mut self, [left, top, right, bottom]: Area, colour: [u8; 3]) {
        for y in top.max(0)..bottom.min(self.height) {
            for x in left.max(0)..right.min(self.width) {
                let at = (y * self.width + x) as usize * self.bytes_per_pixel;
                self.pixels.get_mut(at..at + 3).into_iter().for_each(|pixel| pixel.copy_from_slice(&colour));
            }
        }
    }

    fn outline(&mut self, area: Area, colour: [u8; 3]) {
        let [left, top, right, bottom] = area.map(|at| at.clamp(-DOT, self.width.max(self.height) + DOT));
        for side in [
            [left, top, right, top + DOT],
            [left, bottom - DOT, right, bottom],
            [left, top, left + DOT, bottom],
            [right - DOT, top, right, bottom],
        ] {
            self.fill(side, colour);
        }
    }

    /// At a corner of the box: on no other label where that can be helped, and there on the least of the page's text.
    fn free_place(&self, area: Area, width: i64, taken: &[Area]) -> Area {
        let [left, top, right, bottom] = area.map(|at| at.clamp(0, self.width.max(self.height)));
        let (above, last) = (top - LABEL_HEIGHT, right - width);
        let corners =
            [(left, above), (left - width, top), (left, top), (last, top), (right, top), (last, above), (left, bottom)];
        let places = corners.map(|(x, y)| {
            let (x, y) = (x.min(self.width - width).max(0), y.min(self.height - LABEL_HEIGHT).max(0));
            [x, y, x + width, y + LABEL_HEIGHT]
        });
        let overlap = |a: &Area, b: &Area| a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
        let cost = |place: &Area| (taken.iter().any(|other| overlap(place, other)), self.strokes_in(*place));
        places.into_iter().min_by_key(cost).unwrap_or(places[0])
    }

    /// How often the brightness jumps along its rows, as it does in letters.
    fn strokes_in(&self, [left, top, right, bottom]: Area) -> usize {
        let green = |x: i64, y: i64| self.pixels.get((y * self.width + x) as usize * self.bytes_per_pixel + 1);
        let jumps = |(x, y)| green(x, y).zip(green(x + 1, y)).is_some_and(|(one, next)| one.abs_diff(*next) > 48);
        (top..bottom).flat_map(|y| (left..right - 1).map(move |x| (x, y))).filter(|at| jumps(*at)).count()
    }

    fn label(&mut self, place: Area, digits: &str, colour: [u8; 3]) {
        self.fill(place, colour);
        for (digit, position) in digits.bytes().zip(0..) {
            for (dots, row) in DIGITS[usize::from(digit - b'0')].iter().zip(1..) {
                for column in (0..5).filter(|column| dots >> (4 - column) & 1 == 1) {
                    let (x, y) = (place[0] + (6 * position + 1 + column) * DOT, place[1] + row * DOT);
                    self.fill([x, y, x + DOT, y + DOT], [255; 3]);
                }
            }
        }
    }
}
