use crate::shell::{Shell, assert_says};

#[test]
fn patterns_cover_the_rows_and_each_rows_pattern_is_written() {
    let shell = Shell::new();
    let result = shell.json("patterns penguins.csv --target species --out rows.csv");
    let patterns = result["patterns"].as_array().unwrap();
    assert_eq!(patterns.iter().map(|one| one["rows"].as_u64().unwrap()).sum::<u64>(), 344);
    assert!(patterns[0]["values"]["body_mass_g"].as_f64().unwrap() > 2500.0);
    let in_first =
        shell.read("rows.csv").lines().filter(|line| line.split(',').nth(1) == Some("1")).count();
    assert_eq!(patterns[0]["rows"], in_first);
    assert!(patterns.len() < 7 && patterns[0]["rule"]["recall"].as_f64().unwrap() > 0.9);
    assert_says(&shell.run("patterns penguins.csv").0, "What sets it apart");
}

#[test]
fn a_saved_tree_learns_on_as_one_pass_would_and_predicts() {
    let shell = Shell::new();
    // The first two rows span the scale.
    let line = |row: usize| match row {
        0 => "0,0,low\n".to_owned(),
        1 => "100,100,high\n".to_owned(),
        _ => format!(
            "{},{},{}\n",
            row * 37 % 100,
            row * row % 97,
            ["low", "high"][row * 37 % 100 / 50]
        ),
    };
    for (name, rows) in [("old.csv", 0..60), ("new.csv", 60..150), ("all.csv", 0..150)] {
        shell.write(name, format!("a,b,y\n{}", rows.map(line).collect::<String>()));
    }
    assert_says(
        &shell.run("patterns old.csv --target y --stream --save tree.json").1,
        "60 training rows",
    );
    shell.run("patterns new.csv --from tree.json --save tree.json --out continued.csv");
    shell.run("patterns all.csv --target y --stream --out whole.csv");
    assert_eq!(shell.read("continued.csv"), shell.read("whole.csv"));

    shell.write("ask.csv", "b,a\n20,10\n20,900\n");
    let answers = shell.run("predict tree.json ask.csv").0;
    let answers: Vec<Vec<&str>> = answers.lines().map(|line| line.split(',').collect()).collect();
    let answers: Vec<_> = answers.iter().map(|cells| [cells[1], cells[3]]).collect();
    assert_eq!(answers, [["prediction", "unfamiliar"], ["low", "no"], ["high", "yes"]]);
}

#[test]
fn the_reduced_table_keeps_its_cells_as_they_were() {
    let shell = Shell::new();
    let kept =
        |row: usize| format!("S{row:03},{}.{}0,{}", row % 2 * 5, row % 7, ["no", "yes"][row % 2]);
    let all: String = (0..60).map(|row| format!("{},{}\n", kept(row), row * row % 13)).collect();
    shell.write("all.csv", format!("sample,dose,y,noise\n{all}"));
    let result = shell.json("select all.csv --target y --out few.csv --save tree.json");
    assert_eq!(result["features"][0]["name"], "dose");
    assert_eq!(result["after"]["score"], 1.0);
    let few: String = (0..60).map(|row| kept(row) + "\n").collect();
    assert_eq!(shell.read("few.csv"), format!("sample,dose,y\n{few}"));
    assert_says(&shell.run("predict tree.json few.csv").0, "\n2,yes,");
}

#[test]
fn discover_gives_all_three_parts_alike_on_any_threads() {
    let shell = Shell::new();
    let line =
        "discover breast_cancer.csv --target diagnosis --orders 5 --size 4 --max-conditions 2";
    let result = shell.json(&format!("{line} --threads 1"));
    assert_eq!(result, shell.json(&format!("{line} --threads 3")));
    assert_eq!(result["select"]["features"].as_array().unwrap().len(), 4);
    assert_eq!(result["patterns"]["patterns"][0]["values"].as_object().unwrap().len(), 4);
    assert!(result["rules"]["outcomes"][0]["held_out"]["score"].as_f64().unwrap() > 0.85);
    assert_says(&shell.run(line).0, "shortlist of 4 of the 30 columns");
}

#[test]
fn a_test_cohort_may_have_its_own_layout_and_sample_sheet() {
    let shell = Shell::new();
    let cell = |sample: usize, gene: usize, shift: usize| {
        format!("{}.{shift}", (sample * 7 + gene) % 5 + if gene == 0 { sample % 2 * 20 } else { 0 })
    };
    let joined =
        |cells: &dyn Fn(usize) -> String, count| Vec::from_iter((0..count).map(cells)).join(",");
    let by_gene = |shift| {
        let line = |gene| format!("g{gene},{}\n", joined(&|sample| cell(sample, gene, shift), 30));
        format!(
            "gene,{}\n{}",
            joined(&|at| format!("S{at}"), 30),
            String::from_iter((0..4).map(line))
        )
    };
    let sheet = |labels: [&str; 2]| {
        format!(
            "sample,y\n{}",
            String::from_iter((0..30).map(|at| format!("S{at},{}\n", labels[at % 2])))
        )
    };
    let line = |at| format!("{},{}\n", joined(&|gene| cell(at, gene, 3), 4), ["no", "yes"][at % 2]);
    shell.write("genes.csv", by_gene(1));
    shell.write("sheet.csv", sheet(["no", "yes"]));
    shell.write("other.csv", by_gene(2));
    shell.write("swapped.csv", sheet(["yes", "no"]));
    shell.write("plain.csv", format!("g0,g1,g2,g3,y\n{}", String::from_iter((0..30).map(line))));
    for (files, accuracy) in [
        ("genes.csv --transpose --labels sheet.csv --test plain.csv", 1.0),
        (
            "genes.csv --transpose --labels sheet.csv --test other.csv --test-labels swapped.csv",
            0.0,
        ),
        ("plain.csv --test other.csv --test-labels sheet.csv", 1.0),
    ] {
        let result = shell.json(&format!("select {files} --target y --size 1"));
        assert_eq!(result["after"]["score"], accuracy, "{files}");
    }
}

#[test]
fn what_cannot_be_done_is_refused() {
    let shell = Shell::new();
    shell.write("one.csv", "x,y\n1.5,a\n2.5,a\n");
    shell.run("patterns penguins.csv --save settled.json");
    shell.run("patterns penguins.csv --stream --save tree.json");
    for (line, message) in [
        ("select one.csv --target y", "only one class"),
        ("select penguins.csv --target species --size 99", "--size can be at most"),
        ("select penguins.csv --target species --confidence 50", "--confidence"),
        ("select penguins.csv --target species --out penguins.csv", "is also an input"),
        ("discover penguins.csv --target body_mass_g", "--positive"),
        ("patterns one.csv --from tree.json", "no column"),
        ("patterns penguins.csv --from settled.json", "made with --stream"),
        ("evaluate penguins.csv --model tree.json", "evaluate scores rules"),
    ] {
        assert_says(&shell.error(line), message);
    }
}
