//! Capacities, tags and walks; and needs, radii and priorities.

use std::collections::HashSet;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};

use super::raw_map::RawMap;
use super::{Compiled, Compiler};
use crate::formats::{Details, Properties};
use crate::model::{AgentRules, Features, InputError, RouteRules, Tags, suggest};
use crate::scenario::blueprint::{AgentGroup, Key, MapSpec, RouteGroup, Walk};
use crate::scenario::limits;
use crate::scenario::space::Space;

/// A route's rules, before its tags have bits.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct RawRules {
    pub capacity: u32,
    pub tags: Rc<[String]>,
    pub is_back_and_forth: bool,
}

impl Default for RawRules {
    fn default() -> Self {
        Self { capacity: 1, tags: Rc::default(), is_back_and_forth: false }
    }
}

impl RawRules {
    pub fn of_table(spec: &RouteGroup, key: &Key<'_>) -> Compiled<Self> {
        let tags = spec.tags.as_deref().unwrap_or_default();
        key.items("tags", tags).try_for_each(|(key, tag)| check_tag(&key, tag))?;
        Ok(Self {
            capacity: key.field("capacity").count(
                spec.capacity.unwrap_or(1),
                1,
                limits::ENTITIES,
            )?,
            tags: tags.into(),
            is_back_and_forth: spec.walk == Some(Walk::BackAndForth),
        })
    }

    /// The rules of the Tiled object `name`, and its walk if the user has chosen one.
    pub fn of_object(
        name: &str,
        details: &Details,
        map: &MapSpec,
    ) -> Compiled<(Self, Option<Walk>)> {
        let none = Properties::default();
        let own = if map.properties == Some(true) { &details.properties } else { &none };
        let bad = |property: &str, value: &str, help: String| {
            let value = &value[..value.floor_char_boundary(40)];
            let cause = format!("`{name}` has `{value}` as its `{property}`");
            InputError::new(cause).with_help(help).on_line(details.line)
        };
        // A template's empty property is Tiled's way to say that there is none.
        let given = |value: &Option<Rc<str>>| value.clone().filter(|value| !value.is_empty());
        let capacity = given(&own.capacity).map(|text| {
            let is_valid =
                |it: &f64| it.fract() == 0.0 && (1.0..=limits::ENTITIES as f64).contains(it);
            let help = || format!("give a whole number from 1 to {}", limits::ENTITIES);
            text.parse().ok().filter(is_valid).ok_or_else(|| bad("capacity", &text, help()))
        });
        let walk =
            given(&own.walk).map(|text| match &*text.to_lowercase().replace([' ', '_'], "-") {
                "loop" => Ok(Walk::Loop),
                "back-and-forth" => Ok(Walk::BackAndForth),
                _ => Err(bad("walk", &text, "give `loop` or `back-and-forth`".into())),
            });
        let walk = walk.transpose()?.or(map.polylines.filter(|_| details.is_open));
        let tags = own.tags.iter().flat_map(|all| all.split([',', '\n'])).map(str::trim);
        let rules = Self {
            capacity: capacity.transpose()?.unwrap_or(1.0) as u32,
            tags: tags.filter(|tag| !tag.is_empty()).map(String::from).collect(),
            is_back_and_forth: walk == Some(Walk::BackAndForth),
        };
        Ok((rules, walk))
    }

    /// `needed` has each tag that gets a bit.
    pub fn resolve(&self, needed: &IndexSet<String>) -> RouteRules {
        let bits = self.tags.iter().filter_map(|tag| needed.get_index_of(tag));
        let tags = Tags(bits.fold(0, |all, bit| all | 1 << bit));
        RouteRules { capacity: self.capacity, tags, is_back_and_forth: self.is_back_and_forth }
    }
}

fn check_tag(key: &Key<'_>, tag: &str) -> Compiled<()> {
    if tag.trim().is_empty() { key.fail("a tag is blank", "give it a name") } else { Ok(()) }
}

/// The agents' rules so far.
#[derive(Default)]
pub(super) struct AgentRuleSet<'a> {
    /// Each tag that is needed, in the order of their bits.
    pub needed: IndexSet<String>,
    /// Each different one, with where it was first written. The radius is as its bits.
    distinct: IndexMap<(Tags, u64, i32, bool), Key<'a>>,
}

impl<'a> AgentRuleSet<'a> {
    /// Returns the index of the group's rules.
    pub fn add(&mut self, spec: &AgentGroup, key: &Key<'a>) -> Compiled<u32> {
        let mut needs = Tags::default();
        for (key, tag) in key.items("needs", spec.needs.as_deref().unwrap_or_default()) {
            check_tag(&key, tag)?;
            let (bit, _) = self.needed.insert_full(tag.clone());
            if bit >= u64::BITS as usize {
                let help = "the limit is 64; tags that no agent needs do not count";
                return key.fail("agents need too many different tags", help);
            }
            needs.0 |= 1 << bit;
        }
        let radius = match spec.search_radius {
            None | Some(f64::INFINITY) => f64::INFINITY,
            Some(radius) => key.field("search_radius").not_negative(radius)?,
        };
        let rules =
            (needs, radius.to_bits(), spec.priority.unwrap_or(0), spec.preempts == Some(true));
        let entry = self.distinct.entry(rules);
        let index = entry.index() as u32;
        entry.or_insert_with(|| key.clone());
        Ok(index)
    }

    /// A radius gains what rounding can add to a distance, so that its edge counts as it was written.
    pub fn resolve(&self, space: &Space) -> Vec<AgentRules> {
        let all = self.distinct.keys().map(|&(needs, radius, priority, preempts)| {
            let radius = (f64::from_bits(radius) + 2.0 * space.spacing) * (1.0 + 2e-7);
            AgentRules { needs, search_radius: radius as f32, priority, preempts }
        });
        all.chain(self.distinct.is_empty().then_some(AgentRules::PLAIN)).collect()
    }

    /// How many nodes of a map the searches by tag and for victims hold, in all.
    pub fn indexed_nodes(&self, map: &RawMap) -> u64 {
        let searches = self.distinct.keys().flat_map(|&(needs, _, priority, preempts)| {
            [(needs, None), (needs, preempts.then_some(priority))]
        });
        let routes = Vec::from_iter(map.tags_and_nodes(&self.needed));
        let nodes = |(needs, _): (Tags, _)| -> u64 {
            routes.iter().filter(|(tags, _)| tags.contains(needs)).map(|(_, nodes)| nodes).sum()
        };
        HashSet::<_>::from_iter(searches).into_iter().map(nodes).sum()
    }
}

impl Compiler<'_> {
    /// Refuses a need that no route of any map meets, and returns the features that are used.
    pub(super) fn check_claim_rules(&mut self, rules: &[AgentRules]) -> Compiled<Features> {
        let AgentRuleSet { needed, distinct } = &self.agent_rules;
        let routes = || self.raw_maps.iter().flat_map(|map| &map.routes).map(|route| &route.rules);
        let offered = IndexSet::<_>::from_iter(routes().map(|it| it.resolve(needed).tags));
        for (&(needs, ..), key) in distinct.iter().filter(|(rules, _)| rules.0 != Tags::default()) {
            let tags = (0..).zip(needed).filter(|(bit, _)| needs.contains(Tags(1 << bit)));
            let is_offered = |tags| offered.iter().any(|offered| offered.contains(tags));
            if let Some((_, tag)) = tags.clone().find(|(bit, _)| !is_offered(Tags(1 << bit))) {
                let known = IndexSet::<_>::from_iter(routes().flat_map(|it| &*it.tags));
                let help = match self.raw_maps.iter().any(|map| map.has_unread_properties) {
                    true => "to read a Tiled map's tags, give its table `properties = true`".into(),
                    false => suggest(tag, known.into_iter().map(String::as_str)),
                };
                return key.field("needs").fail(format!("no route has the tag `{tag}`"), &help);
            } else if !is_offered(needs) {
                let tags = Vec::from_iter(tags.map(|(_, tag)| format!("`{tag}`"))).join(", ");
                self.warnings
                    .push(format!("no one route has all of {tags}, so who needs them gets none"));
            }
        }
        let any = |holds: fn(&AgentRules) -> bool| rules.iter().any(holds);
        Ok(Features::CAPACITY.when(!distinct.is_empty() && routes().any(|it| it.capacity > 1))
            | Features::TAGS.when(!needed.is_empty())
            | Features::SEARCH_RADIUS.when(any(|it| it.search_radius.is_finite()))
            | Features::PRIORITY.when(any(|it| it.priority != 0))
            | Features::PREEMPTION.when(any(|it| it.preempts)))
    }
}
