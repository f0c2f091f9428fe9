use std::fmt;
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use thumbrule_evidence::Skill;
use thumbrule_patterns::Value;
use thumbrule_table::Message;

use super::options::PatternsOptions;
use crate::VERSION;
use crate::data::DataSummary;

/// The patterns of a table. Unless it is `streamed`, no value comes from fewer than five rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PatternsResult {
    /// The number of rows learned.
    pub rows: usize,
    /// The number of columns in the tree.
    pub columns: usize,
    /// The target, if any.
    pub target: Option<String>,
    /// Whether the patterns are those of one pass in the table's order, and not settled ones.
    pub streamed: bool,
    /// Every pattern, the largest first. Each row is in exactly one.
    pub patterns: Vec<Pattern>,
    /// The rows that are like no others, the most unusual first.
    pub outliers: Vec<Outlier>,
    /// The largest patterns by their telling columns.
    pub heat_map: HeatMap,
    /// The rows on the principal axes of those columns. A stream or a saved model has none.
    #[serde(skip)]
    pub map: Vec<Dot>,
    /// The top of the tree: the patterns themselves, unless they are streamed.
    pub tree: Branching,
    /// How trees like this one did on unseen rows.
    pub performance: Option<Skill>,
    /// The data behind the result, unless it began with a saved tree.
    pub data: Option<DataSummary>,
    /// The options behind it, if it comes from [`find_patterns`](crate::find_patterns).
    pub options: Option<PatternsOptions>,
    /// The version of thumbrule that made it.
    pub version: String,
    /// What the user should know.
    pub notes: Vec<Message>,
    /// Each row learned, with its position in `patterns`. Rows count from 0 here.
    #[serde(skip)]
    pub row_patterns: Vec<(u32, usize)>,
}

impl PatternsResult {
    /// Whether the rows were free to fall into groups, and did not.
    pub fn has_no_structure(&self) -> bool {
        let is_of_no_class = |only: &Pattern| !matches!(only.label, Value::Level(_));
        !self.streamed && matches!(&self.patterns[..], [only] if is_of_no_class(only))
    }

    /// The patterns alone, with nothing of the run that found them.
    pub(super) fn new(
        columns: usize,
        patterns: Vec<Pattern>,
        map: HeatMap,
        tree: Branching,
    ) -> Self {
        Self {
            rows: tree.rows,
            columns,
            target: None,
            streamed: false,
            patterns,
            outliers: Vec::new(),
            heat_map: map,
            map: Vec::new(),
            tree,
            performance: None,
            data: None,
            options: None,
            version: VERSION.to_owned(),
            notes: Vec::new(),
            row_patterns: Vec::new(),
        }
    }
}

/// A set of similar rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pattern {
    /// How many.
    pub rows: usize,
    /// Their class or mean target; blank without a target.
    pub label: Value,
    /// A short rule for them, unless they are streamed, too few, or the whole table.
    pub rule: Option<PatternRule>,
    /// Their mean overlap, from 0 to 1, with the most similar pattern of a resample of the rows.
    pub stability: Option<f64>,
    /// Their mean or commonest level in each column, or in a wide table's most telling ones.
    #[serde(serialize_with = "as_map", deserialize_with = "from_map")]
    pub values: Values,
    /// The few columns that most set them apart, the strongest first.
    pub telling: Vec<Telling>,
}

type Values = Vec<(Arc<str>, Value)>;

fn as_map<S: Serializer>(values: &Values, out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(values.iter().map(|(name, value)| (name, value)))
}

/// Keeps the order of the columns.
fn from_map<'de, D: Deserializer<'de>>(input: D) -> Result<Values, D::Error> {
    struct InOrder;
    impl<'de> Visitor<'de> for InOrder {
        type Value = Values;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.pad("a value for each column")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Values, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }
    input.deserialize_map(InOrder)
}

/// The rule that names a pattern. Its figures describe the table's rows, and predict nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PatternRule {
    /// Up to three conditions, as [`Predicate`](crate::Predicate) reads them.
    pub text: String,
    /// Of the rows that meet it, the share that are in the pattern.
    pub precision: f64,
    /// Of the pattern's rows, the share that meet it.
    pub recall: f64,
}

/// A column that sets a pattern apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Telling {
    /// Its name.
    pub column: String,
    /// The pattern's value.
    pub value: Value,
    /// The whole table's.
    pub overall: Value,
    /// The number of the pattern's rows in which the column is not blank.
    pub known: usize,
    /// In a category, the share of `value` among the pattern's known cells, and the table's.
    pub shares: Option<[f64; 2]>,
    /// The difference, in standard deviations. For a level it is that of its share.
    pub effect: f64,
}

/// A row far from the centre of its pattern or, in a stream, a pattern by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Outlier {
    /// Its number, from 1.
    pub row: u32,
    /// Its pattern's number, from 1.
    pub pattern: usize,
    /// 1, unless it is streamed and only unlike its neighbours' class.
    pub depth: usize,
    /// The columns in which it is most unusual, the strongest first.
    pub columns: Vec<String>,
}

/// The first patterns, as long as they have five rows or more.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeatMap {
    /// Their telling columns.
    pub columns: Vec<String>,
    /// For each pattern and each of those columns, its value and [`Telling::effect`]. A value
    /// that fewer than five rows have known is left blank.
    pub cells: Vec<Vec<(Value, f64)>>,
    /// Where such a value is a level, its share of the pattern's known cells.
    #[serde(default)]
    pub shares: Vec<Vec<Option<f64>>>,
}

/// The mean place of five to nine neighbouring rows of one pattern.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dot {
    /// The pattern's position.
    pub pattern: usize,
    /// On the first and the second axis, in standard deviations of a column.
    pub place: [f32; 2],
}

/// A branch of the tree, with its largest children of five rows or more.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Branching {
    /// The number of rows.
    pub rows: usize,
    /// Their commonest class or mean target; blank without a target.
    pub label: Value,
    /// The share of that class.
    pub share: Option<f64>,
    /// What most sets them apart from the table, of the columns that no branch above names.
    pub telling: Option<Telling>,
    /// Those children. Rows of the others are only counted in `rows`.
    pub children: Vec<Branching>,
}

/// A tree's answers, with one entry for each row of a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreePrediction {
    /// The pattern that the row falls in, as a position in the list of patterns.
    pub patterns: Vec<usize>,
    /// How many training rows that pattern has.
    pub pattern_rows: Vec<usize>,
    /// Whether the row is far from its pattern or, in a stream, from every branch at the top of
    /// the tree. It still gets an answer.
    pub unfamiliar: Vec<bool>,
    /// How many of the row's cells were blank, and stood at the training mean.
    pub blanks: Vec<usize>,
    /// With classes, the answer as a position in the labels; otherwise empty.
    pub classes: Vec<usize>,
    /// With classes, each one's probability, row after row; otherwise empty.
    pub shares: Vec<f64>,
    /// With a numeric target, the answer; otherwise empty.
    pub numbers: Vec<f64>,
    /// What the user should know: levels that training never saw.
    pub notes: Vec<Message>,
}
