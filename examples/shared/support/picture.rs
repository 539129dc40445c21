//! An image in memory that can be written as a PNG.

use std::{fs::File, io::BufWriter, path::Path};

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    pub fn new(width: u32, height: u32, color: [u8; 4]) -> Self {
        Self { width, height, pixels: vec![color; width as usize * height as usize] }
    }

    /// A frame at its untrimmed size.
    #[allow(dead_code, reason = "not every program needs it")]
    pub fn of_frame(texture: &sward::Texture, frame: &sward::Frame) -> Self {
        let mut picture = Self::new(frame.size[0], frame.size[1], [0; 4]);
        let texels = texture.rgba().unwrap_or_default().as_chunks().0;
        let [left, top, width, height] = frame.rect;
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            let texel = texels[((top + y) * texture.width() + left + x) as usize];
            picture.set(
                frame.offset[0].saturating_add_unsigned(x),
                frame.offset[1].saturating_add_unsigned(y),
                texel,
            );
        }
        picture
    }

    /// Clear outside the picture.
    pub fn get(&self, x: i32, y: i32) -> [u8; 4] {
        self.index(x, y).map_or([0; 4], |index| self.pixels[index])
    }

    /// Does nothing outside the picture.
    pub fn set(&mut self, x: i32, y: i32, color: [u8; 4]) {
        if let Some(index) = self.index(x, y) {
            self.pixels[index] = color;
        }
    }

    fn index(&self, x: i32, y: i32) -> Option<usize> {
        ((x as u32) < self.width && (y as u32) < self.height)
            .then(|| y as usize * self.width as usize + x as usize)
    }

    pub fn write(&self, path: &Path) -> Result<(), String> {
        let write = || -> Result<(), png::EncodingError> {
            let mut encoder =
                png::Encoder::new(BufWriter::new(File::create(path)?), self.width, self.height);
            encoder.set_color(png::ColorType::Rgba);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        };
        write().map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}
