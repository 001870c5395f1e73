//! glTF 2 models, as `.glb` or as `.gltf` with the files that it names.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use gltf::json::validation::{Error as Invalid, Validate};
use gltf::json::{Path, Root};
use gltf::{Glb, Semantic};
use percent_encoding::percent_decode_str;

use crate::{Flaw, check_image};

const MAX_TRIANGLES: u64 = 500_000;
const MAX_NODES: usize = 2048;
const MAX_CLIPS: usize = 256;
const MAX_IMAGES: usize = 64;
const MAX_NAME_BYTES: usize = 96;
/// Of one accessor. One with no buffer view is all zeros, so the file's length does not bound it.
const MAX_ELEMENTS: u64 = 3 * MAX_TRIANGLES;
const MAX_UNPACKED_BYTES: u64 = 128 << 20;
const MAX_BUFFERS: usize = 64;
const GLB_HEADER_BYTES: u32 = 12;
const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
/// The required extensions that the stock page reads.
const PLAIN_EXTENSIONS: &[&str] = &[
    MESHOPT[0],
    MESHOPT[1],
    "KHR_materials_",
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_lights_",
    "EXT_texture_webp",
];

/// What a game needs to know of a sound model.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Model {
    /// The path in the game's folder of each file that it names, by the URI as it is written.
    pub links: BTreeMap<String, String>,
    pub clips: Vec<String>,
    pub nodes: Vec<String>,
}

/// `files` gives any of the game's files by its path, such as `models/Textures/colormap.png`.
pub fn read_model<'a>(
    path: &str,
    file: &'a [u8],
    files: impl Fn(&str) -> Option<&'a [u8]>,
) -> Result<Model, Flaw> {
    let (root, embedded) = parse(file)?;
    check_limits(&root)?;
    check_structure(&root)?;

    let mut links = BTreeMap::new();
    let mut follow = |uri: &str| -> Result<Cow<'a, [u8]>, Flaw> {
        if let Some(data) = uri.strip_prefix("data:") {
            let encoded = data.split_once(";base64,").map_or("", |(_, encoded)| encoded);
            return Ok(base64::prelude::BASE64_STANDARD.decode(encoded).map_err(Flaw::damaged)?.into());
        }
        let target = beside(path, uri)?;
        let Some(content) = files(&target) else {
            return Flaw::new(format_args!(
                "names {target:.200}, which is not there: copy it in with the model"
            ));
        };
        links.insert(uri.to_owned(), target);
        Ok(content.into())
    };
    let (mut buffers, is_packed) =
        (Vec::new(), root.extensions_required.iter().any(|name| MESHOPT.contains(&name.as_str())));
    for (place, buffer) in root.buffers.iter().enumerate() {
        // Such a buffer only stands for what the compressed views unpack to.
        if is_packed && buffer.uri.is_none() && (place > 0 || embedded.is_empty()) {
            if buffer.byte_length.0 > MAX_UNPACKED_BYTES {
                return Flaw::new(format_args!("unpacks to more than {} MiB", MAX_UNPACKED_BYTES >> 20));
            }
            buffers.push(vec![0; buffer.byte_length.0 as usize].into());
            continue;
        }
        let content = buffer.uri.as_deref().map_or(Ok(embedded.clone()), &mut follow)?;
        if (content.len() as u64) < buffer.byte_length.0 {
            return Err(Flaw::damaged(format_args!(
                "{} ends early",
                short(buffer.uri.as_deref(), "its data")
            )));
        }
        buffers.push(content);
    }
    let views = views(&root, &buffers)?;
    check_accessors(&root, &views)?;
    for image in &root.images {
        let content = match (&image.uri, image.buffer_view) {
            (Some(uri), _) => follow(uri)?,
            (None, view) => view.map_or(&[][..], |view| views[view.value()]).into(),
        };
        let name = short(image.uri.as_deref().or(image.name.as_deref()), "one");
        check_image(&content)
            .or_else(|flaw| Flaw::new(format_args!("has a texture, {name}, which {flaw}")))?;
    }
    let clip = |(place, clip): (usize, &gltf::json::Animation)| {
        // As three.js names one.
        clip.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("animation_{place}"))
    };
    let is_short = |name: &String| name.len() <= MAX_NAME_BYTES;
    Ok(Model {
        links,
        clips: root.animations.iter().enumerate().map(clip).filter(is_short).collect(),
        nodes: root.nodes.iter().filter_map(|node| node.name.clone()).filter(is_short).collect(),
    })
}

fn short<'a>(name: Option<&'a str>, otherwise: &'a str) -> &'a str {
    name.filter(|name| name.len() <= MAX_NAME_BYTES && !name.starts_with("data:")).unwrap_or(otherwise)
}

/// The document, and the binary chunk of a `.glb`.
fn parse(file: &[u8]) -> Result<(Root, Cow<'_, [u8]>), Flaw> {
    let (json, embedded) = if file.starts_with(b"glTF") {
        let length = file.get(8..12).and_then(|bytes| bytes.try_into().ok()).map(u32::from_le_bytes);
        if length.is_none_or(|length| length < GLB_HEADER_BYTES || length as usize > file.len()) {
            return Err(Flaw::damaged("it ends early"));
        }
        let Glb { json, bin, .. } = Glb::from_slice(file).map_err(Flaw::damaged)?;
        (json, bin.unwrap_or_default())
    } else {
        let text = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        if !text.trim_ascii_start().starts_with(b"{") {
            return Flaw::new("is not a glTF model: export it as glTF 2.0");
        }
        (text.into(), Cow::default())
    };
    Ok((Root::from_slice(&json).map_err(Flaw::damaged)?, embedded))
}

/// The path in the game's folder that a relative URI leads to.
fn beside(path: &str, uri: &str) -> Result<String, Flaw> {
    let outside = || {
        Flaw::new(format_args!(
            "names {uri:.200}, which is outside the game's folder: put that file beside the model, or export a .glb"
        ))
    };
    let relative = percent_decode_str(uri).decode_utf8_lossy();
    if relative.contains(':') || relative.starts_with(['/', '\\']) {
        return outside();
    }
    let mut parts = Vec::from_iter(path.split('/'));
    parts.pop();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.pop().is_none() => return outside(),
            ".." => {}
            name => parts.push(name),
        }
    }
    Ok(parts.join("/"))
}

fn check_limits(root: &Root) -> Result<(), Flaw> {
    let is_plain = |name: &&String| PLAIN_EXTENSIONS.iter().any(|plain| name.starts_with(plain));
    if let Some(extension) = root.extensions_required.iter().find(|name| !is_plain(name)) {
        return Flaw::new(format_args!(
            "needs the extension {extension:.64}, which the page does not read: export it without that"
        ));
    }
    let counts = [
        (root.nodes.len(), MAX_NODES, "nodes"),
        (root.animations.len(), MAX_CLIPS, "clips"),
        (root.images.len(), MAX_IMAGES, "images"),
        (root.buffers.len(), MAX_BUFFERS, "buffers"),
    ];
    if let Some((count, most, parts)) = counts.into_iter().find(|(count, most, _)| count > most) {
        return Flaw::new(format_args!("has {count} {parts}, and may have {most}"));
    }
    let corners = |primitive: &gltf::json::mesh::Primitive| {
        let positions =
            primitive.attributes.get(&gltf::json::validation::Checked::Valid(Semantic::Positions));
        root.get(primitive.indices.or(positions.copied())?).map(|accessor| accessor.count.0)
    };
    let triangles_of = |mesh: &gltf::json::Mesh| {
        mesh.primitives
            .iter()
            .filter_map(corners)
            .fold(0, |sum: u64, corners| sum.saturating_add(corners / 3))
    };
    let meshes = Vec::from_iter(root.meshes.iter().map(triangles_of));
    let drawn = root.nodes.iter().filter_map(|node| meshes.get(node.mesh?.value()));
    match drawn.fold(0, |sum: u64, &triangles| sum.saturating_add(triangles)) {
        0 => Flaw::new("has nothing to draw: export it with its meshes"),
        1..=MAX_TRIANGLES => Ok(()),
        triangles => Flaw::new(format_args!("has {triangles} triangles, and may have {MAX_TRIANGLES}")),
    }
}

/// Afterwards every index in the document is in range, and its nodes form trees.
fn check_structure(root: &Root) -> Result<(), Flaw> {
    // The library's own check would panic on one of these.
    let mut attributes =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|it| it.attributes.values());
    if attributes.any(|&accessor| root.get(accessor).is_none()) {
        return Err(Flaw::damaged("a mesh names an accessor that is not there"));
    }
    let mut stray = None;
    root.validate(root, Path::new, &mut |path, invalid| {
        // Exporters bend the other rules, and loaders forgive them.
        if invalid == Invalid::IndexOutOfBounds {
            stray.get_or_insert_with(path);
        }
    });
    if let Some(path) = stray {
        return Err(Flaw::damaged(format_args!("{path} names a part that is not there")));
    }
    let mut parents = vec![None; root.nodes.len()];
    for (parent, node) in root.nodes.iter().enumerate() {
        for child in node.children.iter().flatten() {
            if parents[child.value()].replace(parent).is_some() {
                return Err(Flaw::damaged("a node has two parents"));
            }
        }
    }
    let is_in_loop =
        |node| std::iter::successors(Some(node), |&it: &usize| parents[it]).nth(parents.len()).is_some();
    if (0..parents.len()).any(is_in_loop) {
        return Err(Flaw::damaged("a node is its own ancestor"));
    }
    Ok(())
}

fn views<'a>(root: &Root, buffers: &'a [Cow<[u8]>]) -> Result<Vec<&'a [u8]>, Flaw> {
    let bytes = |view: &gltf::json::buffer::View| {
        let start = usize::try_from(view.byte_offset.map_or(0, |offset| offset.0)).ok()?;
        buffers[view.buffer.value()].get(start..)?.get(..usize::try_from(view.byte_length.0).ok()?)
    };
    let views: Option<_> = root.buffer_views.iter().map(bytes).collect();
    views.ok_or_else(|| Flaw::damaged("a buffer view reaches past its buffer"))
}

fn check_accessors(root: &Root, views: &[&[u8]]) -> Result<(), Flaw> {
    use gltf::json::validation::Checked::Valid;

    for accessor in &root.accessors {
        let (Valid(component), Valid(shape)) = (&accessor.component_type, &accessor.type_) else {
            return Err(Flaw::damaged("an accessor has an unknown type"));
        };
        let count = accessor.count.0;
        if count > MAX_ELEMENTS {
            return Flaw::new(format_args!(
                "has an accessor of {count} elements, and may have {MAX_ELEMENTS}"
            ));
        }
        let Some(view) = accessor.buffer_view.filter(|_| count > 0) else { continue };
        let size = (component.0.size() * shape.multiplicity()) as u64;
        let stride = root.buffer_views[view.value()].byte_stride.map_or(size, |stride| stride.0 as u64);
        let start = accessor.byte_offset.map_or(0, |offset| offset.0);
        let end = stride.saturating_mul(count - 1).saturating_add(size).saturating_add(start);
        if end > views[view.value()].len() as u64 {
            return Err(Flaw::damaged("an accessor reaches past its buffer view"));
        }
    }
    Ok(())
}
