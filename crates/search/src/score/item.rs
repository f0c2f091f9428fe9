//! What a score is made of.

use thumbrule_rules::Rule;

use crate::space::Space;

/// One line of a score. Conditions go by their numbers, the lower first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Item {
    One(u32),
    Both(u32, u32),
    Either(u32, u32),
}

impl Item {
    pub fn conditions(self) -> impl Iterator<Item = u32> + Clone {
        let (first, second) = match self {
            Self::One(only) => (only, None),
            Self::Both(first, second) | Self::Either(first, second) => (first, Some(second)),
        };
        [first].into_iter().chain(second)
    }

    pub fn rule(self, space: &Space) -> Rule {
        let mut of: Vec<Rule> =
            self.conditions().map(|number| Rule::Condition(space.condition(number))).collect();
        match self {
            Self::One(_) => of.remove(0),
            Self::Both(..) => Rule::AtLeast { count: 2, of },
            Self::Either(..) => Rule::AtLeast { count: 1, of },
        }
    }
}

/// Items with their points. Its loss is in nats, with what the items cost.
#[derive(Clone, Debug, Default)]
pub(super) struct Card {
    /// Ascending.
    pub items: Vec<Item>,
    pub points: Vec<u16>,
    /// The log odds of the event are `intercept + slope × total`.
    pub intercept: f64,
    pub slope: f64,
    pub loss: f64,
}

impl Card {
    /// Orders cards from the best; the names of their items break ties.
    pub fn rank(&self, other: &Self) -> std::cmp::Ordering {
        self.loss.total_cmp(&other.loss).then_with(|| self.items.cmp(&other.items))
    }
}
