use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::Vec3;
use serde_json::json;

use super::*;
use crate::base::limits::MAX_NODE_DEPTH;

/// The square's corners, each followed by the normal (0.6, 0.8, 0), then 16-bit indices.
fn buffer() -> Vec<u8> {
    let floats = SQUARE
        .into_iter()
        .flat_map(|corner| corner.into_iter().chain([0.6, 0.8, 0.0]));
    let indices = [0_u16, 1, 2, 0, 2, 3]
        .into_iter()
        .flat_map(u16::to_le_bytes);
    floats
        .flat_map(|value| (value as f32).to_le_bytes())
        .chain(indices)
        .collect()
}

/// The square, with `changes` made at JSON pointers. Null removes a key.
fn document(changes: &[(&str, Value)]) -> String {
    let uri = format!(
        "data:application/octet-stream;base64,{}",
        BASE64_STANDARD.encode(buffer())
    );
    let mut root = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1}, "indices": 2}]}],
        "accessors": [
            {"bufferView": 0, "count": 4, "type": "VEC3", "componentType": 5126},
            {"bufferView": 0, "byteOffset": 12, "count": 4, "type": "VEC3", "componentType": 5126},
            {"bufferView": 1, "count": 6, "type": "SCALAR", "componentType": 5123},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": 96, "byteStride": 24},
            {"buffer": 0, "byteOffset": 96, "byteLength": 12},
            {"buffer": 0, "byteLength": 96},
        ],
        "buffers": [{"byteLength": 108, "uri": uri}],
    });
    for (pointer, value) in changes {
        let pointer = pointer.replace("PRIMITIVE", "/meshes/0/primitives/0");
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let parent = root.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        match value {
            Value::Null => parent.remove(key),
            _ => parent.insert(key.into(), value.clone()),
        };
    }
    root.to_string()
}

fn changed(changes: &[(&str, Value)]) -> Mesh {
    loaded("a.gltf", document(changes))
}

fn glb() -> Vec<u8> {
    glb_of(&[("/buffers/0/uri", Value::Null)], &[b"BIN\0"])
}

/// After its JSON it has a chunk of each kind, and each holds the buffer.
fn glb_of(changes: &[(&str, Value)], kinds: &[&[u8]]) -> Vec<u8> {
    let mut text = document(changes).into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let length = |length: usize| (length as u32).to_le_bytes();
    let chunk = |kind: &[u8], data: &[u8]| [&length(data.len()), kind, data].concat();
    let mut chunks = chunk(b"JSON", &text);
    chunks.extend(kinds.iter().flat_map(|kind| chunk(kind, &buffer())));
    [
        b"glTF\x02\0\0\0".as_slice(),
        &length(12 + chunks.len()),
        &chunks,
    ]
    .concat()
}

/// Puts the buffer's third and fourth vectors at vertices 1 and 2.
fn sparse() -> Value {
    json!({
        "count": 2,
        "indices": {"bufferView": 1, "byteOffset": 2, "componentType": 5123},
        "values": {"bufferView": 2, "byteOffset": 24},
    })
}

#[test]
fn unknown_chunks_are_skipped_and_a_later_version_is_refused() {
    let binary = [("/buffers/0/uri", Value::Null)];
    assert_square(&loaded("a.glb", glb_of(&[], &[b"MINE"])));
    assert_square(&loaded("a.glb", glb_of(&binary, &[b"BIN\0", b"MINE"])));
    assert_square(&changed(&[("/asset/minVersion", json!("2.0"))]));
    let later = document(&[("/asset/minVersion", json!("2.1"))]);
    refused("a.gltf", later, "minVersion is `2.1`");
}

#[test]
fn buffers_may_be_embedded_binary_or_external() {
    assert_square(&changed(&[]));
    assert_square(&loaded("a.gltf", format!("\u{feff}{}", document(&[]))));
    assert_square(&loaded("a.GLB", glb()));
    assert!(
        with_file("a.glb", glb(), companion_files)
            .unwrap()
            .is_empty()
    );
    with_file(
        "a.gltf",
        document(&[("/buffers/0/uri", json!("my%20data.bin"))]),
        |path| {
            let companion = path.with_file_name("my data.bin");
            assert_refused(load(path), "a.gltf", "my data.bin is missing");
            std::fs::write(&companion, &buffer()[..100]).unwrap();
            assert_refused(load(path), "a.gltf", "truncated: it has 100 of 108 bytes");
            std::fs::write(&companion, buffer()).unwrap();
            assert_square(&load(path).unwrap());
            assert_eq!(companion_files(path).unwrap(), [companion]);
        },
    );
}

#[test]
fn what_leaves_geometry_alone_stops_nothing() {
    let mesh = changed(&[
        ("/images", json!([{"uri": "absent.png"}])),
        ("/textures", json!([{"source": 9}])),
        (
            "/extensionsRequired",
            json!([
                "KHR_texture_basisu",
                "KHR_materials_unlit",
                "ADOBE_materials_thin_transparency",
                "KHR_technique_webgl",
                "KHR_blend"
            ]),
        ),
        ("/extensionsUsed", json!(["KHR_draco_mesh_compression"])),
        ("PRIMITIVE/material", json!(3)),
    ]);
    assert_square(&mesh);
    assert_eq!(mesh.materials, [3, 3]);
}

#[test]
fn nodes_compose_in_f64_and_instance_their_meshes() {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    let nodes = json!([
        {"translation": [6378137.001, 0, 0], "children": [2, 1]},
        {"mesh": 0, "rotation": [0, 0, half, half], "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1]},
        {"mesh": 0},
    ]);
    let mesh = changed(&[("/nodes", nodes)]);
    assert_eq!(mesh.triangles.len(), 4);
    assert_eq!(mesh.corners(0)[0], DVec3::new(6378137.001, 0.0, 5.0));
    assert!(mesh.corners(2)[2].abs_diff_eq(DVec3::new(6378136.001, 2.0, 0.0), 1e-8));
    assert!(mesh.normals[4].abs_diff_eq(Vec3::new(-0.8, 0.3, 0.0).normalize(), 1e-6));
}

#[test]
fn tables_of_instances_are_expanded() {
    let table = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let mesh = changed(&[("/nodes/0/extensions", table)]);
    assert_eq!(mesh.triangles.len(), 8);
    assert_eq!(mesh.bounds()[1], DVec3::new(2.0, 2.0, 0.0));
}

#[test]
fn mirroring_keeps_the_front() {
    let mesh = changed(&[("/nodes/0/scale", json!([-1, 1, 1]))]);
    let [a, b, c] = mesh.corners(0);
    assert_eq!((b - a).cross(c - a), DVec3::Z);
    assert!(mesh.normals[0].abs_diff_eq(Vec3::new(-0.6, 0.8, 0.0), 1e-6));
}

#[test]
fn the_default_scene_is_chosen_and_none_is_needed() {
    assert_square(&changed(&[
        ("/scenes", json!([{}, {"nodes": [0]}])),
        ("/scene", json!(1)),
    ]));
    let nodes = json!([{"mesh": 0}, {"children": [0]}]);
    assert_square(&changed(&[("/scenes", Value::Null), ("/nodes", nodes)]));
    assert_square(&changed(&[
        ("/scenes", Value::Null),
        ("/nodes", Value::Null),
    ]));
}

#[test]
fn strips_fans_and_plain_lists_need_no_indices() {
    let without_indices = |mode: u32, count: u32| {
        let mesh = changed(&[
            ("PRIMITIVE/indices", Value::Null),
            ("PRIMITIVE/mode", json!(mode)),
            ("/accessors/0/count", json!(count)),
            ("/accessors/1/count", json!(count)),
        ]);
        mesh.triangles
    };
    assert_eq!(without_indices(4, 3), [[0, 1, 2]]);
    assert_eq!(without_indices(5, 4), [[0, 1, 2], [1, 3, 2]]);
    assert_eq!(without_indices(6, 4), [[1, 2, 0], [2, 3, 0]]);
}

#[test]
fn a_primitive_takes_only_its_part_of_shared_vertices() {
    let mesh = changed(&[
        ("/accessors/2/count", json!(3)),
        ("/accessors/2/byteOffset", json!(6)),
    ]);
    assert_eq!(all_corners(&mesh), [[SQUARE[0], SQUARE[2], SQUARE[3]]]);
    assert_eq!(mesh.positions.len(), 3);
}

#[test]
fn sparse_values_replace_dense_ones_or_zeros() {
    let replaced = [DVec3::ZERO, DVec3::X, Vec3::new(0.6, 0.8, 0.0).as_dvec3()];
    for (view, last) in [(json!(0), DVec3::Y), (Value::Null, DVec3::ZERO)] {
        let mesh = changed(&[
            ("/accessors/0/sparse", sparse()),
            ("/accessors/0/bufferView", view),
        ]);
        assert_eq!(mesh.positions, [replaced.as_slice(), &[last]].concat());
    }
}

#[test]
fn quantised_positions_are_read() {
    // The bytes of 1.0 are 00 00 80 3f.
    for (component, normalized, z) in [
        (5121, false, 128.0),
        (5121, true, 128.0 / 255.0),
        (5120, true, -1.0),
    ] {
        let mesh = changed(&[
            ("/extensionsRequired", json!(["KHR_mesh_quantization"])),
            ("/accessors/0/componentType", json!(component)),
            ("/accessors/0/normalized", json!(normalized)),
        ]);
        assert_eq!(mesh.positions[1], DVec3::Z * z);
    }
}

#[test]
fn faults_are_named_with_their_place() {
    let chain = (1..=MAX_NODE_DEPTH)
        .map(|next| json!({"children": [next]}))
        .chain([json!({})]);
    let overflow =
        json!([{"scale": [1e300, 1, 1], "children": [1]}, {"scale": [1e9, 1, 1], "mesh": 0}]);
    for (pointer, value, expected) in [
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            "`KHR_draco_mesh_comp",
        ),
        (
            "/extensionsRequired",
            json!(["EXT_future_compression"]),
            "`EXT_future_compression`",
        ),
        (
            "/extensions",
            json!({"CESIUM_RTC": {"center": [6378137, 0, 0]}}),
            "`CESIUM_RTC` moves",
        ),
        (
            "/extensionsUsed",
            json!(["WEB3D_quantized_attributes"]),
            "`WEB3D_quant",
        ),
        (
            "/extensionsRequired",
            json!(["EXT_materials_displacement"]),
            "`EXT_materials_disp",
        ),
        ("/nodes/0/skin", json!(0), "skin 0 is out of range"),
        ("/nodes/0/mesh", json!(0.5), "at line 1 column"),
        ("/nodes/0/children", json!([0]), "node 0 is in a cycle"),
        ("/nodes/0/mesh", json!(1), "node 0: mesh 1 is out of range"),
        ("/nodes", chain.collect(), "deeper than the limit"),
        ("/nodes", overflow, "is not finite"),
        (
            "/scenes/0/nodes",
            json!([]),
            "only meshes outside the scene (1)",
        ),
        (
            "PRIMITIVE/mode",
            json!(1),
            "holds no triangles, only sets of lines (1)",
        ),
        (
            "PRIMITIVE/indices",
            json!(0),
            "accessor 0: its elements have 3 numbers, not 1",
        ),
        (
            "/accessors/2/count",
            json!(5),
            "5 corners do not make whole triangles",
        ),
        (
            "/accessors/1/count",
            json!(3),
            "accessor 1: it has 3 elements for 4 vertices",
        ),
        (
            "/accessors/0/count",
            json!(u64::MAX),
            "end beyond buffer view 0",
        ),
        (
            "/accessors/0/bufferView",
            Value::Null,
            "accessor 0: its 4 elements have no data",
        ),
        (
            "/bufferViews/1/byteOffset",
            json!(24),
            "mesh 0, primitive 0: vertex 16256 is out of",
        ),
        (
            "/bufferViews/1/byteOffset",
            json!(u64::MAX),
            "buffer view 1 ends beyond its buffer",
        ),
        ("/bufferViews/0/byteStride", json!(4), "overlap"),
        ("/meshes", json!({"old": {}}), "not glTF 2.0"),
    ] {
        refused("a.gltf", document(&[(pointer, value)]), expected);
    }
    let beyond = [
        ("/accessors/0/sparse", sparse()),
        ("/accessors/0/count", json!(2)),
    ];
    refused(
        "a.gltf",
        document(&beyond),
        "sparse indices must rise, and stay under 2",
    );
}

#[test]
fn a_small_file_cannot_ask_for_much_memory() {
    let zeros = |count: u64| {
        let sparse = [
            ("/accessors/0/sparse", sparse()),
            ("/accessors/0/bufferView", Value::Null),
        ];
        let instances = [
            ("/accessors/0/count", json!(count)),
            (
                "/meshes/0/primitives",
                json!([{"attributes": {"POSITION": 0}}]),
            ),
            ("/nodes", vec![json!({"mesh": 0}); 1000].into()),
            ("/scenes", Value::Null),
        ];
        document(&[sparse.as_slice(), &instances].concat())
    };
    refused(
        "a.gltf",
        zeros(300_000_000),
        "300000000 elements have no data",
    );
    refused(
        "a.gltf",
        zeros(900_000),
        "300000000 triangles are over the limit",
    );
}

#[test]
fn damage_is_survived() {
    let nodes = json!([{"children": [1], "scale": [1, 2, -1], "mesh": 0}, {"mesh": 0}]);
    let text = document(&[("/accessors/0/sparse", sparse()), ("/nodes", nodes)]);
    assert_survives_damage("a.gltf", text.as_bytes());
    assert_survives_damage("a.glb", &glb());
    assert_truncation_refused("a.glb", &glb());
    refused("a.glb", b"glTF\x02\0\0\0\x01\0\0\0", "its header says 1");
}

#[test]
fn integers_may_be_written_with_a_point() {
    assert_square(&changed(&[
        ("/nodes/0/mesh", json!(0.0)),
        ("/accessors/0/count", json!(4.0)),
        ("/accessors/0/componentType", json!(5126.0)),
        ("PRIMITIVE/mode", json!(4.0)),
    ]));
}

#[test]
fn a_hidden_node_is_left_out() {
    let hidden = json!({"mesh": 0, "extensions": {"KHR_node_visibility": {"visible": false}}});
    assert_square(&changed(&[(
        "/nodes",
        json!([{"mesh": 0, "children": [1]}, hidden]),
    )]));
}

#[test]
fn default_morph_weights_move_vertices_before_their_node_does() {
    // The first target adds each position to itself, and the second adds its normal.
    let corner = |node: Value| {
        let targets = (
            "PRIMITIVE/targets",
            json!([{"POSITION": 0}, {"POSITION": 1}]),
        );
        let weights = ("/meshes/0/weights", json!([0.5, 0]));
        changed(&[targets, weights, ("/nodes", json!([node]))]).corners(0)[2]
    };
    assert_eq!(
        corner(json!({"mesh": 0, "translation": [1, 0, 0]})),
        DVec3::new(2.5, 1.5, 0.0)
    );
    assert!(
        corner(json!({"mesh": 0, "weights": [0, 5]})).abs_diff_eq(DVec3::new(4.0, 5.0, 0.0), 1e-6)
    );
}

/// The square under a node that shrinks it, bound to two joints with the given weights.
fn skinned(weights: [u8; 4]) -> String {
    let binds = [glam::Mat4::IDENTITY, glam::Mat4::from_translation(Vec3::X)];
    let mut bytes = [[0, 1, 9, 9].repeat(4), weights.repeat(4)].concat();
    bytes.extend(
        binds
            .iter()
            .flat_map(glam::Mat4::to_cols_array)
            .flat_map(f32::to_le_bytes),
    );
    let mut root: Value = serde_json::from_str(&document(&[
        (
            "/nodes",
            json!([
                {"mesh": 0, "skin": 0, "scale": [0.01, 0.01, 0.01]},
                {"translation": [0, 0, 8], "children": [2]},
                {"scale": [3, 3, 3]},
            ]),
        ),
        (
            "/skins",
            json!([{"joints": [1, 2], "inverseBindMatrices": 5}]),
        ),
        ("PRIMITIVE/attributes/JOINTS_0", json!(3)),
        ("PRIMITIVE/attributes/WEIGHTS_0", json!(4)),
    ]))
    .unwrap();
    let uri = format!("data:;base64,{}", BASE64_STANDARD.encode(bytes));
    for (list, item) in [
        ("buffers", json!({"byteLength": 160, "uri": uri})),
        ("bufferViews", json!({"buffer": 1, "byteLength": 160})),
        (
            "accessors",
            json!({"bufferView": 3, "count": 4, "type": "VEC4", "componentType": 5121}),
        ),
        (
            "accessors",
            json!({"bufferView": 3, "byteOffset": 16, "count": 4, "type": "VEC4", "componentType": 5121, "normalized": true}),
        ),
        (
            "accessors",
            json!({"bufferView": 3, "byteOffset": 32, "count": 2, "type": "MAT4", "componentType": 5126}),
        ),
    ] {
        root[list].as_array_mut().unwrap().push(item);
    }
    root.to_string()
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    let corner = |weights| loaded("a.gltf", skinned(weights)).corners(0)[2];
    assert_eq!(corner([255, 0, 0, 0]), DVec3::new(1.0, 1.0, 8.0));
    assert_eq!(corner([0, 255, 0, 0]), DVec3::new(6.0, 3.0, 8.0));
    assert!(corner([127, 127, 0, 0]).abs_diff_eq(DVec3::new(3.5, 2.0, 8.0), 1e-12));
    refused("a.gltf", skinned([0, 0, 255, 0]), "joint 9 is out of range");
    assert_survives_damage("a.gltf", skinned([127, 127, 0, 0]).as_bytes());
}

#[test]
fn nodes_share_their_mesh_unless_it_is_morphed_or_flattened() {
    assert_eq!(changed(&[]).instanced, None);
    let nodes = json!([
        {"children": [2, 1], "translation": [0, 0, 5]},
        {"mesh": 0, "scale": [-2, 1, 1]},
        {"mesh": 0},
        {"mesh": 0, "weights": [1]},
        {"mesh": 0, "scale": [3, 1, 0]},
    ]);
    let mesh = changed(&[
        ("/nodes", nodes),
        ("/scenes/0/nodes", json!([0, 3, 4])),
        ("PRIMITIVE/targets", json!([{"POSITION": 1}])),
    ]);
    let instanced = mesh.instanced.clone().unwrap();
    let faces = instanced.placings.iter().map(|placing| placing.0.clone());
    assert!(faces.eq([0..2, 0..2, 2..4, 4..6]));
    assert_eq!(instanced.placings[1].1.matrix3.x_axis.x, -2.0);
    assert_eq!(instanced.placings[3].1, glam::DAffine3::IDENTITY);

    let again = Mesh::from(instanced);
    assert_eq!(again.mirrored, mesh.mirrored);
    for (one, other) in all_corners(&again)
        .concat()
        .into_iter()
        .zip(all_corners(&mesh).concat())
    {
        assert!(DVec3::from(one).distance(other.into()) < 1e-6);
    }
}

/// gltfpack wrote these from `forest`, as tests/packed/README.md says.
const PLAIN: &[u8] = include_bytes!("../../../../tests/packed/plain.glb");
const PACKED: [&[u8]; 2] = [
    include_bytes!("../../../../tests/packed/ext.glb"),
    include_bytes!("../../../../tests/packed/khr.glb"),
];

#[test]
fn meshopt_files_hold_the_triangles_of_the_plain_one() {
    let plain = loaded("a.glb", PLAIN);
    for file in PACKED {
        let mesh = loaded("a.glb", file);
        assert_eq!(mesh.instanced.as_ref().unwrap().placings.len(), 8);
        assert_eq!((mesh.triangles.len(), mesh.notes.len()), (256, 0));
        // The triangles have another order and other first corners, and the filters drop digits.
        for triangle in 0..256 {
            let [a, b, c] = plain.corners(triangle);
            let is_same = |other: usize| {
                let found = mesh.corners(other);
                let is_near =
                    |corners: &[DVec3; 3]| (0..3).all(|at| corners[at].distance(found[at]) < 1e-3);
                [[a, b, c], [b, c, a], [c, a, b]].iter().any(is_near)
            };
            assert!((0..256).any(is_same), "{triangle}");
        }
    }
}

#[test]
fn broken_meshopt_data_is_refused_with_its_cause() {
    let view = |count: u64, mode: &str, length: u64| {
        let packed = json!({"buffer": 0, "byteLength": length, "byteStride": 24, "count": count, "mode": mode});
        document(&[
            (
                "/bufferViews/0/extensions",
                json!({"EXT_meshopt_compression": packed}),
            ),
            ("/bufferViews/0/byteLength", json!(24 * count.max(4))),
        ])
    };
    for (text, cause) in [
        (
            view(4, "ATTRIBUTES", 96),
            "buffer view 0: its compressed data cannot be decoded",
        ),
        (view(4, "ZIP", 96), "mode of compression is unknown"),
        (view(3, "ATTRIBUTES", 96), "stands for 72"),
        (view(4, "ATTRIBUTES", 999), "ends beyond its buffer"),
        (view(1 << 50, "ATTRIBUTES", 96), "GiB of memory"),
    ] {
        refused("a.gltf", text, cause);
    }
    for bytes in PACKED
        .into_iter()
        .flat_map(|file| damaged(file).skip(file.len()))
    {
        if let refusal @ Err(_) = with_file("a.glb", bytes, load) {
            assert_refused(refusal, "a.glb", "");
        }
    }
}
