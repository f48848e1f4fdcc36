//! The structural similarity (SSIM) of two pictures, as VisualWebArena computes it with Pillow and scikit-image.

use std::f64::consts::PI;

use image::{ImageFormat, ImageResult};

/// The side of the square over which means and variances are taken.
const WINDOW: usize = 7;
/// They keep the quotients stable where a picture is flat.
const STABILISERS: [f64; 2] = [(0.01 * 255.0) * (0.01 * 255.0), (0.03 * 255.0) * (0.03 * 255.0)];
/// Where a PNG file says that its pixels are places in a palette.
const PALETTE_MARK: (usize, u8) = (25, 3);

pub(super) struct Grey {
    light: Plane,
    opacity: Option<Plane>,
    /// Pillow does not blend the colours of a palette.
    has_palette: bool,
}

#[derive(Clone)]
struct Plane {
    width: usize,
    pixels: Vec<u8>,
}

impl Grey {
    pub(super) fn decode(bytes: &[u8]) -> ImageResult<Self> {
        let (format, picture) = (image::guess_format(bytes)?, image::load_from_memory(bytes)?);
        let has_palette = format == ImageFormat::Gif
            || (format == ImageFormat::Png && bytes.get(PALETTE_MARK.0) == Some(&PALETTE_MARK.1));
        let (has_alpha, picture) = (picture.has_alpha() && !has_palette, picture.into_rgba8());
        let plane = |value: fn([u32; 4]) -> u32| Plane {
            width: picture.width() as usize,
            pixels: picture.pixels().map(|pixel| value(pixel.0.map(u32::from)) as u8).collect(),
        };
        let light = plane(|[red, green, blue, _]| (299 * red + 587 * green + 114 * blue + 500) / 1000);
        Ok(Self { light, opacity: has_alpha.then(|| plane(|[.., alpha]| alpha)), has_palette })
    }

    /// From -1 to 1, with both stretched to the larger width and the larger height.
    pub(super) fn similarity(&self, other: &Self) -> f64 {
        let size = [self.light.width.max(other.light.width), self.light.height().max(other.light.height())];
        mean_similarity(&self.stretched(size), &other.stretched(size))
    }

    fn stretched(&self, size: [usize; 2]) -> Plane {
        match &self.opacity {
            Some(opacity) if size != [opacity.width, opacity.height()] => {
                let seen = self.light.with(opacity, |light, opacity| light * opacity / 255.0).stretched(size, false);
                seen.with(&opacity.stretched(size, false), |seen, opacity| seen * 255.0 / opacity.max(1.0))
            }
            _ => self.light.stretched(size, self.has_palette),
        }
    }
}

impl Plane {
    fn height(&self) -> usize {
        self.pixels.len() / self.width.max(1)
    }

    fn with(&self, other: &Self, combine: fn(f64, f64) -> f64) -> Self {
        let pairs = self.pixels.iter().zip(&other.pixels);
        Self {
            width: self.width,
            pixels: pairs.map(|(a, b)| combine((*a).into(), (*b).into()).round() as u8).collect(),
        }
    }

    fn stretched(&self, [width, height]: [usize; 2], is_blocky: bool) -> Self {
        self.widened_and_turned(width, is_blocky).widened_and_turned(height, is_blocky)
    }

    /// Its rows become columns, so that twice over it is stretched both ways.
    fn widened_and_turned(&self, width: usize, is_blocky: bool) -> Self {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
        let mut pixels = Vec::with_capacity(width * self.height());
        for column in 0..width {
            let centre = (column as f64 + 0.5) * self.width as f64 / width as f64;
            let reach = if is_blocky || width == self.width { 0.5 } else { 3.0 };
            let (first, end) = ((centre - reach + 0.5) as usize, self.width.min((centre + reach + 0.5) as usize));
            // Lanczos's filter.
            let weights =
                Vec::from_iter((first..end).map(|at| at as f64 + 0.5 - centre).map(|x| sinc(x) * sinc(x / 3.0)));
            let total: f64 = weights.iter().sum();
            pixels.extend(self.pixels.chunks_exact(self.width.max(1)).map(|row| {
                let sum: f64 =
                    row[first..end].iter().zip(&weights).map(|(pixel, weight)| f64::from(*pixel) * weight).sum();
                (sum / total + 0.5) as u8
            }));
        }
        Self { width: self.height(), pixels }
    }
}

/// Over every window that lies wholly inside. 0 if none does.
fn mean_similarity(a: &Plane, b: &Plane) -> f64 {
    let terms = |at: usize| {
        let (x, y) = (i32::from(a.pixels[at]), i32::from(b.pixels[at]));
        [x, y, x * x + y * y, x * y]
    };
    let add = |sums: &mut [i32; 4], terms: [i32; 4], sign: i32| (0..4).for_each(|i| sums[i] += sign * terms[i]);
    let (mut columns, mut total, mut windows) = (vec![[0; 4]; a.width], 0.0, 0.0_f64);
    for row in 0..a.height() {
        let mut sums = [0; 4];
        for column in 0..a.width {
            add(&mut columns[column], terms(row * a.width + column), 1);
            if row >= WINDOW {
                add(&mut columns[column], terms((row - WINDOW) * a.width + column), -1);
            }
            add(&mut sums, columns[column], 1);
            if column >= WINDOW {
                add(&mut sums, columns[column - WINDOW], -1);
            }
            if row.min(column) + 1 >= WINDOW {
                (total, windows) = (total + of_window(sums), windows + 1.0);
            }
        }
    }
    total / windows.max(1.0)
}

fn of_window(sums: [i32; 4]) -> f64 {
    let (count, [c1, c2]) = ((WINDOW * WINDOW) as f64, STABILISERS);
    let [x, y, squares, products] = sums.map(|sum| f64::from(sum) / count);
    let [variances, covariance] = [squares - x * x - y * y, products - x * y].map(|own| own * count / (count - 1.0));
    (2.0 * x * y + c1) * (2.0 * covariance + c2) / ((x * x + y * y + c1) * (variances + c2))
}
