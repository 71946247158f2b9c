//! A column that a reader wants, and how well a header cell matches it.

use crate::formats::units::{Quantity, Unit, is_unit};

/// A column to look for. Letter case, spaces and punctuation in its name do not matter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column<'a> {
    pub(super) name: &'a str,
    pub(super) need: Need,
    aliases: &'a [&'a str],
    /// A name that ranks below the aliases, and how far below.
    fallback: Option<(&'a str, NameMatch)>,
    pub(super) quantity: Option<Quantity>,
    /// What is looked for in its place, in a header that does not name it.
    pub(super) substitute: Option<&'a Column<'a>>,
    /// The user chose this name, so no other column may match the same cell.
    pub(super) is_chosen: bool,
    /// If two cells match equally well, neither is read. Otherwise that is an error.
    pub(super) skips_ties: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    Required,
    Optional,
    AllOrNone,
}

/// How closely a header cell matches a column, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameMatch {
    Exact,
    OwnName,
    Alias,
    LesserAlias,
    /// Followed by a remark in brackets that is no unit, as in `z (up)`.
    WithRemark,
    Fallback,
}

impl<'a> Column<'a> {
    /// A column that the header must name.
    pub const fn required(name: &'a str) -> Self {
        Self {
            name,
            need: Need::Required,
            aliases: &[],
            fallback: None,
            quantity: None,
            substitute: None,
            is_chosen: false,
            skips_ties: false,
        }
    }

    /// The column may be absent, and any of its cells blank.
    pub const fn optional(name: &'a str) -> Self {
        Self { need: Need::Optional, ..Self::required(name) }
    }

    /// As [`Self::optional`], and absent too if two cells could be it.
    pub(in crate::formats) const fn if_clear(name: &'a str) -> Self {
        Self { skips_ties: true, ..Self::optional(name) }
    }

    /// The column may be absent or wholly blank, but a gap in it is an error.
    pub const fn all_or_none(name: &'a str) -> Self {
        Self { need: Need::AllOrNone, ..Self::required(name) }
    }

    /// Other names, which count only where the column's own is absent.
    pub const fn or(self, aliases: &'a [&'a str]) -> Self {
        Self { aliases, ..self }
    }

    /// A name that counts only where all the others are absent.
    pub(in crate::formats) const fn or_fallback(self, name: &'a str) -> Self {
        Self { fallback: Some((name, NameMatch::Fallback)), ..self }
    }

    /// An alias that gives way to the others.
    pub(in crate::formats) const fn or_lesser(self, name: &'a str) -> Self {
        Self { fallback: Some((name, NameMatch::LesserAlias)), ..self }
    }

    pub(in crate::formats) const fn or_column(self, substitute: &'a Self) -> Self {
        Self { substitute: Some(substitute), ..self }
    }

    /// Lets the header add a unit, as in `x_cm` or `Time (ms)`. Numbers are converted from it.
    pub const fn measuring(self, quantity: Quantity) -> Self {
        Self { quantity: Some(quantity), ..self }
    }

    /// Requires the column under the name that the user has `chosen`, if there is one.
    pub(in crate::formats) fn renamed(self, chosen: Option<&'a str>) -> Self {
        let bare = Self { aliases: &[], fallback: None, substitute: None, is_chosen: true, ..self };
        chosen.map_or(self, |name| Self { name, ..bare })
    }

    pub(super) fn without_substitute(self) -> Self {
        Self { substitute: None, ..self }
    }

    pub(super) fn is_required(&self) -> bool {
        self.need == Need::Required || self.is_chosen
    }

    pub(super) fn is_measured(&self) -> bool {
        self.quantity.is_some()
    }

    pub(super) fn unit_named(&self, word: &str) -> Option<Unit> {
        self.quantity?.unit(word)
    }

    /// How well `cell` matches this column, if at all, and the unit that it gives.
    pub(super) fn name_match(&self, cell: &Heading) -> Option<(NameMatch, Option<Unit>)> {
        let by_name = |words: &[String]| {
            let key = words.concat();
            let is = |name: &&str| !key.is_empty() && words_of(name).concat() == key;
            let own = is(&self.name).then_some(NameMatch::OwnName);
            own.or_else(|| self.aliases.iter().any(is).then_some(NameMatch::Alias))
                .or_else(|| self.fallback.filter(|(name, _)| is(name)).map(|(_, rank)| rank))
        };
        let (last, before) = cell.words.split_last()?;
        let unit = self.unit_named(last).filter(|_| !before.is_empty());
        let quality = if cell.text.eq_ignore_ascii_case(self.name) {
            NameMatch::Exact
        } else if let Some(quality) = by_name(&cell.words).or(unit.and_then(|_| by_name(before))) {
            quality
        } else {
            // `yaw (rad/s)` and `x (deg)` measure something else.
            let (name, remark) = cell.text.split_once(['(', '['])?;
            let is_other_quantity = unit.is_none() && is_unit(last) || remark.contains('/');
            by_name(&words_of(name))
                .filter(|_| !is_other_quantity)
                .map(|_| NameMatch::WithRemark)?
        };
        Some((quality, unit))
    }
}

/// One cell of a line that may be the header.
pub(super) struct Heading {
    pub text: String,
    pub words: Vec<String>,
}

impl Heading {
    pub fn new(cell: &str) -> Self {
        let text = cell.trim_start_matches('#').trim();
        Self { text: text.into(), words: words_of(text) }
    }
}

/// `PosX (µm)` is `pos`, `x` and `um`.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if previous.is_lowercase() && letter.is_uppercase() {
            spaced.push(' ');
        }
        match letter {
            '°' => spaced.push_str(" deg"),
            'µ' | 'μ' => spaced.push('u'),
            _ if letter.is_alphanumeric() => spaced.extend(letter.to_lowercase()),
            _ => spaced.push(' '),
        }
        previous = letter;
    }
    spaced.split_whitespace().map(String::from).collect()
}
