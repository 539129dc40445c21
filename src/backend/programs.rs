//! A material's shaders, each compiled when its draw path first needs it.

use super::context::with_gl;
use super::shaders::{self, Source};
use super::{instanced, release};
use macroquad::material::{Material, MaterialParams, load_material};
use macroquad::miniquad::{Backend, Pipeline, ShaderError, ShaderId, ShaderSource};
use std::cell::RefCell;
use std::sync::{Arc, Weak};

/// macroquad has room for 28 materials in all, and panics at the next. Some are left for the game's own.
const MOST_QUAD_MATERIALS: usize = 20;

/// What identifies a macroquad material: the text of both stages, and an index into [`shaders::BLENDS`].
type Recipe = ([String; 2], usize);

thread_local! {
    /// The macroquad materials that are in use, so that painters share them.
    static SHARED: RefCell<Vec<(Recipe, Weak<Material>)>> = const { RefCell::new(Vec::new()) };
}

/// One material's source, and whatever has been compiled from it so far, for each blend mode.
#[derive(Default)]
pub(super) struct Program {
    pub source: Source,
    instanced: Option<(ShaderId, [Pipeline; 3])>,
    quads: [Option<Arc<Material>>; 3],
}

/// The driver's message.
fn message(error: ShaderError) -> String {
    match error {
        ShaderError::CompilationError { shader_type, error_message } => {
            format!(
                "in its {} hook: {}",
                shader_type.to_string().to_lowercase(),
                error_message.trim_end_matches(['\0', '\n'])
            )
        }
        ShaderError::LinkError(message) => message,
        ShaderError::FFINulError(_) => "it has a zero byte".into(),
    }
}

impl Program {
    pub fn new(source: Source) -> Self {
        Self { source, instanced: None, quads: Default::default() }
    }

    /// The instanced pipeline for one of [`shaders::BLENDS`], or the driver's message.
    pub fn for_instances(&mut self, pipeline: usize) -> Result<Pipeline, String> {
        let compile =
            || with_gl(|gl| instanced::compile(gl.quad_context, &self.source)).map_err(message);
        Ok(self.instanced.insert(self.instanced.map_or_else(compile, Ok)?).1[pipeline])
    }

    /// The macroquad material for one of [`shaders::BLENDS`], or `None` where the driver has no GLSL.
    pub fn for_quads(&mut self, pipeline: usize) -> Result<Option<Arc<Material>>, String> {
        if self.quads[pipeline].is_none()
            && with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl)
        {
            let material =
                SHARED.with_borrow_mut(|shared| share(&self.source, pipeline, shared))?;
            self.quads[pipeline] = Some(material);
        }
        Ok(self.quads[pipeline].clone())
    }
}

/// Finds the macroquad material for `source` among those in use, or compiles it and adds it to them.
fn share(
    source: &Source,
    pipeline: usize,
    shared: &mut Vec<(Recipe, Weak<Material>)>,
) -> Result<Arc<Material>, String> {
    shared.retain(|(_, material)| material.strong_count() > 0);
    let recipe = (source.stages(shaders::QUAD_MAIN), pipeline);
    let known = shared.iter().find(|known| known.0 == recipe);
    if let Some(material) = known.and_then(|known| known.1.upgrade()) {
        return Ok(material);
    }
    if shared.len() == MOST_QUAD_MATERIALS {
        return Err(format!(
            "without instancing, at most {MOST_QUAD_MATERIALS} pairs of a shader and a blend mode \
             can be in use"
        ));
    }
    let params = MaterialParams {
        pipeline_params: shaders::pipeline_params(shaders::BLENDS[pipeline]),
        uniforms: source.vectors().collect(),
        textures: source.textures.clone(),
    };
    let [vertex, fragment] = &recipe.0;
    let material = load_material(ShaderSource::Glsl { vertex, fragment }, params);
    let material = Arc::new(material.map_err(|error| match error {
        macroquad::Error::ShaderError(error) => message(error),
        other => other.to_string(),
    })?);
    shared.push((recipe, Arc::downgrade(&material)));
    Ok(material)
}

impl Drop for Program {
    fn drop(&mut self) {
        let (instanced, quads) = (self.instanced, std::mem::take(&mut self.quads));
        release::later(move || {
            drop(quads);
            if let Some((shader, pipelines)) = instanced {
                with_gl(|gl| {
                    pipelines
                        .into_iter()
                        .for_each(|pipeline| gl.quad_context.delete_pipeline(pipeline));
                    gl.quad_context.delete_shader(shader);
                });
            }
        });
    }
}
