//! Draws one frame as Aseprite exports it.

use super::blend::{Mode, Pixel, blend, times};
use super::document::{Cel, Document};
use super::images::Colors;
use crate::sheet::error::Result;
use crate::sheet::limits::PixelBudget;
use glam::IVec2;

/// Opening a cel is charged as the time to draw an area of this size.
const CEL_COST: [u32; 2] = [16, 16];

/// A frame's cels, or a group's, from back to front, and the part of the canvas that they cover.
pub(super) struct Plan {
    items: Vec<Item>,
    area: Area,
}

enum Item {
    Cel(Cel),
    Group { layer: usize, members: Plan },
}

/// A rectangle of pixels, which includes `min` and excludes `max`.
#[derive(Clone, Copy)]
struct Area {
    min: IVec2,
    max: IVec2,
}

impl Area {
    const NONE: Self = Self { min: IVec2::ZERO, max: IVec2::ZERO };

    fn size(self) -> [u32; 2] {
        (self.max - self.min).as_uvec2().into()
    }

    fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

/// Pixels that cover an area.
pub(super) struct Canvas {
    area: Area,
    pub pixels: Vec<Pixel>,
}

impl Plan {
    /// Plans the drawing of `cels`, which are in the order of their layers and all inside the group
    /// `within`, if there is one.
    pub fn new(document: &Document, cels: &[Cel], within: Option<usize>) -> Self {
        let layers = &document.layers;
        // The item that a cel is part of: its outermost group below `within` if groups are isolated, or
        // else its own layer.
        let item_of = |cel: &Cel| match document.has_isolated_groups {
            true => document
                .lineage(Some(cel.layer))
                .take_while(|&at| Some(at) != within)
                .last()
                .unwrap_or(cel.layer),
            false => cel.layer,
        };
        let mut placed = Vec::new();
        for run in cels.chunk_by(|a, b| item_of(a) == item_of(b)) {
            let layer = item_of(&run[0]);
            let (item, area, z_index) = if layers[layer].is_group {
                let members = Self::new(document, run, Some(layer));
                let area = members.area;
                (Item::Group { layer, members }, area, 0)
            } else {
                let (corner, canvas) = (
                    IVec2::from(run[0].corner),
                    IVec2::from(document.size.map(|side| side as i32)),
                );
                let end = corner
                    + IVec2::from(document.images[run[0].image].size.map(|side| side as i32));
                let [min, max] = [corner, end].map(|at| at.clamp(IVec2::ZERO, canvas));
                (Item::Cel(run[0]), Area { min, max }, run[0].z_index)
            };
            // A z-index moves a cel by that many layers, counting hidden ones. The background stays at the back.
            let place =
                if document.has_isolated_groups { layers[layer].place_in_group } else { layer };
            if !area.size().contains(&0) {
                placed.push((
                    [i32::from(!layers[layer].is_background), place as i32 + z_index, z_index],
                    item,
                    area,
                ));
            }
        }
        crate::sheet::sort::by_key(&mut placed, |(order, ..)| order.map(i64::from));
        let area = placed.iter().map(|(.., area)| *area).reduce(Area::join).unwrap_or(Area::NONE);
        Self { items: placed.into_iter().map(|(_, item, _)| item).collect(), area }
    }

    /// Charges the pixels that the plan draws to `work`, and checks that the canvases of its nested
    /// groups fit in `memory` together.
    pub fn spend(
        &self,
        document: &Document,
        work: &mut PixelBudget,
        mut memory: PixelBudget,
    ) -> Result<()> {
        work.spend(self.area.size(), 1).and(memory.spend(self.area.size(), 1))?;
        self.items.iter().try_for_each(|item| match item {
            Item::Cel(cel) => {
                work.spend(CEL_COST, 1).and(work.spend(document.images[cel.image].size, 1))
            }
            Item::Group { members, .. } => members.spend(document, work, memory),
        })
    }

    pub fn draw(&self, document: &Document, palette: &[Pixel]) -> Result<Canvas> {
        let [width, height] = self.area.size();
        let mut canvas =
            Canvas { area: self.area, pixels: vec![[0; 4]; width as usize * height as usize] };
        for item in &self.items {
            match item {
                Item::Cel(cel) => canvas.draw_cel(document, cel, palette)?,
                Item::Group { layer, members } => {
                    let (layer, group) =
                        (&document.layers[*layer], members.draw(document, palette)?);
                    let is_indexed = document.colors.bytes() == 1;
                    let (opacity, mode) =
                        if is_indexed { (255, Mode::Normal) } else { (layer.opacity, layer.mode) };
                    for (y, line) in
                        (group.area.min.y..).zip(group.pixels.chunks(group.area.size()[0] as usize))
                    {
                        canvas.draw_line(IVec2::new(group.area.min.x, y), line, |back, front| {
                            blend(back, front, opacity, mode)
                        });
                    }
                }
            }
        }
        Ok(canvas)
    }
}

impl Canvas {
    fn draw_cel(&mut self, document: &Document, cel: &Cel, palette: &[Pixel]) -> Result<()> {
        let layer = &document.layers[cel.layer];
        let opacity = times(cel.opacity.into(), layer.opacity.into()) as u8;
        let mix = |back, front| blend(back, front, opacity, layer.mode);
        document.images[cel.image].for_each_piece(
            document.colors,
            &document.tilesets,
            |at, bytes| {
                let at = IVec2::from(cel.corner) + IVec2::from(at.map(|value| value as i32));
                match document.colors {
                    Colors::Rgba => self.draw_line(at, bytes.as_chunks().0, mix),
                    Colors::Gray => {
                        self.draw_line(at, bytes.as_chunks().0, |back, [gray, alpha]| {
                            mix(back, [gray, gray, gray, alpha])
                        })
                    }
                    // An indexed pixel replaces the one behind it, whatever the opacity and the mode.
                    Colors::Indexed { clear } => self.draw_line(at, bytes, |back, index| {
                        let color = palette
                            .get(usize::from(index))
                            .filter(|_| index != clear || layer.is_background);
                        color.copied().unwrap_or(back)
                    }),
                }
            },
        )
    }

    /// Blends in a horizontal run of pixels that starts at `at`, clipped to the canvas.
    #[inline]
    fn draw_line<T: Copy>(&mut self, at: IVec2, line: &[T], mix: impl Fn(Pixel, T) -> Pixel) {
        let (at, size) = (at - self.area.min, self.area.max - self.area.min);
        if (0..size.y).contains(&at.y) {
            let own = &mut self.pixels[at.y as usize * size.x as usize..][..size.x as usize];
            let fronts = line.iter().skip((-at.x).max(0) as usize);
            own.iter_mut()
                .skip(at.x.max(0) as usize)
                .zip(fronts)
                .for_each(|(back, &front)| *back = mix(*back, front));
        }
    }

    /// Cuts off the transparent borders, and returns the top left and the size of what remains.
    pub fn trim(&mut self) -> ([i32; 2], [u32; 2]) {
        let width = self.area.size()[0].max(1) as usize;
        let (mut min, mut max) = ([usize::MAX; 2], [0; 2]);
        for (y, line) in self.pixels.chunks(width).enumerate() {
            let shows = |pixel: &Pixel| pixel[3] != 0;
            if let Some((first, last)) =
                line.iter().position(shows).zip(line.iter().rposition(shows))
            {
                (min, max) = ([min[0].min(first), min[1].min(y)], [max[0].max(last + 1), y + 1]);
            }
        }
        if max == [0; 2] {
            self.pixels = Vec::new();
            return ([0; 2], [0; 2]);
        }
        let size = [max[0] - min[0], max[1] - min[1]];
        for y in 0..size[1] {
            let from = (min[1] + y) * width + min[0];
            self.pixels.copy_within(from..from + size[0], y * size[0]);
        }
        self.pixels.truncate(size[0] * size[1]);
        self.pixels.shrink_to_fit();
        (
            (self.area.min + IVec2::from(min.map(|at| at as i32))).into(),
            size.map(|side| side as u32),
        )
    }
}
