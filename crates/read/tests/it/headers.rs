//! Headers of more than one row.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use crate::writers::{grid, xlsx};
use crate::{assert_refused, names, table, table_with};

fn rows(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let row = |at| {
        let numbers = [9, 90, 9, 90].map(|most| random.random_range(1..most).to_string());
        format!("\nP{at},{},{}", numbers.join(","), ["no", "yes"][at % 2])
    };
    (0..6 + 3 * seed as usize).map(row).collect()
}

#[test]
fn every_stack_of_header_rows_gives_the_plain_table() {
    let (plain, days) = ("id,a,b,c,d,died", "id,Day 0 Hb,Day 0 CRP,Day 3 Hb,Day 3 CRP,died");
    let stacks = [
        (days, ",Day 0,,Day 3,,\nid,Hb,CRP,Hb,CRP,died"),
        (days, "A study,,,,,\n,Day 0,,Day 3,,\nid,Hb,CRP,Hb,CRP,died"),
        (days, "id,Day 0,,Day 3,,died\n,Hb,CRP,Hb,CRP,"),
        (days, "id,Day 0,Day 0,Day 3,Day 3,died\n,Hb,CRP,Hb,CRP,"),
        (days, "id,Day 0,,Day 3,,died\n,Hb,CRP,Hb,CRP,\n,g/dL,mg/L,g/dL,mg/L,"),
        (days, ",Day 0,Day 0,Day 3,Day 3,died\n,Hb,CRP,Hb,CRP,\nid,,,,,"),
        ("id,A x u,A x v,A y u,A y v,died", "id,A,,,,died\n,x,,y,,\n,u,v,u,v,"),
        (plain, ",Before,,After,,\nid,a,b,c,d,died"),
        (plain, "id,a,b,c,d,died\nid,a,bee,c,dee,died\nCDE:1,CDE:2,CDE:3,CDE:,CDE:,CDE:6"),
        (plain, "id,a,b,c,d,died\n,score,,,,"),
        (plain, "id,a,b,c,d,died\n,-,-,-,-,"),
        (plain, "id,a,b,c,d,died\ntext,count,points,count,yrs,yes/no"),
        (plain, "id,a,b,c,d,died\n-,kg,-,-,-,yes/no"),
        (plain, "id,a,b,c,d,died\nWho?,How old?,How tall?,How far?,How so?,Dead?"),
    ];
    for (rows, (header, stack)) in
        (0..6).map(rows).flat_map(|rows| stacks.map(|s| (rows.clone(), s)))
    {
        let (expected, text) = (table(format!("{header}{rows}")), format!("{stack}{rows}"));
        for bytes in [text.clone().into_bytes(), xlsx(&[("S", &grid(&text))])] {
            let read = table(bytes);
            assert_eq!(names(&read), names(&expected), "{text}");
            assert_eq!(read, expected, "{text}");
        }
    }
}

#[test]
fn a_first_row_with_slips_is_no_header() {
    for first in ["P99,refused,refused,3,4,no", "P99,lost,ill,late,gone,yes", "P99,,lost,,,"] {
        assert_refused(format!("id,a,b,c,d,died\n{first}{}", rows(9)), json!({}), &["(row 1)"]);
    }
    let unknown = format!("id,a,b,c,d,died\nP99,unknown,missing,,,{}", rows(9));
    assert_eq!(table(unknown).rows(), 34);
}

#[test]
fn a_row_of_classes_under_the_samples_is_data() {
    let text = "gene,s1,s2,s3\nclass,ill,well,odd\ng1,1,2,3\ng2,4,5,6\ng3,7,8,8\n";
    assert_eq!(
        names(&table_with(text, json!({"transpose": true}))),
        ["sample", "class", "g1", "g2", "g3"]
    );
}
