//! A picture from a task or a page, in a form that every model service takes.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use coact_base::error::{Error, Result};
use coact_base::files::sha256;
use coact_model::Picture;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult, Limits};

/// Anthropic's limits: on a side in a request with many pictures, and on a file once it is in Base64.
const MAX_SIDE: u32 = 2000;
const MAX_BYTES: usize = 3 << 20;

/// A PNG or JPEG file.
#[derive(Debug, Clone)]
pub struct PictureFile {
    pub bytes: Arc<Vec<u8>>,
    format: ImageFormat,
}

impl PictureFile {
    /// The file as it is where that will do. Its name counts for nothing, as most of VisualWebArena's PNG files are not.
    pub(crate) fn fitted(bytes: Vec<u8>) -> ImageResult<Self> {
        let (format, (width, height)) = (image::guess_format(&bytes)?, reader(&bytes)?.into_dimensions()?);
        let is_small = width.max(height) <= MAX_SIDE;
        if matches!(format, ImageFormat::Png | ImageFormat::Jpeg) && is_small && bytes.len() <= MAX_BYTES {
            return Ok(Self { bytes: Arc::new(bytes), format });
        }
        let mut decoder = reader(&bytes)?.into_decoder()?;
        Limits::default().reserve(decoder.total_bytes())?;
        let (orientation, whole) = (decoder.orientation()?, DynamicImage::from_decoder(decoder)?);
        let mut small = if is_small { whole } else { whole.thumbnail(MAX_SIDE, MAX_SIDE) };
        small.apply_orientation(orientation);
        let mut small = small.into_rgba8();
        // JPEG has no transparency, and what lies under it is often black.
        for [colours @ .., alpha] in small.pixels_mut().map(|pixel| &mut pixel.0) {
            colours.iter_mut().for_each(|c| *c = 255 - (u16::from(255 - *c) * u16::from(*alpha) / 255) as u8);
        }
        let (mut file, format) = (Cursor::new(Vec::new()), ImageFormat::Jpeg);
        DynamicImage::from(small).write_to(&mut file, format)?;
        Ok(Self { bytes: Arc::new(file.into_inner()), format })
    }

    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::fitted(std::fs::read(path).map_err(|e| unusable(path, e))?).map_err(|e| unusable(path, e))
    }

    /// For a task's picture at this place, from 0.
    pub fn file_name(&self, place: usize) -> String {
        file_name(place, self.format)
    }

    pub fn for_model(&self) -> Picture {
        Picture::new(Arc::clone(&self.bytes), &sha256(&*self.bytes))
    }
}

/// It reads only as much as shows that the file is a picture.
pub(crate) fn format_of(path: &Path) -> Result<ImageFormat> {
    let opened = ImageReader::open(path).and_then(ImageReader::with_guessed_format).map_err(|e| unusable(path, e))?;
    let format = opened.format().unwrap_or(ImageFormat::Png);
    opened.into_dimensions().map(|_| format).map_err(|e| unusable(path, e))
}

pub(crate) fn file_name(place: usize, format: ImageFormat) -> String {
    format!("picture-{}.{}", place + 1, format.extensions_str()[0])
}

fn reader(bytes: &[u8]) -> std::io::Result<ImageReader<Cursor<&[u8]>>> {
    ImageReader::new(Cursor::new(bytes)).with_guessed_format()
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(
        format!("the picture {} cannot be read: {cause}", path.display()),
        "put a PNG, JPEG, WebP or GIF file there",
    )
}
