//! Signs that a line of positions is not what it was read as. None of them changes what is read.

use glam::DVec3;

/// Whether the line stands on its edge, as one does whose height is y.
pub(super) fn has_y_up(line: &[DVec3]) -> bool {
    let (mut rise, mut run, mut sheer) = (0.0, 0.0, 0.0);
    for step in steps(line) {
        let (up, along) = (step.z.abs(), step.truncate().length());
        (rise, run) = (rise + up, run + along);
        sheer += if up > along { up } else { 0.0 };
    }
    let size = size(line);
    // No road climbs one in four on average, nor for long at over 45 degrees.
    size.z > 2.0 * size.y && size.z > size.x / 50.0 && (rise > run / 4.0 || sheer > run / 50.0)
}

/// The start of the warning for [`has_y_up`].
pub(super) fn y_up_warning(line: &[DVec3]) -> String {
    let DVec3 { x, y, z } = size(line);
    format!("y looks like the height, since x spans {x:.1}, z {z:.1} and y only {y:.1}")
}

/// A warning if x and y are a small patch of what could be longitudes and latitudes.
pub(super) fn degrees_warning(line: &[DVec3]) -> Option<String> {
    let (size, first) = (size(line).truncate(), line.first()?.truncate().abs());
    let is_on_earth = first.min_element() <= 90.0 && (1.0..=180.0).contains(&first.max_element());
    let span = size.max_element();
    (is_on_earth && size.min_element() > 0.0 && span < 0.25).then(|| {
        format!(
            "x and y span only {span:.4}, and are read as metres; if they are degrees, name the \
             columns `latitude` and `longitude`"
        )
    })
}

/// A warning if the points do not follow each other as one lap of a centre line does.
pub(super) fn order_warning(line: &[DVec3]) -> Option<String> {
    let seen = if zigzags(line) {
        "turns by over 60 degrees at most rows, as a list of cones would"
    } else if goes_round_again(line) {
        "goes round more than once, as two edges or several laps would"
    } else if starts_again(line) {
        "jumps back to its start and covers the same ground again, as two edges would"
    } else {
        return None;
    };
    let advice = "give one lap of the centre line, in driving order";
    Some(format!("the line {seen}, and all of it is raced as one lap; {advice}"))
}

/// Whether the line turns sharply at most points, as one does that goes from edge to edge.
fn zigzags(line: &[DVec3]) -> bool {
    let turns = steps(line).zip(steps(line).skip(1));
    let sharp = turns.filter(|(one, next)| one.dot(*next) < one.length() * next.length() / 2.0);
    line.len() >= 16 && sharp.count() * 4 > line.len() * 3
}

/// Whether the line goes over the same ground again, as one does that lists one edge and then the other.
fn goes_round_again(line: &[DVec3]) -> bool {
    let flat = || steps(line).map(|step| step.truncate());
    let turns = flat()
        .zip(flat().skip(1))
        .map(|(one, next)| libm::atan2(one.perp_dot(next), one.dot(next)));
    let (first, second) = line.split_at(line.len() / 2);
    turns.sum::<f64>().abs() > 1.55 * std::f64::consts::TAU && run_side_by_side(first, second)
}

/// Whether the line lists one edge of an open road and then, from the same end, the other.
fn starts_again(line: &[DVec3]) -> bool {
    let lengths = || steps(line).map(DVec3::length).enumerate();
    lengths().max_by(|one, other| one.1.total_cmp(&other.1)).is_some_and(|(at, jump)| {
        let (first, second) = line.split_at(at + 1);
        first.len().min(second.len()) > 3
            && lengths().all(|(other, length)| other == at || length < jump / 2.0)
            && first[0].distance(second[0]) < jump / 2.0
            && run_side_by_side(first, second)
    })
}

/// Whether two sets of points cover much the same ground, as a road's two edges do.
pub(super) fn run_side_by_side(one: &[DVec3], other: &[DVec3]) -> bool {
    let ([low, high], [other_low, other_high]) = (corners(one), corners(other));
    let whole = low.min(other_low).distance(high.max(other_high));
    low.distance(other_low) + high.distance(other_high) < whole / 2.0
}

fn steps(line: &[DVec3]) -> impl Iterator<Item = DVec3> {
    line.windows(2).map(|pair| pair[1] - pair[0])
}

fn corners(points: &[DVec3]) -> [DVec3; 2] {
    [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default())
}

fn size(points: &[DVec3]) -> DVec3 {
    let [low, high] = corners(points);
    high - low
}
