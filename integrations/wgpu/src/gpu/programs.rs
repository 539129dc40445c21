//! A material's shader, and its pipelines.

use super::textures::{self, FLOAT_TEXTURE, Textures};
use super::{Target, wgpu};
use crate::RenderError;
use std::collections::HashMap;
use std::task::{Context, Poll, Waker};
use sward::{Blend, Hooks, Material};

/// Everything but the material that a pipeline depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub target: Target,
    pub blend: Blend,
    pub is_premultiplied: bool,
    pub is_decoded: bool,
}

pub(super) struct Program {
    module: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    pipelines: HashMap<Variant, Result<wgpu::RenderPipeline, RenderError>>,
    /// The material's own textures.
    pub extras: wgpu::BindGroup,
    /// Values for its uniforms, to use in place of the material's.
    pub latched: Option<[[f32; 4]; Material::MAX_UNIFORMS]>,
}

impl Program {
    pub fn new(
        device: &wgpu::Device,
        uniforms: &wgpu::BindGroupLayout,
        textures: &mut Textures,
        material: &Material,
        hooks: &Hooks,
    ) -> Result<Self, RenderError> {
        let views =
            material.textures().map(|(_, texture)| Ok(textures.get(texture)?.0.view.clone()));
        let views = views.collect::<Result<Vec<_>, RenderError>>()?;
        let extras_layout = textures::layout(device, &vec![FLOAT_TEXTURE; views.len()]);
        let extras = textures::group(
            device,
            &extras_layout,
            views.iter().map(wgpu::BindingResource::TextureView),
        );

        let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(material.name()),
            source: wgpu::ShaderSource::Wgsl(crate::source::wgsl(material, hooks).into()),
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some(material.name()),
            bind_group_layouts: &[Some(uniforms), Some(&textures.layout), Some(&extras_layout)],
            immediate_size: 0,
        });
        let program = Self { module, layout, pipelines: HashMap::new(), extras, latched: None };
        // Some faults, such as a binding that a hook declares for itself, show only in a pipeline.
        let target = Target::new(wgpu::TextureFormat::Rgba8Unorm);
        let variant =
            Variant { target, blend: Blend::Alpha, is_premultiplied: false, is_decoded: false };
        pipeline(device, &program.module, &program.layout, variant);

        let Some(error) = if_ready(scope.pop()).flatten() else { return Ok(program) };
        // Some versions of wgpu keep the compiler's words out of the error.
        let messages = if_ready(program.module.get_compilation_info()).map(|info| info.messages);
        let message = messages
            .into_iter()
            .flatten()
            .map(|own| own.message)
            .reduce(|all, next| all + "\n" + &next);
        Err(RenderError::Shader {
            material: material.name().into(),
            message: message.unwrap_or_else(|| error.to_string()),
        })
    }

    /// The shader has made one pipeline already, so a refusal now is the target's fault.
    pub fn pipeline(
        &mut self,
        device: &wgpu::Device,
        variant: Variant,
    ) -> Result<wgpu::RenderPipeline, RenderError> {
        let make = || {
            let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
            let pipeline = pipeline(device, &self.module, &self.layout, variant);
            let refusal = if_ready(scope.pop()).flatten();
            refusal.map_or(Ok(pipeline), |error| {
                Err(RenderError::Target { message: error.to_string() })
            })
        };
        self.pipelines.entry(variant).or_insert_with(make).clone()
    }
}

/// wgpu answers at once everywhere but in WebGPU.
fn if_ready<T>(answer: impl Future<Output = T>) -> Option<T> {
    match std::pin::pin!(answer).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(answer) => Some(answer),
        Poll::Pending => None,
    }
}

fn pipeline(
    device: &wgpu::Device,
    module: &wgpu::ShaderModule,
    layout: &wgpu::PipelineLayout,
    Variant { target, blend, is_premultiplied, is_decoded }: Variant,
) -> wgpu::RenderPipeline {
    let constants = [
        ("sward_color_space", f64::from(target.color_space as u8)),
        ("sward_is_premultiplied", is_premultiplied.into()),
        ("sward_is_decoded", is_decoded.into()),
        ("sward_multiplies", (blend == Blend::Multiply).into()),
    ];
    let options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
    let color = wgpu::ColorTargetState {
        format: target.format,
        blend: Some(blend_state(blend)),
        write_mask: wgpu::ColorWrites::ALL,
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("sward"),
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("sward_vertex"),
            compilation_options: options.clone(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some("sward_fragment"),
            compilation_options: options,
            targets: &[Some(color)],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: target.depth.map(|(format, compare)| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(false),
            depth_compare: Some(compare),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: target.samples, ..Default::default() },
        multiview_mask: None,
        cache: None,
    })
}

/// A target ends up premultiplied. Only what covers changes its alpha, so a glow in a clear one hides nothing.
fn blend_state(blend: Blend) -> wgpu::BlendState {
    use wgpu::BlendFactor::{Dst, One, OneMinusSrcAlpha, Zero};
    let add = |src_factor, dst_factor| wgpu::BlendComponent {
        src_factor,
        dst_factor,
        operation: wgpu::BlendOperation::Add,
    };
    match blend {
        Blend::Additive => wgpu::BlendState { color: add(One, One), alpha: add(Zero, One) },
        Blend::Multiply => {
            wgpu::BlendState { color: add(Dst, OneMinusSrcAlpha), alpha: add(Zero, One) }
        }
        _ => wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING,
    }
}
