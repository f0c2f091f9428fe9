/// What to predict, with one entry for each row of the table and no blank in the rows in use.
#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    /// Class numbers, counted from zero.
    Classes(&'a [u32]),
    /// Finite numbers.
    Numbers(&'a [f64]),
}

impl Target<'_> {
    /// A row's class. Under a numeric target every row is of class zero.
    pub(crate) fn class(self, row: u32) -> usize {
        match self {
            Self::Classes(classes) => classes[row as usize] as usize,
            Self::Numbers(_) => 0,
        }
    }

    /// A row's number. Under a target of classes it is one.
    pub(crate) fn value(self, row: u32) -> f64 {
        match self {
            Self::Classes(_) => 1.0,
            Self::Numbers(values) => values[row as usize],
        }
    }

    /// The squared error of `votes` for a row: each class's share, or one number.
    pub fn error(self, row: u32, votes: &[f64]) -> f64 {
        let (own, value) = (votes.get(self.class(row)).copied().unwrap_or(0.0), self.value(row));
        let others = votes.iter().enumerate().filter(|&(class, _)| class != self.class(row));
        (own - value).powi(2) + others.map(|(_, vote)| vote * vote).sum::<f64>()
    }

    /// How many of `rows` each class has.
    pub(crate) fn class_sizes(self, rows: &[u32]) -> Vec<usize> {
        let classes = rows.iter().map(|&row| self.class(row) + 1).max().unwrap_or(0);
        let mut sizes = vec![0; classes];
        for &row in rows {
            sizes[self.class(row)] += 1;
        }
        sizes
    }
}

/// The commonest code and how often it occurs; the lowest on ties.
pub fn commonest(codes: impl IntoIterator<Item = u32>) -> Option<(u32, usize)> {
    let mut codes: Vec<u32> = codes.into_iter().collect();
    codes.sort_unstable();
    let runs = codes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    runs.rev().max_by_key(|&(_, count)| count)
}
