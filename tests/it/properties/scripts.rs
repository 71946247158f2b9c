//! Random scripts, with every start and action.

use super::dice::Dice;

/// The groups of a world, by what a script can do to them.
#[derive(Default)]
pub struct Cast {
    pub agents: Vec<String>,
    pub drivers: Vec<String>,
    pub recorded: Vec<String>,
    pub triggers: Vec<String>,
    pub followers: Vec<String>,
    pub checkpoints: Vec<&'static str>,
}

impl Cast {
    pub fn mover(&self, dice: &Dice) -> String {
        dice.pick(&[&self.agents[..], &self.drivers, &self.recorded].concat())
    }

    fn all(&self) -> [&[String]; 5] {
        [&self.agents, &self.drivers, &self.recorded, &self.triggers, &self.followers]
    }
}

pub fn scripts(dice: &Dice, cast: &Cast) -> String {
    dice.some(0..=10, "", |_| {
        let start = std::iter::repeat_with(|| start(dice, cast)).flatten().next().unwrap();
        let timed = start.starts_with("tick");
        let actions = std::iter::repeat_with(|| action(dice, cast, timed)).flatten();
        let actions = actions.map(|action| format!("  {{ action = {action} }},\n"));
        let actions: String = actions.take(dice.roll(1..=4) as usize).collect();
        format!("[[scripts]]\non = {{ {start} }}\ndo = [\n{actions}]\n")
    })
}

/// One of these groups, or its first member, in quotes.
fn name(dice: &Dice, groups: &[&[String]]) -> Option<String> {
    let groups = Some(groups.concat()).filter(|groups| !groups.is_empty())?;
    Some(format!("\"{}{}\"", dice.pick(&groups), dice.maybe(50, "#0")))
}

fn checkpoint(dice: &Dice, cast: &Cast) -> Option<String> {
    let any = !cast.checkpoints.is_empty();
    any.then(|| format!("checkpoint = \"{}\"", dice.pick(&cast.checkpoints)))
}

fn start(dice: &Dice, cast: &Cast) -> Option<String> {
    let racing = !cast.drivers.is_empty();
    Some(match dice.roll(0..=9) {
        0 | 1 => format!("tick = {}", dice.roll(0..=40)),
        2 | 3 => format!("tick = {}, every = {}", dice.roll(0..=20), dice.roll(3..=25)),
        4 => format!("trigger = {}", name(dice, &[&cast.triggers, &cast.followers])?),
        5 => format!("interact = {}", name(dice, &cast.all())?),
        6 => format!("flag = \"f{}\"", dice.roll(0..=1)),
        7 => checkpoint(dice, cast)?,
        8 if racing => format!("lap = {}", dice.pick(&["true", "1", "2"])),
        9 if racing => "finish = true".into(),
        _ => return None,
    })
}

/// Only a `timed` script spawns: one that newcomers set off would multiply them without end.
fn action(dice: &Dice, cast: &Cast, timed: bool) -> Option<String> {
    let on = |groups: &[&[String]]| match timed || dice.chance(40) {
        true => Some(format!(", entity = {}", name(dice, groups)?)),
        false => Some(String::new()),
    };
    let walkers = [&cast.agents[..], &cast.drivers];
    let (flag, waypoint) = (dice.roll(0..=1), format!("waypoint = \"w{}\"", dice.roll(0..=2)));
    Some(match dice.roll(0..=20) {
        0 => format!("\"set_flag\", flag = \"f{flag}\""),
        1 | 2 => format!("\"clear_flag\", flag = \"f{flag}\""),
        3 => format!("\"hide\"{}", on(&cast.all())?),
        4 | 5 => format!("\"show\"{}", on(&cast.all())?),
        6 if dice.chance(40) => format!("\"remove\"{}", on(&cast.all())?),
        7 => format!("\"set_uncollidable\"{}, value = {}", on(&cast.all())?, dice.chance(50)),
        8 => format!("\"wait\", ticks = {}", dice.roll(0..=6)),
        9 => format!("\"wait\", seconds = {}", dice.pick(&[0.2, 1.0])),
        10 => format!("\"move_to\"{}, {waypoint}", on(&walkers)?),
        11 => format!("\"wait_for_movement\"{}", on(&walkers)?),
        12 => format!("\"resume\"{}", on(&walkers)?),
        13 => format!("\"teleport\"{}, {waypoint}", on(&[walkers[0], walkers[1], &cast.triggers])?),
        14 | 15 => format!("\"interact\"{}, reach = {}", on(&cast.all())?, dice.pick(&[10, 50])),
        16 => format!("\"reset_vehicle\"{}", on(&[&cast.drivers])?),
        17 => format!("\"reset_vehicle\"{}, {}", on(&[&cast.drivers])?, checkpoint(dice, cast)?),
        18 if dice.chance(40) => {
            "\"change_map\", file = \"other.tmx\", spawn_waypoint = \"w0\"".into()
        }
        19 if timed => {
            let group = dice.pick(&cast.all().concat());
            let placed = !cast.recorded.contains(&group) && !cast.followers.contains(&group);
            let at = dice.maybe(if placed { 50 } else { 0 }, format!(", {waypoint}"));
            format!("\"spawn\", entity = \"{group}\", count = {}{at}", dice.roll(1..=3))
        }
        20 if timed => format!("\"spawn\", entity = \"new\", count = 2, speed = 30, {waypoint}"),
        _ => return None,
    })
}
