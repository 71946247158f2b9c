//! What a sweep's rows say of how a tick's time grows with size and shrinks with threads.

use indexmap::{IndexMap, IndexSet};

use super::sweep_file::SweepRow;

/// A figure for some rows that differ only in their seed and in one other thing.
pub(crate) struct Trend<'a> {
    /// A row at the least value of that thing, and one at the value that it is compared with.
    pub ends: [&'a SweepRow; 2],
    pub figure: f64,
}

/// The `k` for which the mean tick takes size to the power `k`, by least squares on the logarithms.
/// Size is the entities, or the routes if only those vary. It must vary by a factor of 2 or more.
pub(crate) fn exponents(rows: &[SweepRow]) -> (&'static str, Vec<Trend<'_>>) {
    let sizes: IndexSet<_> = rows.iter().map(|row| (&row.scenario.0, entities(row))).collect();
    let worlds: IndexSet<_> =
        rows.iter().map(|row| (&row.scenario.0, entities(row), row.routes)).collect();
    // Routes that follow from the number of entities are no axis of their own.
    let routes = |row: &SweepRow| if worlds.len() > sizes.len() { row.routes } else { 0 };
    let fit = |groups: Vec<Vec<_>>, size| groups.iter().filter_map(|it| fit(it, size)).collect();
    let by_entities: Vec<_> = fit(groups(rows, |row| [routes(row), row.threads, 0]), entities);
    if !by_entities.is_empty() {
        return ("entities", by_entities);
    }
    ("routes", fit(groups(rows, |row| [row.agents, row.vehicles, row.threads]), |row| row.routes))
}

/// How many times as fast each thread count is as the least: the geometric mean over the seeds.
pub(crate) fn speed_ups(rows: &[SweepRow]) -> Vec<Trend<'_>> {
    let mut trends = Vec::new();
    for mut rows in groups(rows, |row| [row.agents, row.vehicles, row.routes]) {
        rows.sort_by_key(|row| row.threads);
        let mut counts = rows.chunk_by(|one, other| one.threads == other.threads);
        let time = |rows: &[&SweepRow]| mean(rows.iter().map(|row| log_tick(row)));
        let least = counts.next().expect("a group has a row");
        let trend = |more: &[_]| Trend {
            ends: [least[0], more[0]],
            figure: (time(least) - time(more)).exp(),
        };
        trends.extend(counts.map(trend));
    }
    trends
}

fn fit<'a>(rows: &[&'a SweepRow], size: fn(&SweepRow) -> u64) -> Option<Trend<'a>> {
    let rows = rows.iter().copied().filter(|row| size(row) > 0);
    let ends =
        [rows.clone().min_by_key(|row| size(row))?, rows.clone().max_by_key(|row| size(row))?];
    let log_size = |row: &SweepRow| (size(row) as f64).ln();
    let middle = mean(rows.clone().map(log_size));
    let covariance = mean(rows.clone().map(|row| (log_size(row) - middle) * log_tick(row)));
    let variance = mean(rows.map(|row| (log_size(row) - middle).powi(2)));
    (size(ends[1]) / 2 >= size(ends[0])).then_some(Trend { ends, figure: covariance / variance })
}

/// The rows that ran any tick, by what ran them and by `key`.
fn groups(rows: &[SweepRow], key: impl Fn(&SweepRow) -> [u64; 3]) -> Vec<Vec<&SweepRow>> {
    let mut groups = IndexMap::<_, Vec<_>>::new();
    for row in rows.iter().filter(|row| row.ticks > 0 && row.total_ns > 0) {
        let names = [
            &row.scenario.0,
            &row.engine,
            &row.simd,
            &row.claims.0,
            &row.detector.0,
            &row.pathfinder.0,
        ];
        groups.entry((names, key(row))).or_default().push(row);
    }
    groups.into_values().collect()
}

pub(crate) fn entities(row: &SweepRow) -> u64 {
    row.agents + row.vehicles
}

fn log_tick(row: &SweepRow) -> f64 {
    (row.total_ns as f64 / row.ticks as f64).ln()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A tick takes `agents` squared, times `routes`, over the root of `threads`.
    fn row(agents: u64, routes: u64, threads: u64) -> SweepRow {
        let total_ns = agents * agents * routes * 10 / threads.isqrt();
        let row = serde_json::json!({
            "job": 0, "scenario": "s", "seed": 1, "engine": "batch", "claims": "c", "detector": "d",
            "threads": threads, "simd": "avx2", "agents": agents, "vehicles": 0, "routes": routes,
            "ticks": 10, "total_ns": total_ns, "tick_p50_ns": 0, "tick_p99_ns": 0, "tick_max_ns": 0,
            "entity_ticks_per_s": 0, "machine": "m",
        });
        serde_json::from_value(row).unwrap()
    }

    fn figures(trends: Vec<Trend<'_>>) -> Vec<String> {
        trends.iter().map(|trend| format!("{:.3}", trend.figure)).collect()
    }

    #[test]
    fn each_axis_is_fitted_with_the_others_held() {
        let cells = [10, 100, 500]
            .map(|agents| [2, 8].map(|routes| [1, 4].map(|it| row(agents, routes, it))));
        let rows: Vec<_> = cells.into_iter().flatten().flatten().collect();
        assert_eq!(figures(exponents(&rows).1), ["2.000"; 4]);
        assert_eq!(figures(speed_ups(&rows)), ["2.000"; 6]);
    }

    #[test]
    fn routes_count_when_they_follow_the_agents_or_vary_alone() {
        let (following, alone) = ([row(10, 20, 1), row(90, 180, 1)], [row(9, 2, 1), row(9, 7, 1)]);
        assert_eq!(figures(exponents(&following).1), ["3.000"]);
        assert_eq!(exponents(&alone).0, "routes");
        assert_eq!(figures(exponents(&alone).1), ["1.000"]);
        assert!(exponents(&[row(10, 2, 1), row(19, 2, 1)]).1.is_empty());
    }
}
