//! Model-checks the `atomic` strategy's claim table, under every interleaving of its threads.
//!
//! The table's own source is compiled here twice: on loom's atomics, and on a flag that checks and
//! then sets, to show that the model would catch that. It needs no special build flags.

/// The table on the given `AtomicBool`, and the models that it must pass.
macro_rules! table_on {
    ($flag:ty) => {
        use loom::sync::Arc;
        use loom::thread;

        type AtomicBool = $flag;
        mod table;
        use table::ClaimTable;

        /// Takes the first free route, as waiters at one point all would.
        fn claim_first(table: &ClaimTable, routes: usize) -> Option<usize> {
            table.claim(&mut 0, || (0..routes).find(|&route| table.is_free(route)))
        }

        /// Every route gets one holder, for as long as there are threads to hold them.
        pub fn race(threads: usize, routes: usize) {
            loom::model(move || {
                let table = Arc::new(ClaimTable::new(&vec![true; routes]));
                let spawn = |table: Arc<_>| thread::spawn(move || claim_first(&table, routes));
                let others: Vec<_> = (1..threads).map(|_| spawn(table.clone())).collect();
                let mut won = Vec::from_iter(claim_first(&table, routes));
                won.extend(others.into_iter().filter_map(|other| other.join().unwrap()));

                won.sort_unstable();
                assert!(won.is_sorted_by(|a, b| a < b), "a route has two holders");
                assert_eq!(won, Vec::from_iter(0..threads.min(routes)), "a route was passed over");
                for route in 0..routes {
                    assert_eq!(table.release(route), won.contains(&route), "a route leaked");
                    assert!(table.is_free(route));
                }
            });
        }
    };
}

#[path = "../src/claim/atomic"]
mod sound {
    table_on!(loom::sync::atomic::AtomicBool);
}

#[path = "../src/claim/atomic"]
#[expect(clippy::duplicate_mod, reason = "the same table, on other atomics")]
mod broken {
    table_on!(crate::CheckThenSet);
}

use std::ops::Deref;
use std::sync::atomic::Ordering;

use loom::sync::atomic::AtomicBool;

/// A flag whose compare-and-swap is two steps.
struct CheckThenSet(AtomicBool);

impl CheckThenSet {
    fn new(value: bool) -> Self {
        Self(AtomicBool::new(value))
    }

    fn compare_exchange(
        &self,
        old: bool,
        new: bool,
        set: Ordering,
        check: Ordering,
    ) -> Result<bool, bool> {
        if self.load(check) != old {
            return Err(!old);
        }
        self.store(new, set);
        Ok(old)
    }
}

impl Deref for CheckThenSet {
    type Target = AtomicBool;

    fn deref(&self) -> &AtomicBool {
        &self.0
    }
}

#[test]
fn each_route_gets_one_holder() {
    for (threads, routes) in [(2, 1), (2, 2), (2, 3), (3, 1), (3, 2)] {
        sound::race(threads, routes);
    }
}

#[test]
#[should_panic(expected = "a route has two holders")]
fn check_then_set_is_caught() {
    broken::race(2, 1);
}
