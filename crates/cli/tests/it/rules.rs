use crate::shell::{Shell, assert_says};

const CANCER: &str = "rules breast_cancer.csv --target diagnosis --max-conditions 3";

#[test]
fn the_answer_comes_first_and_fits_one_screen_at_any_thread_count() {
    let shell = Shell::new();
    let (screen, notes) = shell.run(&format!("{CANCER} --threads 1"));
    assert_eq!(screen, shell.run(&format!("{CANCER} --threads 3")).0);
    assert!(screen.starts_with(
        "breast_cancer.csv: 569 rows, 30 columns. Predicting diagnosis = \"malignant\" \
         (212 rows, 37%).\n\n  Say yes when"
    ));
    for part in ["On unseen rows   F1 0.9", "always saying yes scores 0.543", "proven best of"] {
        assert_says(&screen, part);
    }
    assert!(screen.lines().count() <= 30);
    assert_eq!(notes, "");
}

#[test]
fn the_printed_rule_scores_what_the_json_says() {
    let shell = Shell::new();
    let result = shell.json(&format!("{CANCER} --folds 0 --search exact --metric f2 --top 3"));
    assert_eq!((&result["rows"], &result["metric"]), (&569.into(), &"f2".into()));
    let outcome = &result["outcomes"][0];
    assert!(outcome["proven"] == true && outcome["held_out"].is_null());
    for rule in outcome["sizes"][2]["rules"].as_array().unwrap() {
        let text = rule["text"].as_str().unwrap();
        let line =
            format!("evaluate breast_cancer.csv --target diagnosis --metric f2 --rule '{text}'");
        let scored = shell.json(&line);
        for key in ["text", "size", "columns", "score", "tp", "fp", "fn", "tn"] {
            assert!(!rule[key].is_null() && scored[key] == rule[key], "{key} of {text}");
        }
    }
}

#[test]
fn options_reach_the_search() {
    let result = Shell::new().json(
        "rules penguins.csv --target sex --require bill_depth_mm --cut body_mass_g=4000,5000 \
         --direction bill_depth_mm=high --cost species=9 --budget 5 --drop year,island \
         --min-sensitivity 0.9 --max-conditions 2",
    );
    let rules = result["outcomes"][0]["sizes"][1]["rules"].as_array().unwrap();
    assert!(!rules.is_empty());
    for rule in rules {
        let text = rule["text"].as_str().unwrap().replace("body_mass_g > 4000", "");
        assert!(
            ["species", "year", "island", "bill_depth_mm <="]
                .iter()
                .all(|part| !text.contains(part))
        );
        assert_says(&text, "bill_depth_mm");
        assert!(rule["tp"].as_f64().unwrap() >= 9.0 * rule["fn"].as_f64().unwrap());
    }
}

#[test]
fn a_rule_no_better_than_the_baseline_is_called_that() {
    let shell = Shell::new();
    let row = |row: usize| format!("{},{},{}\n", row * 7 % 31, row * 5 % 13, row % 2);
    shell.write("noise.csv", format!("a,b,y\n{}", (0..200).map(row).collect::<String>()));
    let (screen, _) = shell.run("rules noise.csv --target y --compare 'a >= 9' --shuffles 4");
    for part in ["NO BETTER than", "Compared with    a >= 9", "4 shuffles"] {
        assert_says(&screen, part);
    }
}

#[test]
fn three_classes_give_a_list_with_its_own_score() {
    let (shell, line) = (Shell::new(), "rules penguins.csv --target species --max-conditions 2");
    assert_says(&shell.run(line).0, "Take the first line that holds");
    let result = shell.json(line);
    assert_eq!(result["outcomes"].as_array().unwrap().len(), 3);
    assert!(result["held_out"]["low"].as_f64().unwrap() > 0.85);
}

#[test]
fn merged_shards_print_and_save_the_same_bytes() {
    let shell = Shell::new();
    let line = "rules breast_cancer.csv --target diagnosis --search exact --folds 2 --cuts 5";
    shell.run(&format!("{line} --shard 1/2 --save 1.json"));
    shell.write("2.json", shell.run(&format!("{line} --shard 2/2")).0);
    assert_eq!(
        shell.run("merge 2.json 1.json --save merged.json"),
        shell.run(&format!("{line} --save one.json"))
    );
    assert_eq!(shell.read("merged.json"), shell.read("one.json"));
    assert_says(&shell.error("merge 1.json"), "shard 2/2 is missing");
    assert_says(&shell.error("merge 1.json one.json"), "one.json: not a whole shard");
}

/// Hours of work, so that only a stop can end it.
const ENDLESS: &str = "rules breast_cancer.csv --target diagnosis --search exact --cuts 500";

#[test]
fn a_time_limit_ends_the_run_unproven() {
    let (screen, notes) = Shell::new().run(&format!("{ENDLESS} --time-limit 0.5"));
    assert_says(&screen, "not proven");
    assert_says(&notes, "The time limit passed");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_prints_the_best_so_far_and_replaces_no_model() {
    use std::process::{Command, Stdio};

    let shell = Shell::new();
    shell.write("old.json", "finished");
    let line = format!("{ENDLESS} --save old.json");
    let child = shell.command(&line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let catches_interrupt = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        let caught = status.lines().find_map(|line| line.strip_prefix("SigCgt:")).unwrap();
        assert!(!status.contains("zombie"));
        u64::from_str_radix(caught.trim(), 16).unwrap() & 2 != 0
    };
    while !catches_interrupt() {
        std::thread::sleep(std::time::Duration::from_millis(200));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    assert_says(&String::from_utf8_lossy(&output.stdout), "not proven");
    assert_says(&String::from_utf8_lossy(&output.stderr), "Interrupted");
    assert_eq!(shell.read("old.json"), "finished");
}

#[test]
fn weighted_counts_do_not_pass_for_rows() {
    let shell = Shell::new();
    let lines: String = (0..40).map(|row| format!("{},2.5,{}\n", row % 4, row % 4 / 2)).collect();
    shell.write("t.csv", format!("x,w,y\n{lines}"));
    for command in ["rules", "evaluate --rule 'x > 1'"] {
        let (screen, _) =
            shell.run(&format!("{command} t.csv --target y --weight w --report r.html"));
        assert_says(&screen, "found 50");
        assert_says(&screen, "sums of the weight w, not rows");
        assert_says(&shell.read("r.html"), "Weighted rows");
    }
}

#[test]
fn the_methods_claim_no_search_where_no_column_varies() {
    let shell = Shell::new();
    shell.write("t.csv", format!("x,y\n{}", "5,0\n5,1\n".repeat(20)));
    shell.run("rules t.csv --target y --report r.html");
    let page = shell.read("r.html");
    assert_says(&page, "there was no rule to try");
    assert!(!page.contains("0 rules"));
}
