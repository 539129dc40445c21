//! A game's own shading, as plain data. Each renderer maps it to a shader.

use super::{CacheKey, Texture};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, hash};

/// Names a shader of your own, and holds its uniforms and extra textures. Clones share it.
///
/// Give it to a [`Clip`](crate::Clip::with_material), a [`Field`](crate::Field::set_material) or a
/// [`TileLayer`](crate::TileLayer::with_material), and give your renderer its [`Hooks`]. Its sprites stay instanced and batched, and
/// each carries three bytes of [`data`](crate::Sprite::data) for it.
///
/// ```
/// let wind = sward::Material::new("wind").with_uniform("gust", [0.0; 4]).with_reach(6.0);
/// wind.set("gust", [0.5, 0.0, 0.0, 0.0]); // in every frame
/// ```
///
/// Each `with_` method gives another material, so finish it before handing it out.
#[derive(Clone)]
#[doc(alias = "shader")]
pub struct Material(Arc<Parameters>);

struct Parameters {
    name: String,
    uniforms: Vec<String>,
    values: Mutex<[[f32; 4]; Material::MAX_UNIFORMS]>,
    textures: Vec<(String, Texture)>,
    padding: u16,
    reach: f32,
}

impl Material {
    /// The most uniforms in one.
    pub const MAX_UNIFORMS: usize = 16;
    /// The most extra textures in one.
    pub const MAX_TEXTURES: usize = 4;

    /// A material with no parameters. Errors call it by `name`.
    pub fn new(name: impl Into<String>) -> Self {
        let (uniforms, values, textures) = Default::default();
        Self(Arc::new(Parameters {
            name: name.into(),
            uniforms,
            values,
            textures,
            padding: 0,
            reach: 0.0,
        }))
    }

    fn changed(self, change: impl FnOnce(&mut Parameters)) -> Self {
        let Parameters { name, uniforms, textures, padding, reach, .. } = &*self.0;
        let mut parameters = Parameters {
            name: name.clone(),
            uniforms: uniforms.clone(),
            values: self.values().into(),
            textures: textures.clone(),
            padding: *padding,
            reach: *reach,
        };
        change(&mut parameters);
        Self(Arc::new(parameters))
    }

    /// Adds four floats, which both hooks see under `name`.
    ///
    /// # Panics
    /// Past [`MAX_UNIFORMS`](Self::MAX_UNIFORMS).
    #[must_use]
    #[track_caller]
    pub fn with_uniform(self, name: &str, value: impl Into<[f32; 4]>) -> Self {
        assert!(
            self.0.uniforms.len() < Self::MAX_UNIFORMS,
            "{self:?} cannot have over {} uniforms",
            Self::MAX_UNIFORMS
        );
        let material = self.changed(|own| own.uniforms.push(name.into()));
        material.set(name, value);
        material
    }

    /// Adds a texture, which the fragment hook sees under `name`.
    ///
    /// # Panics
    /// Past [`MAX_TEXTURES`](Self::MAX_TEXTURES).
    #[must_use]
    #[track_caller]
    pub fn with_texture(self, name: &str, texture: &Texture) -> Self {
        assert!(
            self.0.textures.len() < Self::MAX_TEXTURES,
            "{self:?} cannot have over {} textures",
            Self::MAX_TEXTURES
        );
        self.changed(|own| own.textures.push((name.into(), texture.clone())))
    }

    /// Draws this many clear pixels round each frame, for an outline or a glow to fill.
    #[must_use]
    pub fn with_padding(self, pixels: u16) -> Self {
        self.changed(|own| own.padding = pixels)
    }

    /// Says that its vertex hook moves a corner by at most this many of the sprite's pixels, so that none is culled too soon.
    #[must_use]
    pub fn with_reach(self, pixels: f32) -> Self {
        self.changed(|own| own.reach = if pixels > 0.0 { pixels.min(1e9) } else { 0.0 })
    }

    /// Changes a uniform, for whatever is painted from now on.
    ///
    /// # Panics
    /// If it has none of that name.
    #[track_caller]
    pub fn set(&self, uniform: &str, value: impl Into<[f32; 4]>) {
        let Some(place) = self.uniforms().position(|name| name == uniform) else {
            panic!("{self:?} has no uniform \"{uniform}\", only {:?}", self.0.uniforms)
        };
        self.0.values.lock().unwrap_or_else(PoisonError::into_inner)[place] = value.into();
    }

    /// How many pixels beyond their frames its sprites can be drawn, which culling has to allow for.
    pub(crate) fn margin(&self) -> f32 {
        self.0.reach + f32::from(self.0.padding) * std::f32::consts::SQRT_2
    }
}

/// For renderers.
impl Material {
    /// The name that it was made with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The names of its uniforms, in order.
    pub fn uniforms(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.uniforms.iter().map(String::as_str)
    }

    /// The values of its uniforms, in order, followed by zeros.
    pub fn values(&self) -> [[f32; 4]; Self::MAX_UNIFORMS] {
        *self.0.values.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Its extra textures with their names, in order.
    pub fn textures(&self) -> impl ExactSizeIterator<Item = (&str, &Texture)> {
        self.0.textures.iter().map(|(name, texture)| (name.as_str(), texture))
    }

    /// The clear pixels to draw round each frame.
    pub fn padding(&self) -> u16 {
        self.0.padding
    }

    /// The key under which a renderer can keep its shader, to free that when the last clone has gone.
    pub fn key(&self) -> CacheKey {
        CacheKey::of(&self.0)
    }
}

impl Eq for Material {}

/// Only clones are equal.
impl PartialEq for Material {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl hash::Hash for Material {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Material {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Material({:?})", self.0.name)
    }
}

/// The source of a [`Material`], in your renderer's language: a function `vertex`, a function `fragment`, or both.
///
/// | function | is given | gives |
/// | --- | --- | --- |
/// | `vertex` | a `Vertex`: the `position` of one corner in the world, the sprite's `origin` there, which `corner` it is from (0, 0) at the top left to (1, 1), and the sprite's `data` | the corner's new position |
/// | `fragment` | a `Fragment`: the texture's `color`, the `texel` from the frame's top left, the frame's `size`, the `position` in the world, and `data` | the colour, before flash and tint |
///
/// Colours are sRGB from 0 to 1, and are premultiplied only if the texture is. `data` is from 0 to 255. `frame(texel)` gives the
/// colour anywhere in the sprite's own frame, and clear outside it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hooks {
    /// The function `vertex`, and any that it calls.
    pub vertex: Option<String>,
    /// The function `fragment`, and any that it calls.
    pub fragment: Option<String>,
}

impl Hooks {
    /// No hooks, which draws sprites as if they had no material.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`vertex`](Self::vertex).
    #[must_use]
    pub fn with_vertex(self, source: impl Into<String>) -> Self {
        Self { vertex: Some(source.into()), ..self }
    }

    /// Sets [`fragment`](Self::fragment).
    #[must_use]
    pub fn with_fragment(self, source: impl Into<String>) -> Self {
        Self { fragment: Some(source.into()), ..self }
    }
}
