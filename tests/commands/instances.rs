//! Hits that name an instance or give a distance alone, from files and from programs.

use super::*;

const INPUTS: &str = "--scene mirrored.gltf --rays mirrored.csv";

#[cfg(test)]
fn desk() -> Desk {
    verdicts::desk_with("mirrored")
}

#[test]
fn a_primitive_counts_within_the_mesh_of_its_instance() {
    let desk = desk();
    let judged = desk.json(&format!(
        "judge {INPUTS} --hits mirrored_instances.hits.csv --json"
    ));
    assert_eq!(judged["agree"], 2);

    let judge = format!("judge {INPUTS} --hits h.csv --check");
    for (cells, status, says) in [
        ("0,0,1,0.5,0.125", 1, "1 fault"),
        ("1,0,1,0.125,0.5", 1, "barycentrics"),
        (
            "1,1,1,0.5,0.125",
            2,
            "line 3: instance 1 has no primitive 1",
        ),
        ("2,0,1,0.5,0.125", 2, "there is no instance 2"),
        (",0,1,0.5,0.125", 2, "needs one of the 2 instances"),
    ] {
        desk.write(
            "h.csv",
            &format!("ray,instance,primitive,t,u,v\n0,0,0,1,0.5,0.125\n1,{cells}"),
        );
        let outcome = desk.exits(status, &judge);
        assert_says(&(outcome.out + &outcome.err), says);
    }
}

#[test]
fn a_distance_alone_is_judged_and_gains_no_made_up_primitive() {
    let desk = desk();
    let judge = format!("judge {INPUTS} --json --hits");
    let judged = desk.json(&format!(
        "{judge} mirrored_distance_only.hits.csv --out rows.csv"
    ));
    assert_eq!(judged["agree"], 2);
    assert_eq!(desk.table("rows.csv")[1]["primitive"], "unknown");
    assert_eq!(desk.json(&format!("{judge} rows.csv")), judged);

    desk.write("h.csv", "ray,t\n0,1\n1,1.5");
    let story = desk.run(&format!("explain {INPUTS} --hits h.csv --save small"));
    assert_says(&story, "a hit at t = 1.5");
    assert_says(&desk.read("small.hits.csv"), "0,unknown,1.5");

    desk.write(
        "both_ways.csv",
        "ox,oy,oz,dx,dy,dz,t_min\n0.5,0.125,1,0,0,1,-5",
    );
    desk.write("h.csv", "ray,t\n0,-1");
    desk.refuses(
        "judge --scene mirrored.gltf --rays both_ways.csv --hits h.csv",
        "line 2: a t of -1 may be a miss",
    );
}

#[cfg(unix)]
#[test]
fn a_program_that_takes_instances_gets_each_mesh_once() {
    let desk = desk();
    desk.write(
        "copy.sh",
        "cp \"$1\" seen.obj; cp answer.npy \"$3\"; [ -z \"$4\" ] || cp \"$4\" seen.npy",
    );
    let sweep = |status, placeholder: &str, rows: [&[f64]; 2]| {
        let shape = format!("(2, {})", rows[0].len());
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n");
        let mut array = b"\x93NUMPY\x01\x00".to_vec();
        array.extend((header.len() as u16).to_le_bytes());
        array.extend(header.bytes());
        array.extend(rows.concat().iter().flat_map(|value| value.to_le_bytes()));
        std::fs::write(desk.path("answer.npy"), array).unwrap();
        let tracer = format!("mine=sh copy.sh {{scene}} {{rays}} {{hits.npy}} {placeholder}");
        let line = format!("sweep {INPUTS} --tracer '{tracer}' --no-timing --check --out out");
        let outcome = desk.exits(status, &line);
        std::fs::remove_dir_all(desk.path("out")).unwrap();
        (
            outcome.out + &outcome.err,
            desk.read("seen.obj").matches('f').count(),
        )
    };
    let first: &[f64] = &[0.0, 1.0, 0.5, 0.125, 0.0];
    let wanted = "{instances.npy}";
    assert_eq!(sweep(0, wanted, [first, &[0.0, 1.0, 0.5, 0.125, 1.0]]).1, 1);
    let seen = std::fs::read(desk.path("seen.npy")).unwrap();
    let last_row = [0., 1., -1., 0., 0., -1., 0., 1., 0., 0., 0., 0., 1., 0.];
    let numbers = seen[seen.len() - 14 * 8..].as_chunks().0.iter();
    assert!(numbers.map(|&bytes| f64::from_le_bytes(bytes)).eq(last_row));

    sweep(1, wanted, [first, &[0.0, 1.0, 0.125, 0.5, 1.0]]);
    sweep(0, wanted, [&[0.0, 1.0, 0.0], &[0.0, 1.0, 1.0]]);
    sweep(0, wanted, [&[1.0], &[1.0]]);
    assert_says(
        &sweep(1, wanted, [&[0.0, 1.0], &[0.0, 1.0]]).0,
        "not which of the 2 instances",
    );
    // Without the placeholder it gets the scene flattened, with B and C of the second swapped.
    assert_eq!(sweep(0, "", [&first[..4], &[1.0, 1.0, 0.125, 0.5]]).1, 2);
}
