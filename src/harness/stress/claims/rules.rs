//! Claim rules for generated cases, and the `colony` pattern.

use glam::DVec3;

use crate::harness::stress::draft::{Draft, area, list};
use crate::harness::stress::draw::Draw;
use crate::model::Features;

const TAGS: [&str; 3] = ["'a'", "'b'", "'c'"];
/// With these needed first, the others get the highest bits.
const UNUSED_TAGS: usize = 64 - TAGS.len();

/// The rules of one case. Each method gives keys to add to a table, with a comma before each.
#[derive(Clone, Copy)]
pub(in crate::harness::stress) struct Rules {
    features: Features,
    has_high_tags: bool,
}

impl Rules {
    /// It makes no draw, and adds no key.
    pub const NONE: Self = Self { features: Features::NONE, has_high_tags: false };

    /// Some of those that are `supported`.
    pub fn new(supported: Features, draw: &mut Draw) -> Self {
        let features =
            supported.each().filter(|_| !draw.one_in(3)).fold(Features::NONE, |all, it| all | it);
        Self { features, has_high_tags: features.contains(Features::TAGS) && draw.one_in(8) }
    }

    fn has(self, feature: Features) -> bool {
        self.features.contains(feature)
    }

    /// A need that no route meets is an error, so one route must be given `all_tags`.
    pub fn of_route(self, all_tags: bool, draw: &mut Draw) -> String {
        let mut keys = String::new();
        if self.has(Features::CAPACITY) {
            keys += &format!(", capacity = {}", draw.pick(&[1, 1, 1, 2, 2, 2, 3, 3, 5, 257]));
        }
        if self.has(Features::TAGS) {
            let own = TAGS.into_iter().filter(|_| all_tags || draw.one_in(2)).map(String::from);
            keys +=
                &format!(", tags = {}", list(own.chain(self.unused_tags().filter(|_| all_tags))));
        }
        if self.features != Features::NONE && draw.one_in(3) {
            keys += ", walk = 'back-and-forth'";
        }
        keys
    }

    /// A whole number of `unit`s as the radius has nodes of a lattice on its edge.
    pub fn of_agent(self, unit: f64, draw: &mut Draw) -> String {
        let mut keys = String::new();
        if self.has(Features::TAGS) {
            keys += &format!(", needs = {}", list(TAGS.into_iter().filter(|_| draw.one_in(3))));
        }
        if self.has(Features::SEARCH_RADIUS) && !draw.one_in(3) {
            keys +=
                &format!(", search_radius = {:?}", unit * draw.pick(&[0.0, 1.0, 2.0, 5.0, 13.0]));
        }
        if self.has(Features::PRIORITY) {
            keys +=
                &format!(", priority = {}", draw.pick(&[0, 0, 0, 1, 1, 5, -1, i32::MAX, i32::MIN]));
        }
        if self.has(Features::PREEMPTION) && draw.one_in(2) {
            keys += ", preempts = true";
        }
        keys
    }

    /// Call it before any other agent is added.
    pub fn reserve_tags(self, draft: &mut Draft) {
        if self.has_high_tags {
            let needs = list(self.unused_tags());
            draft
                .add("agents", format!("name = 'low-tags', count = 0, speed = 0, needs = {needs}"));
        }
    }

    fn unused_tags(self) -> impl Iterator<Item = String> {
        (0..UNUSED_TAGS * usize::from(self.has_high_tags)).map(|tag| format!("'t{tag}'"))
    }
}

/// Several kinds of route and of agent, in numbers that an index or a cache needs to go wrong.
pub(in crate::harness::stress) fn colony(supported: Features, draw: &mut Draw) -> Draft {
    let (rules, mut draft) = (Rules::new(supported, draw), Draft::new(24));
    draft.resume_at = draw.one_in(2).then(|| draw.whole(1, 23) as u32);
    let within = |draw: &mut Draw| {
        let half = DVec3::new(1.0, 1.0, 0.0) * draw.pick(&[2.0, 40.0, 100.0, 100.0]);
        area(draw.point().with_z(0.0).round() * 50.0, half)
    };
    for kind in 0..4 {
        let (count, area, keys) = (draw.count(200), within(draw), rules.of_route(kind == 0, draw));
        draft.add(
            "routes",
            format!("name = 'r{kind}', count = {count}, area = {area}, size = 4{keys}"),
        );
    }
    rules.reserve_tags(&mut draft);
    for trade in 0..6 {
        let (count, area, keys) = (draw.whole(1, 160), within(draw), rules.of_agent(4.0, draw));
        let times = format!("hold = [1, {}], rest = [0, {}]", draw.whole(1, 8), draw.whole(0, 4));
        draft.add(
            "agents",
            format!("name = 'a{trade}', count = {count}, area = {area}, speed = 9, {times}{keys}"),
        );
    }
    let [hide, show] = ["hide", "show"].map(|it| format!("{{ action = '{it}', entity = 'a0' }}"));
    let wait = "{ action = 'wait', ticks = 1 }";
    draft.add("scripts", format!("on = {{ tick = 3, every = 5 }}, do = [{hide}, {wait}, {show}]"));
    draft
}
