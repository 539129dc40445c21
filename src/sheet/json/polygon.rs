//! TexturePacker's polygon mode, in which a frame's rectangle may hold parts of its neighbours.

use crate::sheet::error::{Result, SheetError};
use crate::sheet::syntax::json;
use crate::sheet::syntax::node::{self, Node};
use crate::sheet::{limits::PixelBudget, pack::Picture};
use crate::sprite::Texture;
use glam::DVec2;

/// If the entry has triangles, returns a copy of the picture with only the pixels whose centres are in them.
pub(super) fn cut_out(entry: &Node, picture: Picture, budget: &mut PixelBudget) -> Result<Picture> {
    let (triangles, [left, top, width, height]) = (entry.items("triangles")?, picture.stored());
    if triangles.is_empty() || width == 0 || height == 0 {
        return Ok(picture);
    }
    // The budget bounds both memory and time. A pixel that is stored costs eight that are only tested.
    budget.spend([width, height], 8)?;
    let corner = DVec2::new(left.into(), top.into());
    let vertices = entry.items("verticesUV")?.into_iter().map(|(_, vertex)| {
        Ok(DVec2::from(node::array("verticesUV", json::members(vertex.get())?)?) - corner)
    });
    let vertices = vertices.collect::<Result<Vec<_>>>()?;
    let source = picture.page.rgba().unwrap_or_default().as_chunks::<4>().0;
    let mut pixels = vec![[0; 4]; width as usize * height as usize];
    for (_, triangle) in triangles {
        let indices = node::array("triangles", json::members(triangle.get())?)?;
        let [a, b, c] = indices.map(|at| vertices.get(at as usize).copied().ok_or_else(malformed));
        let (a, b, c) = (a?, b?, c?);
        let within = |at: DVec2| at.as_uvec2().min([width, height].into());
        let (min, max) = (within(a.min(b).min(c)), within(a.max(b).max(c).ceil()));
        budget.spend((max - min).into(), 1)?;
        for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
            let center = DVec2::new(x.into(), y.into()) + 0.5;
            // A point is inside if it is on the same side of all three edges, whatever their winding.
            let sides =
                [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(center - from));
            if sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0) {
                pixels[(y * width + x) as usize] =
                    source[((top + y) * picture.page.width() + left + x) as usize];
            }
        }
    }
    let page = Texture::new(width, height, pixels.into_flattened())?;
    Ok(Picture { page, rect: [0, 0, picture.rect[2], picture.rect[3]], turns: picture.turns })
}

fn malformed() -> SheetError {
    SheetError::Invalid("\"triangles\" and \"verticesUV\" do not make a polygon".into())
}
