//! Writes canvases to an animated GIF.

use std::error::Error;
use std::fs::File;
use std::path::{Path, PathBuf};

use gif::{Encoder, Frame, Repeat};

use super::canvas::Canvas;

/// How long a frame shows, in the format's hundredths of a second.
const DELAY: u16 = 8;
/// The last frame stays, so that the ending can be seen before the film starts again.
const LAST_DELAY: u16 = 150;

pub struct Film {
    path: PathBuf,
    encoder: Encoder<File>,
}

impl Film {
    pub fn create(path: &Path, width: u16, height: u16) -> Self {
        let start = || -> Result<_, Box<dyn Error>> {
            let mut encoder = Encoder::new(File::create(path)?, width, height, &[])?;
            encoder.set_repeat(Repeat::Infinite)?;
            Ok(encoder)
        };
        let encoder = start().unwrap_or_else(|error| give_up(path, &*error));
        Self {
            path: path.to_owned(),
            encoder,
        }
    }

    pub fn add(&mut self, canvas: &Canvas) {
        self.write(canvas, DELAY);
    }

    pub fn end_with(mut self, canvas: &Canvas) {
        self.write(canvas, LAST_DELAY);
        match self.encoder.into_inner() {
            Ok(_) => println!("wrote {}", self.path.display()),
            Err(error) => give_up(&self.path, &error),
        }
    }

    fn write(&mut self, canvas: &Canvas, delay: u16) {
        let rgb = canvas.pixels.iter().flat_map(|pixel| {
            let [_, red, green, blue] = pixel.to_be_bytes();
            [red, green, blue]
        });
        let mut frame = Frame::from_rgb(canvas.width, canvas.height, &rgb.collect::<Vec<_>>());
        frame.delay = delay;
        if let Err(error) = self.encoder.write_frame(&frame) {
            give_up(&self.path, &error);
        }
    }
}

fn give_up(path: &Path, error: &dyn Error) -> ! {
    eprintln!("error: cannot write {}: {error}", path.display());
    std::process::exit(1)
}
