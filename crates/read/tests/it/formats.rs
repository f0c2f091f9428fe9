use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::*;
use serde_json::json;
use thumbrule_table::Kind::{Category, Date, Number};

use crate::writers::{feather, grid, gzip, parquet, xlsx, xlsx_of_rows};
use crate::{assert_refused, assert_warns, attempt, names, shown, table, table_with};

#[test]
fn a_sheet_is_chosen_or_the_choices_are_listed() {
    let (notes, first, second) = (grid("Read me\nplease"), grid("a,b\n1,2"), grid("c,d\n3,4"));
    assert_eq!(names(&table(xlsx(&[("Notes", &notes), ("One", &first)]))), ["a", "b"]);
    let book = xlsx(&[("One", &first), ("Two", &second)]);
    assert_refused(&book, json!({}), &["\"One\" (2 rows), \"Two\"", "--sheet"]);
    assert_refused(&book, json!({"sheet": "Three"}), &["\"One\", \"Two\""]);
    for given in [json!({"sheet": "two"}), json!({"sheet": "2"}), json!({"label_columns": ["d"]})] {
        assert_eq!(names(&table_with(&book, given)), ["c", "d"]);
    }
}

#[test]
fn workbook_cells_keep_their_types() {
    let text = |text| format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#);
    let header = ["day", "x", "typed", "ok"].map(text).concat();
    let row = format!(
        r#"<c s="1"><v>25570</v></c><c><v>1.234</v></c>{}<c t="b"><v>1</v></c>"#,
        text("2,5")
    );
    let table = table(xlsx_of_rows(&[("S", format!("<row>{header}</row><row>{row}</row>"))]));
    let expected = [(Date, "86400"), (Number, "1.234"), (Number, "2.5"), (Category, "TRUE")];
    for (name, (kind, cell)) in names(&table).into_iter().zip(expected) {
        assert_eq!(shown(&table, name), (kind, cell.to_owned()));
    }
}

#[test]
fn stored_numbers_keep_their_value_beside_typed_commas() {
    let column = ["x", "1.234", "2,5", "7.5"].map(|cell| vec![cell.to_owned()]);
    for (rows, given) in [(3, json!({})), (4, json!({"decimal": "comma"}))] {
        let table = table_with(xlsx(&[("S", &column[..rows].to_vec())]), given);
        assert_eq!(shown(&table, "x").1, ["1.234", "2.5", "7.5"][..rows - 1].join("|"));
    }
}

#[test]
fn arff_may_be_sparse_and_declares_categories() {
    let header = "@relation r\n@attribute x real\n@attribute 'the class' {0,1}\n@data\n";
    let table = table(format!("{header}{{0 2.5}}\n{{1 1}}\n{{}}\n?, 1 % why\n"));
    assert_eq!(shown(&table, "x"), (Number, "2.5|0|0|".to_owned()));
    assert_eq!(shown(&table, "the class"), (Category, "0|1|0|1".to_owned()));
    assert_refused(format!("{header}1,0\n2\n"), json!({}), &["line 6"]);
}

#[test]
fn arrow_types_keep_their_meaning() {
    let decimals = Decimal128Array::from(vec![1234, -5]).with_precision_and_scale(9, 3).unwrap();
    let lists = ListArray::from_iter_primitive::<Int8Type, _, _>([Some([Some(1)]), None]);
    let factor: DictionaryArray<Int8Type> = [Some("01"), None].into_iter().collect();
    let columns: [(&str, ArrayRef); 9] = [
        ("single", Arc::new(Float32Array::from(vec![Some(0.1), None]))),
        ("account", Arc::new(Int64Array::from(vec![(1 << 53) + 1, 1 << 53]))),
        ("flag", Arc::new(BooleanArray::from(vec![Some(true), None]))),
        ("day", Arc::new(Date32Array::from(vec![1, -1]))),
        ("moment", Arc::new(TimestampMillisecondArray::from(vec![1500, -1500]))),
        ("decimal", Arc::new(decimals)),
        ("factor", Arc::new(factor)),
        ("list", Arc::new(lists)),
        ("__index_level_0__", Arc::new(Int64Array::from(vec![0, 1]))),
    ];
    let expected = [
        (Number, "0.1|"),
        (Category, "9007199254740993|9007199254740992"),
        (Category, "true|"),
        (Date, "86400|-86400"),
        (Date, "1.5|-1.5"),
        (Number, "1.234|-0.005"),
        (Category, "01|"),
    ];
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    for bytes in [parquet(&batch), feather(&batch)] {
        let reading = attempt(&bytes, json!({})).unwrap();
        let found: Vec<_> =
            names(&reading.table).iter().map(|n| shown(&reading.table, n)).collect();
        assert_eq!(found, expected.map(|(kind, cells)| (kind, cells.to_owned())));
        assert_warns(&reading, "\"list\"");
        assert_refused(&bytes[..bytes.len() / 2], json!({}), &["damaged"]);
    }
}

#[test]
fn an_ordered_dictionary_keeps_its_order() {
    let levels = ["pale", "dusky", "unused", "ashen"];
    let keys = Int8Array::from(vec![Some(3), Some(0), None, Some(1)]);
    let array = DictionaryArray::new(keys, Arc::new(StringArray::from(levels.to_vec())));
    let field = |name, is_ordered| {
        arrow_schema::Field::new(name, array.data_type().clone(), true)
            .with_dict_is_ordered(is_ordered)
    };
    let schema = arrow_schema::Schema::new(vec![field("ranked", true), field("plain", false)]);
    let batch = RecordBatch::try_new(schema.into(), vec![Arc::new(array) as ArrayRef; 2]).unwrap();
    let read = table(feather(&batch));
    let [ranked, plain] = ["ranked", "plain"].map(|name| read.column(name).unwrap().labels());
    let order = ranked.order().unwrap().iter().map(|&code| &ranked.levels()[code as usize]);
    assert_eq!(Vec::from_iter(order), ["pale", "dusky", "ashen"]);
    assert_eq!(plain.order(), None);
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let packed = gzip("a,b\n1,2\n".repeat(100));
    assert_refused(&packed[..packed.len() - 9], json!({}), &["cut short"]);
    assert_refused("<stata_dta><header>", json!({}), &["Stata"]);
    assert_refused("{\"a\": [1, 2]}", json!({}), &["save it as CSV"]);
    assert_refused(b"a\0,\0b\0\n\x001\0,\x002\0", json!({}), &["--encoding utf-16le"]);
    assert_refused("a,b\n1,2\n", json!({"sheet": "1"}), &["not a workbook"]);
}
