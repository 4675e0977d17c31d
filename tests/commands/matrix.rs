//! `--loop matrix`.

use super::*;

#[test]
fn a_row_screens_pairs_where_devices_says_so_and_is_otherwise_unsupported() {
    let desk = Desk::new();
    desk.plant(&[]);
    desk.run("sweep --loop matrix --kernel lesson,my.glsl --triangles 320 --ray-count 2k --device VULKAN --device cpu --max-time 0.01 --out out");
    let devices = desk.json("devices --json");
    let manifest: serde_json::Value =
        serde_json::from_str(&desk.read("out/manifest.json")).unwrap();
    let mut measured = 0;
    for row in desk.table("out/results.csv") {
        let [listed, recorded] = [&devices, &manifest["devices"]].map(|all| {
            let mut all = all.as_array().unwrap().iter();
            &all.find(|device| device["name"] == row["device"]).unwrap()["matrices"]
        });
        assert_eq!(listed, recorded);
        if listed["uses"].is_string() {
            assert_eq!(
                [&row["status"], &row["faults"], &row["tests_per_second"]],
                ["ok", "0", ""]
            );
            assert!(number(&row, "pairs_screened_per_second") > 0.0);
            measured += 1;
        } else {
            assert_eq!(row["status"], "unsupported");
            assert_says(&row["reason"], "needs");
        }
    }
    if measured == 0 {
        leave_out(
            "matrix",
            "--loop matrix; it needs cooperative matrices, as Mesa 26 has",
        );
    }
}
