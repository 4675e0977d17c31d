//! The manual says what the program does.

use super::*;

#[cfg(test)]
fn page(name: &str) -> String {
    std::fs::read_to_string(repository().join("docs").join(name)).unwrap()
}

/// Each `$ raygauge …` line must succeed, or fail if the guide shows its `error:`, and must print
/// the lines that the guide shows below it.
#[test]
fn the_teaching_guide_works_as_written() {
    let desk = Desk::new();
    let guide = page("teaching.md");
    let mut commands = 0;
    for block in guide
        .split("```console\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
    {
        for step in block.split("$ raygauge ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap();
            let (line, file) = line
                .split_once(" > ")
                .map_or((line, None), |(line, file)| (line, Some(file)));
            let Outcome { out, err, .. } = desk.exits(shown.contains("error:").into(), line);
            file.into_iter().for_each(|file| desk.write(file, &out));
            let printed = out + &err;
            shown
                .lines()
                .flat_map(|line| line.split('…'))
                .for_each(|part| assert_says(&printed, part.trim()));
            commands += 1;
        }
    }
    assert!(commands >= 10);
}

#[test]
fn every_check_of_grade_is_documented() {
    let page = page("grade.md");
    let grade = Desk::new().json("grade --kernel watertight --device cpu --json");
    for check in grade["checks"].as_array().unwrap() {
        let [name, about] = ["name", "about"].map(|key| check[key].as_str().unwrap());
        assert_says(&page, &format!("| `{name}` | {about} |"));
    }
}

#[test]
fn every_flag_and_column_is_documented() {
    let desk = Desk::new();
    let commands = page("commands.md");
    for command in
        "run sweep trace rays judge grade inspect audit render explain witness plot compare devices template"
            .split(' ')
    {
        assert_says(&commands, &format!("`{command}"));
        let help = desk.run(&format!("{command} --help"));
        let flags = help
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .filter(|word| word.starts_with("--"));
        flags.for_each(|flag| assert_says(&commands, flag));
    }
    desk.run("sweep --ray-count 1 --device cpu --no-timing --out out");
    let formats = page("formats.md");
    for column in desk.table("out/results.csv")[0]
        .keys()
        .filter(|column| !column.starts_with("rejected_"))
    {
        assert_says(&formats, &format!("`{column}`"));
    }
}
